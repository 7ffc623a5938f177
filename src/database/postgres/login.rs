//! From a socket to a session: TLS, the start-up message and passwords.

use std::io::{Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use bytes::BytesMut;
use postgres_protocol::authentication::md5_hash;
use postgres_protocol::authentication::sasl::{ChannelBinding, SCRAM_SHA_256, ScramSha256};
use postgres_protocol::message::backend::Message;
use postgres_protocol::message::frontend;

use super::wire::{Wire, classify};
use crate::database::address::{Encryption, Host, Server};
use crate::database::link::{Dialer, Link, NO_TLS, cannot_connect};
use crate::database::{Error, Result};
use crate::http::variable;

pub fn log_in(server: &Server, host: &Host, dialer: &Dialer) -> Result<Wire> {
    let mut wire = Wire::new(link_to(host, server.port_of(host), dialer)?);
    let user = server.user.as_deref().unwrap_or_default();
    let own = [
        ("user", user),
        ("database", server.database.as_deref().unwrap_or_default()),
        ("client_encoding", "UTF8"),
        ("application_name", env!("CARGO_PKG_NAME")),
    ];
    let given = server.settings.iter().map(|(name, value)| (*name, value.as_str()));
    frontend::startup_message(own.into_iter().chain(given), &mut wire.output)?;
    let password = || {
        let missing = || Error::Outage(format!("{user} needs a password; set PGPASSWORD"));
        server.password.clone().or_else(|| from_password_file(server, host)).ok_or_else(missing)
    };
    let mut scram = None;
    loop {
        wire.send()?;
        match (wire.receive()?, &mut scram) {
            (Message::AuthenticationCleartextPassword, None) => {
                frontend::password_message(password()?.as_bytes(), &mut wire.output)?;
            }
            (Message::AuthenticationMd5Password(body), None) => {
                let hash = md5_hash(user.as_bytes(), password()?.as_bytes(), body.salt());
                frontend::password_message(hash.as_bytes(), &mut wire.output)?;
            }
            (Message::AuthenticationSasl(_), None) => {
                let first = ScramSha256::new(password()?.as_bytes(), ChannelBinding::unsupported());
                frontend::sasl_initial_response(SCRAM_SHA_256, first.message(), &mut wire.output)?;
                scram = Some(first);
            }
            (Message::AuthenticationSaslContinue(body), Some(scram)) => {
                scram.update(body.data())?;
                frontend::sasl_response(scram.message(), &mut wire.output)?;
            }
            (Message::AuthenticationSaslFinal(body), Some(begun)) => {
                begun.finish(body.data())?;
                scram = None;
            }
            (Message::AuthenticationOk, None) => {
                return wire.exchange(|_| Ok(())).map(|()| wire);
            }
            (Message::ErrorResponse(body), _) => {
                return Err(Error::Outage(classify(&body)?.to_string()));
            }
            (Message::NoticeResponse(_), _) => {}
            _ => {
                let cause = "the server wants a login other than by password or certificate";
                return Err(Error::Outage(cause.to_owned()));
            }
        }
    }
}

fn link_to(host: &Host, port: u16, dialer: &Dialer) -> Result<Box<dyn Link>> {
    if host.is_socket() {
        let path = format!("{}/.s.PGSQL.{port}", host.name);
        return Ok(Box::new(dialer.unix(&path).map_err(cannot_connect)?));
    }
    let mut stream = dialer.tcp(&host.name, port).map_err(cannot_connect)?;
    if dialer.encryption == Encryption::Off {
        return Ok(Box::new(stream));
    }
    let (mut request, mut answer) = (BytesMut::new(), [0]);
    frontend::ssl_request(&mut request);
    stream.write_all(&request).and_then(|()| stream.read_exact(&mut answer))?;
    match (&answer, dialer.encryption) {
        (b"S", _) => Ok(Box::new(dialer.secure(&host.name, stream)?)),
        (b"N", Encryption::IfOffered) => Ok(Box::new(stream)),
        (b"N", _) => Err(Error::Outage(NO_TLS.to_owned())),
        _ => Err(Error::Outage("what answers there is not PostgreSQL".to_owned())),
    }
}

/// The first line of `~/.pgpass` that matches. As for psql, only its owner may have access to it.
fn from_password_file(server: &Server, host: &Host) -> Option<String> {
    let home = || Some(PathBuf::from(variable("HOME")?).join(".pgpass"));
    let path = variable("PGPASSFILE").map(PathBuf::from).or_else(home)?;
    path.metadata().ok().filter(|file| file.permissions().mode() & 0o077 == 0)?;
    let (name, port) =
        (if host.is_socket() { "localhost" } else { &host.name }, server.port_of(host));
    let wanted = [name, &port.to_string(), server.database.as_ref()?, server.user.as_ref()?];
    crate::text::read_file(&path).ok()?.lines().find_map(|line| {
        let (mut fields, mut characters) = (vec![String::new()], line.chars());
        while let Some(character) = characters.next() {
            match character {
                ':' => fields.push(String::new()),
                '\\' => fields.last_mut()?.extend(characters.next()),
                _ => fields.last_mut()?.push(character),
            }
        }
        let matches =
            fields.iter().zip(wanted).all(|(field, wanted)| field == "*" || field == wanted);
        fields.into_iter().nth(4).filter(|_| matches)
    })
}
