//! File names are bytes and attributes are text. A name that is not UTF-8 travels twice: readable
//! in its attribute, and exact, in Base64, under the reserved prefix.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::Attributes;
use super::scope::RESERVED_PREFIX;

pub fn set(attributes: &mut Attributes, name: &str, value: &OsStr) {
    attributes.set(name, &value.to_string_lossy());
    if value.to_str().is_none() {
        attributes.set(&exact_name(name), &BASE64_STANDARD.encode(value.as_bytes()));
    }
}

/// The exact bytes of attribute `name`, unless a stage has changed the attribute since.
pub fn get(attributes: &Attributes, name: &str) -> Option<OsString> {
    let readable = attributes.get(name)?;
    let exact =
        attributes.get(&exact_name(name)).and_then(|text| BASE64_STANDARD.decode(text).ok());
    Some(match exact {
        Some(bytes) if String::from_utf8_lossy(&bytes) == readable => OsString::from_vec(bytes),
        _ => readable.into(),
    })
}

fn exact_name(name: &str) -> String {
    format!("{RESERVED_PREFIX}bytes.{}", name.trim_start_matches(RESERVED_PREFIX))
}
