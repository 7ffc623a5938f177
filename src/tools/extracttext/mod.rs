//! `extracttext`: puts what regexes find in the content into attributes.

mod nifi;

use std::ffi::OsString;
use std::num::NonZero;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::shared::content;
use super::shared::unmatched::{self, UNMATCHED};
use crate::cli::values::{assignments_and_files, over_max_buffer};
use crate::cli::{Common, Manual, Relationship};
use crate::flowfile::check_settable;
use crate::import;
use crate::java::regex::{Groups, Regex};
use crate::stage::{self, Error, Framing, Item, Outcome, Output, Plan, Tool};
use crate::text::{Charset, Reencoder};

const MANUAL: Manual = Manual {
    name: "extracttext",
    summary: "Put what regexes find in the content into attributes",
    description: r"Searches the whole content, within --max-buffer, for each Java REGEX. The first
        match sets NAME.0 to all of it, NAME.1, NAME.2 and so on to its groups, and NAME to group 1.
        A group that is empty or took no part sets nothing. The FlowFile goes on as a frame, with
        its content unchanged. It is unmatched if nothing was set.

        NiFi's switches go at the start of the regex: (?i) ignores case, (?s) is DOTALL, (?m)
        multiline, (?d) Unix lines, (?u) Unicode case folding, (?U) Unicode classes, and (?x)
        permits comments. \Q makes the rest literal.",
    examples: r#"
# Read a word into an attribute
$ extracttext 'who=The (\w+)' story.txt | el-eval '${who}'
wolf

# Take a log line apart by named groups
$ echo '2031-05-04 WARN disk is full' |
    extracttext --named-groups 'log=(?<day>\S+) (?<level>\S+)' |
    el-eval '${log.level} on ${log.day}'
WARN on 2031-05-04
"#,
    writes: "Each NAME, and NAME.N or NAME.GROUP.",
    relationships: &[
        Relationship::new("matched", "Where an attribute was set"),
        Relationship::new(UNMATCHED, "The rest"),
        Relationship::FAILURE,
    ],
    idle_flags: &["framed", "plain"],
    ..Manual::FILTER
};

#[derive(clap::Args)]
#[command(override_usage = "extracttext [OPTIONS] NAME=REGEX... [FILE]...")]
struct Args {
    /// Attributes to set, then files or saved streams [default: standard input]
    ///
    /// A file with '=' in its name needs ./ or / before it.
    #[arg(value_name = "NAME=REGEX", required = true)]
    words: Vec<OsString>,

    /// Take every match, and number the groups on
    ///
    /// With two groups the second match sets NAME.3 and NAME.4, or with --named-groups
    /// NAME.GROUP.1. Without groups, NAME.0 is the last match.
    #[arg(long)]
    repeat: bool,

    /// Set NAME.GROUP for each named group, and NAME to the match
    #[arg(long)]
    named_groups: bool,

    /// Do not keep the whole match
    #[arg(long)]
    no_group_zero: bool,

    /// Cut values to N characters
    ///
    /// They are counted as Java does, in UTF-16 units.
    #[arg(long, value_name = "N")]
    max_group_length: Option<NonZero<usize>>,

    /// The encoding [default: UTF-8, or by byte order mark]
    #[arg(long, value_name = "NAME")]
    charset: Option<Charset>,

    /// Keep unmatched FlowFiles in this folder, rather than pass them on
    #[arg(long, value_name = "DIR")]
    unmatched: Option<PathBuf>,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, ExtractText::new)
}

struct ExtractText {
    patterns: Vec<(String, Regex)>,
    args: Args,
    limit: usize,
}

impl ExtractText {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let (assignments, files) = assignments_and_files(&args.words)?;
        ensure!(!assignments.is_empty(), r"expected NAME=REGEX, as in 'order=Order (\d+)'");
        let patterns = assignments.into_iter().map(|(name, source)| {
            check_settable(name).and(check_settable(&format!("{name}.queue")))?;
            Ok((name.to_owned(), compile(source, &args).with_context(|| name.to_owned())?))
        });
        let patterns = patterns.collect::<anyhow::Result<_>>()?;
        let plan = Plan { framing: Framing::AlwaysFramed, ..Plan::reading(files) };
        let plan = unmatched::plan_for(plan, args.unmatched.as_deref());
        Ok((ExtractText { patterns, args, limit: common.max_buffer }, plan))
    }

    fn read(&self, item: &Item) -> stage::Result<(Vec<u8>, Charset)> {
        let mut text = content::text(item, self.args.charset)?;
        let bytes = text.read_all(self.limit)?.ok_or_else(|| {
            Error::Failed(
                over_max_buffer("the content", self.limit) + ", or put splittext -F first",
            )
        })?;
        Ok((bytes, text.encoding.charset))
    }
}

