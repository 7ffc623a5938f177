//! `queryrecord`: runs SQL on the records of each FlowFile.

mod load;
mod nifi;
mod statement;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::shared::records::{
    self, Counts, Destination, FileArgs, Input, ReadArgs, Reading, WriteArgs,
};
use super::shared::records::{UNMATCHED, send_records};
use crate::cli::{Common, Manual, Relationship, Routing, values};
use crate::flowfile::Spool;
use crate::format::{Format, Remarks, Table, json};
use crate::import;
use crate::record::{DataType, DecimalSeparator, Schema, Value};
use crate::sql::{self, Census, Database, Needs, Rows};
use crate::stage::receipt::Receipt;
use crate::stage::{self, Count, Error, Item, Outcome, Output, Plan, Tool};
use load::{Joined, Loader};
use statement::Statement;

const MANUAL: Manual = Manual {
    name: "queryrecord",
    summary: "Filter, join, group and sort records with SQL",
    description: "Runs SQL on the records of each FlowFile, as the table FLOWFILE, in any format \
        that convertrecord reads. The result has the format of the input, unless --output-format \
        or the extension of -o names another. The flags for reading and shaping act before the query.

        The SQL is SQLite's, with exact values. A column of CSV that is all numbers compares and \
        sorts as numbers, 007 stays text, and a value that is only selected comes out as written. \
        Arithmetic is exact in decimal. A word where a number is needed fails the FlowFile, and so \
        does a column that is not there. A nested value is JSON, and a.b reaches into it.

        A ${...} is bound as a value, also inside quotes. A query reads nothing but its tables, and \
        large ones spill to TMPDIR.",
    examples: r#"
# Totals for each group
$ printf 'city,qty,price\nOslo,3,1.10\nGraz,1,19.90\nOslo,10,0.20\n' |
    queryrecord 'SELECT city, sum(qty * price) AS total FROM FLOWFILE GROUP BY city ORDER BY 2'
city,total
Oslo,5.30
Graz,19.90

# Join with a second file
$ echo '{"order": 4471, "state": "paid"}' |
    queryrecord --table o=order.json \
      'SELECT state, buyer.name FROM FLOWFILE f JOIN o ON o.id = f."order"'
{"state":"paid","name":"Ada"}

# Send the results of two queries to two queues
$ printf 'n\n9\n100\n' |
    queryrecord --query 'low=SELECT * FROM FLOWFILE WHERE n < 50' \
      --query 'high=SELECT * FROM FLOWFILE WHERE n >= 50' |
    el-eval --from low,high '${QueryRecord.Route}: ${record.count}'
low: 1
high: 1
"#,
    reads: "filename and mime.type, where the content does not tell its format, and those that the SQL names.",
    writes: "record.count and QueryRecord.Route; filename and mime.type if the format changes.",
    relationships: &[
        Relationship::new(SUCCESS, "The result of SQL"),
        UNMATCHED,
        Relationship::ORIGINAL,
        Relationship::FAILURE,
    ],
    ..Manual::FILTER
};

const SUCCESS: &str = Relationship::SUCCESS.name;
const FLOWFILE: &str = "FLOWFILE";
const ROUTE: &str = "QueryRecord.Route";

#[derive(clap::Args)]
#[command(mut_args = |it| match ["keep", "drop", "rename", "conditions", "infer"].contains(&it.get_id().as_str()) {
    // The query does their work.
    true => it.hide_short_help(true),
    false => it,
})]
struct Args {
    /// The query; it may be left out if there is a --query
    #[arg(required_unless_present = "query")]
    sql: Option<String>,

    /// Files of records, or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Add a file as the table NAME; may be repeated
    #[arg(long, value_name = "NAME=FILE", value_parser = values::assignment)]
    table: Vec<(String, String)>,

    /// Run a query for the queue NAME; may be repeated
    #[arg(long, value_name = "NAME=SQL", value_parser = values::assignment, conflicts_with = "output")]
    query: Vec<(String, String)>,

    #[command(flatten)]
    file: FileArgs,

