//! `updateattribute`: sets and deletes attributes by expressions.

mod nifi;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use crate::cli::values::assignments_and_files;
use crate::cli::{Common, Manual};
use crate::expression::Expression;
use crate::flowfile::check_settable;
use crate::import;
use crate::java::regex::Regex;
use crate::stage::{self, Error, Framing, Item, Outcome, Output, Plan, Tool};
use crate::tools::shared::unset;

const MANUAL: Manual = Manual {
    name: "updateattribute",
    summary: "Set and delete attributes by expressions",
    description: "Sets each NAME to the result of its EXPR, and passes the FlowFile on as a frame \
        with its content unchanged. Every expression sees the attributes as they came in, never \
        the result of another; to build on a result, pipe into a second updateattribute.

        uuid, the properties and the reserved names such as flowfile.queue can be neither set nor \
        deleted.",
    examples: r#"
# Rename a file on its way, and note its old name
$ updateattribute 'filename=${filename:toUpper()}' 'was=${filename}' story.txt |
    el-eval '${was} is now ${filename}'
story.txt is now STORY.TXT

# Drop attributes by name
$ updateattribute -a tmp.a=1 -a tmp.b=2 --delete 'tmp\..*' story.txt |
    el-eval '${allMatchingAttributes("tmp.*"):count()}'
0
"#,
    reads: "Those that the expressions name.",
    writes: "Each NAME. A result that is null is set as empty text, but a name that is not set \
        fails filename and path, unless replaceNull says what to use instead.",
    idle_flags: &["framed", "plain"],
    ..Manual::FILTER
};

#[derive(clap::Args)]
#[command(override_usage = "updateattribute [OPTIONS] NAME=EXPR... [FILE]...")]
struct Args {
    /// Attributes to set, then files or saved streams [default: standard input]
    ///
    /// A file with '=' in its name needs ./ or / before it.
    #[arg(value_name = "NAME=EXPR", required_unless_present = "delete")]
    words: Vec<OsString>,

    /// Delete the incoming attributes whose whole name matches; may be repeated
    ///
    /// REGEX may hold expressions. Deleting beats setting the same name.
    #[arg(long, value_name = "REGEX")]
    delete: Vec<String>,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, build)
}

struct Deletion {
    pattern: Expression,
    /// The regex that the pattern gave last.
    regex: Regex,
}

impl Deletion {
    fn new(source: &str) -> anyhow::Result<Deletion> {
        let pattern = Expression::of_flag(source)?;
        Ok(Deletion { regex: Regex::new(pattern.as_constant().unwrap_or_default())?, pattern })
    }

    fn apply(&mut self, item: &Item, limit: usize, out: &mut Output) -> anyhow::Result<()> {
        let source = self.pattern.text(item, limit)?;
        if source != self.regex.as_str() {
            self.regex = Regex::new(&source)?;
        }
        for (name, _) in item.attributes().visible() {
            if name != "uuid" && self.regex.is_whole_match(name)? {
                out.remove(name);
            }
        }
        Ok(())
    }
}

/// Whether the attribute says where the FlowFile is stored.
fn is_place(name: &str) -> bool {
    matches!(name, "filename" | "path")
}

fn build(args: Args, common: &mut Common) -> anyhow::Result<(impl Tool + use<>, Plan)> {
    let (assignments, files) = assignments_and_files(&args.words)?;
    let mut updates = Vec::new();
    for (name, source) in assignments {
        check_settable(name)?;
        let expression = Expression::of_flag(source).with_context(|| name.to_owned())?;
        updates.push((name.to_owned(), expression));
    }
    ensure!(!updates.is_empty() || !args.delete.is_empty(), "expected NAME=EXPR or --delete");
    let deletions = args.delete.iter().map(|source| Deletion::new(source));
    let mut deletions = deletions.collect::<anyhow::Result<Vec<_>>>().context("--delete")?;
    // A rerun would store the same data again, under another name.
    let duplicates_on_rerun = updates.iter().any(|(name, value)| is_place(name) && value.varies());
    let plan = Plan { framing: Framing::AlwaysFramed, duplicates_on_rerun, ..Plan::reading(files) };
    // A frame needs the size and the uuid anyway.
    let plan = plan.for_expressions(|_| true);
    let (limit, mut value) = (common.max_buffer, String::new());
    let update = move |item: &Item, out: &mut Output| {
        for (name, expression) in &updates {
            value.clear();
            let evaluated = match is_place(name) {
                true => expression.write_required(item, limit, &mut value),
                false => expression.write(item, limit, &mut value),
            };
            evaluated.map_err(|error| {
                Error::Failed(format!("{name}: {}", unset::explain(error, item)))
            })?;
            out.set(name, &value)?;
        }
        for deletion in &mut deletions {
            deletion.apply(item, limit, out).context("--delete").map_err(Error::failed)?;
        }
        Ok(Outcome::Passed)
    };
    Ok((update, plan))
}
