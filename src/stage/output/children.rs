//! The pieces that a FlowFile is split into.

use std::io::{self, Write};

use super::sending::{Kind, check_size};
use super::{Form, Output};
use crate::flowfile::identity::{self, Family};
use crate::flowfile::{Attributes, BLOCK, ENTRY_DATE, Spool, now_millis, put_header};
use crate::stage::envelope::{RECORDS, put_in_queue};
use crate::stage::receipt::Count;
use crate::stage::{Item, Result};

/// Children on their way to the main relationship.
pub struct Children<'a> {
    out: &'a mut Output,
    /// Absent in plain output, which has no attributes.
    family: Option<Family>,
    /// Each queue, with what all the children in it share.
    queues: Vec<(String, Attributes)>,
    position: u64,
    /// How many records the next child holds.
    records: u64,
}

impl Output {
    /// Starts the children of `item`, which inherit its attributes as changed so far, except for
    /// the names in `own`: those each child brings itself. Their uuids follow from the parent's,
    /// `selector` and their position, so a selector must never change between releases.
    /// `fragment.identifier` and `segment.original.filename` are set here.
    pub fn split(&mut self, item: &Item, selector: &str, own: &[&str]) -> Result<Children<'_>> {
        if !self.is_framed() {
            return Ok(Children {
                out: self,
                family: None,
                queues: Vec::new(),
                position: 0,
                records: 1,
            });
        }
        let family = Family::new(item.uuid()?, selector);
        self.set("segment.original.filename", &self.result_name(item).to_string_lossy())?;
        self.set("fragment.identifier", family.identifier().as_str())?;
        self.pending.apply_changes(item, true);
        self.label(item, Kind::Separate);
        let shared = &mut self.pending.outgoing;
        shared.set(ENTRY_DATE, &now_millis().to_string());
        shared.retain(|name| name != "uuid" && name != RECORDS && !own.contains(&name));
        let main = self.routes.main().expect("a command that splits has a relationship");
        let queues = main.queues.iter().map(|queue| {
            let (queue, mut shared) = (queue.as_deref().unwrap_or(item.queue()), shared.clone());
            put_in_queue(&mut shared, queue);
            (queue.to_owned(), shared)
        });
        let queues = queues.collect();
        Ok(Children { out: self, family: Some(family), queues, position: 0, records: 1 })
    }
}

impl Children<'_> {
    pub fn are_framed(&self) -> bool {
        self.family.is_some()
    }

    /// Says how many records the next child holds, if not one.
    pub fn set_records(&mut self, records: u64) {
        self.records = records;
        if records == 0 {
            self.out.set_records(0);
        }
    }

    /// Adds to the content of the next child, for one that is too large to give whole.
    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.out.write_all(bytes)
    }

    /// Ends the next child with `rest`. Plain output has nothing between children.
    #[inline]
    pub fn add(&mut self, own: &[(&str, &str)], rest: &[u8]) -> Result<()> {
        let out = &mut *self.out;
        let Some(family) = self.family else {
            out.written += 1;
            return Ok(out.write_all(rest)?);
        };
        let first = family.child(self.position);
        self.position += 1;
        let is_small =
            out.form == Form::Framed && out.pending.content.is_empty() && rest.len() < BLOCK;
        let spooled = match is_small {
            true => None,
            false => Some(out.write_all(rest).and_then(|()| out.pending.content.finish())?),
        };
        let (records, mut digits) = (std::mem::replace(&mut self.records, 1), itoa::Buffer::new());
        let stated =
            (records != 1 && out.in_hand.has_receipt).then(|| (RECORDS, digits.format(records)));
        if self.queues.is_empty() {
            out.count(Count::Dropped, records);
        }
        for (at, (queue, shared)) in self.queues.iter().enumerate() {
            let uuid = if at == 0 { first } else { identity::of_copy(first.as_str(), queue, 0) };
            let own = [own, stated.as_slice(), &[("uuid", uuid.as_str())]];
            check_size(shared.encoded().1.len() + most_bytes(&own))?;
            match &spooled {
                Some(content) => out.write_frame(&[shared], &own, content)?,
                None => out.outlet.append(|buffer| {
                    put_header(buffer, &[shared], &own, rest.len() as u64);
                    buffer.extend_from_slice(rest);
                })?,
            }
            out.written += 1;
        }
        if let Some(content) = spooled {
            out.pending.content = Spool::reusing(content);
        }
        Ok(())
    }

    /// Sends what is buffered.
    pub fn flush(&self) -> io::Result<()> {
        self.out.send_buffered()
    }
}

#[inline]
fn most_bytes(own: &[&[(&str, &str)]]) -> usize {
    const LENGTHS: usize = 12;
    own.iter().copied().flatten().map(|(name, value)| name.len() + value.len() + LENGTHS).sum()
}
