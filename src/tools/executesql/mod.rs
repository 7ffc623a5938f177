//! `executesql`: runs SQL once, or for each FlowFile.

mod counter;
mod new_rows;
mod nifi;
mod results;

use std::cell::OnceCell;
use std::io::Read;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, bail, ensure};

use super::shared::content;
use super::shared::cursor::CursorFlags;
use super::shared::records::{Destination, FileArgs, WriteArgs};
use crate::cli::{Common, Manual};
use crate::database::sql::{Query, Script};
use crate::database::{self, Database, DatabaseFlags, Discard, TableName};
use crate::expression::Expression;
use crate::stage::receipt::Receipt;
use crate::stage::{
    self, Error, Framing, Input, Item, Outcome, Output, Plan, Receipts, Role, Tool,
};
use crate::{format, import};
use new_rows::NewRows;
use results::{Layout, Results};

const MANUAL: Manual = Manual {
    name: "executesql",
    summary: "Run SQL on a database, once or for each FlowFile",
    description: "It works with SQLite, PostgreSQL, and MariaDB or MySQL. With -n it runs once, and \
        is a source. Otherwise the rows become the content of each FlowFile, unless --sink is given \
        or the statement has no result. Rows stream, with exact types.

        ${...} is bound as a value, also inside quotes, so it can never become SQL. Where only a \
        name can stand it must be letters, digits and _. A name that is not set fails the FlowFile. \
        Of several statements, the last gives the result.

        A value that the database refuses fails its FlowFile. A lost connection, a refused login or \
        a mistake in the SQL ends the run with status 3.",
    examples: r#"
# Run any statements, and export a table
$ executesql -n --url sqlite:shop.db \
    "CREATE TABLE t (id INTEGER, name TEXT); INSERT INTO t VALUES (1, 'Ada')"
$ executesql -n --url sqlite:shop.db --table t --output-format csv
id,name
1,Ada

# A value needs no quotes
$ executesql -n --url sqlite::memory: 'SELECT upper(${who}) AS name' -a "who=O'Hara"
{"name":"O'HARA"}

# Store the rows that are new since the last run
$ putdatabaserecord people in/people_part_1.csv --url sqlite:shop.db --create --infer
$ executesql -n --url sqlite:shop.db --table people --cursor id --state seen --receipts |
    putfile out | ackfile --state seen
"#,
    reads: "Those that its expressions name; sql.args.N.value, .type and .format under --sql-args.",
    writes: "executesql.row.count. On rows also record.count, mime.type, filename (with the \
        extension of the format), fragment.identifier and fragment.index; on the last FlowFile of a \
        result, fragment.count; under --cursor, cursor.start and the furthest value so far in \
        executesql.cursor.value.",
    environment: database::ENVIRONMENT,
    ..Manual::FILTER
};

const ROW_COUNT: &str = "executesql.row.count";

#[derive(clap::Args)]
struct Args {
    /// One or more statements, with expressions
    sql: Option<String>,

    /// Files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Read no input, and run once
    #[arg(short, long)]
    no_input: bool,

    /// Select all of this table, in place of SQL
    #[arg(long, value_name = "NAME")]
    table: Option<String>,

    /// Run the content of each FlowFile, in place of SQL
    #[arg(long, conflicts_with_all = ["table", "no_input"], hide_short_help = true)]
    sql_from_content: bool,

    /// Bind each ? to the attribute sql.args.N.value, as NiFi does
    #[arg(long, hide_short_help = true)]
    sql_args: bool,

    /// With -n, follow the result with a receipt, for ackfile
    #[arg(long, hide_short_help = true)]
    receipts: bool,

    /// Once its statement has run, the FlowFile is delivered
    #[arg(long, conflicts_with_all = ["table", "cursor", "output"])]
    sink: bool,

    /// With --sink, pass delivered FlowFiles on
    #[arg(long, requires = "sink", hide_short_help = true)]
    tee: bool,

    /// The most rows in one FlowFile of framed output, or 0 for all
    #[arg(long, value_name = "N", default_value = "10000", hide_short_help = true)]
    batch_size: u64,

