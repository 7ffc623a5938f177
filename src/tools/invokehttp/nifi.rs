//! InvokeHTTP, GetHTTP and PostHTTP.

use super::{NO_RETRY, ORIGINAL, RESPONSE, RETRY};
use crate::cli::Routing;
use crate::http::HeaderName;
use crate::import::declaration::{custom, flag, ignored, operand, switch, unsupported};
use crate::import::{
    Chain, Declaration, Holds, Input, Processor, Property, Settings, Step, Syntax, Word,
};
use crate::text::is_secret_name;
use crate::tools::shared::nifi::{
    SSL_CONTEXT_SERVICE, SSL_SERVICE, add_certificates, add_jobs, set_attribute,
};

const SHARED: &[Property] = &[
    SSL_CONTEXT_SERVICE,
    custom("Request Username", "`--header` for Basic authentication")
        .was(&["Basic Authentication Username", "Username"]),
    custom("Request Password", "A variable from the environment")
        .was(&["Basic Authentication Password", "Password"]),
    custom("Request User-Agent", "`--header`").was(&["Useragent", "User Agent"]).expression(),
    custom("Proxy Configuration Service", "As Proxy Host").was(&["proxy-configuration-service"]),
];

const PROXY: &[Property] = &[
    custom("Proxy Host", "`all_proxy`, for this command")
        .was(&["Proxy Server Host", "proxy-server-host"])
        .setting(),
    custom("Proxy Port", "As Proxy Host")
        .was(&["Proxy Server Port", "proxy-server-port"])
        .setting(),
    custom("Proxy Type", "As Proxy Host").was(&["proxy-type"]),
    custom("Proxy Username", "As Proxy Host")
        .was(&["invokehttp-proxy-user", "Proxy User Name", "proxy-user-name"])
        .setting(),
    custom("Proxy Password", "A variable from the environment").was(&[
        "invokehttp-proxy-password",
        "Proxy User Password",
        "proxy-user-password",
    ]),
];

const PROXY_SERVICE: Declaration =
    Declaration::new(&["StandardProxyConfigurationService"], &[PROXY]);

const CONTENT_TYPE: Property = custom("Request Content-Type", "`--header`")
    .was(&["Content-Type"])
    .default("${mime.type}")
    .expression();

