//! Opens FlowFiles as records.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::ffi::OsStr;
use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::args::{ReadArgs, ValueArgs};
use super::pass::Pass;
use crate::cli::Common;
use crate::expression::rehearse;
use crate::flowfile::{Content, Scope, raw_name};
use crate::format::{self, Clues, Convert, Detected, Format, ReadOptions, Spelling, Surveyor};
use crate::record::{self, Assignment, Evidence, FieldName, Job, Recipe, Schema, Survey, Value};
use crate::stage::{self, Error, Item, Plan};
use crate::text::Compression;

const SHEET_NAME: &str = "sheetname";

/// What the flags say about reading and shaping.
pub struct Reading {
    pub recipe: Recipe,
    pub(super) clues: Clues<'static>,
    pub(super) options: ReadOptions,
    values: ValueArgs,
    pub infers: bool,
    /// The types that `--schema` gives a result.
    declared: OnceCell<Option<Schema>>,
    /// A doubt about how a file is read fails it even in plain output, as it does in a stream.
    pub is_strict: bool,
    pub allows_empty: bool,
    pub is_all_or_nothing: bool,
    files: Vec<PathBuf>,
    /// What `--infer` has found in all of `files`, once they are to make one result.
    shared_evidence: OnceCell<Evidence>,
}

/// One FlowFile whose format is known, or one sheet of it.
pub struct Input<'a> {
    pub reading: &'a Reading,
    pub item: &'a Item,
    pub format: &'static Format,
    pub compression: Option<Compression>,
    /// Its name, if each sheet is read as a FlowFile.
    pub sheet: Option<String>,
    part: usize,
    sheet_scope: Option<SheetScope<'a>>,
    detected: RefCell<Detected<'a>>,
    evidence: Option<Evidence>,
}

/// The attributes of a workbook, with the name of one of its sheets.
struct SheetScope<'a> {
    workbook: &'a (dyn Scope + Sync),
    name: String,
}

impl Scope for SheetScope<'_> {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        if name == SHEET_NAME { Some(self.name.as_str().into()) } else { self.workbook.get(name) }
    }

    fn names(&self) -> Vec<&str> {
        let others = self.workbook.names().into_iter().filter(|name| *name != SHEET_NAME);
        others.chain([SHEET_NAME]).collect()
    }
}

/// A regular file that a flag names, to be read as an input is.
pub fn item_of(path: &Path) -> std::io::Result<Item> {
    let file = File::open(path)?;
    let metadata = file.metadata()?;
    let content = Content::in_file(Arc::new(file), 0, metadata.len());
    Ok(Item::of_file(path, OsStr::new("./"), content, metadata.mode()))
}

impl Reading {
    pub fn new(
        args: ReadArgs,
        assignments: Vec<Assignment>,
        common: &Common,
    ) -> anyhow::Result<Self> {
        Self::with_keys(args, assignments, Vec::new(), common)
    }

    /// `keys` are the fields whose values come packed beside each record.
    pub fn with_keys(
        args: ReadArgs,
        assignments: Vec<Assignment>,
        keys: Vec<FieldName>,
        common: &Common,
    ) -> anyhow::Result<Self> {
        let ReadArgs { source, csv, recipe: shaping, values } = args;
        let (infers, allows_empty, is_all_or_nothing) =
            (shaping.infer, shaping.allow_empty, shaping.all_or_nothing);
        let recipe =
            Recipe { keys, omits_empty: csv.omits_empty(), ..shaping.into_recipe(assignments)? };
        let (stated, is_strict) = (source.stated_format(&csv), csv.strict);
        let options = ReadOptions {
            null_strings: values.null_string.clone(),
            allows_empty,
            ..source.into_options(csv, &recipe.schema, common.max_buffer)?
        };
        Ok(Reading {
            recipe: recipe.linked(),
            clues: Clues { stated, ..Clues::default() },
            options,
            values,
            infers,
            declared: OnceCell::new(),
            is_strict,
            allows_empty,
            is_all_or_nothing,
            files: Vec::new(),
            shared_evidence: OnceCell::new(),
        })
    }

    /// For a command that mostly reads `format`. Only clear signs then make content another.
    pub fn expecting(mut self, format: &'static Format) -> Self {
        self.clues.expected = Some(format);
        self
    }

