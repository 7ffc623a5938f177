//! `replacetext`: rewrites content by line or as a whole.
//!
//! The `args` become a `strategy`, which for each FlowFile gives an `edit`. That is applied
//! `by_line` or to the `entire` text, and its result gathers in a `draft`.

mod args;
mod by_line;
mod draft;
mod edit;
mod entire;
mod nifi;
mod strategy;
mod template;
mod variables;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use crate::cli::{Common, Manual};
use crate::import;
use crate::stage::{self, Error, Framing, Item, Outcome, Output, Plan, Tool};
use crate::text::{BOM, Charset, Encoding};
use crate::tools::shared::content;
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
        for each match, and read the groups as ${'$1'}, or a named one as ${name} unless an attribute
        has that name. On plain input, a name that is not set fails the file.",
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

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, ReplaceText::new)
}

struct ReplaceText {
    strategy: Strategy,
    settings: Settings,
    charset: Option<Charset>,
    /// A UTF-8 byte order mark is part of the text. Usually it is kept out, since it would defeat `^`.
    sees_bom: bool,
    /// Over all the input that was read line by line.
    totals: by_line::Totals,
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
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        if let (None, Some(first)) = (&args.search, args.files.first()) {
            anyhow::ensure!(
                !first.starts_with("s") || first.iter().count() < 2 || Path::new("s").exists(),
                "{} is not a file; sed's s/OLD/NEW/ is written -s OLD -r NEW",
                first.display()
            );
        }
        let strategy = Strategy::new(&args)?;
        let Args { files, mode, lines, match_eol, charset, in_place, .. } = args;
        let framing = if in_place { Framing::InPlace } else { Framing::AsInput };
        let plan = Plan { framing, ..Plan::reading(files) }
            .for_expressions(|name| strategy.may_read(name));
        let settings = Settings { mode, lines, match_eol, in_place, max_buffer: common.max_buffer };
        let sees_bom = match_eol || strategy.seeks_bom();
        let totals = by_line::Totals::default();
        Ok((ReplaceText { strategy, settings, charset, sees_bom, totals }, plan))
    }
}

impl Tool for ReplaceText {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let settings = self.settings;
        let is_unattended = out.is_framed() || settings.in_place;
        if let Some(doubt) = self.strategy.group_behind_attribute(item, is_unattended)? {
            out.report().warn(item.name(), doubt);
        }
        let edit = self.strategy.edit_for(item, settings)?;
        let mut text = match (&edit, settings.mode) {
            // What is thrown away unread may as well be binary.
            (Edit::Always(_), Mode::Entire) if !settings.in_place => {
                content::raw_text(item, self.charset)?
            }
            _ => content::text_to_rewrite(item, self.charset, out)?,
        };
        let Encoding { charset, has_bom } = text.encoding;
        // Nothing may be put before a byte order mark.
        if has_bom && charset == Charset::UTF_8 && self.sees_bom && !matches!(edit, Edit::Wrap(..))
        {
            text = text.with_bom_put_back()?;
        } else if has_bom
            || charset.needs_bom() && (settings.mode == Mode::Entire || text.size != Some(0))
        {
            out.write_all(&encode(BOM, charset)?)?;
        }
        match settings.mode {
            Mode::Line => by_line::rewrite(text, &edit, settings, &mut self.totals, out)?,
            Mode::Entire => entire::rewrite(text, &edit, settings, out)?,
        }
        Ok(Outcome::Rewritten)
    }

    fn finish(&mut self, out: &mut Output) -> anyhow::Result<()> {
        if self.totals.line_ends > 0 && !self.totals.has_edits && self.strategy.spans_lines() {
            out.report().say("warning: nothing matched, and each line was searched alone; to match across lines, give --mode entire");
        }
        Ok(())
    }
}

fn encode(text: &str, charset: Charset) -> stage::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    charset.encode(text, &mut bytes).map_err(draft::unencodable)?;
    Ok(bytes)
}

/// Says where a failure happened, given the number of lines before it.
fn after_lines(count: u64, error: Error) -> Error {
    error.reworded(|reason| format!("line {}: {reason}", count + 1))
}
