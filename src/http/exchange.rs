//! One request and its response, on a connection that is open.

use std::io::{self, BufRead, ErrorKind, Read, Write};

use ureq_proto::BodyMode;
use ureq_proto::client::state::{Prepare, RecvBody, RecvResponse};
use ureq_proto::client::{Call, RecvBodyResult, RecvResponseResult, SendRequestResult};

use super::connection::Connection;
use super::{Body, Head};

const BUFFER: usize = 64 << 10;
const LONGEST_HEAD: usize = 256 << 10;

pub enum Fault {
    Network(io::Error),
    Local(io::Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Fault::Network(error)
    }
}

impl From<ureq_proto::Error> for Fault {
    fn from(error: ureq_proto::Error) -> Self {
        Fault::Network(io::Error::new(ErrorKind::InvalidData, error))
    }
}

impl Body<'_> {
    pub fn length(self) -> Option<u64> {
        match self {
            Body::None => None,
            Body::Bytes(bytes) => Some(bytes.len() as u64),
            Body::Content(content) => Some(content.len()),
        }
    }
}

/// Writes the response's body to `sink`. The flag tells whether the connection can serve again.
pub fn exchange(
    connection: &mut Connection,
    call: Call<Prepare>,
    body: Body,
    sink: &mut dyn Write,
) -> Result<(Head, bool), Fault> {
    let (mut call, sent) = send(connection, call, body)?;
    let mut input = Vec::new();
    // A server may refuse a request before it has all of it, and then stop reading.
    let head = read_head(connection, &mut call, &mut input);
    let head = match (head, sent.as_ref()) {
        (Ok(head), Err(error)) if head.status.is_success() => {
            return Err(io::Error::from(error.kind()).into());
        }
        (head, _) => head?,
    };
    let must_close = match call.proceed().expect("the head is read") {
        RecvResponseResult::RecvBody(call) => match read_body(connection, call, &mut input, sink) {
            Err(Fault::Network(_)) if sent.is_err() => true,
            other => other?,
        },
        RecvResponseResult::Redirect(call) => call.must_close_connection(),
        RecvResponseResult::Cleanup(call) => call.must_close_connection(),
    };
    Ok((head, sent.is_ok() && !must_close && input.is_empty()))
}

fn send(
    connection: &mut Connection,
    call: Call<Prepare>,
    body: Body,
) -> Result<(Call<RecvResponse>, io::Result<()>), Fault> {
    let fields = call
        .headers()
        .iter()
        .map(|(name, value)| name.as_str().len() + value.len() + 4)
        .sum::<usize>();
    let mut head = vec![0; 1024 + 2 * call.uri().to_string().len() + fields];
    let mut call = call.proceed();
    let length = call.write(&mut head)?;
    head.truncate(length);
    let mut call = match call.proceed()? {
        Some(SendRequestResult::RecvResponse(call)) => {
            return Ok((call, connection.write_all(&head)));
        }
        Some(SendRequestResult::SendBody(call)) => call,
        _ => unreachable!("the head fits, and has no Expect"),
    };
    let mut reader: Box<dyn BufRead> = match body {
        Body::None => Box::new(io::empty()),
        Body::Bytes(bytes) => Box::new(bytes),
        Body::Content(content) => Box::new(content.reader()),
    };
    // A small request goes in one packet.
    reader.by_ref().take(BUFFER as u64).read_to_end(&mut head).map_err(Fault::Local)?;
    let mut sent = connection.write_all(&head);
    while sent.is_ok()
        && let part @ [_, ..] = reader.fill_buf().map_err(Fault::Local)?
    {
        let length = part.len();
        sent = connection.write_all(part);
        reader.consume(length);
    }
    call.consume_direct_write(body.length().unwrap_or(0) as usize)?;
    call.write(&[], &mut []).ok();
    Ok((call.proceed().expect("the body is accounted for"), sent))
}

/// Adds to `input`, and gives false at the end.
fn read_more(connection: &mut Connection, input: &mut Vec<u8>, most: usize) -> io::Result<bool> {
    let known = input.len();
    if known > LONGEST_HEAD {
        return Err(io::Error::new(ErrorKind::InvalidData, "its headers are too long"));
    }
    input.resize(known + most, 0);
    let read = connection.read(&mut input[known..]);
    input.truncate(known + *read.as_ref().unwrap_or(&0));
    Ok(read? > 0)
}

fn read_head(
    connection: &mut Connection,
    call: &mut Call<RecvResponse>,
    input: &mut Vec<u8>,
) -> Result<Head, Fault> {
    loop {
        let (used, response) = call.try_response(input, false)?;
        let text = String::from_utf8_lossy(&input[..used]).into_owned();
        input.drain(..used);
        if let Some(response) = response {
            let mut lines = text.trim_start().lines();
            let reason = lines
                .next()
                .and_then(|line| line.splitn(3, ' ').nth(2))
                .unwrap_or_default()
                .to_owned();
            let fields = lines.filter_map(|line| line.split_once(':'));
            let headers =
                fields.map(|(name, value)| (name.to_owned(), value.trim().to_owned())).collect();
            return Ok(Head { status: response.status(), reason, headers });
        }
        if used == 0 && !read_more(connection, input, 4 << 10)? {
            return Err(io::Error::new(
                ErrorKind::UnexpectedEof,
                "the server closed it without a reply",
            )
            .into());
        }
    }
}

/// Tells whether the connection must be closed.
fn read_body(
    connection: &mut Connection,
    mut call: Call<RecvBody>,
    input: &mut Vec<u8>,
    sink: &mut dyn Write,
) -> Result<bool, Fault> {
    let (mut output, ends_at_close) =
        (Vec::new(), matches!(call.body_mode(), BodyMode::CloseDelimited));
    loop {
        output.resize(input.len(), 0);
        let (used, made) = call.read(input, &mut output)?;
        sink.write_all(&output[..made]).map_err(Fault::Local)?;
        input.drain(..used);
        if call.can_proceed() && !ends_at_close {
            return Ok(match call.proceed().expect("the body is read") {
                RecvBodyResult::Redirect(call) => call.must_close_connection(),
                RecvBodyResult::Cleanup(call) => call.must_close_connection(),
            });
        }
        if used == 0 && !read_more(connection, input, BUFFER)? {
            return match ends_at_close || call.is_ended_chunked() {
                true => Ok(true),
                false => Err(io::Error::new(
                    ErrorKind::UnexpectedEof,
                    "the server closed it in the middle of its reply",
                )
                .into()),
            };
        }
    }
}
