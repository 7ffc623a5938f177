//! Line by line: chunks of whole lines are rewritten on worker threads and written in order.

use std::ops::Range;
use std::time::Duration;

use super::args::Lines;
use super::draft::Draft;
use super::edit::{Edit, Editor, LineError};
use super::{Settings, after_lines};
use crate::cli::values::over_max_buffer;
use crate::flowfile::BLOCK;
use crate::stage::{self, Error, Output, Text};
use crate::sys::parallel::with_pool;
use crate::text::lines::{self, Line};
use crate::text::{Charset, Chunk, ChunkError, Chunks, Input};

/// Only one chunk larger than this is in memory at a time, and its buffers are not kept.
const LARGE_CHUNK: usize = 4 * BLOCK;
/// A pipe that is empty for longer than this gets what the workers hold written out.
const IDLE_TIMEOUT: Duration = Duration::from_millis(1);

#[derive(Default)]
pub struct Totals {
    pub line_ends: u64,
    pub has_edits: bool,
}

pub fn rewrite(
    text: Text,
    edit: &Edit,
    settings: Settings,
    totals: &mut Totals,
    out: &mut Output,
) -> stage::Result<()> {
    let holds_last_line = matches!(settings.lines, Lines::Last | Lines::ExceptLast);
    let (charset, size) = (text.encoding.charset, text.size);
    let mut chunks = Chunks::new(text, size, charset, settings.max_buffer, holds_last_line);
    let is_sequential = matches!(edit, Edit::Replace { template, .. } if template.is_sequential());
    let work = |(chunk, memory): (Chunk, String)| {
        let result = rewrite_chunk(&chunk, memory, charset, edit, settings);
        (chunk, result)
    };
    let mut writer =
        Writer { out, totals, lines_written: 0, chunks: Vec::new(), texts: Vec::new() };
    with_pool(work, |pool| {
        while !chunks.has_ended() {
            let read = chunks.read(&mut writer.chunks);
            let mut must_drain = is_sequential || chunks.has_ended() || read.is_err();
            let failure = match read {
                Ok(Some(chunk)) => {
                    must_drain |= chunk.bytes().len() > LARGE_CHUNK;
                    let oldest = pool.submit((chunk, writer.texts.pop().unwrap_or_default()));
                    oldest.map(|done| writer.write(done)).transpose()?;
                    None
                }
                other => other.err(),
            };
            if must_drain || chunks.get_ref().stalls_for(IDLE_TIMEOUT) {
                std::iter::from_fn(|| pool.collect()).try_for_each(|done| writer.write(done))?;
            }
            match failure {
                Some(ChunkError::LineTooLong) => {
                    return Err(after_lines(writer.lines_written, too_long(settings)));
                }
                Some(ChunkError::Io(error)) => return Err(error.into()),
                None => {}
            }
        }
        Ok(())
    })
}

/// The draft of a chunk with what was found in it, or why there is none.
type Rewritten = Result<(Draft, Totals), LineError>;

struct Writer<'a> {
    out: &'a mut Output,
    totals: &'a mut Totals,
    lines_written: u64,
    /// Memory to use again.
    chunks: Vec<Chunk>,
    texts: Vec<String>,
}

impl Writer<'_> {
    fn write(&mut self, (chunk, result): (Chunk, Rewritten)) -> stage::Result<()> {
        let (draft, found) = result.map_err(|error| error.after_lines(self.lines_written))?;
        let text = draft.deliver(self.out)?;
        self.lines_written += found.line_ends;
        self.totals.line_ends += found.line_ends;
        self.totals.has_edits |= found.has_edits;
        if chunk.bytes().len().max(text.capacity() / 2) <= LARGE_CHUNK {
            self.chunks.push(chunk);
            self.texts.push(text);
        }
        Ok(())
    }
}

fn rewrite_chunk(
    chunk: &Chunk,
    memory: String,
    charset: Charset,
    edit: &Edit,
    settings: Settings,
) -> Rewritten {
    let (text, reencoder) = charset.decode_losslessly(chunk.bytes());
    let (bytes, limit) = (text.as_bytes(), settings.max_buffer);
    if bytes.len() > limit
        && let Some(before) = lines::split(bytes).position(|line| line.body().len() > limit)
    {
        return Err(LineError(before as u64, too_long(settings)));
    }
    let mut draft = Draft::new(memory, reencoder, settings.longest_result());
    let span = selected(chunk, bytes, settings.lines);
    let has_edits = Editor::run(edit, &text, &mut draft, |editor| editor.edit_lines(span))?;
    draft.finish().map_err(|error| LineError(0, error))?;
    Ok((draft, Totals { line_ends: lines::count_ends(bytes), has_edits }))
}

/// The part of a chunk's `text` that holds the chosen lines.
fn selected(chunk: &Chunk, text: &[u8], lines: Lines) -> Range<usize> {
    let first_end = || if chunk.is_first { Line::starting_at(text, 0).next } else { 0 };
    let last_start =
        || if chunk.is_last { Line::around(text, text.len() - 1).start } else { text.len() };
    match lines {
        Lines::All => 0..text.len(),
        Lines::First => 0..first_end(),
        Lines::ExceptFirst => first_end()..text.len(),
        Lines::Last => last_start()..text.len(),
        Lines::ExceptLast => 0..last_start(),
    }
}

fn too_long(settings: Settings) -> Error {
    Error::Failed(over_max_buffer("the line", settings.max_buffer))
}