const INVOKE_HTTP: &[Property] = &[
    operand("HTTP URL").was(&["Remote URL"]).with_syntax(Syntax::Place),
    flag("HTTP Method", "--method").default("GET").expression(),
    flag("Socket Read Timeout", "--timeout").was(&["Read Timeout"]).spelled_out("15 secs"),
    switch("Request Body Enabled", "true", "--no-body")
        .was(&["send-message-body", "Send Message Body"]),
    switch("Response Redirects Enabled", "true", "--no-redirects").was(&["Follow Redirects"]),
    CONTENT_TYPE,
    custom("Response Body Attribute Name", "`--response-attribute`")
        .was(&["Put Response Body In Attribute"])
        .setting(),
    custom("Response Body Attribute Size", "`--response-attribute-size`")
        .was(&["Max Length To Put In Attribute"])
        .default("256"),
    custom("Request Header Attributes Pattern", "`--header`, for names with `|` between them")
        .was(&["Attributes to Send"]),
    unsupported("Request Digest Authentication Enabled")
        .was(&["Digest Authentication", "Use Digest Authentication"])
        .default("false"),
    unsupported("Request OAuth2 Access Token Provider").was(&["oauth2-access-token-provider"]),
    unsupported("Request Multipart Form-Data Name").was(&["form-body-form-name"]),
    unsupported("Response Generation Required").was(&["Always Output Response"]).default("false"),
    ignored("Request Content-Encoding").was(&["Content-Encoding"]).default("DISABLED"),
    unsupported("Response Body Ignored").was(&["ignore-response-content"]).default("false"),
    custom("Response FlowFile Naming Strategy", "An `updateattribute` for URL_PATH")
        .was(&["flow-file-naming-strategy"])
        .default("RANDOM"),
    custom(
        "Response Header Request Attributes Enabled",
        "Not supported if Original leads anywhere",
    )
    .was(&["Add Response Headers to Request"])
    .default("false"),
    ignored("Response Header Request Attributes Prefix"),
    unsupported("Response Cookie Strategy").was(&["cookie-strategy"]).default("DISABLED"),
    ignored("Response Cache Enabled").was(&["use-etag", "Use HTTP ETag"]).default("false"),
    ignored("Response Cache Size")
        .was(&["etag-max-cache-size", "Maximum ETag Cache Size"])
        .default("10MB"),
    ignored("Request Date Header Enabled").was(&["Include Date Header"]).default("true"),
    ignored("Request Chunked Transfer-Encoding Enabled")
        .was(&["Use Chunked Encoding"])
        .default("false"),
    ignored("Request Multipart Form-Data Filename Enabled")
        .was(&["set-form-filename"])
        .default("true"),
    ignored("Request Failure Penalization Enabled")
        .was(&["Penalize on \"No Retry\""])
        .default("false"),
    ignored("OAuth2 Access Token Refresh Strategy").default("ON_TOKEN_EXPIRATION"),
    ignored("HTTP/2 Disabled").was(&["disable-http2"]).default("false"),
    ignored("Connection Timeout").was(&["Socket Connect Timeout"]).default("5 secs"),
    ignored("Socket Write Timeout").default("15 secs"),
    ignored("Socket Idle Timeout").was(&["idle-timeout"]).default("5 mins"),
    ignored("Socket Idle Connections").was(&["max-idle-connections"]).default("5"),
    ignored("Trusted Hostname"),
];

const OLDER: &[Property] = &[
    operand("URL").with_syntax(Syntax::Place),
    flag("Data Timeout", "--timeout").spelled_out("30 sec"),
    ignored("Connection Timeout").default("30 sec"),
];

const GET_HTTP: &[Property] = &[
    custom("Filename", "An `updateattribute`").expression(),
    custom("Accept Content-Type", "`--header`"),
    custom("Follow Redirects", "`--no-redirects` for false").default("false"),
    ignored("Redirect Cookie Policy").was(&["redirect-cookie-policy"]).default("default"),
];

const POST_HTTP: &[Property] = &[
    CONTENT_TYPE,
    custom(
        "Attributes to Send as HTTP Headers (Regex)",
        "`--header`, for names with `|` between them",
    ),
    unsupported("Send as FlowFile").default("false"),
    ignored("Compression Level").default("0"),
    ignored("Use Chunked Encoding").default("false"),
    ignored("Max Batch Size").default("100 MB"),
    ignored("Max Data to Post per Second"),
];

const HEADER: &str = "`--header 'NAME: VALUE'`";

pub const PROCESSORS: &[Processor] = &[
    Processor {
        input: Input::Optional,
        services: &[&SSL_SERVICE, &PROXY_SERVICE],
        writes: &["mime.type", "invokehttp."],
        translate: invoke_http,
        ..Processor::new(
            Declaration::new(&["InvokeHTTP"], &[INVOKE_HTTP, SHARED, PROXY])
                .with_dynamic(HEADER, Holds::Header),
        )
    },
    Processor {
        input: Input::Forbidden,
        translate: get_http,
        ..Processor::new(
            Declaration::new(&["GetHTTP"], &[OLDER, GET_HTTP, SHARED, PROXY])
                .with_dynamic(HEADER, Holds::Header),
        )
    },
    Processor {
        translate: post_http,
        ..Processor::new(Declaration::new(&["PostHTTP"], &[OLDER, POST_HTTP, SHARED, PROXY]))
    },
];

