//! The syntax tree of one expression, checked and ready to evaluate.

use super::arguments::Argument;
use super::declaration::{Body, Function, Reads};
use super::error::Span;
use super::value::{Type, Value};

#[derive(Clone, Debug)]
pub(super) enum Node {
    Literal(Value<'static>),
    /// A string with expressions in it.
    Concatenation(Vec<Node>),
    Parameter(String, Span),
    Chain(Box<Chain>),
}

/// `${subject:call():call()}`.
#[derive(Clone, Debug)]
pub(super) struct Chain {
    pub subject: Subject,
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug)]
pub(super) enum Subject {
    Attribute { name: Node, span: Span },
    Call(Call),
}

#[derive(Clone, Debug)]
pub(super) struct Call {
    pub function: &'static Function,
    pub arguments: Vec<Argument>,
    pub span: Span,
    /// How many expressions enclose the call, its own included.
    pub depth: usize,
}

impl Node {
    pub fn ty(&self) -> Type {
        match self {
            Node::Literal(value) => value.ty(),
            Node::Concatenation(_) | Node::Parameter(..) => Type::String,
            Node::Chain(chain) => chain.ty(),
        }
    }

    pub fn as_literal(&self) -> Option<&Value<'static>> {
        match self {
            Node::Literal(value) => Some(value),
            _ => None,
        }
    }

    pub fn may_read(&self, wanted: &str) -> bool {
        let chain = match self {
            Node::Literal(_) | Node::Parameter(..) => return false,
            Node::Concatenation(nodes) => return nodes.iter().any(|node| node.may_read(wanted)),
            Node::Chain(chain) => chain,
        };
        let subject_reads = match &chain.subject {
            Subject::Attribute { name: Node::Parameter(..), .. } => false,
            Subject::Attribute { name, .. } => name.may_name(wanted),
            Subject::Call(call) => call.may_read(wanted),
        };
        subject_reads || chain.calls.iter().any(|call| call.may_read(wanted))
    }

    /// Gives `visit` this node and all that are inside it.
    pub fn walk<'n>(&'n self, visit: &mut dyn FnMut(&'n Node)) {
        visit(self);
        match self {
            Node::Literal(_) | Node::Parameter(..) => {}
            Node::Concatenation(nodes) => nodes.iter().for_each(|node| node.walk(visit)),
            Node::Chain(chain) => {
                if let Subject::Attribute { name, .. } = &chain.subject {
                    name.walk(visit);
                }
                let arguments = chain.all_calls().flat_map(|call| &call.arguments);
                arguments.for_each(|argument| argument.node.walk(visit));
            }
        }
    }

    /// Whether `test` holds for any call, however deep.
    pub fn has_call(&self, test: fn(&Call) -> bool) -> bool {
        let mut is_found = false;
        self.walk(&mut |node| {
            is_found |= matches!(node, Node::Chain(chain) if chain.all_calls().any(test))
        });
        is_found
    }

    fn may_name(&self, wanted: &str) -> bool {
        self.as_literal()
            .is_none_or(|name| name.borrowed().into_text().is_some_and(|name| name == wanted))
    }
}

impl Chain {
    /// Its calls, with the one that is its subject.
    pub fn all_calls(&self) -> impl Iterator<Item = &Call> {
        let subject = if let Subject::Call(call) = &self.subject { Some(call) } else { None };
        subject.into_iter().chain(&self.calls)
    }

    /// Whether its calls run once for each of several values, as after `anyAttribute`.
    pub fn has_several_values(&self) -> bool {
        matches!(&self.subject, Subject::Call(call) if matches!(call.function.body, Body::Several(..)))
    }

    /// The type of the last call so far.
    pub fn ty(&self) -> Type {
        match (self.calls.last(), &self.subject) {
            (Some(call), _) | (None, Subject::Call(call)) => call.function.returns,
            (None, Subject::Attribute { .. }) => Type::String,
        }
    }
}

impl Call {
    /// Whether it is a test or a fallback, and so has a use for a null subject.
    pub fn expects_null(&self) -> bool {
        self.function.returns == Type::Boolean || self.is_fallback()
    }

    /// Whether it says what a missing or empty value becomes.
    pub fn is_fallback(&self) -> bool {
        matches!(self.function.name, "replaceNull" | "replaceEmpty")
    }

    /// Whether its result may depend on the order of evaluations.
    pub fn is_sequential(&self) -> bool {
        matches!(self.function.name, "nextInt" | "evaluateELString")
    }

    fn may_read(&self, wanted: &str) -> bool {
        let mut arguments = self.arguments.iter().map(|argument| &argument.node);
        match self.function.reads {
            Reads::Nothing => arguments.any(|node| node.may_read(wanted)),
            Reads::Named => arguments.any(|node| node.may_name(wanted)),
            Reads::Anything => true,
        }
    }
}
