//! The Elasticsearch queries.

use serde_json::{Value, json};

use crate::import::declaration::{custom, ignored, unsupported};
use crate::import::{
    Chain, Declaration, Holds, Input, Processor, Property, Settings, Step, Syntax, Word,
};
use crate::tools::es_put::nifi::add_client;
use crate::tools::shared::nifi::{attribute, set_attribute, set_content};

const SPLIT: &str = "Search Results Split";
const FORMAT: &str = "Search Results Format";

const QUERY: &[Property] = &[
    custom("Index", "INDEX").was(&["el-rest-fetch-index"]),
    custom("Query", "`--query`; its size is `--batch-size`")
        .was(&["el-rest-query"])
        .holding(Holds::Code),
    custom("Client Service", "An ElasticSearchClientServiceImpl").was(&["el-rest-client-service"]),
    custom(SPLIT, "An array for each page, a FlowFile for each hit, or lines")
        .was(&["el-rest-split-up-hits"])
        .default("splitUp-no"),
    custom(FORMAT, "A `jolttransform` that gives each hit its shape")
        .was(&["el-rest-format-hits"])
        .default("FULL"),
    custom("Query Attribute", "An `updateattribute`").was(&["el-query-attribute"]),
    unsupported("Query Definition Style").was(&["el-rest-query-definition-style"]).default("full"),
    unsupported("Output No Hits").was(&["el-rest-output-no-hits"]).default("false"),
    custom("Restart On Finish", "Each run reads all").default("true"),
    ignored("Type").was(&["el-rest-type"]).default("_doc"),
    ignored("Aggregation Results Split")
        .was(&["el-rest-split-up-aggregations"])
        .default("splitUp-no"),
    ignored("Aggregation Results Format").was(&["el-rest-format-aggregations"]).default("FULL"),
    ignored("Pagination Type").was(&["el-rest-pagination-type"]).default("pagination-scroll"),
    ignored("Pagination Keep Alive").was(&["el-rest-pagination-keep-alive"]).default("10 mins"),
    ignored("Max JSON Field String Length").default("20 MB"),
];

pub const PROCESSORS: &[Processor] = &[
    Processor {
        input: Input::Optional,
        writes: &["mime.type", "hit.count"],
        translate: one_page,
        ..Processor::new(Declaration::new(&["JsonQueryElasticsearch"], &[QUERY]))
    },
    Processor {
        input: Input::Forbidden,
        writes: &["mime.type", "page.number", "hit.count"],
        translate,
        ..Processor::new(Declaration::new(
            &["SearchElasticsearch", "PaginatedJsonQueryElasticsearch"],
            &[QUERY],
        ))
    },
];

fn translate(settings: &Settings, mut step: Step) -> Chain {
    step.operand(settings.expand(
        "Index",
        settings.source("Index").unwrap_or("*"),
        Syntax::Setting,
    ));
    let query = settings.expand("Query", settings.source("Query").unwrap_or("{}"), Syntax::Setting);
    let body = settings.default_of(&query).and_then(|text| serde_json::from_str(&text).ok());
    let Some(Value::Object(mut body)) = body else {
        settings.refuse("Query", "it is not JSON that the flow gives");
        return Chain::default();
    };
    let size = body.shift_remove("size");
    if let Some(key) = body.keys().find(|key| !super::SEARCH_KEYS.contains(&key.as_str())) {
        settings.refuse("Query", &format!("es-get cannot follow its '{key}'"));
    }
    if settings.is("Restart On Finish", "false") {
        settings.caution("each run reads every hit again, so run this part once");
    }
    if !body.is_empty() {
        step.flag(
            "--query",
            if size.is_some() { Value::Object(body).to_string().into() } else { query.clone() },
        );
    }
    let split = settings.choice(SPLIT).unwrap_or_default();
    let size =
        if split == "splitUp-query" { 0 } else { size.and_then(|it| it.as_u64()).unwrap_or(10) };
    step.flag("--batch-size", size.to_string()).switch("--receipts");
    add_client(settings, &mut step);
    let mut steps = vec![step, reshaping(settings)];
    let mut last = Step::new(if split == "splitUp-yes" { "splitrecord" } else { "convertrecord" });
    last.flag("--format", "json")
        .flag("--output-format", if split == "splitUp-no" { "json" } else { "ndjson" });
    last.switch("--keep-name").switch("--no-final-newline");
    steps.push(last);
    let mut attributes =
        Vec::from_iter(settings.choice("Query Attribute").map(|name| (name, query)));
    attributes.push(("hit.count".to_owned(), "${record.count}".into()));
    attributes.retain(|(name, _)| settings.may_be_read(name));
    steps.extend(attributes.into_iter().map(|(name, value)| set_attribute(&name, value)));
    Chain { unused: vec!["aggregations", "original", "retry", "failure"], ..steps.into() }
        .giving("hits")
}

