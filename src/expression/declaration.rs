//! The form in which each function is declared, once. The checks, the listing, the reference
//! page and the example tests all read these declarations.

use std::borrow::Cow;
use std::fmt;

use super::arguments::{Arguments, Compile, Compiler, compiler};
use super::error::EvalError;
use super::value::{Type, Value};
use crate::java::date::Instant;
use crate::java::number::Number;

pub(super) type Outcome<'a> = Result<Value<'a>, EvalError>;
type Source = for<'a> fn(Arguments<'a>) -> Outcome<'a>;

/// Functions that are documented together.
pub(crate) struct Family {
    pub title: &'static str,
    pub functions: &'static [Function],
}

#[derive(Debug)]
pub(crate) struct Function {
    pub name: &'static str,
    /// Its first sentence stands alone in listings. Backquotes mark code.
    pub summary: &'static str,
    pub examples: &'static [Example],
    /// The same input may give another result, so an example shows only what one looks like.
    pub varies: bool,
    pub(super) parameters: &'static [Parameter],
    pub(super) returns: Type,
    pub(super) body: Body,
    /// A second body, for when a function that takes a subject starts the chain.
    pub(super) alone: Option<Source>,
    pub(super) on_null: OnNull,
    pub(super) reads: Reads,
    /// A subject on which a call with constant arguments is tried when it is compiled, so that
    /// arguments that can never work are refused before any input is read.
    pub(super) dry_run_subject: Option<&'static str>,
}

/// The attributes, a `NAME=VALUE` on each line; the expression; and its result.
pub(crate) type Example = (&'static str, &'static str, &'static str);

/// The code of a function, by what its subject is converted to.
#[derive(Clone, Copy, Debug)]
pub(super) enum Body {
    /// Gets the subject as it is, null included, provided that its type fits.
    Raw(Kind, for<'a> fn(Value<'a>, Arguments<'a>) -> Outcome<'a>),
    Text(for<'a> fn(Cow<'a, str>, Arguments<'a>) -> Outcome<'a>),
    Number(for<'a> fn(Number, Arguments<'a>) -> Outcome<'a>),
    Date(for<'a> fn(Instant, Arguments<'a>) -> Outcome<'a>),
    Instant(for<'a> fn(Instant, Arguments<'a>) -> Outcome<'a>),
    /// Starts a chain.
    Source(Source),
    /// Starts a chain that runs once for each value that it passes to the visitor.
    Several(Quantifier, for<'a> fn(Arguments<'a>, Visitor) -> Result<(), EvalError>),
    /// Ends a chain: folds one more value into the total, which starts as null.
    Reduce(for<'a> fn(Value<'static>, Value<'a>, Arguments<'a>) -> Outcome<'static>),
}

/// Takes one value and says whether it wants more.
pub(super) type Visitor<'v> = &'v mut dyn FnMut(Value) -> Result<bool, EvalError>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Quantifier {
    Any,
    All,
}

/// The result for a subject that is null once converted, in which case the body does not run.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum OnNull {
    Null,
    Empty,
    False,
    Whole(i64),
    Fails,
}

/// The attributes that a function looks up by itself.
#[derive(Clone, Copy, Debug)]
pub(super) enum Reads {
    Nothing,
    /// Those that its arguments name.
    Named,
    Anything,
}

/// The types that a subject or argument may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    Any,
    Boolean,
    /// Also what dates are made from.
    Number,
    Decimal,
    Instant,
    JsonScalar,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub count: Count,
    /// The argument must be a constant.
    pub is_fixed: bool,
    pub compiler: Option<Compiler>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Count {
    One,
    /// The arguments may stop before this one.
    Optional,
    OneOrMore,
}

pub(super) const fn function(name: &'static str, returns: Type, body: Body) -> Function {
    Function {
        name,
        summary: "",
        examples: &[],
        varies: false,
        parameters: &[],
        returns,
        body,
        alone: None,
        on_null: OnNull::Null,
        reads: Reads::Nothing,
        dry_run_subject: None,
    }
}

impl Function {
    pub(super) const fn takes(self, parameters: &'static [Parameter]) -> Function {
        Function { parameters, ..self }
    }

