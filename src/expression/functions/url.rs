//! Form encoding as `URLEncoder` has it, and URIs as `java.net.URI` builds them.

use std::fmt::Write;
use std::net::{Ipv4Addr, Ipv6Addr};

use percent_encoding::{
    AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode_byte, utf8_percent_encode,
};

use super::escape::escape;
use super::prelude::*;
use crate::java::number::is_digits;

pub(super) const FAMILY: Family = Family {
    title: "URLs",
    functions: &[
        function("urlEncode", Type::String, Body::Text(|s, args| escape(&s, args, form_encode)))
            .summary("The subject encoded as a value of a web form. A space becomes `+`; letters, digits and `-_.*` stay.")
            .examples(&[("q=café au lait", "${q:urlEncode()}", "caf%C3%A9+au+lait")]),
        function("urlDecode", Type::String, Body::Text(form_decode))
            .summary("The reverse of `urlEncode`. A `%` without two hex digits fails.")
            .examples(&[("q=caf%C3%A9+au+lait", "${q:urlDecode()}", "café au lait")]),
        function("getUri", Type::String, Body::Source(uri))
            .takes(&[text("scheme"), text("user"), text("host"), text("port"), text("path"), text("query"), text("fragment")])
            .dry_run_on("")
            .summary("A URI from its parts, with illegal characters quoted. A null part is left out, as is a `port` of -1.")
            .examples(&[("", "${getUri('https', null, 'example.org', -1, '/a b', 'n=1', null)}", "https://example.org/a%20b?n=1")]),
    ],
};

fn percent_encode(c: char, out: &mut String) {
    out.extend(c.encode_utf8(&mut [0; 4]).bytes().map(percent_encode_byte));
}

fn form_encode(c: char, out: &mut String) {
    const IN_FORMS: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'*');
    match c {
        ' ' => out.push('+'),
        _ => out.extend(utf8_percent_encode(c.encode_utf8(&mut [0; 4]), IN_FORMS)),
    }
}

fn form_decode<'a>(subject: Cow<'a, str>, _: Arguments<'a>) -> Outcome<'a> {
    // The crate would keep a stray `%`, which Java refuses.
    let is_escape = |piece: &&str| piece.get(..2).is_some_and(|hex| is_digits(hex, 16));
    if let Some(piece) = subject.split('%').skip(1).find(|piece| !is_escape(piece)) {
        let found = quoted(piece);
        return Err(EvalError::new(format_args!(
            "expected two hex digits after '%', but found {found}"
        )));
    }
    Ok(percent_decode_str(&subject.replace('+', " ")).decode_utf8_lossy().into_owned().into())
}

fn uri(args: Arguments<'_>) -> Outcome<'_> {
    let mut uri = String::new();
    let scheme = args.text(0)?;
    if let Some(scheme) = &scheme {
        let is_legal = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
        if !scheme.starts_with(|c: char| c.is_ascii_alphabetic()) || !scheme.chars().all(is_legal) {
            return Err(args.bad(0, &format!("{} is not a scheme such as https", quoted(scheme))));
        }
        uri.extend([scheme, ":"]);
    }
    let start = uri.len();
    put_authority(args, &mut uri)?;
    if let Some(path) = args.text(4)? {
        if !uri.is_empty() && !path.is_empty() && !path.starts_with('/') {
            return Err(args.bad(4, &format!("{} does not start with '/'", quoted(&path))));
        }
        put_quoted(&path, "@/", &mut uri);
    }
    let mut is_bare = matches!(&uri[start..], "//") || (scheme.is_some() && uri.len() == start);
    for (index, sign) in [(5, '?'), (6, '#')] {
        if let Some(part) = args.text(index)? {
            is_bare &= sign == '#' && uri.len() == start;
            uri.push(sign);
            put_quoted(&part, "@/?[]", &mut uri);
        }
    }
    if is_bare {
        return Err(EvalError::new("the URI needs a host or a path"));
    }
    Ok(uri.into())
}

fn put_authority(args: Arguments, uri: &mut String) -> Result<(), EvalError> {
    let port = args.required_text(3)?;
    let bad_port = || args.bad(3, &format!("{} is neither a port number nor -1", quoted(&port)));
    let number: i32 = port.parse().map_err(|_| bad_port())?;
    let Some(host) = args.text(2)? else {
        return Ok(());
    };
    let user = args.text(1)?;
    *uri += "//";
    if let Some(user) = &user {
        put_quoted(user, "", uri);
        uri.push('@');
    }
    let unbracketed = host.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
    let address = unbracketed.unwrap_or(&host);
    if address.parse::<Ipv6Addr>().is_ok() {
        uri.extend(["[", address, "]"]);
    } else if is_host(&host) || (host.is_empty() && user.is_none() && number == -1) {
        *uri += &host;
    } else {
        return Err(args.bad(2, &format!("{} is not a host name or address", quoted(&host))));
    }
    match number {
        ..-1 => return Err(bad_port()),
        -1 => {}
        _ => _ = write!(uri, ":{number}"),
    }
    Ok(())
}

fn is_host(host: &str) -> bool {
    let name = host.strip_suffix('.').unwrap_or(host);
    let is_label = |label: &str| {
        !label.is_empty()
            && label.trim_matches('-') == label
            && label.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let ends_in_word = name
        .rsplit_once('.')
        .is_none_or(|(_, last)| last.starts_with(|c: char| c.is_ascii_alphabetic()));
    (ends_in_word && name.split('.').all(is_label)) || host.parse::<Ipv4Addr>().is_ok()
}

/// Beyond ASCII, only blanks and control characters are quoted.
fn put_quoted(part: &str, also_legal: &str, uri: &mut String) {
    for c in part.chars() {
        let is_legal = if c.is_ascii() {
            c.is_ascii_alphanumeric() || "_-!.~'()*;:&=+$,".contains(c) || also_legal.contains(c)
        } else {
            !c.is_control() && !c.is_whitespace()
        };
        if is_legal { uri.push(c) } else { percent_encode(c, uri) }
    }
}
