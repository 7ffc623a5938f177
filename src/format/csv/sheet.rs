//! The rules for titles and headers, for a table whose cells are already apart.

use super::dialect::{Dialect, Special, Token};
use super::guess::guess;
use super::layout::Options;
use super::profile::Sample;
use super::quote::Quoter;
use crate::format::Remarks;

/// How many of `rows` stand above the table. Each is given with its number, and all are of one width.
pub fn count_title_rows(
    rows: impl Iterator<Item = (u64, Vec<String>)>,
    options: &Options,
    remarks: &mut Remarks,
) -> usize {
    /// No sheet has more rows.
    const WIDEST_GAP: u64 = 1 << 20;
    let (mut text, mut starts, mut line) = (Vec::new(), Vec::new(), 1);
    let quoter = Quoter::new(Dialect::separated_by(","));
    for (number, cells) in rows {
        let gap = number - std::mem::replace(&mut line, number);
        text.extend(std::iter::repeat_n(b'\n', gap.min(WIDEST_GAP) as usize));
        starts.push(text.len());
        for (at, cell) in cells.iter().enumerate() {
            text.extend((at > 0).then_some(b','));
            // This dialect always has a quote.
            let _ = quoter.write_cell(&cell.replace(char::is_control, " "), false, &mut text);
        }
    }
    let text = String::from_utf8(text).expect("made from text") + "\n";
    let (quote, escape) = (Some(Special(Some(b'"'))), Some(Special(None)));
    let options = Options { separator: Token::new(","), quote, escape, ..options.clone() };
    let guess = guess(Sample { text: &text, is_whole: true, first_line: 1 }, &options);
    remarks.absorb(&guess.remarks);
    starts.partition_point(|start| *start < guess.title_length)
}
