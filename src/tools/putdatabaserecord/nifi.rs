//! PutDatabaseRecord, and ConvertJSONToSQL with the PutSQL behind it.

use crate::import::declaration::{custom, flag, ignored, unsupported};
use crate::import::{Chain, Declaration, Processor, Property, Settings, Step, Word};
use crate::tools::shared::nifi::pool::{
    DIALECT, POOL, POOL_PROPERTY, add_database, check_dialect, sink,
};
use crate::tools::shared::records::nifi::Reader;

const OPERATION: &str = "Statement Type";
const UNMATCHED: &str = "Unmatched Field Behavior";

const TARGET: &[Property] = &[
    POOL_PROPERTY,
    custom("Table Name", "TABLE").was(&["put-db-record-table-name"]).expression(),
    custom("Schema Name", "The start of TABLE").was(&["put-db-record-schema-name"]).expression(),
    custom("Database Name", "The start of TABLE, for MySQL; PostgreSQL has it in the URL")
        .was(&["Catalog Name", "put-db-record-catalog-name"])
        .expression(),
    custom(OPERATION, "`--op`").was(&["put-db-record-statement-type"]),
    custom("Update Keys", "`--key`").was(&["put-db-record-update-keys"]).setting(),
    custom(UNMATCHED, "`--ignore-unknown`")
        .was(&["put-db-record-unmatched-field-behavior"])
        .default("Ignore Unmatched Fields"),
    custom("Unmatched Column Behavior", "The database refuses a row that lacks what it requires")
        .was(&["put-db-record-unmatched-column-behavior"]),
    custom("Translate Field Names", "An exact match is taken first, and then a loose one")
        .was(&["put-db-record-translate-field-names"])
        .default("true"),
    ignored("Quote Column Identifiers")
        .was(&["put-db-record-quoted-identifiers", "jts-quoted-identifiers"])
        .default("false"),
    ignored("Quote Table Identifiers")
        .was(&["put-db-record-quoted-table-identifiers", "jts-quoted-table-identifiers"])
        .default("false"),
    ignored("Table Schema Cache Size").default("100"),
];

const RECORDS: &[Property] = &[
    custom("Record Reader", "Its flags").was(&["put-db-record-record-reader"]),
    custom("Delete Keys", "`--key`").setting(),
    flag("Max Wait Time", "--timeout")
        .was(&["put-db-record-query-timeout"])
        .default("0 seconds")
        .setting(),
    custom("Rollback On Failure", "Nothing: what fails is kept").default("false"),
    unsupported("Data Record Path"),
    unsupported("Pre-Processing SQL"),
    unsupported("Post-Processing SQL"),
    unsupported("Binary String Format").was(&["put-db-record-binary-format"]).default("UTF-8"),
    unsupported("Column Name Translation Pattern"),
    ignored("Column Name Translation Strategy").default("REMOVE_UNDERSCORE"),
    ignored("Statement Type Record Path"),
    ignored("Field Containing SQL").was(&["put-db-record-field-containing-sql"]),
    ignored("Allow Multiple SQL Statements")
        .was(&["put-db-record-allow-multiple-statements"])
        .default("false"),
    ignored("Maximum Batch Size").was(&["put-db-record-max-batch-size"]).default("1000"),
    ignored("Database Session AutoCommit").default("false"),
];

pub const CONVERT_JSON_TO_SQL: Declaration = Declaration::new(
    &["ConvertJSONToSQL"],
    &[
        TARGET,
        &[unsupported("SQL Parameter Attribute Prefix")
            .was(&["jts-sql-param-attr-prefix"])
            .default("sql")],
    ],
);

pub const PROCESSORS: &[Processor] = &[
    Processor {
        services: &[&POOL],
        translate: put_records,
        ..Processor::new(Declaration::new(&["PutDatabaseRecord"], &[TARGET, RECORDS, DIALECT]))
    },
    Processor { translate: convert, ..Processor::new(CONVERT_JSON_TO_SQL) },
];

fn add_target(settings: &Settings, step: &mut Step) {
    let table = settings.required("Table Name").unwrap_or_default();
    step.topic = table.as_text().filter(|it| !it.contains('$')).map(str::to_owned);
    let owner = settings.word("Schema Name").or_else(|| settings.word("Database Name"));
    step.operand(owner.map_or(Word::default(), |it| it.then(".")).then(table));
    let mut operation = settings.choice(OPERATION).unwrap_or_default();
    if operation.contains("statement.type") {
        operation = settings.constant("statement.type").unwrap_or(&operation).to_owned();
    }
    let operation = operation.to_lowercase().replace('_', "-");
    if !["insert", "insert-ignore", "upsert", "update", "delete"].contains(&operation.as_str()) {
        return settings.refuse(OPERATION, "--op has one value for a run");
    }
    step.flag("--op", operation.as_str()).switch_if(operation == "update", "--allow-missing");
    if ["upsert", "update"].contains(&operation.as_str()) {
        step.flag_for("--key", settings.word("Update Keys"));
        settings.remark(
            "a field that a record lacks leaves its column alone, where NiFi sets it to null",
        );
    }
    step.switch_if(settings.is(UNMATCHED, "Ignore Unmatched Fields"), "--ignore-unknown");
    settings.remark(
        "a value that does not fit its column fails, and text such as 007 is stored as it is",
    );
}

/// NiFi deletes by every field of a record, and the command by the primary key.
fn add_delete_keys(settings: &Settings, step: &mut Step, keys: Option<Word>) {
    if !step.words().any(|word| word.as_text() == Some("delete")) {
        return;
    }
    if keys.is_none() {
        settings
            .refuse(OPERATION, "NiFi compares every field, so name those that matter with --key");
    }
    step.flag_for("--key", keys);
}

fn put_records(settings: &Settings, mut step: Step) -> Chain {
    check_dialect(settings);
    add_target(settings, &mut step);
    add_delete_keys(settings, &mut step, settings.word("Delete Keys"));
    add_database(settings, &mut step);
    // The columns say what the types are.
    Reader::of(settings).without_inference().start(&mut step);
    sink(step)
}

/// The step that stores what a ConvertJSONToSQL gets, but for its database.
pub fn of_json(converter: &Settings) -> Step {
    let mut step = Step::new("putdatabaserecord");
    add_target(converter, &mut step);
    add_delete_keys(converter, &mut step, None);
    step.flag("--format", "json");
    step
}

fn convert(settings: &Settings, _: Step) -> Chain {
    let runs_it = |it: &crate::import::Component| {
        it.type_name == "PutSQL"
            && !["SQL Statement", "putsql-sql-statement"]
                .iter()
                .any(|name| it.properties.contains_key(*name))
    };
    if !settings.partner("sql").is_some_and(runs_it) {
        settings
            .refuse("Its statements", "they must go straight to a PutSQL that runs nothing else");
    }
    if settings.is_connected("failure") {
        settings.remark("what fails leaves from the PutSQL behind it");
    }
    Chain { passes: vec!["sql", "original"], unused: vec!["failure"], ..Chain::default() }
}
