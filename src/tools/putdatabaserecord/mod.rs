//! `putdatabaserecord`: stores records in a table.

mod loading;
mod new_table;
pub(super) mod nifi;
mod own_file;
mod session;
mod tables;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Context, ensure};

use super::shared::records::{ReadArgs, Reading};
use crate::cli::{Common, Manual};
use crate::database::load::Op;
use crate::database::{self, Database, DatabaseFlags, TableName};
use crate::expression::Expression;
use crate::import;
use crate::stage::{self, Batching, Drain, Error, Item, Open, Outcome, Output, Plan, Role};
use loading::Loading;
use session::Session;
use tables::Tables;

const MANUAL: Manual = Manual {
    name: "putdatabaserecord",
    summary: "Store records of any format in a database table",
    description: "It works with SQLite, PostgreSQL, and MariaDB or MySQL, and reads and shapes \
        records as convertrecord does.

        A field goes to the column of its name, or else to the one that differs only in case, \
        spaces and _. A filled field with no column fails the file, and none of its rows are \
        stored. A field that is absent leaves its column alone. A row that the database refuses \
        fails alone, and so does one with a value that its column would cut or round.

        A lost connection, a refused login or a missing table ends the run with status 3. After \
        that or a kill, a rerun inserts no row twice, even with no key, if it has receipts from \
        getfile or a --cursor: what is committed is noted in the table flowfile_tools_loads.",
    examples: r#"
# Load a file into a new table
$ putdatabaserecord people in/people_part_1.csv --url sqlite:shop.db --create --infer
$ executesql -n --url sqlite:shop.db 'SELECT id, name FROM people'
{"id":1,"name":"Ada"}
{"id":2,"name":"Björn"}

# Add or change rows by their key, and move each file away once it is stored
$ getfile in --filter 'people.*' --receipts |
    putdatabaserecord people --url sqlite:shop.db --create --op upsert --key id |
    ackfile in --move-to done
"#,
    reads: "filename and mime.type, where the content does not tell its format; cursor.start, \
        by which a rerun of a --cursor is known; and those that its expressions name.",
    environment: database::ENVIRONMENT,
    ..Manual::FILTER
};

/// FlowFiles that follow each other closely share a commit, for up to this long.
const LONGEST_GROUP: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
#[command(mut_arg("explode", |flag| flag.hide_short_help(true)))]
struct Args {
    /// NAME or SCHEMA.NAME, as an expression
    table: String,

    /// Files of records, or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    #[command(flatten)]
    settings: Settings,

    /// Pass delivered FlowFiles on
    #[arg(long, hide_short_help = true)]
    tee: bool,

    #[command(flatten)]
    database: DatabaseFlags,

    #[command(flatten)]
    read: ReadArgs,
}

#[derive(clap::Args)]
struct Settings {
    /// insert, upsert, update or delete [default: insert]
    ///
    /// upsert changes the row with the same key, or else adds one. There is also insert-ignore,
    /// which adds the rows whose key is new and passes over the others.
    #[arg(long, value_name = "OP", default_value = "insert")]
    #[arg(hide_possible_values = true, hide_default_value = true)]
    op: Op,

    /// The columns that name a row [default: primary key]
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    key: Vec<String>,

    /// Make the table if it is missing
    ///
    /// --key becomes its primary key, and its types fit the records of the first FlowFile. CSV has
    /// only text, unless --type, --infer or --schema says more.
    #[arg(long)]
    create: bool,

    /// Leave out the fields that have no column
    #[arg(long, hide_short_help = true)]
    ignore_unknown: bool,

    /// Under --op update, a record whose key no row has is no failure
    #[arg(long, hide_short_help = true)]
    allow_missing: bool,

    /// Keep no notes in the database, so that a rerun after a kill may insert rows twice
    #[arg(long, hide_short_help = true)]
    at_least_once: bool,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run_batching(&MANUAL, PutDatabaseRecord::new)
}