    #[command(flatten)]
    database: DatabaseFlags,

    #[command(flatten)]
    cursor: CursorFlags,

    #[command(flatten)]
    file: FileArgs,

    #[command(flatten)]
    write: WriteArgs,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, ExecuteSql::new)
}

enum Sql {
    Given(Script),
    Table(Expression),
    Content { has_arguments: bool },
}

struct ExecuteSql {
    sql: Sql,
    runner: Runner,
}

struct Runner {
    database: Database,
    cursor: CursorFlags,
    layout: Layout,
    is_sink: bool,
    limit: usize,
}

impl ExecuteSql {
    fn new(mut args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        args.write.check_queues(common)?;
        let mut database = Database::new(args.database)?;
        if args.table.is_some() || args.sql_from_content {
            args.files.splice(..0, args.sql.take().map(PathBuf::from));
        }
        ensure!(
            !args.no_input || args.files.is_empty(),
            "-n reads no FILE, and --table stands in place of SQL"
        );
        ensure!(
            !args.receipts || args.no_input,
            "--receipts is for -n; other receipts are passed on anyway"
        );
        ensure!(args.cursor.cursor.is_none() || args.no_input, "--cursor is for -n");
        let given = args.sql.as_ref().or(args.table.as_ref());
        let expression = given.map(|text| Expression::of_flag(text)).transpose()?;
        let mut plan = match args.no_input {
            true => Plan {
                input: Input::Blank,
                receipts: if args.receipts { Receipts::Start } else { Receipts::Pass },
                ..Plan::default()
            },
            false => Plan::reading(args.files.clone())
                .for_expressions(|name| expression.as_ref().is_some_and(|it| it.may_read(name))),
        };
        let sql = match expression {
            Some(name) if args.table.is_some() => Sql::Table(name),
            Some(sql) => Sql::Given(
                Script::of_expression(&sql, database.dialect(), args.sql_args).context("SQL")?,
            ),
            None if args.sql_from_content => Sql::Content { has_arguments: args.sql_args },
            None => bail!("give the SQL, or --table NAME"),
        };
        let may_create = match &sql {
            Sql::Given(script) => {
                let is_query =
                    script.is_single() && script.has_only(&["select", "with", "values", "table"]);
                ensure!(args.cursor.cursor.is_none() || is_query, "--cursor needs one SELECT");
                ensure!(
                    args.cursor.cursor.is_none() || !script.has_limit(),
                    "--cursor would never get past the rows within the LIMIT; leave it out, \
                     since rows stream, in FlowFiles of --batch-size"
                );
                script.has_any(&["create", "pragma", "vacuum"])
            }
            Sql::Table(_) => false,
            Sql::Content { .. } => true,
        };
        database.new_file_mode = may_create.then_some(0o666);
        let has_file = args.file.output.is_some();
        if has_file {
            ensure!(
                args.cursor.cursor.is_none(),
                "with -o the cursor is never stored, so each run would give the same rows; \
                 end with --receipts | putfile DIR | ackfile --state FILE"
            );
            ensure!(
                !args.receipts,
                "-o cannot take receipts, since the next run would replace these rows; use putfile"
            );
            plan.framing = Framing::Plain;
        }
        if args.sink {
            (plan.role, plan.duplicates_on_rerun) = (Role::Sink { tee: args.tee }, true);
        }
        let layout = Layout {
            destination: Destination::new(args.write, args.file, Some(&format::json::LINES))?,
            dialect: database.dialect(),
            batch_size: if args.batch_size == 0 { u64::MAX } else { args.batch_size },
            is_source: args.no_input,
            has_one_input: args.files.len() <= 1,
            has_file,
        };
        let runner = Runner {
            database,
            cursor: args.cursor,
            layout,
            is_sink: args.sink,
            limit: common.max_buffer,
        };
        Ok((ExecuteSql { sql, runner }, plan))
    }
}

