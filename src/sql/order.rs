//! How values compare: in the operators, and in the two collations by which SQLite sorts and matches.

use std::cmp::Ordering;

use super::cell::{Cell, Kind, is_json_number};
use super::culprit;
use crate::java::decimal::Decimal;
use crate::record::Unit;

/// For sorting: numbers by their value, and then all else by its text.
pub const ORDERED: &str = "by_value";
/// For joins and groups. It also takes the text `12` for the number, since a key that is a number
/// in one file may be text in another. Texts that differ stay apart.
pub const MATCHED: &str = "by_key";

pub fn by_value(left: &str, right: &str) -> Ordering {
    collate(&Cell::of_stored(left), &Cell::of_stored(right), Cell::digits)
}

pub fn by_key(left: &str, right: &str) -> Ordering {
    if left == right {
        return Ordering::Equal;
    }
    collate(&Cell::of_stored(left), &Cell::of_stored(right), |cell| {
        cell.digits().or_else(|| Some(cell.text()).filter(|text| is_shortest_number(text)))
    })
}

fn is_shortest_number(text: &str) -> bool {
    let has_needless_zero = text == "-0" || (text.ends_with('0') && text.contains('.'));
    is_json_number(text) && !has_needless_zero && !text.contains(['e', 'E'])
}

#[inline]
fn collate<'c, 'a>(
    left: &'c Cell<'a>,
    right: &'c Cell<'a>,
    digits: impl Fn(&'c Cell<'a>) -> Option<&'c str>,
) -> Ordering {
    // A `Z` would put a whole second after its fractions.
    let text = |cell: &'c Cell| match cell.kind {
        Kind::Timestamp => cell.text().trim_end_matches('Z'),
        _ => cell.text(),
    };
    match (digits(left), digits(right)) {
        (Some(left), Some(right)) => compare_digits(left, right),
        (None, None) => text(left).cmp(text(right)),
        (left, right) => left.is_none().cmp(&right.is_none()),
    }
}

/// Takes numbers as JSON spells them, `NaN` and the infinities.
#[inline]
fn compare_digits(left: &str, right: &str) -> Ordering {
    /// The count of whole digits, those digits, and the fraction.
    type Magnitude<'a> = (usize, &'a [u8], &'a [u8]);
    /// None unless it is all plain digits. The first part is the sign.
    fn parts(number: &str) -> Option<(i8, Magnitude<'_>)> {
        let digits = number.strip_prefix('-').unwrap_or(number).as_bytes();
        let (mut point, mut end) = (digits.len(), 0);
        for (at, byte) in digits.iter().enumerate() {
            match byte {
                b'0' => {}
                b'1'..=b'9' => end = at + 1,
                b'.' => point = at,
                _ => return None,
            }
        }
        let sign = if digits.len() < number.len() { -1 } else { 1 };
        let fraction = digits.get(point + 1..end).unwrap_or_default();
        Some((if end == 0 { 0 } else { sign }, (point, &digits[..point], fraction)))
    }
    match parts(left).zip(parts(right)) {
        Some(((-1, left), (-1, right))) => right.cmp(&left),
        Some((left, right)) => left.cmp(&right),
        None => {
            let float = |number: &str| number.parse().unwrap_or(f64::NAN) + 0.0;
            let exact = |it: &str| is_json_number(it).then(|| Decimal::parse(it)).flatten();
            f64::total_cmp(&float(left), &float(right)).then_with(|| {
                exact(left).zip(exact(right)).map_or(Ordering::Equal, |(a, b)| a.compare(&b))
            })
        }
    }
}

/// Reads text as the kind of the other side, and fails if it is none. Null gives no order.
#[inline]
pub fn compare(left: &Cell, right: &Cell) -> Result<Option<Ordering>, String> {
    fn order<T: Ord>(left: Option<T>, right: Option<T>) -> Option<Ordering> {
        Some(left?.cmp(&right?))
    }
    let has = |kind| left.kind == kind || right.kind == kind;
    let time = |cell: &Cell, is_of_day: bool| {
        let value = cell.to_value();
        let nanos = match is_of_day {
            true => value.to_time_count(Unit::Nanos).map(i128::from),
            false => value.to_timestamp().map(|time| time.to_nanos()),
        };
        nanos
            .ok_or_else(|| format!("{} is no date or time in ISO 8601", culprit::name(cell.text())))
    };
    Ok(if has(Kind::Null) {
        None
    } else if left.kind.is_number() || right.kind.is_number() {
        left.as_digits()?.zip(right.as_digits()?).map(|(left, right)| compare_digits(&left, &right))
    } else if has(Kind::Boolean) {
        order(left.as_truth()?, right.as_truth()?)
    } else if has(Kind::Date) || has(Kind::Timestamp) || has(Kind::Time) {
        Some(time(left, has(Kind::Time))?.cmp(&time(right, has(Kind::Time))?))
    } else {
        Some(left.text().cmp(right.text()))
    })
}

/// Values that cannot be compared are not equal.
#[inline]
pub fn equals(left: &Cell, right: &Cell) -> Option<bool> {
    if left.is_null() || right.is_null() {
        return None;
    }
    let are_alike =
        left.text() == right.text() && !(left.kind.is_number() && right.kind.is_number());
    Some(are_alike || compare(left, right) == Ok(Some(Ordering::Equal)))
}