fn invoke_http(settings: &Settings, mut step: Step) -> Chain {
    add_content_type(settings, &mut step);
    add_attributes(settings, &mut step, "Request Header Attributes Pattern");
    add_dynamic_headers(settings, &mut step);
    add_shared(settings, &mut step);
    let is_retried = settings.is_retried(RETRY) && !settings.is_connected(RETRY);
    if settings.is_connected(RETRY) || is_retried {
        step.flag("--retries", if is_retried { "5" } else { "0" });
    }
    if settings.is_connected(RETRY) || settings.is_connected(NO_RETRY) {
        // For NiFi 408 and 429 are refusals like any other.
        step.flag("--retry-on", "500-599");
    }
    if settings.is("Response Header Request Attributes Enabled", "true")
        && settings.is_connected(ORIGINAL)
    {
        settings.refuse(
            "Response Header Request Attributes Enabled",
            "only the response gets its headers",
        );
    }
    let attribute = settings.word("Response Body Attribute Name");
    let (mut steps, mut unused) = (Vec::new(), Vec::new());
    if settings.has_input() {
        add_jobs(settings, &mut step);
    } else if attribute.is_some() {
        // NiFi makes an empty request of its own, to hold the attribute.
        steps.push(Step::trigger());
    } else {
        step.switch("--no-input").switch("--receipts");
        // As in NiFi, there is no request to pass on.
        unused = vec![ORIGINAL, RETRY, NO_RETRY, "failure"];
    }
    if let Some(attribute) = attribute {
        step.flag("--response-attribute", attribute);
        step.flag_for("--response-attribute-size", settings.word("Response Body Attribute Size"));
        unused.push(RESPONSE);
        steps.push(passing_request(step));
    } else if settings.has_input() && !settings.is_connected(RESPONSE) {
        let has_body = ["POST", "PUT", "PATCH"].iter().any(|it| has_method(settings, it));
        let is_known =
            ["GET", "DELETE", "HEAD", "OPTIONS"].iter().any(|it| has_method(settings, it));
        if has_body {
            step = sink(step);
        } else if is_known {
            step.flag_for("--method", (!step.has("--method")).then(|| "GET".into()));
            step.switch_if(!step.has("--no-body"), "--no-body");
            step = sink(step);
        } else {
            // Only a sink sends the content with every method.
            step.relationships.push((RESPONSE.to_owned(), Routing::Stays));
        }
        steps.push(step);
    } else {
        step.switch("--keep-charset");
        steps.push(step);
        if settings.is("Response FlowFile Naming Strategy", "URL_PATH")
            && has_method(settings, "GET")
        {
            let name = r#"${invokehttp.request.url:replaceAll("/*([?].*)?$", ""):substringAfterLast("/")}"#;
            steps.push(set_attribute("filename", name.into()));
        }
    }
    let retrying = is_retried.then_some("the command retries by itself, and then ends the run");
    let is_renamed = steps.last().is_some_and(|it| it.command == "updateattribute");
    Chain { unused, retrying, result: is_renamed.then(|| RESPONSE.to_owned()), ..steps.into() }
}

fn has_method(settings: &Settings, method: &str) -> bool {
    settings.present_value("HTTP Method").is_some_and(|it| it.eq_ignore_ascii_case(method))
}

fn get_http(settings: &Settings, mut step: Step) -> Chain {
    add_header(&mut step, "Accept", settings.word("Accept Content-Type"));
    add_dynamic_headers(settings, &mut step);
    add_shared(settings, &mut step);
    step.switch_if(!settings.is("Follow Redirects", "true"), "--no-redirects");
    step.switch("--keep-charset").switch("--no-input").switch("--receipts");
    settings.remark("it fetches in every run, even if the ETag is the same as before");
    let naming = settings.word("Filename").map(|name| set_attribute("filename", name));
    Vec::from_iter([step].into_iter().chain(naming)).into()
}

fn post_http(settings: &Settings, mut step: Step) -> Chain {
    add_content_type(settings, step.flag("--method", "POST"));
    add_attributes(settings, &mut step, "Attributes to Send as HTTP Headers (Regex)");
    add_shared(settings, &mut step);
    add_jobs(settings, &mut step);
    Chain::from(sink(step)).rename("success", ORIGINAL)
}