impl Tool for ExecuteSql {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let runner = &mut self.runner;
        // If the statement has no result, the content goes on as it came.
        item.rewindable()?;
        match &self.sql {
            Sql::Given(script) => runner.run(script, script.has_names(), item, out),
            Sql::Table(name) => {
                let script = runner.select_all(name, item)?;
                runner.run(&script, false, item, out)
            }
            Sql::Content { has_arguments } => {
                let script = runner.read_script(item, *has_arguments)?;
                runner.run(&script, true, item, out)
            }
        }
    }

    fn see_receipt(&mut self, _: &Receipt, _: &mut Output) -> anyhow::Result<()> {
        self.runner.layout.destination.see_receipt()
    }

    fn finish(&mut self, out: &mut Output) -> anyhow::Result<()> {
        self.runner.layout.destination.finish(out)
    }
}

impl Runner {
    fn select_all(&mut self, name: &Expression, item: &Item) -> stage::Result<Script> {
        let mut text = String::new();
        name.write_required(item, self.limit, &mut text).map_err(Error::failed)?;
        let name = TableName::parse(&text).map_err(Error::Failed)?;
        let table = self.database.connection().and_then(|it| it.describe(&name));
        let table = table.map_err(|error| self.blame(error, false))?;
        // The database has the best words for a table that is not there.
        let quoted = table.map_or_else(|| name.sql(self.layout.dialect), |table| table.sql);
        Script::of_text(&format!("SELECT * FROM {quoted}"), self.layout.dialect, false)
            .map_err(Error::failed)
    }

    fn read_script(&self, item: &Item, has_arguments: bool) -> stage::Result<Script> {
        let mut bytes = Vec::new();
        content::text(item, None)?.take(self.limit as u64 + 1).read_to_end(&mut bytes)?;
        if bytes.len() > self.limit {
            return Err(Error::failed("the SQL is larger than --max-buffer"));
        }
        let text = str::from_utf8(&bytes).map_err(|_| Error::failed("the SQL is not UTF-8"))?;
        Script::of_text(text, self.layout.dialect, has_arguments).map_err(Error::failed)
    }

    /// `is_its_own` says that the FlowFile had a say in the code. A mistake in that then fails the
    /// FlowFile, and does not end the run.
    fn run(
        &mut self,
        script: &Script,
        is_its_own: bool,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<Outcome> {
        let mut queries = script.fill(item, self.limit).map_err(Error::Failed)?;
        let new_rows = self.narrow(&mut queries[0])?;
        new_rows.as_ref().map_or(Ok(()), |it| it.cursor.mark(out))?;
        let encoder = OnceCell::new();
        let mut results = Results::new(&mut self.layout, &encoder, new_rows, item, out);
        let count = self.database.connection().and_then(|connection| match self.is_sink {
            true => script.run(&queries, connection, &mut Discard),
            false => script.run(&queries, connection, &mut results),
        });
        // Disconnecting undoes any transaction, and spares reading a result to its end.
        if count
            .as_ref()
            .is_err_and(|it| matches!(it, database::Error::Stopped) || !script.is_single())
        {
            self.database.disconnect();
        }
        match count {
            Ok(_) | Err(database::Error::Stopped) if results.has_started() => results.finish(),
            Ok(count) => {
                drop(results);
                out.set(ROW_COUNT, itoa::Buffer::new().format(count))?;
                Ok(if self.is_sink { Outcome::Delivered } else { Outcome::Passed })
            }
            Err(error) => {
                drop(results);
                Err(self.blame(error, is_its_own && !self.layout.is_source))
            }
        }
    }

    /// Under `--cursor`, makes `query` ask only for what may be new.
    fn narrow(&mut self, query: &mut Query) -> stage::Result<Option<NewRows>> {
        if self.cursor.cursor.is_none() {
            return Ok(None);
        }
        let columns = self.database.connection().and_then(|it| it.columns(&query.sql));
        let columns = columns.map_err(|error| self.blame(error, false))?;
        NewRows::narrow(query, columns, &self.cursor, &mut self.database).map_err(Error::Fatal)
    }

    fn blame(&self, error: database::Error, is_its_own: bool) -> Error {
        match error {
            database::Error::Refused(reason) => Error::Failed(reason),
            database::Error::Invalid(reason) if is_its_own => Error::Failed(reason),
            other => Error::Fatal(self.database.outage(other)),
        }
    }
}
