//! `executescript`: lets any program be a stage.

mod args;
mod exchange;
mod nifi;
mod process;
mod script;
mod shell;

use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::{Command, ExitCode, ExitStatus};

use anyhow::{Context, anyhow, ensure};

use crate::cli::{Common, Manual, Relationship, Routing};
use crate::expression::Expression;
use crate::flowfile::{Content, MAX_ATTRIBUTE_BYTES, check_settable};
use crate::import;
use crate::stage::{
    self, Batching, Drain, Error, Framing, Item, Open, Outcome, Output, Plan, Role,
};
use crate::sys::parallel::Workers;
use args::Args;
use exchange::Exchange;
use process::{Finished, Process};

const MANUAL: Manual = Manual {
    name: "executescript",
    summary: "Run a program on each FlowFile",
    description: "Starts COMMAND once per FlowFile, with the content on its standard input. Its \
        standard output becomes the new content. A non-zero exit or a time-out fails that \
        FlowFile, with the program's standard error as the reason.

        COMMAND and each ARG are expressions, and each stays one argument: no shell comes \
        between. A name that is not set fails the FlowFile, unless it is a whole argument or \
        replaceNull says what to use instead.

        A FlowFile's value never runs as code. In the script of sh -c or another POSIX \
        shell it stays one word of text; write $${ there for the shell's own ${. In the script of \
        python -c, awk, ssh and the like, or where a shell evaluates it again, a value with quotes \
        or other special characters fails its FlowFile: pass it as a further argument, or with --env.

        The program reads attribute NAME from the variable FLOWFILE_ATTR_NAME, where any \
        character but a letter or digit becomes '_', or all attributes from the JSON file named \
        by FLOWFILE_ATTRIBUTES. It sets attributes by writing NAME=VALUE lines, or one JSON \
        object in which null removes, to the file named by FLOWFILE_SET.",
    examples: r#"
# Any filter is a stage
$ executescript story.txt -- tr a-z A-Z
THE WOLF CAME AT NIGHT.

# Set an attribute
$ getfile story.txt |
    executescript --keep-content -- sh -c 'echo "words=$(wc -w)" >> "$FLOWFILE_SET"' |
    el-eval '${filename} has ${words} words'
story.txt has 5 words

# End a flow with any program; a file is moved once the program has taken it
$ getfile in --receipts | executescript --sink -- sh -c 'cat >> all.csv' |
    ackfile in --move-to done

# Convert with a script, four files at a time
$ getfile in | executescript --jobs 4 -- python3 csv_to_json.py | el-eval '${index_type}'
people
people
products
"#,
    reads: "All of them, for the program.",
    writes: "execution.command, execution.status, execution.error, and whatever the program sets. \
        A failure has the first three too.",
    environment: &[
        (
            "FLOWFILE_ATTR_NAME",
            "Given to the program: each attribute of up to 32 KB, to 512 KB in all.",
        ),
        (
            "FLOWFILE_ATTRIBUTES",
            "Given to the program: a JSON file with all attributes and properties.",
        ),
        ("FLOWFILE_SET", "Given to the program: the file in which it sets attributes."),
    ],
    relationships: &[
        Relationship::new("success", "The program's output").or(&["output stream"]),
        Relationship::new(
            NONZERO,
            "The output of a run that ends with another status than 0; by default that fails",
        )
        .by_default(Routing::Unused),
        Relationship::ORIGINAL,
        Relationship::FAILURE,
    ],
    ..Manual::FILTER
};

const NONZERO: &str = "nonzero status";
/// A shell's way to say that it could not run a command, whatever the input.
const CANNOT_RUN: [u8; 2] = [126, 127];

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run_batching(&MANUAL, Executescript::new)
}

struct Executescript {
    args: Args,
    words: Vec<Expression>,
    working_dir: Option<Expression>,
    environment: Vec<(String, Expression)>,
    sends_nonzero: bool,
    limit: usize,
    /// A job for each open FlowFile: its program, or why that did not start.
    workers: Workers<stage::Result<Running>, stage::Result<Job<Finished>>>,
}

struct Job<S> {
    program: String,
    exchange: Exchange,
    state: S,
}

/// With the program's input.
type Running = Job<(Process, Content)>;

impl Running {
    fn finish(self) -> stage::Result<Job<Finished>> {
        let Job { program, exchange, state: (process, input) } = self;
        Ok(Job { program, exchange, state: process.converse(&input)? })
    }
}

impl Executescript {
    fn new(mut args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let compile = |word: &String| {
            Expression::of_flag(word).context("in an argument (a shell's ${x} is written $${x})")
        };
        let words: Vec<_> = args.command.iter().map(compile).collect::<Result<_, _>>()?;
        let working_dir = args.working_dir.as_ref().map(compile).transpose()?;
        let environment = args.env.iter().map(|(name, value)| Ok((name.clone(), compile(value)?)));
        let environment = environment.collect::<anyhow::Result<Vec<_>>>()?;
        if let Some(name) = &args.output_attribute {
            check_settable(name).context("--output-attribute")?;
        }
        let framing =
            if args.output_attribute.is_some() { Framing::AlwaysFramed } else { Framing::AsInput };
        // Either of these changes where the program is looked for.
        let is_moved = working_dir.is_some() || environment.iter().any(|(name, _)| name == "PATH");
        if let Some(program) = words[0].as_constant().filter(|_| !is_moved) {
            ensure!(can_be_found(program), "cannot find the program '{program}'");
        }
        let sends_nonzero = common.queues.mention(NONZERO);
        if !sends_nonzero && !args.any_status {
            args.outage_status.extend(CANNOT_RUN);
        }
        let plan = Plan {
            role: if args.sink { Role::Sink { tee: args.tee } } else { Role::Filter },
            framing,
            duplicates_on_rerun: args.sink,
            ..Plan::reading(args.files.clone())
        };
        let workers = Workers::start(args.jobs.get(), |job: stage::Result<Running>| job?.finish())?;
        let limit = common.max_buffer;
        let tool =
            Executescript { args, words, working_dir, environment, sends_nonzero, limit, workers };
        // The program is given every attribute and property.
        Ok((tool, plan.for_expressions(|_| true)))
    }

