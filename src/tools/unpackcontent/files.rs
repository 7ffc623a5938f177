//! The files of one archive, which wait on disk until all of it has proved good.

use std::ffi::OsStr;
use std::fmt::Display;
use std::io::{Read, Write};
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::Args;
use crate::cli::values::{show_count, show_size};
use crate::flowfile::{Attributes, BLOCK, Reader, Spool, put_header, raw_name};
use crate::stage::{self, Children, Error, Item};
use crate::sys::for_each_block;
use crate::text::excerpt;
use crate::tools::shared::file_attributes::{MODIFIED, PERMISSIONS, local_time, permissions};

const LEAST_LIMIT: u64 = 1 << 30;
const MOST_EXPANSION: u64 = 200;

pub const OWN_ATTRIBUTES: [&str; 7] = [
    "filename",
    "path",
    "flowfile.bytes.filename",
    "flowfile.bytes.path",
    "fragment.index",
    MODIFIED,
    PERMISSIONS,
];

/// What an archive says of one of its files.
pub struct Member<'a> {
    pub name: &'a [u8],
    pub size: u64,
    pub modified: Option<Timestamp>,
    pub mode: Option<u32>,
}

pub struct Files<'a> {
    args: &'a Args,
    folder: PathBuf,
    pub zone: TimeZone,
    max_size: u64,
    members: u64,
    size: u64,
    contents: Spool,
    /// A frame for each file, whose content is its place among the `contents`.
    index: Spool,
    block: Vec<u8>,
    pub count: u64,
    /// By `--filter`.
    pub passed_over: u64,
    links: u64,
    renamed: Option<String>,
}

impl<'a> Files<'a> {
    pub fn new(args: &'a Args, archive: &Item) -> stage::Result<Self> {
        let by_ratio = archive.rewindable()?.len().saturating_mul(MOST_EXPANSION);
        Ok(Files {
            args,
            folder: raw_name::get(archive.attributes(), "path").unwrap_or_default().into(),
            zone: TimeZone::system(),
            max_size: args.max_size.unwrap_or(by_ratio.max(LEAST_LIMIT)),
            members: 0,
            size: 0,
            contents: Spool::default(),
            index: Spool::default(),
            block: Vec::new(),
            count: 0,
            passed_over: 0,
            links: 0,
            renamed: None,
        })
    }

    /// Counts a member of any kind toward the limits, before any of it is read.
    pub fn admit(&mut self, size: u64) -> stage::Result<()> {
        (self.members, self.size) = (self.members + 1, self.size.saturating_add(size));
        if self.members > self.args.max_entries {
            let limit = show_count(self.args.max_entries, "member");
            return Err(Error::Failed(format!("it has more than {limit}; raise --max-entries")));
        }
        if self.size > self.max_size {
            let limit = show_size(self.max_size);
            return Err(Error::Failed(format!(
                "it expands to more than {limit}; raise --max-size"
            )));
        }
        Ok(())
    }

    /// Whether this file is to be a FlowFile.
    pub fn wants(&mut self, name: &[u8]) -> stage::Result<bool> {
        let file_name = name.rsplit(|byte| *byte == b'/').next().unwrap_or_default();
        if file_name.starts_with(b"._") || file_name == b".DS_Store" {
            return Ok(false);
        }
        let Some(filter) = &self.args.filter else { return Ok(true) };
        let is_match = filter.is_match(&String::from_utf8_lossy(name));
        let is_match = is_match.map_err(|error| Error::Failed(format!("--filter: {error}")))?;
        self.passed_over += u64::from(!is_match);
        Ok(is_match)
    }

    pub fn note_link(&mut self) {
        self.links += 1;
    }

    /// Reads the content of `member` to its end, and gives its place.
    pub fn store(&mut self, member: &Member, content: impl Read) -> stage::Result<Range<u64>> {
        let (start, mut content) =
            (self.contents.len(), content.take(member.size.saturating_add(1)));
        self.block.resize(BLOCK, 0);
        loop {
            match content.read(&mut self.block).map_err(|error| fault_in(member.name, error))? {
                0 => break,
                read => self.contents.write_all(&self.block[..read])?,
            }
        }
        match self.contents.len() - start {
            size if size == member.size => Ok(start..start + size),
            size => Err(fault_in(
                member.name,
                format_args!("it is cut short or damaged, with {size} of {} bytes", member.size),
            )),
        }
    }

    pub fn add(&mut self, member: &Member, place: Range<u64>) -> stage::Result<()> {
        let given = Path::new(OsStr::from_bytes(member.name));
        let below: PathBuf =
            given.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        let (Some(filename), Some(folder)) = (below.file_name(), below.parent()) else {
            return Err(fault_in(member.name, "this is no name for a file"));
        };
        if given.components().any(|part| part == Component::ParentDir) {
            self.renamed.get_or_insert_with(|| excerpt(&given.to_string_lossy()));
        }
        let path = match self.folder.components().all(|part| part == Component::CurDir) {
            _ if folder.as_os_str().is_empty() => self.folder.clone(),
            true => folder.join(""),
            false => self.folder.join(folder).join(""),
        };
        self.count += 1;
        let mut attributes = Attributes::new();
        raw_name::set(&mut attributes, "filename", filename);
        raw_name::set(&mut attributes, "path", path.as_os_str());
        attributes.set("fragment.index", &self.count.to_string());
        if let Some(time) = member.modified {
            attributes.set(MODIFIED, &local_time(time, &self.zone));
        }
        member.mode.inspect(|mode| attributes.set(PERMISSIONS, &permissions(*mode)));
        let (mut frame, place) = (Vec::new(), [place.start, place.end].map(u64::to_be_bytes));
        put_header(&mut frame, &[&attributes], &[], place.as_flattened().len() as u64);
        frame.extend(place.as_flattened());
        Ok(self.index.write_all(&frame)?)
    }

    pub fn notices(&self) -> Vec<String> {
        let links = (self.links > 0)
            .then(|| format!("passed over {}", show_count(self.links, "symbolic link")));
        let renamed =
            self.renamed.iter().map(|name| format!("dropped the .. in names such as {name}"));
        links.into_iter().chain(renamed).collect()
    }

    pub fn send(mut self, mut children: Children) -> stage::Result<()> {
        let (contents, index) = (self.contents.finish()?, self.index.finish()?);
        let mut index = Reader::new(index.reader());
        while let Some(file) = index.read()? {
            let mut place = [[0; 8]; 2];
            file.content.reader().read_exact(place.as_flattened_mut())?;
            let [start, end] = place.map(u64::from_be_bytes);
            for_each_block(contents.slice(start, end - start).reader(), |it| children.write(it))?;
            children.add(&file.attributes.iter().collect::<Vec<_>>(), b"")?;
        }
        Ok(())
    }
}

pub fn fault_in(name: &[u8], cause: impl Display) -> Error {
    Error::Failed(format!("member {}: {cause}", excerpt(&String::from_utf8_lossy(name))))
}