    #[command(flatten)]
    write: WriteArgs,

    #[command(flatten)]
    read: ReadArgs,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, QueryRecord::new)
}

impl From<sql::Error> for Error {
    fn from(error: sql::Error) -> Self {
        match error {
            sql::Error::Io(error) => error.into(),
            sql::Error::BadValue { table, cause } if table != FLOWFILE => {
                Error::Failed(about_table(&table, &cause))
            }
            sql::Error::Failed(cause) | sql::Error::BadValue { cause, .. } => Error::Failed(cause),
        }
    }
}

struct QueryRecord {
    reading: Reading,
    queries: Queries,
}

struct Queries {
    /// Each with its relationship.
    statements: Vec<(String, Statement)>,
    database: Database,
    joined: Vec<Joined>,
    destination: Destination,
    limit: usize,
}

/// What is known of an input once it is a table.
struct Loaded {
    read: Counts,
    /// Its own types.
    schema: Option<Schema>,
    /// What `--where` turns away, if that is wanted.
    unmatched: Option<Table>,
    /// That of its results.
    format: &'static Format,
}

/// Whether the first argument beside a `--query` is SQL, and not a file.
fn is_like_sql(word: &str) -> bool {
    let first = word.trim_start().split(|it: char| it.is_whitespace() || "(*".contains(it)).next();
    let is_keyword = |first: &str| {
        ["select", "with", "values", "--", "/", ""].iter().any(|it| first.eq_ignore_ascii_case(it))
    };
    first.is_some_and(is_keyword) && !std::path::Path::new(word).exists()
}

impl QueryRecord {
    fn new(mut args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        if let Some(file) = args.sql.take_if(|word| !args.query.is_empty() && !is_like_sql(word)) {
            args.files.insert(0, file.into());
        }
        let (limit, mut statements) = (common.max_buffer, Vec::new());
        if let Some(sql) = &args.sql {
            statements.push((SUCCESS.to_owned(), Statement::new(sql, limit)?));
        }
        for (name, sql) in &args.query {
            let mut taken = MANUAL
                .relationships
                .iter()
                .map(|it| it.name)
                .chain(statements.iter().map(|it| &*it.0));
            ensure!(taken.all(|it| it != name), "--query: the name {name} is taken");
            let statement =
                Statement::new(sql, limit).with_context(|| format!("--query {name}"))?;
            statements.push((name.clone(), statement));
        }
        args.write.check_queues(common)?;
        let mut destination = Destination::new(args.write, args.file, None)?;
        destination.joins = true;
        let mut reading = Reading::new(args.read, Vec::new(), common)?;
        let database = Database::open(limit, reading.recipe.arithmetic)
            .map_err(|it| Error::from(it).into_cause())?;
        let mut queries = Queries { statements, database, joined: Vec::new(), destination, limit };
        queries.load_tables(&args.table, common)?;

        let may_read = |name: &str| queries.statements.iter().any(|(_, it)| it.may_read(name));
        let mut plan = reading.plan(args.files).for_expressions(may_read);
        plan.relationships
            .extend(args.query.into_iter().map(|(name, _)| (name, Routing::OwnQueue)));
        let plan = queries.destination.plan(&mut reading, plan);
        Ok((QueryRecord { reading, queries }, plan))
    }
}

impl Tool for QueryRecord {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let QueryRecord { reading, queries } = self;
        queries.destination.admit(item, reading.is_only(item))?;
        for Joined { name, item, remarks, .. } in &mut queries.joined {
            let mut reworded = Remarks::default();
            for remark in Remarks::default().absorb(remarks) {
                let text = || format!("--table {name}: {}", about_table(name, &remark.text));
                reworded.add(remark.topic, text);
            }
            reading.remark(&mut Remarks::default(), &reworded, item, out)?;
            *remarks = Remarks::default();
        }
        let (name, mut outcome) = (out.result_name(item), Outcome::Empty);
        reading.each_input(item, |input| {
            out.rename_result(&name);
            match queries.answer(input, out)? {
                Outcome::Empty => {}
                other => outcome = other,
            }
            Ok(())
        })?;
        Ok(outcome)
    }

    fn see_receipt(&mut self, _: &Receipt, _: &mut Output) -> anyhow::Result<()> {
        self.queries.destination.see_receipt()
    }

    fn finish(&mut self, out: &mut Output) -> anyhow::Result<()> {
        self.queries.destination.finish(out)
    }
}

