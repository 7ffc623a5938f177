//! Reads numbers as people write them, and spells them as JSON without losing a digit.

/// What is known about the decimal mark of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecimalMark {
    Point,
    Comma,
    /// Not stated, and nothing suggests a comma.
    LikelyPoint,
    /// Not stated, in a file with semicolons: the kind saved where decimals take a comma.
    Either,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Misfit {
    NotANumber,
    /// It is a number only with a decimal comma.
    NeedsComma,
    /// Like `1,234`, it is a different number with each mark.
    Ambiguous,
}

/// The JSON spelling of `text`, which may have a sign, thousands separators and an exponent.
pub fn to_json(text: &str, mark: DecimalMark) -> Result<String, Misfit> {
    if mark == DecimalMark::Comma {
        return read(text, ',').ok_or(Misfit::NotANumber);
    }
    let with_point = read(text, '.');
    let is_settled = match mark {
        DecimalMark::Either => !text.contains(['.', ',']),
        DecimalMark::LikelyPoint => !text.contains(','),
        _ => true,
    };
    if is_settled {
        return with_point.ok_or(Misfit::NotANumber);
    }
    match (with_point, read(text, ',')) {
        (Some(_), Some(_)) => Err(Misfit::Ambiguous),
        (Some(number), None) => Ok(number),
        (None, Some(number)) if mark == DecimalMark::Either => Ok(number),
        (None, Some(_)) => Err(Misfit::NeedsComma),
        (None, None) => Err(Misfit::NotANumber),
    }
}

fn read(text: &str, mark: char) -> Option<String> {
    let unsigned = text.strip_prefix(['+', '-', '−']).unwrap_or(text);
    let (mantissa, exponent) =
        unsigned.split_at(unsigned.find(['e', 'E']).unwrap_or(unsigned.len()));
    let (whole, fraction) = mantissa.split_once(mark).unwrap_or((mantissa, ""));
    let is_whole_valid = is_digits(whole) || is_grouped(whole);
    if !is_whole_valid || !is_digits(fraction) || whole.is_empty() && fraction.is_empty() {
        return None;
    }

    let mut number = String::with_capacity(text.len() + 1);
    if text.starts_with(['-', '−']) {
        number.push('-');
    }
    match whole.trim_start_matches('0') {
        "" => number.push('0'),
        digits => number.extend(digits.chars().filter(char::is_ascii_digit)),
    }
    if !fraction.is_empty() {
        number.push('.');
        number.push_str(fraction);
    }
    number.push_str(exponent);
    (exponent.is_empty() || number.parse().is_ok_and(f64::is_finite)).then_some(number)
}

pub fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `whole` is digits in threes, with one kind of separator between them.
fn is_grouped(whole: &str) -> bool {
    const SEPARATORS: [char; 7] = [',', '.', ' ', '\u{A0}', '\u{202F}', '\'', '’'];
    let Some(separator) = whole.chars().find(|character| SEPARATORS.contains(character)) else {
        return false;
    };
    let mut groups = whole.split(separator);
    let is_leading = |group: &str| (1..=3).contains(&group.len()) && !group.starts_with('0');
    groups.next().is_some_and(|group| is_leading(group) && is_digits(group))
        && groups.all(|group| group.len() == 3 && is_digits(group))
}

#[cfg(test)]
mod tests {
    use super::DecimalMark::{Comma, Either, LikelyPoint, Point};
    use super::*;

    #[test]
    fn numbers_keep_their_digits() {
        for (text, mark, expected) in [
            ("1234.50", LikelyPoint, "1234.50"),
            ("1.234", LikelyPoint, "1.234"),
            ("+007", LikelyPoint, "7"),
            ("-.5", LikelyPoint, "-0.5"),
            ("5.", LikelyPoint, "5"),
            ("1.5E+03", LikelyPoint, "1.5E+03"),
            ("1,234.5", LikelyPoint, "1234.5"),
            ("1,234,567", LikelyPoint, "1234567"),
            ("12345678901234567890.123456789", LikelyPoint, "12345678901234567890.123456789"),
            ("1,234", Point, "1234"),
            ("1,234", Comma, "1.234"),
            ("1.234", Comma, "1234"),
            ("−1\u{A0}234,5", Comma, "-1234.5"),
            ("12,5", Either, "12.5"),
            ("12.5", Either, "12.5"),
            ("0,125", Either, "0.125"),
            ("1.234,5", Either, "1234.5"),
        ] {
            assert_eq!(to_json(text, mark).as_deref(), Ok(expected), "{text}");
        }
    }

    #[test]
    fn doubtful_numbers_are_refused() {
        assert_eq!(to_json("1,234", LikelyPoint), Err(Misfit::Ambiguous));
        assert_eq!(to_json("1.234", Either), Err(Misfit::Ambiguous));
        assert_eq!(to_json("12,5", LikelyPoint), Err(Misfit::NeedsComma));
        assert_eq!(to_json("12.5", Comma), Err(Misfit::NotANumber));
        for text in
            ["", "-", ".", "e5", "1e", "1e999", "NaN", "inf", "0x1F", "1.2.3", "1 23", "--1"]
        {
            assert_eq!(to_json(text, Either), Err(Misfit::NotANumber), "{text}");
        }
    }
}
