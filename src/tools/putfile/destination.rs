//! The path of a FlowFile's file, which attributes may shape but never lead astray.

use std::ffi::OsString;
use std::fs;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

use crate::expression::Expression;
use crate::flowfile::raw_name;
use crate::stage::{Error, Item, Result};
use crate::sys::atomic::folder_of;
use crate::tools::shared::unset;

pub struct Destination {
    dir: Expression,
    name: Expression,
    /// The folders that DIR spells out before its first expression; empty for the current one.
    base: String,
    allows_absolute: bool,
    limit: usize,
}

impl Destination {
    pub fn new(dir: Expression, name: Expression, allows_absolute: bool, limit: usize) -> Self {
        let prefix = dir.literal_prefix();
        let whole_folders = &prefix[..prefix.rfind('/').map_or(0, |slash| slash + 1)];
        let base = dir.as_constant().unwrap_or(whole_folders).to_owned();
        Destination { dir, name, base, allows_absolute, limit }
    }

    pub fn path_for(&self, item: &Item) -> Result<PathBuf> {
        let dir = unset::required_text(&self.dir, item, self.limit)?;
        let name = unset::required_text(&self.name, item, self.limit)?;
        if matches!(name.rsplit('/').next(), Some("" | ".")) {
            return Err(Error::Failed(format!("'{name}' is not a file name; see --name")));
        }
        let mut below = &dir[self.base.len()..];
        let is_absolute = self.allows_absolute && self.base.is_empty() && dir.starts_with('/');
        if is_absolute || !self.base.is_empty() {
            below = below.trim_start_matches('/');
        }
        let relative = exact_bytes(below, item).join(exact_bytes(&name, item));
        let stays_below = |part| matches!(part, Component::Normal(_) | Component::CurDir);
        if !relative.components().all(stays_below) {
            let hint = if dir.starts_with('/') && self.base.is_empty() {
                "; see --allow-absolute"
            } else {
                ""
            };
            return Err(self.astray(&relative, "", hint));
        }
        if is_absolute {
            return Ok(Path::new("/").join(relative));
        }
        let target = Path::new(&self.base).join(relative.components().collect::<PathBuf>());
        if self.leaves_by_link(&target) {
            return Err(self.astray(&relative, " by a link", ""));
        }
        Ok(target)
    }

    /// Whether attributes had a say in the folder of `target`.
    pub fn is_below_base(&self, target: &Path) -> bool {
        let folder = target.parent().and_then(|folder| folder.strip_prefix(&self.base).ok());
        folder.is_some_and(|below| below.components().any(|part| part != Component::CurDir))
    }

    fn base_folder(&self) -> &Path {
        Path::new(if self.base.is_empty() { "." } else { &self.base })
    }

    fn leaves_by_link(&self, target: &Path) -> bool {
        self.is_below_base(target)
            && fs::canonicalize(self.base_folder()).is_ok_and(|base| {
                let existing =
                    folder_of(target).ancestors().find_map(|dir| fs::canonicalize(dir).ok());
                existing.is_some_and(|folder| !folder.starts_with(base))
            })
    }

    fn astray(&self, relative: &Path, how: &str, hint: &str) -> Error {
        Error::Failed(format!(
            "'{}' leads{how} outside {}, the literal part of DIR{hint}",
            relative.display(),
            self.base_folder().display()
        ))
    }
}

/// Expressions see a name that is not UTF-8 with U+FFFD in it. This puts its bytes back.
fn exact_bytes(text: &str, item: &Item) -> PathBuf {
    let mut bytes = text.as_bytes().to_vec();
    for attribute in ["path", "filename"] {
        let exact = raw_name::get(item.attributes(), attribute).unwrap_or_default();
        let readable = exact.to_string_lossy();
        if exact.to_str().is_none()
            && let Some(at) = memchr::memmem::find(&bytes, readable.as_bytes())
        {
            bytes.splice(at..at + readable.len(), exact.as_encoded_bytes().iter().copied());
        }
    }
    OsString::from_vec(bytes).into()
}
