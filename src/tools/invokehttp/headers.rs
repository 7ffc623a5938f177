//! Which headers of a response become attributes.
//!
//! Later stages read attributes, and then the environment, to choose files, addresses and keys. A
//! server must not get a say in those, and attributes are kept in failure files.

use indexmap::IndexMap;

use super::template::Prepared;
use crate::flowfile::check_settable;
use crate::http::Head;
use crate::stage::Item;
use crate::text::is_secret_name;

/// Marks the attributes that came from a response, which a later response may replace.
const FROM_A_RESPONSE: &str = "flowfile.tools.headers";

/// `kept` are the headers that the user has asked for by name.
pub fn as_attributes(
    head: &Head,
    request: &Prepared,
    item: &Item,
    kept: &[String],
) -> Vec<(String, String)> {
    let earlier = item.attributes().get(FROM_A_RESPONSE).unwrap_or_default();
    let is_from_a_response =
        |name: &str| item.attributes().get(name).map(|value| earlier.contains(&mark(name, value)));
    let is_welcome = |name: &str, value: &str| {
        let may_be_variable = !name.contains(|c: char| c.is_ascii_lowercase() || c == '-')
            || std::env::var_os(name).is_some();
        let is_ours = name.contains('.') || check_settable(name).is_err();
        let is_secret = is_secret_name(name) && !is_for_paging(name);
        !(may_be_variable || is_ours || is_secret || request.credentials.are_in(value))
            && is_from_a_response(name) != Some(false)
    };
    let mut own: IndexMap<String, String> = IndexMap::new();
    for (name, value) in &head.headers {
        let asked_for = kept.iter().find(|wanted| wanted.eq_ignore_ascii_case(name));
        if let Some(name) = asked_for.or(is_welcome(name, value).then_some(name)) {
            own.entry(name.clone())
                .and_modify(|values| values.extend([", ", value]))
                .or_insert_with(|| value.clone());
        }
    }
    let remaining = item
        .attributes()
        .iter()
        .filter(|(name, _)| !own.contains_key(*name) && is_from_a_response(name) == Some(true));
    let new = own.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let marks: Vec<_> = remaining.chain(new).map(|(name, value)| mark(name, value)).collect();
    let mime_type = head.header("content-type").unwrap_or("application/octet-stream");
    own.insert(FROM_A_RESPONSE.to_owned(), marks.join(","));
    own.insert("mime.type".to_owned(), mime_type.to_owned());
    own.into_iter().collect()
}

/// The value is hashed too, so that an attribute no longer counts as a response's once the flow
/// has set it.
fn mark(name: &str, value: &str) -> String {
    blake3::hash(format!("{name}:{value}").as_bytes()).to_hex()[..12].to_owned()
}

/// Such a header, like `X-Next-Page-Token`, only sounds like a secret.
fn is_for_paging(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    ["next", "page", "continuation", "cursor"].iter().any(|word| name.contains(word))
}
