//! The files in which failures and routes are kept: `DIR/COMMAND/RUN.ff`.

use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Seek, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context;

use super::{FlowFile, Writer};
use crate::sys::atomic::{self, Draft};
use crate::sys::{interrupt, unsynced};

/// The shape of a run's file name, with `0` for any digit. Names sort by time.
const NAME_SHAPE: &str = "00000000T000000.000000Z-0000000000.ff";

/// No receipt leaves before the frame that it vouches for is whole, so nothing is lost with it.
pub const CUT_BY_A_KILL: &str = "its last FlowFile is incomplete and is skipped; the run \
    that was keeping it was killed, and so left its source in place";

/// Whether a file is named like one that some run keeps FlowFiles in.
pub fn is_kept_file(path: &Path) -> bool {
    let fits =
        |(byte, shape): (&u8, u8)| *byte == shape || (shape == b'0' && byte.is_ascii_digit());
    let name = path.file_name().unwrap_or_default().as_encoded_bytes();
    name.len() == NAME_SHAPE.len() && name.iter().zip(NAME_SHAPE.bytes()).all(fits)
}

/// This run's files, each made when it is first needed.
pub struct Keep {
    command: &'static str,
    files: Vec<KeptFile>,
}

struct KeptFile {
    dir: PathBuf,
    path: PathBuf,
    /// Locked for as long as this run may add to it.
    file: Arc<File>,
    mode: u32,
}

impl Keep {
    pub fn new(command: &'static str) -> Self {
        Keep { command, files: Vec::new() }
    }

    /// Appends `flowfile` to the run's file under `dir`, which is synced before the next receipt
    /// leaves. That file becomes no more readable than the FlowFile's source.
    pub fn add(&mut self, dir: &Path, flowfile: &FlowFile) -> anyhow::Result<()> {
        let mode = flowfile.attributes.mode();
        let context = || format!("cannot keep a FlowFile in {}", dir.display());
        if self.path_under(dir).is_none() {
            self.files.push(self.create(dir, mode).with_context(context)?);
        }
        let kept = self.files.iter_mut().find(|kept| kept.dir == dir).expect("just created");
        if kept.mode & !mode != 0 {
            kept.mode &= mode;
            atomic::set_mode(&kept.file, Permissions::from_mode(kept.mode))
                .with_context(context)?;
        }
        let _whole_frames = interrupt::postpone()?;
        kept.append(flowfile).with_context(context)?;
        unsynced::add_file(&kept.path, &kept.file);
        Ok(())
    }

    pub fn path_under(&self, dir: &Path) -> Option<&Path> {
        self.files.iter().find(|kept| kept.dir == dir).map(|kept| kept.path.as_path())
    }

    fn create(&self, dir: &Path, mode: u32) -> io::Result<KeptFile> {
        let folder = dir.join(self.command);
        atomic::create_dirs(&folder)?;
        let time = jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.6fZ");
        let path = folder.join(format!("{time}-{:010}.ff", std::process::id()));
        let draft = Draft::with_mode(&folder, mode)?;
        let file = draft.file().try_clone()?;
        if draft.publish(&path)?.is_some() {
            return Err(io::ErrorKind::AlreadyExists.into());
        }
        let mode = file.metadata()?.mode() & 0o777;
        atomic::sync_dir(&folder)?;
        Ok(KeptFile { dir: dir.to_owned(), path, file: Arc::new(file), mode })
    }
}

impl KeptFile {
    /// A small frame goes out in one write, so that not even SIGKILL can cut it.
    fn append(&self, flowfile: &FlowFile) -> io::Result<()> {
        const ONE_WRITE: u64 = super::IN_MEMORY as u64;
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