fn passing_request(mut step: Step) -> Step {
    step.relationships =
        vec![(ORIGINAL.to_owned(), Routing::Stays), (RESPONSE.to_owned(), Routing::Unused)];
    Step { main: Some(ORIGINAL.to_owned()), ..step }
}

fn sink(mut step: Step) -> Step {
    step.switch("--sink");
    Step { is_sink: true, ..passing_request(step) }
}

fn add_header(step: &mut Step, name: &str, value: Option<Word>) {
    step.flag_for("--header", value.map(|value| Word::from(format!("{name}: ")).then(value)));
}

fn add_content_type(settings: &Settings, step: &mut Step) {
    let name = CONTENT_TYPE.name;
    add_header(step, "Content-Type", settings.word(name).filter(|_| settings.is_changed(name)));
}

fn add_dynamic_headers(settings: &Settings, step: &mut Step) {
    for (name, source) in settings.dynamic() {
        match name.parse::<HeaderName>() {
            Ok(_) if !name.starts_with('@') => {
                add_header(step, name, Some(settings.expand(name, source, Syntax::Expression)))
            }
            _ if name.starts_with("post:form:") => {
                settings.refuse(name, "no command supports multipart forms")
            }
            _ => settings.note(name, "not honoured; it is not a header's name"),
        }
    }
}

/// The property `name` is a regex, which can be followed only if it lists names.
fn add_attributes(settings: &Settings, step: &mut Step, name: &str) {
    let Some(regex) = settings.choice(name) else { return };
    for attribute in regex.replace(r"\.", ".").split('|') {
        if attribute.is_empty()
            || !attribute.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
        {
            return settings.refuse(name, "give each header by its name, with --header");
        }
        add_header(step, attribute, Some(format!("${{{attribute}}}").into()));
    }
}

fn add_proxy(settings: &Settings, step: &mut Step) {
    let service = settings.optional_service("Proxy Configuration Service", &PROXY_SERVICE);
    let proxy = service.as_ref().unwrap_or(settings);
    let Some(host) = proxy.word("Proxy Host").filter(|_| !proxy.is("Proxy Type", "DIRECT")) else {
        return;
    };
    if proxy.is("Proxy Type", "SOCKS") {
        proxy.refuse("Proxy Type", "no command supports it");
    }
    let mut url = Word::from(if proxy.is("Proxy Type", "https") { "https://" } else { "http://" });
    if let Some(user) = proxy.word("Proxy Username") {
        let password = proxy.require("Proxy Password", "the proxy's password, percent-encoded");
        url.append(user.then(":").then(Word::variable(&password)).then("@"));
    }
    url.append(host.then(":").then(proxy.word("Proxy Port").unwrap_or("8080".into())));
    step.environment.push(("all_proxy", url));
}

fn add_shared(settings: &Settings, step: &mut Step) {
    // NiFi puts values into the URL as they are.
    let has_values = step.words().next().is_some_and(|url| url.holds("${"));
    step.switch_if(has_values, "--url-encoded");
    for header in settings.unset_names().into_iter().filter(|it| is_secret_name(it)) {
        step.flag_for("--keep-header", header.parse::<HeaderName>().ok().map(|_| header.into()));
    }
    add_proxy(settings, step);
    add_header(step, "User-Agent", settings.word("Request User-Agent"));
    if let Some(user) = settings.word("Request Username") {
        let user = settings.export("HTTP user", user);
        let password = match settings.source("Request Password").filter(|it| it.starts_with("#{")) {
            Some(source) => settings.expand("Request Password", source, Syntax::Expression),
            None => settings.secret("Request Password"),
        };
        let value =
            Word::from("Basic ${").then(user).then(r#":append(":"):append("#).then(password);
        add_header(step, "Authorization", Some(value.then("):base64Encode()}")));
    }
    add_certificates(settings, step);
}
