//! Evaluation of the syntax tree, within the limits on size, nesting and work.

use std::borrow::Cow;
use std::cell::Cell;

use super::Expression;
use super::arguments::Arguments;
use super::declaration::{Body, OnNull, Outcome, Quantifier};
use super::error::{EvalError, Span, quoted};
use super::exact::{self, Fields, Found};
use super::trace::Trace;
use super::tree::{Call, Chain, Node, Subject};
use super::value::{Type, Value};
use crate::flowfile::Scope;

/// Expressions found in data can branch without end while producing nothing, so their work is
/// counted, in units of about one byte handled.
const WORK_ALLOWED: usize = 256 << 20;
const WORK_PER_CALL: usize = 1 << 10;
const WORK_PER_COMPILATION: usize = 16 << 10;

pub(super) struct Context<'a> {
    pub scope: &'a dyn Scope,
    /// The same scope, if it is a record.
    pub fields: Option<&'a dyn Fields>,
    /// The most bytes that a value may have.
    pub limit: usize,
    /// Set while an expression that came from data is evaluated: the work it may still do. Such
    /// an expression cannot see the environment.
    work_left: Option<&'a Cell<usize>>,
    pub trace: Option<&'a Trace>,
    /// A name that is not set is an error, and not null.
    pub requires_names: Cell<bool>,
}

impl<'a> Context<'a> {
    pub fn new(scope: &'a dyn Scope, limit: usize) -> Context<'a> {
        let requires_names = Cell::new(false);
        Context { scope, fields: None, limit, work_left: None, trace: None, requires_names }
    }

    /// One in which a name that is not set is an error.
    pub fn requiring_names(scope: &'a dyn Scope, limit: usize) -> Context<'a> {
        Context { requires_names: Cell::new(true), ..Context::new(scope, limit) }
    }

    #[inline]
    pub fn of_record(fields: &'a dyn Fields, limit: usize) -> Context<'a> {
        Context { fields: Some(fields), ..Context::new(fields, limit) }
    }

    pub fn evaluate(&'a self, node: &'a Node) -> Outcome<'a> {
        match node {
            Node::Literal(value) => Ok(value.borrowed()),
            Node::Chain(chain) => self.chain(chain),
            Node::Parameter(name, span) => self.step(span, || Ok(self.environment(name).into())),
            Node::Concatenation(nodes) => self.concatenate(nodes),
        }
    }

    /// The value of a property, attribute or environment variable.
    pub fn look_up(&self, name: &str) -> Value<'a> {
        match self.fields.map_or(Found::Nothing, |fields| fields.field(name)) {
            Found::Nothing => self.scope.get(name).or_else(|| self.environment(name)).into(),
            Found::Text(text) | Found::Number(text) => text.into(),
            Found::Null | Found::Several(_) => Value::Null,
        }
    }

    /// Refuses a value of `bytes` if that is over the limit. Call it before building a large one.
    pub fn admit(&self, bytes: usize) -> Result<(), EvalError> {
        if bytes > self.limit {
            return Err(EvalError::new(format_args!(
                "the result is over the limit of {} bytes; --max-buffer sets another",
                self.limit
            )));
        }
        Ok(())
    }

    /// Evaluates a template that came from data, inside `depth` other expressions.
    pub fn evaluate_data(&self, source: &str, depth: usize) -> Result<String, EvalError> {
        let allowance = Cell::new(WORK_ALLOWED.max(self.limit.saturating_mul(4)));
        let inner = Context {
            work_left: self.work_left.or(Some(&allowance)),
            fields: self.fields,
            ..Context::new(self.scope, self.limit)
        };
        inner.spend(WORK_PER_COMPILATION + source.len())?;
        // The syntax tree is many times the size of its text, so it is paid for beforehand.
        inner.spend(source.matches(['$', '#', '(', ',']).count() * WORK_PER_CALL / 4)?;
        let expression = Expression::compile_nested(source, depth).map_err(|error| {
            EvalError::new(format_args!("cannot evaluate {}: {}", quoted(source), error.message))
        })?;
        let mut result = String::new();
        expression.write_in(&inner, &mut result)?;
        Ok(result)
    }

    fn spend(&self, work: usize) -> Result<(), EvalError> {
        if let Some(left) = self.work_left {
            left.set(left.get().checked_sub(work).ok_or_else(|| {
                EvalError::new("the expressions in the data take more work than the limit allows")
                    .in_function("evaluateELString")
            })?);
        }
        Ok(())
    }

    fn environment(&self, name: &str) -> Option<Cow<'a, str>> {
        if self.work_left.is_some() {
            return None;
        }
        let value = std::env::var_os(name)?;
        Some(Cow::Owned(value.to_string_lossy().into_owned()))
    }

