//! What a row looks like, for telling titles, headers and data apart.

use std::collections::HashSet;

use super::row::Row;

/// What people write in a column of figures for a value that they lack.
const PLACEHOLDERS: [&str; 12] =
    ["n/a", "#n/a", "na", "nan", "null", "\\n", "none", "unknown", "missing", "tbd", "-", "?"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Empty,
    Placeholder,
    /// A number, date or time.
    Figure,
    Word,
}

pub struct Shape {
    pub line: u64,
    pub kinds: Vec<Kind>,
    pub filled: usize,
    /// The number of cells up to the last filled one.
    pub reach: usize,
    /// Distinct words, with no gaps but at the ends.
    pub could_be_names: bool,
    /// It begins like `# Exported` or `Source: CRM`.
    pub is_note: bool,
    /// It begins as names in a program do, and titles do not: `id`, `#id` or with no name at all.
    pub is_lower_case: bool,
    /// The first cell has several words.
    pub has_space: bool,
    /// A space follows each separator, as it follows the commas of a sentence.
    pub is_spaced: bool,
    pub has_year: bool,
    /// It has a figure other than a year.
    pub has_data: bool,
    pub follows_blank: bool,
}

impl Shape {
    pub fn of(row: &Row, follows_blank: bool) -> Self {
        let kinds: Vec<Kind> = row.values().map(|value| Kind::of(&value)).collect();
        let filled = kinds.iter().filter(|&&kind| kind != Kind::Empty).count();
        let inner = kinds.iter().skip(usize::from(kinds[0] == Kind::Empty));
        let could_be_names = inner.take(filled).all(|&kind| kind == Kind::Word) && {
            let mut seen = HashSet::new();
            row.values().all(|value| value.trim().is_empty() || seen.insert(value))
        };
        let lead = row.value(row.cells[0]);
        let lead = lead.trim();
        let is_comment = lead.len() > 1 && lead.starts_with('#') || lead.starts_with("//");
        let is_label = lead.ends_with(':') || lead.contains(": ");
        let initial = lead.trim_start_matches('#').chars().next();
        Self {
            line: row.line(),
            kinds,
            filled,
            reach: row.filled_width(),
            could_be_names,
            is_note: is_comment || is_label,
            is_lower_case: !is_label && initial.is_none_or(char::is_lowercase),
            has_space: lead.contains(' '),
            is_spaced: row.values().skip(1).all(|value| value.starts_with(' ')),
            has_year: row
                .source()
                .split(|character: char| !character.is_ascii_digit())
                .any(is_year),
            has_data: row.values().any(|value| is_data(&value)),
            follows_blank,
        }
    }

    pub fn has_figure(&self) -> bool {
        self.kinds.contains(&Kind::Figure)
    }
}

impl Kind {
    fn of(value: &str) -> Self {
        let value = value.trim();
        let is_figure_part = |byte: u8| byte.is_ascii_digit() || b"+-.,:/%$ TZ".contains(&byte);
        if value.is_empty() {
            Self::Empty
        } else if value.bytes().all(is_figure_part)
            && value.bytes().any(|byte| byte.is_ascii_digit())
            && !value.starts_with(['T', 'Z'])
        {
            Self::Figure
        } else if PLACEHOLDERS.iter().any(|word| word.eq_ignore_ascii_case(value)) {
            Self::Placeholder
        } else {
            Self::Word
        }
    }
}

/// Whether a cell is a figure that would not head a column, as a year may.
pub fn is_data(value: &str) -> bool {
    Kind::of(value) == Kind::Figure && !is_year(value.trim())
}

fn is_year(text: &str) -> bool {
    text.parse().is_ok_and(|year: u16| (1900..2100).contains(&year))
}