/// One search for each FlowFile is one request, which `invokehttp` makes.
fn one_page(settings: &Settings, mut access: Step) -> Chain {
    let Some(client) = add_client(settings, &mut access) else { return Chain::default() };
    if settings.is_connected("aggregations") || settings.is(FORMAT, "METADATA_ONLY") {
        settings.refuse("Its results", "only whole hits and their sources are translated");
    } else if !client.is("Authorization Scheme", "BASIC")
        && !client.is("Authorization Scheme", "NONE")
    {
        client.refuse("Authorization Scheme", "give invokehttp its Authorization header");
    }
    let base = access.value_of("--url").cloned().unwrap_or_default();
    let index =
        settings.expand("Index", settings.source("Index").unwrap_or("*"), Syntax::Expression);
    let mut search = Step {
        environment: access.environment.clone(),
        needs: access.needs.clone(),
        ..Step::new("invokehttp")
    };
    search.operand(base.then("/").then(index).then("/_search")).flag("--method", "POST");
    search.flag("--header", "Content-Type: application/json");
    if client.is_set("Username") {
        let login = attribute("ES_USER", r#":append(":"):append(#{ES_PASSWORD}):base64Encode()"#);
        search.flag("--header", format!("Authorization: Basic {login}"));
    }
    for flag in ["--ca-cert", "--client-cert", "--timeout"] {
        search.flag_for(flag, access.value_of(flag).cloned());
    }
    let path = if settings.is(FORMAT, "FULL") { "$.hits.hits" } else { "$.hits.hits[*]._source" };
    let query =
        settings.expand("Query", settings.source("Query").unwrap_or("{}"), Syntax::Expression);
    let mut steps = Vec::from_iter((!settings.has_input()).then(Step::trigger));
    steps.extend([set_content(query), search]);
    let (mut split, mut pick, mut filter) =
        (Step::new("splitjson"), Step::new("evaluatejsonpath"), Step::new("routeonattribute"));
    split.flag("--path", path);
    pick.flag("--content", path);
    filter.operand("${fileSize:gt(2)}");
    steps.extend(if settings.is(SPLIT, "splitUp-yes") { vec![split] } else { vec![pick, filter] });
    if settings.is_mentioned("hit.count") || settings.is_set("Query Attribute") {
        settings.refuse(
            "Its attributes",
            "the flow reads hit.count or the query, and nothing sets them",
        );
    }
    Chain { passes: vec!["original"], unused: vec!["retry"], ..steps.into() }.giving("hits")
}

/// `es-get` gives each document with its `_id` among its fields.
fn reshaping(settings: &Settings) -> Step {
    let mut step = Step::new("jolttransform");
    if settings.is(FORMAT, "SOURCE_ONLY") {
        step.operand(json!({ "_id": "", "_routing": "" }).to_string())
            .flag("--transform", "remove");
        return step;
    }
    if ["_score", "._index"].iter().any(|it| settings.is_mentioned(it)) {
        settings
            .refuse(FORMAT, "the flow reads a hit's index or score, which es-get does not give");
    }
    let picks_fields =
        |type_name: &str| type_name.starts_with("Jolt") || type_name == "EvaluateJsonPath";
    if !settings.successors("hits").all(|it| picks_fields(&it.type_name)) {
        settings.refuse(
            FORMAT,
            "whole hits go on, and es-get gives neither their index nor their score",
        );
    }
    settings.caution("a hit has its _id and _source, but no _index or _score");
    let mut shift = json!({ "_id": "_id", "_routing": "_routing" });
    if settings.is(FORMAT, "FULL") {
        shift["*"] = json!("_source.&");
    }
    step.operand(Word::from(shift.to_string())).flag("--transform", "shift");
    step
}
