//! Results on their way out: new content and changed attributes, to each queue of a relationship.

use std::collections::HashSet;
use std::io::{self, Write};
use std::rc::Rc;

use anyhow::ensure;

use super::{Form, Output};
use crate::cli::listing;
use crate::cli::routes::{Role, Route};
use crate::flowfile::identity::{self, Family};
use crate::flowfile::{Attributes, BLOCK, Content, ENTRY_DATE, MAX_ATTRIBUTE_BYTES, Spool};
use crate::flowfile::{now_millis, put_header};
use crate::stage::envelope::{DELIVERED, RECORDS, SOURCES, put_in_queue, records_in};
use crate::stage::receipt::Count;
use crate::stage::{Error, Item, Result};
use crate::sys::for_each_block;

/// What the command has said so far about the FlowFile in hand.
#[derive(Default)]
pub struct Pending {
    pub(super) content: Spool,
    set: Attributes,
    removed: HashSet<String>,
    /// What is set on new content only.
    pub(super) of_results: Attributes,
    /// The part of `set` that a failure has too.
    pub(super) evidence: Attributes,
    /// Scratch space for the attributes that go out.
    pub(super) outgoing: Attributes,
    /// Whether something has gone out under the FlowFile's own uuid, and the queues of its copies.
    has_used_uuid: bool,
    copies: Vec<String>,
}

impl Pending {
    #[inline]
    pub fn reset(&mut self) {
        self.content.clear();
        self.set.clear();
        self.removed.clear();
        self.of_results.clear();
        self.evidence.clear();
        self.has_used_uuid = false;
        self.copies.clear();
    }

    /// Fills `outgoing` with the attributes of `item` as changed so far.
    #[inline]
    pub fn apply_changes(&mut self, item: &Item, is_new_content: bool) {
        self.outgoing.copy_from(item.attributes());
        if is_new_content {
            self.outgoing.merge(&self.of_results);
        }
        self.outgoing.merge(&self.set);
        if !self.removed.is_empty() {
            self.outgoing.retain(|name| !self.removed.contains(name));
        }
    }
}

/// How an outgoing FlowFile relates to the one that came in.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Same,
    Delivered,
    Rewritten,
    /// It has a uuid of its own, and so have its copies.
    Separate,
}

