//! Values that are read together, and transformed on one thread.

use crate::jolt::{Context, Failure, Spec};
use crate::json::{self, Record, Records, Shape};
use crate::stage::Text;

const INPUT_BYTES: usize = 128 << 10;
/// Results can be far larger than their values, so work pauses when they reach this size.
const RESULT_BYTES: usize = 2 << 20;

const UNMATCHED: &str =
    "no rule of a shift wrote anything, so the result is null; --allow-null accepts that";

#[derive(Default)]
pub struct Batch {
    values: json::Batch,
    /// How many values have been transformed.
    done: usize,
    /// Each result, after the [`separator`].
    pub results: Vec<u8>,
    pub failures: Vec<Failed>,
    /// The values are elements of an array.
    pub in_array: bool,
    context: Context,
}

pub struct Failed {
    pub content: Vec<u8>,
    pub position: u64,
    pub reason: String,
}

#[derive(PartialEq)]
pub enum Pause {
    Full,
    /// The input has nothing more for now.
    Idle,
    End,
}

pub fn separator(in_array: bool) -> u8 {
    if in_array { b',' } else { b'\n' }
}

impl Batch {
    /// Starts over with the next values. With `waits` it takes at least one, unless the input ends.
    pub fn fill(&mut self, records: &mut Records<Text>, waits: bool) -> Result<Pause, json::Error> {
        self.values.clear();
        self.done = 0;
        while self.values.size() < INPUT_BYTES {
            if !(waits && self.is_empty()) && records.is_idle()? {
                return Ok(Pause::Idle);
            }
            let Some(record) = records.read()? else { return Ok(Pause::End) };
            self.values.add(record);
            self.values.add_lines_at_hand(records)?;
        }
        Ok(Pause::Full)
    }

    pub fn is_empty(&self) -> bool {
        self.values.is_empty()
    }

    pub fn is_done(&self) -> bool {
        self.done == self.values.len()
    }

    /// Whether it starts with an element of an array.
    pub fn starts_in_array(&self) -> bool {
        self.values.first().is_some_and(|(_, shape)| shape == Shape::Element)
    }

    /// Replaces the results and failures by those of the next values.
    pub fn transform(&mut self, spec: &Spec, allows_null: bool, limit: usize) {
        self.results.clear();
        self.failures.clear();
        let (mut transformer, mut checker) =
            (spec.start(&mut self.context, limit), self.values.checker());
        while self.done < self.values.len() && self.results.len() < RESULT_BYTES {
            let ((value, json), start) = (checker.get(self.done), self.results.len());
            self.results.push(separator(self.in_array));
            let reason = match &value.document {
                Err(bad) => Some(bad.error.to_string()),
                Ok(_) => match transformer.transform(json, &mut self.results) {
                    Ok(has_matched) if has_matched || allows_null => None,
                    Ok(_) => Some(format!("{}: {UNMATCHED}", place(&value))),
                    Err(Failure(cause)) => Some(format!("{}: {cause}", place(&value))),
                },
            };
            if let Some(reason) = reason {
                self.results.truncate(start);
                let (content, position) = (value.bytes().to_vec(), value.position);
                self.failures.push(Failed { content, position, reason });
            }
            self.done += 1;
        }
    }

    /// Whether it holds just the first value of the input, and that is not an element.
    pub fn is_first_value_alone(&self) -> bool {
        self.values.len() == 1 && self.values.first() == Some((0, Shape::TopLevel))
    }
}

fn place(value: &Record) -> String {
    match value.shape {
        Shape::TopLevel => format!("line {}", value.line),
        Shape::Element => format!("line {}, element {}", value.line, value.position + 1),
    }
}
