//! `executescript`: lets any program be a stage.

mod exchange;
mod process;

use std::collections::VecDeque;
use std::io::{self, ErrorKind};
use std::num::NonZero;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};

use crate::expression::Expression;
use crate::stage::{self, Batching, Common, Error, Item, Manual, Outcome, Output, Plan, values};
use exchange::Exchange;
use process::{Ending, Finished, Process};

const MANUAL: Manual = Manual {
    name: "executescript",
    summary: "Run a program on each FlowFile",
    description: "Starts COMMAND once per FlowFile, with the content on its standard input. Its \
        standard output becomes the new content. A non-zero exit or a time-out fails that \
        FlowFile, with the program's standard error as the reason.

        COMMAND and each ARG are expressions, and each stays one argument: no shell comes \
        between. With sh -c, pass attributes as further arguments or read them from the \
        environment, never inside the script's text, and write $${ for the shell's own ${.

        The program reads attribute NAME from the variable FLOWFILE_ATTR_NAME, where any \
        character but a letter or digit becomes '_', or all attributes from the JSON file named \
        by FLOWFILE_ATTRIBUTES. It sets attributes by writing NAME=VALUE lines, or one JSON \
        object in which null removes, to the file named by FLOWFILE_SET.",
    examples: r#"
# Any filter is a stage
$ executescript story.txt -- tr a-z A-Z
THE WOLF CAME AT NIGHT.

# Set an attribute
$ getfile story.txt | executescript -- sh -c 'echo "words=$(wc -w)" >> "$FLOWFILE_SET"' |
    el-eval '${filename} has ${words} words'
story.txt has 5 words

# Convert with a script, four files at a time
$ getfile in | executescript --jobs 4 -- python3 csv_to_json.py | el-eval '${index_type}'
people
people
products
"#,
    reads: "All of them, for the program.",
    writes: "execution.command, execution.status, execution.error, and whatever the program sets.",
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
};

#[derive(clap::Args)]
#[command(override_usage = "executescript [OPTIONS] [FILE]... -- <COMMAND> [ARG]...")]
struct Args {
    /// Files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The program and its arguments, each an expression
    #[arg(value_name = "COMMAND", last = true, required = true)]
    command: Vec<String>,

    /// Kill the program, with all that it started, after this long
    #[arg(long, value_name = "TIME", value_parser = values::time_limit)]
    timeout: Option<Duration>,

    /// Run this many at once; order is kept
    #[arg(long, value_name = "N", default_value = "1")]
    jobs: NonZero<usize>,
}

pub fn main() -> ExitCode {
    stage::run(&MANUAL, Executescript::new)
}

struct Executescript {
    words: Vec<Expression>,
    timeout: Option<Duration>,
    jobs: usize,
    limit: usize,
    running: VecDeque<(Item, stage::Result<Job>)>,
}

struct Job {
    program: String,
    exchange: Exchange,
    thread: JoinHandle<io::Result<Finished>>,
}

impl Executescript {
    fn new(args: Args, common: &Common) -> anyhow::Result<(Self, Plan)> {
        let compile = |word: &String| {
            Expression::compile(word).context("in an argument (a shell's ${x} is written $${x})")
        };
        let words: Vec<_> = args.command.iter().map(compile).collect::<Result<_, _>>()?;
        if let Some(program) = words[0].as_constant() {
            ensure!(can_be_found(program), "cannot find the program '{program}'");
        }
        let plan = Plan { reads_uuid: true, reads_size: true, ..Plan::reading(args.files) };
        let (jobs, limit) = (args.jobs.get(), common.max_buffer);
        Ok((
            Executescript { words, timeout: args.timeout, jobs, limit, running: VecDeque::new() },
            plan,
        ))
    }

    fn start(&self, item: &Item) -> stage::Result<Job> {
        let mut words = vec![String::new(); self.words.len()];
        for (expression, word) in self.words.iter().zip(&mut words) {
            expression.write(item, self.limit, word).map_err(Error::failed)?;
        }
        let program = words.remove(0);
        let mut command = Command::new(&program);
        let exchange = Exchange::prepare(item, command.args(words))?;
        let process = Process::start(command, self.timeout).map_err(|error| {
            let message = format!("cannot run '{program}': {error}");
            match error.kind() {
                ErrorKind::InvalidInput | ErrorKind::ArgumentListTooLong => Error::Failed(message),
                ErrorKind::NotFound | ErrorKind::PermissionDenied
                    if self.words[0].as_constant().is_none() =>
                {
                    Error::Suspect(message)
                }
                _ => Error::Fatal(anyhow!(message)),
            }
        })?;
        let content = item.rewindable()?.clone();
        let thread = thread::Builder::new().spawn(move || process.converse(&content))?;
        Ok(Job { program, exchange, thread })
    }

    fn conclude_oldest(&mut self, out: &mut Output) -> anyhow::Result<()> {
        let Some((item, job)) = self.running.pop_front() else { return Ok(()) };
        out.flush()?;
        let result = job.and_then(|job| collect(job, &item, out));
        out.conclude(&item, result)
    }
}

fn collect(job: Job, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
    let Finished { ending, output, errors } = job.thread.join().expect("the job does not panic")?;
    check_ending(&job.program, ending, &errors)?;
    for line in errors.lines() {
        out.warn(item, format_args!("{}: {line}", job.program));
    }
    out.set("execution.command", &job.program)?;
    out.set("execution.status", "0")?;
    out.set("execution.error", &errors)?;
    job.exchange.apply(out)?;
    out.write_from(output.reader())?;
    Ok(Outcome::Rewritten)
}

fn check_ending(program: &str, ending: Ending, errors: &str) -> stage::Result<()> {
    let reason = |how: String| match errors {
        "" => format!("{program} {how}"),
        _ => format!("{program} {how}: {errors}"),
    };
    let status = match ending {
        Ending::Exited(status) => status,
        Ending::TimedOut => return Err(Error::Failed(reason("timed out (--timeout)".to_owned()))),
    };
    match status.code() {
        Some(0) => Ok(()),
        // A shell's way to say that it could not run a command, whatever the input.
        Some(code @ (126 | 127)) => {
            Err(Error::Suspect(reason(format!("exited with status {code}"))))
        }
        Some(code) => Err(Error::Failed(reason(format!("exited with status {code}")))),
        None => Err(Error::Failed(reason(format!(
            "was killed by signal {}",
            status.signal().unwrap_or(0)
        )))),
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
    fn accept(&mut self, item: &Item, out: &mut Output) -> anyhow::Result<()> {
        self.running.push_back((item.clone(), self.start(item)));
        if self.running.len() >= self.jobs { self.conclude_oldest(out) } else { Ok(()) }
    }

    fn drain(&mut self, out: &mut Output) -> anyhow::Result<()> {
        while !self.running.is_empty() {
            self.conclude_oldest(out)?;
        }
        Ok(())
    }
}
