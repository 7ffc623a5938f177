//! The PutElasticsearch family, old and new.

use crate::import::declaration::{custom, flag, ignored, unsupported};
use crate::import::{
    Argument, Chain, Declaration, Processor, Property, Settings, Step, Syntax, Value, Word,
};
use crate::tools::shared::nifi::{
    SSL_CONTEXT_SERVICE, SSL_SERVICE, add_certificates, give_variables,
};
use crate::tools::shared::records::nifi::{Reader, from_json, to_lines};

const TARGET: &[Property] = &[
    flag("Index", "--index")
        .was(&["put-es-index", "el-rest-fetch-index", "put-es-record-index", "el5-put-index"])
        .with_syntax(Syntax::RecordExpression),
    flag("Type", "--type")
        .was(&["put-es-type", "el-rest-type", "put-es-record-type", "el5-put-type"])
        .default("_doc")
        .expression(),
    flag("Index Operation", "--op")
        .was(&["put-es-index-op", "put-es-record-index-op", "el5-put-index-op"])
        .default("index")
        .setting(),
    flag("Batch Size", "--batch-size")
        .was(&[
            "put-es-batch-size",
            "put-es-record-batch-size",
            "el5-put-batch-size",
            "Max FlowFiles Per Batch",
        ])
        .default("100")
        .setting(),
    unsupported("Character Set")
        .was(&["put-es-json-charset", "el-cs-charset", "el5-charset"])
        .default("UTF-8"),
];

const BY_ATTRIBUTE: &[Property] = &[custom("Identifier Attribute", "`--id`").was(&[
    "put-es-id-attr",
    "put-es-json-id-attr",
    "el5-put-id-attribute",
])];

const TIME_FLAGS: [(&str, &str); 3] = [
    ("Date Format", "--output-date-format"),
    ("Time Format", "--output-time-format"),
    ("Timestamp Format", "--output-timestamp-format"),
];

const BY_RECORD: &[Property] = &[
    custom("Record Reader", "A `convertrecord` with its flags")
        .was(&["put-es-record-reader", "put-es-record-record-reader"]),
    flag("ID Record Path", "--id-field").was(&["put-es-record-id-path"]).setting(),
    custom("Retain Record Path ID Field", "`--rename` to `_id` for false")
        .was(&["put-es-record-retain-id-field"])
        .default("false"),
    unsupported("Index Record Path").was(&["put-es-record-index-record-path"]),
    unsupported("Index Operation Record Path").was(&["put-es-record-index-op-path"]),
    unsupported("Timestamp Value").was(&["put-es-record-at-timestamp"]),
    unsupported("Timestamp Record Path").was(&["put-es-record-at-timestamp-path"]),
    custom(TIME_FLAGS[0].0, "`--output-date-format`")
        .was(&["put-es-record-at-timestamp-date-format"]),
    custom(TIME_FLAGS[1].0, "`--output-time-format`")
        .was(&["put-es-record-at-timestamp-time-format"]),
    custom(TIME_FLAGS[2].0, "`--output-timestamp-format`")
        .was(&["put-es-record-at-timestamp-timestamp-format"]),
    unsupported("Type Record Path").was(&["put-es-record-type-record-path"]),
    unsupported("Scripted Upsert Record Path").was(&["put-es-record-scripted-upsert-path"]),
    unsupported("Dynamic Templates Record Path").was(&["put-es-record-dynamic-templates-path"]),
    ignored("Result Record Writer")
        .was(&["put-es-record-error-writer", "put-es-record-record-writer"]),
    ignored("Log All Errors").was(&["put-es-record-log-all-errors"]).default("false"),
    unsupported("Script Record Path").was(&["put-es-record-script-path"]),
    ignored("Retain Record Timestamp")
        .was(&["put-es-record-retain-at-timestamp-field"])
        .default("false"),
    ignored("Group Results by Bulk Error Type")
        .was(&["put-es-record-bulk-error-groups"])
        .default("false"),
];

