//! The operators of filters, on values given as canonical JSON. `None` is a missing value.

use std::cell::OnceCell;
use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use super::PathError;
use super::evaluate::Budget;
use super::tree::Operator;
use crate::java::regex::Regex;
use crate::json::{Document, Kind, Node, bare};

/// One side of a comparison.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub json: &'a str,
    /// Where to keep its elements, if it is the same for every value that is tested.
    pub set: Option<&'a OnceCell<Set>>,
}

/// The elements of an array, for many lookups under the rules of [`equal`].
#[derive(Default)]
pub struct Set {
    spellings: HashSet<Box<str>>,
    /// Those of its numbers, and of its strings that read as numbers.
    numbers: HashSet<Decimal>,
    containers: Vec<String>,
}

type Decimal = (i8, (i64, String));

impl Set {
    fn of(list: &str) -> Self {
        let (mut set, list) = (Set::default(), Document::of_canonical(list));
        for element in list.iter().flat_map(|list| list.root().elements()) {
            if element.kind().is_container() {
                set.containers.push(element.json().to_owned());
            } else if set.spellings.insert(element.json().into()) {
                set.numbers.extend(decimal(&element.bare()));
            }
        }
        set
    }

    fn has(&self, value: &str, budget: &Budget) -> Result<bool, PathError> {
        Ok(match kind(value) {
            Kind::Array | Kind::Object => {
                budget.spend_on(self.containers.iter().map(String::len).sum())?;
                self.containers.iter().any(|element| equal(value, element))
            }
            _ if self.spellings.contains(value) => true,
            Kind::Number => decimal(value).is_some_and(|number| self.numbers.contains(&number)),
            Kind::String => {
                decimal(&bare(value)).is_some() && self.spellings.contains(&*bare(value))
            }
            Kind::Null | Kind::Bool => false,
        })
    }
}

impl Side<'_> {
    /// Whether it is an array with an element that equals `value`.
    fn has(self, value: &str, budget: &Budget) -> Result<bool, PathError> {
        if let Some(set) = self.set {
            return set.get_or_init(|| Set::of(self.json)).has(value, budget);
        }
        budget.spend_on(self.json.len())?;
        let list = Document::of_canonical(self.json)?;
        Ok(list.root().elements().any(|element| equal(value, element.json())))
    }
}

pub fn holds(
    left: Option<Side>,
    operator: Operator,
    right: Option<Side>,
    budget: &Budget,
) -> Result<bool, PathError> {
    use Operator::*;
    if operator == NotIn && !right.is_some_and(|list| kind(list.json).is_container()) {
        return Ok(false);
    }
    let (Some(left_side), Some(right_side)) = (left, right) else {
        return Ok(matches!(operator, NotEqual | NotIdentical | NotIn));
    };
    let (left, right) = (left_side.json, right_side.json);
    budget.spend_on(match operator {
        In | NotIn | AnyOf | NoneOf | SubsetOf => left.len(),
        Contains | All if kind(left) == Kind::Array => right.len(),
        _ => left.len() + right.len(),
    })?;
    let identical = || kind(left) == kind(right) && equal(left, right);
    let ordered = |wanted: fn(Ordering) -> bool| order(left, right).is_some_and(wanted);
    Ok(match operator {
        Equal => equal(left, right),
        NotEqual => !equal(left, right),
        Identical => identical(),
        NotIdentical => !identical(),
        Less => ordered(Ordering::is_lt),
        LessOrEqual => ordered(Ordering::is_le),
        Greater => ordered(Ordering::is_gt),
        GreaterOrEqual => ordered(Ordering::is_ge),
        In => right_side.has(left, budget)?,
        NotIn => !right_side.has(left, budget)?,
        Contains if kind(left) == Kind::String => {
            kind(right) == Kind::String && bare(left).contains(&*bare(right))
        }
        Contains => left_side.has(right, budget)?,
        All | AnyOf | NoneOf | SubsetOf => {
            if kind(left) != Kind::Array || kind(right) != Kind::Array {
                return Ok(false);
            }
            let (these, those) =
                if operator == All { (right, left_side) } else { (left, right_side) };
            let (mut some, mut every) = (false, true);
            for element in Document::of_canonical(these)?.root().elements() {
                let is_shared = those.has(element.json(), budget)?;
                (some, every) = (some || is_shared, every && is_shared);
            }
            match operator {
                AnyOf => some,
                NoneOf => !some,
                _ => every,
            }
        }
        Size => {
            let size = match kind(left) {
                Kind::String => bare(left).encode_utf16().count(),
                Kind::Array => Document::of_canonical(left)?.root().elements().count(),
                _ => return Ok(false),
            };
            right.parse().is_ok_and(|wanted: f64| wanted.trunc() == size as f64)
        }
        Empty => {
            let has_size = kind(left) == Kind::String || kind(left).is_container();
            has_size && right.parse() == Ok(left.len() == 2)
        }
    })
}

