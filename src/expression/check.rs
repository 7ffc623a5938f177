//! What is refused before anything runs: unknown functions, wrong argument counts, impossible
//! conversions and bad constants. All of it follows from the functions' declarations.

use super::arguments::Argument;
use super::declaration::{Body, Count, Function, Kind, Quantifier};
use super::error::{ParseError, Span, nearest, quoted};
use super::tree::{Call, Chain, Node, Subject};
use super::value::Type;
use super::{eval, functions};

pub(super) fn function_named(name: &str, span: Span) -> Result<&'static Function, ParseError> {
    functions::find(name).ok_or_else(|| {
        let after_dot = name.rsplit_once('.').and_then(|(_, name)| functions::find(name));
        let advice = match (after_dot, nearest(name, functions::all().map(|f| f.name))) {
            (Some(function), _) => format!("write ':' before {}(), not '.'", function.name),
            (None, Some(near)) => format!("did you mean {near}()?"),
            (None, None) => "el-eval --functions lists them all".to_owned(),
        };
        ParseError::new(span, format!("unknown function {}; {advice}", quoted(name)))
    })
}

/// Checks the arguments of a call and compiles the constant ones.
pub(super) fn call(
    function: &'static Function,
    given: Vec<(Node, Span)>,
    span: Span,
    depth: usize,
) -> Result<Call, ParseError> {
    if !takes(function, given.len()) {
        let plural = if given.len() == 1 { "" } else { "s" };
        let (signature, count) = (function.signature(), given.len());
        let message = format!("expected {signature}, but found {count} argument{plural}");
        return Err(ParseError::new(span, message));
    }
    let mut arguments = Vec::with_capacity(given.len());
    for (index, (node, span)) in given.into_iter().enumerate() {
        let parameter = function.parameter(index);
        let argument = if !parameter.kind.accepts(node.ty()) {
            Err(format!("expected {}, but found {}", parameter.kind, node.ty().described()))
        } else if parameter.is_fixed && (node.as_literal().is_none()) {
            Err("expected a constant".to_owned())
        } else if parameter.is_fixed
            && parameter.kind == Kind::Boolean
            && node.ty() != Type::Boolean
        {
            Err("expected true or false, without quotes".to_owned())
        } else {
            Argument::new(node, parameter)
        };
        arguments.push(argument.map_err(|fault| {
            ParseError::new(
                span,
                format!("bad {} for {}(): {fault}", parameter.name, function.name),
            )
        })?);
    }
    let call = Call { function, arguments, span, depth };
    if let Some(subject) = function.dry_run_subject
        && call.arguments.iter().all(|argument| argument.node.as_literal().is_some())
    {
        eval::dry_run(&call, subject)
            .map_err(|error| ParseError::new(call.span.clone(), error.to_string()))?;
    }
    Ok(call)
}

fn takes(function: &Function, count: usize) -> bool {
    match function.parameters.get(count) {
        Some(first_missing) => first_missing.count == Count::Optional,
        None => {
            count == function.parameters.len()
                || function.parameters.last().is_some_and(|last| last.count == Count::OneOrMore)
        }
    }
}

/// Checks a call that starts a chain.
pub(super) fn opening(call: &Call) -> Result<(), ParseError> {
    let Function { name, body, .. } = call.function;
    if body.subject().is_some() && call.function.alone.is_none() {
        let message = format!("{name}() needs a subject, as in ${{filename:{name}(...)}}");
        return Err(ParseError::new(call.span.clone(), message));
    }
    Ok(())
}

/// Checks that `call` can follow `chain`.
pub(super) fn link(chain: &Chain, call: &Call) -> Result<(), ParseError> {
    let name = call.function.name;
    let message = match (call.function.body.subject(), reduction(chain)) {
        (None, _) => format!("{name}() takes no subject, so it must come first in its ${{...}}"),
        (_, Some(last)) => format!(
            "nothing may follow {}(); carry its result on with ${{literal(${{...}}):{name}(...)}}",
            last.function.name
        ),
        (Some(kind), None) if !kind.accepts(chain.ty()) => {
            format!("{name}() needs {kind} as its subject, but gets {}", chain.ty().described())
        }
        _ => return Ok(()),
    };
    Err(ParseError::new(call.span.clone(), message))
}

/// Checks that a chain over several values comes to one.
pub(super) fn ending(chain: &Chain) -> Result<(), ParseError> {
    let Subject::Call(first) = &chain.subject else {
        return Ok(());
    };
    let ending = match first.function.body {
        _ if chain.ty() == Type::Boolean && !chain.calls.is_empty() => return Ok(()),
        Body::Several(Quantifier::Any, _) => "a test such as equals()",
        Body::Several(Quantifier::All, _) if reduction(chain).is_none() => {
            "a test such as equals(), or in join() or count()"
        }
        _ => return Ok(()),
    };
    let message = format!("the calls after {}() must end in {ending}", first.function.name);
    Err(ParseError::new(chain.calls.last().unwrap_or(first).span.clone(), message))
}

fn reduction(chain: &Chain) -> Option<&Call> {
    chain.calls.last().filter(|call| matches!(call.function.body, Body::Reduce(_)))
}
