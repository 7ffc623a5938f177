//! Exact decimal numbers, as Java's `BigDecimal` has them.

use std::cmp::Ordering;
use std::fmt;
use std::num::NonZeroU64;

use bigdecimal::{BigDecimal, RoundingMode, ToPrimitive, Zero};

/// The digits of a quotient that does not end.
const QUOTIENT_DIGITS: NonZeroU64 = NonZeroU64::new(28).unwrap();
/// Products multiply lengths, so a number may have only so many digits.
const MOST_DIGITS: u64 = 2000;

/// It prints in its shortest plain form.
#[derive(Clone, Debug)]
pub enum Decimal {
    /// That many units of the last of so many places. Nearly every number is one, and needs no
    /// memory of its own.
    Small(i64, u8),
    Big(Box<BigDecimal>),
}

use Decimal::{Big, Small};

impl From<i64> for Decimal {
    fn from(whole: i64) -> Self {
        Small(whole, 0)
    }
}

impl Decimal {
    /// Reads a number as JSON spells it. None if it is too long.
    #[inline]
    pub fn parse(json: &str) -> Option<Self> {
        let digits = json.strip_prefix('-').unwrap_or(json).as_bytes();
        let (mut units, mut places) = (0, 0);
        for (at, &byte) in digits.iter().enumerate() {
            match byte {
                b'0'..=b'9' if at < 18 => units = units * 10 + i64::from(byte - b'0'),
                b'.' if digits.len() <= 18 => places = (digits.len() - at - 1) as u8,
                _ => return Self::parse_big(json),
            }
        }
        Some(Small(if digits.len() < json.len() { -units } else { units }, places))
    }

    fn parse_big(json: &str) -> Option<Self> {
        Self::of(Some(json).filter(|it| it.len() <= MOST_DIGITS as usize + 2)?.parse().ok()?)
    }

    /// The number that `float` prints as. None unless it is finite.
    #[inline]
    pub fn of_f64(float: f64) -> Option<Self> {
        let short = (0..=6).find_map(|places| {
            let power = 10f64.powi(places);
            let units = (float * power).round();
            (units.abs() < 1e15 && units / power == float)
                .then_some(Small(units as i64, places as u8))
        });
        short.or_else(|| Self::parse(&float.is_finite().then(|| format!("{float:e}"))?))
    }

    fn of(big: BigDecimal) -> Option<Self> {
        let length = big.digits().saturating_add(big.fractional_digit_count().unsigned_abs());
        (length <= MOST_DIGITS).then(|| Big(big.into()))
    }

    fn big(&self) -> BigDecimal {
        match self {
            Small(units, places) => BigDecimal::new((*units).into(), (*places).into()),
            Big(big) => (**big).clone(),
        }
    }

    /// Both in units of the same place, if they are small.
    #[inline]
    fn aligned(&self, other: &Self) -> Option<(i64, i64, u8)> {
        let (&Small(left, left_places), &Small(right, right_places)) = (self, other) else {
            return None;
        };
        let places = left_places.max(right_places);
        let scaled =
            |units: i64, own: u8| units.checked_mul(10i64.checked_pow((places - own).into())?);
        Some((scaled(left, left_places)?, scaled(right, right_places)?, places))
    }

    #[inline]
    fn combine(
        &self,
        other: &Self,
        small: fn(i64, i64) -> Option<i64>,
        big: fn(BigDecimal, BigDecimal) -> BigDecimal,
    ) -> Option<Self> {
        let small = |(left, right, places)| Some(Small(small(left, right)?, places));
        self.aligned(other).and_then(small).or_else(|| Self::of(big(self.big(), other.big())))
    }

    /// Like the next ones, it gives none if the result is too long.
    pub fn plus(&self, other: &Self) -> Option<Self> {
        self.combine(other, i64::checked_add, |left, right| left + right)
    }

    pub fn minus(&self, other: &Self) -> Option<Self> {
        self.combine(other, i64::checked_sub, |left, right| left - right)
    }

