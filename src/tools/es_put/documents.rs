//! Gives each document of a FlowFile its id and its target, and hands it to the destination.

use std::cell::RefCell;
use std::sync::Arc;

use super::account::{Place, SELECTOR};
use super::destination::{Candidate, Destination, in_hand};
use super::fields::{self, DocumentScope};
use super::ids::{Identified, Ids, scalar};
use super::lookups::{Address, Lookups, METADATA};
use super::records::{Step, Walk};
use super::target::{self, Targets};
use crate::elastic::{Op, is_action_line};
use crate::flowfile::Content;
use crate::flowfile::identity::Family;
use crate::format::Remarks;
use crate::json;
use crate::record::Value;
use crate::stage::{self, Error, Item, Open, Target};
use crate::tools::shared::overwrites::{Collision, Overwrites};
use crate::tools::shared::records::Reading;
use crate::tools::shared::watched::Watched;

pub struct Documents {
    targets: Targets,
    ids: Ids,
    lookups: Arc<Lookups>,
    op: Op,
    limit: usize,
    needs_uuid: bool,
    /// `--records-at` is given, so an object is not a document but holds them.
    has_records_at: bool,
    guard: IdGuard,
}

/// Watches for ids from `--id` that are not the document's own, and so may replace a sibling.
#[derive(Default)]
struct IdGuard {
    overwrites: Overwrites,
    has_warned: bool,
}

/// The FlowFile in hand, and what one of its documents leaves for the next.
struct Parent<'a> {
    item: &'a Item,
    sheet: Option<String>,
    /// A fault in one document's target need not be in that of another.
    has_own_targets: bool,
    /// The last target followed from the FlowFile alone, and holds for all documents like that.
    is_aimed: bool,
    family: Option<Family>,
    last_id: String,
}

impl Documents {
    pub fn new(targets: Targets, ids: Ids, op: Op, has_records_at: bool, limit: usize) -> Self {
        Documents {
            lookups: Lookups::new(&targets, &ids, limit).into(),
            needs_uuid: ids.may_read("uuid"),
            targets,
            ids,
            op,
            has_records_at,
            limit,
            guard: IdGuard::default(),
        }
    }

    pub fn submit(
        &mut self,
        item: &Item,
        reading: &Reading,
        destination: &mut dyn Destination,
        open: &mut Open,
    ) -> stage::Result<()> {
        let mut parent = Parent {
            item,
            sheet: None,
            has_own_targets: false,
            is_aimed: false,
            family: None,
            last_id: String::new(),
        };
        if let Some(document) = self.sole_document(item) {
            return self.offer(Place::ONLY, document, None, &mut parent, destination, open);
        }
        let shared = RefCell::new((destination, open));
        let content = Watched::new(item.open(), || {
            let (destination, open) = &mut *shared.borrow_mut();
            destination.drain(open).map_err(Error::into_cause)
        });
        let (mut walk, mut said) = (Walk::default(), Remarks::default());
        let lookups = Arc::clone(&self.lookups);
        reading.each_input_from(item, Box::new(content), |input| {
            (parent.sheet, parent.is_aimed) = (input.sheet.clone(), false);
            walk.read(input, &lookups, |step| {
                let (destination, open) = &mut *shared.borrow_mut();
                match step {
                    Step::Start(table) => {
                        parent.has_own_targets = self.lookups.names.may_differ(item, table);
                        Ok(())
                    }
                    Step::Remarks(remarks) => {
                        reading.remark(&mut said, remarks, item, in_hand(open).1)
                    }
                    Step::Document(place, document, address) => {
                        self.offer(place, document, address, &mut parent, *destination, open)
                    }
                    Step::Broken(rejection) => destination.refuse(rejection, open),
                }
            })
        })
    }

