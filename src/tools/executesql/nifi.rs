//! ExecuteSQL, PutSQL, and the processors that fetch a table.

use crate::import::declaration::{custom, flag, ignored, unsupported};
use crate::import::{
    Chain, Declaration, Holds, Input, Processor, Property, Settings, Step, Syntax, Word,
};
use crate::tools::putdatabaserecord::nifi::CONVERT_JSON_TO_SQL;
use crate::tools::shared::nifi::pool::{
    DIALECT, POOL, POOL_PROPERTY, add_database, check_dialect, sink, statement,
};
use crate::tools::shared::nifi::{sql, unless_empty};
use crate::tools::shared::records::nifi::Writer;

const NORMALIZE: &str = "Normalize Table/Column Names";
const QUERY: &str = "SQL Query";
const ROWS: &str = "Max Rows Per FlowFile";
const TABLE: &str = "Table Name";
const CURSOR: &str = "Maximum-value Columns";
const WHERE: &str = "Additional WHERE Clause";

const CONNECTION: &[Property] =
    &[POOL_PROPERTY, flag("Max Wait Time", "--timeout").default("0 seconds").setting()];

const RESULT: &[Property] = &[
    custom(ROWS, "`--batch-size`").was(&["esql-max-rows", "qdbt-max-rows"]).default("0").setting(),
    custom("Record Writer", "Its flags; without one, `--output-format avro`")
        .was(&["esqlrecord-record-writer", "qdbtr-record-writer"]),
    custom("Use Avro Logical Types", "`--output-as-text` for false")
        .was(&["dbf-user-logical-types"])
        .default("false"),
    custom(NORMALIZE, "Nothing: a name that Avro refuses is changed anyway")
        .was(&[
            "Normalize Table and Column Names",
            "dbf-normalize",
            "esqlrecord-normalize",
            "qdbtr-normalize",
        ])
        .default("false"),
    custom("Default Decimal Precision", "Nothing: numbers are exact")
        .was(&["dbf-default-precision"])
        .default("10"),
    custom("Default Decimal Scale", "Nothing: numbers are exact")
        .was(&["dbf-default-scale"])
        .default("0"),
    ignored("Output Batch Size")
        .was(&["esql-output-batch-size", "qdbt-output-batch-size"])
        .default("0"),
    ignored("Fetch Size").was(&["esql-fetch-size"]).default("0"),
    ignored("Set Auto Commit").was(&["esql-auto-commit"]).default("true"),
    ignored("Compression Format").was(&["compression-format"]).default("NONE"),
];

const STATEMENT: &[Property] = &[
    custom(QUERY, "SQL, or without one `--sql-from-content`").was(&["SQL select query"]),
    unsupported("SQL Pre-Query").was(&["sql-pre-query"]),
    unsupported("SQL Post-Query").was(&["sql-post-query"]),
    ignored("Content Output Strategy").default("EMPTY"),
];

const SELECTION: &[Property] = &[
    custom(TABLE, "SQL").setting(),
    custom("Columns to Return", "SQL").setting(),
    custom(WHERE, "SQL").was(&["db-fetch-where-clause"]).setting(),
    custom(CURSOR, "`--cursor`, for one column").setting(),
];

const QUERY_TABLE: &[Property] = &[
    custom("Custom Query", "SQL").was(&["db-fetch-sql-query"]).setting(),
    unsupported("Maximum Number of Fragments").was(&["qdbt-max-frags"]).default("0"),
    unsupported("Initial Load Strategy")
        .was(&["initial-load-strategy"])
        .default("Start at Beginning"),
    ignored("Transaction Isolation Level").was(&["transaction-isolation-level"]),
];

const TABLE_FETCH: &[Property] = &[
    custom("Partition Size", "`--batch-size`")
        .was(&["gen-table-fetch-partition-size"])
        .default("10000")
        .setting(),
    custom("Column for Value Partitioning", "Nothing: each FlowFile is filled")
        .was(&["gen-table-column-for-val-partitioning"]),
    custom("Custom ORDER BY Column", "SQL").was(&["gen-table-custom-orderby-column"]).setting(),
    unsupported("Output Empty FlowFile on Zero Results")
        .was(&["gen-table-output-flowfile-on-zero-results"])
        .default("false"),
];

const PUT_SQL: &[Property] = &[
    POOL_PROPERTY,
    custom(
        "SQL Statement",
        "SQL, or `--sql-from-content`; after ConvertJSONToSQL, `putdatabaserecord`",
    )
    .was(&["putsql-sql-statement"]),
    custom("Support Fragmented Transactions", "`--all-or-nothing` after ConvertJSONToSQL")
        .default("true"),
    custom("Obtain Generated Keys", "Not supported if the flow reads the key").default("false"),
    custom("Rollback On Failure", "Nothing: what fails is kept").default("false"),
    ignored("Database Session AutoCommit").default("false"),
    ignored("Transaction Timeout"),
    ignored("Batch Size").default("100"),
];

const EXECUTE_SQL: Declaration =
    Declaration::new(&["ExecuteSQL", "ExecuteSQLRecord"], &[STATEMENT, CONNECTION, RESULT])
        .with_dynamic("For sql.args.N.type and .value, an `updateattribute`", Holds::Value);

