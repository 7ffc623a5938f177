//! The account of a translation: what became of each processor, and what was not honoured.

use std::fmt;

use crate::cli::printable;
use crate::cli::values::show_count;

#[derive(Default)]
pub struct Account {
    entries: Vec<Entry>,
}

struct Entry {
    label: String,
    verdict: Verdict,
    notes: Vec<String>,
}

pub(super) enum Verdict {
    /// To these commands, which may be none.
    Translated(Vec<String>),
    /// A person has to write this function.
    ToFillIn(String),
    /// No FlowFile would reach it in NiFi either.
    LeftOut(&'static str),
    /// For what is not a processor, and so is not counted.
    Other(&'static str),
}

impl Account {
    pub(super) fn enter(&mut self, label: String, verdict: Verdict, notes: Vec<String>) {
        self.entries.push(Entry { label, verdict, notes });
    }

    /// Adds a line that is about no processor's translation.
    pub(super) fn add(&mut self, label: &str, text: &'static str) {
        self.enter(label.to_owned(), Verdict::Other(text), Vec::new());
    }

    fn count(&self, test: impl Fn(&Verdict) -> bool) -> u64 {
        self.entries.iter().filter(|entry| test(&entry.verdict)).count() as u64
    }

    /// Whether the script can run as it is, and then does something.
    pub fn is_complete(&self) -> bool {
        self.count(|it| matches!(it, Verdict::ToFillIn(_))) == 0
            && self.count(|it| matches!(it, Verdict::Translated(_))) > 0
    }
}

impl fmt::Display for Account {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut line = |text: String| writeln!(f, "{}", printable(&text));
        for Entry { label, verdict, notes } in &self.entries {
            line(match verdict {
                Verdict::Translated(commands) if commands.is_empty() => {
                    format!("{label}: translated, and needs no command")
                }
                Verdict::Translated(commands) => {
                    format!("{label}: translated to {}", commands.join(" | "))
                }
                Verdict::ToFillIn(function) => {
                    format!("{label}: not translated; fill in the function {function}")
                }
                Verdict::LeftOut(reason) => format!("{label}: left out, since {reason}"),
                Verdict::Other(how) => format!("{label}: {how}"),
            })?;
            notes.iter().try_for_each(|note| line(format!("  {note}")))?;
        }
        let counts = [
            (self.count(|it| matches!(it, Verdict::Translated(_))), "translated"),
            (self.count(|it| matches!(it, Verdict::ToFillIn(_))), "to fill in"),
            (self.count(|it| matches!(it, Verdict::LeftOut(_))), "left out"),
        ];
        let total = show_count(counts.iter().map(|(count, _)| count).sum(), "processor");
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts.map(|(count, what)| format!("{count} {what}")).collect();
        line(format!("{total}: {}", counts.join(", ")))
    }
}
