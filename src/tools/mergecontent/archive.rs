//! A bin as a zip or tar archive. The same members give the same bytes, as a replay needs.

use std::collections::HashSet;
use std::io;
use std::path::{Component, Path, PathBuf};

use jiff::fmt::strtime;
use zip::write::SimpleFileOptions;

use super::members::{Members, name_of};
use crate::flowfile::{Content, FlowFile, Spool, raw_name};
use crate::stage::{self, Error};
use crate::sys::atomic;
use crate::tools::shared::file_attributes::{self, MODIFIED, TIME_FORMAT};

pub fn zip(members: &Members, keeps_paths: bool) -> stage::Result<Content> {
    let (mut spool, mut names) = (Spool::default(), Names::new(keeps_paths));
    let mut archive = zip::ZipWriter::new_stream(&mut spool);
    for member in members.iter() {
        let member = member?;
        let time = modified(&member).and_then(|time| zip_time(time.to_datetime().ok()?));
        let options = SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Deflated)
            .last_modified_time(time.unwrap_or_default())
            .unix_permissions(mode_of(&member))
            // Deflate makes random data a little larger.
            .large_file(member.content.len() >= zip::ZIP64_BYTES_THR / 100 * 99);
        let name = names.take(&member, |name| name.to_string_lossy().into_owned().into())?;
        archive.start_file(name.display(), options).map_err(io::Error::from)?;
        member.content.copy_to(&mut archive)?;
    }
    archive.finish().map_err(io::Error::from)?;
    Ok(spool.finish()?)
}

/// A zip has the time that the wall clock showed.
fn zip_time(time: jiff::civil::DateTime) -> Option<zip::DateTime> {
    let [month, day, hour, minute, second] =
        [time.month(), time.day(), time.hour(), time.minute(), time.second()]
            .map(i8::cast_unsigned);
    let year = time.year().try_into().ok()?;
    zip::DateTime::from_date_and_time(year, month, day, hour, minute, second).ok()
}

pub fn tar(members: &Members, keeps_paths: bool) -> stage::Result<Content> {
    let (mut archive, mut names) = (tar::Builder::new(Spool::default()), Names::new(keeps_paths));
    for member in members.iter() {
        let member = member?;
        let time = modified(&member).and_then(|time| time.to_timestamp().ok());
        let mut header = tar::Header::new_gnu();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_size(member.content.len());
        header.set_mode(mode_of(&member));
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(time.and_then(|time| time.as_second().try_into().ok()).unwrap_or(0));
        archive.append_data(
            &mut header,
            names.take(&member, |name| name)?,
            member.content.reader(),
        )?;
    }
    Ok(archive.into_inner()?.finish()?)
}

fn modified(member: &FlowFile) -> Option<strtime::BrokenDownTime> {
    strtime::parse(TIME_FORMAT, member.attributes.get(MODIFIED)?).ok()
}

/// No more readable than its source.
fn mode_of(member: &FlowFile) -> u32 {
    let widest = member.attributes.mode();
    file_attributes::mode_of(&member.attributes).unwrap_or(0o644) & (widest | 0o111)
}

struct Names {
    keeps_paths: bool,
    taken: HashSet<PathBuf>,
}

impl Names {
    fn new(keeps_paths: bool) -> Self {
        Names { keeps_paths, taken: HashSet::new() }
    }

    /// A name below the archive's root that no other member has, since unpacking would keep one.
    fn take(&mut self, member: &FlowFile, spell: fn(PathBuf) -> PathBuf) -> stage::Result<PathBuf> {
        let attribute =
            |name| PathBuf::from(raw_name::get(&member.attributes, name).unwrap_or_default());
        let folder = if self.keeps_paths { attribute("path") } else { PathBuf::new() };
        let below = |path: &Path| -> PathBuf {
            path.components().filter(|part| matches!(part, Component::Normal(_))).collect()
        };
        let file = below(&attribute("filename"));
        let name = spell(below(&folder).join(&file));
        let bytes = name.as_os_str().as_encoded_bytes();
        if file.as_os_str().is_empty() || bytes.contains(&0) || bytes.len() > 4096 {
            return Err(Error::Failed(format!("'{}' is no name for a file", name_of(member))));
        }
        let tag = member.attributes.get("uuid").and_then(|it| it.rsplit('-').next());
        let tag = tag.unwrap_or_default().replace(|c: char| !c.is_ascii_alphanumeric(), "");
        let numbered = (self.taken.len()..).map(|at| atomic::tagged(&name, format!("{tag}.{at}")));
        let mut names = [name.clone(), atomic::tagged(&name, &tag)].into_iter().chain(numbered);
        Ok(names.find(|name| self.taken.insert(name.clone())).expect("numbers do not end"))
    }
}
