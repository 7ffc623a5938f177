//! A FlowFile as a command receives it. Plain input stays unread and unhashed until needed.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::rc::Rc;

use super::body::{Body, Source};
use super::envelope::{Envelope, OF_ONE_RUN, Origin, QUEUE, records_in};
use crate::cli::{MAIN, Subject};
use crate::flowfile::{
    Attributes, BLOCK, Content, Feed, FlowFile, IN_MEMORY, Scope, identity, raw_name,
};
use crate::sys::atomic::folder_of;
use crate::text::{Charset, Opening};

#[derive(Clone, Default)]
pub struct Item {
    pub(super) flowfile: FlowFile,
    pub(super) envelope: Envelope,
    /// Present when the input was not a frame.
    plain: Option<Rc<Plain>>,
}

#[derive(Default)]
struct Plain {
    /// What messages call it.
    name: String,
    /// `--raw-input` was given.
    is_raw: std::cell::Cell<bool>,
    /// The `path` and `filename` from which a file's uuid is derived.
    file: Option<(OsString, OsString)>,
    uuid: OnceCell<String>,
    /// Content that is still arriving, and all of it once it has been spooled.
    feed: Option<RefCell<Feed>>,
    spooled: OnceCell<Content>,
}

impl Item {
    /// The file at `location`, whose `path` attribute is `folder`.
    pub fn of_file(location: &Path, folder: &OsStr, content: Content, mode: u32) -> Self {
        let filename = location.file_name().unwrap_or_default();
        let mut attributes = Attributes::new();
        raw_name::set(&mut attributes, "filename", filename);
        raw_name::set(&mut attributes, "path", folder);
        if let Ok(absolute) = std::path::absolute(folder_of(location)) {
            raw_name::set(&mut attributes, "absolute.path", absolute.join("").as_os_str());
        }
        let name = location.display().to_string();
        let file = Some((folder.to_owned(), filename.to_owned()));
        let mut item = Self::new(attributes, content, Plain { name, file, ..Plain::default() });
        item.flowfile.attributes.restrict(mode);
        item
    }

    /// A FlowFile that a command has made or read back. It belongs to no source yet.
    pub fn made(mut flowfile: FlowFile, origin: Option<Origin>) -> Self {
        flowfile.attributes.retain(|name| !OF_ONE_RUN.contains(&name));
        origin.inspect(|origin| origin.write(&mut flowfile.attributes));
        flowfile.fill_defaults();
        Item { envelope: Envelope::of(&flowfile.attributes), flowfile, plain: None }
    }

    /// Content that is not a file's, such as redirected standard input.
    pub(super) fn unnamed(name: &str, content: Content) -> Self {
        Self::new(Attributes::new(), content, Plain { name: name.to_owned(), ..Plain::default() })
    }

    /// Content from a pipe or device, which has a `filename` if it was opened by name.
    pub(super) fn arriving(name: &str, filename: Option<&OsStr>, feed: Feed) -> Self {
        let mut attributes = Attributes::new();
        if let Some(filename) = filename {
            raw_name::set(&mut attributes, "filename", filename);
        }
        let plain =
            Plain { name: name.to_owned(), feed: Some(RefCell::new(feed)), ..Plain::default() };
        Self::new(attributes, Content::default(), plain)
    }

    fn new(attributes: Attributes, content: Content, plain: Plain) -> Self {
        let mut flowfile = FlowFile::new(attributes, content);
        flowfile.fill_defaults();
        if plain.file.is_some() {
            flowfile.attributes.remove("uuid");
        }
        Item { flowfile, envelope: Envelope::default(), plain: Some(Rc::new(plain)) }
    }

    #[inline]
    pub(super) fn read_envelope(&mut self) {
        self.envelope = Envelope::of(self.attributes());
    }

    #[inline]
    pub fn queue(&self) -> &str {
        let named = self.envelope.has_queue.then(|| self.attributes().get(QUEUE));
        named.flatten().unwrap_or(MAIN)
    }

    /// Its source, if a receipt for that is to follow.
    pub fn origin(&self) -> Option<Origin> {
        self.envelope.has_origin.then(|| Origin::read(self.attributes()))?
    }

    #[inline]
    pub(super) fn records(&self) -> u64 {
        if self.envelope.has_records { records_in(self.attributes()) } else { 1 }
    }

    pub fn attributes(&self) -> &Attributes {
        &self.flowfile.attributes
    }

    /// Whether it came in a stream, and not as plain input.
    pub fn arrived_framed(&self) -> bool {
        self.plain.is_none()
    }

