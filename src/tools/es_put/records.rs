//! The records of a FlowFile, in any format, as JSON documents in their order.

use super::account::{Place, Rejection};
use super::lookups::{Address, Lookups};
use crate::elastic::is_action_line;
use crate::flowfile::{Content, Scope, identity};
use crate::format::{
    self, Convert, Converted, Encoder, Entry, Format, Next, Spelling, WriteOptions,
};
use crate::json::{Kind, Shape};
use crate::record::{Field, Schema, Value};
use crate::stage::{self, Error, Item};
use crate::sys::parallel::warm;
use crate::tools::shared::records::{Input, Pass};

/// What is found next.
pub enum Step<'a> {
    /// Before the first document, with the columns if the input has any.
    Start(Option<&'a Schema>),
    Remarks(&'a format::Remarks),
    Document(Place, &'a [u8], Option<Address<'a>>),
    Broken(Rejection),
}

/// Writes NDJSON, and notes where each record stands and where it goes.
struct ToDocuments<'a> {
    encoder: Box<dyn Encoder>,
    lookups: &'a Lookups,
    flowfile: &'a (dyn Scope + Sync),
    sheet: Option<&'a str>,
}

#[derive(Default)]
struct Notes {
    origins: Vec<Origin>,
    addresses: String,
}

struct Origin {
    position: u64,
    line: Option<u64>,
    /// For a record that was JSON already.
    shape: Option<Shape>,
    /// Its JSON, if that is no object.
    other_value: Option<Box<str>>,
    /// Where its address starts in the notes, and where each part ends.
    address: Option<[usize; 3]>,
}

impl ToDocuments<'_> {
    #[inline]
    fn note_address(&self, line: &[u8], Notes { origins, addresses }: &mut Notes) {
        let (document, start) = (line.trim_ascii_end(), addresses.len());
        let ends = self.lookups.write_address(document, self.flowfile, self.sheet, addresses);
        let origin = origins.last_mut().expect("each record is seen first");
        origin.address = ends.map(|[index, routing]| [start, index, routing]);
    }
}

impl Convert for ToDocuments<'_> {
    type Extra = Notes;

    #[inline]
    fn see(&self, entry: &dyn Entry, notes: &mut Notes) {
        let (shape, other_value) = match entry.spelling() {
            Spelling::Json(json, shape) => {
                (Some(shape), (!json.is_empty() && !json.starts_with('{')).then(|| json.into()))
            }
            _ => (None, None),
        };
        let (position, line) = (entry.position(), entry.line());
        notes.origins.push(Origin { position, line, shape, other_value, address: None });
    }

    #[inline]
    fn record(
        &self,
        record: Value,
        source: Spelling,
        out: &mut Vec<u8>,
        notes: &mut Notes,
    ) -> Result<(), String> {
        let start = out.len();
        self.encoder
            .encode(&record, source, out)
            .inspect(|()| self.note_address(&out[start..], notes))
    }

    #[inline]
    fn can_copy(&self, source: Spelling) -> bool {
        self.encoder.can_copy(source)
    }

    #[inline]
    fn copy(
        &self,
        source: Spelling,
        edited: &[Field],
        out: &mut Vec<u8>,
        notes: &mut Notes,
    ) -> Result<bool, String> {
        let start = out.len();
        self.encoder.copy(source, edited, out).inspect(|_| self.note_address(&out[start..], notes))
    }
}

/// One FlowFile's way through its inputs, of which a workbook may have several.
#[derive(Default)]
pub struct Walk {
    /// The records so far, and those of them that were readable.
    seen: u64,
    documents: u64,
}

impl Walk {
    pub fn read(
        &mut self,
        input: &Input,
        lookups: &Lookups,
        mut visit: impl FnMut(Step) -> stage::Result<()>,
    ) -> stage::Result<()> {
        let mut pass = input.pass(false)?;
        let is_guess = is_guessed_csv(input);
        let columns = pass.head.schema.as_ref().map_or(0, |table| table.columns.len());
        if is_guess && columns == 1 {
            return Err(not_records());
        }
        visit(Step::Remarks(&pass.head.remarks))?;
        visit(Step::Start(pass.head.schema.as_ref().filter(|_| !pass.head.is_loose)))?;
        let mut encoder =
            format::json::LINES.encoder(&Schema::default(), &WriteOptions::default())?;
        pass.job.projection.iter().for_each(|projection| encoder.expect(projection));
        let (selector, mut is_read_fault) = (pass.head.selector.clone(), true);
        let (flowfile, sheet) = (input.item.scope(), input.sheet.as_deref());
        let result = pass.each(&ToDocuments { encoder, lookups, flowfile, sheet }, |converted| {
            let first_shape = converted.extra.origins.first().and_then(|origin| origin.shape);
            if self.seen == 0 && first_shape == Some(Shape::Element) && input.can_be_read_again() {
                check_whole(input.pass(false)?)?;
            }
            self.take(converted, &selector, &mut visit).inspect_err(|_| is_read_fault = false)
        });
        match result {
            Err(Error::Failed(cause)) if is_read_fault && input.format.is_json() => {
                Err(Error::Failed(format!("cannot read it as JSON: {cause}")))
            }
            Ok(()) if self.seen == 0 && !is_known_empty(input.item) => {
                let (item, is_csv) = (input.item, *input.format == format::csv::FORMAT);
                let is_piece = item.attributes().contains("fragment.index");
                // Any line of text passes for a header, so only a whole CSV file is empty with one.
                if is_csv && columns > 0 && (is_guess || is_piece) {
                    Err(not_records())
                } else if item.arrived_framed()
                    && item
                        .content()
                        .and_then(Content::in_memory)
                        .is_some_and(|it| it.trim_ascii().is_empty())
                {
                    Err(Error::failed("its content is empty, so it holds no document"))
                } else {
                    Ok(())
                }
            }
            other => other,
        }
    }

