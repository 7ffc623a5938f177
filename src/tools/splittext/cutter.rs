//! Decides where pieces end, a line at a time.

use std::io::{self, ErrorKind, Read};

use crate::cli::values::{over_max_buffer, show_count, show_size};
use crate::java::regex::Regex;
use crate::stage::{self, Error};
use crate::text::{BOM, Charset, ChunkError, Chunks, lines};
use crate::tools::shared::seams::MOST_GAP_BYTES;

pub struct Rules {
    /// Records in a piece; 0 is any number.
    pub line_count: u64,
    /// What the first line of a record starts with. Without it each line is a record.
    pub record_start: Option<Regex>,
    pub max_size: u64,
    pub header: Header,
    pub keep_newlines: bool,
    pub max_buffer: usize,
}

pub enum Header {
    Lines(u64),
    Marked(String),
}

/// Where pieces go: the bytes of one, and then its end.
pub trait Pieces {
    fn add(&mut self, bytes: &[u8]) -> io::Result<()>;
    fn end(&mut self, piece: Piece<'_>) -> stage::Result<()>;
}

pub struct Piece<'a> {
    /// Of what was added.
    pub size: u64,
    /// Lines below the header that are not empty, if it was cut by lines.
    pub filled_lines: Option<u64>,
    /// What was left out: the ends of empty pieces before it, and its own.
    pub before: &'a [u8],
    pub after: &'a [u8],
}

/// What only the end of the text tells.
pub struct Remains {
    /// With its line end.
    pub header: Vec<u8>,
    /// What closed the empty pieces after the last.
    pub dropped: Vec<u8>,
}

impl Rules {
    /// `text` is UTF-8, or bytes to be left as they are.
    pub fn cut(
        &self,
        text: impl Read,
        size: Option<u64>,
        pieces: &mut impl Pieces,
    ) -> stage::Result<Remains> {
        Cutter { rules: self, pieces, state: State::default() }.run(text, size)
    }
}

struct Cutter<'a, P> {
    rules: &'a Rules,
    pieces: &'a mut P,
    state: State,
}

#[derive(Default)]
struct State {
    lines_read: u64,
    /// Without its last terminator, which follows.
    header: Vec<u8>,
    header_end: Vec<u8>,
    is_past_header: bool,
    size: u64,
    filled_lines: u64,
    pieces: u64,
    /// What counts towards the limits: every line of the body, with its terminator.
    body_lines: u64,
    records: u64,
    body_size: u64,
    /// Terminators that are written only if more text follows in this piece.
    held: Vec<u8>,
    /// Those of the pieces that were dropped since the last. More than a piece can carry is cut.
    dropped: Vec<u8>,
}

