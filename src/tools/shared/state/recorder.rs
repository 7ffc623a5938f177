//! Adding to a state file, which other runs may share, and keeping it small.

use std::collections::{BTreeMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Seek, Write};
use std::os::unix::fs::{FileExt, MetadataExt};
use std::path::{Path, PathBuf};

use super::HIDDEN;
use super::entry::{self, Entry, HEADING, Line, Note, Stamp};
use crate::flowfile::Content;
use crate::sys::atomic::{self, Draft, folder_of};
use crate::sys::version::Version;

/// The file may double before it is pruned, and grow by this many bytes in any case.
const LEAST_ROOM: u64 = 2 << 20;
/// How long, in seconds, a folder may be away before its files are forgotten.
const LONGEST_ABSENCE: i64 = 90 * 24 * 3600;

pub struct Recorder {
    path: PathBuf,
    /// How many bytes may be added before the file is pruned again.
    room: u64,
}

impl Recorder {
    pub fn new(path: PathBuf) -> Self {
        Recorder { path, room: LEAST_ROOM }
    }

    /// For the hidden file of `folder`.
    pub fn in_folder(folder: &Path) -> Self {
        Recorder::new(folder.join(HIDDEN))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Notes the source at the absolute path `file`, which is as `found`.
    pub fn note_source(&mut self, note: Note, file: &Path, found: &Metadata) -> io::Result<()> {
        self.add_file(note, file, Version::of(found), Stamp::of(note, file, found))
    }

    /// Notes a draft of `content` that is about to be renamed to `file`.
    pub fn note_result(
        &mut self,
        key: u32,
        file: &Path,
        draft: &Metadata,
        content: &Content,
    ) -> io::Result<()> {
        let (note, content) = (Note::Written(key), Stamp::of_content(content.reader())?);
        let stamp = Some(Stamp { outside: Stamp::outside(note, file, draft), content });
        self.add_file(note, file, Version::of_content(draft), stamp)
    }

    /// Notes `file` in all its versions.
    pub fn note_for_good(&mut self, note: Note, file: &Path, found: &Metadata) -> io::Result<()> {
        self.add_file(note, file, Version::of(found), None)
    }

    pub fn note_cursor(&mut self, key: &str, json: &str) -> io::Result<()> {
        self.add(&Line::Cursor { key: key.to_owned(), value: json.to_owned() })
    }

    fn add_file(
        &mut self,
        note: Note,
        file: &Path,
        version: Version,
        stamp: Option<Stamp>,
    ) -> io::Result<()> {
        let entry = Entry { note, version, file: file.into(), stamp, missing_since: None };
        self.add(&Line::File(entry))
    }

    fn add(&mut self, line: &Line) -> io::Result<()> {
        let (line, mut last) = (line.to_string(), [0]);
        let mut file = self.lock()?;
        file.read_exact_at(&mut last, file.metadata()?.len() - 1)?;
        // What follows a line that a kill has cut would become part of it.
        if self.room == 0 || last != *b"\n" {
            drop(file);
            self.prune()?;
            file = self.lock()?;
        }
        self.room = self.room.saturating_sub(line.len() as u64);
        file.write_all(line.as_bytes())
    }

    /// Writes the file anew, without old cursors and files that are gone or have changed.
    pub fn prune(&mut self) -> io::Result<()> {
        let old = self.lock()?;
        let draft = Draft::private(folder_of(&self.path))?;
        atomic::set_mode(draft.file(), old.metadata()?.permissions())?;
        let mut lines = BufWriter::new(draft.file());
        lines.write_all(HEADING.as_bytes())?;
        let (mut cursors, mut missing, mut seen) = (BTreeMap::new(), Vec::new(), HashSet::new());
        let mut present_folders = HashSet::from([fs::canonicalize(folder_of(&self.path))?]);
        for line in entry::lines(&old)? {
            let entry = match line? {
                Line::File(entry) => entry,
                Line::Cursor { key, value } => {
                    cursors.insert(key, value);
                    continue;
                }
            };
            let kept = match fs::metadata(&entry.file) {
                Err(error)
                    if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
                {
                    missing.push(entry);
                    continue;
                }
                Err(_) => Some(entry),
                Ok(found) => {
                    present_folders.insert(folder_of(&entry.file).to_owned());
                    renew(entry, &found)
                }
            };
            if let Some(entry) =
                kept.filter(|it| seen.insert((it.note, it.version, it.stamp.map(|it| it.outside))))
            {
                write!(lines, "{}", Line::File(entry))?;
            }
        }
        // A folder in which all our files are missing may be a mount that is down.
        let now = jiff::Timestamp::now().as_second();
        for mut entry in missing {
            let absence = now.saturating_sub(*entry.missing_since.get_or_insert(now));
            if absence < LONGEST_ABSENCE && !present_folders.contains(folder_of(&entry.file)) {
                write!(lines, "{}", Line::File(entry))?;
            }
        }
        for (key, value) in cursors {
            write!(lines, "{}", Line::Cursor { key, value })?;
        }
        let size = lines.into_inner()?.metadata()?.len();
        self.room = size.max(LEAST_ROOM);
        if size == HEADING.len() as u64 && self.path.ends_with(HIDDEN) {
            return fs::remove_file(&self.path);
        }
        draft.replace(&self.path)
    }

    fn lock(&self) -> io::Result<File> {
        loop {
            let mut file = File::options().read(true).append(true).create(true).open(&self.path)?;
            // Where locks are not supported, the worst is that runs which overlap read a file twice.
            let _ = file.lock();
            let locked = file.metadata()?;
            // Another run may have replaced it while we waited.
            if fs::metadata(&self.path).is_ok_and(|now| now.ino() == locked.ino()) {
                if locked.len() == 0 {
                    file.write_all(HEADING.as_bytes())?;
                    file.rewind()?;
                }
                return Ok(file);
            }
        }
    }
}

/// The entry for the file as it is `found`, unless that has changed.
fn renew(entry: Entry, found: &Metadata) -> Option<Entry> {
    let entry = Entry { missing_since: None, ..entry };
    if entry.note.is_for_good() {
        return Some(entry);
    }
    let stamp = || Stamp::of(entry.note, &entry.file, found);
    if [Version::of(found), Version::of_content(found)].contains(&entry.version) {
        return Some(Entry { stamp: entry.stamp.or_else(stamp), ..entry });
    }
    let known =
        entry.stamp.filter(|it| it.outside == Stamp::outside(entry.note, &entry.file, found))?;
    (stamp() == Some(known)).then(|| Entry { version: Version::of(found), ..entry })
}
