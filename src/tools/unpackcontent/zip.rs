//! Zip archives, read by their directory. The crate's `ZipArchive` would lose a name that repeats.

use std::io::{self, BufReader, ErrorKind, Read};

use jiff::civil;
use zip::read::{Config, ZipFileEntry};
use zip::result::ZipError;
use zip::unstable::read::ZipIterable;
use zip::{CompressionMethod as Method, ZipReadOptions};

use super::files::{Files, Member, fault_in};
use crate::flowfile::{Content, Seekable};
use crate::stage::{self, Error};

type Directory = ZipIterable<BufReader<Seekable>>;

const MEMBER: &[u8] = b"PK\x03\x04";

/// `name` is in lower case.
pub fn is_one(content: &Content, name: &str) -> io::Result<bool> {
    let has_signature = matches!(&*content.part(0..4)?, MEMBER | b"PK\x05\x06" | b"PK\x07\x08");
    // An archive that unpacks itself starts with a program.
    Ok(has_signature || name.ends_with(".zip") && open(content).is_ok())
}

/// Whether it is a workbook or another document of Office or OpenDocument.
pub fn is_document(content: &Content) -> stage::Result<bool> {
    let (mut has_type, mut has_parts) = (false, false);
    for entry in open(content)?.files().map_err(damaged)? {
        match entry.map_err(damaged)?.name_raw() {
            b"[Content_Types].xml" | b"mimetype" => has_type = true,
            b"_rels/.rels" | b"xl/workbook.xml" | b"META-INF/manifest.xml" | b"content.xml" => {
                has_parts = true;
            }
            _ => {}
        }
    }
    Ok(has_type && has_parts)
}

pub fn read(content: &Content, files: &mut Files) -> stage::Result<()> {
    let (mut directory, mut data) = (open(content)?, Seekable::new(content.clone()));
    let mut has_unlisted_member = content.part(0..4)? == MEMBER;
    for entry in directory.files().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        files.admit(entry.size())?;
        has_unlisted_member &= entry.header_start() > 0;
    }
    if has_unlisted_member {
        return Err(Error::failed(
            "the zip archive's directory lacks its first member; if several were joined, as by \
             cat, name each as a file, or use getfile",
        ));
    }
    for entry in directory.files().map_err(damaged)? {
        let entry = entry.map_err(damaged)?;
        // Windows has written its own separator.
        let name = entry.name().map_err(damaged)?.replace('\\', "/").into_bytes();
        if entry.is_symlink() {
            files.note_link();
        } else if !(name.ends_with(b"/") && entry.size() == 0) && files.wants(&name)? {
            let modified =
                modified(&entry).and_then(|time| time.to_zoned_datetime(files.zone.clone()).ok());
            let member = Member {
                name: &name,
                size: entry.size(),
                modified: modified.map(|time| time.timestamp()),
                mode: entry.unix_mode().filter(|mode| mode & 0o777 != 0),
            };
            if let Some(cause) = obstacle(&entry) {
                return Err(fault_in(&name, cause));
            }
            let content = entry.with_reader(&mut data, ZipReadOptions::new());
            let content = content.map_err(|error| fault_in(&name, explain(error)))?;
            let place = files.store(&member, Checked(content))?;
            files.add(&member, place)?;
        }
    }
    Ok(())
}

fn open(content: &Content) -> stage::Result<Directory> {
    // Each entry is read after a seek, which empties the buffer.
    let reader = BufReader::with_capacity(512, Seekable::new(content.clone()));
    ZipIterable::try_new(reader, Config::default()).map_err(damaged)
}

fn modified(entry: &ZipFileEntry) -> Option<civil::DateTime> {
    let time = entry.last_modified()?;
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()].map(u8::cast_signed);
    civil::DateTime::new(time.year().cast_signed(), month, day, hour, minute, second, 0).ok()
}

fn obstacle(entry: &ZipFileEntry) -> Option<String> {
    let method = match entry.compression() {
        _ if entry.encrypted() => {
            return Some("it is encrypted; unpack the archive with its password first".to_owned());
        }
        Method::STORE | Method::DEFLATE | Method::DEFLATE64 => return None,
        Method::BZIP2 => "bzip2",
        Method::LZMA => "LZMA",
        Method::ZSTD => "zstd",
        Method::XZ => "xz",
        _ => "a rare method",
    };
    Some(format!("it is compressed with {method}, and in a zip only deflate can be read"))
}

fn damaged(error: ZipError) -> Error {
    Error::Failed(format!("the directory at the end of the zip archive: {}", explain(error)))
}

fn explain(error: ZipError) -> String {
    match error {
        ZipError::UnsupportedArchive(cause) => cause.to_owned(),
        ZipError::InvalidArchive(cause) => format!("it is cut short or damaged ({cause})"),
        other => format!("it is cut short or damaged ({other})"),
    }
}

/// Words the errors of inflating and of the checksum.
struct Checked<R>(R);

impl<R: Read> Read for Checked<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let damaged =
            |error| io::Error::new(ErrorKind::InvalidData, format!("it is damaged ({error})"));
        self.0.read(into).map_err(damaged)
    }
}