/// Names the `--query` that has failed.
fn blame(relationship: &str, error: Error) -> Error {
    match relationship {
        SUCCESS => error,
        _ => error.reworded(|reason| format!("--query {relationship}: {reason}")),
    }
}

/// The flags that a message about a file suggests would act on `FLOWFILE`, and not on a `--table`.
fn about_table(name: &str, message: &str) -> String {
    let is_flag =
        |word: &str| word.starts_with(char::is_lowercase) && !word.starts_with("max-buffer");
    if !message.split(" --").skip(1).any(is_flag) {
        return message.to_owned();
    }
    format!(
        "{message}; such flags do not apply to a --table, so give them to convertrecord: \
         --table {name}=<(convertrecord FILE --infer FLAGS)"
    )
}

impl Queries {
    fn needs(&self) -> Needs {
        let mut all = Needs::default();
        self.statements.iter().for_each(|(_, statement)| all.add(&statement.needs()));
        all
    }

    /// Loads each `--table`, and checks the queries against those and an unknown `FLOWFILE`.
    fn load_tables(&mut self, tables: &[(String, String)], common: &Common) -> anyhow::Result<()> {
        let (needs, reading) =
            (self.needs(), Reading::new(ReadArgs::default(), Vec::new(), common)?);
        for (name, path) in tables {
            let is_taken = self
                .joined
                .iter()
                .map(|it| &*it.name)
                .chain([FLOWFILE])
                .any(|it| it.eq_ignore_ascii_case(name));
            ensure!(!is_taken, "--table: the name {name} is taken");
            let loaded =
                Joined::read(name, path.as_ref(), &reading, &needs).and_then(|(joined, rows)| {
                    self.joined.push(joined);
                    Ok(self.database.load(name, rows, &needs)?)
                });
            let loaded = loaded.map_err(|error| error.reworded(|cause| about_table(name, &cause)));
            loaded.map_err(Error::into_cause).with_context(|| format!("--table {name}={path}"))?;
        }
        let any = sql::Reading {
            separator: DecimalSeparator::Point,
            is_all_text: false,
            typed: Vec::new(),
        };
        let loaded = self.database.load(FLOWFILE, Rows::new(Census::default(), any), &needs);
        loaded.map_err(|it| Error::from(it).into_cause())?;
        self.statements.iter().try_for_each(|(name, statement)| {
            match statement.check(&self.database) {
                checked if name == SUCCESS => checked,
                checked => checked.with_context(|| format!("--query {name}")),
            }
        })
    }

