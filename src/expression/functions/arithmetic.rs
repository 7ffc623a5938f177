//! Conversions to numbers, arithmetic and other bases.

use super::math::{self, Overloads, exact, remainder};
use super::prelude::*;
use crate::java::number::Number;

pub(super) const FAMILY: Family = Family {
    title: "Numbers",
    functions: &[
        function("toNumber", Type::Whole, Body::Number(|n, _| Ok(n.to_whole().into())))
            .summary("The subject as a whole number, without its fraction. A date gives its epoch milliseconds, and text that is no number gives null.")
            .examples(&[("price=3.99", "${price:toNumber()}", "3"), ("mask=0xff", "${mask:toNumber()}", "255")]),
        function("toDecimal", Type::Decimal, Body::Raw(Kind::Decimal, to_decimal))
            .summary("The subject as a decimal number.")
            .examples(&[("rows=7", "${rows:toDecimal():divide(2)}", "3.5")]),
        operator("plus", Body::Number(|n, args| calculate(n, args, i64::checked_add, |a, b| a + b)))
            .summary("The sum. Here and in the next four, two wholes give a whole and fail beyond 64 bits, one decimal makes the result decimal, and null on either side gives null.")
            .examples(&[("tries=2", "${tries:plus(1)}", "3"), ("tries=2", "${tries:plus(1.0)}", "3.0")]),
        operator("minus", Body::Number(|n, args| calculate(n, args, i64::checked_sub, |a, b| a - b)))
            .summary("The difference.")
            .examples(&[("tries=2", "${tries:minus(5)}", "-3")]),
        operator("multiply", Body::Number(|n, args| calculate(n, args, i64::checked_mul, |a, b| a * b)))
            .summary("The product.")
            .examples(&[("seconds=90", "${seconds:multiply(1000)}", "90000")]),
        operator("divide", Body::Number(|n, args| calculate(n, args, i64::checked_div, |a, b| a / b)))
            .summary("The quotient. Wholes lose the remainder and fail on 0; decimals give `Infinity` or `NaN`.")
            .examples(&[("bytes=5000", "${bytes:divide(1024)}", "4"), ("bytes=5000", "${bytes:divide(1024.0)}", "4.8828125")]),
        operator("mod", Body::Number(|n, args| calculate(n, args, remainder, |a, b| a % b)))
            .summary("The remainder, with the subject's sign.")
            .examples(&[("id=-17", "${id:mod(5)}", "-2")]),
        function("math", Type::Number, Body::Number(|n, args| math::call(Some(n), args)))
            .or_alone(|args| math::call(None, args))
            .takes(&[compiled::<Overloads>("method"), number("number").optional()])
            .summary("The result of that method of `java.lang.Math`, such as `abs`, `round`, `pow` or `floorMod`. As in NiFi, a whole does not stand in for a decimal: use `toDecimal()` first. `math('random')` needs no subject.")
            .examples(&[("price=2.5", "${price:math('round')}", "3"), ("n=2", "${n:toDecimal():math('pow', 10.0)}", "1024.0")]),
        function("toRadix", Type::String, Body::Number(to_radix))
            .takes(&[number("radix"), number("width").optional()])
            .summary("The whole subject in base `radix`, padded with zeros to `width`. A base outside 2 to 36 means 10.")
            .examples(&[("id=255", "${id:toRadix(16, 4)}", "00ff")]),
        function("fromRadix", Type::Whole, Body::Text(from_radix))
            .takes(&[number("radix")])
            .dry_run_on("0")
            .summary("The number that the subject spells in base `radix`. Anything but a sign and digits fails.")
            .examples(&[("mode=755", "${mode:fromRadix(8)}", "493")]),
    ],
};

const fn operator(name: &'static str, body: Body) -> Function {
    const OPERAND: &[Parameter] = &[number("number")];
    function(name, Type::Number, body).takes(OPERAND)
}

fn to_decimal<'a>(subject: Value<'a>, _: Arguments<'a>) -> Outcome<'a> {
    Ok(subject.to_number()?.map(Number::to_decimal).into())
}

fn calculate(
    subject: Number,
    args: Arguments<'_>,
    wholes: fn(i64, i64) -> Option<i64>,
    decimals: fn(f64, f64) -> f64,
) -> Outcome<'_> {
    match (subject, args.number(0)?) {
        (_, None) => Ok(Value::Null),
        (Number::Whole(left), Some(Number::Whole(right))) => exact(wholes(left, right), right),
        (left, Some(right)) => Ok(decimals(left.to_decimal(), right.to_decimal()).into()),
    }
}

fn to_radix(subject: Number, args: Arguments<'_>) -> Outcome<'_> {
    let Some(radix) = args.whole(0)? else {
        return Ok(Value::Null);
    };
    let radix = if (2..=36).contains(&radix) { radix as u64 } else { 10 };
    let whole = subject.to_whole();
    let quotients =
        std::iter::successors(Some(whole.unsigned_abs()), |n| (*n >= radix).then(|| n / radix));
    let digits: Vec<_> =
        quotients.filter_map(|n| char::from_digit((n % radix) as u32, radix as u32)).collect();
    let sign = if whole < 0 { "-" } else { "" };
    let width = usize::try_from(args.whole(1)?.unwrap_or(0)).unwrap_or(0);
    args.context.admit(width)?;
    let mut text = sign.to_owned() + &"0".repeat(width.saturating_sub(sign.len() + digits.len()));
    text.extend(digits.iter().rev());
    Ok(text.into())
}

fn from_radix<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    let radix = match args.whole(0)? {
        None => return Ok(Value::Null),
        Some(radix @ 2..=36) => radix as u32,
        Some(radix) => return Err(args.bad(0, &format!("{radix} is not from 2 to 36"))),
    };
    i64::from_str_radix(&subject, radix).map(Value::from).map_err(|_| {
        EvalError::new(format_args!("{} is not a 64-bit number in base {radix}", quoted(&subject)))
    })
}
