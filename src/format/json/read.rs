//! The objects of JSON as records.

use std::io::{BufRead, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::write::JsonEncoder;
use crate::flowfile::{BLOCK, Spool};
use crate::format::{Batch, Encoder, Entry, Error, Found, Head, Next, Opened, ReadOptions};
use crate::format::{Reader, Remarks, Source, Spelling, Visit, WriteOptions};
use crate::json::{self, Kind, Miss, Records, Shape, Splitter};
use crate::record::{Job, Value};
use crate::text::Input;

pub fn open<'a>(source: Source<'a>, options: &ReadOptions) -> Result<Opened<'a>, Error> {
    let head = Head { selector: "json record".to_owned(), ..Head::default() };
    let (size, limit) = (source.text.size, options.limit);
    let reader: Box<dyn Reader> = match options.records_at.as_deref().filter(|path| *path != "/") {
        None => Box::new(JsonReader::new(Records::new(source.text, size, limit)?, None, limit)),
        Some(path) => {
            let (found, around) = records_at(source.text, path, options)?;
            let records = Records::new(found.into_reader(), None, limit)?;
            Box::new(JsonReader::new(records, Some(around.into()), limit))
        }
    };
    Ok((head, reader))
}

/// The values at `path` as one array, and the text that puts one of them back there.
fn records_at(
    text: impl BufRead,
    path: &str,
    options: &ReadOptions,
) -> Result<(crate::flowfile::Content, [String; 2]), Error> {
    let keys = path.trim_end_matches("[*]").split('/').filter(|key| !key.is_empty());
    let (mut query, mut around) = (
        String::from(if path.starts_with("//") { "$.." } else { "$" }),
        [String::new(), String::new()],
    );
    for key in keys.flat_map(|key| key.splitn(if path.contains('/') { 1 } else { usize::MAX }, '.'))
    {
        let name = key.trim_end_matches("[*]");
        if name != "*" {
            query += &format!("['{}']", name.replace('\\', r"\\").replace('\'', r"\'"));
            around = [format!("{}{{{}:", around[0], json::quote(name)), format!("}}{}", around[1])];
        }
        if key.ends_with('*') || key.ends_with("[*]") {
            query += "[*]";
            around = [format!("{}[", around[0]), format!("]{}", around[1])];
        }
    }
    let query = json::Path::parse(&query)
        .map_err(|error| Error::Invalid(format!("--records-at: {error}")))?;
    let (mut splitter, mut found, mut is_found) =
        (Splitter::new(text, &query, options.limit).taking_objects(), Spool::default(), false);
    found.write_all(b"[")?;
    while let Some((_, line)) = splitter.peek()? {
        let add = |json: &[u8]| {
            is_found = true;
            // Where the path has several matches, each may be a list of records.
            let elements = match json {
                [b'[', inside @ .., b']'] if !query.is_definite() => inside,
                one => one,
            };
            if !elements.is_empty() && found.len() > 1 {
                found.write_all(b",")?;
            }
            found.write_all(elements)
        };
        let fault = match splitter.split(add)? {
            None | Some(Miss::NotAnArray(Kind::Null)) => continue,
            Some(Miss::NotFound) => "there is nothing".to_owned(),
            Some(Miss::NotAnArray(kind)) => {
                format!("there is {}, and no records,", kind.described())
            }
            Some(Miss::Refused(error)) => {
                return Err(Error::Invalid(format!("--records-at: {error}")));
            }
        };
        return Err(Error::Invalid(format!("line {line}: {fault} at {path}; see --records-at")));
    }
    if !is_found && !query.is_definite() && !options.allows_empty {
        return Err(Error::Invalid(format!("there is nothing at {path}; see --records-at")));
    }
    found.write_all(b"]")?;
    Ok((found.finish()?, around))
}

struct JsonReader<R> {
    records: Records<R>,
    /// What ended the last batch, and belongs to the next.
    held: Option<Result<json::Batch, json::Error>>,
    may_wait: bool,
    saw_array: Arc<AtomicBool>,
    around: Around,
    limit: usize,
}

/// What stands before and after a record that was found by a path.
type Around = Option<Arc<[String; 2]>>;

struct Documents {
    /// All of one shape.
    documents: json::Batch,
    around: Around,
    limit: usize,
}

impl<R: Input> JsonReader<R> {
    fn new(records: Records<R>, around: Around, limit: usize) -> Self {
        JsonReader { records, held: None, may_wait: true, saw_array: Arc::default(), around, limit }
    }

