//! The methods of `java.lang.Math` that NiFi's `math()` can reach.

use super::prelude::*;
use crate::expression::nearest;
use crate::java::number::Number;

/// A method, by what it takes. One on wholes has no result where Java's throws.
#[derive(Clone, Copy)]
enum Method {
    Nothing(fn() -> f64),
    Decimal(fn(f64) -> f64),
    DecimalToWhole(fn(f64) -> i64),
    Decimals(fn(f64, f64) -> f64),
    DecimalAndWhole(fn(f64, i32) -> f64),
    Whole(fn(i64) -> Option<i64>),
    Wholes(fn(i64, i64) -> Option<i64>),
}

use Method::*;

// Java allows an error in the last bit. Each row has the implementation that is closest to Java's.
static METHODS: &[(&str, Method)] = &[
    ("random", Nothing(fastrand::f64)),
    ("abs", Decimal(f64::abs)),
    ("acos", Decimal(libm::acos)),
    ("asin", Decimal(libm::asin)),
    ("atan", Decimal(libm::atan)),
    ("cbrt", Decimal(libm::cbrt)),
    ("ceil", Decimal(f64::ceil)),
    ("cos", Decimal(f64::cos)),
    ("cosh", Decimal(libm::cosh)),
    ("exp", Decimal(f64::exp)),
    ("expm1", Decimal(libm::expm1)),
    ("floor", Decimal(f64::floor)),
    ("log", Decimal(f64::ln)),
    ("log10", Decimal(libm::log10)),
    ("log1p", Decimal(libm::log1p)),
    ("nextDown", Decimal(f64::next_down)),
    ("nextUp", Decimal(f64::next_up)),
    ("rint", Decimal(f64::round_ties_even)),
    ("signum", Decimal(|x| if x == 0.0 { x } else { x.signum() })),
    ("sin", Decimal(f64::sin)),
    ("sinh", Decimal(f64::sinh)),
    ("sqrt", Decimal(f64::sqrt)),
    ("tan", Decimal(f64::tan)),
    ("tanh", Decimal(f64::tanh)),
    ("toDegrees", Decimal(f64::to_degrees)),
    ("toRadians", Decimal(f64::to_radians)),
    ("ulp", Decimal(ulp)),
    ("getExponent", DecimalToWhole(exponent)),
    ("round", DecimalToWhole(|x| (x.floor() + f64::from(x - x.floor() >= 0.5)) as i64)),
    ("atan2", Decimals(libm::atan2)),
    ("copySign", Decimals(f64::copysign)),
    ("hypot", Decimals(libm::hypot)),
    ("IEEEremainder", Decimals(libm::remainder)),
    ("max", Decimals(libm::fmaximum)),
    ("min", Decimals(libm::fminimum)),
    ("nextAfter", Decimals(libm::nextafter)),
    ("pow", Decimals(|x, y| if x.abs() == 1.0 && !y.is_finite() { f64::NAN } else { x.powf(y) })),
    ("scalb", DecimalAndWhole(libm::scalbn)),
    ("abs", Whole(i64::checked_abs)),
    ("absExact", Whole(i64::checked_abs)),
    ("decrementExact", Whole(|n| n.checked_sub(1))),
    ("incrementExact", Whole(|n| n.checked_add(1))),
    ("negateExact", Whole(i64::checked_neg)),
    ("toIntExact", Whole(|n| i32::try_from(n).ok().map(i64::from))),
    ("addExact", Wholes(i64::checked_add)),
    ("ceilDiv", Wholes(ceil_div)),
    ("ceilDivExact", Wholes(ceil_div)),
    ("ceilMod", Wholes(|a, b| remainder(a, b).map(|r| r - i64::from(rounds_up(r, b)) * b))),
    ("divideExact", Wholes(i64::checked_div)),
    ("floorDiv", Wholes(floor_div)),
    ("floorDivExact", Wholes(floor_div)),
    ("floorMod", Wholes(|a, b| remainder(a, b).map(|r| r + i64::from(rounds_down(r, b)) * b))),
    ("max", Wholes(|a, b| Some(a.max(b)))),
    ("min", Wholes(|a, b| Some(a.min(b)))),
    ("multiplyExact", Wholes(i64::checked_mul)),
    ("multiplyHigh", Wholes(|a, b| Some(((i128::from(a) * i128::from(b)) >> 64) as i64))),
    ("subtractExact", Wholes(i64::checked_sub)),
    ("unsignedMultiplyHigh", Wholes(unsigned_multiply_high)),
];

