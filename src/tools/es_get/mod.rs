//! `es-get`: reads documents from Elasticsearch or OpenSearch.

mod nifi;
mod since;

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use serde_json::{Value, json};

use super::shared::cursor::{Cursor, CursorFlags};
use super::shared::pages;
use crate::cli::{Common, Manual, values};
use crate::elastic::{self, Client, Hit, Scroll, ServerFlags};
use crate::flowfile::Spool;
use crate::stage::{self, Error, Input, Item, Outcome, Output, Part, Plan, Receipts, Tool};
use crate::{import, json};
use since::CursorField;

const MANUAL: Manual = Manual {
    name: "es-get",
    summary: "Read documents from Elasticsearch or OpenSearch",
    description: "Writes every document that matches as a line of JSON, with its _id, and its \
        _routing if it has one. es-put takes those back, so the two copy an index.

        The documents are read with a scroll, as the index was at the start. A shard that fails, a \
        search that times out or a page that is lost ends the run with status 3, and moves no cursor.",
    examples: r#"
# Read back what was loaded
$ echo '{"_id": "7", "city": "Oslo"}' | es-put --index towns --refresh
$ es-get towns --query '{"match": {"city": "Oslo"}}'
{"_id":"7","city":"Oslo"}

# Copy an index
$ es-get towns | es-put --index towns-copy
"#,
    writes: "filename, mime.type, record.count and page.number; under --cursor, cursor.start.",
    environment: elastic::ENVIRONMENT,
    idle_flags: &["from", "raw-input", "max-buffer"],
    ..Manual::FILTER
};

/// Larger pages are no faster, and each is held in memory.
const MOST_PER_REQUEST: u64 = 1000;

/// What a search may say beside its query. Anything else would cut the result short or reshape it.
const SEARCH_KEYS: [&str; 5] = ["query", "_source", "sort", "runtime_mappings", "min_score"];

#[derive(clap::Args)]
struct Args {
    /// The index, alias or data stream; commas and * name several
    index: String,

    /// Only the documents that match this query, given as JSON or as @FILE
    ///
    /// It may also be the body of a search, with query, _source and sort.
    #[arg(long, value_name = "JSON")]
    query: Option<String>,

    #[command(flatten)]
    server: ServerFlags,

    /// The most documents in one FlowFile; 0 puts all in one
    #[arg(long, value_name = "N", default_value = "1000", hide_short_help = true)]
    batch_size: u64,

    /// How long the server waits for the next page to be asked for
    #[arg(long, value_name = "TIME", default_value = "10m", hide_short_help = true)]
    #[arg(value_parser = values::time_limit)]
    keep_alive: Duration,

    /// Follow the documents with a receipt, for ackfile
    #[arg(long, conflicts_with = "plain")]
    receipts: bool,

    #[command(flatten)]
    cursor: CursorFlags,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, EsGet::new)
}

struct EsGet {
    client: Arc<Client>,
    index: String,
    search: Value,
    keep_alive: Duration,
    cursor: Option<Cursor>,
    batches: Batches,
}

/// Gathers lines into FlowFiles.
#[derive(Default)]
struct Batches {
    size: u64,
    content: Spool,
    documents: u64,
    sent: u64,
}

impl EsGet {
    fn new(args: Args, _: &mut Common) -> anyhow::Result<(Self, Plan)> {
        ensure!(!["", ".", ".."].contains(&args.index.as_str()), "INDEX names no index");
        let client = Arc::new(args.server.client(1)?);
        let mut search = read_search(args.query.as_deref()).context("--query")?;
        let server = client.endpoint.to_string();
        let cursor = args.cursor.open(&["es-get", &server, &args.index, &search.to_string()])?;
        let size = if args.batch_size == 0 { u64::MAX } else { args.batch_size };
        search["size"] = size.min(MOST_PER_REQUEST).into();
        if search["sort"].is_null() {
            search["sort"] = json!(["_doc"]);
        }
        let receipts = if args.receipts { Receipts::Start } else { Receipts::Pass };
        let Args { index, keep_alive, .. } = args;
        let batches = Batches { size, ..Batches::default() };
        let plan = Plan { input: Input::Blank, receipts, ..Plan::default() };
        Ok((EsGet { client, index, search, keep_alive, cursor, batches }, plan))
    }

