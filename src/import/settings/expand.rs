//! Turns a property's value into a word, with shell variables for its parameters and variables.
//!
//! The shell expands them where they stand alone. Inside an expression, and for a secret, the
//! command reads them from its environment instead.

use super::{Settings, parameter_for};
use crate::expression::Expression;
use crate::import::declaration::Syntax;
use crate::import::flow::{Component, Flow, Secret};
use crate::import::references::{self, ParameterReference, Subject};
use crate::import::secrets;
use crate::import::variables::{self, COUNTER_VARIABLE, Value, Variables};
use crate::import::word::{Piece, Word};

/// A variable of the script.
struct Variable {
    name: String,
    is_secret: bool,
}

fn define(
    flow: &Flow,
    variables: &mut Variables,
    what: &str,
    name: &str,
    value: Option<&str>,
    is_sensitive: bool,
) -> Variable {
    let is_secret = is_sensitive
        || flow.used_as_secrets.contains(name)
        || crate::text::is_secret_name(name)
        || value.is_some_and(|it| !flow.services.contains_key(it) && secrets::is_in(it));
    let value = match value {
        _ if is_secret => Value::Required(format!("the secret {what} '{name}'")),
        Some(value) => Value::Default(value.into()),
        None => Value::Required(format!("the {what} '{name}', which has no value in the flow")),
    };
    Variable { name: variables.define(&variables::name_for(name), value), is_secret }
}

fn parameter(flow: &Flow, group: usize, name: &str, variables: &mut Variables) -> Variable {
    if let Some(Secret { name, about }) = flow.secrets.get(name) {
        let name = variables.define(&variables::name_for(name), Value::Required(about.clone()));
        return Variable { name, is_secret: true };
    }
    let parameter = flow.parameter(group, name);
    let (value, is_sensitive) =
        parameter.map_or((None, false), |it| (it.value.as_deref(), it.is_sensitive));
    define(flow, variables, "parameter", name, value, is_sensitive)
}

/// None if the flow has no such variable.
fn variable(flow: &Flow, group: usize, name: &str, variables: &mut Variables) -> Option<Variable> {
    Some(define(flow, variables, "variable", name, Some(flow.variable(group, name)?), false))
}

/// What NiFi tells an expression about the field in hand, or what only the environment holds.
fn is_about_record(name: &str) -> bool {
    name.starts_with("field.")
        || name == "record.index"
        || ["HOME", "USER", "HOSTNAME"].contains(&name)
}

/// The parameters and variables that `component` refers to and the flow has values for.
pub fn exports_for(
    flow: &Flow,
    component: &Component,
    variables: &mut Variables,
) -> Vec<(String, Word)> {
    let (mut exports, group) = (Vec::new(), component.group);
    for source in component.properties.values() {
        let is_defined = |name: &str| flow.parameter(group, name).is_some();
        for ParameterReference { name, .. } in references::parameters(source, is_defined) {
            let variable = is_defined(name).then(|| parameter(flow, group, name, variables));
            exports.extend(variable.map(|it| (format!("#{{{name}}}"), Word::exported(&it.name))));
        }
        for name in references::subjects(source).into_iter().map(|it| it.name) {
            let variable = variable(flow, group, name, variables);
            exports.extend(variable.map(|it| (format!("${{{name}}}"), Word::exported(&it.name))));
        }
    }
    exports
}

impl Settings<'_, '_> {
    /// `name` is the property that `source` comes from.
    pub fn expand(&self, name: &str, source: &str, syntax: Syntax) -> Word {
        let word = match syntax {
            Syntax::Literal => return self.expand_text(source, syntax),
            // A parameter may hold an expression, which the shell would not evaluate.
            Syntax::Setting => {
                self.expand_stretches(name, &self.inline(source, |it| it.contains("${")), syntax)
            }
            Syntax::Place => self.expand_stretches(name, &self.with_empty_for_null(source), syntax),
            Syntax::Expression | Syntax::RecordExpression => {
                self.expand_stretches(name, source, syntax)
            }
        };
        if syntax != Syntax::Setting {
            self.check(name, &word, Expression::compile);
        }
        word
    }

    /// For a folder, whose start is fixed for the run unless it can differ from one FlowFile to
    /// the next.
    pub fn expand_folder(&self, name: &str, source: &str) -> Word {
        let Some((first, true)) = references::stretches(source).first().copied() else {
            return self.expand(name, source, Syntax::Place);
        };
        let rest = self.expand(name, &source[first.len()..], Syntax::Place);
        match references::lone_subject(first) {
            Some(attribute) if let Some(value) = self.fixed_value(attribute) => value.then(rest),
            _ => self.expand(name, source, Syntax::Place),
        }
    }

    /// `source` with the values of those parameters that pass `test` written into it.
    pub fn inline(&self, source: &str, test: impl Fn(&str) -> bool) -> String {
        let edits = self.parameters_in(source).into_iter().filter_map(|it| {
            let value = self.job.flow.parameter(self.component.group, it.name)?.value.as_ref()?;
            let is_inlined = it.hashes == 1 && test(value) && !self.parameter(it.name).is_secret;
            is_inlined.then_some((it.span, value))
        });
        references::replaced(source, edits)
    }

