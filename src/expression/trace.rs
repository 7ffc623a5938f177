//! The record of an evaluation, step by step, that `el-eval --explain` shows.

use std::cell::{Cell, RefCell};

use super::declaration::Outcome;
use super::error::{Span, quoted, shortened};
use super::value::Value;

/// A subject with many values repeats its chain, and nobody reads more steps than this.
const MOST_STEPS: usize = 1000;

/// One look-up or call. The steps of its arguments follow it, one level deeper.
pub(crate) struct Step {
    pub depth: usize,
    /// As written, on one line.
    pub code: String,
    /// The type and the value, unless the step failed.
    pub result: Option<(String, String)>,
}

pub(super) struct Trace {
    source: String,
    steps: RefCell<Vec<Step>>,
    depth: Cell<usize>,
}

impl Trace {
    pub fn new(source: &str) -> Trace {
        Trace { source: source.to_owned(), steps: RefCell::default(), depth: Cell::new(0) }
    }

    pub fn record<'v>(&self, span: &Span, work: impl FnOnce() -> Outcome<'v>) -> Outcome<'v> {
        let (index, depth) = (self.steps.borrow().len(), self.depth.get());
        if index >= MOST_STEPS {
            if index == MOST_STEPS {
                let result = Some((String::new(), "further steps are not shown".to_owned()));
                self.steps.borrow_mut().push(Step { depth, code: "...".to_owned(), result });
            }
            return work();
        }
        let lines: Vec<_> = self.source[span.clone()].lines().map(str::trim).collect();
        let code = shortened(&lines.join(" "));
        self.steps.borrow_mut().push(Step { depth, code, result: None });
        self.depth.set(depth + 1);
        let outcome = work();
        self.depth.set(depth);
        self.steps.borrow_mut()[index].result = outcome.as_ref().ok().map(describe);
        outcome
    }

    pub fn into_steps(self) -> Vec<Step> {
        self.steps.into_inner()
    }
}

fn describe(value: &Value) -> (String, String) {
    let shown = match value {
        Value::Null => return ("null".to_owned(), String::new()),
        Value::Text(text) => quoted(text),
        other => other.borrowed().into_text().unwrap_or_default().into_owned(),
    };
    (format!("{:?}", value.ty()), shown)
}
