//! Following a path through a document in memory.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};

use super::compare::{Set, Side};
use super::functions::Function;
use super::tree::{Filter, Inner, Operand, Step, is_definite, position};
use super::{Path, PathError, compare};
use crate::json::cursor::over_limit;
use crate::json::document::Elements;
use crate::json::{Document, Invalid, Kind, Node};

/// A value that a path leads to.
pub enum PathMatch<'d> {
    Node(Node<'d>),
    /// Canonical JSON that is not in the document, such as a function's result.
    Made(String),
}

/// Why a walk ended early.
pub enum Stop {
    NotFound,
    Error(PathError),
    /// The sink wants no more, and knows why.
    Declined,
}

pub type Sink<'s, 'd> = &'s mut dyn FnMut(PathMatch<'d>) -> Result<(), Stop>;

pub struct Evaluator<'r> {
    root: Node<'r>,
    /// The results of the inner paths that start from the root, and their elements for lookups.
    from_root: Vec<(OnceCell<Option<String>>, OnceCell<Set>)>,
    budget: Budget,
    limit: usize,
}

/// Scans, unions and filters multiply, so a short path can ask for endless work. This allows any
/// path a few seconds, and beyond that a time in proportion to the document.
pub struct Budget(Cell<u64>);

impl Budget {
    fn for_document(length: usize) -> Self {
        Budget(Cell::new(200_000_000 + 256 * length as u64))
    }

    /// Accounts for one step that goes through so many bytes.
    pub fn spend_on(&self, bytes: usize) -> Result<(), PathError> {
        const STEP: u64 = 16;
        let left = self.0.get().checked_sub(STEP + bytes as u64 / 8).ok_or_else(|| {
            PathError::Limit(
                "the path goes over this document more times than the limit allows; \
                 use fewer scans (..) and nested filters"
                    .to_owned(),
            )
        })?;
        self.0.set(left);
        Ok(())
    }
}

impl<'r> Evaluator<'r> {
    pub fn new(path: &Path, root: Node<'r>, limit: usize) -> Self {
        let budget = Budget::for_document(root.json().len());
        Evaluator {
            root,
            from_root: (0..path.inner_roots).map(|_| Default::default()).collect(),
            budget,
            limit,
        }
    }