    fn start(&self, item: &Item) -> stage::Result<Running> {
        let words = self.words.iter().map(|word| script::evaluate(word, item, self.limit));
        let words = words.collect::<Result<Vec<_>, _>>().map_err(Error::failed)?;
        let mut words = script::command_line(&words).map_err(Error::Failed)?;
        let program = words.remove(0);
        let mut command = Command::new(&program);
        for (name, value) in &self.environment {
            command.env(name, value.text(item, self.limit).map_err(Error::failed)?);
        }
        if let Some(expression) = &self.working_dir {
            let dir = (expression.required_text(item, self.limit))
                .map_err(|error| Error::Failed(format!("--working-dir: {error}")))?;
            if self.args.create_dir {
                std::fs::create_dir_all(&dir)
                    .map_err(|error| Error::Failed(format!("--working-dir: {dir}: {error}")))?;
            }
            if !Path::new(&dir).is_dir() {
                let message = format!("--working-dir: {dir} is not a folder");
                return Err(Error::failed_if(expression.as_constant().is_none(), message));
            }
            command.current_dir(dir);
        }
        let exchange = Exchange::prepare(item, command.args(words))?;
        let process = Process::start(command, self.args.timeout).map_err(|error| {
            let is_to_blame = match error.kind() {
                ErrorKind::InvalidInput | ErrorKind::ArgumentListTooLong => true,
                ErrorKind::NotFound | ErrorKind::PermissionDenied => {
                    self.words[0].as_constant().is_none()
                }
                _ => false,
            };
            Error::failed_if(is_to_blame, format!("cannot run '{program}': {error}"))
        })?;
        let content = item.rewindable()?;
        let content = if self.args.no_stdin { Content::default() } else { content.clone() };
        Ok(Job { program, exchange, state: (process, content) })
    }

    fn finish_oldest(&mut self, open: &mut Open) -> anyhow::Result<()> {
        open.flush()?;
        let Some(job) = self.workers.collect() else { return Ok(()) };
        open.finish_oldest(|item, out| self.collect(job?, item, out))
    }

    fn collect(&self, job: Job<Finished>, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let Job { program, exchange, state: Finished { status, output, errors } } = job;
        let reason = |how: &str| match errors.as_str() {
            "" => format!("{program} {how}"),
            _ => format!("{program} {how}: {errors}"),
        };
        let is_timed_out = status.is_none();
        let status = status.unwrap_or(ExitStatus::from_raw(signal_hook::consts::SIGKILL));
        let code = status.code().unwrap_or(128 + status.signal().unwrap_or(0));
        out.set_on_failure_too("execution.command", &program)?;
        out.set_on_failure_too("execution.status", &code.to_string())?;
        out.set_on_failure_too("execution.error", &errors)?;
        let exited = reason(&format!("exited with status {code}"));
        match status.signal() {
            _ if is_timed_out => return Err(Error::Failed(reason("timed out (--timeout)"))),
            Some(signal) => {
                return Err(Error::Failed(reason(&format!("was killed by signal {signal}"))));
            }
            _ if code == 0 => {}
            _ if self.args.outage_status.contains(&(code as u8)) => {
                return Err(Error::Fatal(anyhow!(exited)));
            }
            _ if self.args.any_status => {}
            _ if self.sends_nonzero => {
                return out
                    .send_child(item, NONZERO, NONZERO, &[], &output)
                    .map(|()| Outcome::Replaced);
            }
            _ => return Err(Error::Failed(exited)),
        }
        for line in errors.lines() {
            out.report().warn(item.name(), format_args!("{program}: {line}"));
        }
        exchange.apply(out)?;
        match &self.args.output_attribute {
            Some(name) => {
                let bytes = output.part(0..MAX_ATTRIBUTE_BYTES as u64 + 1)?;
                let text = String::from_utf8_lossy(&bytes);
                out.set(name, &text)?;
                if text.as_bytes() != &*bytes {
                    return Err(Error::Failed(format!(
                        "the output of {program} is not UTF-8, as an attribute must be"
                    )));
                }
                Ok(Outcome::Passed)
            }
            None if self.args.sink => Ok(Outcome::Delivered),
            None if self.args.keep_content => Ok(Outcome::Passed),
            None => Ok(output.copy_to(out).map(|()| Outcome::Rewritten)?),
        }
    }
}

fn can_be_found(program: &str) -> bool {
    match std::env::var_os("PATH") {
        _ if program.contains('/') => Path::new(program).is_file(),
        Some(path) => std::env::split_paths(&path).any(|dir| dir.join(program).is_file()),
        None => true,
    }
}

impl Batching for Executescript {
    fn accept(&mut self, item: &Item, open: &mut Open) -> anyhow::Result<()> {
        self.workers.submit(self.start(item));
        if self.workers.is_full() { self.finish_oldest(open) } else { Ok(()) }
    }

    fn drain(&mut self, _: Drain, open: &mut Open) -> anyhow::Result<()> {
        (0..self.workers.pending()).try_for_each(|_| self.finish_oldest(open))
    }
}
