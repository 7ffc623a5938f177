//! `replacetext`: rewrites content by line or as a whole.
//!
//! The `args` become a `strategy`, which for each FlowFile gives an `edit`. That is applied
//! `by_line` or to the `entire` text, and its result gathers in a `draft`.

mod args;
mod by_line;
mod draft;
mod edit;
mod entire;
mod strategy;
mod template;
mod variables;

use std::path::Path;
use std::process::ExitCode;

use crate::stage::{self, Common, Error, Item, Manual, Outcome, Output, Plan, Tool};
use crate::text::{Charset, Marked};
use args::{Args, Lines, Mode};
use edit::Edit;
use strategy::Strategy;

const MANUAL: Manual = Manual {
    name: "replacetext",
    summary: "Search and replace, or add text, as NiFi's ReplaceText does",
    description: r"Works on each line, or with --mode entire on the whole content. Lines end at LF,
        CRLF or CR, and the search does not see that terminator unless --match-eol is given. Bytes
        outside a match are never changed, even if they are not valid in the charset.

        The search is a Java regex. In its replacement $1 is a group, \n, \r and \t are those
        characters, \$ is a dollar sign and \\ a backslash. Every text may hold ${...}
        expressions, whose results are taken literally. In a regex replacement they are evaluated
        for each match, and read the groups as ${'$1'}.",
    examples: r#"
# Replace a word
$ replacetext -s wolf -r fox story.txt
The fox came at night.

# Compute the replacement from a group
$ replacetext -s '(wolf|night)' -r '${"$1":toUpper()}' story.txt
The WOLF came at NIGHT.

# Put the file's name before each line
$ replacetext --prepend '${filename}: ' story.txt
story.txt: The wolf came at night.

# Drop a header line, terminator and all
$ printf 'id\n1\n2\n' | replacetext --lines first --match-eol -s '(?s).+' -r ''
1
2
"#,
    reads: "Those that its expressions name, or that the content names under \
        substitute-variables.",
    ..Manual::FILTER
};

pub fn main() -> ExitCode {
    stage::run(&MANUAL, ReplaceText::new)
}

struct ReplaceText {
    strategy: Strategy,
    settings: Settings,
    charset: Option<Charset>,
    /// A UTF-8 byte order mark is kept out of the text, where it would defeat `^`.
    hides_mark: bool,
}

#[derive(Clone, Copy)]
struct Settings {
    mode: Mode,
    lines: Lines,
    match_eol: bool,
    in_place: bool,
    max_buffer: usize,
}

impl Settings {
    /// NiFi's buffer size bounds only the content, so a small one must leave room for new text.
    fn longest_result(self) -> usize {
        self.max_buffer.max(64 << 10)
    }
}

impl ReplaceText {
    fn new(args: Args, common: &Common) -> anyhow::Result<(Self, Plan)> {
        if let (None, Some(first)) = (&args.search, args.files.first()) {
            anyhow::ensure!(
                !first.starts_with("s") || first.iter().count() < 2 || Path::new("s").exists(),
                "{} is no file; sed's s/OLD/NEW/ is written -s OLD -r NEW",
                first.display()
            );
        }
        let strategy = Strategy::new(&args)?;
        let Args { files, mode, lines, match_eol, charset, in_place, .. } = args;
        let plan = Plan { in_place, warnings: strategy.warnings(), ..Plan::reading(files) }
            .for_expressions(|name| strategy.may_read(name));
        let settings = Settings { mode, lines, match_eol, in_place, max_buffer: common.max_buffer };
        let hides_mark = !match_eol && !strategy.seeks_mark();
        Ok((ReplaceText { strategy, settings, charset, hides_mark }, plan))
    }
}

impl Tool for ReplaceText {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let settings = self.settings;
        let edit = self.strategy.edit_for(item, settings)?;
        // Nothing may be put before a byte order mark.
        let mut text = Marked::open(
            item.open(),
            self.charset,
            self.hides_mark || matches!(edit, Edit::Wrap(..)),
        )?;
        let size = item.known_size().map(|size| size - text.mark.len() as u64);
        out.write(&text.mark)?;
        let has_result = settings.mode == Mode::Entire || size != Some(0);
        if text.charset.needs_mark() && has_result {
            out.write(&encode("\u{FEFF}", text.charset)?)?;
        }
        match settings.mode {
            Mode::Line => by_line::rewrite(text, size, &edit, settings, out)?,
            Mode::Entire => entire::rewrite(&mut text, size, &edit, settings, out)?,
        }
        Ok(Outcome::Rewritten)
    }
}

fn encode(text: &str, charset: Charset) -> stage::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    charset.encode(text, &mut bytes).map_err(draft::unencodable)?;
    Ok(bytes)
}

/// Says where a failure happened, given the number of lines before it.
fn after_lines(count: u64, error: Error) -> Error {
    match error {
        Error::Failed(reason) => Error::Failed(format!("line {}: {reason}", count + 1)),
        other => other,
    }
}