const INITIAL: &str = "For initial.maxvalue.COLUMN, SQL";
const WRITES: &[&str] = &["mime.type", "record.count", "fragment.", "executesql."];

pub const PROCESSORS: &[Processor] = &[
    Processor {
        input: Input::Optional,
        writes: WRITES,
        services: &[&POOL],
        translate: execute,
        ..Processor::new(EXECUTE_SQL)
    },
    Processor {
        input: Input::Forbidden,
        writes: &[
            "mime.type",
            "record.count",
            "fragment.",
            "tablename",
            "querydbtable.",
            "maxvalue.",
        ],
        translate: query_table,
        ..Processor::new(
            Declaration::new(
                &["QueryDatabaseTable", "QueryDatabaseTableRecord"],
                &[SELECTION, QUERY_TABLE, CONNECTION, DIALECT, RESULT],
            )
            .with_dynamic(INITIAL, Holds::Text),
        )
    },
    Processor {
        input: Input::Forbidden,
        writes: &["mime.type", "record.count", "fragment.", "generatetablefetch."],
        translate: table_fetch,
        ..Processor::new(
            Declaration::new(
                &["GenerateTableFetch"],
                &[SELECTION, TABLE_FETCH, CONNECTION, DIALECT],
            )
            .with_dynamic(INITIAL, Holds::Text),
        )
    },
    Processor { translate: put, ..Processor::new(Declaration::new(&["PutSQL"], &[PUT_SQL])) },
];

fn add_statement(settings: &Settings, name: &str, step: &mut Step) {
    match settings.source(name).filter(|it| !it.trim().is_empty()) {
        Some(source) => {
            step.operand(statement(settings, name, source));
            step.switch_if(sql::tokens(source).iter().any(|it| it.is("?")), "--sql-args");
        }
        None if settings.has_input() => {
            step.switch("--sql-from-content")
                .switch_if(settings.is_named("sql.args."), "--sql-args");
        }
        None => settings.refuse(name, "it is not set"),
    }
    add_database(settings, step);
}

/// Has `step` write its rows as the processor of `settings` does.
fn with_writer(settings: &Settings, mut step: Step) -> Vec<Step> {
    let has_times = settings.is("Use Avro Logical Types", "true");
    step.switch_if(!has_times, "--output-as-text");
    if settings.component.type_name.ends_with("Record") && settings.is(NORMALIZE, "true") {
        settings.note(
            NORMALIZE,
            "a name that Avro would refuse stays as it is, unless Avro is written",
        );
    }
    match settings.component.type_name.ends_with("Record") {
        true => Writer::of(settings, "Record Writer").finish(step, has_times),
        false => Writer::plain("avro").finish(step, has_times),
    }
}

fn execute(settings: &Settings, mut step: Step) -> Chain {
    if !settings.is_set(QUERY) && settings.predecessor("GenerateTableFetch").is_some() {
        return Chain::passing("success");
    }
    add_statement(settings, QUERY, &mut step);
    let mut arguments = Step::new("updateattribute");
    for (name, source) in settings.dynamic() {
        if !name.starts_with("sql.args.") {
            settings.refuse(name, "this property is unknown, and may change the data");
        }
        arguments
            .operand(settings.attribute(name, settings.expand(name, source, Syntax::Expression)));
    }
    let mut steps = Vec::from_iter(arguments.if_needed());
    if !settings.has_input() && steps.is_empty() {
        step.switch("--no-input").switch("--receipts");
    } else if !settings.has_input() {
        steps.insert(0, Step::trigger());
    } else if !settings.is_connected("success") {
        step.switch("--sink").is_sink = true;
    }
    if step.is_sink {
        steps.push(step);
    } else {
        step.flag_for("--batch-size", settings.word(ROWS));
        steps.extend(with_writer(settings, step));
    }
    let unused = if settings.has_input() { Vec::new() } else { vec!["failure"] };
    Chain { unused, ..steps.into() }.giving("success")
}

fn put(settings: &Settings, mut step: Step) -> Chain {
    if settings.is("Obtain Generated Keys", "true") && settings.is_mentioned("sql.generated.key") {
        settings.refuse("Obtain Generated Keys", "the flow reads the key, and no command gives it");
    }
    let is_atomic = settings.is("Support Fragmented Transactions", "true");
    let converter =
        settings.predecessor("ConvertJSONToSQL").filter(|_| !settings.is_set("SQL Statement"));
    if let Some(converter) = converter.and_then(|it| settings.of(it, &CONVERT_JSON_TO_SQL)) {
        step = crate::tools::putdatabaserecord::nifi::of_json(&converter);
        add_database(settings, step.switch_if(is_atomic, "--all-or-nothing"));
        settings.remark(
            "what leaves it is the JSON that ConvertJSONToSQL got, not a statement for each row",
        );
    } else {
        add_statement(settings, "SQL Statement", step.switch("--sink"));
        let is_split = ["SplitJson", "SplitText", "SplitRecord", "SplitAvro"]
            .iter()
            .any(|it| settings.flow_has(it));
        if is_atomic && is_split {
            settings.caution(
                "a statement that is refused fails alone, where NiFi takes back all of its split",
            );
        }
    }
    sink(step)
}

