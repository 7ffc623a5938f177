//! The functions that may end a path.

use super::PathError;
use super::evaluate::PathMatch;
use super::tree::position;
use crate::java::number::Number;
use crate::json::string::quote;
use crate::json::{Kind, Node};

#[derive(Clone, Debug)]
pub enum Function {
    Length,
    Keys,
    First,
    Last,
    Index,
    Concat,
    Append,
    Aggregate(fn(&[f64]) -> f64),
    /// With the message that says so.
    Unknown(String),
}

const FUNCTIONS: [(&str, Function); 13] = [
    ("length", Function::Length),
    ("size", Function::Length),
    ("keys", Function::Keys),
    ("first", Function::First),
    ("last", Function::Last),
    ("index", Function::Index),
    ("concat", Function::Concat),
    ("append", Function::Append),
    ("min", Function::Aggregate(|all| all.iter().copied().fold(f64::INFINITY, f64::min))),
    ("max", Function::Aggregate(|all| all.iter().copied().fold(f64::NEG_INFINITY, f64::max))),
    ("sum", Function::Aggregate(|all| all.iter().sum())),
    ("avg", Function::Aggregate(|all| all.iter().sum::<f64>() / all.len() as f64)),
    ("stddev", Function::Aggregate(standard_deviation)),
];

impl Function {
    pub fn named(name: &str) -> Function {
        FUNCTIONS.into_iter().find(|(known, _)| *known == name).map_or_else(
            || {
                let known = FUNCTIONS.map(|(known, _)| known).join(", ");
                Function::Unknown(format!("there is no function {name}(); there are {known}"))
            },
            |(_, function)| function,
        )
    }

    pub fn apply<'d>(
        &self,
        subject: Node<'d>,
        arguments: &[Node],
    ) -> Result<PathMatch<'d>, PathError> {
        let made = match (self, subject.kind()) {
            (Function::Length, Kind::Array | Kind::Object) => {
                subject.children().count().to_string()
            }
            (Function::Keys, Kind::Object) => list(subject.members().map(|(name, _)| name.json())),
            (Function::Length | Function::Keys, _) => "null".to_owned(),
            (Function::First, _) => return element(subject, 0),
            (Function::Last, _) => return element(subject, -1),
            (Function::Index, _) => {
                let index = numbers(spread(arguments)).next();
                let index = index.ok_or_else(|| unfit("index() needs a number, as in index(0)"))?;
                return element(subject, index as i64);
            }
            (Function::Concat, _) => {
                let strings = subject.elements().filter(|element| element.kind() == Kind::String);
                quote(&strings.chain(spread(arguments)).map(Node::bare).collect::<String>())
            }
            (Function::Append, Kind::Array) => {
                let elements = subject.elements().map(Node::json);
                list(elements.chain(arguments.iter().map(|argument| argument.json())))
            }
            (Function::Append, _) => return Ok(PathMatch::Node(subject)),
            (Function::Aggregate(combine), _) => {
                let all = numbers(subject.elements()).chain(numbers(spread(arguments)));
                aggregate(&all.collect::<Vec<_>>(), *combine)?
            }
            (Function::Unknown(cause), _) => return Err(unfit(cause)),
        };
        Ok(PathMatch::Made(made))
    }
}

fn unfit(cause: &str) -> PathError {
    PathError::Unfit(cause.to_owned())
}

fn list<'a>(elements: impl Iterator<Item = &'a str>) -> String {
    format!("[{}]", elements.collect::<Vec<_>>().join(","))
}

fn element(array: Node<'_>, index: i64) -> Result<PathMatch<'_>, PathError> {
    let position = position(index, array.elements().count());
    let element = position.and_then(|position| array.elements().nth(position));
    element.map(PathMatch::Node).ok_or_else(|| {
        PathError::Unfit(format!(
            "the function finds no such element in {}",
            array.kind().described()
        ))
    })
}

/// The arguments, with each array among them replaced by its elements.
fn spread<'a>(arguments: &[Node<'a>]) -> impl Iterator<Item = Node<'a>> {
    arguments.iter().flat_map(|argument| {
        argument.elements().chain((argument.kind() != Kind::Array).then_some(*argument))
    })
}

fn numbers<'a>(values: impl Iterator<Item = Node<'a>>) -> impl Iterator<Item = f64> {
    values.filter_map(|value| value.json().parse().ok())
}

fn aggregate(numbers: &[f64], combine: fn(&[f64]) -> f64) -> Result<String, PathError> {
    if numbers.is_empty() {
        return Err(unfit(
            "the function finds no array of numbers; for the matches of a path, \
             give it that path, as in $.sum($.lines[*].qty)",
        ));
    }
    match combine(numbers) {
        result if result.is_finite() => Ok(Number::Decimal(result).to_string()),
        _ => Err(unfit("the function's result is too large for a number")),
    }
}

/// Of the population, by Jayway's formula so that the last digits agree.
fn standard_deviation(numbers: &[f64]) -> f64 {
    let (count, sum) = (numbers.len() as f64, numbers.iter().sum::<f64>());
    let squares: f64 = numbers.iter().map(|number| number * number).sum();
    let variance = squares / count - sum * sum / count / count;
    if variance < 0.0 { 0.0 } else { variance.sqrt() }
}
