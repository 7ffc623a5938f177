//! Where the server is and who we are to it. Nothing here puts a secret into a message.

use std::fmt;
use std::net::IpAddr;

use anyhow::{Context, bail, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use ureq::http::Uri;

pub struct Endpoint {
    /// Scheme, host, port and any path prefix, without credentials or a final slash.
    base: String,
    host: String,
    /// From `user:password@` in the URL.
    pub login: Option<Credentials>,
}

impl Endpoint {
    pub fn parse(url: &str) -> anyhow::Result<Self> {
        let url = url.trim();
        let (scheme, rest) = url.split_once("://").unwrap_or(("http", url));
        let scheme = scheme.to_ascii_lowercase();
        ensure!(scheme == "http" || scheme == "https", "it must start with http:// or https://");
        // At the last '@', so that a password with '/' or '#' in it is never taken for a host.
        let (login, address) =
            rest.rsplit_once('@').map_or((None, rest), |(login, rest)| (Some(login), rest));
        ensure!(!address.contains(['?', '#']), "it must have no query or fragment");
        let base = format!("{scheme}://{}", address.trim_end_matches('/'));
        let uri: Uri =
            base.parse().ok().context("expected a URL such as https://localhost:9200")?;
        let host = uri.host().filter(|host| !host.is_empty()).context("it names no host")?;
        let has_port = uri.authority().is_some_and(|authority| authority.as_str() != host);
        ensure!(!has_port || uri.port_u16().is_some(), "its port is not a number up to 65535");
        let login = login.map(|login| {
            let (user, password) = login.split_once(':').unwrap_or((login, ""));
            let decode = |text| percent_decode_str(text).decode_utf8_lossy();
            Credentials::basic(&decode(user), &decode(password))
        });
        Ok(Endpoint { host: host.to_owned(), base, login })
    }

    pub fn is_secure(&self) -> bool {
        self.base.starts_with("https:")
    }

    pub fn is_loopback(&self) -> bool {
        let address = self.host.trim_matches(['[', ']']).parse::<IpAddr>();
        self.host.eq_ignore_ascii_case("localhost") || address.is_ok_and(|ip| ip.is_loopback())
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.base)
    }
}

pub struct Credentials {
    pub authorization: String,
    /// Longest first, since one may hold another.
    secrets: Vec<String>,
}

impl Credentials {
    /// From `ES_API_KEY`, or `ES_USER` and `ES_PASSWORD`. An empty variable counts as unset.
    pub fn from_environment() -> anyhow::Result<Option<Self>> {
        // A value read from a file saved on Windows ends in a carriage return.
        let read = |name| {
            let value = std::env::var(name).ok()?.trim_end_matches(['\r', '\n']).to_owned();
            (!value.is_empty()).then_some(value)
        };
        match (read("ES_API_KEY"), read("ES_USER"), read("ES_PASSWORD")) {
            (None, None, None) => Ok(None),
            (Some(key), None, _) => Self::api_key(key.trim()).map(Some),
            (None, Some(user), Some(password)) => Ok(Some(Self::basic(&user, &password))),
            (Some(_), Some(_), _) => bail!("ES_API_KEY and ES_USER are both set; unset one"),
            (None, Some(_), None) => bail!("ES_USER is set, but not ES_PASSWORD"),
            (None, None, Some(_)) => bail!("ES_PASSWORD is set, but not ES_USER"),
        }
    }

    fn basic(user: &str, password: &str) -> Self {
        let token = BASE64_STANDARD.encode(format!("{user}:{password}"));
        Credentials {
            authorization: format!("Basic {token}"),
            secrets: vec![token, password.to_owned()],
        }
    }

    /// Takes the encoded form that the server hands out, or `id:key`.
    fn api_key(key: &str) -> anyhow::Result<Self> {
        ensure!(
            key.bytes().all(|byte| byte.is_ascii_graphic()),
            "ES_API_KEY holds a space or another character that no key has"
        );
        let secrets = match key.split_once(':') {
            Some((_, secret)) => vec![BASE64_STANDARD.encode(key), secret.to_owned()],
            None => vec![key.to_owned()],
        };
        Ok(Credentials { authorization: format!("ApiKey {}", secrets[0]), secrets })
    }

    /// For what a server says, since a proxy's error page may quote our request.
    pub fn redact(&self, text: String) -> String {
        let secrets = self.secrets.iter().filter(|secret| !secret.is_empty());
        secrets.fold(text, |text, secret| text.replace(secret, "***"))
    }
}
