//! `jolttransform`: reshapes JSON by a Jolt specification.

mod batch;
mod nifi;
mod specification;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::cli::{Common, Manual};
use crate::import;
use crate::jolt::{Spec, Transform};
use crate::json::{Records, Shape};
use crate::stage::{self, Error, Item, Outcome, Output, Part, Plan, Text, Tool};
use crate::sys::parallel;
use crate::tools::shared::content;
use batch::{Batch, Pause};
use specification::Specification;

const MANUAL: Manual = Manual {
    name: "jolttransform",
    summary: "Reshape JSON by a Jolt specification",
    description:
        "Applies SPEC to each JSON value: the whole content, or each line of NDJSON. With --each \
        it applies to the elements of a top-level array, at any size of input, and the result is \
        an array. Numbers and key order pass as written.

        SPEC is a file, or the specification itself, and may have comments. A ${...} in it is \
        evaluated for each FlowFile and gives a string, never more specification. Outside quotes, \
        a number, true, false or null keeps its type.

        Of several values, one that is broken or cannot be transformed fails alone. So does one \
        for which a shift writes nothing, where Jolt would give null.",
    examples: r#"
# Rename and nest fields, and keep the rest
$ echo '{"id": 7, "city": "Graz", "price": 1.50}' |
    jolttransform --transform shift '{"city": "address.city", "*": "&"}'
{"id":7,"address":{"city":"Graz"},"price":1.50}

# Run a chain of steps
$ echo '[{"operation": "shift", "spec": {"lines": {"*": {"qty": "counts[]"}}}},' > spec.json
$ echo '{"operation":"modify-overwrite", "spec":{"total":"=intSum(@(1,counts))"}}]' >> spec.json
$ jolttransform spec.json order.json
{"counts":[2,5],"total":7}

# Add an attribute to each element of an array
$ echo '[{"id": 1}, {"id": 2}]' |
    jolttransform --each --transform default '{"site": "${site}"}' -a site=Oslo
[{"id":1,"site":"Oslo"},{"id":2,"site":"Oslo"}]
"#,
    reads: "Those that the expressions in SPEC name.",
    writes: "mime.type.",
    ..Manual::FILTER
};

/// Part of the uuid of a value that fails alone, so its spelling must never change.
const FAILED_VALUE: &str = "jolt value";

#[derive(clap::Args)]
struct Args {
    /// A file with the specification, or its text
    spec: String,

    /// Files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The kind of specification
    #[arg(long, value_name = "KIND", default_value = "chain")]
    transform: Transform,

    /// Apply it to each element of a top-level array
    #[arg(long)]
    each: bool,

    /// Write null for a value that no rule of a shift matches, as Jolt does
    #[arg(long, hide_short_help = true)]
    allow_null: bool,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, JoltTransform::new)
}

struct JoltTransform {
    specification: Specification,
    args: Args,
    limit: usize,
    spare: Vec<Batch>,
}

impl JoltTransform {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let specification = Specification::new(&args.spec, args.transform)?;
        let plan =
            Plan::reading(args.files.clone()).for_expressions(|name| specification.may_read(name));
        Ok((
            JoltTransform { specification, args, limit: common.max_buffer, spare: Vec::new() },
            plan,
        ))
    }
}

impl Tool for JoltTransform {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let text = content::text_to_rewrite(item, None, out)?.decoded()?;
        let mut records = Records::new(text, None, self.limit)?;
        if !self.args.each {
            records.keep_arrays_whole();
        }
        let mut run = Run {
            spec: self.specification.for_scope(item.scope(), self.limit)?,
            allows_null: self.args.allow_null,
            limit: self.limit,
            item,
            out,
            in_array: None,
            has_written: false,
            has_lines: false,
            has_failed: false,
        };
        run.transform_all(&mut records, &mut self.spare)?;
        run.finish(records.saw_array())
    }
}

/// The work on one FlowFile.
struct Run<'a> {
    spec: &'a Spec,
    allows_null: bool,
    limit: usize,
    item: &'a Item,
    out: &'a mut Output,
    /// Whether the results form an array, which the first value decides.
    in_array: Option<bool>,
    has_written: bool,
    /// The input is NDJSON, and not one value.
    has_lines: bool,
    has_failed: bool,
}

