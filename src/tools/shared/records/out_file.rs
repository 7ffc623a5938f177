//! The file that `-o` names.

use std::fs::{self, Permissions};
use std::io::{self, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use crate::flowfile::{Content, Spool};
use crate::stage::Item;
use crate::sys::atomic::{self, Draft};
use crate::text::Compression;
use crate::tools::shared::file_attributes::location;

pub struct OutFile {
    /// As it was given.
    pub name: String,
    /// The file itself, if it was named by a link.
    target: PathBuf,
    draft: Draft,
    /// What is yet to be compressed, and how.
    packing: Option<(Compression, Spool)>,
}

impl OutFile {
    /// Also gives the name without the extension of its compression.
    pub fn create(path: &Path) -> anyhow::Result<(Self, PathBuf)> {
        let name = path.display().to_string();
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let old = fs::metadata(&target).ok();
        ensure!(old.as_ref().is_none_or(|it| it.is_file()), "-o: {name} is not a regular file");
        let mode = old.map_or(0o666, |old| old.permissions().mode() & 0o777);
        let draft = Draft::with_mode(atomic::folder_of(&target), mode)
            .with_context(|| format!("-o: cannot write {name}"))?;
        let packed = |format: Compression| Some((format, format.plain_name(path)?));
        let (packing, plain_name) =
            packed(Compression::Gzip).or_else(|| packed(Compression::Zstd)).unzip();
        let packing = packing.map(|format| (format, Spool::default()));
        Ok((
            OutFile { name, target, draft, packing },
            plain_name.unwrap_or_else(|| path.to_owned()),
        ))
    }

    /// Whether `item` is this file, as an earlier run left it.
    pub fn is_read_as(&self, item: &Item) -> bool {
        location(item.attributes()).is_some_and(|file| {
            atomic::is_same_file(&file, &self.target)
                && fs::metadata(&self.target)
                    .is_ok_and(|it| Some(it.len()) == item.content().map(Content::len))
        })
    }

    /// Makes it no more readable than a source with this `mode`.
    pub fn restrict(&self, mode: u32) -> io::Result<()> {
        let now = self.draft.file().metadata()?.permissions().mode() & 0o777;
        let closed =
            [0o070, 0o007].into_iter().filter(|class| mode & class & 0o044 == 0).sum::<u32>();
        if now & closed == 0 {
            Ok(())
        } else {
            atomic::set_mode(self.draft.file(), Permissions::from_mode(now & !closed))
        }
    }

    /// Forgets what has been written.
    pub fn clear(&mut self) -> io::Result<()> {
        self.packing.iter_mut().for_each(|(_, plain)| plain.clear());
        self.draft.file().set_len(0)?;
        self.draft.file().rewind()
    }

    pub fn commit(self) -> io::Result<()> {
        if let Some((format, mut plain)) = self.packing {
            format.compress(format.default_level(), plain.finish()?.reader(), self.draft.file())?;
        }
        self.draft.replace(&self.target)?;
        atomic::sync_dir(atomic::folder_of(&self.target))
    }
}

impl Write for OutFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match &mut self.packing {
            Some((_, plain)) => plain.write(bytes),
            None => self
                .draft
                .write(bytes)
                .map_err(|it| io::Error::other(format!("cannot write {}: {it}", self.name))),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
