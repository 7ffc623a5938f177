//! Finds the columns that are numbers or booleans throughout.
//!
//! A cell counts only if its JSON value can be written back as the same text, so that nothing is
//! lost: `007`, `+49`, `1e5`, `TRUE` and card numbers all keep their column as strings.

use super::error::Error;
use super::layout::{Block, Layout};
use super::number::{self, DecimalMark, is_digits};
use super::types::Type;

/// A reader that uses doubles keeps this many digits of any number.
const SAFE_DIGITS: usize = 15;

#[derive(Clone, Copy, Default, PartialEq)]
enum Seen {
    #[default]
    Nothing,
    Booleans,
    Integers,
    /// Such as `1.234` where points may separate thousands.
    DoubtfulDecimals,
    Decimals,
    Text,
}

/// What the cells of each column have been so far.
#[derive(Default)]
pub struct Evidence(Vec<Seen>);

impl Evidence {
    pub fn gather(
        &mut self,
        layout: &Layout,
        block: &Block,
        mark: DecimalMark,
    ) -> Result<(), Error> {
        self.0.resize(layout.columns.names().len(), Seen::Nothing);
        layout.each_row(block, |row| {
            if row.is_blank() || layout.check(row).is_err() {
                return;
            }
            for (seen, &cell) in self.0.iter_mut().zip(row.cells) {
                if *seen != Seen::Text && !cell.is_empty() {
                    *seen = seen.and(Seen::of(&row.value(cell), mark));
                }
            }
        })
    }

    pub fn merge(&mut self, other: &Self) {
        self.0.resize(other.0.len(), Seen::Nothing);
        self.0.iter_mut().zip(&other.0).for_each(|(seen, &more)| *seen = seen.and(more));
    }

    pub fn type_of(&self, column: usize) -> Type {
        match self.0.get(column) {
            Some(Seen::Booleans | Seen::Integers | Seen::Decimals) => Type::Inferred,
            _ => Type::String,
        }
    }
}

impl Seen {
    fn of(value: &str, mark: DecimalMark) -> Self {
        if value == "true" || value == "false" {
            return Self::Booleans;
        }
        let unsigned = value.strip_prefix('-').unwrap_or(value);
        let split = unsigned.split_once(if mark == DecimalMark::Comma { ',' } else { '.' });
        let (whole, fraction) = split.unwrap_or((unsigned, "0"));
        let is_canonical = is_digits(whole) && (whole == "0" || !whole.starts_with('0'));
        if !is_canonical || whole.is_empty() || fraction.is_empty() || !is_digits(fraction) {
            return Self::Text;
        }
        if split.is_none() {
            return if whole.len() <= SAFE_DIGITS && value != "-0" {
                Self::Integers
            } else {
                Self::Text
            };
        }
        let survives = whole.len() + fraction.len() <= SAFE_DIGITS || {
            let written = format!("{whole}.{fraction}");
            written.parse::<f64>().is_ok_and(|double| double.to_string() == written)
        };
        if !survives {
            Self::Text
        } else if mark == DecimalMark::Either && number::to_json(value, mark).is_err() {
            Self::DoubtfulDecimals
        } else {
            Self::Decimals
        }
    }

    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Nothing, only) | (only, Self::Nothing) => only,
            (one, another) if one == another => one,
            (Self::Text | Self::Booleans, _) | (_, Self::Text | Self::Booleans) => Self::Text,
            (Self::Decimals, _) | (_, Self::Decimals) => Self::Decimals,
            _ => Self::DoubtfulDecimals,
        }
    }
}