    /// Reads the content from its start. Content from a pipe can be opened only once, unless
    /// [`rewindable`](Self::rewindable) was called first.
    pub fn open(&self) -> Body<'_> {
        if let Some(feed) = self.unspooled_feed() {
            return Body(Source::Feed(feed.borrow_mut()));
        }
        let content = self.content_at_hand();
        Body(match content.in_memory() {
            Some(bytes) => Source::Memory(bytes),
            None => Source::File(Box::new(content.reader())),
        })
    }

    /// How its content is to be opened as text.
    #[inline]
    pub fn opening(&self, charset: Option<Charset>) -> Opening {
        Opening { charset, is_raw: self.plain.as_ref().is_some_and(|plain| plain.is_raw.get()) }
    }

    pub(super) fn set_raw(&self, is_raw: bool) {
        self.plain.iter().for_each(|plain| plain.is_raw.set(is_raw));
    }

    /// The whole content, to be read any number of times. This spools a pipe to its end, and so
    /// must not be called while a [`Body`] is open.
    pub fn rewindable(&self) -> io::Result<&Content> {
        if let (Some(plain), Some(feed)) = (&self.plain, self.unspooled_feed()) {
            let _ = plain.spooled.set(feed.borrow_mut().spool()?);
        }
        Ok(self.content_at_hand())
    }

    /// The content, unless it is still arriving.
    #[inline]
    pub fn content(&self) -> Option<&Content> {
        self.unspooled_feed().is_none().then(|| self.content_at_hand())
    }

    /// Roughly the memory that a clone holds. Content in a file counts too, since it keeps that
    /// file open.
    pub fn footprint(&self) -> usize {
        let (pairs, encoded) = self.attributes().encoded();
        let content = self.content().map_or(BLOCK as u64, Content::len).min(2 * IN_MEMORY as u64);
        encoded.len() + pairs * 4 * size_of::<usize>() + content as usize
    }

    /// The uuid; a plain file is hashed on the first call.
    pub fn uuid(&self) -> io::Result<&str> {
        let Some(Plain { file: Some((folder, filename)), uuid, .. }) = self.plain.as_deref() else {
            return Ok(self.attributes().get("uuid").unwrap_or_default());
        };
        if uuid.get().is_none() {
            let (folder, filename) = (folder.as_encoded_bytes(), filename.as_encoded_bytes());
            let derived = identity::of_file(folder, filename, &self.flowfile.content)?;
            let _ = uuid.set(derived.as_str().to_owned());
        }
        Ok(uuid.get().expect("just set"))
    }

    /// What messages call it: the file as it was given, or its path, name and place in a split.
    pub fn name(&self) -> Subject {
        let attribute = |name| self.attributes().get(name);
        let folder = attribute("path").filter(|path| !matches!(*path, "./" | "/")).unwrap_or("");
        // Piped input is named after the time, in nanoseconds, and has no folder.
        let is_time = |name: &str| {
            name.split('.').next().is_some_and(|it| it.len() == 19 && it.parse::<u64>().is_ok())
        };
        let file = match (&self.plain, attribute("filename")) {
            (Some(plain), _) => plain.name.clone(),
            (_, Some(name)) if is_time(name) && attribute("absolute.path").is_none() => {
                "standard input".to_owned()
            }
            (_, Some(name)) => Path::new(folder).join(name).display().to_string(),
            (_, None) => format!("FlowFile {}", self.flowfile.position + 1),
        };
        Subject { file, fragment: attribute("fragment.index").map(str::to_owned) }
    }

    /// Readies plain input to be written as a frame.
    #[inline]
    pub(super) fn make_whole(&mut self) -> io::Result<()> {
        self.identify().and_then(|()| self.measure())
    }

    /// Puts the uuid among the attributes, where a plain file does not have it yet.
    pub(super) fn identify(&mut self) -> io::Result<()> {
        if self.plain.as_ref().is_some_and(|plain| plain.file.is_some()) {
            let uuid = self.uuid()?.to_owned();
            self.flowfile.attributes.set("uuid", &uuid);
        }
        Ok(())
    }

    /// Makes the size known to expressions.
    pub(super) fn measure(&mut self) -> io::Result<()> {
        if self.unspooled_feed().is_some() {
            self.flowfile.content = self.rewindable()?.clone();
        }
        Ok(())
    }

    fn unspooled_feed(&self) -> Option<&RefCell<Feed>> {
        self.plain.as_ref().filter(|plain| plain.spooled.get().is_none())?.feed.as_ref()
    }

    fn content_at_hand(&self) -> &Content {
        self.plain.as_ref().and_then(|plain| plain.spooled.get()).unwrap_or(&self.flowfile.content)
    }

    /// The FlowFile itself, which unlike the item can be shared with worker threads. Its uuid and
    /// size are there if the [`Plan`](super::Plan) asked for them.
    pub fn scope(&self) -> &(dyn Scope + Sync) {
        &self.flowfile
    }
}

impl Scope for Item {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        self.flowfile.get(name)
    }

    fn names(&self) -> Vec<&str> {
        self.flowfile.names()
    }
}
