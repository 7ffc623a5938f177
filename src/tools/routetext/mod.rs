//! `routetext`: sends lines, or whole FlowFiles, to the queues whose patterns they match.

mod nifi;
mod pattern;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use indexmap::IndexMap;

use super::shared::content::{self, Mode};
use super::shared::unmatched::UNMATCHED;
use crate::cli::values::{assignments_and_files, over_max_buffer};
use crate::cli::{Common, Manual, Relationship, Routing};
use crate::flowfile::{Spill, SpillBuffer};
use crate::import;
use crate::java::regex::Regex;
use crate::stage::{self, Error, Item, Outcome, Output, Plan, Tool};
use crate::text::{Charset, ChunkError, Chunks, lines};
use pattern::{Line, Match, Pattern};

const MANUAL: Manual = Manual {
    name: "routetext",
    summary: "Route lines, or whole FlowFiles, by what they contain",
    description: "Tests each line against each PATTERN, without the white space around it. The \
        lines of one FlowFile that match NAME become one FlowFile in the relationship NAME, which \
        leads to the queue NAME unless --to says otherwise. A line that matches several patterns \
        goes to each. Lines that match none stay in their queue.

        With --mode entire the whole content is tested, and the FlowFile is routed as it is.

        A PATTERN may hold ${...} expressions, which are evaluated once for each FlowFile.",
    examples: r#"
# Print only the errors
$ printf 'INFO up\nERROR disk\n' | routetext errors=ERROR --terminate unmatched |
    flowcat --from errors -P
ERROR disk

# Give the errors of a log a file of their own
$ printf 'INFO up\nERROR disk\nINFO down\n' | routetext errors=ERROR |
    putfile out --from errors --name errors.log | flowcat -P; cat out/errors.log
INFO up
INFO down
ERROR disk

# One FlowFile for each value of the first column
$ printf 'a,1\nb,2\na,3\n' | routetext rows=, --group '(\w+),.*' |
    el-eval --from rows '${RouteText.Group}: ${fileSize} bytes'
a: 8 bytes
b: 4 bytes
"#,
    reads: "Those that the patterns name.",
    writes: "RouteText.Route and RouteText.Group, or with --mode entire RouteOnContent.Route.",
    relationships: &[
        Relationship::new(
            UNMATCHED,
            "What matches nothing, which stays in its queue. Each NAME is a relationship too",
        ),
        Relationship::ORIGINAL,
        Relationship::FAILURE,
    ],
    ..Manual::FILTER
};

const MATCHED: &str = "matched";
const MOST_GROUPS: usize = 100_000;

#[derive(clap::Args)]
#[command(override_usage = "routetext [OPTIONS] NAME=PATTERN... [FILE]...")]
struct Args {
    /// Routes, then files or saved streams [default: standard input]
    ///
    /// A file with '=' in its name needs ./ or / before it.
    #[arg(value_name = "NAME=PATTERN", required = true)]
    words: Vec<OsString>,

    /// Route lines, or the entire FlowFile
    #[arg(long, value_name = "line|entire", default_value = "line", hide_possible_values = true)]
    mode: Mode,

    /// What a PATTERN is; see --help
    #[arg(long = "match", value_name = "HOW", default_value = "contains-regex")]
    #[arg(hide_possible_values = true, long_help = pattern::HELP)]
    matching: Match,

    /// Ignore letter case
    #[arg(long)]
    ignore_case: bool,

    /// Group lines by what this regex captures
    ///
    /// The regex must match the whole line. Lines that it does not match make one more group.
    #[arg(long, value_name = "REGEX", value_parser = Regex::new)]
    group: Option<Regex>,

    /// Have one relationship, matched, for what matches all patterns or any
    #[arg(long, value_name = "all|any", hide_possible_values = true, hide_short_help = true)]
    require: Option<Require>,

    /// Test each line with the white space around it
    #[arg(long, hide_short_help = true)]
    no_trim: bool,

    /// The encoding [default: UTF-8, or by byte order mark]
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    charset: Option<Charset>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Require {
    #[value(alias = "Route to 'matched' if line matches all conditions")]
    All,
    #[value(alias = "Route to 'matched' if lines matches any condition")]
    Any,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, RouteText::new)
}

struct RouteText {
    args: Args,
    patterns: Vec<Pattern>,
    /// The relationships, with `unmatched` last.
    routes: Vec<String>,
    limit: usize,
}