const JSON: &[Property] = &[
    flag("Identifier Field", "--id-field").setting(),
    unsupported("Index Field"),
    unsupported("Field Path Mode").default("LITERAL"),
    ignored("Max Batch Size"),
    unsupported("Timestamp Field"),
    unsupported("Script").was(&["put-es-json-script"]),
    unsupported("Dynamic Templates").was(&["put-es-json-dynamic_templates"]),
    custom("Input Content Format", "Told from the content"),
    ignored("Scripted Upsert").was(&["put-es-json-scripted-upsert"]).default("false"),
    unsupported("Retain Identifier Field").default("true"),
    ignored("Retain Index Field").default("true"),
    ignored("Retain Timestamp Field").default("true"),
    ignored("Output Bulk Request").default("false"),
    ignored("Output Error Documents").was(&["put-es-json-error-documents"]).default("false"),
];

const WITH_CLIENT: &[Property] = &[
    custom("Client Service", "An ElasticSearchClientServiceImpl").was(&["el-rest-client-service"]),
    custom("Log Error Responses", "Rejections are always reported")
        .was(&["put-es-record-log-error-responses"]),
    ignored("Output Error Responses").was(&["put-es-output-error-responses"]).default("false"),
    ignored("Treat Not Found as Success")
        .was(&[
            "put-es-json-not_found-is-error",
            "put-es-record-not_found-is-error",
            "put-es-not_found-is-error",
        ])
        .default("true"),
    ignored("Max JSON Field String Length").default("20 MB"),
];

const NULLS: &[Property] =
    &[custom("Suppress Nulls", "`convertrecord --omit-nulls` for Always")
        .default("never-suppress")];

const ACCESS: &[Property] = &[
    custom("HTTP Hosts", "`ES_URL`, from the first host")
        .was(&["el-cs-http-hosts", "elasticsearch-http-url", "ElasticSearch Hosts", "el5-hosts"])
        .setting(),
    custom("Username", "`ES_USER`").was(&["el-cs-username", "el5-username"]).setting(),
    custom("Password", "`ES_PASSWORD`, from the environment")
        .was(&["el-cs-password", "el5-password"]),
    SSL_CONTEXT_SERVICE,
];

const OLD_TIMEOUTS: &[Property] = &[
    flag("Response Timeout", "--timeout")
        .was(&["elasticsearch-http-response-timeout"])
        .default("15 secs")
        .setting(),
    ignored("Connection Timeout").was(&["elasticsearch-http-connect-timeout"]).default("5 secs"),
    ignored("ElasticSearch Ping Timeout").was(&["el5-ping-timeout"]).default("5s"),
    ignored("Sampler Interval").was(&["el5-sampler-interval"]).default("5s"),
    ignored("Cluster Name").was(&["el5-cluster-name"]).default("elasticsearch"),
];

pub const CLIENT: Declaration = Declaration::new(
    &["ElasticSearchClientServiceImpl"],
    &[
        ACCESS,
        &[
            custom("Path Prefix", "The end of `ES_URL`").was(&["el-cs-path-prefix"]).setting(),
            custom(
                "Authorization Scheme",
                "`ES_API_KEY` for API_KEY, and `ES_BEARER_TOKEN` for JWT",
            )
            .default("BASIC"),
            custom("API Key ID", "As Authorization Scheme"),
            custom("API Key", "As Authorization Scheme"),
            custom("Enable Compression", "`--gzip`")
                .default("false")
                .was(&["el-cs-enable-compression"]),
            custom("Read Timeout", "`--timeout`").was(&["el-cs-socket-timeout"]).default("60000"),
            ignored("Connect Timeout").was(&["el-cs-connect-timeout"]).default("5000"),
            ignored("Retry Timeout").was(&["el-cs-retry-timeout"]).default("60000"),
            ignored("Character Set").was(&["el-cs-charset"]).default("UTF-8"),
            custom("Suppress Null and Empty Values", "`convertrecord --omit-nulls` for Always")
                .was(&["el-cs-suppress-nulls"])
                .default("never-suppress"),
            ignored("Send Meta Header").was(&["el-cs-send-meta-header"]).default("true"),
            ignored("Strict Deprecation").was(&["el-cs-strict-deprecation"]).default("false"),
            ignored("Node Selector").was(&["el-cs-node-selector"]).default("ANY"),
            ignored("Sniff Cluster Nodes").was(&["el-cs-sniff-cluster-nodes"]).default("false"),
            ignored("Sniff on Failure").was(&["el-cs-sniff-failure"]).default("false"),
            ignored("Sniffer Interval").was(&["el-cs-sniffer-interval"]).default("5 mins"),
            ignored("Sniffer Request Timeout")
                .was(&["el-cs-sniffer-request-timeout"])
                .default("1 sec"),
            ignored("Sniffer Failure Delay").was(&["el-cs-sniffer-failure-delay"]).default("1 min"),
        ],
    ],
);

