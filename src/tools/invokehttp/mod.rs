//! `invokehttp`: makes an HTTP request for each FlowFile.

mod address;
mod args;
mod body;
mod call;
mod headers;
mod nifi;
mod pages;
mod results;
mod since;
mod template;

use std::collections::HashSet;
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, ensure};

use crate::cli::{Common, Manual, Relationship, Routing};
use crate::flowfile::check_settable;
use crate::http::{Client, ClientOptions, Retries, Timeout, url};
use crate::import;
use crate::stage::{
    self, Batching, Drain, Error, Framing, Input, Item, Open, Outcome, Output, Plan, Receipts, Role,
};
use crate::sys::parallel::Workers;
use crate::text::excerpt;
use args::Args;
use call::{Caller, Finished};
use pages::Next;
use results::Results;
use since::ApiCursor;
use template::{Place, Prepared, Template};

const MANUAL: Manual = Manual {
    name: "invokehttp",
    summary: "Make an HTTP request for each FlowFile",
    description: "URL and header values are expressions. POST, PUT and PATCH send the content, as \
        any method does under --sink. The response, decompressed and in UTF-8, becomes the new \
        content, unless --sink or --response-attribute is given. Results keep the order of the input.

        A 429, a 5xx or a connection that cannot be made is retried, and then ends the run with \
        status 3, unless --to takes its relationship. So does a wrong password. Any other refusal \
        fails that FlowFile. A POST or PATCH that the server may have acted on is sent again only \
        if it has an Idempotency-Key header or, after a 5xx, if --retries is given.

        With -n, --cursor takes a JsonPath into each page. Its greatest value is ${cursor} in the \
        next run, once ackfile --state has stored it.

        A value is percent-encoded for its place in the URL, and cannot change the host or add a \
        header. A name in the URL that is not set fails the FlowFile. Headers do not follow a \
        redirect or a next page to another host. Take secrets from the environment, as in \
        -H 'Authorization: Bearer ${TOKEN}'; they then appear in no message.",
    examples: r#"
# Fetch one document
$ invokehttp -n "$API/base64/SGVsbG8K"
Hello

# Send each row, and settle a file when the API has taken all of its rows
$ getfile in --receipts | csv2json | splitjson |
    invokehttp --sink -H 'Authorization: Bearer ${API_TOKEN}' "$API/anything/rows" |
    ackfile in --move-to done

# Look something up, and keep the content
$ echo order | invokehttp -a code=T3Nsbw== --response-attribute city "$API"'/base64/${code}' |
    el-eval '${invokehttp.status.code} ${city}'
200 Oslo
"#,
    reads: "mime.type, as the Content-Type, and those that its expressions name.",
    writes: "invokehttp.status.code, invokehttp.status.message, invokehttp.request.url, \
        invokehttp.response.url, invokehttp.request.duration and invokehttp.tx.id. On a response, \
        mime.type and its headers, except those that --keep-header describes. On a page, \
        page.number and a numbered filename, and under --cursor, cursor.start. On a refusal, its \
        start in invokehttp.response.body. With no reply, invokehttp.java.exception.message.",
    environment: &[
        ("https_proxy, http_proxy, all_proxy, no_proxy", "A proxy, as for curl."),
        ("SSL_CERT_FILE, SSL_CERT_DIR", "Where the system's trusted authorities are."),
    ],
    relationships: &[
        Relationship::new(RESPONSE, "The body of a 2xx response").or(&["success"]),
        Relationship::new(ORIGINAL, "The request after a 2xx, only with --to. It is the first under --sink and --response-attribute").by_default(Routing::Unused),
        Relationship::new(RETRY, "The request after a 429 or 5xx that outlasts the retries, only with --to").by_default(Routing::Unused),
        Relationship::new(NO_RETRY, "The request after any other status; without --to it fails").by_default(Routing::Unused),
        Relationship::FAILURE,
    ],
    ..Manual::FILTER
};

const RESPONSE: &str = "response";
const ORIGINAL: &str = "original";
const RETRY: &str = "retry";
const NO_RETRY: &str = "no-retry";

const DEFAULT_RETRIES: u32 = 5;

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run_batching(&MANUAL, InvokeHttp::new)
}

struct InvokeHttp {
    template: Template,
    caller: Arc<Caller>,
    /// A job for each open FlowFile: its request, or why it has none.
    workers: Workers<Result<Prepared, String>, Result<Finished, String>>,
    results: Results,
    next: Option<Next>,
    cursor: Option<ApiCursor>,
    limit: usize,
}

