//! Finds or makes a connection for each request, and says what went wrong in words for the user.

use std::io::{self, ErrorKind, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use super::connection::Connection;
use super::exchange::{Fault, exchange};
use super::proxy::{Proxies, Proxy};
use super::tls::{Tls, TlsOptions, tls_error};
use super::url::Origin;
use super::{Body, Error, Head, HeaderMap, Method, Request, Timeout, Uri};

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
    /// A server has answered or been probed for TLS, so a failure is no sign of a wrong scheme.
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
        let head = request_head(request, proxy.filter(|_| !origin.is_secure));
        let mut connection =
            self.reuse(&origin).map_or_else(|| self.connect(&origin, proxy), Ok)?;
        match exchange(&mut connection, head, request, sink) {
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

    /// What may lie behind a refusal, as words to add to a message.
    pub fn advice(&self, uri: &Uri, head: &Head) -> String {
        let origin = Origin::of(uri);
        if origin.is_secure {
            // A server may complete the handshake without a client certificate, and then refuse.
            let advice = self.tls.client_certificate_advice();
            let advice = advice.filter(|_| matches!(head.status.as_u16(), 400 | 403 | 495 | 496));
            return advice.map(|advice| format!("; {advice}")).unwrap_or_default();
        }
        let proxy = self.proxies.for_origin(&origin).ok().flatten();
        proxy.map(|proxy| format!("; this came through {proxy}")).unwrap_or_default()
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
        let unsent = |error: io::Error| match self.tls.explain(&error) {
            Some(cause) => Error::Permanent(cause),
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
            connection.secure(&origin.host, &self.tls).map_err(unsent)?;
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
            (_, Some(rustls::Error::AlertReceived(_)), Some(_))
                if let Some(cause) = self.tls.explain(error) =>
            {
                Error::Permanent(cause)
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
        match connection.and_then(|mut connection| connection.secure(&origin.host, &self.tls)) {
            Ok(()) => true,
            Err(error) => matches!(
                tls_error(&error),
                Some(rustls::Error::InvalidCertificate(_) | rustls::Error::AlertReceived(_))
            ),
        }
    }
}

/// The request line and the headers. With a `proxy`, the request is addressed to it.
fn request_head(request: Request, proxy: Option<&Proxy>) -> Vec<u8> {
    let Request { method, uri, headers, body } = request;
    let target = match proxy {
        _ if method == Method::CONNECT => Origin::of(uri).to_string(),
        Some(_) => uri.to_string(),
        None => uri.path_and_query().map_or("/", |it| it.as_str()).to_owned(),
    };
    let mut head = format!("{method} {target} HTTP/1.1\r\n").into_bytes();
    let mut add = |name: &str, value: &[u8]| {
        head.extend([name.as_bytes(), b": ", value, b"\r\n"].into_iter().flatten());
    };
    let host = uri.authority().map_or("", |it| it.as_str());
    for (name, default) in [("host", host), ("user-agent", USER_AGENT), ("accept", "*/*")] {
        if !headers.contains_key(name) {
            add(name, default.as_bytes());
        }
    }
    for (name, value) in headers {
        if !["content-length", "transfer-encoding", "expect"].contains(&name.as_str()) {
            add(name.as_str(), value.as_bytes());
        }
    }
    let length = match body {
        Body::None => matches!(*method, Method::POST | Method::PUT | Method::PATCH).then_some(0),
        Body::Bytes(bytes) => Some(bytes.len() as u64),
        Body::Content(content) => Some(content.len()),
    };
    length.inspect(|length| add("content-length", length.to_string().as_bytes()));
    if let Some(authorization) = proxy.and_then(|proxy| proxy.authorization.as_ref()) {
        add("proxy-authorization", authorization.as_bytes());
    }
    head.extend(b"\r\n");
    head
}

fn tunnel(connection: &mut Connection, origin: &Origin, proxy: &Proxy) -> Result<Head, Fault> {
    let uri = format!("https://{origin}/").parse().map_err(io::Error::other)?;
    let request = Request {
        method: &Method::CONNECT,
        uri: &uri,
        headers: &HeaderMap::new(),
        body: Body::None,
    };
    Ok(exchange(connection, request_head(request, Some(proxy)), request, &mut io::sink())?.0)
}
