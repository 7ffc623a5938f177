//! The stream to a server: TCP or a Unix socket, with or without TLS.

use std::io::{self, ErrorKind, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::time::Duration;

use rustls::{ClientConnection, StreamOwned};

use super::Error;
use super::address::Encryption;
use crate::http::{self, Tls};

pub const NO_TLS: &str = "TLS was asked for, and the server does not offer it";

pub trait Link: Read + Write {}

impl<T: Read + Write> Link for T {}

pub type Secure = StreamOwned<ClientConnection, TcpStream>;

#[derive(Clone)]
pub struct Dialer {
    pub encryption: Encryption,
    pub tls: Arc<Tls>,
    /// For each silence.
    pub timeout: Duration,
}

impl Dialer {
    pub fn tcp(&self, host: &str, port: u16) -> io::Result<TcpStream> {
        http::dial(host, port, self.timeout)
    }

    pub fn unix(&self, path: &str) -> io::Result<UnixStream> {
        let stream = UnixStream::connect(path)?;
        stream.set_read_timeout(Some(self.timeout))?;
        stream.set_write_timeout(Some(self.timeout))?;
        Ok(stream)
    }

    pub fn secure(&self, host: &str, mut stream: TcpStream) -> Result<Secure, Error> {
        let tls = self.tls.shake_hands(host, &mut stream).map_err(|error| {
            Error::Outage(
                self.tls.explain(&error).unwrap_or_else(|| format!("TLS failed: {error}")),
            )
        })?;
        Ok(StreamOwned::new(tls, stream))
    }
}

pub fn cannot_connect(error: io::Error) -> Error {
    Error::Outage(format!("cannot connect: {error}"))
}

/// What an error of an open link means.
pub fn lost(error: &io::Error) -> Error {
    Error::Outage(match error.kind() {
        ErrorKind::WouldBlock | ErrorKind::TimedOut => {
            "the server stayed silent for too long; see --timeout".to_owned()
        }
        ErrorKind::UnexpectedEof => "the server closed the connection".to_owned(),
        _ => format!("the connection was lost: {error}"),
    })
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        lost(&error)
    }
}
