//! Where a document goes.

use anyhow::{Context, anyhow, ensure};

use super::args::Args;
use super::destination::Destination;
use super::fields::{self, DocumentScope};
use super::lookups::Address;
use crate::cli::Report;
use crate::elastic::{Action, Op, Target, check_index_name};
use crate::expression::Expression;
use crate::stage::Item;
use crate::tools::shared::unset;

/// In the order of [`parts`].
const FLAGS: [&str; 4] = ["--index", "--type", "--pipeline", "--routing"];

/// So many targets keep their checks and their actions.
const MOST_KNOWN: usize = 32;

pub struct Targets {
    expressions: [Expression; 4],
    op: Op,
    has_ids: bool,
    evaluated: Target,
    known: Vec<(Target, Action)>,
    /// Which of them the last document has.
    current: usize,
    has_noted_type: bool,
}

/// Why a document has nowhere to go.
pub enum Fault {
    /// An expression has failed.
    Value(String),
    IndexName(String),
    Outage(anyhow::Error),
}

fn parts(target: &mut Target) -> [&mut String; 4] {
    [&mut target.index, &mut target.doc_type, &mut target.pipeline, &mut target.routing]
}

/// Most fields are empty, and `==` on strings with no allocation is slow under AVX-512.
fn is_same(one: &mut Target, other: &mut Target) -> bool {
    let mut pairs = parts(one).into_iter().zip(parts(other));
    pairs.all(|(one, other)| one.is_empty() && other.is_empty() || one == other)
}

/// Why a name in `expression` may have no value, as words to add to a message.
fn advice(expression: &Expression, item: &Item) -> &'static str {
    let is_from_a_file =
        ["index_type", "filename", "path"].iter().any(|it| expression.may_read(it));
    match (is_from_a_file, item.arrived_framed()) {
        (true, true) => {
            "; check the attribute's name, and that the first stage has -F or is getfile"
        }
        (true, false) => unset::PLAIN_INPUT,
        (false, _) => "",
    }
}

impl Targets {
    pub fn new(args: &Args) -> anyhow::Result<Self> {
        let compile = |at: usize, source: Option<&String>| {
            Expression::of_flag(source.map_or("", String::as_str)).context(FLAGS[at])
        };
        let expressions = [
            compile(0, Some(&args.index))?,
            compile(1, args.doc_type.as_ref())?,
            compile(2, args.pipeline.as_ref())?,
            compile(3, args.routing.as_ref())?,
        ];
        if let Some(index) = expressions[0].as_constant() {
            ensure!(
                !index.is_empty(),
                "--index is empty; an expression needs single quotes, or the shell expands it"
            );
            check_index_name(index).map_err(|fault| anyhow!(fault))?;
        }
        Ok(Targets {
            expressions,
            op: args.op,
            has_ids: !args.auto_id,
            evaluated: Target::default(),
            known: Vec::new(),
            current: 0,
            has_noted_type: false,
        })
    }

    pub fn has_one_index(&self) -> bool {
        self.expressions[0].as_constant().is_some()
    }

    pub fn may_read(&self, name: &str) -> bool {
        self.expressions.iter().any(|expression| fields::reads(expression, name))
    }

    /// Those that may read fields, and in which a name must be set.
    pub fn addresses(&self) -> [&Expression; 2] {
        [&self.expressions[0], &self.expressions[3]]
    }

    /// For the document that was last aimed.
    #[inline]
    pub fn action(&self) -> &Action {
        &self.known[self.current].1
    }

    /// Evaluates the target of a document, apart from any `address` that it has already.
    /// `own_routing` is its `_routing`, which `--routing` overrules.
    pub fn evaluate(
        &mut self,
        item: &Item,
        scope: &DocumentScope,
        address: Option<Address>,
        own_routing: Option<String>,
        limit: usize,
    ) -> Result<(), Fault> {
        let settings = self.expressions.iter().zip(FLAGS);
        for ((expression, flag), value) in settings.zip(parts(&mut self.evaluated)) {
            if !self.known.is_empty() && expression.as_constant().is_some() {
                continue;
            }
            value.clear();
            let written = match (flag, address) {
                ("--index", Some([known, _])) | ("--routing", Some([_, known])) => {
                    value.push_str(known);
                    continue;
                }
                ("--index" | "--routing", None) => expression.write_required(scope, limit, value),
                _ => expression.write(&DocumentScope { values: &[], ..*scope }, limit, value),
            };
            let advice = || advice(expression, item);
            written.map_err(|error| Fault::Value(format!("{flag}: {error}{}", advice())))?;
        }
        if self.expressions[3].source().is_empty() {
            self.evaluated.routing = own_routing.unwrap_or_default();
        }
        Ok(())
    }

    /// Readies the target that was last evaluated.
    pub fn aim(
        &mut self,
        item: &Item,
        destination: &mut dyn Destination,
        report: &mut Report,
    ) -> Result<(), Fault> {
        let found = self.known.iter_mut().position(|(it, _)| is_same(it, &mut self.evaluated));
        if found.is_none() {
            let action = self.prepare(item, destination, report)?;
            if self.known.len() == MOST_KNOWN {
                self.known.clear();
            }
            self.known.push((self.evaluated.clone(), action));
        }
        self.current = found.unwrap_or(self.known.len() - 1);
        Ok(())
    }

    fn prepare(
        &mut self,
        item: &Item,
        destination: &mut dyn Destination,
        report: &mut Report,
    ) -> Result<Action, Fault> {
        let (target, index) = (&self.evaluated, &self.expressions[0]);
        if target.index.is_empty() {
            let (source, advice) = (index.source(), advice(index, item));
            return Err(Fault::Value(format!("--index '{source}' comes out empty{advice}")));
        }
        check_index_name(&target.index).map_err(Fault::IndexName)?;
        let dialect = destination.prepare(target, report).map_err(Fault::Outage)?;
        if !dialect.may_have_types() && !target.doc_type.is_empty() && !self.has_noted_type {
            self.has_noted_type = true;
            report.say("--type is dropped: only Elasticsearch 5 and 6 have types");
        }
        Ok(Action::new(self.op, target, dialect, self.has_ids))
    }
}