    /// The one value of definite steps, or else the list of their matches.
    pub fn read<'d>(
        &self,
        steps: &[Step],
        node: Node<'d>,
    ) -> Result<Option<Cow<'d, str>>, PathError> {
        if is_definite(steps) {
            let mut only = None;
            self.visit(steps, node, &mut |hit| {
                only = Some(hit.into_json());
                Ok(())
            })?;
            return Ok(only);
        }
        let mut list = String::from("[");
        let found = self.visit(steps, node, &mut |hit| {
            list.extend((list.len() > 1).then_some(','));
            Ok(self.extend(&mut list, &hit.into_json())?)
        })?;
        Ok(found.then(|| (list + "]").into()))
    }

    /// Gives each match to `sink`, and tells whether the path was found.
    pub fn visit<'d>(
        &self,
        steps: &[Step],
        node: Node<'d>,
        sink: Sink<'_, 'd>,
    ) -> Result<bool, PathError> {
        match self.walk(steps, node, true, sink) {
            Ok(()) | Err(Stop::Declined) => Ok(true),
            Err(Stop::NotFound) => Ok(false),
            Err(Stop::Error(error)) => Err(error),
        }
    }

    /// While the steps so far are `definite`, what is missing makes the path not found. Later it is
    /// skipped, and so is an index out of range at any time.
    pub fn walk<'d>(
        &self,
        steps: &[Step],
        node: Node<'d>,
        definite: bool,
        sink: Sink<'_, 'd>,
    ) -> Result<(), Stop> {
        let Some((step, rest)) = steps.split_first() else {
            self.budget.spend_on(node.json().len())?;
            return sink(PathMatch::Node(node));
        };
        self.budget.spend_on(node.cost())?;
        let missing = || if definite { Err(Stop::NotFound) } else { Ok(()) };
        let definite = definite && step.is_definite();
        let mut follow = |next| self.walk(rest, next, definite, sink);
        match (step, node.kind()) {
            (Step::Name(name), _) => self.member(node, name)?.map_or_else(missing, follow),
            (Step::Names(names), Kind::Object) => names
                .iter()
                .try_for_each(|name| self.member(node, name)?.map_or(Ok(()), &mut follow)),
            (Step::Pick(names), Kind::Object) => {
                self.walk_made(rest, self.pick(node, names)?, definite, sink)
            }
            (Step::Indexes(indexes), Kind::Array) => {
                let elements = self.elements(node)?;
                let mut positions = indexes.iter().map(|index| position(*index, elements.len()));
                positions.try_for_each(|at| at.map_or(Ok(()), |at| follow(elements.get(at))))
            }
            (Step::Slice(slice), Kind::Array) => {
                let elements = self.elements(node)?;
                slice.positions(elements.len()).try_for_each(|at| follow(elements.get(at)))
            }
            (Step::Names(_) | Step::Pick(_) | Step::Indexes(_) | Step::Slice(_), _) => missing(),
            (Step::Wildcard, _) => node.children().try_for_each(follow),
            (Step::Scan, _) => {
                self.budget.spend_on(node.json().len())?;
                node.containers().try_for_each(|container| self.scan(rest, container, sink))
            }
            (Step::Filter(filter), Kind::Object) => self.walk_if(filter, rest, node, sink),
            (Step::Filter(filter), Kind::Array) => {
                node.elements().try_for_each(|element| self.walk_if(filter, rest, element, sink))
            }
            (Step::Filter(_), kind) => missing().map_err(|_| {
                let cause = format!("a filter needs an array or object, not {}", kind.described());
                PathError::Unfit(cause).into()
            }),
            (Step::Gather(inner), _) => match self.inner(inner, node)? {
                Some(list) => self.walk_made(rest, list.into_owned(), definite, sink),
                None => missing(),
            },
            (Step::Call(Function::First | Function::Last, _), _)
                if !definite && node.json() == "[]" =>
            {
                Ok(())
            }
            (Step::Call(function, arguments), _) => match self.call(function, arguments, node)? {
                PathMatch::Node(result) => follow(result),
                PathMatch::Made(result) => self.walk_made(rest, result, definite, sink),
            },
        }
    }

    /// Follows `steps` from `node` if it passes the filter.
    pub fn walk_if<'d>(
        &self,
        filter: &Filter,
        steps: &[Step],
        node: Node<'d>,
        sink: Sink<'_, 'd>,
    ) -> Result<(), Stop> {
        self.budget.spend_on(node.cost())?;
        if self.passes(filter, node)? { self.walk(steps, node, false, sink) } else { Ok(()) }
    }

    fn walk_made(
        &self,
        steps: &[Step],
        json: String,
        definite: bool,
        sink: Sink<'_, '_>,
    ) -> Result<(), Stop> {
        self.budget.spend_on(json.len())?;
        if json.len() > self.limit {
            return Err(self.too_large().into());
        }
        if steps.is_empty() {
            return sink(PathMatch::Made(json));
        }
        let made = Document::of_canonical(&json).map_err(PathError::from)?;
        self.walk(steps, made.root(), definite, &mut |hit| {
            sink(PathMatch::Made(hit.into_json().into()))
        })
    }

    /// Applies the steps after `..` to one of the containers that it passes.
    fn scan<'d>(&self, steps: &[Step], node: Node<'d>, sink: Sink<'_, 'd>) -> Result<(), Stop> {
        match steps {
            [Step::Pick(names), ..] => {
                for name in names {
                    if self.member(node, name)?.is_none() {
                        return Ok(());
                    }
                }
                self.walk(steps, node, false, sink)
            }
            // The objects in an array are tested when the scan reaches them.
            [Step::Filter(filter), rest @ ..] if node.kind() == Kind::Array => {
                let mut others = node.elements().filter(|element| element.kind() != Kind::Object);
                others.try_for_each(|element| self.walk_if(filter, rest, element, sink))
            }
            _ => self.walk(steps, node, false, sink),
        }
    }

    /// The last member of this name.
    fn member<'d>(&self, object: Node<'d>, name: &str) -> Result<Option<Node<'d>>, PathError> {
        let (mut found, mut cost) = (None, 0);
        for (other, value) in object.members() {
            found = if other.json() == name { Some(value) } else { found };
            cost += 8 + other.cost() + value.cost();
        }
        self.budget.spend_on(cost).map(|()| found)
    }

    fn elements<'d>(&self, array: Node<'d>) -> Result<Elements<'d>, PathError> {
        let (elements, cost) = array.indexed_elements();
        self.budget.spend_on(elements.len() * 8 + cost).map(|()| elements)
    }

    fn pick(&self, object: Node<'_>, names: &[String]) -> Result<String, PathError> {
        let mut picked = String::from("{");
        for (at, name) in names.iter().enumerate() {
            if let Some(value) = self.member(object, name)?.filter(|_| !names[..at].contains(name))
            {
                picked.extend([if picked.len() > 1 { "," } else { "" }, name, ":"]);
                self.extend(&mut picked, value.json())?;
            }
        }
        Ok(picked + "}")
    }

    fn call<'d>(
        &self,
        function: &Function,
        arguments: &[Operand],
        subject: Node<'d>,
    ) -> Result<PathMatch<'d>, Stop> {
        let mut list = String::from("[");
        for argument in arguments {
            list.extend((list.len() > 1).then_some(','));
            self.extend(&mut list, &self.operand(argument, subject)?.ok_or(Stop::NotFound)?)?;
        }
        list.push(']');
        self.budget.spend_on(list.len() + subject.json().len())?;
        let arguments = Document::of_canonical(&list).map_err(PathError::from)?;
        Ok(function.apply(subject, &arguments.root().elements().collect::<Vec<_>>())?)
    }

    fn passes(&self, filter: &Filter, node: Node<'_>) -> Result<bool, PathError> {
        let first_that_is = |wanted: bool, filters: &[Filter]| {
            let mut verdicts = filters.iter().map(|filter| self.passes(filter, node));
            verdicts.find(|verdict| *verdict != Ok(!wanted)).unwrap_or(Ok(!wanted))
        };
        match filter {
            Filter::Any(filters) => first_that_is(true, filters),
            Filter::All(filters) => first_that_is(false, filters),
            Filter::Not(filter) => Ok(!self.passes(filter, node)?),
            Filter::Exists(inner) => {
                let result = lenient(self.inner(inner, node))?;
                Ok(result.is_some_and(|json| is_definite(&inner.steps) || json != "[]"))
            }
            Filter::Matches(operand, regex) => {
                let value = lenient(self.operand(operand, node))?;
                self.budget.spend_on(value.as_deref().map_or(0, str::len))?;
                compare::matches(value.as_deref(), regex)
            }
            Filter::Compare(left, operator, right) => {
                let values =
                    [lenient(self.operand(left, node))?, lenient(self.operand(right, node))?];
                let side = |at: usize, operand: &Operand| {
                    let root = if let Operand::Path(inner) = operand { inner.root } else { None };
                    Some(Side {
                        json: values[at].as_deref()?,
                        set: root.map(|it| &self.from_root[it].1),
                    })
                };
                compare::holds(side(0, left), *operator, side(1, right), &self.budget)
            }
        }
    }

    fn operand<'a>(
        &'a self,
        operand: &'a Operand,
        node: Node<'a>,
    ) -> Result<Option<Cow<'a, str>>, PathError> {
        match operand {
            Operand::Literal(json) => Ok(Some(json.into())),
            Operand::Path(inner) => self.inner(inner, node),
        }
    }

    fn inner<'a>(
        &'a self,
        inner: &Inner,
        node: Node<'a>,
    ) -> Result<Option<Cow<'a, str>>, PathError> {
        let Some(known) = inner.root.map(|number| &self.from_root[number].0) else {
            return self.read(&inner.steps, node);
        };
        if known.get().is_none() {
            let _ = known.set(self.read(&inner.steps, self.root)?.map(Cow::into_owned));
        }
        Ok(known.get().and_then(Option::as_deref).map(Cow::from))
    }

    /// Adds to a result, within the limit.
    pub fn extend(&self, result: &mut String, more: &str) -> Result<(), PathError> {
        if result.len() + more.len() > self.limit {
            return Err(self.too_large());
        }
        result.push_str(more);
        Ok(())
    }

    fn too_large(&self) -> PathError {
        PathError::Limit(over_limit("the result of the path", self.limit))
    }
}

/// In a filter, a path that does not fit one element is missing there and fails no other.
fn lenient<T>(result: Result<Option<T>, PathError>) -> Result<Option<T>, PathError> {
    match result {
        Err(PathError::Unfit(_)) => Ok(None),
        other => other,
    }
}

impl<'d> PathMatch<'d> {
    pub fn into_json(self) -> Cow<'d, str> {
        match self {
            PathMatch::Node(node) => node.json().into(),
            PathMatch::Made(json) => json.into(),
        }
    }
}

impl From<PathError> for Stop {
    fn from(error: PathError) -> Self {
        Stop::Error(error)
    }
}

/// Indexing what is known to be valid fails only by size.
impl From<Invalid> for PathError {
    fn from(invalid: Invalid) -> Self {
        PathError::Limit(invalid.cause)
    }
}