    pub(super) const fn on_null(self, on_null: OnNull) -> Function {
        Function { on_null, ..self }
    }

    pub(super) const fn reads(self, reads: Reads) -> Function {
        Function { reads, ..self }
    }

    pub(super) const fn or_alone(mut self, body: Source) -> Function {
        self.alone = Some(body);
        self
    }

    pub(super) const fn dry_run_on(mut self, subject: &'static str) -> Function {
        self.dry_run_subject = Some(subject);
        self
    }

    pub(super) const fn varies(mut self) -> Function {
        self.varies = true;
        self
    }

    pub(super) const fn summary(self, summary: &'static str) -> Function {
        Function { summary, ..self }
    }

    pub(super) const fn examples(self, examples: &'static [Example]) -> Function {
        Function { examples, ..self }
    }

    /// The parameter that the argument at `index` stands for, given a valid number of them.
    pub(super) fn parameter(&self, index: usize) -> &Parameter {
        &self.parameters[index.min(self.parameters.len() - 1)]
    }

    /// The name of the result's type.
    pub fn result_type(&self) -> String {
        format!("{:?}", self.returns)
    }

    /// Whether the function comes first in its expression, with no subject.
    pub fn starts_chain(&self) -> bool {
        self.body.subject().is_none()
    }

    /// Such as `substring(from[, to])`.
    pub fn signature(&self) -> String {
        let mut list = String::new();
        let mut closers = String::new();
        for (index, parameter) in self.parameters.iter().enumerate() {
            if parameter.count == Count::Optional {
                list.push('[');
                closers.push(']');
            }
            list += if index == 0 { "" } else { ", " };
            list += parameter.name;
            if parameter.count == Count::OneOrMore {
                list += ", ...";
            }
        }
        format!("{}({list}{closers})", self.name)
    }
}

impl Body {
    /// What the subject must be, if the function takes one.
    pub fn subject(self) -> Option<Kind> {
        match self {
            Body::Raw(kind, _) => Some(kind),
            Body::Text(_) | Body::Reduce(_) => Some(Kind::Any),
            Body::Number(_) | Body::Date(_) | Body::Instant(_) => Some(Kind::Number),
            Body::Source(_) | Body::Several(..) => None,
        }
    }
}

impl Kind {
    pub fn accepts(self, ty: Type) -> bool {
        match self {
            Kind::Any => true,
            Kind::Boolean => matches!(ty, Type::String | Type::Boolean),
            Kind::Number => ty != Type::Boolean,
            Kind::Decimal => !matches!(ty, Type::Boolean | Type::Instant),
            Kind::Instant => ty == Type::Instant,
            Kind::JsonScalar => !matches!(ty, Type::Date | Type::Instant),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Kind::Any => "any value",
            Kind::Boolean => "a Boolean or text",
            Kind::Number => "a number, a date or text",
            Kind::Decimal => "a number, a Date or text",
            Kind::Instant => "an Instant, as from toInstant(),",
            Kind::JsonScalar => "text, a number or a Boolean",
        })
    }
}

pub(super) const fn parameter(name: &'static str, kind: Kind) -> Parameter {
    Parameter { name, kind, count: Count::One, is_fixed: false, compiler: None }
}

pub(super) const fn text(name: &'static str) -> Parameter {
    parameter(name, Kind::Any)
}

pub(super) const fn number(name: &'static str) -> Parameter {
    parameter(name, Kind::Number)
}

pub(super) const fn boolean(name: &'static str) -> Parameter {
    parameter(name, Kind::Boolean)
}

/// Text that is turned into a `T`: once if it is constant, otherwise whenever it changes.
pub(super) const fn compiled<T: Compile>(name: &'static str) -> Parameter {
    let mut parameter = text(name);
    parameter.compiler = Some(compiler::<T>);
    parameter
}

impl Parameter {
    pub const fn optional(mut self) -> Parameter {
        self.count = Count::Optional;
        self
    }

    pub const fn one_or_more(mut self) -> Parameter {
        self.count = Count::OneOrMore;
        self
    }

    pub const fn fixed(mut self) -> Parameter {
        self.is_fixed = true;
        self
    }
}
