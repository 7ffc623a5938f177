//! The files in which failures and routes are kept: `DIR/COMMAND/RUN.ff`.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::{atomic, interrupt};
use crate::flowfile::{FlowFile, Writer};

/// The shape of a run's file name, with `0` for any digit. Names sort by time.
const NAME_SHAPE: &str = "00000000T000000.000000Z-0000000000.ff";

/// Whether a file is named like one that some run keeps FlowFiles in.
pub fn is_kept_file(name: &OsStr) -> bool {
    let fits =
        |(byte, shape): (&u8, u8)| *byte == shape || (shape == b'0' && byte.is_ascii_digit());
    name.len() == NAME_SHAPE.len()
        && name.as_encoded_bytes().iter().zip(NAME_SHAPE.bytes()).all(fits)
}

/// This run's files, each made when it is first needed.
pub struct Keep {
    command: &'static str,
    files: Vec<KeptFile>,
}

pub struct KeptFile {
    dir: PathBuf,
    pub path: PathBuf,
    pub file: Arc<File>,
}

impl Keep {
    pub fn new(command: &'static str) -> Self {
        Keep { command, files: Vec::new() }
    }

    /// Appends `flowfile` to the run's file under `dir`, which is returned to be synced.
    pub fn add(&mut self, dir: &Path, flowfile: &FlowFile) -> anyhow::Result<&KeptFile> {
        let context = || format!("cannot keep a FlowFile in {}", dir.display());
        let _whole_frames = interrupt::postpone()?;
        if self.path_under(dir).is_none() {
            self.files.push(self.create(dir).with_context(context)?);
        }
        let kept = self.files.iter().find(|kept| kept.dir == dir).expect("just created");
        kept.append(flowfile).with_context(context)?;
        Ok(kept)
    }

    pub fn path_under(&self, dir: &Path) -> Option<&Path> {
        self.files.iter().find(|kept| kept.dir == dir).map(|kept| kept.path.as_path())
    }

    fn create(&self, dir: &Path) -> io::Result<KeptFile> {
        let folder = dir.join(self.command);
        atomic::create_dirs(&folder)?;
        let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.6fZ");
        let path = folder.join(format!("{time}-{:010}.ff", std::process::id()));
        let file = File::create_new(&path)?;
        atomic::sync_dir(&folder)?;
        Ok(KeptFile { dir: dir.to_owned(), path, file: Arc::new(file) })
    }
}

impl KeptFile {
    /// A small frame goes out in one write, so that not even SIGKILL can cut it.
    fn append(&self, flowfile: &FlowFile) -> io::Result<()> {
        const ONE_WRITE: u64 = crate::flowfile::IN_MEMORY as u64;
        let mut file = &*self.file;
        let whole_frames = file.stream_position()?;
        let size = flowfile.attributes.encoded().1.len() as u64 + flowfile.content.len() + 32;
        let mut buffer = BufWriter::with_capacity(size.min(ONE_WRITE) as usize, file);
        let written = Writer::new(&mut buffer).write(flowfile).and_then(|()| buffer.flush());
        drop(buffer.into_parts());
        if written.is_err() {
            // The run ends here; what was kept before must stay readable.
            let _ = match whole_frames {
                0 => std::fs::remove_file(&self.path),
                length => file.set_len(length),
            };
        }
        written
    }
}