    pub fn stated_format(&self) -> Option<&'static Format> {
        self.clues.stated
    }

    /// Whether `--sheet '*'` is given.
    pub fn reads_each_sheet(&self) -> bool {
        self.options.sheet.as_deref() == Some("*")
    }

    pub fn plan(&mut self, files: Vec<PathBuf>) -> Plan {
        self.files.clone_from(&files);
        Plan::reading(files).for_expressions(|name| self.recipe.may_read(name))
    }

    /// Whether `item` is all that the command will read.
    pub fn is_only(&self, item: &Item) -> bool {
        self.files.len() <= 1 && !item.arrived_framed()
    }

    /// Gives `visit` the FlowFile, or under `--sheet '*'` each of its sheets.
    pub fn each_input(
        &self,
        item: &Item,
        visit: impl FnMut(&Input) -> stage::Result<()>,
    ) -> stage::Result<()> {
        self.each_input_from(item, Box::new(item.open()), visit)
    }

    /// As [`each_input`](Self::each_input), for a command that has opened the `content` itself.
    pub fn each_input_from<'a>(
        &'a self,
        item: &'a Item,
        content: Box<dyn crate::text::Input + 'a>,
        mut visit: impl FnMut(&Input) -> stage::Result<()>,
    ) -> stage::Result<()> {
        let name = raw_name::get(item.attributes(), "filename").map(PathBuf::from);
        let clues = Clues {
            name: name.as_deref(),
            mime_type: item.attributes().get("mime.type"),
            is_kept: item.attributes().contains("failure.reason"),
            ..self.clues
        };
        let mut detected =
            Detected::new(content, item.content(), item.opening(self.options.charset), clues)?;
        let has_sheets = self.reads_each_sheet();
        if has_sheets || self.infers {
            detected.spool()?;
        }
        let sheets = if has_sheets { detected.open(&self.options, 0)?.0.parts } else { Vec::new() };
        let (format, compression, detected) =
            (detected.format, detected.compression, detected.into());
        let mut input = Input {
            reading: self,
            item,
            format,
            compression,
            sheet: None,
            part: 0,
            sheet_scope: None,
            detected,
            evidence: None,
        };
        for part in 0..sheets.len().max(1) {
            (input.part, input.sheet, input.evidence) = (part, sheets.get(part).cloned(), None);
            input.sheet_scope =
                input.sheet.clone().map(|name| SheetScope { workbook: item.scope(), name });
            if self.infers && self.shared_evidence.get().is_none() {
                input.evidence = Some(input.gather_evidence()?);
            }
            visit(&input)?;
        }
        Ok(())
    }

    /// Has `--infer` go by all the files at once, so that a column has one type in one result.
    /// A file that cannot be read fails when its turn comes.
    pub fn share_evidence(&self, item: &Item) {
        let are_files = || self.files.len() > 1 && self.files.iter().all(|path| path.is_file());
        if !self.infers
            || self.shared_evidence.get().is_some()
            || item.arrived_framed()
            || !are_files()
        {
            return;
        }
        let all = RefCell::new(Evidence::default());
        for item in self.files.iter().filter_map(|path| item_of(path).ok()) {
            let _ = self.each_input(&item, |input| {
                input.evidence.iter().for_each(|evidence| all.borrow_mut().merge(evidence));
                Ok(())
            });
        }
        let _ = self.shared_evidence.set(all.into_inner());
    }
}

struct Inference<'a>(&'a Job<'a>);

impl Convert for Inference<'_> {
    type Extra = Evidence;
    const IS_BEFORE_JOB: bool = true;

    fn record(
        &self,
        record: Value,
        _: Spelling,
        _: &mut Vec<u8>,
        found: &mut Evidence,
    ) -> Result<(), String> {
        self.0.gather(record, found)
    }
}

impl Input<'_> {
    /// The attributes that expressions see.
    pub fn scope(&self) -> &(dyn Scope + Sync) {
        match &self.sheet_scope {
            Some(sheet) => sheet,
            None => self.item.scope(),
        }
    }

    /// Content from a pipe can be passed over only once, unless [`spool`](Self::spool) comes first.
    pub fn can_be_read_again(&self) -> bool {
        self.detected.borrow().can_be_opened_again()
    }

    pub fn spool(&self) -> stage::Result<()> {
        Ok(self.detected.borrow_mut().spool()?)
    }

    /// Starts on the records. If it `flattens`, nested records become columns.
    pub fn pass(&self, flattens: bool) -> stage::Result<Pass<'_>> {
        let reading = self.reading;
        let (head, reader) = self.detected.borrow_mut().open(&reading.options, self.part)?;
        let input = record::Input {
            spare_columns: head.spare_columns,
            has_lone_items: head.has_lone_items,
            conventions: reading
                .values
                .conventions(head.delimiter.is_some_and(|it| it.as_str() == ";")),
            evidence: self.evidence.as_ref().or(reading.shared_evidence.get()),
            flowfile: self.scope(),
            limit: reading.options.limit,
            flattens,
        };
        let job = Job::new(&reading.recipe, head.schema.as_ref(), input).map_err(Error::Failed)?;
        Ok(Pass {
            head,
            job,
            reader,
            reading,
            item: self.item,
            format: self.format,
            wants_unmatched: false,
            said: Default::default(),
        })
    }

    fn gather_evidence(&self) -> stage::Result<Evidence> {
        let (mut pass, mut evidence) = (self.pass(false)?, Evidence::default());
        let conversion = format::Conversion {
            job: &pass.job,
            convert: &Inference(&pass.job),
            wants_unmatched: false,
        };
        conversion.run(&mut *pass.reader, |found| {
            evidence.merge(&found.extra);
            Ok::<_, Error>(())
        })?;
        Ok(evidence)
    }

    /// The types that the result of `pass` should keep: those of `--schema`, else the input's own.
    pub fn declared(&self, pass: &Pass) -> Option<Schema> {
        let text = &self.reading.recipe.schema.text;
        let given = self.reading.declared.get_or_init(|| format::avro::schema_of(text).ok());
        let schema = given.clone().or_else(|| pass.own_schema());
        pass.job.with_stated_types(schema).filter(|_| !pass.job.flattens)
    }

    /// The schema that every record of the result fits in `format`, for which this reads the input.
    pub fn survey(
        &self,
        format: &Format,
        wants_unmatched: bool,
        wants_types: bool,
    ) -> stage::Result<Schema> {
        let (mut pass, mut survey) = (self.pass(format.flattens())?, Survey::default());
        let declared = self.declared(&pass);
        let projection = pass.job.projection.clone().filter(|_| !format.flattens());
        let surveyor = Surveyor {
            declared: declared.as_ref(),
            wants_only_names: format.flattens() && !wants_types,
            projection: projection.as_ref(),
            ..Surveyor::default()
        };
        pass.wants_unmatched = wants_unmatched;
        rehearse(|| {
            pass.each(&surveyor, |found| {
                survey.merge(std::mem::take(&mut found.extra.survey)).map_err(Error::Failed)
            })
        })?;
        let columns = pass.columns().filter(|_| survey.is_empty());
        Ok(columns.unwrap_or_else(|| format.schema_of(survey, declared.as_ref())))
    }
}
