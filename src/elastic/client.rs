//! HTTP to one server, over kept-alive connections. Redirects are never followed, so credentials
//! and documents go nowhere else.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use ureq::http::{HeaderMap, Method, Request};
use ureq::tls::{Certificate, PemItem, RootCerts, TlsConfig};
use ureq::{Agent, Timeout};

use super::backoff::Backoff;
use super::reply::ServerError;
use super::{Credentials, Endpoint};

const LARGEST_REPLY: u64 = 32 << 20;
const LONGEST_CONNECT: Duration = Duration::from_secs(10);

pub struct ClientOptions {
    pub endpoint: Endpoint,
    pub credentials: Option<Credentials>,
    pub ca_cert: Option<PathBuf>,
    pub timeout: Duration,
    pub connections: usize,
    pub retries: u32,
}

/// Hears why the run is waiting.
type Narrator = Box<dyn Fn(&str) + Send + Sync>;

pub struct Client {
    agent: Agent,
    endpoint: Endpoint,
    credentials: Option<Credentials>,
    retries: u32,
    retried: AtomicU64,
    narrator: OnceLock<Narrator>,
}

pub(super) struct Reply {
    pub status: u16,
    pub body: Vec<u8>,
    headers: HeaderMap,
}

/// A reason to try again.
pub(super) struct Setback {
    pub cause: String,
    /// The server may have carried the request out.
    pub is_uncertain: bool,
    pub retry_after: Option<Duration>,
}

impl Setback {
    pub fn new(cause: String, is_uncertain: bool) -> Self {
        Setback { cause, is_uncertain, retry_after: None }
    }
}

impl Client {
    /// Makes no connection yet.
    pub fn new(options: ClientOptions) -> anyhow::Result<Self> {
        let ClientOptions { endpoint, credentials, ca_cert, timeout, connections, retries } =
            options;
        let roots = match &ca_cert {
            Some(path) => {
                read_roots(path).with_context(|| format!("--ca-cert {}", path.display()))?
            }
            None if endpoint.is_secure() => system_roots(),
            None => Vec::new(),
        };
        #[allow(deprecated, reason = "the provider that replaces ring is a far heavier build")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::new_with_certs(&roots))
            .unversioned_rustls_crypto_provider(provider);
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(ureq::Proxy::try_from_env().filter(|_| !endpoint.is_loopback()))
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_global(Some(timeout))
            .timeout_connect(Some(timeout.min(LONGEST_CONNECT)))
            .max_idle_connections(connections + 1)
            .max_idle_connections_per_host(connections + 1)
            .user_agent(concat!("flowfile-tools/", env!("CARGO_PKG_VERSION")));
        let agent = config.build().new_agent();
        Ok(Client {
            agent,
            endpoint,
            credentials,
            retries,
            retried: AtomicU64::new(0),
            narrator: OnceLock::new(),
        })
    }

    pub fn narrate_to(&self, narrator: impl Fn(&str) + Send + Sync + 'static) {
        self.narrator.get_or_init(|| Box::new(narrator));
    }

    /// How many requests have been repeated so far.
    pub fn retried(&self) -> u64 {
        self.retried.load(Ordering::Relaxed)
    }

    /// A request that is safe to repeat, until it gets a reply that is no setback.
    pub(super) fn call(&self, method: &Method, path: &str, body: &[u8]) -> anyhow::Result<Reply> {
        let mut backoff = Backoff::default();
        loop {
            let reply = self.send(method, path, &[("content-type", "application/json")], body)?;
            match reply.and_then(|reply| self.setback(&reply).map_or(Ok(reply), Err)) {
                Ok(reply) => return Ok(reply),
                Err(setback) => self.wait_out(&setback, &mut backoff)?,
            }
        }
    }

