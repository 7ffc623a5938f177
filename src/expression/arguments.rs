//! A call's arguments as its function sees them: evaluated only when asked for, and compiled no
//! more often than they change.

use std::any::Any;
use std::borrow::Cow;
use std::ops::Deref;
use std::sync::{Arc, Mutex, PoisonError};

use super::declaration::{Outcome, Parameter};
use super::error::EvalError;
use super::eval::Context;
use super::tree::{Call, Node};
use super::value::Value;
use crate::java::number::Number;

/// Something built from an argument's text, such as a regex.
pub(super) trait Compile: Any + Send + Sync + Sized {
    fn compile(text: &str) -> Result<Self, String>;
}

type Erased = Arc<dyn Any + Send + Sync>;
pub(super) type Compiler = fn(&str) -> Result<Erased, String>;

pub(super) fn compiler<T: Compile>(text: &str) -> Result<Erased, String> {
    Ok(Arc::new(T::compile(text)?))
}

#[derive(Clone, Debug)]
pub(super) struct Argument {
    pub node: Node,
    constant: Option<Erased>,
    /// For a computed argument, the text last compiled and what came of it.
    latest: Arc<Mutex<Option<(String, Erased)>>>,
}

impl Argument {
    pub fn new(node: Node, parameter: &Parameter) -> Result<Argument, String> {
        let text = node.as_literal().and_then(|value| value.borrowed().into_text());
        let constant = parameter.compiler.zip(text).map(|(compile, text)| compile(&text));
        Ok(Argument { constant: constant.transpose()?, latest: Arc::default(), node })
    }

    fn compile_computed<T: Compile>(&self, text: Cow<str>) -> Result<Arc<T>, String> {
        let mut latest = self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        let known = latest.as_ref().filter(|(known, _)| *known == text);
        if let Some(compiled) = known.and_then(|(_, erased)| erased.clone().downcast().ok()) {
            return Ok(compiled);
        }
        let compiled = Arc::new(T::compile(&text)?);
        *latest = Some((text.into_owned(), compiled.clone()));
        Ok(compiled)
    }
}

/// A compiled argument. A constant is borrowed, so that threads do not contend for a count.
pub(super) enum Compiled<'a, T> {
    Constant(&'a T),
    Computed(Arc<T>),
}

impl<T> Deref for Compiled<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        match self {
            Compiled::Constant(compiled) => compiled,
            Compiled::Computed(compiled) => compiled,
        }
    }
}

/// An optional argument that was left out reads as null.
#[derive(Clone, Copy)]
pub(super) struct Arguments<'a> {
    pub call: &'a Call,
    pub context: &'a Context<'a>,
}

impl<'a> Arguments<'a> {
    pub fn count(self) -> usize {
        self.call.arguments.len()
    }

    pub fn value(self, index: usize) -> Outcome<'a> {
        match self.call.arguments.get(index) {
            Some(argument) => self.context.evaluate(&argument.node),
            None => Ok(Value::Null),
        }
    }

    pub fn text(self, index: usize) -> Result<Option<Cow<'a, str>>, EvalError> {
        Ok(self.value(index)?.into_text())
    }

    pub fn number(self, index: usize) -> Result<Option<Number>, EvalError> {
        self.value(index)?.to_number()
    }

    pub fn whole(self, index: usize) -> Result<Option<i64>, EvalError> {
        Ok(self.number(index)?.map(Number::to_whole))
    }

    pub fn compiled<T: Compile>(self, index: usize) -> Result<Option<Compiled<'a, T>>, EvalError> {
        self.try_compiled(index)?.map_err(|fault| self.bad(index, &fault))
    }

    /// Keeps a failure to evaluate the argument (outer) apart from one to compile it (inner).
    pub fn try_compiled<T: Compile>(
        self,
        index: usize,
    ) -> Result<Result<Option<Compiled<'a, T>>, String>, EvalError> {
        let Some(argument) = self.call.arguments.get(index) else {
            return Ok(Ok(None));
        };
        if let Some(constant) = argument.constant.as_ref().and_then(|any| any.downcast_ref()) {
            return Ok(Ok(Some(Compiled::Constant(constant))));
        }
        let computed = self.text(index)?.map(|text| argument.compile_computed(text));
        Ok(computed.transpose().map(|compiled| compiled.map(Compiled::Computed)))
    }

    pub fn required_text(self, index: usize) -> Result<Cow<'a, str>, EvalError> {
        self.text(index)?.ok_or_else(|| self.bad(index, "it is null"))
    }

    pub fn required_whole(self, index: usize) -> Result<i64, EvalError> {
        self.whole(index)?.ok_or_else(|| self.bad(index, "it is null or not a number"))
    }

    pub fn required<T: Compile>(self, index: usize) -> Result<Compiled<'a, T>, EvalError> {
        self.compiled(index)?.ok_or_else(|| self.bad(index, "it is null"))
    }

    /// The error for an argument that cannot be used.
    pub fn bad(self, index: usize, fault: &str) -> EvalError {
        let name = self.call.function.parameter(index).name;
        EvalError::new(format_args!("bad {name}: {fault}"))
    }
}