pub const PROCESSORS: &[Processor] = &[
    Processor {
        services: &[&CLIENT],
        translate: |settings, step| with_client(settings, by_attribute(settings, step)),
        ..Processor::new(Declaration::new(
            &["PutElasticsearchJson"],
            &[TARGET, BY_ATTRIBUTE, JSON, WITH_CLIENT, NULLS],
        ))
    },
    Processor {
        translate: |settings, step| with_client(settings, by_record(settings, step)),
        services: &[&CLIENT, &SSL_SERVICE],
        ..Processor::new(Declaration::new(
            &["PutElasticsearchRecord"],
            &[TARGET, BY_RECORD, WITH_CLIENT],
        ))
    },
    Processor {
        translate: |settings, step| directly(settings, by_attribute(settings, step)),
        ..Processor::new(Declaration::new(
            &["PutElasticsearchHttp", "PutElasticsearch", "PutElasticsearch5"],
            &[TARGET, BY_ATTRIBUTE, ACCESS, OLD_TIMEOUTS],
        ))
    },
    Processor {
        translate: |settings, step| directly(settings, by_record(settings, step)),
        ..Processor::new(Declaration::new(
            &["PutElasticsearchHttpRecord"],
            &[TARGET, BY_RECORD, ACCESS, OLD_TIMEOUTS, NULLS],
        ))
    },
];

/// The steps before `es-put`, and `es-put`.
type Steps = (Vec<Step>, Step);

fn by_attribute(settings: &Settings, mut step: Step) -> Steps {
    if let Some(name) = settings.choice("Identifier Attribute").filter(|name| name != "uuid") {
        if name.contains(['"', '\\']) {
            settings.refuse("Identifier Attribute", "an expression cannot name this attribute");
        }
        let is_plain = name.chars().all(|c| c.is_ascii_alphabetic() || "._".contains(c));
        let subject =
            if is_plain { format!("attribute.{name}") } else { format!("\"attribute.{name}\"") };
        step.flag("--id", format!("${{{subject}:replaceEmpty(${{uuid}})}}"));
    }
    (Vec::new(), step)
}

fn by_record(settings: &Settings, mut step: Step) -> Steps {
    let removes_id = settings.component.type_name == "PutElasticsearchRecord"
        && !settings.is("Retain Record Path ID Field", "true");
    let moved_id = step.value_of("--id-field").filter(|_| removes_id).cloned();
    let reader = Reader::of(settings);
    let is_plain =
        reader.flags.arguments == [Argument::Flag("--format", "json".into())] && moved_id.is_none();
    let has_times = reader.has_times;
    let mut reading = to_lines(reader);
    if let Some(path) = moved_id {
        // A top-level _id is the id, and leaves the document.
        step.arguments.retain(|it| !matches!(it, Argument::Flag("--id-field", _)));
        reading.flag("--rename", path.then("=/_id"));
    }
    for (name, flag) in TIME_FLAGS {
        // NiFi's other two defaults are ISO 8601, as ours are.
        let default = (name == "Timestamp Format").then(|| "yyyy-MM-dd HH:mm:ss".into());
        reading.flag_for(flag, settings.word(name).or(default).filter(|_| has_times));
    }
    (Vec::from_iter((!is_plain).then_some(reading)), step)
}

fn with_client(settings: &Settings, (mut reading, mut step): Steps) -> Chain {
    let Some(client) = add_client(settings, &mut step) else { return finish(reading, step) };
    step.switch_if(client.is("Enable Compression", "true"), "--gzip");
    let has_own = settings.component.type_name == "PutElasticsearchJson";
    if client.is("Suppress Null and Empty Values", "always-suppress") {
        client.note(
            "Suppress Null and Empty Values",
            "empty text and lists are kept, where NiFi drops them",
        );
        omit_nulls(&mut reading);
    } else if has_own && settings.is("Suppress Nulls", "always-suppress") {
        omit_nulls(&mut reading);
    }
    finish(reading, step).rename("original", "success")
}