impl Output {
    /// Sets an attribute on what goes on. The item itself stays as it arrived.
    #[inline]
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        check_size(self.pending.set.encoded().1.len() + name.len() + value.len())?;
        self.pending.set.push(name, value);
        Ok(())
    }

    /// Removes an attribute from what goes on, even if it was set.
    pub fn remove(&mut self, name: &str) {
        self.pending.removed.insert(name.to_owned());
    }

    /// Sends `item`, with the attributes set so far, to one of the command's relationships.
    pub fn send(&mut self, item: &Item, relationship: &str) -> Result<()> {
        let routes = Rc::clone(&self.routes);
        let route = routes.named(relationship).expect("the manual or the plan lists it");
        self.send_to(route, item, None, Kind::Same)
    }

    /// As [`send`](Self::send), for a child with its `own` attributes and `content`. Its uuid
    /// follows from the parent's and from `selector`, which must never change between releases.
    pub fn send_child(
        &mut self,
        item: &Item,
        relationship: &str,
        selector: &str,
        own: &[(&str, &str)],
        content: &Content,
    ) -> Result<()> {
        let routes = Rc::clone(&self.routes);
        let route = routes.named(relationship).expect("the manual or the plan lists it");
        self.pending.apply_changes(item, true);
        if item.envelope.has_records && !self.pending.of_results.contains(RECORDS) {
            self.pending.outgoing.remove(RECORDS);
        }
        if self.is_framed() {
            let uuid = Family::new(item.uuid()?, selector).child(0);
            own.iter().for_each(|(name, value)| self.pending.outgoing.set(name, value));
            self.pending.outgoing.set("uuid", uuid.as_str());
            self.pending.outgoing.set(ENTRY_DATE, &now_millis().to_string());
        }
        self.send_outgoing(route, item, content, Kind::Separate)
    }

    /// Writes a FlowFile of a queue that this stage does not read.
    #[inline]
    pub(in crate::stage) fn pass_through(&mut self, item: &Item) -> anyhow::Result<()> {
        if self.routes.role == Role::Listing {
            return Ok(());
        }
        ensure!(
            self.is_framed(),
            "a FlowFile of the queue {queue} has reached plain output, where it would be lost; \
             add {queue} to --from, or drop it first with flowcat --from {queue} --terminate success",
            queue = item.queue()
        );
        if self.ledger.is_displaced() {
            self.begin(item);
            self.pending.outgoing.copy_from(item.attributes());
            self.label(item, Kind::Same);
            self.ledger.end();
            self.write_frame(&[&self.pending.outgoing], &[], item.rewindable()?)?;
        } else {
            self.write_frame(&[item.attributes()], &[], item.rewindable()?)?;
        }
        self.outlet.commit();
        Ok(())
    }

    #[inline]
    pub(super) fn pass(&mut self, item: &Item, is_delivered: bool) -> Result<()> {
        let routes = Rc::clone(&self.routes);
        if let Some(records) = self.pending.of_results.get(RECORDS) {
            self.pending.set.set(RECORDS, records);
        }
        let kind = if is_delivered { Kind::Delivered } else { Kind::Same };
        routes.main().map_or(Ok(()), |main| self.send_to(main, item, None, kind))
    }

    #[inline]
    pub(super) fn pass_rewritten(&mut self, item: &Item) -> Result<()> {
        if self.form == Form::Plain {
            self.written += 1;
            return Ok(());
        }
        let routes = Rc::clone(&self.routes);
        let main = routes.main().expect("a command that writes has a relationship");
        let content = match main.queues.len() {
            1 => self.pending.content.finish_for_one_copy()?,
            _ => self.pending.content.finish()?,
        };
        self.send_to(main, item, Some(&content), Kind::Rewritten)?;
        self.pending.content = Spool::reusing(content);
        Ok(())
    }

    /// Sends `content`, or the item's own content if that is `None`.
    #[inline]
    fn send_to(
        &mut self,
        route: &Route,
        item: &Item,
        content: Option<&Content>,
        kind: Kind,
    ) -> Result<()> {
        if route.queues.is_empty() {
            if route.is_dropped && kind != Kind::Delivered {
                let stated = Some(&self.pending.of_results).filter(|it| it.contains(RECORDS));
                self.count(Count::Dropped, stated.map_or_else(|| item.records(), records_in));
            }
            return Ok(());
        }
        if !self.is_framed() {
            self.written += 1;
            return Ok(for_each_block(item.open(), |block| self.outlet.write(block))?);
        }
        let content = content.map_or_else(|| item.rewindable(), Ok)?;
        // Most FlowFiles go on with nothing but new attributes, which need no copy of the old.
        if matches!(route.queues[..], [None])
            && kind == Kind::Same
            && self.pending.removed.is_empty()
            && item.attributes().lacks_all_of(&self.pending.set)
            && !self.pending.has_used_uuid
            && !self.ledger.is_displaced()
        {
            self.pending.has_used_uuid = true;
            self.written += 1;
            let attributes = [item.attributes(), &self.pending.set];
            check_size(attributes.iter().map(|it| it.encoded().1.len()).sum())?;
            return Ok(self.write_frame(&attributes, &[], content)?);
        }
        self.pending.apply_changes(item, kind == Kind::Rewritten);
        self.send_outgoing(route, item, content, kind)
    }

    /// Writes `content`, under the attributes in `outgoing`, to each queue of `route`.
    #[inline]
    pub(super) fn send_outgoing(
        &mut self,
        route: &Route,
        item: &Item,
        content: &Content,
        kind: Kind,
    ) -> Result<()> {
        if route.is_dropped {
            self.count(Count::Dropped, records_in(&self.pending.outgoing));
        }
        self.label(item, kind);
        let mut first_uuid = None;
        for (at, queue) in route.queues.iter().enumerate() {
            let Pending { outgoing, has_used_uuid, copies, .. } = &mut self.pending;
            let is_copy = match kind {
                Kind::Separate => at > 0,
                _ => std::mem::replace(has_used_uuid, true),
            };
            if is_copy {
                let queue = queue.as_deref().unwrap_or(item.queue());
                let first: &String = first_uuid
                    .get_or_insert_with(|| outgoing.get("uuid").unwrap_or_default().to_owned());
                let mut earlier = 0;
                if kind != Kind::Separate {
                    earlier = copies.iter().filter(|other| *other == queue).count();
                    copies.push(queue.to_owned());
                }
                outgoing.set("uuid", identity::of_copy(first, queue, earlier as u64).as_str());
            }
            queue.as_deref().inspect(|queue| put_in_queue(outgoing, queue));
            check_size(outgoing.encoded().1.len())?;
            self.write_frame(&[&self.pending.outgoing], &[], content)?;
            self.written += 1;
        }
        Ok(())
    }

    /// Brings up to date what `outgoing` says of its sources and of its delivery.
    #[inline]
    pub(super) fn label(&mut self, item: &Item, kind: Kind) {
        let outgoing = &mut self.pending.outgoing;
        if self.ledger.is_displaced() {
            match self.ledger.sources_ahead() {
                Some(sources) => outgoing.set(SOURCES, &sources),
                None => outgoing.remove(SOURCES),
            }
        }
        match kind {
            Kind::Same => {}
            Kind::Delivered => outgoing.set(DELIVERED, "true"),
            Kind::Rewritten | Kind::Separate => {
                self.has_made_content = true;
                if item.envelope.is_delivered {
                    outgoing.remove(DELIVERED);
                }
            }
        }
    }

    /// Writes a FlowFile in the output's form. `own` attributes follow the `shared` ones.
    #[inline]
    pub(super) fn write_frame(
        &self,
        shared: &[&Attributes],
        own: &[&[(&str, &str)]],
        content: &Content,
    ) -> io::Result<()> {
        if self.form == Form::Listing {
            let shared = shared.iter().flat_map(|attributes| attributes.iter());
            let attributes = shared.chain(own.iter().copied().flatten().copied()).collect();
            return self.outlet.write((listing::describe(&attributes, content)? + "\n").as_bytes());
        }
        if self.form == Form::Framed {
            let small = content.in_memory().filter(|bytes| bytes.len() < BLOCK);
            self.outlet.append(|buffer| {
                put_header(buffer, shared, own, content.len());
                buffer.extend_from_slice(small.unwrap_or_default());
            })?;
            if small.is_some() {
                return Ok(());
            }
        }
        content.copy_to(&mut &self.outlet)
    }
}

/// Takes the new content. Flushing it sends nothing, so that a failure can still take it back.
impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self.form {
            Form::Plain => self.outlet.write(bytes),
            Form::Muted => Ok(()),
            Form::Framed | Form::Listing => self.pending.content.write_all(bytes),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[inline]
pub(super) fn check_size(attribute_bytes: usize) -> Result<()> {
    if attribute_bytes > MAX_ATTRIBUTE_BYTES {
        return Err(Error::failed(
            "its attributes would exceed the limit of 16 MB for one FlowFile",
        ));
    }
    Ok(())
}
