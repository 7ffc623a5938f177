//! The members of a bin, kept as they came, for a join that needs all of them or may fail.

use std::io;
use std::ops::Range;

use crate::flowfile::{Attributes, Content, FlowFile, Reader, Spill, SpillBuffer, put_header};
use crate::stage;

/// Content up to this size lies in its frame. Larger content is not copied when it is read back.
const SMALL: u64 = 64 << 10;
/// The first byte of a frame's content says what follows it.
const CONTENT: u8 = 0;
const PLACE: u8 = 1;

pub struct Keeper {
    frames: SpillBuffer,
    frames_size: u64,
    large: SpillBuffer,
    large_size: u64,
    frame: Vec<u8>,
}

impl Keeper {
    pub fn start(spill: &mut Spill) -> Self {
        let (frames, large) = (spill.start(), spill.start());
        Keeper { frames, frames_size: 0, large, large_size: 0, frame: Vec::new() }
    }

    /// Gives the member's place, by which [`Members::order`] knows it.
    pub fn add(
        &mut self,
        attributes: &Attributes,
        content: &Content,
        spill: &mut Spill,
    ) -> io::Result<Range<u64>> {
        let frame = &mut self.frame;
        frame.clear();
        if content.len() <= SMALL {
            put_header(frame, &[attributes], &[], 1 + content.len());
            frame.push(CONTENT);
            content.copy_to(frame)?;
        } else {
            let place = [self.large_size, content.len()].map(u64::to_be_bytes);
            put_header(frame, &[attributes], &[], 1 + place.as_flattened().len() as u64);
            frame.push(PLACE);
            frame.extend(place.as_flattened());
            content.copy_to(&mut spill.writer(&self.large))?;
            self.large_size += content.len();
        }
        spill.append(&self.frames, frame)?;
        let start = self.frames_size;
        self.frames_size += frame.len() as u64;
        frame.shrink_to(1 << 10);
        Ok(start..self.frames_size)
    }

    pub fn finish(self, spill: &mut Spill) -> Members {
        let (frames, large) = (spill.finish(self.frames), spill.finish(self.large));
        Members { frames, large }
    }
}

pub struct Members {
    frames: Content,
    large: Content,
}

impl Members {
    /// The same members, in the order of these places.
    pub fn order(&self, places: impl Iterator<Item = Range<u64>>) -> Self {
        let runs = places.map(|run| self.frames.slice(run.start, run.end - run.start));
        Members { frames: Content::joined(runs.collect()), large: self.large.clone() }
    }

    pub fn iter(&self) -> impl Iterator<Item = io::Result<FlowFile>> {
        let mut frames = Reader::new(self.frames.reader());
        std::iter::from_fn(move || frames.read().transpose()).map(|member| {
            let mut member = member?;
            member.content = match member.content.in_memory() {
                Some([PLACE, place @ ..]) => {
                    let number = |at: usize| u64::from_be_bytes(place.as_chunks().0[at]);
                    self.large.slice(number(0), number(1))
                }
                _ => member.content.slice(1, member.content.len() - 1),
            };
            Ok(member)
        })
    }

    pub fn first(&self) -> stage::Result<FlowFile> {
        Ok(self.iter().next().expect("a bin has a member")?)
    }
}

#[inline]
pub fn copy_part(content: &Content, range: Range<u64>, out: &mut impl io::Write) -> io::Result<()> {
    match content.in_memory() {
        Some(bytes) => out.write_all(&bytes[range.start as usize..range.end as usize]),
        None => content.slice(range.start, range.end - range.start).copy_to(out),
    }
}

/// What messages call a member.
pub fn name_of(member: &FlowFile) -> String {
    let attribute = |name| member.attributes.get(name);
    let name = attribute("filename").unwrap_or_default();
    attribute("fragment.index").map_or(name.to_owned(), |at| format!("{name} (fragment {at})"))
}
