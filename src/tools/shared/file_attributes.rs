//! A file's place, time and permissions, in the forms that NiFi's GetFile gives them.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::flowfile::{Attributes, raw_name};

pub const MODIFIED: &str = "file.lastModifiedTime";
pub const PERMISSIONS: &str = "file.permissions";
pub const TIME_FORMAT: &str = "%Y-%m-%dT%H:%M:%S%z";

const LETTERS: &str = "rwxrwxrwx";

/// Where the file was that a FlowFile was read from.
pub fn location(attributes: &Attributes) -> Option<PathBuf> {
    let folder = raw_name::get(attributes, "absolute.path")?;
    Some(Path::new(&folder).join(raw_name::get(attributes, "filename")?))
}

pub fn local_time(time: Timestamp, zone: &TimeZone) -> String {
    time.to_zoned_datetime(zone.clone()).strftime(TIME_FORMAT).to_string()
}

pub fn permissions(mode: u32) -> String {
    let letters = LETTERS.chars().enumerate();
    letters.map(|(at, letter)| if mode & (0o400 >> at) == 0 { '-' } else { letter }).collect()
}

pub fn mode_of(attributes: &Attributes) -> Option<u32> {
    let letters = attributes.get(PERMISSIONS).filter(|text| text.len() == LETTERS.len())?;
    Some(letters.bytes().fold(0, |mode, letter| mode << 1 | u32::from(letter != b'-')))
}