fn compile(source: &str, args: &Args) -> anyhow::Result<Regex> {
    let regex = Regex::new(source)?;
    let groups = regex.group_count();
    ensure!(groups > 0 || !args.no_group_zero, "with --no-group-zero the regex needs a group");
    ensure!(
        !args.named_groups || (1..=groups).all(|group| regex.group_name(group).is_some()),
        "with --named-groups each group needs a name, as in (?<day>...), or must be (?:...)"
    );
    Ok(regex)
}

impl Tool for ExtractText {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let (bytes, charset) = self.read(item)?;
        let (text, reencoder) = charset.decode_losslessly(&bytes);
        let args = &self.args;
        let mut found = Findings { args, out, charset, reencoder, has_set: false };
        for (name, regex) in &self.patterns {
            found.search(name, regex, &text)?;
        }
        if found.has_set {
            Ok(Outcome::Passed)
        } else {
            unmatched::send(item, args.unmatched.as_deref(), out)
        }
    }
}

/// Turns the matches in one FlowFile into attributes.
struct Findings<'a> {
    args: &'a Args,
    out: &'a mut Output,
    charset: Charset,
    reencoder: Reencoder,
    has_set: bool,
}

impl Findings<'_> {
    fn search(&mut self, name: &str, regex: &Regex, text: &str) -> stage::Result<()> {
        let (mut matches, mut last_whole) = (regex.matches(text), None);
        for ordinal in 0..if self.args.repeat { usize::MAX } else { 1 } {
            let next = matches.next_match().map_err(|why| Error::Failed(format!("{name}: {why}")));
            let Some(groups) = next? else { break };
            if regex.group_count() == 0 && !self.args.named_groups {
                last_whole = groups.get(0).filter(|whole| !whole.is_empty()).or(last_whole);
            } else if self.args.named_groups {
                self.take_named(name, regex, groups, ordinal)?;
            } else {
                self.take_numbered(name, regex, groups, ordinal)?;
            }
        }
        self.set_cut(&format!("{name}.0"), last_whole)
    }

    fn take_numbered(
        &mut self,
        name: &str,
        regex: &Regex,
        groups: Groups,
        ordinal: usize,
    ) -> stage::Result<()> {
        let first = usize::from(ordinal > 0 || self.args.no_group_zero);
        for group in first..=regex.group_count() {
            let number = ordinal * regex.group_count() + group;
            self.set_cut(&format!("{name}.{number}"), groups.get(group))?;
            if number == 1 {
                self.set_cut(name, groups.get(group))?;
            }
        }
        Ok(())
    }

    fn take_named(
        &mut self,
        name: &str,
        regex: &Regex,
        groups: Groups,
        ordinal: usize,
    ) -> stage::Result<()> {
        let suffix = if ordinal == 0 { String::new() } else { format!(".{ordinal}") };
        for group in 1..=regex.group_count() {
            let group_name = regex.group_name(group).unwrap_or_default();
            self.set_cut(&format!("{name}.{group_name}{suffix}"), groups.get(group))?;
        }
        if ordinal == 0 && !self.args.no_group_zero {
            self.set(name, groups.get(0).unwrap_or_default())?;
        }
        Ok(())
    }

    fn set_cut(&mut self, name: &str, value: Option<&str>) -> stage::Result<()> {
        let value = value.unwrap_or_default();
        let Some(longest) = self.args.max_group_length else { return self.set(name, value) };
        let mut units = 0;
        let cut = value.find(|c: char| {
            units += c.len_utf16();
            units > longest.get()
        });
        self.set(name, &value[..cut.unwrap_or(value.len())])
    }

    fn set(&mut self, name: &str, value: &str) -> stage::Result<()> {
        if value.chars().any(|c| self.reencoder.is_stand_in(c)) {
            return Err(Error::failed(format_args!(
                "{name}: the match is not valid {}; name the right --charset, such as windows-1252",
                self.charset
            )));
        }
        self.has_set |= !value.is_empty();
        if value.is_empty() { Ok(()) } else { self.out.set(name, value) }
    }
}
