//! Putting one file in place.

use std::collections::HashMap;
use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use super::ownership::Access;
use crate::flowfile::Content;
use crate::stage::Item;
use crate::sys::atomic::{self, Draft};
use crate::sys::version;
use crate::tools::shared::reader_tag::{self, ReaderTag};
use crate::tools::shared::state::Recorder;

pub enum Stored {
    New(PathBuf),
    /// A file with equal content was there.
    Already(PathBuf),
    NameTaken,
}

pub struct NewFile<'a> {
    pub content: &'a Content,
    pub access: &'a Access,
    /// Where to note it, and under which key, if the flow reads its folder.
    pub notes: Option<(&'a mut Recorder, u32)>,
}

impl NewFile<'_> {
    pub fn store_as(&mut self, target: &Path, replace: bool) -> io::Result<Stored> {
        let existing = match fs::symlink_metadata(target) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => Some(found?),
        };
        let regular = existing.as_ref().filter(|found| found.is_file());
        if regular.is_some_and(|file| file.len() == self.content.len()) && self.is_at(target)? {
            return Ok(Stored::Already(target.to_owned()));
        }
        if existing.is_some() && !replace {
            return Ok(Stored::NameTaken);
        }
        let kept = regular.map(|file| file.mode() & self.access.widest_in_place_of_another());
        let mut draft = Draft::with_mode(
            atomic::folder_of(target),
            kept.unwrap_or(0o666) & self.access.first_mode(),
        )?;
        self.content.copy_to(&mut draft)?;
        self.access.give_away(draft.file())?;
        if let Some(mode) = self.access.permissions.or(kept) {
            atomic::set_mode(draft.file(), Permissions::from_mode(mode))?;
        }
        // First, so that no kill leaves a result that passes for a source.
        if let Some((notes, key)) = &mut self.notes {
            let (file, draft) = (version::locate(target)?, draft.file().metadata()?);
            notes.note_result(*key, &file, &draft, self.content)?;
        }
        if replace {
            return draft.replace(target).map(|()| Stored::New(target.to_owned()));
        }
        match draft.publish(target)? {
            None => Ok(Stored::New(target.to_owned())),
            // Another process has taken the name since we looked.
            Some(_) => self.store_as(target, replace),
        }
    }

    /// Whether the file holds this content. If so it is synced, since it is about to be vouched for.
    fn is_at(&self, path: &Path) -> io::Result<bool> {
        let file = match File::open(path) {
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Ok(false),
            opened => opened?,
        };
        Ok(atomic::have_equal_content(&file, self.content.reader())?
            && file.sync_data().map(|()| true)?)
    }
}

/// The notes in those folders that the flow both reads and writes.
#[derive(Default)]
pub struct OwnResults {
    notes: HashMap<PathBuf, Recorder>,
    /// The last folder and tags that were asked about, and the key of the one that covers it.
    last: Option<(PathBuf, String, Option<u32>)>,
}

impl OwnResults {
    pub fn notes_for(&mut self, item: &Item, folder: &Path) -> Option<(&mut Recorder, u32)> {
        let tags = item.attributes().get(reader_tag::ATTRIBUTE)?;
        self.last.take_if(|(known, of, _)| known != folder || of != tags);
        let (.., key) = self.last.get_or_insert_with(|| {
            let real = fs::canonicalize(folder).unwrap_or_default();
            (folder.into(), tags.into(), ReaderTag::covering(tags, &real).map(|tag| tag.key))
        });
        key.map(|key| {
            (self.notes.entry(folder.into()).or_insert_with(|| Recorder::in_folder(folder)), key)
        })
    }

    /// A note that is out of date matches no file, so it does no harm if this fails.
    pub fn prune(&mut self) {
        self.notes.values_mut().for_each(|notes| _ = notes.prune());
    }
}
