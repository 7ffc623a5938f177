//! The connection, its transaction, and what is known of its tables.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt::Display;
use std::rc::Rc;
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::tables::Tables;
use super::{Settings, new_table};
use crate::database::load::{self, KnownRows, NewTable, Notes, Op, Target, Writer};
use crate::database::{self, Connection, Database, Dialect, Rows, Table, TableName};
use crate::stage::{self, Error, Item, Output};
use crate::tools::shared::records::Reading;

pub struct Session {
    database: Database,
    settings: Settings,
    targets: HashMap<TableName, Rc<Target>>,
    notes: HashMap<TableName, Rc<Notes>>,
    /// For each table, and each start of a cursor.
    known_rows: HashMap<(TableName, String), Rc<RefCell<KnownRows>>>,
    writer: Writer,
    /// How many records the run has stored.
    pub stored: u64,
    /// When the open transaction began.
    began: Option<Instant>,
    /// The FlowFile in hand has a savepoint.
    has_savepoint: bool,
}

impl Session {
    pub fn new(database: Database, settings: Settings) -> Self {
        let (targets, notes, known_rows, writer, stored, began, has_savepoint) = Default::default();
        Session {
            database,
            settings,
            targets,
            notes,
            known_rows,
            writer,
            stored,
            began,
            has_savepoint,
        }
    }

    fn outage(&self, cause: impl Display) -> Error {
        Error::Fatal(self.database.outage(cause))
    }

