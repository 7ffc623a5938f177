//! Finds the documents in a FlowFile's content, and hands each to the destination.

use std::cell::RefCell;
use std::io::{self, BufRead, Read};

use super::account::{Place, Rejection, SELECTOR};
use super::destination::{Destination, Found};
use super::ids::{Identified, Ids};
use super::overwrites::Overwrites;
use crate::elastic::{Action, Op};
use crate::flowfile::identity::Family;
use crate::json::{self, Kind, Records, Shape};
use crate::stage::{self, Body, Error, Item, Output, Pace};

pub struct Documents {
    pub ids: Ids,
    op: Op,
    limit: usize,
    needs_uuid: bool,
    overwrites: RefCell<Overwrites>,
}

/// Shared between the reading of a FlowFile and the handling of its documents.
type Shared<'a> = RefCell<(&'a mut dyn Destination, &'a mut Output)>;

/// What one document of a FlowFile leaves for the next.
#[derive(Default)]
struct Siblings {
    family: Option<Family>,
    last_id: String,
}

impl Documents {
    pub fn new(ids: Ids, op: Op, limit: usize) -> Self {
        Documents {
            needs_uuid: ids.may_read("uuid"),
            ids,
            op,
            limit,
            overwrites: RefCell::default(),
        }
    }

    pub fn submit(
        &self,
        item: &Item,
        action: &Action,
        destination: &mut dyn Destination,
        out: &mut Output,
    ) -> stage::Result<()> {
        let shared: Shared = RefCell::new((destination, out));
        let mut siblings = Siblings::default();
        let deletes = self.op == Op::Delete;
        let ignores_content = matches!(self.ids, Ids::Expression(_)) && !self.needs_uuid;
        if deletes && (ignores_content || item.known_size() == Some(0)) {
            let found = Found { item, place: Place::ONLY, document: b"{}" };
            return self.offer(found, action, &mut siblings, &shared);
        }
        let body = Watched { body: item.open(), pace: Pace::default(), shared: &shared };
        let mut records = Records::new(body, item.known_size(), self.limit).map_err(not_json)?;
        let mut is_empty = true;
        while let Some(record) = records.read().map_err(not_json)? {
            if is_empty && record.shape == Shape::Element && item.known_size().is_some() {
                self.check_whole(item).map_err(not_json)?;
            }
            let leads = is_empty && record.shape == Shape::TopLevel;
            let place = Place { position: record.position, line: record.line, leads };
            is_empty = false;
            match record.document {
                Ok(document) => {
                    self.offer(Found { item, place, document }, action, &mut siblings, &shared)?;
                }
                Err(bad) => {
                    let (destination, out) = &mut *shared.borrow_mut();
                    let why = Rejection::new(format!("it is not JSON: {}", bad.error));
                    destination.refuse(Found { item, place, document: bad.bytes }, why, out)?;
                }
            }
        }
        let is_known_empty = records.saw_array()
            || !item.arrived_framed()
            || item.attributes().get("record.count") == Some("0");
        if is_empty && !is_known_empty {
            return Err(Error::failed("its content is empty, and so is no document"));
        }
        Ok(())
    }

    /// An array that turns out to be broken fails whole, so none of it should have been sent.
    fn check_whole(&self, item: &Item) -> Result<(), json::Error> {
        let mut records = Records::new(item.rewindable()?.reader(), item.known_size(), self.limit)?;
        while records.read()?.is_some() {}
        Ok(())
    }

    #[inline]
    fn offer(
        &self,
        found: Found,
        action: &Action,
        siblings: &mut Siblings,
        shared: &Shared,
    ) -> stage::Result<()> {
        let parent = if self.needs_uuid { found.item.uuid()? } else { "" };
        let child = (self.needs_uuid && !found.place.leads).then(|| {
            let family = siblings.family.get_or_insert_with(|| Family::new(parent, SELECTOR));
            family.child(found.place.position)
        });
        let uuid = child.as_ref().map_or(parent, |child| child.as_str());
        let (destination, out) = &mut *shared.borrow_mut();
        match self.identify(found, uuid, siblings) {
            Ok(identified) => {
                if let Some(id) = self.id_that_may_overwrite(&identified) {
                    self.overwrites.borrow_mut().note(found.item, id, *destination, out);
                }
                destination.send(found, action, &identified, out)
            }
            Err(why) => destination.refuse(found, why, out),
        }
    }

    #[inline]
    fn identify<'a>(
        &self,
        found: Found<'a>,
        uuid: &'a str,
        siblings: &mut Siblings,
    ) -> Result<Identified<'a>, Rejection> {
        let kind = Kind::of(found.document[0]);
        if kind != Kind::Object {
            let reason = format!("it is {}, and a document must be an object", kind.described());
            return Err(Rejection::suspect(reason));
        }
        let identified = self.ids.identify(found.item, uuid, found.document, self.limit)?;
        if let Some(id) = self.id_that_may_overwrite(&identified) {
            if siblings.last_id == id {
                return Err(Rejection::new(format!(
                    "--id gives it the id of the document before, '{id}', which it would replace; \
                     use --id-field, or put ${{uuid}} in the id"
                )));
            }
            id.clone_into(&mut siblings.last_id);
        }
        Ok(identified)
    }

    /// An id from `--id` is not the document's own, so indexing under it may replace a sibling.
    fn id_that_may_overwrite<'a>(&self, identified: &'a Identified) -> Option<&'a str> {
        let is_at_risk = matches!((&self.ids, self.op), (Ids::Expression(_), Op::Index));
        identified.id.as_deref().filter(|_| is_at_risk)
    }
}

fn not_json(error: json::Error) -> Error {
    match error.into() {
        Error::Failed(cause) => Error::Failed(format!("cannot read it as JSON: {cause}")),
        other => other,
    }
}

/// Content that has the destination drained before a long wait, as for `tail -f`.
struct Watched<'a, 'b> {
    body: Body<'a>,
    pace: Pace,
    shared: &'a Shared<'b>,
}

impl Watched<'_, '_> {
    #[cold]
    fn drain_if_idle(&mut self) -> io::Result<()> {
        let (destination, out) = &mut *self.shared.borrow_mut();
        if self.pace.is_due(destination.finished(), |patience| self.body.stalls_for(patience)) {
            let drained = destination.drain(out).map_err(Error::into_cause);
            drained.map_err(|cause| io::Error::other(format!("{cause:#}")))?;
        }
        Ok(())
    }
}

impl BufRead for Watched<'_, '_> {
    #[inline]
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.body.stalls_for(std::time::Duration::ZERO) {
            self.drain_if_idle()?;
        }
        self.body.fill_buf()
    }

    #[inline]
    fn consume(&mut self, length: usize) {
        self.body.consume(length);
    }
}

impl Read for Watched<'_, '_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.fill_buf()?.read(into)?;
        self.consume(length);
        Ok(length)
    }
}
