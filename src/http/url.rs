//! URLs: the login in them, and where a redirect leads.

use std::fmt;
use std::net::IpAddr;

use anyhow::{Context, ensure};
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

use super::Uri;

/// What may not stand in a URL as it is. Anything beyond ASCII is escaped too.
pub const UNSAFE: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'`')
    .add(b'\\')
    .add(b'^')
    .add(b'{')
    .add(b'}')
    .add(b'|');

/// A server, as far as credentials and connections are concerned.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Origin {
    pub is_secure: bool,
    /// In lower case, and without the brackets of an IPv6 address.
    pub host: String,
    pub port: u16,
}

pub struct Login {
    pub user: String,
    pub password: String,
}

impl Origin {
    /// `uri` is one that [`parse`] gave.
    pub fn of(uri: &Uri) -> Self {
        let is_secure = uri.scheme_str() == Some("https");
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']).to_ascii_lowercase();
        Origin { is_secure, host, port: uri.port_u16().unwrap_or(if is_secure { 443 } else { 80 }) }
    }

    pub fn is_loopback(&self) -> bool {
        self.host == "localhost" || self.host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback())
    }
}

/// The host and the port.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.host.contains(':') {
            true => write!(f, "[{}]:{}", self.host, self.port),
            false => write!(f, "{}:{}", self.host, self.port),
        }
    }
}

impl Login {
    /// From `user:password` as a URL spells it.
    pub fn parse(text: &str) -> Self {
        let (user, password) = text.split_once(':').unwrap_or((text, ""));
        let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
        Login { user: decode(user), password: decode(password) }
    }
}

/// The URL without its login or fragment. It may hold a password, so no error repeats it.
pub fn parse(url: &str) -> anyhow::Result<(Uri, Option<Login>)> {
    let (scheme, rest) = url.trim().split_once("://").unwrap_or_default();
    let scheme = scheme.to_ascii_lowercase();
    ensure!(scheme == "http" || scheme == "https", "it must start with http:// or https://");
    let rest = rest.split('#').next().unwrap_or_default();
    let (authority, target) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
    let (login, address) =
        authority.rsplit_once('@').map_or((None, authority), |(login, rest)| (Some(login), rest));
    ensure!(!address.is_empty() && !address.starts_with(':'), "it names no host");
    let slash = if target.starts_with('/') { "" } else { "/" };
    let url = format!("{scheme}://{address}{slash}{}", utf8_percent_encode(target, UNSAFE));
    let uri: Uri = url.parse().context("expected a URL such as https://example.com/path")?;
    ensure!(
        uri.host() == Some(address) || uri.port_u16().is_some(),
        "its port is not a number up to 65535"
    );
    Ok((uri, login.map(Login::parse)))
}

/// Where the `location` of a redirect from `base` leads.
pub fn resolve(base: &Uri, location: &str) -> anyhow::Result<Uri> {
    let scheme = base.scheme_str().unwrap_or_default();
    let root = format!("{scheme}://{}", base.authority().map_or("", |it| it.as_str()));
    let has_scheme = location.split(['/', '?']).next().is_some_and(|first| first.contains(':'));
    let url = match location.as_bytes() {
        _ if has_scheme => location.to_owned(),
        [b'/', b'/', ..] => format!("{scheme}:{location}"),
        [b'/', ..] => root + location,
        [b'?' | b'#', ..] | [] => root + base.path() + location,
        _ => {
            let (mut folder, mut rest) = (
                base.path().rsplit_once('/').map_or("", |(folder, _)| folder),
                location.trim_start_matches("./"),
            );
            while let Some(deeper) = rest.strip_prefix("../") {
                (folder, rest) = (folder.rsplit_once('/').map_or("", |(parent, _)| parent), deeper);
            }
            format!("{root}{folder}/{rest}")
        }
    };
    Ok(parse(&url)?.0)
}
