//! Where the server is. Its address may hold a password, so no error repeats it.

use std::fmt;

use anyhow::{Context, ensure};
use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;

use crate::http::url::{self, Login, Origin};

pub struct Endpoint {
    /// Scheme, host, port and any path prefix, without credentials or a final slash.
    base: String,
    pub(super) host: String,
    pub(super) login: Option<Login>,
}

impl Endpoint {
    pub fn parse(url: &str) -> anyhow::Result<Self> {
        let (scheme, rest) = url.trim().split_once("://").unwrap_or(("http", url.trim()));
        // At the last '@', so that a password with '/' or '#' in it is never taken for a host.
        let (login, address) = rest
            .rsplit_once('@')
            .map_or((None, rest), |(login, rest)| (Some(Login::parse(login)), rest));
        ensure!(!address.contains(['?', '#']), "it must have no query or fragment");
        let (uri, _) = url::parse(&format!("{scheme}://{address}"))?;
        Ok(Endpoint {
            base: uri.to_string().trim_end_matches('/').to_owned(),
            host: Origin::of(&uri).host,
            login,
        })
    }

    /// That is `label:` and the Base64 of `domain[:port]$cluster[:port]$kibana`.
    pub fn of_cloud_id(id: &str) -> anyhow::Result<Self> {
        const EXPECTED: &str = "expected the Cloud ID of a deployment, as Elastic Cloud shows it";
        let encoded = id.trim().rsplit(':').next().unwrap_or_default().trim_end_matches('=');
        let decoded = BASE64_STANDARD_NO_PAD
            .decode(encoded)
            .ok()
            .and_then(|bytes| String::from_utf8(bytes).ok())
            .context(EXPECTED)?;
        let mut parts = decoded.trim().split('$').map(|part| {
            part.split_once(':').map_or((part, None), |(name, port)| (name, Some(port)))
        });
        let ((domain, port), (cluster, own_port)) =
            parts.next().zip(parts.next()).context(EXPECTED)?;
        Self::parse(&format!("https://{cluster}.{domain}:{}", own_port.or(port).unwrap_or("443")))
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.base)
    }
}