impl RouteText {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let (assignments, files) = assignments_and_files(&args.words)?;
        ensure!(!assignments.is_empty(), "expected NAME=PATTERN, as in errors=ERROR");
        ensure!(args.mode == Mode::Line || args.group.is_none(), "--group needs --mode line");
        ensure!(
            args.group.as_ref().is_none_or(|regex| regex.group_count() > 0),
            r"the regex of --group needs a group in parentheses, as in '(\w+),.*'"
        );
        let (mut patterns, mut routes) = (Vec::new(), Vec::<String>::new());
        for (name, source) in assignments {
            ensure!(
                !MANUAL.relationships.iter().any(|it| it.name == name),
                "the name {name} is taken"
            );
            let name = if args.require.is_some() { MATCHED } else { name };
            let route = routes.iter().position(|other| other == name).unwrap_or_else(|| {
                routes.push(name.to_owned());
                routes.len() - 1
            });
            // As in NiFi's two processors.
            let quotes_results = args.mode == Mode::Entire;
            let pattern =
                Pattern::new(source, route, args.matching, args.ignore_case, quotes_results);
            patterns.push(pattern.with_context(|| name.to_owned())?);
        }
        let mut plan = Plan::reading(files)
            .for_expressions(|name| patterns.iter().any(|it| it.may_read(name)));
        plan.relationships.extend(routes.iter().map(|name| (name.clone(), Routing::OwnQueue)));
        plan.main_relationship = args.require.map(|_| MATCHED);
        routes.push(UNMATCHED.to_owned());
        Ok((RouteText { args, patterns, routes, limit: common.max_buffer }, plan))
    }

    /// Fills `taken` with the routes of `line`.
    fn choose(&self, line: &Line, taken: &mut Vec<usize>) -> Result<(), String> {
        taken.clear();
        let mut misses = 0;
        for pattern in &self.patterns {
            match pattern.matches(line, self.limit)? {
                true if !taken.contains(&pattern.route) => taken.push(pattern.route),
                matches => misses += usize::from(!matches),
            }
        }
        if taken.is_empty() || self.args.require == Some(Require::All) && misses > 0 {
            taken.clear();
            taken.push(self.routes.len() - 1);
        }
        Ok(())
    }

    fn group_of(&self, line: &str) -> Result<Vec<String>, String> {
        let Some(regex) = &self.args.group else { return Ok(Vec::new()) };
        let groups = regex.whole_match(line).map_err(|error| format!("--group: {error}"))?;
        Ok(groups
            .into_iter()
            .flatten()
            .skip(1)
            .map(|it| it.unwrap_or_default().to_owned())
            .collect())
    }

    fn route_entire(&self, item: &Item, out: &mut Output) -> stage::Result<()> {
        item.rewindable()?;
        let mut text = content::text(item, self.args.charset)?;
        let bytes = text.read_all(self.limit)?;
        let bytes =
            bytes.ok_or_else(|| Error::Failed(over_max_buffer("the content", self.limit)))?;
        let (text, mut taken) = (text.encoding.charset.decode_losslessly(&bytes).0, Vec::new());
        self.choose(&Line { tested: &text, whole: &text, number: 1, item }, &mut taken)
            .map_err(Error::Failed)?;
        taken.into_iter().try_for_each(|route| {
            out.set("RouteOnContent.Route", &self.routes[route])?;
            out.send(item, &self.routes[route])
        })
    }

    fn route_lines(&self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let text = content::text_to_rewrite(item, self.args.charset, out)?;
        let (charset, bom) = (text.encoding.charset, text.encoding.bom());
        let mut chunks = Chunks::new(text, None, charset, self.limit, false);
        let (mut spill, mut piles) =
            (Spill::default(), IndexMap::<(usize, Vec<String>), SpillBuffer>::new());
        let (mut spent, mut taken, mut bytes, mut number) = (Vec::new(), Vec::new(), Vec::new(), 0);
        let at_line = |number: u64, cause: String| Error::Failed(format!("line {number}: {cause}"));
        while !chunks.has_ended() {
            let chunk = chunks.read(&mut spent).map_err(|error| match error {
                ChunkError::LineTooLong => {
                    at_line(number + 1, over_max_buffer("the line", self.limit))
                }
                ChunkError::Io(error) => error.into(),
            })?;
            let Some(chunk) = chunk else { continue };
            let (text, reencoder) = charset.decode_losslessly(chunk.bytes());
            for line in lines::split(text.as_bytes()) {
                number += 1;
                let (whole, body) = (&text[line.start..line.next], &text[line.body()]);
                let tested = if self.args.no_trim { body } else { body.trim_matches(|c| c <= ' ') };
                let group = self.choose(&Line { tested, whole, number, item }, &mut taken);
                let group = group
                    .and_then(|()| self.group_of(tested))
                    .map_err(|why| at_line(number, why))?;
                bytes.clear();
                reencoder.encode(whole, &mut bytes).map_err(Error::failed)?;
                for route in &taken {
                    let entry = piles.entry((*route, group.clone()));
                    let is_new = matches!(entry, indexmap::map::Entry::Vacant(_));
                    let pile = entry.or_insert_with(|| spill.start());
                    spill.append(pile, if is_new { &bom } else { &[] })?;
                    spill.append(pile, &bytes)?;
                }
                if piles.len() > MOST_GROUPS {
                    return Err(at_line(
                        number,
                        format!("--group gives more than {MOST_GROUPS} groups"),
                    ));
                }
            }
            drop(text);
            spent.push(chunk);
        }
        for ((route, group), pile) in piles {
            let name = &self.routes[route];
            let own = [("RouteText.Route", name.as_str()), ("RouteText.Group", &group.join(", "))];
            // Part of the child's uuid, so its spelling must never change.
            let selector = format!("routetext {name}\n{}", group.join("\n"));
            out.send_child(item, name, &selector, &own, &spill.finish(pile))?;
        }
        out.set("RouteText.Route", "original")?;
        Ok(if number == 0 { Outcome::Empty } else { Outcome::Replaced })
    }
}

impl Tool for RouteText {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        for pattern in &mut self.patterns {
            pattern.prepare(item, self.limit).map_err(Error::failed)?;
        }
        match self.args.mode {
            Mode::Line => self.route_lines(item, out),
            Mode::Entire => self.route_entire(item, out).map(|()| Outcome::Replaced),
        }
    }
}
