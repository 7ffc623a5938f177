//! What becomes of a FlowFile once its request has ended.

use std::io::{Read, Write};

use anyhow::anyhow;

use super::call::{Ending, Finished, Response};
use super::{NO_RETRY, RESPONSE, RETRY, headers};
use crate::flowfile::{Content, MAX_ATTRIBUTE_BYTES, identity};
use crate::stage::{self, Error, Item, Outcome, Output};
use crate::tools::shared::pages;

/// How many characters of a refusal are kept in an attribute.
const LONGEST_REFUSAL: usize = 1 << 10;

pub struct Results {
    pub is_sink: bool,
    pub attribute: Option<String>,
    pub attribute_size: Option<usize>,
    /// The headers of `--keep-header`.
    pub kept_headers: Vec<String>,
    /// The relationships that `--to` or `--terminate` takes.
    pub taken: Vec<&'static str>,
}

/// The attributes that describe the exchange. They end up in failure files, so they hold no secret.
fn facts(Finished { request, response, duration, .. }: &Finished) -> Vec<(String, String)> {
    let clean = |text: &str| request.secrets.redact(text);
    let mut facts = vec![
        ("request.url", clean(&request.uri.to_string())),
        ("request.duration", duration.as_millis().to_string()),
        ("tx.id", identity::random()),
    ];
    if let Some(Response { head, uri, .. }) = response {
        facts.extend([
            ("status.code", head.status.as_str().to_owned()),
            ("status.message", clean(&head.reason)),
            ("response.url", clean(&uri.to_string())),
        ]);
    }
    facts.into_iter().map(|(name, value)| (format!("invokehttp.{name}"), value)).collect()
}

impl Results {
    pub fn conclude(
        &self,
        finished: Finished,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<Outcome> {
        let Some(response) = finished.success() else { return self.set_aside(finished, item, out) };
        self.describe(&finished, out)?;
        let own =
            headers::as_attributes(&response.head, &finished.request, item, &self.kept_headers);
        if !self.is_sink && self.attribute.is_none() {
            own.iter().for_each(|(name, value)| out.set_on_result(name, value));
            return Ok(response.body.copy_to(out).map(|()| Outcome::Rewritten)?);
        }
        let text = self.attribute.as_ref().map(|_| self.text_of(&response.body)).transpose()?;
        if self.taken.contains(&RESPONSE) {
            let own: Vec<_> = own.iter().map(|(name, value)| (&**name, &**value)).collect();
            out.send_child(item, RESPONSE, "invokehttp response", &own, &response.body)?;
        }
        if let Some((name, text)) = self.attribute.as_ref().zip(text) {
            out.set(name, &text)?;
        }
        Ok(if self.is_sink { Outcome::Delivered } else { Outcome::Passed })
    }

    /// Sends on a successful response as page `number`, counting from 1.
    pub fn send_page(
        &self,
        finished: &Finished,
        number: u64,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<()> {
        let Response { head, body, .. } = finished.success().expect("a page is a response");
        if !out.is_framed() {
            if number > 1 && head.header("content-type").is_some_and(|it| it.contains("csv")) {
                return Err(Error::failed(
                    "in plain output the header of each CSV page would pass for a row; give -F",
                ));
            }
            body.copy_to(out)?;
            let is_ended = matches!(*body.tail(1)?, [] | [b'\n']);
            return Ok(out.write_all(if is_ended { b"" } else { b"\n" })?);
        }
        let mut own = headers::as_attributes(head, &finished.request, item, &self.kept_headers);
        own.extend(facts(finished));
        pages::send(item, RESPONSE, number, "", own, body, out)
    }

    /// Sets the [`facts`], and removes what an earlier stage has said about its own request.
    pub fn describe(&self, finished: &Finished, out: &mut Output) -> stage::Result<()> {
        for (name, value) in facts(finished) {
            out.set_on_failure_too(&name, &value)?;
        }
        let stale: &[_] = match (&finished.ending, &finished.response) {
            (Ending::Success, _) => &["response.body", "java.exception.message"],
            (_, Some(_)) => &["java.exception.message"],
            (_, None) => &["status.code", "status.message", "response.url", "response.body"],
        };
        let stale = stale.iter().map(|name| format!("invokehttp.{name}"));
        stale
            .filter(|name| self.attribute.as_ref() != Some(name))
            .for_each(|name| out.remove(&name));
        Ok(())
    }

    /// Routes or fails a FlowFile whose request did not succeed, or ends the run.
    pub fn set_aside(
        &self,
        finished: Finished,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<Outcome> {
        self.describe(&finished, out)?;
        let Finished { request, ending, response, .. } = finished;
        let clean = |text: &str| request.secrets.redact(text);
        let (relationship, is_outage, cause) = match ending {
            Ending::Refused(cause) => (NO_RETRY, false, cause),
            Ending::Unauthorized(cause) => (NO_RETRY, true, cause),
            Ending::Unavailable(cause) => (RETRY, true, cause),
            Ending::Unanswered(cause) => ("failure", true, cause),
            Ending::Unreadable(cause) => ("failure", false, cause),
            Ending::Local(error) => return Err(error.into()),
            Ending::Success => unreachable!("the caller has taken it"),
        };
        match &response {
            Some(response) => {
                let start: String =
                    clean(&response.start()?).chars().take(LONGEST_REFUSAL).collect();
                let name = self.attribute.as_deref().unwrap_or("invokehttp.response.body");
                out.set_on_failure_too(name, &start)?;
            }
            None => out.set_on_failure_too("invokehttp.java.exception.message", &clean(&cause))?,
        }
        let message = clean(&format!("{request}: {cause}"));
        match (self.taken.contains(&relationship), relationship) {
            (true, RETRY | NO_RETRY) => out.send(item, relationship).map(|()| Outcome::Replaced),
            (false, _) if is_outage => Err(Error::Fatal(anyhow!(message))),
            _ => Err(Error::Failed(message)),
        }
    }

    /// The value of `--response-attribute`.
    fn text_of(&self, body: &Content) -> stage::Result<String> {
        let length = body.len().min(self.attribute_size.map_or(u64::MAX, |size| size as u64));
        if length > MAX_ATTRIBUTE_BYTES as u64 {
            return Err(Error::failed(
                "the response is over the limit of 16 MB for attributes; drop \
                 --response-attribute to make it the content, or cut it with --response-attribute-size",
            ));
        }
        let mut bytes = Vec::new();
        body.reader().take(length).read_to_end(&mut bytes)?;
        match str::from_utf8(&bytes) {
            Ok(_) => {}
            Err(cut) if cut.error_len().is_none() && length < body.len() => {
                bytes.truncate(cut.valid_up_to());
            }
            Err(_) if self.attribute_size.is_some() => {}
            Err(_) => {
                return Err(Error::failed(
                    "the response is not UTF-8 text, so an attribute cannot hold it; drop \
                     --response-attribute to make it the content",
                ));
            }
        }
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