    pub fn times(&self, other: &Self) -> Option<Self> {
        if let (Small(left, left_places), Small(right, right_places)) = (self, other)
            && let (Some(units), places @ ..=18) =
                (left.checked_mul(*right), left_places + right_places)
        {
            return Some(Small(units, places));
        }
        Self::of(self.big() * other.big())
    }

    /// `other` must not be zero, here or in the next.
    pub fn remainder(&self, other: &Self) -> Option<Self> {
        self.combine(other, i64::checked_rem, |left, right| left % right)
    }

    pub fn divided_by(&self, other: &Self) -> Option<Self> {
        let ending = self.aligned(other).and_then(|(left, right, _)| {
            (0..=6).find_map(|places| {
                let left = left.checked_mul(10i64.pow(places))?;
                (left.checked_rem(right)? == 0).then(|| Small(left / right, places as u8))
            })
        });
        ending.or_else(|| {
            let quotient = self.big() / other.big();
            Self::of(quotient.with_precision_round(QUOTIENT_DIGITS, RoundingMode::HalfEven))
        })
    }

    /// Without its fraction.
    pub fn truncated(&self) -> Self {
        match self {
            Small(units, places) => Small(units / 10i64.pow((*places).into()), 0),
            Big(big) => Big(big.with_scale_round(0, RoundingMode::Down).into()),
        }
    }

    #[inline]
    pub fn compare(&self, other: &Self) -> Ordering {
        match self.aligned(other) {
            Some((left, right, _)) => left.cmp(&right),
            None => self.big().cmp(&other.big()),
        }
    }

    pub fn is_zero(&self) -> bool {
        match self {
            Small(units, _) => *units == 0,
            Big(big) => big.is_zero(),
        }
    }

    /// Whether it was written, or worked out, with no places.
    pub fn is_whole(&self) -> bool {
        match self {
            Small(_, places) => *places == 0,
            Big(big) => big.fractional_digit_count() <= 0,
        }
    }

    /// Its whole part, if that fits.
    pub fn to_i64(&self) -> Option<i64> {
        match self.truncated() {
            Small(whole, _) => Some(whole),
            Big(big) => big.to_i64(),
        }
    }

    pub fn to_f64(&self) -> f64 {
        self.to_string().parse().expect("plain digits")
    }

    /// With just so many `places`. A half goes away from zero.
    pub fn rounded(&self, places: u32) -> String {
        let small = |&(units, own): &(i64, u8)| match places.checked_sub(own.into()) {
            Some(more) => units.checked_mul(10i64.checked_pow(more)?),
            None => {
                let unit = 10i64.pow(u32::from(own) - places);
                Some(units.checked_add(units.signum() * (unit / 2))? / unit)
            }
        };
        let own = if let Small(units, own) = self { Some((*units, *own)) } else { None };
        match own.as_ref().and_then(small) {
            Some(units) => with_point(itoa::Buffer::new().format(units), places as usize),
            None => {
                let big = self.big().with_scale_round(places.into(), RoundingMode::HalfUp);
                with_point(&big.into_bigint_and_scale().0.to_string(), places as usize)
            }
        }
    }
}

/// `units`, a whole number as text, with a point before its last `places` digits.
pub fn with_point(units: &str, places: usize) -> String {
    let (sign, digits) = units.split_at(usize::from(units.starts_with('-')));
    let mut text = String::with_capacity(units.len() + places + 2);
    text.push_str(sign);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    text.push_str(if whole.is_empty() { "0" } else { whole });
    if places > 0 {
        text.push('.');
        text.extend(std::iter::repeat_n('0', places - fraction.len()));
        text.push_str(fraction);
    }
    text
}

impl Decimal {
    /// As it prints, without the cost of a formatter.
    #[inline]
    pub fn plain(&self) -> String {
        let (mut units, mut places) = match self {
            Small(units, places) => (*units, *places),
            Big(big) => return big.normalized().to_plain_string(),
        };
        while places > 0 && units % 10 == 0 {
            (units, places) = (units / 10, places - 1);
        }
        with_point(itoa::Buffer::new().format(units), places.into())
    }
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.plain())
    }
}
