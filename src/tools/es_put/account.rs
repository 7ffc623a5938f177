//! What has become of the documents of one FlowFile, and so of the FlowFile.

use crate::stage::{self, Error, Item, Outcome, Output, Part};

/// What `splitjson` selects by default, so a document has one uuid with or without that stage.
pub const SELECTOR: &str = "$.*";

/// Where a document stands in its FlowFile.
#[derive(Clone, Copy)]
pub struct Place {
    pub position: u64,
    pub line: u64,
    /// It opens the content and is in no array, so it may be all there is. It has the FlowFile's
    /// own uuid, which is why a rejected document keeps its id when it is replayed alone.
    pub leads: bool,
}

impl Place {
    pub const ONLY: Place = Place { position: 0, line: 1, leads: true };
}

#[derive(Default)]
pub struct Account {
    /// Of the whole run.
    pub delivered: u64,
    pub rejected: u64,
    any_delivered: bool,
    any_rejected: bool,
    /// A leading document and its reason. If no other follows, the FlowFile fails as it arrived.
    deferred: Option<(Place, Vec<u8>, String)>,
}

impl Account {
    #[inline]
    pub fn deliver(&mut self, item: &Item, out: &mut Output) -> stage::Result<()> {
        self.delivered += 1;
        self.any_delivered = true;
        self.report_deferred(item, out)
    }

    pub fn reject(
        &mut self,
        item: &Item,
        place: Place,
        document: &[u8],
        reason: String,
        out: &mut Output,
    ) -> stage::Result<()> {
        self.report_deferred(item, out)?;
        self.rejected += 1;
        self.any_rejected = true;
        if place.leads {
            self.deferred = Some((place, document.to_vec(), reason));
            return Ok(());
        }
        set_aside(item, place, document, &reason, out)
    }

    #[inline]
    pub fn report_deferred(&mut self, item: &Item, out: &mut Output) -> stage::Result<()> {
        match self.deferred.take() {
            Some((place, document, reason)) => set_aside(item, place, &document, &reason, out),
            None => Ok(()),
        }
    }

    /// Ends the FlowFile, given how the reading of its content ended.
    pub fn close(&mut self, reading: stage::Result<()>) -> stage::Result<Outcome> {
        let deferred = self.deferred.take();
        let any_delivered = std::mem::take(&mut self.any_delivered);
        let any_rejected = std::mem::take(&mut self.any_rejected);
        reading?;
        match deferred {
            Some((_, _, reason)) => Err(Error::Failed(reason)),
            None if any_delivered => Ok(Outcome::Delivered),
            None if any_rejected => Ok(Outcome::Replaced),
            None => Ok(Outcome::Dropped),
        }
    }
}

fn set_aside(
    item: &Item,
    place: Place,
    content: &[u8],
    reason: &str,
    out: &mut Output,
) -> stage::Result<()> {
    let Place { position, line, leads } = place;
    let part = Part { selector: (!leads).then_some(SELECTOR), position, content };
    out.fail_part(item, part, format_args!("document {} (line {line}): {reason}", position + 1))
}
