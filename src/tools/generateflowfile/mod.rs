//! `generateflowfile`: makes FlowFiles from a text, or of random bytes.

mod nifi;

use std::collections::BTreeSet;
use std::io::Write;
use std::process::ExitCode;

use anyhow::Context;

use crate::cli::{Common, Manual, values};
use crate::expression::Expression;
use crate::flowfile::{Attributes, BLOCK, Content, FlowFile, Spool, identity};
use crate::import;
use crate::stage::receipt::Receipt;
use crate::stage::{self, Emitter, Framing, Item, Origin, Plan, Receipts, Source};

const MANUAL: Manual = Manual {
    name: "generateflowfile",
    summary: "Make FlowFiles from a text, or of random data",
    description:
        "Starts a flow that reads no files. The content is TEXT, in which expressions are \
        evaluated for each FlowFile, or --size bytes of random data, or else empty. Each FlowFile \
        has a random uuid, which is also its filename.

        With --receipts, end the flow with ackfile, which needs no folder for this. Its status \
        then tells whether everything was delivered.",
    examples: r#"
# Three numbered documents
$ generateflowfile --count 3 '{"n":${nextInt()}}' | splittext -P
{"n":0}
{"n":1}
{"n":2}

# Test data
$ generateflowfile --size 1KB | el-eval '${fileSize}'
1024
"#,
    writes: "uuid, filename, path, and those of -a.",
    idle_flags: &["from", "raw-input", "framed", "failure"],
    ..Manual::SOURCE
};

#[derive(clap::Args)]
struct Args {
    /// The content, as an expression
    #[arg(value_name = "TEXT", conflicts_with = "size")]
    text: Option<String>,

    /// How many FlowFiles to make
    #[arg(long, value_name = "N", default_value = "1")]
    count: u64,

    /// Fill each with this many random letters and digits
    #[arg(long, value_name = "SIZE", value_parser = values::size)]
    size: Option<u64>,

    /// Make those bytes of any value
    #[arg(long, requires = "size")]
    binary: bool,

    /// Follow the FlowFiles with a receipt, for ackfile
    #[arg(long, conflicts_with = "plain")]
    receipts: bool,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run_source(&MANUAL, Generator::new)
}

struct Generator {
    args: Args,
    text: Expression,
    attributes: Attributes,
    limit: usize,
}

impl Generator {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let text = Expression::of_flag(args.text.as_deref().unwrap_or_default()).context("TEXT")?;
        let receipts = if args.receipts { Receipts::Start } else { Receipts::Pass };
        let plan = Plan { framing: Framing::Framed, receipts, ..Plan::default() };
        let attributes = common.attr.iter().cloned().collect();
        Ok((Generator { args, text, attributes, limit: common.max_buffer }, plan))
    }

    fn random(&self, size: u64) -> std::io::Result<Content> {
        let (mut random, mut spool) = (fastrand::Rng::new(), Spool::default());
        let mut block = Vec::new();
        for start in (0..size).step_by(BLOCK) {
            block.resize((size - start).min(BLOCK as u64) as usize, 0);
            match self.args.binary {
                true => random.fill(&mut block),
                false => block.fill_with(|| random.alphanumeric() as u8),
            }
            spool.write_all(&block)?;
        }
        spool.finish()
    }
}

impl Source for Generator {
    fn produce(&mut self, out: &mut Emitter) -> anyhow::Result<()> {
        let origin = self.args.receipts.then(|| (Origin::named(out.run_id().as_bytes()), 1));
        let mut receipt = Receipt::for_generated(out.run_id());
        for position in 0..self.args.count {
            let (mut flowfile, uuid) =
                (FlowFile::new(self.attributes.clone(), Vec::new()), identity::random());
            flowfile.attributes.set_default("filename", || uuid.clone());
            flowfile.attributes.set("uuid", &uuid);
            let text = self.text.text(&flowfile, self.limit).inspect_err(|error| {
                out.report().fail("TEXT", format_args!("FlowFile {}: {error}", position + 1));
                receipt.hold("generateflowfile: TEXT could not be evaluated");
            });
            let Ok(text) = text else { continue };
            flowfile.content =
                self.args.size.map_or(Ok(text.into_bytes().into()), |size| self.random(size))?;
            out.emit(Item::made(flowfile, None), &Attributes::new(), origin)?;
        }
        if self.args.receipts {
            out.follow_with(receipt)?;
            out.follow_with(Receipt::for_end_of(out.run_id(), &BTreeSet::new()))?;
        }
        Ok(())
    }
}