    fn take(
        &mut self,
        converted: &mut Converted<Notes>,
        selector: &str,
        visit: &mut impl FnMut(Step) -> stage::Result<()>,
    ) -> stage::Result<()> {
        visit(Step::Remarks(&converted.remarks))?;
        warm(converted.matched.encoded().bytes());
        let mut documents = converted.matched.encoded().iter();
        let mut failures = converted.failures.drain(..).peekable();
        let Notes { origins, addresses } = &mut converted.extra;
        for Origin { position, line, shape, other_value, address } in origins.drain(..) {
            // Other formats count as their JSON would, so ids are the same with and without csv2json.
            let place = Place {
                position: if shape.is_some() { position } else { self.documents },
                line,
                leads: self.seen == 0 && shape == Some(Shape::TopLevel),
            };
            self.seen += 1;
            visit(match (failures.next_if(|it| it.position == position), other_value) {
                (None, _) => {
                    self.documents += 1;
                    let line = documents.next().expect("a record is converted or fails");
                    let document = line.trim_ascii_end();
                    if shape == Some(Shape::TopLevel) && is_action_line(document) {
                        return Err(Error::Failed(format!(
                            "line {}: this is in the bulk format, with a line for the action before each \
                             document; give the documents alone, or send it as it is with invokehttp",
                            place.line.unwrap_or(1)
                        )));
                    }
                    let parts = |[start, middle, end]: [usize; 3]| {
                        [&addresses[start..middle], &addresses[middle..end]]
                    };
                    Step::Document(place, document, address.map(parts))
                }
                (Some(_), Some(json)) => {
                    let kind = Kind::of(json.as_bytes()[0]).described();
                    let why = format!("it is {kind}, and a document must be an object");
                    Step::Broken(place.rejection(json.as_bytes(), why))
                }
                (Some(failure), None) if shape == Some(Shape::TopLevel) => {
                    let line = failure.content.strip_suffix(b"\n").unwrap_or(&failure.content);
                    Step::Broken(
                        place.rejection(line, format!("it is not JSON: {}", failure.reason)),
                    )
                }
                (Some(failure), None) => Step::Broken(Rejection::of_record(selector, failure)),
            })?;
        }
        Ok(())
    }
}

/// An array that turns out to be broken fails whole, so none of it should have been sent.
fn check_whole(mut pass: Pass) -> stage::Result<()> {
    while !matches!(pass.reader.next()?, Next::End) {}
    Ok(())
}

/// Whether it is read as CSV only because it looks like nothing else.
fn is_guessed_csv(input: &Input) -> bool {
    let attribute = |name| input.item.attributes().get(name).unwrap_or_default();
    let mut extensions = attribute("filename").split('.').skip(1);
    let named =
        Format::of_mime_type(attribute("mime.type")).or_else(|| extensions.find_map(Format::named));
    *input.format == format::csv::FORMAT && input.reading.stated_format().or(named).is_none()
}

fn not_records() -> Error {
    Error::failed(
        "cannot read it as JSON, nor as rows under a header; if it is CSV, give --format csv or --header",
    )
}

/// Whether a stage has counted no records, or its uuid is that of an empty file. Other content may
/// have been emptied by mistake.
fn is_known_empty(item: &Item) -> bool {
    let attribute = |name| item.attributes().get(name).unwrap_or_default();
    let as_empty_file = identity::of_file(
        attribute("path").as_bytes(),
        attribute("filename").as_bytes(),
        &Content::default(),
    );
    attribute("record.count") == "0"
        || as_empty_file.is_ok_and(|uuid| uuid.as_str() == attribute("uuid"))
}
