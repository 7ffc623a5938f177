//! `es-put`: loads records into Elasticsearch or OpenSearch.

mod account;
mod args;
mod destination;
mod dispatcher;
mod documents;
mod fields;
mod ids;
mod lookups;
pub(super) mod nifi;
mod records;
mod target;

use std::process::ExitCode;

use anyhow::{Context, ensure};

use crate::cli::{Common, Manual, Relationship};
use crate::elastic::{self, BulkOptions, Loader, Mapping, Op};
use crate::import;
use crate::stage::{self, Batching, Drain, Error, Framing, Item, Open, Plan, Receipts, Role};
use crate::tools::shared::records::{ReadArgs, Reading};
use args::Args;
use destination::{Destination, DryRun};
use dispatcher::{Dispatcher, Limits};
use documents::Documents;
use ids::Ids;
use target::Targets;

const MANUAL: Manual = Manual {
    name: "es-put",
    summary: "Load records into Elasticsearch or OpenSearch",
    description: "Sends the records of each FlowFile in bulk requests: JSON as it is, and any \
        other format as convertrecord would write it. A document's _id and _routing leave it, and \
        are its id and routing value by default. With no _id the id is its uuid, which follows from \
        the file that it came from, so loading a file again overwrites and never duplicates. Plain \
        piped input has random ids, so start the flow with getfile or -F, or give --id-field.

        Each document is judged by itself. One that the server rejects fails alone, with the \
        server's reason. HTTP 429 and 5xx replies, time-outs and dropped connections are retried. Bad \
        credentials, a blocked index or a server that stays down end the run with status 3, and \
        are never counted against a document.

        It writes only receipts to standard output, unless --tee or --dry-run is given.",
    examples: r#"
# See what would be sent; without --dry-run it goes to ES_URL
$ csv2json -F in/products_part_1.csv | splitjson |
    es-put --index '${index_type}' --id-field sku --dry-run
{"index":{"_index":"products","_id":"0017"}}
{"sku":"0017","product":"Lamp","price":"24.90"}

# An index for each value of a field
$ printf 'id,region\n1,eu\n' | es-put --index 'orders-${region}' --id-field id --dry-run
{"index":{"_index":"orders-eu","_id":"1"}}
{"id":"1","region":"eu"}

# Change one field of a document
$ echo '{"city": "Bergen"}' | es-put --index people --id 1 --op update --dry-run
{"update":{"_index":"people","_id":"1"}}
{"doc":{"city":"Bergen"}}
"#,
    reads: "uuid, and those that its expressions name.",
    environment: elastic::ENVIRONMENT,
    relationships: &[
        Relationship::new("success", "What was stored, only with --tee or --to")
            .or(&["successful"]),
        Relationship::FAILURE.or(&["errors"]),
    ],
    ..Manual::FILTER
};

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run_batching(&MANUAL, EsPut::new)
}

struct EsPut {
    reading: Reading,
    documents: Documents,
    destination: Box<dyn Destination>,
    tee: bool,
    owes_dry_run_notice: bool,
}

impl EsPut {
    fn new(mut args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        ensure!(
            !args.auto_id || matches!(args.op, Op::Index | Op::Create),
            "this --op needs an id, so --auto-id does not work with it; use --id or --id-field"
        );
        ensure!(
            args.pipeline.as_deref().is_none_or(str::is_empty)
                || !matches!(args.op, Op::Update | Op::Upsert),
            "the server runs no --pipeline on an update, so the document would be stored without it; use --op index"
        );
        let targets = Targets::new(&args)?;
        let ids = Ids::new(
            args.id.as_deref(),
            std::mem::take(&mut args.id_field),
            args.id_hash,
            args.auto_id,
        )?;
        let server = dispatcher(&mut args, targets.has_one_index())?;
        let Args { files, op, tee, dry_run, source, csv, .. } = args;
        let has_records_at = source.records_at.is_some();
        let mut reading =
            Reading::new(ReadArgs { source, csv, ..ReadArgs::default() }, Vec::new(), common)?;
        // A dry run fails what the real one would.
        reading.is_strict = true;
        let varies = targets.addresses().into_iter().chain(ids.expression()).any(|it| it.varies());
        common.progress |= !dry_run;
        let plan = Plan { duplicates_on_rerun: args.auto_id || varies, ..Plan::reading(files) }
            .for_expressions(|name| targets.may_read(name) || ids.may_read(name));
        let (destination, plan): (Box<dyn Destination>, _) = match dry_run {
            true => (
                Box::new(DryRun::default()),
                Plan { framing: Framing::Plain, receipts: Receipts::End, ..plan },
            ),
            false => (Box::new(server), Plan { role: Role::Sink { tee }, ..plan }),
        };
        let documents = Documents::new(targets, ids, op, has_records_at, common.max_buffer);
        let tee = tee || common.queues.redirects();
        let tool = EsPut {
            reading,
            documents,
            destination,
            tee,
            owes_dry_run_notice: dry_run && !common.framed,
        };
        Ok((tool, plan))
    }

    fn submit(&mut self, item: &Item, open: &mut Open) -> stage::Result<()> {
        if self.tee {
            item.rewindable()?;
        }
        if self.owes_dry_run_notice && item.origin().is_some() {
            self.owes_dry_run_notice = false;
            open.report().say("--dry-run passes no receipts on, so every source stays");
        }
        self.documents.submit(item, &self.reading, &mut *self.destination, open)
    }
}

/// Checks the server's settings, and makes no contact yet.
fn dispatcher(args: &mut Args, has_one_index: bool) -> anyhow::Result<Dispatcher> {
    let requests = usize::from(args.concurrency);
    let client = std::mem::take(&mut args.server).client(requests)?;
    let options = BulkOptions {
        op: args.op,
        has_ids: !args.auto_id,
        has_one_index,
        refresh: args.take_refresh(),
        gzip: args.gzip,
    };
    let mapping = args
        .mapping
        .as_deref()
        .map(|path| Mapping::read(path).with_context(|| format!("--mapping {}", path.display())));
    let limits = Limits { documents: args.batch_size.get(), bytes: args.batch_bytes, requests };
    Ok(Dispatcher::new(Loader::new(client, options), limits, mapping.transpose()?)?)
}

impl Batching for EsPut {
    fn accept(&mut self, item: &Item, open: &mut Open) -> anyhow::Result<()> {
        let reading = self.submit(item, open);
        self.destination.end(item, reading, open)
    }

    fn drain(&mut self, _: Drain, open: &mut Open) -> anyhow::Result<()> {
        self.destination.drain(open).map_err(Error::into_cause)
    }

    fn summary(&self) -> Option<String> {
        Some(self.destination.summary())
    }
}
