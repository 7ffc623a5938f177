//! Everything that a command says on standard error.

use std::borrow::Cow;
use std::fmt::{self, Display};
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::values::show_count;

/// In one period, this many different notices are shown, and this many that are like one before.
const MOST_SHOWN: usize = 20;
const MOST_SHOWN_PER_GROUP: usize = 5;
const PERIOD: Duration = Duration::from_secs(60);

pub struct Report {
    command: &'static str,
    is_verbose: bool,
    progress: Option<ProgressBar>,
    period_start: Instant,
    groups: Vec<Group>,
    shown_repeats: usize,
    ungrouped: u64,
    failures: u64,
}

/// What a message is about. Similar messages about one file are summarised.
pub struct Subject {
    pub file: String,
    /// Which piece of a split it is.
    pub fragment: Option<String>,
}

impl<T: Into<String>> From<T> for Subject {
    fn from(file: T) -> Self {
        Subject { file: file.into(), fragment: None }
    }
}

impl Display for Subject {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.file)?;
        self.fragment.iter().try_for_each(|index| write!(f, " (fragment {index})"))
    }
}

/// Notices about one file with one cause.
struct Group {
    file: String,
    /// The cause without its numbers and quotations.
    pattern: String,
    /// Those that have been shown.
    causes: Vec<String>,
    unshown: u64,
}

impl Report {
    pub fn new(command: &'static str, is_verbose: bool) -> Self {
        Report {
            command,
            is_verbose,
            progress: None,
            period_start: Instant::now(),
            groups: Vec::new(),
            shown_repeats: 0,
            ungrouped: 0,
            failures: 0,
        }
    }

    #[inline]
    pub fn is_verbose(&self) -> bool {
        self.is_verbose
    }

    /// Starts a bar over `total` bytes of input, or a spinner where that is unknown.
    pub fn start_progress(&mut self, total: Option<u64>) {
        if !io::stderr().is_terminal() {
            return;
        }
        let (bar, template) = match total {
            Some(total) => {
                (ProgressBar::new(total), "{prefix} {bar:24} {bytes}/{total_bytes} {wide_msg}")
            }
            None => (ProgressBar::new_spinner(), "{prefix} {spinner} {bytes} {wide_msg}"),
        };
        bar.set_style(ProgressStyle::with_template(template).expect("a valid template"));
        bar.set_prefix(self.command);
        bar.enable_steady_tick(Duration::from_millis(200));
        self.progress = Some(bar);
    }

    /// The bar, if one is drawn.
    pub fn progress(&self) -> Option<&ProgressBar> {
        self.progress.as_ref()
    }

    /// A way for other threads to say why the run is waiting: beside the bar, and under `-v`.
    pub fn status_line(&self) -> impl Fn(&str) + Send + Sync + use<> {
        let (command, verbose, bar) = (self.command, self.is_verbose, self.progress.clone());
        move |status| {
            let status = printable(status);
            match &bar {
                Some(bar) if verbose => bar.suspend(|| say_lines(command, &status)),
                Some(bar) => bar.set_message(status.into_owned()),
                None if verbose => say_lines(command, &status),
                None => {}
            }
        }
    }

    /// One line, always shown.
    pub fn say(&self, message: impl Display) {
        self.say_block(&printable(&message.to_string()));
    }

    /// One line, under `-v`.
    pub fn log(&self, message: impl Display) {
        if self.is_verbose {
            self.say(message);
        }
    }

    /// Lines that are already safe for a terminal.
    pub fn say_block(&self, lines: &str) {
        match &self.progress {
            Some(bar) => bar.suspend(|| say_lines(self.command, lines)),
            None => say_lines(self.command, lines),
        }
    }

    /// One line about the input, unless there has been a flood like it.
    pub fn notice(&mut self, subject: impl Into<Subject>, message: impl Display) {
        let (subject, message) = (subject.into(), message.to_string());
        if self.period_start.elapsed() > PERIOD {
            self.close_period();
        }
        if self.is_verbose || self.admits(&subject.file, &message) {
            let colon = if subject.file.is_empty() { "" } else { ": " };
            self.say(format_args!("{subject}{colon}{message}"));
        }
    }

    /// A [`notice`](Self::notice) of something that may be a mistake.
    pub fn warn(&mut self, subject: impl Into<Subject>, message: impl Display) {
        self.notice(subject, format_args!("warning: {message}"));
    }

    /// A [`notice`](Self::notice) that makes the exit status 1. A FlowFile is failed by returning
    /// an error instead, so that it is kept and its source learns of it.
    pub fn fail(&mut self, subject: impl Into<Subject>, cause: impl Display) {
        self.failures += 1;
        self.notice(subject, cause);
    }

    pub fn failures(&self) -> u64 {
        self.failures
    }

    fn admits(&mut self, file: &str, cause: &str) -> bool {
        let pattern = pattern_of(cause);
        let is_alike = |group: &&mut Group| group.file == file && group.pattern == pattern;
        let Some(group) = self.groups.iter_mut().find(is_alike) else {
            let has_room = self.groups.len() < MOST_SHOWN;
            if has_room {
                let (file, causes) = (file.to_owned(), vec![cause.to_owned()]);
                self.groups.push(Group { file, pattern, causes, unshown: 0 });
            }
            self.ungrouped += u64::from(!has_room);
            return has_room;
        };
        let is_shown = group.causes.iter().all(|shown| shown != cause)
            && group.causes.len() < MOST_SHOWN_PER_GROUP
            && self.shown_repeats < MOST_SHOWN;
        group.causes.extend(is_shown.then(|| cause.to_owned()));
        group.unshown += u64::from(!is_shown);
        self.shown_repeats += usize::from(is_shown);
        is_shown
    }

    pub fn close(&mut self) {
        if let Some(bar) = self.progress.take() {
            bar.finish_and_clear();
        }
        self.close_period();
    }

    fn close_period(&mut self) {
        let more = |count| show_count(count, "more message");
        for Group { file, causes, unshown, .. } in std::mem::take(&mut self.groups) {
            if unshown > 0 {
                let start: String = causes[0].chars().take(40).collect();
                let cut = if start.len() < causes[0].len() { "..." } else { "" };
                self.say(format_args!(
                    "{file}: and {} like \"{start}{cut}\"; -v shows all",
                    more(unshown)
                ));
            }
        }
        if self.ungrouped > 0 {
            self.say(format_args!("and {}; -v shows all", more(self.ungrouped)));
        }
        (self.period_start, self.shown_repeats, self.ungrouped) = (Instant::now(), 0, 0);
    }
}

fn pattern_of(cause: &str) -> String {
    let unquoted = cause.split(['\'', '"', '[', ']']).step_by(2);
    unquoted.flat_map(str::chars).filter(|c| !c.is_ascii_digit()).collect()
}

/// Writes in one piece, because the stages of a pipeline share standard error.
pub fn say_lines(command: &str, text: &str) {
    let lines: Vec<_> = text.trim_end().split('\n').map(printable).collect();
    // With standard error gone there is nowhere left to complain.
    let _ = io::stderr().write_all(format!("{command}: {}\n", lines.join("\n")).as_bytes());
}

/// Whether data could steer a terminal or forge a log line with this character.
pub fn is_unprintable(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Spells out the characters that are not printable.
pub fn printable(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unprintable) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if is_unprintable(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    Cow::Owned(safe)
}
