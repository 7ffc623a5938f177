//! One connection, with or without TLS, whose reads and writes give up in time.

use std::io::{self, ErrorKind, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use rustls::ClientConnection;

use super::url::Origin;
use super::{Timeout, Tls};

pub const LONGEST_CONNECT: Duration = Duration::from_secs(10);
/// Servers close idle connections after as little as two seconds. A request that crosses such a
/// close is lost, and may be one that cannot be resent.
const LONGEST_IDLE: Duration = Duration::from_millis(1500);

pub struct Connection {
    socket: Socket,
    tls: Option<Box<ClientConnection>>,
    last_used: Instant,
}

struct Socket {
    stream: TcpStream,
    timeout: Timeout,
    started: Instant,
}

/// Tries each address of `host` in turn. `timeout` is for each silence.
pub fn dial(host: &str, port: u16, timeout: Duration) -> io::Result<TcpStream> {
    let mut stream = Err(io::Error::new(ErrorKind::NotFound, "the name has no address"));
    for address in (host, port).to_socket_addrs()? {
        stream =
            stream.or_else(|_| TcpStream::connect_timeout(&address, timeout.min(LONGEST_CONNECT)));
    }
    let stream = stream?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(timeout))?;
    stream.set_write_timeout(Some(timeout))?;
    Ok(stream)
}

impl Connection {
    pub fn open(to: &Origin, timeout: Timeout) -> io::Result<Self> {
        let (Timeout::Total(longest) | Timeout::Idle(longest)) = timeout;
        let (stream, now) = (dial(&to.host, to.port, longest)?, Instant::now());
        Ok(Connection {
            socket: Socket { stream, timeout, started: now },
            tls: None,
            last_used: now,
        })
    }

    pub fn secure(&mut self, host: &str, tls: &Tls) -> io::Result<()> {
        self.tls = Some(tls.shake_hands(host, &mut self.socket)?.into());
        Ok(())
    }

    pub fn put_aside(&mut self) {
        self.last_used = Instant::now();
    }

    /// Readies it for another request, unless the server may have closed it.
    pub fn take_up(&mut self) -> bool {
        use rustix::event::{PollFd, PollFlags, Timespec, poll};
        self.socket.started = Instant::now();
        let is_silent = poll(
            &mut [PollFd::new(&self.socket.stream, PollFlags::IN)],
            Some(&Timespec::default()),
        ) == Ok(0);
        is_silent && self.last_used.elapsed() < LONGEST_IDLE
    }
}

impl Socket {
    fn in_time<T>(
        &mut self,
        set: fn(&TcpStream, Option<Duration>) -> io::Result<()>,
        mut act: impl FnMut(&TcpStream) -> io::Result<T>,
    ) -> io::Result<T> {
        loop {
            if let Timeout::Total(total) = self.timeout {
                let left = total.checked_sub(self.started.elapsed()).filter(|left| !left.is_zero());
                set(&self.stream, Some(left.ok_or(ErrorKind::TimedOut)?))?;
            }
            match act(&self.stream) {
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => {
                    return Err(ErrorKind::TimedOut.into());
                }
                other => return other,
            }
        }
    }
}

impl Read for Socket {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        self.in_time(TcpStream::set_read_timeout, |mut stream| stream.read(into))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.in_time(TcpStream::set_write_timeout, |mut stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Read for Connection {
    /// Sends nothing, so that an early response can be read after a write has failed.
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let Some(tls) = &mut self.tls else { return self.socket.read(into) };
        loop {
            match tls.reader().read(into) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                // Many servers close without saying so. A body that has a length is still checked.
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => return Ok(0),
                other => return other,
            }
            tls.read_tls(&mut self.socket)?;
            tls.process_new_packets().map_err(io::Error::other)?;
        }
    }
}

impl Write for Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(tls) = &mut self.tls else { return self.socket.write(bytes) };
        let length = tls.writer().write(bytes)?;
        while tls.wants_write() {
            tls.write_tls(&mut self.socket)?;
        }
        Ok(length)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