impl InvokeHttp {
    fn new(mut args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        args.response_attribute
            .as_deref()
            .map(check_settable)
            .transpose()
            .context("--response-attribute")?;
        args.keep_header
            .iter()
            .try_for_each(|name| check_settable(name))
            .context("--keep-header")?;
        ensure!(
            !args.receipts || args.no_input,
            "--receipts is for -n; other receipts are passed on anyway"
        );
        let template = Template::new(&args, common.max_buffer)?;
        let source = ["invokehttp", &template.identity, &format!("{:?}", common.attr)];
        let cursor = ApiCursor::open(&args.cursor, &source)?;
        if cursor.is_some() {
            ensure!(
                args.no_input && !args.sink && args.response_attribute.is_none(),
                "--cursor is for a source: give -n, and neither --sink nor --response-attribute"
            );
            ensure!(
                template.may_read("cursor"),
                "--cursor needs ${{cursor}} in the URL or a header"
            );
        }
        let taken: Vec<_> = [RESPONSE, RETRY, NO_RETRY, "failure"]
            .into_iter()
            .filter(|name| common.queues.mention(name))
            .collect();
        let mut plan = match args.no_input {
            true => Plan {
                input: Input::Blank,
                receipts: if args.receipts { Receipts::Start } else { Receipts::Pass },
                ..Plan::default()
            },
            false => Plan::reading(std::mem::take(&mut args.files))
                .for_expressions(|name| template.may_read(name)),
        };
        plan.duplicates_on_rerun = args.sink || !template.is_idempotent();
        let passes_request = args.sink || args.response_attribute.is_some();
        if passes_request {
            plan.main_relationship = Some(ORIGINAL);
            plan.relationships =
                vec![(ORIGINAL.to_owned(), Routing::Stays), (RESPONSE.to_owned(), Routing::Unused)];
        }
        match (args.sink, passes_request) {
            (true, _) => plan.role = Role::Sink { tee: args.tee },
            (false, true) => plan.framing = Framing::AlwaysFramed,
            (false, false) => {}
        }
        let jobs = usize::from(args.jobs);
        let options = ClientOptions {
            tls: args.tls,
            timeout: Timeout::Idle(args.timeout),
            connections: jobs,
            spares_loopback: false,
        };
        let caller = Caller {
            client: Client::new(options)?,
            retries: Retries::at_most(args.retries.unwrap_or(DEFAULT_RETRIES)),
            retry_on: args.retry_on,
            follows_redirects: !args.no_redirects,
            repeats_any_method: args.retries.is_some(),
            uses_body: !args.sink || args.response_attribute.is_some() || taken.contains(&RESPONSE),
            keeps_charset: args.keep_charset && args.response_attribute.is_none(),
        };
        let results = Results {
            is_sink: args.sink,
            attribute: args.response_attribute,
            attribute_size: args.response_attribute_size,
            kept_headers: args.keep_header,
            taken,
        };
        let caller = Arc::new(caller);
        let shared = Arc::clone(&caller);
        let workers = Workers::start(jobs, move |request: Result<_, _>| Ok(shared.call(request?)))?;
        let (next, limit) = (args.next, common.max_buffer);
        Ok((InvokeHttp { template, caller, workers, results, next, cursor, limit }, plan))
    }

    fn finish_oldest(&mut self, open: &mut Open) -> anyhow::Result<()> {
        if !self.workers.is_ready() {
            open.flush()?;
        }
        let Some(finished) = self.workers.collect() else { return Ok(()) };
        open.finish_oldest(|item, out| match finished.map_err(Error::Failed)? {
            page if self.next.is_some() || self.cursor.is_some() => {
                self.send_pages(page, item, out)
            }
            finished => self.results.conclude(finished, item, out),
        })
    }

    /// `token` is the value of `${next}`.
    fn request(&self, item: &Item, token: &str) -> std::io::Result<Result<Prepared, String>> {
        let cursor = self.cursor.as_ref().map(|cursor| cursor.start.as_str());
        let place = Place { item, next: self.next.as_ref().map(|_| token), cursor };
        Ok(self.template.fill(&place, item.rewindable()?))
    }

    /// Sends on the page that has `finished`, and fetches and sends each that follows it.
    fn send_pages(
        &mut self,
        mut finished: Finished,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<Outcome> {
        let (first, mut seen) = (finished.request.clone(), HashSet::new());
        self.cursor.as_ref().map_or(Ok(()), |it| it.cursor.mark(out))?;
        let takes_token = self.template.may_read("next");
        let key = |request: &Prepared, uri: &crate::http::Uri| {
            blake3::hash(format!("{uri} {:?}", request.headers).as_bytes())
        };
        for number in 1.. {
            let Some(response) = finished.success() else {
                return self.results.set_aside(finished, item, out);
            };
            if number == 1 {
                self.results.describe(&finished, out)?;
            }
            // A redirect may have led back to an earlier page.
            if !seen.insert(key(&finished.request, &response.uri)) {
                break;
            }
            seen.insert(key(&finished.request, &finished.request.uri));
            let found =
                self.next.as_ref().map_or(Ok(None), |next| next.find(response, self.limit))?;
            self.cursor.as_mut().map_or(Ok(()), |cursor| cursor.read(response, self.limit))?;
            self.results.send_page(&finished, number, item, out)?;
            let request = match found {
                None => break,
                Some(token) if takes_token => self.request(item, &token)?.map_err(Error::Failed)?,
                Some(token)
                    if matches!(self.next, Some(Next::Path(_))) && !token.contains(['/', '?']) =>
                {
                    return Err(Error::Failed(format!(
                        "--next gives {}, which is no URL; if it is a token, put ${{next}} in the URL",
                        excerpt(&token)
                    )));
                }
                Some(link) => {
                    let uri = url::resolve(&response.uri, &link).context("the next page's URL");
                    let uri = uri.map_err(Error::failed)?;
                    let headers = call::headers_for(&first.headers, &first.uri, &uri);
                    Prepared { uri, headers, ..first.clone() }
                }
            };
            if seen.contains(&key(&request, &request.uri)) {
                break;
            }
            out.send_buffered()?;
            finished = self.caller.call(request);
        }
        self.cursor.take().map_or(Ok(()), |cursor| cursor.finish(out))?;
        Ok(Outcome::Replaced)
    }
}

impl Batching for InvokeHttp {
    fn accept(&mut self, item: &Item, open: &mut Open) -> anyhow::Result<()> {
        self.caller.retries.report_to(open.report().status_line());
        self.workers.submit(self.request(item, "")?);
        while self.workers.is_full() || self.workers.is_ready() {
            self.finish_oldest(open)?;
        }
        Ok(())
    }

    fn drain(&mut self, _: Drain, open: &mut Open) -> anyhow::Result<()> {
        (0..self.workers.pending()).try_for_each(|_| self.finish_oldest(open))
    }
}
