//! `--next`: where a response says that its next page is.

use std::str::FromStr;

use super::body::JsonBody;
use super::call::Response;
use crate::http::Head;
use crate::json::{self, Kind, PathError};
use crate::stage::{self, Error};
use crate::text::excerpt;

#[derive(Clone)]
pub enum Next {
    Link,
    Path(json::Path),
}

impl FromStr for Next {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text {
            _ if text.eq_ignore_ascii_case("link") => Ok(Next::Link),
            _ if text.starts_with('$') => {
                text.parse().map(Next::Path).map_err(|error: PathError| error.to_string())
            }
            _ => Err("expected link, or a JsonPath such as '$.next'".to_owned()),
        }
    }
}

impl Next {
    /// The URL or token of the page after `response`, if there is one.
    pub fn find(&self, response: &Response, limit: usize) -> stage::Result<Option<String>> {
        let Next::Path(path) = self else { return Ok(next_link(&response.head)) };
        let mut found = JsonBody::of(response, limit, "--next")?.values_at(path)?;
        found.retain(|json| !["null", "false", r#""""#].contains(&json.as_str()));
        found.dedup();
        match &found[..] {
            [] => Ok(None),
            [only] if !Kind::of(only.as_bytes()[0]).is_container() && only != "true" => {
                Ok(Some(json::bare(only).into_owned()))
            }
            _ => Err(Error::Failed(format!(
                "--next must lead to one URL or token, and gives {}",
                excerpt(&found.join(","))
            ))),
        }
    }
}

/// The first link with the relation `next`, as RFC 8288 spells it.
fn next_link(head: &Head) -> Option<String> {
    let lines = head.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("link"));
    lines.flat_map(|(_, line)| split_outside_quotes(line, ',')).find_map(|link| {
        let (target, parameters) = link.trim().strip_prefix('<')?.split_once('>')?;
        let (_, relations) = split_outside_quotes(parameters, ';')
            .filter_map(|parameter| parameter.split_once('='))
            .find(|(name, _)| name.trim().eq_ignore_ascii_case("rel"))?;
        let is_next = relations.split(['"', ' ']).any(|it| it.eq_ignore_ascii_case("next"));
        is_next.then(|| target.to_owned())
    })
}

/// Angle brackets quote too.
fn split_outside_quotes(text: &str, separator: char) -> impl Iterator<Item = &str> {
    let (mut closer, mut is_escaped) = (None, false);
    text.split(move |c| {
        match (closer, c) {
            _ if std::mem::take(&mut is_escaped) => {}
            (Some('"'), '\\') => is_escaped = true,
            (Some(end), _) if c == end => closer = None,
            (None, '"') => closer = Some('"'),
            (None, '<') => closer = Some('>'),
            _ => return closer.is_none() && c == separator,
        }
        false
    })
}
