//! The operators of filters, on values given as canonical JSON. `None` is a missing value.

use std::cmp::Ordering;
use std::collections::HashMap;

use super::PathError;
use super::evaluate::Budget;
use super::tree::Operator;
use crate::java::regex::Regex;
use crate::json::{Document, Kind, Node, bare};

pub fn holds(
    left: Option<&str>,
    operator: Operator,
    right: Option<&str>,
    budget: &Budget,
) -> Result<bool, PathError> {
    use Operator::*;
    if operator == NotIn && !right.is_some_and(|list| kind(list).is_container()) {
        return Ok(false);
    }
    let (Some(left), Some(right)) = (left, right) else {
        return Ok(matches!(operator, NotEqual | NotIdentical | NotIn));
    };
    budget.spend_on(left.len() + right.len())?;
    let identical = || kind(left) == kind(right) && equal(left, right);
    let ordered = |wanted: fn(Ordering) -> bool| order(left, right).is_some_and(wanted);
    let is_in = |value: &str, list: &str| any_element(list, |element| equal(value, element));
    Ok(match operator {
        Equal => equal(left, right),
        NotEqual => !equal(left, right),
        Identical => identical(),
        NotIdentical => !identical(),
        Less => ordered(Ordering::is_lt),
        LessOrEqual => ordered(Ordering::is_le),
        Greater => ordered(Ordering::is_gt),
        GreaterOrEqual => ordered(Ordering::is_ge),
        In => is_in(left, right),
        NotIn => !is_in(left, right),
        Contains if kind(left) == Kind::String => {
            kind(right) == Kind::String && bare(left).contains(&*bare(right))
        }
        Contains => is_in(right, left),
        All | AnyOf | NoneOf | SubsetOf => {
            if kind(left) != Kind::Array || kind(right) != Kind::Array {
                return Ok(false);
            }
            let (these, those) = if operator == All { (right, left) } else { (left, right) };
            let (mut some, mut every) = (false, true);
            for element in Document::of_canonical(these)?.root().elements() {
                budget.spend_on(those.len())?;
                let is_shared = is_in(element.json(), those);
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

fn any_element(json: &str, test: impl Fn(&str) -> bool) -> bool {
    let list = Document::of_canonical(json);
    list.is_ok_and(|list| list.root().elements().any(|element| test(element.json())))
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
fn decimal(text: &str) -> Option<(i8, (i64, String))> {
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
    Some((sign, (place, significant.trim_end_matches('0').to_owned())))
}