    fn parameters_in<'t>(&self, text: &'t str) -> Vec<ParameterReference<'t>> {
        references::parameters(text, |name| {
            let flow = self.job.flow;
            flow.parameter(self.component.group, name).is_some() || flow.secrets.contains_key(name)
        })
    }

    fn parameter(&self, name: &str) -> Variable {
        parameter(self.job.flow, self.component.group, name, &mut self.job.variables.borrow_mut())
    }

    fn variable(&self, name: &str) -> Option<Variable> {
        variable(self.job.flow, self.component.group, name, &mut self.job.variables.borrow_mut())
    }

    /// The value of `${name}`, if it is the same for all FlowFiles that come here.
    fn fixed_value(&self, name: &str) -> Option<Word> {
        if let Some(value) = self.constant(name) {
            return Some(self.expand_text(value, Syntax::Literal));
        }
        if self.may_be_attribute(name) {
            return None;
        }
        let variable = self.variable(name).unwrap_or_else(|| {
            let variables = &mut self.job.variables.borrow_mut();
            define(self.job.flow, variables, "variable", name, None, false)
        });
        Some(Word::variable(&variable.name))
    }

    fn expand_stretches(&self, name: &str, source: &str, syntax: Syntax) -> Word {
        let mut word = Word::default();
        for (stretch, is_expression) in references::stretches(source) {
            word.append(match (is_expression, syntax) {
                (false, Syntax::Setting) => self.expand_text(stretch, syntax),
                (false, _) => self.expand_text(stretch, Syntax::Expression),
                (true, Syntax::Setting) => self.evaluate_once(name, stretch),
                (true, _) => self.expand_expression(stretch, syntax),
            });
        }
        word
    }

    /// For text outside any expression.
    fn expand_text(&self, text: &str, syntax: Syntax) -> Word {
        let refer = |Variable { name, is_secret }| match is_secret && syntax == Syntax::Expression {
            true => parameter_for(&name),
            false => Word::variable(&name),
        };
        let (mut word, mut at) = (Word::default(), 0);
        for ParameterReference { span, name, hashes } in self.parameters_in(text) {
            word.append(&text[at..span.start]);
            at = span.end;
            if hashes % 2 == 1 {
                word.append("#".repeat(hashes / 2));
                word.append(refer(self.parameter(name)));
            } else {
                // An expression halves the hashes by itself.
                let halved = if syntax == Syntax::Expression { 0 } else { hashes / 2 };
                word.append(&text[span.start + halved..span.end]);
            }
        }
        word.then(&text[at..])
    }

    /// For one `${...}` that the command evaluates.
    fn expand_expression(&self, source: &str, syntax: Syntax) -> Word {
        let lone = references::lone_subject(source).filter(|name| !self.is_set_anywhere(name));
        if let Some(Variable { name, is_secret: false }) = lone.and_then(|name| self.variable(name))
        {
            return Word::variable(&name);
        }
        let parameters = self
            .parameters_in(source)
            .into_iter()
            .filter(|it| !references::is_in_string(source, it.span.start));
        let mut edits: Vec<_> =
            parameters.map(|it| (it.span, parameter_for(&self.parameter(it.name).name))).collect();
        for Subject { span, name: subject } in references::subjects(source) {
            let variable = self.variable(subject);
            let is_attribute = variable.is_none() || self.is_set_anywhere(subject);
            if syntax == Syntax::RecordExpression && is_attribute && !is_about_record(subject) {
                let start = span.start + (span.len() - subject.len()) / 2;
                edits.push((start..start, "attribute.".into()));
            }
            let Some(Variable { name, .. }) = variable else { continue };
            // As in NiFi, an attribute hides a variable.
            let (span, text) = match self.is_set_anywhere(subject) {
                true => (span.end..span.end, format!(":replaceNull(${{{name}}})")),
                false => (span, name.clone()),
            };
            edits.push((span, Word::from(text).then(Word::exported(&name))));
        }
        edits.sort_by_key(|(span, _)| span.start);
        let (mut word, mut at) = (Word::default(), 0);
        if source.contains("nextInt(") {
            // Otherwise each command of each run would count from 0.
            let file = Value::Default("flow.counter".into());
            word = Word::exported(&self.define(COUNTER_VARIABLE, file));
        }
        for (span, replacement) in edits {
            if let Some(before) = source.get(at..span.start) {
                word.append(Word::from(before).then(replacement));
                at = span.end;
            }
        }
        word.then(&source[at..])
    }

    /// For one `${...}` in a flag that has the same value for all FlowFiles.
    fn evaluate_once(&self, name: &str, source: &str) -> Word {
        if let Some(value) = references::lone_subject(source).and_then(|it| self.fixed_value(it)) {
            return value;
        }
        if self.has_input()
            && references::subjects(source).iter().any(|it| !self.has_variable(it.name))
        {
            self.refuse(name, "it depends on an attribute, but the flag has one value for a run");
        }
        let expression = self.expand_expression(source, Syntax::Expression);
        self.check(name, &expression, Expression::compile);
        Piece::Output(vec!["el-eval".into(), "-n".into(), expression]).into()
    }
}