    fn concatenate(&'a self, nodes: &'a [Node]) -> Outcome<'a> {
        // A string that is one expression and nothing else passes on that expression's null.
        if let [only] = nodes {
            return Ok(self.evaluate(only)?.into_text().into());
        }
        let mut text = String::new();
        for node in nodes {
            self.evaluate(node)?.write(&mut text);
            self.admit(text.len())?;
        }
        Ok(text.into())
    }

    fn chain(&'a self, chain: &'a Chain) -> Outcome<'a> {
        let guard = || {
            chain.calls.iter().rposition(Call::expects_null).filter(|_| !chain.has_several_values())
        };
        let Some(at) = self.requires_names.get().then(guard).flatten() else {
            return self.calls_of(chain, &chain.calls);
        };
        // Up to a test or a fallback, null is foreseen. A fallback itself must have a value.
        let is_test = chain.calls[at].function.returns == Type::Boolean;
        let (foreseen, rest) = chain.calls.split_at(at + usize::from(is_test));
        self.requires_names.set(false);
        let value = self.calls_of(chain, foreseen);
        self.requires_names.set(true);
        self.calls(rest, value?)
    }

    fn calls_of(&'a self, chain: &'a Chain, calls: &'a [Call]) -> Outcome<'a> {
        if let (Some(fields), Some(name)) = (self.fields, chain.name())
            && let found @ (Found::Null | Found::Text(_) | Found::Number(_) | Found::Several(_)) =
                fields.field(name)
        {
            return self.calls_on_field(fields, found, calls);
        }
        let subject = match &chain.subject {
            Subject::Attribute { name, span } => self.step(span, || self.attribute(name))?,
            Subject::Call(call) if chain.has_several_values() => {
                return self.each_value(call, calls);
            }
            Subject::Call(call) => self.call(call, None)?,
        };
        self.calls(calls, subject)
    }

    /// A test of a field with several values holds if it does for any.
    #[inline]
    fn calls_on_field(
        &'a self,
        fields: &'a dyn Fields,
        found: Found<'a>,
        calls: &'a [Call],
    ) -> Outcome<'a> {
        let run = |found: Found<'a>, calls: &'a [Call]| {
            if calls.first().is_some_and(|call| exact::is_same_number(fields, &found, call)) {
                return self.calls(&calls[1..], true.into());
            }
            let is_number = calls.first().is_some_and(exact::takes_numbers);
            self.calls(calls, exact::value_of(fields, found, is_number)?)
        };
        let is_test = |call: &Call| call.function.returns == Type::Boolean;
        match found {
            Found::Several(values) if let Some(test) = calls.iter().position(is_test) => {
                let mut holds = false;
                for value in values {
                    holds = holds || run(value, &calls[..=test])?.to_boolean() == Some(true);
                }
                self.calls(&calls[test + 1..], holds.into())
            }
            one => run(one, calls),
        }
    }

    fn attribute(&'a self, name: &'a Node) -> Outcome<'a> {
        let look_up = |name: &str| match self.look_up(name) {
            Value::Null if self.requires_names.get() => {
                Err(EvalError::unset_name(name, &self.scope.names()))
            }
            value => Ok(value),
        };
        match name {
            Node::Literal(Value::Text(name)) => look_up(name),
            // A parameter is the subject itself, and not the name of one.
            Node::Parameter(parameter, _) => Ok(self.environment(parameter).into()),
            _ => self.evaluate(name)?.into_text().map_or(Ok(Value::Null), |name| look_up(&name)),
        }
    }

    /// Does the work that is written at `span`, noting its result if steps are being traced.
    fn step<'v>(&self, span: &Span, work: impl FnOnce() -> Outcome<'v>) -> Outcome<'v> {
        match self.trace {
            None => work(),
            Some(trace) => trace.record(span, work),
        }
    }

    fn calls(&'a self, calls: &'a [Call], subject: Value<'a>) -> Outcome<'a> {
        calls.iter().try_fold(subject, |value, call| self.call(call, Some(value)))
    }

    /// Runs `calls` on each value of a multi-value subject, or on null if it has none.
    fn each_value(&'a self, source: &'a Call, calls: &'a [Call]) -> Outcome<'a> {
        let (Body::Several(quantifier, values), Some((last, leading))) =
            (source.function.body, calls.split_last())
        else {
            return Ok(Value::Null);
        };
        let mut total = Value::Null;
        let mut visit = |value: Value| {
            self.spend(WORK_PER_CALL)?;
            let value = self.calls(leading, self.step(&source.span, || Ok(value))?)?;
            if let Body::Reduce(fold) = last.function.body {
                let so_far = std::mem::replace(&mut total, Value::Null);
                total = self
                    .step(&last.span, || fold(so_far, value, self.arguments(last)))
                    .map_err(|error| error.in_function(last.function.name))?;
                return Ok(true);
            }
            let holds = self.call(last, Some(value))?.to_boolean() == Some(true);
            total = Value::Boolean(holds);
            Ok(holds == (quantifier == Quantifier::All))
        };
        let mut is_empty = true;
        values(self.arguments(source), &mut |value| {
            is_empty = false;
            visit(value)
        })
        .map_err(|error| error.in_function(source.function.name))?;
        if is_empty {
            visit(Value::Null)?;
        }
        Ok(total)
    }

    fn call(&'a self, call: &'a Call, subject: Option<Value<'a>>) -> Outcome<'a> {
        let within_limits = |value: Value<'a>| {
            let bytes = if let Value::Text(text) = &value { text.len() } else { 0 };
            self.admit(bytes)?;
            self.spend(WORK_PER_CALL + bytes)?;
            Ok(value)
        };
        self.step(&call.span, || apply(self.arguments(call), subject).and_then(within_limits))
            .map_err(|error| error.in_function(call.function.name))
    }

    fn arguments(&'a self, call: &'a Call) -> Arguments<'a> {
        Arguments { call, context: self }
    }
}