    /// Any error of `work` ends the run.
    fn with<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Connection) -> database::Result<T>,
    ) -> stage::Result<T> {
        let result = match self.database.connection() {
            Ok(connection) => work(connection),
            Err(error) => Err(error),
        };
        result.map_err(|error| self.outage(error))
    }

    /// Each of `tables`, but for those that are missing and for which `item` has no fields.
    pub fn targets(
        &mut self,
        tables: &Tables,
        reading: &Reading,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<IndexMap<TableName, Rc<Target>>> {
        self.database.new_file_mode = self.settings.create.then(|| item.attributes().mode());
        let (mut targets, mut surveyed) = (IndexMap::new(), None);
        for name in tables.names() {
            if !self.targets.contains_key(name) {
                let mut table = self.with(|it| it.describe(name))?;
                if table.is_none() && self.settings.create {
                    let new_tables = match &mut surveyed {
                        Some(known) => known,
                        None => surveyed.insert(new_table::survey(tables, reading, item, out)?),
                    };
                    let Some(new) = new_tables.get(name) else { continue };
                    table = self.create(name, new)?;
                }
                self.targets.insert(name.clone(), self.target(name, table)?.into());
            }
            targets.insert(name.clone(), Rc::clone(&self.targets[name]));
        }
        Ok(targets)
    }

    fn target(&self, name: &TableName, table: Option<Table>) -> stage::Result<Target> {
        let table = table
            .ok_or_else(|| self.outage(format!("there is no table {name}; --create makes it")))?;
        if !table.has_transactions && !self.settings.at_least_once {
            let cause = "has no transactions, so a kill may leave a part of a file in it";
            return Err(self.outage(format!("{name} {cause}; give --at-least-once to accept that")));
        }
        let Settings { op, ref key, ignore_unknown, allow_missing, .. } = self.settings;
        let key = match op {
            Op::Insert => Vec::new(),
            _ => Target::key_of(&table, key).map_err(|cause| self.outage(cause))?,
        };
        Ok(Target {
            table,
            op,
            key,
            ignores_unknown: ignore_unknown,
            allows_missing: allow_missing,
        })
    }

    fn create(&mut self, name: &TableName, new: &NewTable) -> stage::Result<Option<Table>> {
        let Settings { op, key, .. } = &self.settings;
        if key.is_empty() && *op != Op::Insert {
            return Err(self.outage(format!("{name} is new, and needs a primary key; give --key")));
        }
        let dialect = self.database.dialect();
        let mut sql = load::create_sql(dialect, name, new, key).map_err(Error::Failed)?;
        if dialect == Dialect::Mysql {
            sql += &self.with(load::exact_collation)?;
            // MySQL commits before it creates a table, and our record of the transaction must agree.
            self.commit()?;
        }
        self.with(|it| it.execute(&sql).and_then(|()| it.describe(name)))
    }

    /// Nothing if a rerun would do no harm, or is to be allowed to. The first call for a table commits.
    pub fn notes(&mut self, name: &TableName, target: &Target) -> stage::Result<Option<Rc<Notes>>> {
        if target.op != Op::Insert || self.settings.at_least_once {
            return Ok(None);
        }
        if !self.notes.contains_key(name) {
            self.commit()?;
            let notes =
                self.with(|it| Notes::open(it, name, &target.table).map_err(about_notes))?;
            self.notes.insert(name.clone(), notes.into());
        }
        Ok(self.notes.get(name).cloned())
    }

    /// What `stage` has inserted into `name` since a cursor was at `start`.
    pub fn known_rows(
        &mut self,
        name: &TableName,
        notes: &Notes,
        start: &str,
        stage: &str,
    ) -> stage::Result<Rc<RefCell<KnownRows>>> {
        let key = (name.clone(), start.to_owned());
        if let Some(known) = self.known_rows.get(&key).cloned() {
            self.note_with(|it| known.borrow().lock(it, notes))?;
            return Ok(known);
        }
        let (source, place) = start.split_once('.').unwrap_or((start, ""));
        let source = format!("{source} {stage}");
        let known = self.note_with(|it| KnownRows::read(it, notes, &source, place))?;
        Ok(Rc::clone(self.known_rows.entry(key).or_insert(Rc::new(known.into()))))
    }

    /// Does `work` on the notes, as part of the FlowFile in hand.
    pub fn note_with<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Connection) -> database::Result<T>,
    ) -> stage::Result<T> {
        self.write_with(|it| work(it).map_err(about_notes))
    }

    /// Does `work` as part of the FlowFile in hand.
    fn write_with<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Connection) -> database::Result<T>,
    ) -> stage::Result<T> {
        if self.began.is_none() {
            let dialect = self.database.dialect();
            self.with(|it| it.execute(dialect.begin()))?;
            if dialect == Dialect::Postgres {
                // A deferred check would fail at the commit, where nothing tells which row is at fault.
                self.with(|it| it.execute("SET CONSTRAINTS ALL IMMEDIATE"))?;
            }
            self.began = Some(Instant::now());
        }
        if !std::mem::replace(&mut self.has_savepoint, true) {
            self.with(|it| it.execute("SAVEPOINT flowfile"))?;
        }
        self.with(work)
    }

    /// As [`Writer::write`].
    pub fn write(
        &mut self,
        target: &Target,
        rows: &Rows,
        chosen: &[usize],
    ) -> stage::Result<Vec<(usize, String)>> {
        let mut writer = std::mem::take(&mut self.writer);
        let refused = self.write_with(|it| writer.write(it, target, rows, chosen));
        self.writer = writer;
        refused
    }

    /// Keeps or undoes what has been written for the FlowFile in hand.
    pub fn end_flowfile(&mut self, is_kept: bool) -> stage::Result<()> {
        if std::mem::take(&mut self.has_savepoint) {
            if !is_kept {
                self.with(|it| it.execute("ROLLBACK TO SAVEPOINT flowfile"))?;
            }
            self.with(|it| it.execute("RELEASE SAVEPOINT flowfile"))?;
        }
        Ok(())
    }

    pub fn commit(&mut self) -> stage::Result<()> {
        self.has_savepoint = false;
        self.began.take().map_or(Ok(()), |_| self.with(|it| it.execute("COMMIT")))
    }

    /// How long the transaction has been open.
    pub fn age(&self) -> Duration {
        self.began.map_or(Duration::ZERO, |began| began.elapsed())
    }
}

fn about_notes(error: database::Error) -> database::Error {
    match error {
        database::Error::Invalid(cause) => database::Error::Outage(format!(
            "cannot note what is loaded: {cause}; allow the use of flowfile_tools_loads, or give --at-least-once"
        )),
        other => other,
    }
}