/// `=~`: the whole value must match, or any element of an array. As in Jayway, what has no text
/// of its own counts as empty.
pub fn matches(value: Option<&str>, regex: &Regex) -> Result<bool, PathError> {
    let matches = |json: &str| {
        let has_text = matches!(kind(json), Kind::String | Kind::Number | Kind::Bool);
        let text = if has_text { bare(json) } else { "".into() };
        regex.is_whole_match(&text).map_err(|error| PathError::Limit(error.to_string()))
    };
    let value = value.unwrap_or("null");
    if kind(value) != Kind::Array {
        return matches(value);
    }
    let list = Document::of_canonical(value)?;
    let mut verdicts = list.root().elements().map(|element| matches(element.json()));
    verdicts.find(|verdict| *verdict != Ok(false)).unwrap_or(Ok(false))
}

fn kind(json: &str) -> Kind {
    Kind::of(json.as_bytes()[0])
}

/// The left side decides how a number and a string compare: `80 == '80.0'` but `'80.0' != 80`.
fn equal(left: &str, right: &str) -> bool {
    match (kind(left), kind(right)) {
        _ if left == right => true,
        (Kind::Number, Kind::Number | Kind::String) => {
            compare_numbers(left, &bare(right)) == Some(Ordering::Equal)
        }
        (Kind::String, Kind::Number) => bare(left) == right,
        (Kind::Array, Kind::Array) | (Kind::Object, Kind::Object) => {
            let both = Document::of_canonical(left).ok().zip(Document::of_canonical(right).ok());
            both.is_some_and(|(left, right)| same(left.root(), right.root()))
        }
        _ => false,
    }
}

/// Equal in type and content, with members in any order.
fn same(left: Node<'_>, right: Node<'_>) -> bool {
    match (left.kind(), right.kind()) {
        (Kind::Array, Kind::Array) => {
            left.elements().count() == right.elements().count()
                && left.elements().zip(right.elements()).all(|(left, right)| same(left, right))
        }
        (Kind::Object, Kind::Object) => {
            let [left, right]: [HashMap<_, _>; 2] = [left, right]
                .map(|node| node.members().map(|(name, value)| (name.json(), value)).collect());
            left.len() == right.len()
                && left.iter().all(|(name, a)| right.get(name).is_some_and(|b| same(*a, *b)))
        }
        (this, that) => this == that && equal(left.json(), right.json()),
    }
}

fn order(left: &str, right: &str) -> Option<Ordering> {
    match (kind(left), kind(right)) {
        (Kind::Number, Kind::Number) => compare_numbers(left, right),
        (Kind::String, Kind::String) => {
            Some(bare(left).encode_utf16().cmp(bare(right).encode_utf16()))
        }
        _ => None,
    }
}

/// Exact, so that two long ids are not equal just because they round to the same double.
fn compare_numbers(left: &str, right: &str) -> Option<Ordering> {
    if let (Ok(left), Ok(right)) = (left.parse::<i64>(), right.parse::<i64>()) {
        return Some(left.cmp(&right));
    }
    let ((sign, magnitude), (other_sign, other_magnitude)) = (decimal(left)?, decimal(right)?);
    let by_magnitude = match sign {
        0 => Ordering::Equal,
        1 => magnitude.cmp(&other_magnitude),
        _ => other_magnitude.cmp(&magnitude),
    };
    Some(sign.cmp(&other_sign).then(by_magnitude))
}

/// The sign, then the place of the leading digit and the digits without zeros at either end.
fn decimal(text: &str) -> Option<Decimal> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let significant = digits.trim_start_matches('0');
    let shift = significant.len() as i64 - fraction.len() as i64;
    let place = exponent.parse::<i64>().ok()?.saturating_add(shift);
    let sign = if text.starts_with('-') { -1 } else { 1 } * i8::from(!significant.is_empty());
    let place = if sign == 0 { 0 } else { place };
    Some((sign, (place, significant.trim_end_matches('0').to_owned())))
}
