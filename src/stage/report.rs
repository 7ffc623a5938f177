//! Everything that a command says on standard error.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::values::show_count;

/// Past this many complaints in one period, the rest are only counted.
const FLOOD: u32 = 20;
const FLOOD_PERIOD: Duration = Duration::from_secs(60);

pub struct Report {
    command: &'static str,
    pub verbose: bool,
    progress: Option<ProgressBar>,
    period_start: Instant,
    shown: u32,
    unshown: u64,
}

impl Report {
    pub fn new(command: &'static str, verbose: bool) -> Self {
        Report {
            command,
            verbose,
            progress: None,
            period_start: Instant::now(),
            shown: 0,
            unshown: 0,
        }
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

    pub fn progress(&self) -> Option<&ProgressBar> {
        self.progress.as_ref()
    }

    pub fn narrator(&self) -> impl Fn(&str) + Send + Sync + use<> {
        let (command, verbose, bar) = (self.command, self.verbose, self.progress.clone());
        move |news| {
            let news = printable(news);
            match &bar {
                Some(bar) if verbose => bar.suspend(|| say_lines(command, &news)),
                Some(bar) => bar.set_message(news.into_owned()),
                None if verbose => say_lines(command, &news),
                None => {}
            }
        }
    }

    /// One line, always shown.
    pub fn say(&self, message: impl Display) {
        self.say_block(&printable(&message.to_string()));
    }

    /// Lines that are already safe for a terminal.
    pub fn say_block(&self, lines: &str) {
        match &self.progress {
            Some(bar) => bar.suspend(|| say_lines(self.command, lines)),
            None => say_lines(self.command, lines),
        }
    }

    /// One line about bad input, unless there has been a flood of them.
    pub fn complain(&mut self, message: impl Display) {
        if self.period_start.elapsed() > FLOOD_PERIOD {
            self.close_period();
        }
        if self.shown < FLOOD || self.verbose {
            self.shown = self.shown.saturating_add(1);
            self.say(message);
        } else {
            self.unshown += 1;
        }
    }

    pub fn close(&mut self) {
        if let Some(bar) = self.progress.take() {
            bar.finish_and_clear();
        }
        self.close_period();
    }

    fn close_period(&mut self) {
        if self.unshown > 0 {
            self.say(format_args!(
                "and {}; -v shows all",
                show_count(self.unshown, "more message")
            ));
        }
        (self.period_start, self.shown, self.unshown) = (Instant::now(), 0, 0);
    }
}

/// Writes in one piece, because the stages of a pipeline share standard error.
pub fn say_lines(command: &str, text: &str) {
    let lines: Vec<_> = text.trim_end().split('\n').map(printable).collect();
    // With standard error gone there is nowhere left to complain.
    let _ = io::stderr().write_all(format!("{command}: {}\n", lines.join("\n")).as_bytes());
}

/// Spells out the characters with which data could steer a terminal or forge a log line.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if steers(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    Cow::Owned(safe)
}