    fn read(&mut self, item: &Item, out: &mut Output) -> anyhow::Result<()> {
        let mut search = self.search.take();
        let mut cursor = None;
        if let Some(given) = self.cursor.take() {
            // A document that is written but not yet searchable could fall behind the cursor.
            elastic::refresh(&self.client, &self.index)?;
            let field = CursorField::look_up(&self.client, &self.index, given.field())?;
            field.add_to(&mut search, &given);
            cursor = Some((given, field));
        }
        let mut scroll = Scroll::new(&self.client, &self.index, search, self.keep_alive)?;
        let (mut line, mut failures, mut seen) = (Vec::new(), 0, 0);
        while let hits @ [_, ..] = &scroll.next_page()?[..] {
            for hit in hits {
                write_line(hit, &mut line)?;
                if let Some((cursor, field)) = &mut cursor {
                    match field.admit(hit, &[hit.index.as_bytes(), &line].concat(), cursor)? {
                        Some(true) => {}
                        Some(false) => continue,
                        None => {
                            let part = Part {
                                selector: Some("es-get"),
                                position: failures,
                                content: &line,
                            };
                            let reason = format!("document {}: {}", hit.id, cursor.null_reason());
                            out.fail_part(item, part, reason).map_err(Error::into_cause)?;
                            failures += 1;
                            continue;
                        }
                    }
                }
                self.batches.add(&line, item, out).map_err(Error::into_cause)?;
            }
            seen += hits.len() as u64;
            out.report()
                .progress()
                .inspect(|it| it.set_message(values::show_count(seen, "document")));
            Output::flush(out)?;
        }
        drop(scroll);
        self.batches.send(item, out).map_err(Error::into_cause)?;
        cursor.map_or(Ok(()), |(cursor, _)| cursor.finish(out))
    }
}

impl Tool for EsGet {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        self.client.retries.report_to(out.report().status_line());
        self.cursor.as_ref().map_or(Ok(()), |cursor| cursor.mark(out))?;
        self.read(item, out).map_err(Error::Fatal)?;
        Ok(if self.batches.sent == 0 { Outcome::Empty } else { Outcome::Replaced })
    }
}

impl Batches {
    fn add(&mut self, line: &[u8], item: &Item, out: &mut Output) -> stage::Result<()> {
        if !out.is_framed() {
            self.sent = 1;
            return Ok(out.write_all(line)?);
        }
        self.content.write_all(line)?;
        self.documents += 1;
        if self.documents == self.size { self.send(item, out) } else { Ok(()) }
    }

    fn send(&mut self, item: &Item, out: &mut Output) -> stage::Result<()> {
        let count @ 1.. = std::mem::take(&mut self.documents) else { return Ok(()) };
        self.sent += 1;
        let own =
            [("mime.type", "application/x-ndjson".to_owned()), ("record.count", count.to_string())];
        let own = own.map(|(name, value)| (name.to_owned(), value)).into();
        out.set_records(count);
        pages::send(item, "success", self.sent, ".json", own, &self.content.finish()?, out)
    }
}

/// The body of the search, from a bare query or from a body.
fn read_search(given: Option<&str>) -> anyhow::Result<Value> {
    let text = match given.map(|text| (text, text.strip_prefix('@'))) {
        None => "{}".to_owned(),
        Some((_, Some(path))) => crate::text::read_file(path.as_ref()).context(path.to_owned())?,
        Some((text, None)) => text.to_owned(),
    };
    let Value::Object(mut search) = serde_json::from_str(&text).context("it is not JSON")? else {
        bail!("it must be a JSON object, such as {{\"term\": {{\"city\": \"Oslo\"}}}}");
    };
    let other = search.keys().find(|key| !SEARCH_KEYS.contains(&key.as_str()));
    match other {
        Some(key) if search.len() == 1 && key != "size" => return Ok(json!({ "query": search })),
        Some(key) => bail!(
            "every matching document is read, so a search cannot have {key}; it may have {}",
            SEARCH_KEYS.join(", ")
        ),
        None => search.entry("query").or_insert(json!({ "match_all": {} })),
    };
    Ok(search.into())
}

/// The document as it is stored, on one line and with its `_id` first.
fn write_line(hit: &Hit, line: &mut Vec<u8>) -> anyhow::Result<()> {
    let source = hit.source.as_ref().with_context(|| {
        format!("the index {} gives no _source, so its documents cannot be read", hit.index)
    })?;
    let source = json::compact(source.get().as_bytes())?;
    line.clear();
    line.extend(br#"{"_id":"#);
    json::write_string(&hit.id, line);
    if let Some(routing) = &hit.routing {
        line.extend(br#","_routing":"#);
        json::write_string(routing, line);
    }
    let members = source.strip_prefix(b"{").context("a document is not a JSON object")?;
    line.extend((members != b"}").then_some(b','));
    line.extend(members);
    line.push(b'\n');
    Ok(())
}