    /// The content needs no reader after a split, or if it is a document that was kept, or unused.
    #[inline]
    fn sole_document<'a>(&self, item: &'a Item) -> Option<&'a [u8]> {
        let is_unused = || {
            self.ids.expression().is_some()
                && !self.needs_uuid
                && !self.lookups.names.may_differ(item, None)
        };
        if self.op == Op::Delete && (item.content().is_some_and(Content::is_empty) || is_unused()) {
            return Some(b"{}");
        }
        let is_wrapper = self.has_records_at && !item.attributes().contains("failure.reason");
        item.content()?.in_memory().filter(|it| {
            !is_wrapper && json::is_compact_object(it, self.limit) && !is_action_line(it)
        })
    }

    #[inline]
    fn offer(
        &mut self,
        place: Place,
        document: &[u8],
        address: Option<Address>,
        parent: &mut Parent,
        destination: &mut dyn Destination,
        open: &mut Open,
    ) -> stage::Result<()> {
        let item = parent.item;
        let lookups = &*self.lookups;
        let is_read = address.is_none() || lookups.has_id_fields;
        let mut record = is_read.then(|| lookups.parse(document)).flatten();
        let unaddressed = record.as_ref().filter(|_| address.is_none());
        let values = match unaddressed.map_or(Ok(Vec::new()), |it| lookups.names.read(it, item)) {
            Ok(values) => values,
            Err(fields::Fault::Document(why)) => {
                return destination.refuse(place.rejection(document, why), open);
            }
            Err(fields::Fault::FlowFile(why)) => return Err(Error::Failed(why)),
        };
        let scope =
            DocumentScope { item, values: &values, sheet: parent.sheet.as_deref(), uuid: None };

        let routing = record
            .as_ref()
            .and_then(|it| it.as_record()?.get("_routing"))
            .filter(|it| !it.is_null());
        let is_like_parent = values.is_empty() && routing.is_none() && address.is_none();
        if !(std::mem::take(&mut parent.is_aimed) && is_like_parent) {
            let routing = routing.map(|it| scalar("routing value", "_routing", it)).transpose();
            let aimed = routing.map_err(target::Fault::Value).and_then(|routing| {
                self.targets.evaluate(item, &scope, address, routing, self.limit)?;
                self.targets.aim(item, destination, open.report())
            });
            match aimed {
                Ok(()) => {}
                Err(target::Fault::Outage(cause)) => return Err(Error::Fatal(cause)),
                Err(target::Fault::Value(why) | target::Fault::IndexName(why))
                    if is_like_parent && !parent.has_own_targets =>
                {
                    return Err(Error::Failed(why));
                }
                Err(target::Fault::Value(why)) => {
                    return destination.refuse(place.rejection(document, why), open);
                }
                Err(target::Fault::IndexName(why)) => {
                    return destination
                        .refuse(place.rejection(document, why).without_place(), open);
                }
            }
        }
        parent.is_aimed = is_like_parent;

        let own = if self.needs_uuid { item.uuid()? } else { "" };
        let child = (self.needs_uuid && !place.leads).then(|| {
            parent.family.get_or_insert_with(|| Family::new(own, SELECTOR)).child(place.position)
        });
        let scope =
            DocumentScope { uuid: Some(child.as_ref().map_or(own, |it| it.as_str())), ..scope };
        let mut identified =
            match self.ids.identify(item, scope, document, record.as_ref(), self.limit) {
                Ok(identified) => identified,
                Err(why) => return destination.refuse(place.rejection(document, why), open),
            };
        if let Some(body) = record.as_mut().and_then(without_metadata) {
            identified.body = body.into();
        }
        let (action, mut target) = (self.targets.action(), None);
        if let Some(id) = self.id_that_may_overwrite(&identified, &scope) {
            let named = Target::named(&(action, id));
            if parent.last_id == id {
                let why = format!(
                    "--id gives it the id of the document before, '{id}', which it would replace; \
                     use --id-field, or put ${{uuid}} in the id"
                );
                return destination.refuse(place.rejection(document, why), open);
            }
            id.clone_into(&mut parent.last_id);
            self.guard.note(named, id, item, open)?;
            target = Some(named);
        }
        destination.send(Candidate { place, document, target }, action, &identified, open)
    }

    fn id_that_may_overwrite<'a>(
        &self,
        identified: &'a Identified,
        scope: &DocumentScope,
    ) -> Option<&'a str> {
        let expression = self.ids.expression().filter(|_| self.op == Op::Index)?;
        identified
            .id
            .as_deref()
            .filter(|_| !identified.is_derived && !scope.has_field_of(expression))
    }
}

/// The document's new JSON, if it has any [`METADATA`].
fn without_metadata(record: &mut Value) -> Option<Vec<u8>> {
    let Value::Record(fields) = record else { return None };
    METADATA.iter().find_map(|name| fields.get(name))?;
    METADATA.iter().for_each(|name| fields.remove(name));
    Some(record.to_json().into_bytes())
}

impl IdGuard {
    /// Two splits may rightly share an id, so they are sent, with a warning.
    fn note(
        &mut self,
        target: Target,
        id: &str,
        item: &Item,
        open: &mut Open,
    ) -> stage::Result<()> {
        if self.overwrites.collision(target, item)? == Some(Collision::Sibling)
            && !std::mem::replace(&mut self.has_warned, true)
        {
            let warning = format!(
                "--id gives it the id of the split before, '{id}', which it replaces; if \
                 that is meant, take the id with --id-field"
            );
            open.report().warn(item.name(), warning);
        }
        Ok(self.overwrites.remember(target, item)?)
    }
}
