//! Finds or makes a connection for each request, and says what went wrong in words for the user.

use std::io::{self, ErrorKind, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use ureq_proto::client::Call;
use ureq_proto::client::state::Prepare;

use super::connection::Connection;
use super::exchange::{Fault, exchange};
use super::proxy::{Proxies, Proxy};
use super::tls::{Tls, TlsOptions};
use super::url::Origin;
use super::{Body, Error, Head, HeaderMap, HeaderValue, Method, Request, Timeout, Uri};

const USER_AGENT: &str = concat!("flowfile-tools/", env!("CARGO_PKG_VERSION"));
const SPEAKS_TLS: &str = "the server speaks TLS, so its URL must start with https://";

pub struct ClientOptions {
    pub tls: TlsOptions,
    pub timeout: Timeout,
    /// How many requests may be under way at once.
    pub connections: usize,
    /// No proxy is used for this machine.
    pub spares_loopback: bool,
}

/// Shared by the threads that make requests.
pub struct Client {
    tls: Tls,
    proxies: Proxies,
    timeout: Timeout,
    idle: Mutex<Vec<(Origin, Connection)>>,
    most_idle: usize,
    /// A server has answered, or has been tried for TLS.
    knows_protocol: AtomicBool,
}

impl Client {
    /// Makes no connection yet.
    pub fn new(options: ClientOptions) -> anyhow::Result<Self> {
        Ok(Client {
            tls: Tls::new(options.tls)?,
            proxies: Proxies::from_environment(options.spares_loopback),
            timeout: options.timeout,
            idle: Mutex::default(),
            most_idle: 2 * options.connections,
            knows_protocol: false.into(),
        })
    }

    /// One attempt, which follows no redirect. The response's body goes to `sink`.
    pub fn send(&self, request: Request, sink: &mut dyn Write) -> Result<Head, Error> {
        let origin = Origin::of(request.uri);
        let proxy = self.proxies.for_origin(&origin).map_err(Error::Permanent)?;
        let call = prepare(request, proxy.filter(|_| !origin.is_secure))
            .map_err(|error| Error::Permanent(error.to_string()))?;
        let mut connection =
            self.reuse(&origin).map_or_else(|| self.connect(&origin, proxy), Ok)?;
        match exchange(&mut connection, call, request.body, sink) {
            Ok((head, is_reusable)) => {
                self.knows_protocol.store(true, Relaxed);
                if is_reusable {
                    self.put_aside(origin, connection);
                }
                Ok(head)
            }
            Err(Fault::Local(error)) => Err(Error::Local(error)),
            Err(Fault::Network(error)) => {
                Err(self.explain_loss(&error, request.method, &origin, proxy))
            }
        }
    }

    /// What a refusal may say about the way to the server, as words to add to a message.
    pub fn advice(&self, uri: &Uri, head: &Head, page: &str) -> String {
        let origin = Origin::of(uri);
        let proxy = self.proxies.for_origin(&origin).ok().flatten().filter(|_| !origin.is_secure);
        let misconfigured =
            self.misconfiguration(uri, head, page).map(|advice| format!("; {advice}"));
        misconfigured
            .or(proxy.map(|proxy| format!("; this came through {proxy}")))
            .unwrap_or_default()
    }

    /// nginx completes any handshake, and only then refuses with a page of its own.
    pub fn misconfiguration(&self, uri: &Uri, head: &Head, page: &str) -> Option<&'static str> {
        let is_own_page = matches!(head.status.as_u16(), 400 | 495..=497)
            && !page.trim_start().starts_with(['{', '[']);
        match Origin::of(uri).is_secure {
            true => self
                .tls
                .client_certificate_advice()
                .filter(|_| is_own_page && page.contains("certificate")),
            false => (is_own_page && page.contains("HTTPS")).then_some(SPEAKS_TLS),
        }
    }

    fn reuse(&self, origin: &Origin) -> Option<Connection> {
        let mut idle = self.idle.lock().expect("no thread panics");
        while let Some(at) = idle.iter().rposition(|(to, _)| to == origin) {
            let (_, mut connection) = idle.remove(at);
            if connection.take_up() {
                return Some(connection);
            }
        }
        None
    }

    fn put_aside(&self, origin: Origin, mut connection: Connection) {
        connection.put_aside();
        let mut idle = self.idle.lock().expect("no thread panics");
        if idle.len() >= self.most_idle {
            idle.remove(0);
        }
        idle.push((origin, connection));
    }

    fn connect(&self, origin: &Origin, proxy: Option<&Proxy>) -> Result<Connection, Error> {
        let to = proxy.map(|proxy| format!(" to {proxy}")).unwrap_or_default();
        let unsent = |error: io::Error| match tls_error(&error) {
            Some(error) => Error::Permanent(self.tls.explain(error)),
            None => Error::Unsent(format!("cannot connect{to}: {error}")),
        };
        let mut connection =
            Connection::open(proxy.map_or(origin, |proxy| &proxy.origin), self.timeout)
                .map_err(unsent)?;
        if origin.is_secure {
            if let Some(proxy) = proxy {
                let head = tunnel(&mut connection, origin, proxy)
                    .map_err(|(Fault::Network(error) | Fault::Local(error))| unsent(error))?;
                let refusal = format!("{proxy} answers {}", head.describe(""));
                match head.status.as_u16() {
                    200..300 => {}
                    500.. => return Err(Error::Unsent(refusal)),
                    _ => return Err(Error::Permanent(refusal)),
                }
            }
            connection.secure(&origin.host, self.tls.config()).map_err(unsent)?;
        }
        Ok(connection)
    }

    fn explain_loss(
        &self,
        error: &io::Error,
        method: &Method,
        origin: &Origin,
        proxy: Option<&Proxy>,
    ) -> Error {
        let through = proxy.map(|proxy| format!(", through {proxy}")).unwrap_or_default();
        let is_first = !self.knows_protocol.load(Relaxed);
        // Under TLS 1.3 a server turns a client down only after the handshake seems done.
        let refused_client = self.tls.client_certificate_advice().filter(|_| is_first);
        match (error.kind(), tls_error(error), refused_client) {
            (_, Some(error @ rustls::Error::AlertReceived(_)), Some(_)) => {
                Error::Permanent(self.tls.explain(error))
            }
            (ErrorKind::TimedOut, ..) => Error::Lost(format!("it timed out{through} (--timeout)")),
            (_, _, Some(advice)) => {
                Error::Permanent(format!("the connection failed: {error}; {advice}"))
            }
            (kind, ..)
                if is_first
                    && !origin.is_secure
                    && proxy.is_none()
                    && (method.is_safe() || kind == ErrorKind::InvalidData)
                    && self.speaks_tls(origin) =>
            {
                Error::Permanent(SPEAKS_TLS.to_owned())
            }
            (ErrorKind::InvalidData, ..) => {
                Error::Lost(format!("the reply is unreadable{through}: {error}"))
            }
            _ => Error::Lost(format!("the connection failed{through}: {error}")),
        }
    }

    /// A TLS port just hangs up on plain HTTP, as a server that is restarting does.
    fn speaks_tls(&self, origin: &Origin) -> bool {
        self.knows_protocol.store(true, Relaxed);
        let connection = Connection::open(origin, Timeout::Total(Duration::from_secs(2)));
        match connection
            .and_then(|mut connection| connection.secure(&origin.host, self.tls.config()))
        {
            Ok(()) => true,
            Err(error) => matches!(
                tls_error(&error),
                Some(rustls::Error::InvalidCertificate(_) | rustls::Error::AlertReceived(_))
            ),
        }
    }
}