    /// Tells whether the input has ended.
    fn fill(&mut self, batch: &mut json::Batch) -> Result<bool, json::Error> {
        while batch.size() < BLOCK / 2 {
            if !std::mem::take(&mut self.may_wait) && self.records.is_idle()? {
                self.may_wait = batch.is_empty();
                return Ok(false);
            }
            let Some(record) = self.records.read()? else { return Ok(true) };
            if batch.first().is_some_and(|(_, shape)| shape != record.shape) {
                let mut next = json::Batch::default();
                next.add(record);
                self.held = Some(Ok(next));
                break;
            }
            // Whatever has had one full batch is likely to fill the next.
            if batch.is_empty() {
                batch.reserve(BLOCK.min(record.position as usize * 64) * 5 / 4);
            }
            batch.add(record);
            batch.add_lines_at_hand(&mut self.records)?;
        }
        Ok(false)
    }
}

impl<R: Input> Reader for JsonReader<R> {
    fn next(&mut self) -> Result<Next, Error> {
        let mut documents = self.held.take().transpose()?.unwrap_or_default();
        let has_ended = self.fill(&mut documents);
        self.saw_array.store(self.records.saw_array(), Relaxed);
        match has_ended {
            Ok(true) if documents.is_empty() => return Ok(Next::End),
            Ok(false) if documents.is_empty() => return Ok(Next::Idle),
            Ok(_) => {}
            Err(error) if documents.is_empty() => return Err(error.into()),
            Err(error) => self.held = Some(Err(error)),
        }
        let (around, limit) = (self.around.clone(), self.limit);
        Ok(Next::Batch(Box::new(Documents { documents, around, limit })))
    }

    fn rewriter(&self, _: &Job, options: &WriteOptions) -> Result<Option<Box<dyn Encoder>>, Error> {
        Ok(Some(Box::new(JsonEncoder::as_read(Arc::clone(&self.saw_array), options))))
    }
}

impl Batch for Documents {
    fn each(&self, _: &mut Remarks, visit: Visit) -> Result<(), Error> {
        let mut checker = self.documents.checker();
        let _ = (0..self.documents.len()).try_for_each(|index| {
            let (record, json) = checker.get(index);
            let entry = JsonEntry { json, record: &record, batch: self };
            visit(match &record.document {
                Err(bad) => Found::Broken(&entry, bad.error.to_string()),
                Ok([b'{', ..]) => Found::Record(&entry),
                Ok(other) => {
                    let kind = Kind::of(other[0]).described();
                    Found::Broken(&entry, format!("the record is {kind}, not an object"))
                }
            })
        });
        Ok(())
    }
}

struct JsonEntry<'a> {
    /// Empty if the line is broken.
    json: &'a str,
    record: &'a json::Record<'a>,
    batch: &'a Documents,
}

impl Entry for JsonEntry<'_> {
    fn position(&self) -> u64 {
        self.record.position
    }

    fn line(&self) -> Option<u64> {
        self.batch.around.is_none().then_some(self.record.line)
    }

    fn place(&self) -> String {
        let json::Record { position, line, shape, document } = self.record;
        match shape {
            _ if self.batch.around.is_some() => format!("record {}", position + 1),
            Shape::Element => format!("record {}, line {line}", position + 1),
            // The fault says where it is.
            Shape::TopLevel if document.is_err() => String::new(),
            Shape::TopLevel => format!("line {line}"),
        }
    }

    #[inline]
    fn decode(&self) -> Result<Value<'_>, String> {
        // The values of a record can take two hundred times the memory of its text.
        let room = self.batch.limit.saturating_mul(6).max(BLOCK);
        if self.json.len() > room / 256 && Value::size_of_parsed(self.json) > room {
            return Err(format!(
                "it holds too many values for the limit of {room} bytes of memory; raise \
                 --max-buffer, or read its parts as records with --records-at"
            ));
        }
        Ok(Value::parse(self.json))
    }

    fn replayable(&self) -> Vec<u8> {
        let json = self.record.bytes();
        let [before, after] =
            self.batch.around.as_deref().map_or(["", ""], |it| [&*it[0], &*it[1]]);
        match self.record.shape {
            Shape::Element => {
                [before.as_bytes(), b"[", json, b"]", after.as_bytes(), b"\n"].concat()
            }
            Shape::TopLevel => [json, b"\n"].concat(),
        }
    }

    fn spelling(&self) -> Spelling<'_> {
        Spelling::Json(self.json, self.record.shape)
    }
}