/// The latest FlowFile stays open, so that receipts and other queues wait behind it for the commit.
struct PutDatabaseRecord {
    table: Expression,
    limit: usize,
    reading: Reading,
    session: Session,
    /// A SQLite file, until it is known whether the flow reads its folder.
    unshielded: Option<PathBuf>,
    /// Tells this stage from another of the same flow that inserts into the same table.
    stage: String,
    /// FlowFiles go on from here, and so must be committed first.
    passes_on: bool,
    latest: Option<stage::Result<Outcome>>,
}

impl PutDatabaseRecord {
    fn new(mut args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let table = Expression::of_flag(&args.table).context("TABLE")?;
        table.as_constant().map(TableName::parse).transpose().map_err(anyhow::Error::msg)?;
        let Settings { op, key, create, at_least_once, .. } = &mut args.settings;
        key.iter_mut().for_each(|name| *name = name.trim().to_owned());
        ensure!(
            key.is_empty() || *op != Op::Insert || *create,
            "an insert does not look at --key; give --op upsert, or --op insert-ignore"
        );
        let mut reading = Reading::new(args.read, Vec::new(), common)?;
        reading.is_strict = true;
        let plan = Plan {
            role: Role::Sink { tee: args.tee },
            duplicates_on_rerun: *op == Op::Insert && *at_least_once,
            ..reading.plan(args.files).for_expressions(|name| table.may_read(name))
        };
        let database = Database::new(args.database)?;
        let has_success = args.tee || common.queues.mention("success");
        let conditions = reading.recipe.conditions.iter().map(|it| it.source());
        let stage = format!("{has_success} {}", String::from_iter(conditions));
        let tool = PutDatabaseRecord {
            table,
            limit: common.max_buffer,
            reading,
            unshielded: database.file().map(PathBuf::from),
            session: Session::new(database, args.settings),
            stage,
            passes_on: args.tee || common.queues.redirects(),
            latest: None,
        };
        Ok((tool, plan))
    }

    fn store(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let (session, reading) = (&mut self.session, &self.reading);
        let tables = &Tables::new(&self.table, self.limit, reading, item)?;
        let targets = &session.targets(tables, reading, item, out)?;
        if targets.is_empty() {
            return Ok(Outcome::Empty);
        }
        let loading = Loading { session, tables, targets, reading, item, stage: &self.stage };
        match loading.run(out)? {
            Outcome::Empty if self.passes_on => {
                out.set_records(0);
                Ok(Outcome::Delivered)
            }
            outcome => Ok(outcome),
        }
    }

    fn finish_latest(&mut self, open: &mut Open) -> anyhow::Result<()> {
        self.latest.take().map_or(Ok(()), |result| open.finish_oldest(|_, _| result))
    }
}

impl Batching for PutDatabaseRecord {
    fn accept(&mut self, item: &Item, open: &mut Open) -> anyhow::Result<()> {
        // Plain files are one transaction, since nothing would tell a rerun which are done.
        let is_due = item.arrived_framed() && self.session.age() > LONGEST_GROUP;
        if is_due || self.passes_on || open.holds_others_back() {
            self.session.commit().map_err(Error::into_cause)?;
        }
        self.finish_latest(open)?;
        let (item, out) = open.oldest().expect("it has just been accepted");
        self.latest = match self.store(item, out) {
            Err(Error::Fatal(cause)) => return Err(cause),
            other => Some(other),
        };
        if let Some(file) = &self.unshielded
            && own_file::shield(file, item).context("cannot note the database in its folder")?
        {
            self.unshielded = None;
        }
        Ok(())
    }

    fn drain(&mut self, _: Drain, open: &mut Open) -> anyhow::Result<()> {
        self.session.commit().map_err(Error::into_cause)?;
        self.finish_latest(open)
    }

    fn summary(&self) -> Option<String> {
        Some(loading::summary(self.session.stored))
    }
}