fn tls_error(error: &io::Error) -> Option<&rustls::Error> {
    error.get_ref()?.downcast_ref()
}

/// With a `proxy`, the request is addressed to it.
fn prepare(request: Request, proxy: Option<&Proxy>) -> Result<Call<Prepare>, ureq_proto::Error> {
    let mut head = ::http::Request::new(());
    (*head.method_mut(), *head.uri_mut()) = (request.method.clone(), request.uri.clone());
    let headers = head.headers_mut();
    headers.clone_from(request.headers);
    for framing in ["content-length", "transfer-encoding", "expect"] {
        headers.remove(framing);
    }
    headers.entry("user-agent").or_insert(HeaderValue::from_static(USER_AGENT));
    headers.entry("accept").or_insert(HeaderValue::from_static("*/*"));
    let needs_length = matches!(*request.method, Method::POST | Method::PUT | Method::PATCH);
    let length = request.body.length().or(needs_length.then_some(0));
    headers.extend(length.map(|length| (::http::header::CONTENT_LENGTH, length.into())));
    let authorization =
        proxy.and_then(|proxy| HeaderValue::try_from(proxy.authorization.as_ref()?).ok());
    headers.extend(authorization.map(|value| (::http::header::PROXY_AUTHORIZATION, value)));
    let mut call = Call::new(head)?;
    call.allow_non_standard_methods(true);
    call.absolute_form(proxy.is_some() && request.method != Method::CONNECT);
    if length.is_some() {
        call.force_send_body();
    }
    Ok(call)
}

fn tunnel(connection: &mut Connection, origin: &Origin, proxy: &Proxy) -> Result<Head, Fault> {
    let uri = format!("https://{origin}/").parse().map_err(io::Error::other)?;
    let request = Request {
        method: &Method::CONNECT,
        uri: &uri,
        headers: &HeaderMap::new(),
        body: Body::None,
    };
    Ok(exchange(connection, prepare(request, Some(proxy))?, Body::None, &mut io::sink())?.0)
}
