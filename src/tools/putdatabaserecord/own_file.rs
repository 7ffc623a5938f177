//! Keeps a flow from taking the SQLite file that it loads for a source.

use std::path::Path;
use std::{fs, io};

use crate::stage::Item;
use crate::sys::atomic::folder_of;
use crate::tools::shared::reader_tag::{self, ReaderTag};
use crate::tools::shared::state::{Note, Notes, Recorder};

/// Notes `database` if the flow of `item` reads its folder. False if there is no such file yet.
pub fn shield(database: &Path, item: &Item) -> io::Result<bool> {
    let Ok(database) = fs::canonicalize(database) else { return Ok(false) };
    let folder = folder_of(&database);
    let tags = item.attributes().get(reader_tag::ATTRIBUTE).unwrap_or_default();
    if ReaderTag::covering(tags, folder).is_some() {
        let (mut hidden, found) = (Recorder::in_folder(folder), fs::metadata(&database)?);
        if Notes::read(hidden.path())?.about(&database, &found) != Some(Note::Database) {
            hidden.note_for_good(Note::Database, &database, &found)?;
        }
    }
    Ok(true)
}
