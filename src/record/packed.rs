//! Values as bytes that keep their types, to hand them to another thread or to a spool. The form
//! is private to one run, and never stored.

use super::fields::Field;
use super::time::{Date, Time, Timestamp};
use super::value::Value;

impl<'a> Value<'a> {
    #[inline]
    pub fn pack(&self, out: &mut Vec<u8>) {
        let mut fixed = |tag: u8, bits: i64| {
            out.push(tag);
            out.extend_from_slice(&bits.to_le_bytes());
        };
        match self {
            Value::Missing => out.push(b'_'),
            Value::Null => out.push(b'0'),
            Value::Boolean(truth) => out.push(if *truth { b'+' } else { b'-' }),
            Value::Integer(whole) => fixed(b'i', *whole),
            Value::Float(float) => fixed(b'f', float.to_bits().cast_signed()),
            Value::Date(Date(days)) => fixed(b'D', (*days).into()),
            Value::Time(Time(nanos)) => fixed(b'T', *nanos),
            Value::Timestamp(Timestamp { seconds, nanos, is_utc }) => {
                fixed(if *is_utc { b'Z' } else { b'L' }, *seconds);
                out.extend_from_slice(&nanos.to_le_bytes());
            }
            Value::Number(text) => put_bytes(b'n', text.as_bytes(), out),
            Value::Decimal(text) => put_bytes(b'd', text.as_bytes(), out),
            Value::Text(text) => put_bytes(b't', text.as_bytes(), out),
            Value::Quoted(text) => put_bytes(b'q', text.as_bytes(), out),
            Value::Bytes(bytes) => put_bytes(b'b', bytes, out),
            Value::List(elements) => {
                out.push(b'[');
                elements.iter().for_each(|element| element.pack(out));
                out.push(b'.');
            }
            Value::Record(record) => Self::pack_record(out, |out| {
                record.present().for_each(|field| Self::pack_field(&field.name, &field.value, out))
            }),
        }
    }

    /// Packs a record without making one. `fill` [packs its fields](Self::pack_field).
    #[inline]
    pub fn pack_record(out: &mut Vec<u8>, fill: impl FnOnce(&mut Vec<u8>)) {
        out.push(b'{');
        fill(out);
        out.push(b'.');
    }

    #[inline]
    pub fn pack_field(name: &str, value: &Value, out: &mut Vec<u8>) {
        put_bytes(b'k', name.as_bytes(), out);
        value.pack(out);
    }

    /// Takes the next field of a packed record, or else its end.
    #[inline]
    pub fn unpack_field(packed: &mut &'a [u8]) -> Option<(&'a str, Self)> {
        *packed = packed.strip_prefix(b"{").unwrap_or(packed);
        (take(packed) == [b'k']).then(|| (take_text(packed), Self::unpack(packed)))
    }

    /// Takes the value that [`pack`](Self::pack) wrote from the start of `packed`.
    #[inline]
    pub fn unpack(packed: &mut &'a [u8]) -> Self {
        let has_more = |packed: &mut &[u8]| packed[0] != b'.' || take::<1>(packed) != [b'.'];
        match take(packed) {
            [b'_'] => Value::Missing,
            [b'0'] => Value::Null,
            [sign @ (b'+' | b'-')] => Value::Boolean(sign == b'+'),
            [b'i'] => Value::Integer(i64::from_le_bytes(take(packed))),
            [b'f'] => Value::Float(f64::from_le_bytes(take(packed))),
            [b'D'] => Value::Date(Date(i64::from_le_bytes(take(packed)) as i32)),
            [b'T'] => Value::Time(Time(i64::from_le_bytes(take(packed)))),
            [zone @ (b'Z' | b'L')] => Value::Timestamp(Timestamp {
                seconds: i64::from_le_bytes(take(packed)),
                nanos: u32::from_le_bytes(take(packed)),
                is_utc: zone == b'Z',
            }),
            [b'n'] => Value::Number(take_text(packed).into()),
            [b'd'] => Value::Decimal(take_text(packed).into()),
            [b't'] => Value::Text(take_text(packed).into()),
            [b'q'] => Value::Quoted(take_text(packed).into()),
            [b'b'] => Value::Bytes(take_bytes(packed).into()),
            [b'['] => Value::List(
                std::iter::from_fn(|| has_more(packed).then(|| Self::unpack(packed))).collect(),
            ),
            _ => {
                let mut fields = Vec::with_capacity(8);
                while let Some((name, value)) = Self::unpack_field(packed) {
                    fields.push(Field::new(name, value));
                }
                Value::Record(fields.into())
            }
        }
    }
}

#[inline]
fn put_bytes(tag: u8, bytes: &[u8], out: &mut Vec<u8>) {
    match u8::try_from(bytes.len()) {
        Ok(length) if length < u8::MAX => out.extend_from_slice(&[tag, length]),
        _ => {
            out.extend_from_slice(&[tag, u8::MAX]);
            out.extend_from_slice(&bytes.len().to_le_bytes());
        }
    }
    out.extend_from_slice(bytes);
}

#[inline]
fn take<const N: usize>(packed: &mut &[u8]) -> [u8; N] {
    let (first, rest) = packed.split_first_chunk().expect("a whole packed value");
    *packed = rest;
    *first
}

#[inline]
fn take_bytes<'a>(packed: &mut &'a [u8]) -> &'a [u8] {
    let length = match take(packed) {
        [u8::MAX] => usize::from_le_bytes(take(packed)),
        [length] => length.into(),
    };
    packed.split_off(..length).expect("a whole packed value")
}

#[inline]
fn take_text<'a>(packed: &mut &'a [u8]) -> &'a str {
    str::from_utf8(take_bytes(packed)).expect("packed from text")
}
