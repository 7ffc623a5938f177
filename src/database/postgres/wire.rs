//! PostgreSQL's messages over a link, and what its errors mean.

use std::io::{self, ErrorKind};

use bytes::BytesMut;
use fallible_iterator::FallibleIterator;
use postgres_protocol::message::backend::{ErrorResponseBody, Message};
use postgres_protocol::message::frontend;

use crate::database::link::Link;
use crate::database::{Error, Result};

pub struct Wire {
    link: Box<dyn Link>,
    block: Box<[u8]>,
    input: BytesMut,
    /// What [`send`](Self::send) will send.
    pub output: BytesMut,
}

impl Wire {
    pub fn new(link: Box<dyn Link>) -> Self {
        let (input, output) = Default::default();
        Wire { link, block: vec![0; 64 << 10].into(), input, output }
    }

    pub fn send(&mut self) -> Result<()> {
        let sent = self.link.write_all(&self.output).and_then(|()| self.link.flush());
        self.output.clear();
        Ok(sent?)
    }

    #[inline]
    pub fn receive(&mut self) -> Result<Message> {
        loop {
            if let Some(message) = Message::parse(&mut self.input)? {
                return Ok(message);
            }
            match self.link.read(&mut self.block) {
                Ok(0) => return Err(io::Error::from(ErrorKind::UnexpectedEof).into()),
                Ok(length) => self.input.extend_from_slice(&self.block[..length]),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => return Err(error.into()),
            }
        }
    }

    /// Sends, and shows `see` each reply until the server is ready again. Gives the first error.
    #[inline]
    pub fn exchange(&mut self, mut see: impl FnMut(Message) -> Result<()>) -> Result<()> {
        self.send()?;
        let mut refusal = None;
        loop {
            match self.receive()? {
                Message::ReadyForQuery(_) => return refusal.map_or(Ok(()), Err),
                Message::ErrorResponse(body) => match classify(&body)? {
                    outage @ Error::Outage(_) => return Err(outage),
                    other => refusal = refusal.or(Some(other)),
                },
                other => see(other)?,
            }
        }
    }
}

/// Spares the server's log a line about a lost client.
impl Drop for Wire {
    fn drop(&mut self) {
        self.output.clear();
        frontend::terminate(&mut self.output);
        let _ = self.send();
    }
}

/// Goes by the class of the SQLSTATE. One that is not listed comes from a constraint or a trigger.
pub fn classify(body: &ErrorResponseBody) -> Result<Error> {
    let [mut severity, mut code, mut message, mut detail, mut routine, mut context] =
        [const { String::new() }; 6];
    let mut fields = body.fields();
    while let Some(field) = fields.next()? {
        let slot = match field.type_() {
            b'V' => &mut severity,
            b'C' => &mut code,
            b'M' => &mut message,
            b'D' => &mut detail,
            b'R' => &mut routine,
            b'W' => &mut context,
            _ => continue,
        };
        *slot = String::from_utf8_lossy(field.value_bytes()).into_owned();
    }
    let is_in_value = context.starts_with("COPY ") && context.contains(", column ")
        || context.starts_with("unnamed portal parameter");
    let kind = match code.get(..2).unwrap_or_default() {
        _ if severity == "FATAL" || severity == "PANIC" => Error::Outage,
        // A row that a security policy forbids has the code of a missing privilege.
        _ if routine == "ExecWithCheckOptions" => Error::Refused,
        // Some types, such as tsvector and hstore, call a bad value a syntax or an internal error.
        "42" | "XX" if is_in_value => Error::Refused,
        _ if code == "08P01" && routine == "exec_bind_message" => {
            return Ok(Error::Invalid(crate::database::sql::UNBOUND.to_owned()));
        }
        "08" | "25" | "28" | "40" | "53" | "55" | "57" | "58" | "F0" | "HV" | "XX" => Error::Outage,
        "0A" | "2B" | "3B" | "3D" | "3F" | "42" => Error::Invalid,
        _ => Error::Refused,
    };
    Ok(kind(if detail.is_empty() { message } else { format!("{message}: {detail}") }))
}