    /// One attempt. The outer error is one that no repeat can mend.
    pub(super) fn send(
        &self,
        method: &Method,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> anyhow::Result<Result<Reply, Setback>> {
        let mut request = Request::builder().method(method).uri(format!("{}{path}", self.endpoint));
        if let Some(credentials) = &self.credentials {
            request = request.header("authorization", &credentials.authorization);
        }
        let response = if body.is_empty() {
            self.agent.run(request.body(())?)
        } else {
            let request = headers
                .iter()
                .fold(request, |request, (name, value)| request.header(*name, *value));
            self.agent.run(request.body(body)?)
        };
        let reply = response.and_then(|response| {
            let (head, body) = response.into_parts();
            let body = body.into_with_config().limit(LARGEST_REPLY).read_to_vec()?;
            Ok(Reply { status: head.status.as_u16(), body, headers: head.headers })
        });
        match reply {
            Ok(reply) => Ok(Ok(reply)),
            Err(error) => self.explain(&error).map(Err),
        }
    }

    fn explain(&self, error: &ureq::Error) -> anyhow::Result<Setback> {
        use ErrorKind::{AddrNotAvailable, ConnectionRefused, HostUnreachable, NetworkUnreachable};
        let tls_error = match error {
            ureq::Error::Rustls(error) => Some(error),
            ureq::Error::Io(error) => error.get_ref().and_then(|inner| inner.downcast_ref()),
            _ => None,
        };
        if let Some(error) = tls_error {
            let advice = match error {
                rustls::Error::InvalidCertificate(_) => "--ca-cert names a private authority",
                _ => "is the server plain http://?",
            };
            return Err(anyhow!("{}: TLS failed: {error}; {advice}", self.endpoint));
        }
        Ok(match error {
            ureq::Error::Io(cause) => {
                let unsent = matches!(
                    cause.kind(),
                    ConnectionRefused | HostUnreachable | NetworkUnreachable | AddrNotAvailable
                );
                let what = if unsent { "cannot connect" } else { "the connection failed" };
                Setback::new(format!("{what}: {cause}"), !unsent)
            }
            ureq::Error::HostNotFound
            | ureq::Error::ConnectionFailed
            | ureq::Error::ConnectProxyFailed(_)
            | ureq::Error::Timeout(Timeout::Resolve | Timeout::Connect) => {
                Setback::new(format!("cannot connect: {error}"), false)
            }
            ureq::Error::Timeout(_) => Setback::new("it timed out (--timeout)".to_owned(), true),
            _ => Setback::new(format!("the reply is unreadable: {error}"), true),
        })
    }

    /// Whether the status is one that passes.
    pub(super) fn setback(&self, reply: &Reply) -> Option<Setback> {
        let is_uncertain = match reply.status {
            429 => false,
            // A proxy gives 503 also when it has lost the server in mid-request.
            503 => ServerError::of_request(&reply.body).is_none(),
            408 | 500 | 502 | 504 => true,
            _ => return None,
        };
        let retry_after = reply.header("retry-after").and_then(|seconds| seconds.parse().ok());
        Some(Setback {
            cause: self.describe(reply),
            is_uncertain,
            retry_after: retry_after.map(Duration::from_secs),
        })
    }

    /// Sleeps before the next attempt, or ends the run if there is to be none.
    pub(super) fn wait_out(&self, setback: &Setback, backoff: &mut Backoff) -> anyhow::Result<()> {
        let Setback { cause, retry_after, .. } = setback;
        ensure!(
            backoff.retries() < self.retries,
            "{}: {cause}; gave up after {} (--retries)",
            self.endpoint,
            if self.retries == 1 {
                "1 retry".to_owned()
            } else {
                format!("{} retries", self.retries)
            }
        );
        let delay = backoff.next_delay(*retry_after);
        if let Some(narrator) = self.narrator.get() {
            narrator(&format!(
                "{cause}; retry {} in {:.1} s",
                backoff.retries(),
                delay.as_secs_f64()
            ));
        }
        self.retried.fetch_add(1, Ordering::Relaxed);
        std::thread::sleep(delay);
        Ok(())
    }

    /// Ends the run over a reply that we cannot work with.
    pub(super) fn refusal(&self, reply: &Reply) -> anyhow::Error {
        let advice = match reply.status {
            401 if self.credentials.is_some() => {
                "; check ES_USER and ES_PASSWORD, or ES_API_KEY".to_owned()
            }
            401 => "; set ES_USER and ES_PASSWORD, or ES_API_KEY".to_owned(),
            300..=399 => {
                let location = reply.header("location").unwrap_or("elsewhere");
                format!("; it redirects to {location}, and redirects are not followed: mend --url")
            }
            200..=299 | 404 | 405 => "; does --url lead to Elasticsearch or OpenSearch?".to_owned(),
            _ => String::new(),
        };
        self.outage(format!("{}{advice}", self.describe(reply)))
    }

    pub(super) fn outage(&self, cause: String) -> anyhow::Error {
        anyhow!("{}: {}", self.endpoint, self.redact(cause))
    }

    /// The status, and the server's reason or the words of a proxy's page.
    pub(super) fn describe(&self, reply: &Reply) -> String {
        const LONGEST_PAGE: usize = 200;
        let words = match ServerError::of_request(&reply.body) {
            Some(error) => self.redact(error.to_string()),
            None => {
                let page = self.redact(String::from_utf8_lossy(&reply.body).into_owned());
                let between_tags = page
                    .split('<')
                    .map(|piece| piece.split_once('>').map_or(piece, |(_, text)| text));
                let words: Vec<_> = between_tags.flat_map(str::split_whitespace).collect();
                words.join(" ").chars().take(LONGEST_PAGE).collect()
            }
        };
        let name = ureq::http::StatusCode::from_u16(reply.status).map(|status| status.to_string());
        format!(
            "HTTP {}{}{words}",
            name.unwrap_or_default(),
            if words.is_empty() { "" } else { ": " }
        )
    }

    pub(super) fn redact(&self, text: String) -> String {
        match &self.credentials {
            Some(credentials) => credentials.redact(text),
            None => text,
        }
    }
}

impl Reply {
    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }
}

fn read_roots(path: &Path) -> anyhow::Result<Vec<Certificate<'static>>> {
    let mut roots = Vec::new();
    for item in ureq::tls::parse_pem(&std::fs::read(path)?) {
        if let PemItem::Certificate(certificate) = item? {
            roots.push(certificate);
        }
    }
    ensure!(!roots.is_empty(), "it holds no certificate in PEM form");
    Ok(roots)
}

fn system_roots() -> Vec<Certificate<'static>> {
    let found = rustls_native_certs::load_native_certs().certs;
    found.iter().map(|der| Certificate::from_der(der).to_owned()).collect()
}
