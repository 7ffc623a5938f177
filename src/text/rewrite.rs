//! `--in-place`: a file that is replaced by its result, or else left as it was.

use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};

use super::{Compression, Decompressor, Opening, Text};
use crate::sys::atomic::{self, Draft};
use crate::sys::os;
use crate::sys::version::Version;

pub struct Rewrite {
    /// The file itself, if it was named by a link.
    target: PathBuf,
    original: Metadata,
    draft: Draft,
}

impl Rewrite {
    pub fn begin(path: &Path) -> anyhow::Result<Self> {
        let target = fs::canonicalize(path)?;
        let original = fs::metadata(&target)?;
        ensure!(original.is_file(), "only a regular file can be edited in place");
        let draft = Draft::private(atomic::folder_of(&target)).context("cannot write beside it")?;
        draft.copy_owner(&original).context("cannot keep its owner and group")?;
        Ok(Rewrite { target, original, draft })
    }

    pub fn output(&self) -> io::Result<File> {
        self.draft.file().try_clone()
    }

    /// Gives false, and leaves the file alone, if it has changed since the start. A file
    /// that `opening` decompresses is compressed again.
    pub fn commit(mut self, opening: Opening) -> io::Result<bool> {
        if !self.is_current() {
            return Ok(false);
        }
        let start: Box<dyn BufRead + Send> = Box::new(BufReader::new(File::open(&self.target)?));
        let compression = Text::uncompressed(start, None, opening)?.compression;
        let source = File::open(&self.target)?;
        if self.changes_nothing(&source, compression)? {
            return Ok(self.is_current());
        }
        if let Some(format) = compression {
            let (mut plain, packed) =
                (self.output()?, Draft::private(atomic::folder_of(&self.target))?);
            plain.rewind()?;
            format.compress(format.default_level(), BufReader::new(plain), packed.file())?;
            packed.copy_owner(&self.original)?;
            self.draft = packed;
        }
        os::copy_attributes(&source, self.draft.file())?;
        // After the writes, which would clear a set-user-ID bit.
        atomic::set_mode(self.draft.file(), self.original.permissions())?;
        // Before the check, so that the rename follows it at once.
        self.draft.file().sync_all()?;
        if !self.is_current() {
            return Ok(false);
        }
        self.draft.replace(&self.target).map(|()| true)
    }

    fn is_current(&self) -> bool {
        fs::metadata(&self.target).is_ok_and(|now| Version::of(&now) == Version::of(&self.original))
    }

    fn changes_nothing(&self, source: &File, compression: Option<Compression>) -> io::Result<bool> {
        let mut result = self.output()?;
        let before: Box<dyn Read> = match compression {
            Some(format) => Box::new(Decompressor::new(format, BufReader::new(source))?),
            None if result.metadata()?.len() == self.original.len() => Box::new(source),
            None => return Ok(false),
        };
        result.rewind()?;
        atomic::have_equal_content(before, result)
    }
}
