//! The flags. Each choice also takes NiFi's spelling.

use std::path::PathBuf;

use clap::ValueEnum;

use crate::text::Charset;
pub use crate::tools::shared::content::Mode;

#[derive(clap::Args)]
pub struct Args {
    /// Files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    pub files: Vec<PathBuf>,

    /// A Java regex to find, or text with --strategy literal
    ///
    /// Without it, the regex is NiFi's (?s)(^.*$).
    #[arg(short, long, value_name = "REGEX")]
    pub search: Option<String>,

    /// What to put in its place; may hold $1 and ${...}
    ///
    /// Without it, a regex is replaced by its first group.
    #[arg(short, long, value_name = "TEXT")]
    pub replacement: Option<String>,

    /// Put this before each line, or before the entire text
    #[arg(long, value_name = "TEXT")]
    pub prepend: Option<String>,

    /// Put this after each line, or after the entire text
    #[arg(long, value_name = "TEXT")]
    pub append: Option<String>,

    /// regex, literal, prepend, append, surround, always or substitute-variables
    ///
    /// Without it the strategy is regex, or what --prepend and --append imply. regex and literal
    /// replace each match. prepend, append and surround add text. always replaces everything but
    /// a line's terminator. substitute-variables replaces each ${name} in the content by that
    /// attribute.
    #[arg(long, value_name = "NAME", hide_possible_values = true)]
    pub strategy: Option<StrategyName>,

    /// Work by line or on the entire text
    #[arg(long, value_name = "line|entire", default_value = "line", hide_possible_values = true)]
    pub mode: Mode,

    /// all, first, last, except-first or except-last
    #[arg(long, value_name = "WHICH", default_value = "all", hide_possible_values = true)]
    pub lines: Lines,

    /// Let the search see line ends, as NiFi does
    #[arg(long)]
    pub match_eol: bool,

    /// The encoding [default: UTF-8, or by byte order mark]
    #[arg(long, value_name = "NAME")]
    pub charset: Option<Charset>,

    /// Replace each FILE by its result
    ///
    /// The file is replaced atomically and keeps its mode and owner. A symbolic link is followed.
    /// After any failure the file is as it was.
    #[arg(short, long, requires = "files")]
    pub in_place: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum StrategyName {
    #[value(alias = "Regex Replace")]
    Regex,
    #[value(alias = "Literal Replace")]
    Literal,
    Prepend,
    Append,
    Surround,
    #[value(alias = "Always Replace")]
    Always,
    #[value(alias = "Substitute Variables")]
    SubstituteVariables,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Lines {
    All,
    #[value(alias = "First-Line")]
    First,
    #[value(alias = "Last-Line")]
    Last,
    #[value(alias = "Except-First-Line")]
    ExceptFirst,
    #[value(alias = "Except-Last-Line")]
    ExceptLast,
}
