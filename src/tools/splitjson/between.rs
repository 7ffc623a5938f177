//! What lies between the splits, so that a merge can put them back.

use std::io::{self, BufRead, Read, Write};

use crate::flowfile::{Content, Spool};
use crate::json::{Outline, Path};
use crate::stage::{self, Item};
use crate::text::Charset;
use crate::tools::shared::content;
use crate::tools::shared::seams::{Bytes, Gaps, MOST_GAP_BYTES, Pieces, Split, line_end_of};

/// How many splits there are, and their bytes in all.
#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub count: u64,
    bytes: u64,
}

impl Tally {
    #[inline]
    pub fn add(&mut self, json: &[u8]) {
        self.count += 1;
        self.bytes += json.len() as u64;
    }
}

pub struct Between {
    pub split: Split,
    /// The array or object that the path starts from is there, and has nothing in it.
    pub is_empty: bool,
    before: Vec<u8>,
    /// For each run of equal gaps: how many they are, their length, and their bytes.
    runs: Box<dyn BufRead + Send>,
    gap: Vec<u8>,
    repeats: u64,
}

impl Between {
    /// `item` is rewindable, and valid.
    pub fn find(item: &Item, path: &Path, tally: Tally) -> stage::Result<Self> {
        let (mut recorder, mut split) = (Recorder::default(), Split::new(Pieces::Values, b""));
        let mut is_empty = false;
        if let Some(line_end) = end_of_compact_array(item.rewindable()?, tally)? {
            recorder.array(tally.count, line_end)?;
            is_empty = tally.count == 0;
        } else if path.takes_all_elements() || tally.count == 0 {
            let text = content::text(item, None)?;
            match text.encoding.charset {
                Charset::UTF_8 => recorder.text(&text.encoding.bom()),
                other => {
                    (split.charset, split.bom) = (Some(other.to_string()), text.encoding.has_bom)
                }
            }
            is_empty = path.outline(text.decoded()?, &mut recorder)? && recorder.before.is_none();
        } else {
            // What a filter or a scan passes over is not carried along.
            recorder.array(tally.count, b"\n")?;
        }
        recorder.element()?;
        recorder.end_run()?;
        split.between = Bytes(recorder.usual.unwrap_or_default());
        let (before, runs) = (recorder.before.unwrap_or_default(), recorder.runs.finish()?);
        Ok(Between {
            split,
            is_empty,
            before,
            runs: runs.into_reader(),
            gap: Vec::new(),
            repeats: 0,
        })
    }

    /// The gaps of the next split, which has `size` bytes, unless they are the usual ones.
    #[inline]
    pub fn next(&mut self, size: usize, unquoted: bool) -> io::Result<Option<String>> {
        if self.repeats == 0 {
            let mut numbers = [[0; 8]; 2];
            self.runs.read_exact(numbers.as_flattened_mut())?;
            self.repeats = u64::from_le_bytes(numbers[0]);
            self.gap.resize(u64::from_le_bytes(numbers[1]) as usize, 0);
            self.runs.read_exact(&mut self.gap)?;
        }
        self.repeats -= 1;
        let is_usual = self.gap == self.split.between.0;
        if is_usual && self.before.is_empty() && !unquoted {
            return Ok(None);
        }
        let mut gaps = Gaps::default();
        gaps.unquoted = unquoted;
        gaps.add_before(&std::mem::take(&mut self.before));
        if !is_usual {
            gaps.add_after(&self.gap);
        }
        Ok(gaps.finish(size as u64))
    }
}

/// The line end after it, if the sizes show that `content` is nothing but an array of the splits.
fn end_of_compact_array(content: &Content, tally: Tally) -> io::Result<Option<&'static [u8]>> {
    let closer = tally.bytes + tally.count.max(1);
    if !(closer + 1..=closer + 3).contains(&content.len()) {
        return Ok(None);
    }
    let tail = content.part(closer..content.len())?;
    Ok(Some(line_end_of(&tail)).filter(|end| tail.strip_prefix(b"]") == Some(end)))
}

#[derive(Default)]
struct Recorder {
    /// Since the last split. More than a split can carry is cut.
    text: Vec<u8>,
    before: Option<Vec<u8>>,
    usual: Option<Vec<u8>>,
    gap: Vec<u8>,
    repeats: u64,
    runs: Spool,
}

impl Recorder {
    fn array(&mut self, count: u64, line_end: &[u8]) -> io::Result<()> {
        (self.before, self.gap, self.repeats) =
            (Some(b"[".to_vec()), b",".to_vec(), count.saturating_sub(1));
        self.end_run()?;
        self.text = [b"]", line_end].concat();
        Ok(())
    }

    fn end_run(&mut self) -> io::Result<()> {
        if self.repeats > 0 {
            // Every split carries the usual gap, so it is short and holds no data.
            if self.usual.is_none() && self.gap.trim_ascii() == b"," && self.gap.len() <= 64 {
                self.usual = Some(self.gap.clone());
            }
            let numbers = [std::mem::take(&mut self.repeats), self.gap.len() as u64];
            self.runs.write_all(numbers.map(u64::to_le_bytes).as_flattened())?;
            self.runs.write_all(&self.gap)?;
        }
        Ok(())
    }
}

impl Outline for Recorder {
    fn text(&mut self, bytes: &[u8]) {
        let room = (MOST_GAP_BYTES + 1).saturating_sub(self.text.len());
        self.text.extend_from_slice(&bytes[..bytes.len().min(room)]);
    }

    fn element(&mut self) -> io::Result<()> {
        if self.before.is_none() {
            self.before = Some(std::mem::take(&mut self.text));
            return Ok(());
        }
        if self.text != self.gap {
            self.end_run()?;
            std::mem::swap(&mut self.gap, &mut self.text);
        }
        self.repeats += 1;
        self.text.clear();
        Ok(())
    }
}
