//! The parts of a parsed path. Names and literals are kept as canonical JSON, quotes included,
//! so they compare with a document's text byte for byte.

use super::functions::Function;
use crate::java::regex::Regex;

#[derive(Clone, Debug)]
pub enum Step {
    Name(String),
    /// `['a','b']` before a further step: each member in turn.
    Names(Vec<String>),
    /// A final `['a','b']`: one object of those members.
    Pick(Vec<String>),
    /// Negative ones count from the end.
    Indexes(Vec<i64>),
    Slice(Slice),
    Wildcard,
    /// `..`: the next step applies here and in every container below.
    Scan,
    Filter(Filter),
    /// The matches of another path as one array, for a function that works on them all.
    Gather(Inner),
    Call(Function, Vec<Operand>),
}

#[derive(Clone, Copy, Debug)]
pub struct Slice {
    pub from: Option<i64>,
    pub to: Option<i64>,
    pub step: i64,
}

#[derive(Clone, Debug)]
pub enum Filter {
    Any(Vec<Filter>),
    All(Vec<Filter>),
    Not(Box<Filter>),
    Exists(Inner),
    Matches(Operand, Regex),
    Compare(Operand, Operator, Operand),
}

#[derive(Clone, Debug)]
pub enum Operand {
    Literal(String),
    Path(Inner),
}

/// A path within a path.
#[derive(Clone, Debug)]
pub struct Inner {
    pub steps: Vec<Step>,
    /// If it starts from `$`, its number among those that do. Its result is then worked out once.
    pub root: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Equal,
    NotEqual,
    Identical,
    NotIdentical,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
    Contains,
    All,
    AnyOf,
    NoneOf,
    SubsetOf,
    Size,
    Empty,
}

impl Step {
    pub fn is_definite(&self) -> bool {
        match self {
            Step::Name(_) | Step::Pick(_) | Step::Gather(_) | Step::Call(..) => true,
            Step::Indexes(indexes) => indexes.len() == 1,
            _ => false,
        }
    }
}

pub fn is_definite(steps: &[Step]) -> bool {
    steps.iter().all(Step::is_definite)
}

/// Where `index` lies in an array of `length` elements.
pub fn position(index: i64, length: usize) -> Option<usize> {
    let position = if index < 0 { index + length as i64 } else { index };
    usize::try_from(position).ok().filter(|position| *position < length)
}

impl Slice {
    /// The same elements of an array of `length`, by bounds within it. Going backwards, a bound
    /// may be -1, which is before the first element.
    pub fn within(self, length: usize) -> (i64, i64) {
        let length = length as i64;
        let (low, high) = if self.step > 0 { (0, length) } else { (-1, length - 1) };
        let bound = |index: i64| if index < 0 { index + length } else { index }.clamp(low, high);
        let (start, end) = if self.step > 0 { (low, high) } else { (high, low) };
        (self.from.map_or(start, bound), self.to.map_or(end, bound))
    }

    pub fn positions(self, length: usize) -> impl Iterator<Item = usize> {
        let (from, to) = self.within(length);
        let steps = std::iter::successors(Some(from), move |at| at.checked_add(self.step));
        steps
            .take_while(move |at| if self.step > 0 { *at < to } else { *at > to })
            .map(|at| at as usize)
    }
}
