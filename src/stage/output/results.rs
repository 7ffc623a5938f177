//! Results on their way out: new content, changed attributes and children, plain or framed.

use std::collections::HashSet;
use std::io::{self, BufRead, Write};

use super::{Form, Output};
use crate::flowfile::identity::Family;
use crate::flowfile::{
    Attributes, BLOCK, Content, ENTRY_DATE, MAX_ATTRIBUTE_BYTES, Spool, now_millis, put_header,
};
use crate::stage::outlet::Outlet;
use crate::stage::{Error, Item, Result, listing};

/// What the command has said so far about the FlowFile in hand.
#[derive(Default)]
pub struct Pending {
    content: Spool,
    set: Attributes,
    removed: HashSet<String>,
    /// Scratch space for the attributes that go out, which children share.
    outgoing: Attributes,
    children: Option<(Family, u64)>,
    pub routed: bool,
}

impl Pending {
    pub fn reset(&mut self) {
        self.content.clear();
        self.set.clear();
        self.removed.clear();
        self.children = None;
        self.routed = false;
    }

    /// The attributes of `item` with the changes made so far.
    pub fn changed<'a>(&'a mut self, item: &'a Item) -> Result<&'a Attributes> {
        let attributes = if self.set.encoded().0 == 0 && self.removed.is_empty() {
            item.attributes()
        } else {
            self.apply_changes(item);
            &self.outgoing
        };
        check_size(attributes.encoded().1.len())?;
        Ok(attributes)
    }

    fn apply_changes(&mut self, item: &Item) {
        self.outgoing.copy_from(item.attributes());
        self.outgoing.merge(&self.set);
        if !self.removed.is_empty() {
            self.outgoing.retain(|name| !self.removed.contains(name));
        }
    }
}

impl Output {
    /// Adds to the new content: of the FlowFile, or of the child being made.
    #[inline]
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        match self.form {
            Form::Plain => self.outlet.write(bytes),
            Form::Framed | Form::Listing => self.result.content.write_all(bytes),
        }
    }

    /// As [`write`](Self::write), with all that is left of `input`.
    pub fn write_from(&mut self, mut input: impl BufRead) -> io::Result<()> {
        while let block @ [_, ..] = input.fill_buf()? {
            let length = block.len();
            self.write(block)?;
            input.consume(length);
        }
        Ok(())
    }

    /// Sets an attribute on what goes on. The item itself stays as it arrived.
    pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
        check_size(self.result.set.encoded().1.len() + name.len() + value.len())?;
        self.result.set.push(name, value);
        Ok(())
    }

    /// Removes an attribute from what goes on, even if it was set.
    pub fn remove(&mut self, name: &str) {
        self.result.removed.insert(name.to_owned());
    }

    /// Starts the children of `item`, which inherit its attributes as changed so far, except for
    /// the names in `own`: those each child brings itself. Their uuids follow from the parent's,
    /// `selector` and their position, so a selector must never change between releases.
    /// `fragment.identifier` is set here, and is the same on a replay.
    pub fn begin_children(&mut self, item: &Item, selector: &str, own: &[&str]) -> Result<()> {
        if !self.is_framed() {
            return Ok(());
        }
        self.ledger.note_new_data();
        let family = Family::new(item.uuid()?, selector);
        self.set("fragment.identifier", family.identifier().as_str())?;
        self.set(ENTRY_DATE, &now_millis().to_string())?;
        self.result.apply_changes(item);
        self.result.outgoing.retain(|name| name != "uuid" && !own.contains(&name));
        self.result.children = Some((family, 0));
        Ok(())
    }

    /// Writes the next child whole. Plain output gets just `content`, with nothing between children.
    #[inline]
    pub fn child(&mut self, own: &[(&str, &str)], content: &[u8]) -> Result<()> {
        if self.form != Form::Framed || content.len() >= BLOCK {
            self.write(content)?;
            return self.end_child(own);
        }
        let uuid = self.next_child(own)?;
        let own = [own, &[("uuid", uuid.as_str())]];
        Ok(self.outlet.append(|buffer| {
            put_header(buffer, &self.result.outgoing, &own, content.len() as u64);
            buffer.extend_from_slice(content);
        })?)
    }

    /// Ends the next child, whose content has been given to [`write`](Self::write).
    pub fn end_child(&mut self, own: &[(&str, &str)]) -> Result<()> {
        if !self.is_framed() {
            self.ledger.written += 1;
            return Ok(());
        }
        let uuid = self.next_child(own)?;
        let own = [own, &[("uuid", uuid.as_str())]];
        let content = self.result.content.finish()?;
        emit(&self.outlet, self.form, &self.result.outgoing, &own, &content)?;
        self.result.content = Spool::reusing(content);
        Ok(())
    }

    #[inline]
    fn next_child(&mut self, own: &[(&str, &str)]) -> Result<crate::flowfile::identity::Uuid> {
        const LENGTHS: usize = 12;
        const UUID_PAIR: usize = 44;
        let own_size: usize =
            own.iter().map(|(name, value)| name.len() + value.len() + LENGTHS).sum();
        check_size(self.result.outgoing.encoded().1.len() + own_size + UUID_PAIR)?;
        let (family, position) = self.result.children.as_mut().expect("begin_children comes first");
        *position += 1;
        self.ledger.written += 1;
        Ok(family.child(*position - 1))
    }

    pub(super) fn pass(&mut self, item: &Item) -> Result<()> {
        if self.is_framed() {
            emit(&self.outlet, self.form, self.result.changed(item)?, &[], item.rewindable()?)?;
        } else {
            self.write_from(item.open())?;
        }
        self.ledger.written += 1;
        Ok(())
    }

    pub(super) fn pass_rewritten(&mut self, item: &Item) -> Result<()> {
        if self.is_framed() {
            self.ledger.note_new_data();
            let content = self.result.content.finish()?;
            emit(&self.outlet, self.form, self.result.changed(item)?, &[], &content)?;
            self.result.content = Spool::reusing(content);
        }
        self.ledger.written += 1;
        Ok(())
    }
}

fn emit(
    outlet: &Outlet,
    form: Form,
    shared: &Attributes,
    own: &[&[(&str, &str)]],
    content: &Content,
) -> io::Result<()> {
    if form == Form::Framed {
        return write_frame(outlet, shared, own, content);
    }
    let attributes = shared.iter().chain(own.iter().copied().flatten().copied()).collect();
    outlet.write(listing::describe(&attributes, content)?.as_bytes())?;
    outlet.write(b"\n")
}

pub fn write_frame(
    mut outlet: &Outlet,
    shared: &Attributes,
    own: &[&[(&str, &str)]],
    content: &Content,
) -> io::Result<()> {
    outlet.append(|buffer| put_header(buffer, shared, own, content.len()))?;
    content.copy_to(&mut outlet)
}

fn check_size(attribute_bytes: usize) -> Result<()> {
    if attribute_bytes > MAX_ATTRIBUTE_BYTES {
        return Err(Error::failed(
            "its attributes would exceed the limit of 16 MB for one FlowFile",
        ));
    }
    Ok(())
}