fn exponent(x: f64) -> i64 {
    (x.to_bits() >> 52 & 0x7ff) as i64 - 1023
}

fn ulp(x: f64) -> f64 {
    if x.is_finite() { libm::scalbn(1.0, exponent(x).max(-1022) as i32 - 52) } else { x.abs() }
}

fn rounds_up(remainder: i64, divisor: i64) -> bool {
    remainder.signum() == divisor.signum()
}

fn rounds_down(remainder: i64, divisor: i64) -> bool {
    remainder.signum() == -divisor.signum()
}

fn ceil_div(dividend: i64, divisor: i64) -> Option<i64> {
    Some(dividend.checked_div(divisor)? + i64::from(rounds_up(dividend % divisor, divisor)))
}

fn floor_div(dividend: i64, divisor: i64) -> Option<i64> {
    Some(dividend.checked_div(divisor)? - i64::from(rounds_down(dividend % divisor, divisor)))
}

fn unsigned_multiply_high(left: i64, right: i64) -> Option<i64> {
    Some(((u128::from(left as u64) * u128::from(right as u64)) >> 64) as i64)
}

/// The methods of one name.
pub(super) struct Overloads(Vec<Method>);

impl Compile for Overloads {
    fn compile(name: &str) -> Result<Overloads, String> {
        let named = METHODS.iter().filter(|(other, _)| *other == name);
        let methods: Vec<_> = named.map(|(_, method)| *method).collect();
        if methods.is_empty() {
            let near = nearest(name, METHODS.iter().map(|(name, _)| *name));
            let advice = near.map(|near| format!("; did you mean '{near}'?")).unwrap_or_default();
            return Err(format!("{} is not a method of java.lang.Math{advice}", quoted(name)));
        }
        Ok(Overloads(methods))
    }
}

impl Method {
    /// `None` if the operands are not the ones that this method takes.
    fn apply<'a>(self, subject: Option<Number>, operand: Option<Number>) -> Option<Outcome<'a>> {
        use Number::{Decimal as D, Whole as W};
        Some(match (self, subject, operand) {
            (Nothing(method), None, None) => Ok(method().into()),
            (Decimal(method), Some(D(x)), None) => Ok(method(x).into()),
            (DecimalToWhole(method), Some(D(x)), None) => Ok(method(x).into()),
            (Decimals(method), Some(D(x)), Some(D(y))) => Ok(method(x, y).into()),
            (DecimalAndWhole(method), Some(D(x)), Some(W(n))) => {
                Ok(method(x, n.clamp(i32::MIN.into(), i32::MAX.into()) as i32).into())
            }
            (Whole(method), Some(W(n)), None) => exact(method(n), n),
            (Wholes(method), Some(W(m)), Some(W(n))) => exact(method(m, n), n),
            _ => return None,
        })
    }

    fn needs(self) -> &'static str {
        match self {
            Nothing(_) => "no subject",
            Decimal(_) | DecimalToWhole(_) => "a decimal subject (see toDecimal()) and no number",
            Decimals(_) => "a decimal subject (see toDecimal()) and a decimal number such as 2.0",
            DecimalAndWhole(_) => "a decimal subject (see toDecimal()) and a whole number",
            Whole(_) => "a whole subject and no number",
            Wholes(_) => "a whole subject and a whole number",
        }
    }
}

pub(super) fn call(subject: Option<Number>, args: Arguments<'_>) -> Outcome<'_> {
    let (overloads, operand) = (args.compiled::<Overloads>(0)?, args.number(1)?);
    let Some(overloads) = overloads.filter(|_| operand.is_some() || args.count() == 1) else {
        return Ok(Value::Null);
    };
    overloads.0.iter().find_map(|method| method.apply(subject, operand)).unwrap_or_else(|| {
        let needs: Vec<_> = overloads.0.iter().map(|method| method.needs()).collect();
        let name = args.required_text(0)?;
        Err(EvalError::new(format_args!("{name} needs {}", needs.join(", or "))))
    })
}

/// The result of an operation on wholes. With a last operand of 0, only a division has none.
pub(super) fn exact<'a>(result: Option<i64>, last_operand: i64) -> Outcome<'a> {
    result.map(Value::from).ok_or_else(|| match last_operand {
        0 => EvalError::new("division by zero"),
        _ => EvalError::new("the result overflows; toDecimal() gives a wider range"),
    })
}

pub(super) fn remainder(dividend: i64, divisor: i64) -> Option<i64> {
    (divisor != 0).then(|| dividend.wrapping_rem(divisor))
}
