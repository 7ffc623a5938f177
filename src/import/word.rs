//! One word of a shell command, and the only place where text from a flow is quoted.

use std::collections::HashSet;
use std::fmt::{self, Write};

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Word(Vec<Piece>);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Piece {
    /// Never empty, and never two in a row.
    Text(String),
    /// A variable of the script, which the shell expands.
    Variable(String),
    /// A variable that the command reads from its environment. It adds nothing to the word.
    Exported(String),
    /// What a command prints.
    Output(Vec<Word>),
}

/// shellcheck takes these for mistakes where they stand bare.
const RESERVED: [&str; 7] = ["do", "done", "elif", "else", "esac", "fi", "then"];

impl Word {
    pub fn variable(name: &str) -> Self {
        Word(vec![Piece::Variable(name.to_owned())])
    }

    /// Adds nothing to a word, but has the script export the variable.
    pub fn exported(name: &str) -> Self {
        Word(vec![Piece::Exported(name.to_owned())])
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.0
    }

    fn push(&mut self, piece: Piece) {
        match (self.0.last_mut(), piece) {
            (_, Piece::Text(text)) if text.is_empty() => {}
            (Some(Piece::Text(last)), Piece::Text(text)) => last.push_str(&text),
            (_, piece) => self.0.push(piece),
        }
    }

    pub fn append(&mut self, more: impl Into<Word>) {
        more.into().0.into_iter().for_each(|piece| self.push(piece));
    }

    pub fn then(mut self, more: impl Into<Word>) -> Self {
        self.append(more);
        self
    }

    /// The word, if it is only text.
    pub fn as_text(&self) -> Option<&str> {
        match &self.0[..] {
            [] => Some(""),
            [Piece::Text(text)] => Some(text),
            _ => None,
        }
    }

    /// Whether its text, apart from any variables, has `part` in it.
    pub fn holds(&self, part: &str) -> bool {
        self.0.iter().any(|piece| matches!(piece, Piece::Text(text) if text.contains(part)))
    }

    /// The text before the first variable.
    pub fn start(&self) -> &str {
        let first = self.0.iter().find(|it| !matches!(it, Piece::Exported(_)));
        if let Some(Piece::Text(text)) = first { text } else { "" }
    }

    /// The variables that it needs, each with whether it must be exported.
    pub fn variables(&self) -> Vec<(&str, bool)> {
        let needed = self.0.iter().flat_map(|piece| match piece {
            Piece::Text(_) => Vec::new(),
            Piece::Variable(name) => vec![(name.as_str(), false)],
            Piece::Exported(name) => vec![(name.as_str(), true)],
            Piece::Output(words) => words.iter().flat_map(Word::variables).collect(),
        });
        needed.collect()
    }

    fn write_double_quoted(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_char('"')?;
        let shown: Vec<_> = self.0.iter().filter(|it| !matches!(it, Piece::Exported(_))).collect();
        for (at, piece) in shown.iter().enumerate() {
            match piece {
                Piece::Text(text) => text.chars().try_for_each(|c| match c {
                    '$' | '`' | '"' | '\\' => write!(f, "\\{c}"),
                    _ if is_invisible(c) => {
                        let octal = |byte| format!("\\{byte:03o}");
                        let bytes: String = c.to_string().bytes().map(octal).collect();
                        write!(f, "$(printf '{bytes}')")
                    }
                    _ => f.write_char(c),
                })?,
                Piece::Variable(name) => match shown.get(at + 1) {
                    Some(Piece::Text(next)) if next.starts_with(continues_name) => {
                        write!(f, "${{{name}}}")?;
                    }
                    _ => write!(f, "${name}")?,
                },
                Piece::Output(words) => {
                    let words: Vec<_> = words.iter().map(Word::to_string).collect();
                    write!(f, "$({})", words.join(" "))?;
                }
                Piece::Exported(_) => {}
            }
        }
        f.write_char('"')
    }
}

fn continues_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '['
}

/// These would act on the terminal of whoever reads the script, or be lost by an editor.
fn is_invisible(c: char) -> bool {
    !matches!(c, '\n' | '\t') && crate::cli::is_unprintable(c)
}

/// The word as the shell must be given it.
impl fmt::Display for Word {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut text = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(part) => text += part,
                Piece::Exported(_) => {}
                Piece::Variable(_) | Piece::Output(_) => return self.write_double_quoted(f),
            }
        }
        // The quotes that need fewer escapes are taken.
        let count = |signs: &[char]| text.matches(signs).count();
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-./,:=@%+".contains(c);
        if !text.is_empty() && text.chars().all(is_plain) && !RESERVED.contains(&text.as_str()) {
            f.write_str(&text)
        } else if text.contains(is_invisible) || 4 * count(&['\'']) > count(&['$', '`', '"', '\\'])
        {
            self.write_double_quoted(f)
        } else {
            write!(f, "'{}'", text.replace('\'', r"'\''"))
        }
    }
}

impl From<&str> for Word {
    fn from(text: &str) -> Self {
        Word::from(text.to_owned())
    }
}

impl From<String> for Word {
    fn from(text: String) -> Self {
        Piece::Text(text).into()
    }
}

impl From<Piece> for Word {
    fn from(piece: Piece) -> Self {
        let mut word = Word::default();
        word.push(piece);
        word
    }
}

/// `Convert CSV` and `convertCsv` as `convert_csv`, which can name a queue, function or variable.
pub fn slug(text: &str, fallback: &str) -> String {
    let (mut slug, mut previous) = (String::new(), ' ');
    let brands = ["NiFi", "MySQL", "PostgreSQL", "OpenSearch", "MongoDB"];
    let text = brands
        .iter()
        .fold(text.to_owned(), |text, it| text.replace(it, &format!(" {} ", it.to_lowercase())));
    for c in text.chars() {
        let starts_word = !previous.is_ascii_alphanumeric()
            || previous.is_ascii_lowercase() && c.is_ascii_uppercase();
        if c.is_ascii_alphanumeric() {
            slug.extend((starts_word && !slug.is_empty()).then_some('_'));
            slug.push(c.to_ascii_lowercase());
        }
        previous = c;
    }
    match slug.chars().next() {
        None => fallback.to_owned(),
        Some('0'..='9') => format!("{fallback}_{slug}"),
        Some(_) => slug,
    }
}

/// As [`slug`], with only as many whole words as make a short name.
pub fn short_slug(text: &str, fallback: &str) -> String {
    const LONGEST: usize = 32;
    let mut slug = slug(text, fallback);
    if slug.len() > LONGEST {
        slug.truncate(slug[..=LONGEST].rfind('_').unwrap_or(LONGEST));
    }
    slug
}

/// `name`, or else `name_2` and so on.
pub fn first_free(name: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let numbered = (2..).map(|number| format!("{name}_{number}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names.find(|name| !is_taken(name)).expect("numbers do not run out")
}

/// As [`first_free`], and takes the name.
pub fn claim(name: &str, taken: &mut HashSet<String>) -> String {
    let name = first_free(name, |name| taken.contains(name));
    taken.insert(name.clone());
    name
}