/// Tells `step` the server of the processor's client, which it gives.
pub fn add_client<'a, 'j>(
    settings: &Settings<'a, 'j>,
    step: &mut Step,
) -> Option<Settings<'a, 'j>> {
    let client = settings.service("Client Service", &[&CLIENT])?;
    let url = first_host(&client).map(|url| match client.word("Path Prefix") {
        Some(prefix) if prefix.start().starts_with('/') => url.then(prefix),
        Some(prefix) => url.then("/").then(prefix),
        None => url,
    });
    let token = match client.choice("Authorization Scheme").unwrap_or_default().as_str() {
        "API_KEY" => Some(("ES_API_KEY", "the API key, as id:key,")),
        "JWT" => Some(("ES_BEARER_TOKEN", "a token")),
        _ => None,
    };
    add_access(&client, step, url.unwrap_or_default(), token);
    step.arguments.extend(client.arguments());
    let timeout = client.word("Read Timeout").filter(|_| client.is_changed("Read Timeout"));
    step.flag_for("--timeout", timeout.map(|milliseconds| milliseconds.then("ms")));
    Some(client)
}

fn directly(settings: &Settings, (mut reading, mut step): Steps) -> Chain {
    add_access(settings, &mut step, first_host(settings).unwrap_or_default(), None);
    if settings.component.type_name.ends_with("Record")
        && settings.is("Suppress Nulls", "always-suppress")
    {
        omit_nulls(&mut reading);
    }
    finish(reading, step)
}

fn omit_nulls(reading: &mut Vec<Step>) {
    if reading.is_empty() {
        reading.push(from_json());
        reading[0].switch("--keep-name");
    }
    reading[0].switch("--omit-nulls");
}

fn finish(mut steps: Vec<Step>, step: Step) -> Chain {
    steps.push(Step { is_sink: true, ..step });
    let retrying = Some("the command retries by itself, and then ends the run");
    let chain = Chain {
        unused: vec!["retry", "error_responses", "bulk_request"],
        retrying,
        ..steps.into()
    };
    chain.rename("successful_records", "success").rename("failed_records", "failure")
}

fn first_host(settings: &Settings) -> Option<Word> {
    let hosts = settings.required("HTTP Hosts")?;
    let text = settings.default_of(&hosts).unwrap_or_default();
    let first = text.split(',').next().unwrap_or_default().trim();
    if ["PutElasticsearch", "PutElasticsearch5"].contains(&settings.component.type_name.as_str())
        && !text.is_empty()
    {
        settings.note("HTTP Hosts", "the script uses the first host's HTTP port, 9200; see ES_URL");
        return Some(
            format!("http://{}:9200", first.rsplit_once(':').map_or(first, |(host, _)| host))
                .into(),
        );
    }
    if !text.contains(',') {
        return Some(hosts);
    }
    settings.note("HTTP Hosts", "only the first host is used");
    Some(first.into())
}

/// The first server has `es-put`'s own variables. Any other is given its credentials by name, so
/// that it never gets those of the first.
fn add_access(
    settings: &Settings,
    step: &mut Step,
    url: Word,
    token: Option<(&'static str, &str)>,
) {
    let url = settings.define("ES_URL", Value::Default(url));
    step.flag("--url", Word::variable(&url));
    let secret = |name, what: &str| {
        (name, settings.define(name, Value::Required(format!("{what} for {url}"))))
    };
    let credentials = match (token, settings.word("Username")) {
        (Some((name, what)), _) => vec![secret(name, what)],
        (None, Some(user)) => {
            let user = settings.define("ES_USER", Value::Default(user));
            vec![secret("ES_PASSWORD", &format!("the password of {user}")), ("ES_USER", user)]
        }
        (None, None) => Vec::new(),
    };
    let own = |name| credentials.iter().find(|it| it.0 == name).map(|it| it.1.clone());
    let read = ["ES_USER", "ES_PASSWORD", "ES_API_KEY", "ES_BEARER_TOKEN"];
    give_variables(step, url == "ES_URL", &read.map(|name| (name, own(name))));
    add_certificates(settings, step);
}