/// Adds the SELECT and its cursor. `table` is what it selects from.
fn select(settings: &Settings, step: &mut Step, table: Word, order: Option<Word>) {
    check_dialect(settings);
    let cursor = settings.choice(CURSOR).map(|it| it.trim().to_owned());
    let mut conditions = Vec::from_iter(settings.word(WHERE));
    for (name, value) in settings.dynamic() {
        match name.strip_prefix("initial.maxvalue.").zip(cursor.as_ref()) {
            Some((column, cursor)) if column.eq_ignore_ascii_case(cursor) => {
                let value = settings.expand(name, &value.replace('\'', "''"), Syntax::Setting);
                conditions.push(Word::from(format!("{cursor} > '")).then(value).then("'"));
            }
            _ => settings.refuse(name, "it names no maximum-value column"),
        }
    }
    let columns = settings.word("Columns to Return").unwrap_or("*".into());
    let mut sql = Word::from("SELECT ").then(columns).then(" FROM ").then(table);
    match &conditions[..] {
        [one] => sql.append(Word::from(" WHERE ").then(one.clone())),
        [one, other] => {
            sql.append(Word::from(" WHERE (").then(one.clone()).then(") AND ").then(other.clone()))
        }
        _ => {}
    }
    if let Some(order) = order.filter(|_| cursor.is_none()) {
        sql.append(Word::from(" ORDER BY ").then(order));
    }
    if cursor.as_ref().is_some_and(|it| it.contains(',')) {
        settings.refuse(CURSOR, "a cursor is one column");
    }
    step.has_cursor = cursor.is_some();
    step.topic = settings.present_value(TABLE);
    step.operand(sql)
        .switch("--no-input")
        .switch("--receipts")
        .flag_for("--cursor", cursor.map(Word::from));
    add_database(settings, step);
}

/// Drops an empty result, and sets those of NiFi's `attributes` that the flow may read.
fn finish_fetch(
    settings: &Settings,
    mut steps: Vec<Step>,
    attributes: Vec<(String, Word)>,
) -> Chain {
    if !steps[0].has_cursor {
        steps.push(unless_empty());
    }
    let mut update = Step::new("updateattribute");
    for (name, value) in attributes.into_iter().filter(|(name, _)| settings.may_be_read(name)) {
        update.operand(settings.assignment(&name, value));
    }
    steps.extend(update.if_needed());
    Chain { unused: vec!["failure"], ..steps.into() }.giving("success")
}

fn query_table(settings: &Settings, mut step: Step) -> Chain {
    let name = settings.required(TABLE).unwrap_or_default();
    let table = match settings.word("Custom Query") {
        Some(query) => Word::from("(").then(query).then(") ").then(name.clone()),
        None => name.clone(),
    };
    select(settings, &mut step, table, None);
    step.flag_for("--batch-size", settings.word(ROWS));
    let mut attributes = vec![
        ("tablename".to_owned(), name),
        ("querydbtable.row.count".to_owned(), "${record.count}".into()),
    ];
    let greatest = |column: String| {
        (format!("maxvalue.{}", column.trim().to_lowercase()), "${executesql.cursor.value}".into())
    };
    attributes.extend(settings.choice(CURSOR).map(greatest));
    finish_fetch(settings, with_writer(settings, step), attributes)
}

/// It stands for the ExecuteSQL behind it too, which would run the queries that it makes.
fn table_fetch(settings: &Settings, mut step: Step) -> Chain {
    let runner = settings.partner("success").and_then(|it| settings.of(it, &EXECUTE_SQL));
    let Some(runner) = runner.filter(|it| !it.is_set(QUERY)) else {
        settings
            .refuse("Its queries", "they must go straight to an ExecuteSQL that runs nothing else");
        return Chain::default();
    };
    let table = settings.required(TABLE).unwrap_or_default();
    select(settings, &mut step, table.clone(), settings.word("Custom ORDER BY Column"));
    let sizes = [settings.choice("Partition Size"), runner.choice(ROWS)];
    let size = sizes
        .iter()
        .filter_map(|it| it.as_ref()?.trim().parse().ok())
        .filter(|it: &u64| *it > 0)
        .min();
    step.flag("--batch-size", size.unwrap_or(0).to_string());
    let attributes = vec![
        ("generatetablefetch.tableName".to_owned(), table),
        (
            "generatetablefetch.columnNames".to_owned(),
            settings.word("Columns to Return").unwrap_or_default(),
        ),
        ("generatetablefetch.maxColumnNames".to_owned(), settings.word(CURSOR).unwrap_or_default()),
    ];
    for name in ["limit", "offset", "whereClause"].map(|it| format!("generatetablefetch.{it}")) {
        if settings.is_mentioned(&name) {
            settings.refuse(&name, "the flow reads this attribute, but one query fetches all");
        }
    }
    finish_fetch(settings, with_writer(&runner, step), attributes)
}
