//! Reads the top of a file, as far as its header, to learn its layout.

use super::columns::Columns;
use super::dialect::Dialect;
use super::error::Error;
use super::layout::{Header, Layout, Options};
use super::scan::Halt;
use super::sniff::{self, Sample};
use super::source::{Input, Source, valid_prefix};
use super::{lines, title};

/// Skipped lines are remembered up to this many bytes.
const LONGEST_PREAMBLE: usize = 1 << 20;
/// Sniffing may look this far even when rows are limited to less.
const LEAST_SAMPLE_LIMIT: usize = 1 << 20;

/// Consumes all that comes before the first record. Also gives the check for a title, which
/// needs more rows than should be waited for.
pub fn read<R: Input>(
    source: &mut Source<R>,
    options: &Options,
) -> Result<(Layout, Option<title::Watch>), Error> {
    let mut top = Top {
        source,
        options,
        preamble: String::new(),
        forgotten_lines: 0,
        stated: options.separator,
    };
    top.pass_preamble()?;
    let dialect = top.sniff_dialect()?;
    let watch = matches!(options.header, Header::FirstRow).then(|| top.watch_for_title(dialect));
    let (columns, blank_rows, header) =
        top.read_header(dialect).map_err(|error| top.blame_title(dialect, error))?;
    let layout = Layout {
        dialect,
        columns,
        encoding: top.source.encoding(),
        preamble: top.preamble,
        forgotten_lines: top.forgotten_lines,
        blank_rows,
        header,
        is_separator_stated: top.stated.is_some(),
        is_ragged: options.is_ragged,
        limit: options.limit,
    };
    Ok((layout, watch))
}

struct Top<'a, R> {
    source: &'a mut Source<R>,
    options: &'a Options,
    preamble: String,
    forgotten_lines: u64,
    /// The separator named by the user or by the file.
    stated: Option<u8>,
}