impl Run<'_> {
    fn transform_all(
        &mut self,
        records: &mut Records<Text>,
        spare: &mut Vec<Batch>,
    ) -> stage::Result<()> {
        let (spec, allows_null, limit) = (self.spec, self.allows_null, self.limit);
        let work = |mut batch: Batch| {
            batch.transform(spec, allows_null, limit);
            batch
        };
        parallel::with_pool(work, |pool| {
            let mut waits = true;
            loop {
                let mut batch = spare.pop().unwrap_or_default();
                // What precedes a fault is delivered too, wherever batches happen to end.
                let pause = batch.fill(records, waits);
                let has_ended = matches!(pause, Ok(Pause::End));
                if batch.is_empty() {
                    spare.push(batch);
                } else {
                    batch.in_array = *self.in_array.get_or_insert(batch.starts_in_array());
                    self.has_lines |= !batch.is_first_value_alone();
                    if let Some(done) = pool.submit(batch) {
                        spare.push(self.deliver(done, false)?);
                    }
                }
                waits = !matches!(pause, Ok(Pause::Full));
                while waits && let Some(done) = pool.collect() {
                    spare.push(self.deliver(done, has_ended && !self.has_lines)?);
                }
                if pause? == Pause::End {
                    return Ok(());
                }
            }
        })
    }

    /// Writes the results of `batch`, and sets its failures aside. `is_all` says that its one value
    /// is the whole content.
    fn deliver(&mut self, mut batch: Batch, is_all: bool) -> stage::Result<Batch> {
        loop {
            self.write(&batch.results)?;
            for failed in &batch.failures {
                if is_all {
                    return Err(Error::failed(&failed.reason));
                }
                // An element stays one, so that --each reads it back as it did here.
                let content = match batch.in_array {
                    true => [b"[", &*failed.content, b"]\n"].concat(),
                    false => [&*failed.content, b"\n"].concat(),
                };
                let (selector, position) = (Some(FAILED_VALUE), failed.position);
                let part = Part { selector, position, content: &content };
                self.out.fail_part(self.item, part, &failed.reason)?;
                self.has_failed = true;
            }
            if batch.is_done() {
                return Ok(batch);
            }
            batch.transform(self.spec, self.allows_null, self.limit);
        }
    }

    /// Takes results that each come after a separator.
    fn write(&mut self, results: &[u8]) -> stage::Result<()> {
        let Some((_, rest)) = results.split_first() else { return Ok(()) };
        let is_first = !std::mem::replace(&mut self.has_written, true);
        let (before, results, after) = match self.in_array {
            Some(true) if is_first => ("[", rest, ""),
            Some(true) => ("", results, ""),
            // Plain lines end at once, since their reader may be waiting.
            _ if !self.out.is_framed() => ("", rest, "\n"),
            _ => ("", if is_first { rest } else { results }, ""),
        };
        let mut pieces = [before.as_bytes(), results, after.as_bytes()].into_iter();
        Ok(pieces.try_for_each(|piece| self.out.write_all(piece))?)
    }

    fn finish(self, saw_array: bool) -> stage::Result<Outcome> {
        match (self.has_written, self.has_failed, saw_array) {
            (true, ..) => {}
            (false, true, _) => return Ok(Outcome::Replaced),
            (false, false, true) => self.out.set_records(0),
            (false, false, false) => return Ok(Outcome::Empty),
        }
        let (in_array, is_framed) = (self.in_array.unwrap_or(saw_array), self.out.is_framed());
        let has_lines = !in_array && self.has_lines;
        if in_array {
            self.out.write_all(if self.has_written { b"]" } else { b"[]" })?;
        }
        // In a frame, one value has no line end, as in NiFi.
        if (is_framed && has_lines) || (!is_framed && in_array) {
            self.out.write_all(b"\n")?;
        }
        let shape = if has_lines { Shape::TopLevel } else { Shape::Element };
        self.out.set_on_result("mime.type", shape.mime_type());
        Ok(Outcome::Rewritten)
    }
}
