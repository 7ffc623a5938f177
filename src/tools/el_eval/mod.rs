//! `el-eval`: evaluates, checks and explains an expression.

mod explain;
mod man_page;
mod reference;

use std::borrow::Cow;
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;

pub use man_page::man_page;
pub use reference::markdown;

use crate::cli::{self, Common, Manual};
use crate::expression::Expression;
use crate::flowfile::{PROPERTIES, Scope};
use crate::stage::{self, Error, Framing, Input, Item, Outcome, Output, Plan, Tool};

const MANUAL: Manual = Manual {
    name: "el-eval",
    summary: "Evaluate, check and explain NiFi Expression Language",
    description: "Prints the result of EXPR for each FlowFile, a line each. With -n, or when \
        standard input is a terminal or /dev/null, it evaluates once on a new empty FlowFile.

        Here alone, -a can also stand in for uuid and for the properties fileSize, entryDate, \
        lineageStartDate, lastQueueDate, queueDateIndex and flowFileId.

        Put EXPR in single quotes, so that the shell leaves its ${...} alone, and use double \
        quotes inside it.",
    examples: r#"
# Try an expression without any input
$ el-eval -n -a fileSize=5000 '${fileSize:toNumber():divide(1024)}'
4

# A line for each file, or for each FlowFile of a stream
$ el-eval '${filename}: ${fileSize} bytes' story.txt
story.txt: 24 bytes

# See what each call makes of the value
$ el-eval --explain '${filename:substringBefore("."):length():gt(3)}' story.txt
filename              String   'story.txt'
substringBefore(".")  String   'story'
length()              Whole    5
gt(3)                 Boolean  true
= true

# Look a function up
$ el-eval --functions toLower
toLower() -> String
  The subject in lower case.
  ${filename:toLower()} with filename=People.CSV gives people.csv
"#,
    reads: "Those that EXPR names.",
    writes: "None. With -F each line becomes the content of its FlowFile.",
    environment: &[
        ("TZ", "The zone of dates, where a function is given none."),
        ("Any other", "Read by ${NAME} if no attribute has that name, and by #{NAME}."),
    ],
    ..Manual::FILTER
};

#[derive(clap::Args)]
struct Args {
    /// Text with ${...} expressions in it
    #[arg(value_name = "EXPR", required_unless_present = "functions")]
    expression: Option<String>,

    /// Files or saved streams [default: standard input]
    #[arg(value_name = "FILE", conflicts_with_all = ["no_input", "check", "functions"])]
    files: Vec<PathBuf>,

    /// Evaluate once, on a new empty FlowFile
    #[arg(short, long)]
    no_input: bool,

    /// Only validate EXPR, and warn of a ${ that is never closed
    #[arg(long, conflicts_with_all = ["explain", "functions"])]
    check: bool,

    /// Show the type and value after each call
    #[arg(long, conflicts_with_all = ["functions", "framed"])]
    explain: bool,

    /// List the functions, or describe those with EXPR in their name
    #[arg(long, conflicts_with = "framed")]
    functions: bool,
}

pub fn main() -> ExitCode {
    stage::run(&MANUAL, ElEval::new)
}

struct ElEval {
    expression: Expression,
    explains: bool,
    warns: bool,
    /// What `--functions` prints.
    listing: String,
    overrides: Vec<(String, String)>,
    limit: usize,
    line: String,
}

impl ElEval {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let text = args.expression.as_deref();
        let (listing, source) =
            if args.functions { (reference::listing(text)?, None) } else { (String::new(), text) };
        let source = source.unwrap_or_default();
        let expression = match Expression::of_flag(source) {
            Err(mistake) if !args.check => {
                let expression = Expression::on_trial(source)?;
                cli::say_lines(
                    MANUAL.name,
                    &format!("warning: other commands refuse this: {mistake}"),
                );
                expression
            }
            checked => checked?,
        };
        let is_override =
            |(name, _): &mut (String, _)| name == "uuid" || PROPERTIES.contains(&name.as_str());
        let overrides = common.attr.extract_if(.., is_override).collect();
        let input = if args.check || args.functions {
            Input::None
        } else if args.no_input || (args.files.is_empty() && stdin_has_no_data()) {
            Input::Blank
        } else {
            Plan::reading(args.files).input
        };
        let plan = Plan { input, framing: Framing::Plain, ..Plan::default() }
            .for_expressions(|name| expression.may_read(name));
        let tool = ElEval {
            expression,
            explains: args.explain,
            warns: args.check || args.explain,
            listing,
            overrides,
            limit: common.max_buffer,
            line: String::new(),
        };
        Ok((tool, plan))
    }
}

impl Tool for ElEval {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let scope = WithOverrides { item, overrides: &self.overrides };
        self.line.clear();
        if self.explains {
            let (steps, result) = self.expression.explain(&scope, self.limit, &mut self.line);
            out.write_all(explain::table(&steps).as_bytes())?;
            // Sent now, or a failure would take back the steps that led to it.
            out.send_buffered()?;
            result.map_err(Error::failed)?;
            self.line = format!("= {}", cli::printable(&self.line));
        } else {
            self.expression.write(&scope, self.limit, &mut self.line).map_err(Error::failed)?;
        }
        out.write_all(self.line.as_bytes())?;
        out.write_all(b"\n")?;
        Ok(Outcome::Rewritten)
    }

    fn finish(&mut self, out: &mut Output) -> anyhow::Result<()> {
        if let Some(unclosed) = self.warns.then(|| self.expression.unclosed()).flatten() {
            out.report().say_block(&format!("warning: {unclosed}"));
        }
        Ok(out.write_all(self.listing.as_bytes())?)
    }
}

fn stdin_has_no_data() -> bool {
    use rustix::fs::{FileType, Stat, fstat, stat};
    let device = |file: Stat| {
        (FileType::from_raw_mode(file.st_mode) == FileType::CharacterDevice).then_some(file.st_rdev)
    };
    let stdin = fstat(io::stdin()).ok().and_then(device);
    stdin.is_some()
        && (io::stdin().is_terminal() || stdin == stat("/dev/null").ok().and_then(device))
}

/// A FlowFile with the values that `-a` gave for what cannot be set.
struct WithOverrides<'a> {
    item: &'a Item,
    overrides: &'a [(String, String)],
}

impl Scope for WithOverrides<'_> {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        let given = self.overrides.iter().rfind(|(other, _)| other == name);
        given.map(|(_, value)| value.into()).or_else(|| self.item.get(name))
    }

    fn names(&self) -> Vec<&str> {
        self.item.names()
    }
}