impl<R: Input> Top<'_, R> {
    fn pass_preamble(&mut self) -> Result<(), Error> {
        let mut length = self.first_line_length()?;
        // A Windows shell writes UTF-16, and every other byte of a header is then zero.
        if self.source.pending()[..length].contains(&0) && self.options.separator != Some(0) {
            return Err(Error::NulInHeader);
        }
        loop {
            let line = &self.source.pending()[..length];
            let is_skipped =
                self.source.line() <= self.options.skip_lines.unwrap_or(0) && length > 0;
            let announced =
                announced_separator(line).filter(|&byte| Some(byte) != self.options.quote);
            if !is_skipped && (announced.is_none() || self.preamble.len() > LONGEST_PREAMBLE) {
                return Ok(());
            }
            let line = valid_prefix(line);
            if line.len() < length {
                return Err(self.source.encoding().failure_after(line, self.source.line()));
            }
            self.stated = self.stated.or(announced);
            if announced.is_none() && self.preamble.len() + length > LONGEST_PREAMBLE {
                self.forgotten_lines += 1;
            } else {
                self.preamble.push_str(line);
            }
            self.source.consume(length);
            length = self.first_line_length()?;
        }
    }

    fn first_line_length(&mut self) -> Result<usize, Error> {
        loop {
            let pending = self.source.pending();
            match lines::first_length(pending, self.source.has_ended()) {
                Some(length) => return Ok(length),
                None if pending.len() > self.options.limit => return Err(self.too_long()),
                None => self.source.read_on(self.options.limit)?,
            }
        }
    }

    fn sniff_dialect(&mut self) -> Result<Dialect, Error> {
        let quote = self.options.quote;
        let width = match &self.options.header {
            Header::Given(names) => Some(names.len()),
            _ => None,
        };
        let separator = match self.stated {
            Some(separator) => separator,
            None => self
                .examine(|sample| sniff::separator(sample, quote, width))
                .map_err(|error| self.blame_title(Dialect::new(b',', quote), error))?,
        };
        let dialect = Dialect::new(separator, quote);
        Ok(Dialect { padding: self.examine(|sample| sniff::padding(sample, dialect))?, ..dialect })
    }

    /// The columns, the blank rows above the header, and the header as written.
    fn read_header(&mut self, dialect: Dialect) -> Result<(Columns, String, String), Error> {
        let Options { header, limit, .. } = self.options;
        if let Header::Given(names) = header {
            return Ok((Columns::from_header(names), String::new(), String::new()));
        }
        let (columns, span) = self.examine(|sample| {
            let mut rows = sample.rows(dialect);
            Ok(match rows.next_filled_row()? {
                None => (Columns::default(), 0..0),
                Some(row) if matches!(header, Header::Numbered) => {
                    (Columns::numbered(row.cells.len()), 0..0)
                }
                Some(row) if row.span.len() > *limit => {
                    return Err(Halt::Broken(Error::TooLong { line: row.line(), limit: *limit }));
                }
                Some(row) if row.misquoted.is_some() => {
                    return Err(Halt::Broken(Error::MisquotedHeader { line: row.line() }));
                }
                Some(row) => (Columns::from_header(row.values()), row.span),
            })
        })?;
        let (blank_rows, header) =
            valid_prefix(&self.source.pending()[..span.end]).split_at(span.start);
        let (blank_rows, header) = (blank_rows.to_owned(), header.to_owned());
        self.source.consume(span.end);
        Ok((columns, blank_rows, header))
    }

    /// Reads until `question` can be answered.
    fn examine<T>(&mut self, question: impl Fn(Sample) -> Result<T, Halt>) -> Result<T, Error> {
        let reach = self.options.limit.max(LEAST_SAMPLE_LIMIT);
        loop {
            let pending = self.source.pending();
            let text = valid_prefix(&pending[..pending.len().min(reach)]);
            let (is_whole, first_line) = (self.source.has_ended(), self.source.line());
            let unread = pending.len() - text.len();
            match question(Sample { text, is_whole: is_whole && unread == 0, first_line }) {
                Ok(answer) => return Ok(answer),
                Err(Halt::Broken(error)) => return Err(error),
                Err(Halt::Unfinished) if text.len() + size_of::<char>() > reach => {
                    return Err(self.too_long());
                }
                Err(Halt::Unfinished) if is_whole || unread >= size_of::<char>() => {
                    return Err(self.source.encoding().failure_after(text, first_line));
                }
                Err(Halt::Unfinished) => self.source.read_on(reach)?,
            }
        }
    }

    fn too_long(&self) -> Error {
        Error::TooLong { line: self.source.line(), limit: self.options.limit }
    }

    fn watch_for_title(&self, dialect: Dialect) -> title::Watch {
        let search = title::Search {
            dialect,
            is_separator_guessed: self.stated.is_none(),
            is_ragged: self.options.is_ragged,
            is_header_placed: self.options.skip_lines.is_some(),
        };
        title::Watch::new(search, self.source.pending(), self.source.line())
    }

    /// A first row that makes no sense as a header may be a title.
    fn blame_title(&mut self, dialect: Dialect, error: Error) -> Error {
        if !matches!(error, Error::AmbiguousSeparator { .. } | Error::MisquotedHeader { .. })
            || !matches!(self.options.header, Header::FirstRow)
        {
            return error;
        }
        let mut watch = self.watch_for_title(dialect);
        while !watch.has_enough() && !self.source.has_ended() {
            match self.source.read() {
                Ok(text) => watch.observe(text),
                Err(error) => return error.into(),
            }
        }
        watch.conclude().err().unwrap_or(error)
    }
}

/// The separator in Excel's `sep=;` line, which Excel itself may have quoted or padded since.
fn announced_separator(line: &[u8]) -> Option<u8> {
    let line = line.strip_prefix(b"\"").unwrap_or(line);
    let (keyword, [separator, rest @ ..]) = line.split_first_chunk::<4>()? else { return None };
    let is_usable =
        separator.is_ascii() && !separator.is_ascii_alphanumeric() && !b"\r\n".contains(separator);
    let is_alone = rest.iter().all(|byte| byte == separator || b"\" \r\n".contains(byte));
    (keyword.eq_ignore_ascii_case(b"sep=") && is_usable && is_alone).then_some(*separator)
}