/// Converts the subject, if there is one, to what the function takes, and runs the function.
fn apply<'a>(arguments: Arguments<'a>, subject: Option<Value<'a>>) -> Outcome<'a> {
    let function = arguments.call.function;
    let subject = match (arguments.context.fields, subject) {
        (Some(fields), Some(subject)) => match exact::apply(fields, subject, arguments) {
            Ok(outcome) => return outcome,
            Err(subject) if matches!(function.body, Body::Number(_)) => {
                Some(exact::number(fields, &subject)?.map_or(Value::Null, Value::Exact))
            }
            Err(subject) => Some(subject),
        },
        (_, subject) => subject,
    };
    let outcome = match (function.body, subject) {
        (Body::Source(body), _) => Some(body(arguments)),
        (Body::Several(..), _) | (_, None) => function.alone.map(|body| body(arguments)),
        (Body::Raw(_, body), Some(subject)) => Some(body(subject, arguments)),
        (Body::Reduce(fold), Some(subject)) => Some(fold(Value::Null, subject, arguments)),
        (Body::Text(body), Some(subject)) => subject.into_text().map(|text| body(text, arguments)),
        (Body::Number(body), Some(subject)) => {
            subject.to_number()?.map(|number| body(number, arguments))
        }
        (Body::Date(body), Some(subject)) => subject.to_date()?.map(|date| body(date, arguments)),
        (Body::Instant(body), Some(subject)) => {
            subject.to_instant()?.map(|instant| body(instant, arguments))
        }
    };
    outcome.unwrap_or_else(|| match function.on_null {
        OnNull::Null => Ok(Value::Null),
        OnNull::Empty => Ok(Value::EMPTY),
        OnNull::False => Ok(false.into()),
        OnNull::Whole(whole) => Ok(whole.into()),
        OnNull::Fails => Err(EvalError::null_subject()),
    })
}

/// Tries a call whose arguments are all constants.
pub(super) fn dry_run(call: &Call, subject: &str) -> Result<(), EvalError> {
    struct Nothing;
    impl Scope for Nothing {
        fn get(&self, _: &str) -> Option<Cow<'_, str>> {
            None
        }
        fn names(&self) -> Vec<&str> {
            Vec::new()
        }
    }
    let context = Context::new(&Nothing, usize::MAX);
    context.call(call, Some(Cow::Borrowed(subject).into())).map(drop)
}