impl<P: Pieces> Cutter<'_, P> {
    fn run(mut self, text: impl Read, size: Option<u64>) -> stage::Result<Remains> {
        let mut chunks = Chunks::new(text, size, Charset::UTF_8, self.rules.max_buffer, false);
        let mut spent = Vec::new();
        while !chunks.has_ended() {
            let chunk = chunks.read(&mut spent).map_err(|error| match error {
                ChunkError::LineTooLong => self.too_long("the line"),
                ChunkError::Io(error) if error.kind() == ErrorKind::InvalidData => self.fail(error),
                ChunkError::Io(error) => error.into(),
            })?;
            let Some(chunk) = chunk else { continue };
            let bytes = chunk.bytes();
            for line in lines::split(bytes) {
                self.take(&bytes[line.body()], &bytes[line.end..line.next])?;
                self.state.lines_read += 1;
            }
            spent.push(chunk);
        }
        self.finish()
    }

    fn take(&mut self, text: &[u8], terminator: &[u8]) -> stage::Result<()> {
        if text.len() > self.rules.max_buffer {
            return Err(self.too_long("the line"));
        }
        if !self.state.is_past_header && self.belongs_to_header(text) {
            return self.extend_header(text, terminator);
        }
        self.state.is_past_header = true;
        let length = (text.len() + terminator.len()) as u64;
        let starts_record = self.state.body_lines == 0 || self.starts_record(text)?;
        let is_full = self.state.records == self.rules.line_count
            || self.fill() + length > self.rules.max_size;
        if self.state.body_lines > 0 && starts_record && is_full {
            self.end_piece()?;
        }
        if self.state.body_lines == 0 {
            self.start_piece()?;
        }
        self.add_line(text, terminator)?;
        self.state.body_lines += 1;
        self.state.body_size += length;
        self.state.records += u64::from(starts_record);
        // Only the next record can tell that one of several lines has ended.
        if self.state.records == self.rules.line_count && self.rules.record_start.is_none() {
            self.end_piece()?;
        }
        Ok(())
    }

    fn starts_record(&self, line: &[u8]) -> stage::Result<bool> {
        let Some(start) = &self.rules.record_start else { return Ok(true) };
        let (line, _) = Charset::UTF_8.decode_losslessly(line);
        let mut matches = start.matches(&line).without_groups();
        let first =
            matches.next_match().map_err(|why| self.fail(format_args!("--starts-with: {why}")))?;
        Ok(first.is_some_and(|found| found.range().start == 0))
    }

    fn belongs_to_header(&self, text: &[u8]) -> bool {
        match &self.rules.header {
            Header::Lines(count) => self.state.lines_read < *count,
            Header::Marked(marker) => {
                let unmarked = text.strip_prefix(BOM.as_bytes()).unwrap_or(text);
                unmarked.starts_with(marker.as_bytes())
            }
        }
    }

    fn extend_header(&mut self, text: &[u8], terminator: &[u8]) -> stage::Result<()> {
        let State { header, header_end, .. } = &mut self.state;
        header.append(header_end);
        header.extend_from_slice(text);
        header_end.extend_from_slice(terminator);
        if header.len() > self.rules.max_buffer {
            return Err(self.too_long("the header"));
        }
        if self.fill() > self.rules.max_size {
            let size = show_size(self.rules.max_size);
            return Err(
                self.fail(format_args!("the header alone is over {size}; raise --max-size"))
            );
        }
        Ok(())
    }

    fn fill(&self) -> u64 {
        (self.state.header.len() + self.state.header_end.len()) as u64 + self.state.body_size
    }

    fn start_piece(&mut self) -> io::Result<()> {
        let State { header, header_end, held, size, filled_lines, .. } = &mut self.state;
        (*size, *filled_lines) = (header.len() as u64, 0);
        held.clone_from(header_end);
        self.pieces.add(header)
    }

    fn add_line(&mut self, text: &[u8], terminator: &[u8]) -> stage::Result<()> {
        if !text.is_empty() {
            self.release_held()?;
            self.pieces.add(text)?;
            self.state.size += text.len() as u64;
            self.state.filled_lines += 1;
        }
        self.state.held.extend_from_slice(terminator);
        if self.rules.keep_newlines {
            self.release_held()?;
        } else if self.state.held.len() > self.rules.max_buffer {
            return Err(self.too_long("a run of empty lines"));
        }
        Ok(())
    }

    fn release_held(&mut self) -> io::Result<()> {
        self.pieces.add(&self.state.held)?;
        self.state.size += self.state.held.len() as u64;
        self.state.held.clear();
        Ok(())
    }

    fn end_piece(&mut self) -> stage::Result<()> {
        (self.state.body_lines, self.state.body_size, self.state.records) = (0, 0, 0);
        let State { header, header_end, held, dropped, size, filled_lines, pieces, .. } =
            &mut self.state;
        // The header's own line end counts once, with the first piece.
        let is_bare = *size == header.len() as u64 && !self.rules.keep_newlines;
        let repeats = is_bare && (*pieces > 0 || *size == 0);
        let after = held.get(if repeats { header_end.len() } else { 0 }..).unwrap_or_default();
        match std::mem::take(size) {
            0 if dropped.len() > MOST_GAP_BYTES => {}
            0 => dropped.extend_from_slice(after),
            size => {
                *pieces += 1;
                self.pieces.end(Piece {
                    size,
                    filled_lines: Some(*filled_lines),
                    before: dropped,
                    after,
                })?;
                dropped.clear();
            }
        }
        held.clear();
        Ok(())
    }

    fn finish(mut self) -> stage::Result<Remains> {
        let lines = self.state.lines_read;
        if matches!(self.rules.header, Header::Lines(wanted) if (1..wanted).contains(&lines)) {
            let lines = show_count(lines, "line");
            return Err(Error::Failed(format!("it has {lines}, fewer than --header-lines")));
        }
        if !self.state.is_past_header {
            self.start_piece()?;
            if self.rules.keep_newlines {
                self.release_held()?;
            }
        }
        self.end_piece()?;
        let State { header, header_end, dropped, .. } = self.state;
        Ok(Remains { header: [header, header_end].concat(), dropped })
    }

    fn too_long(&self, what: &str) -> Error {
        self.fail(over_max_buffer(what, self.rules.max_buffer))
    }

    fn fail(&self, cause: impl std::fmt::Display) -> Error {
        Error::Failed(format!("line {}: {cause}", self.state.lines_read + 1))
    }
}