    /// Loads one input, and sends on the result of each query.
    fn answer(&mut self, input: &Input, out: &mut Output) -> stage::Result<Outcome> {
        for (name, statement) in &mut self.statements {
            statement
                .fill(input.scope(), self.limit)
                .map_err(|cause| blame(name, Error::Failed(cause)))?;
        }
        let Loaded { read, schema, unmatched, format } = self.load(input, out)?;
        let allows_empty = input.reading.allows_empty;
        let mut results = Vec::new();
        for (name, statement) in &self.statements {
            let result =
                self.run(statement, schema.as_ref(), format).map_err(|it| blame(name, it))?;
            results.push((name.as_str(), result));
        }
        if results.iter().all(|(_, table)| table.records == 0) {
            out.count(Count::Dropped, read.matched);
        }
        let has_records = read.matched + read.turned_away > 0;
        let is_own_content =
            |name: &str| name == SUCCESS && !(input.sheet.is_some() && out.is_framed());
        let main = results
            .first()
            .is_some_and(|(name, _)| is_own_content(name))
            .then(|| results.remove(0).1);
        results.retain(|(_, table)| table.records > 0 || allows_empty);
        results.extend(
            unmatched.filter(|table| table.records > 0).map(|table| (UNMATCHED.name, table)),
        );

        // All are written before any is sent, so that a FlowFile that fails sends nothing.
        let mut files = Vec::new();
        for (name, mut table) in results {
            let (schema, mut file) = (table.take_schema(format), Spool::default());
            table.write(format, &schema, &self.destination.options, &mut file)?;
            files.push((name, table.records, file));
        }
        let matched = main.as_ref().map(|table| table.records);
        if let Some(table) = main {
            let is_only = input.reading.is_only(input.item) && input.sheet.is_none();
            self.destination.put(table, format, is_only, out)?;
        }
        self.destination.describe(input, out)?;
        records::name_after_sheet(input, out);
        let has_sent = !files.is_empty();
        for (name, records, mut file) in files {
            out.set_on_result(ROUTE, name);
            send_records(input, name, records, &mut file, out)?;
        }
        let Some(matched) = matched else {
            return Ok(if has_sent || has_records || read.failed > 0 {
                Outcome::Replaced
            } else {
                Outcome::Empty
            });
        };
        out.set_on_result(ROUTE, SUCCESS);
        out.set_on_result("record.count", itoa::Buffer::new().format(matched));
        let turned_away = if matched == 0 { read.matched + read.turned_away } else { 0 };
        self.destination.conclude(Counts { matched, turned_away, ..read }, allows_empty, out)
    }

    /// Makes the table `FLOWFILE`.
    fn load(&mut self, input: &Input, out: &mut Output) -> stage::Result<Loaded> {
        let format = self.destination.format_for(input.format);
        let (mut pass, mut needs) = (input.pass(false)?, self.needs());
        pass.wants_unmatched = out.is_connected(UNMATCHED.name);
        let mut unmatched = pass.wants_unmatched.then(Table::default);
        if pass.wants_unmatched {
            needs.add(&Needs::everything());
        }
        let (loader, mut rows) = Loader::new(&pass, &needs);
        let counts = pass.run(&loader, out, |converted, _| {
            if let Some(table) = &mut unmatched {
                let mut records = converted.unmatched.encoded().iter();
                records
                    .try_for_each(|mut packed| table.push(Value::unpack(&mut packed), format))?;
            }
            load::add_batch(&mut rows, converted)
        })?;
        self.database.load(FLOWFILE, rows, &needs)?;
        let read_as = if loader.saw_lines() { &json::LINES } else { input.format };
        let format = self.destination.format_for(read_as);
        Ok(Loaded { read: counts, schema: input.declared(&pass), unmatched, format })
    }

    /// A column that is only selected keeps the type that `own` or its `--table` gives it.
    fn run(
        &self,
        statement: &Statement,
        own: Option<&Schema>,
        format: &Format,
    ) -> stage::Result<Table> {
        let mut prepared =
            self.database.prepare(statement.query()).map_err(|it| Error::Failed(it.cause))?;
        let kind_of = |column: &sql::Column| {
            let (table, name) = column.origin.as_ref().filter(|_| !format.flattens())?;
            let schema = self
                .joined
                .iter()
                .find(|it| it.name == *table)
                .map_or(own, |it| it.schema.as_ref());
            Some(schema?.columns.get(name)?.kind.clone())
        };
        let kinds =
            Vec::from_iter(prepared.columns.iter().map(|it| (it.name.clone(), kind_of(it))));
        let mut table = Table::default();
        table.declared =
            Some(kinds.iter().filter_map(|(name, kind)| Some((name, kind.clone()?))).collect());
        prepared
            .run(&statement.values, |record| table.push(record, format).map_err(Error::from))?;
        if table.records == 0 {
            let columns =
                kinds.into_iter().map(|(name, kind)| (name, kind.unwrap_or(DataType::Text)));
            table.declared = Some(columns.collect());
        }
        Ok(table)
    }
}
