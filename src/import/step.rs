//! What a processor is translated to: one command, or several in a row.

use clap::error::ErrorKind;

use super::declaration::Command;
use super::variables::Variables;
use super::word::Word;
use crate::cli::Routing;

/// One command, without its queue flags.
#[derive(Clone, Default)]
pub struct Step {
    pub command: String,
    pub arguments: Vec<Argument>,
    /// Variables that are set for this command alone.
    pub environment: Vec<(&'static str, Word)>,
    /// Words that are not written, but whose variables the command reads.
    pub needs: Vec<Word>,
    /// Relationships that the flags add to the manual's, or whose default they change.
    pub relationships: Vec<(String, Routing)>,
    /// The relationship that a bare `--to` means, if it is not the manual's first.
    pub main: Option<String>,
    /// Where its relationships lead, if not as [`Chain`] has it.
    pub leads: Vec<(String, Lead)>,
    pub is_sink: bool,
    /// Its operands come after `--`, whatever they look like.
    pub separates_operands: bool,
    /// For a source that reads a folder: that folder, and what becomes of its files.
    pub folder: Option<(Word, Settling)>,
    /// For a sink that writes to a folder.
    pub target_folder: Option<Word>,
    /// It is a source that remembers its place in the state file.
    pub has_cursor: bool,
    /// A word for what it reads or writes, such as a table, where its processor has no name.
    pub topic: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Lead {
    /// To the step that is this many places further on.
    Ahead(usize),
    /// Out of the processor, as this relationship of NiFi's.
    Out(&'static str),
}

#[derive(Clone, PartialEq)]
pub enum Argument {
    Operand(Word),
    Flag(&'static str, Word),
    Switch(&'static str),
}

#[derive(Clone, PartialEq)]
pub enum Settling {
    /// NiFi deleted them.
    MoveAside,
    MoveTo(Word),
    Leave,
}

/// Each step's main relationship leads to the next. A relationship of the processor leaves from
/// the last step that has it, but `original` from the first, and `failure` from all.
#[derive(Default)]
pub struct Chain {
    pub steps: Vec<Step>,
    /// NiFi's relationships that have another name here.
    pub renames: Vec<(String, String)>,
    /// NiFi's name for the main relationship of the last step.
    pub result: Option<String>,
    /// Those that get each FlowFile as it came, with no command in between.
    pub passes: Vec<&'static str>,
    /// Those that nothing can reach here.
    pub unused: Vec<&'static str>,
    /// What the script does where NiFi sends `retry` back to the processor.
    pub retrying: Option<&'static str>,
}

impl Step {
    pub fn new(command: &str) -> Self {
        Step { command: command.to_owned(), ..Step::default() }
    }

    /// `executescript` with a program and its first arguments, which are expressions.
    pub fn program(words: &[&str]) -> Self {
        let arguments = words.iter().map(|word| Argument::Operand((*word).into())).collect();
        Step { arguments, separates_operands: true, ..Step::new("executescript") }
    }

    /// The source before a command that needs an input, where NiFi's processor does not.
    pub fn trigger() -> Self {
        Step { arguments: vec![Argument::Switch("--receipts")], ..Step::new("generateflowfile") }
    }

    /// Nothing if it has no arguments.
    pub fn if_needed(self) -> Option<Self> {
        (!self.arguments.is_empty()).then_some(self)
    }

    pub fn value_of(&self, flag: &str) -> Option<&Word> {
        self.arguments.iter().find_map(|it| match it {
            Argument::Flag(own, word) if *own == flag => Some(word),
            _ => None,
        })
    }

    pub fn drop_switch(&mut self, flag: &'static str) -> &mut Self {
        self.arguments.retain(|it| *it != Argument::Switch(flag));
        self
    }

    pub fn has(&self, flag: &str) -> bool {
        let is_meant = |it: &Argument| matches!(it, Argument::Flag(own, _) | Argument::Switch(own) if *own == flag);
        self.arguments.iter().any(is_meant)
    }

    pub fn operand(&mut self, word: impl Into<Word>) -> &mut Self {
        self.arguments.push(Argument::Operand(word.into()));
        self
    }

    pub fn flag(&mut self, flag: &'static str, word: impl Into<Word>) -> &mut Self {
        self.arguments.push(Argument::Flag(flag, word.into()));
        self
    }

    /// Adds the flag if there is a value.
    pub fn flag_for(&mut self, flag: &'static str, word: Option<Word>) -> &mut Self {
        self.arguments.extend(word.map(|word| Argument::Flag(flag, word)));
        self
    }

    pub fn switch(&mut self, flag: &'static str) -> &mut Self {
        self.switch_if(true, flag)
    }

    pub fn switch_if(&mut self, is_wanted: bool, flag: &'static str) -> &mut Self {
        self.arguments.extend(is_wanted.then_some(Argument::Switch(flag)));
        self
    }

    pub fn words(&self) -> impl Iterator<Item = &Word> {
        let arguments = self.arguments.iter().filter_map(|argument| match argument {
            Argument::Operand(word) | Argument::Flag(_, word) => Some(word),
            Argument::Switch(_) => None,
        });
        arguments.chain(self.environment.iter().map(|(_, word)| word)).chain(&self.needs)
    }

    /// The arguments in the order of a command line, a flag together with its value.
    pub fn command_line(&self, queue_flags: &[Argument]) -> Vec<Vec<Word>> {
        let (mut operands, mut flags) = (Vec::new(), Vec::new());
        // The queue that it reads is what a reader looks for first.
        let (from, to): (Vec<_>, Vec<_>) =
            queue_flags.iter().partition(|it| matches!(it, Argument::Flag("--from", _)));
        for argument in from.into_iter().chain(&self.arguments).chain(to) {
            match argument {
                Argument::Operand(word) => operands.push(vec![word.clone()]),
                // On its own such a value would be taken for another flag.
                Argument::Flag(flag, word) if word.start().starts_with('-') => {
                    flags.push(vec![Word::from(format!("{flag}=")).then(word.clone())])
                }
                Argument::Flag(flag, word) => flags.push(vec![(*flag).into(), word.clone()]),
                Argument::Switch(flag) => flags.push(vec![Word::from(*flag)]),
            }
        }
        if self.separates_operands || operands.iter().any(|it| it[0].start().starts_with('-')) {
            return [flags, vec![vec!["--".into()]], operands].concat();
        }
        [operands, flags].concat()
    }

    /// Spells choices as the command's help does, and drops flags that only repeat its defaults.
    pub(super) fn tidy(&mut self, command: &Command) {
        let flags = (command.flags)(command.manual);
        self.arguments.retain_mut(|argument| {
            let Argument::Flag(flag, word) = argument else { return true };
            let declared =
                flags.get_arguments().find(|it| it.get_long() == flag.strip_prefix("--"));
            let Some((declared, text)) = declared.zip(word.as_text()) else { return true };
            let choices = declared.get_possible_values();
            let choice = choices.iter().find(|choice| choice.matches(text, true));
            let text = choice.map_or(text, |choice| choice.get_name());
            let is_default = declared.get_default_values().iter().any(|default| default == text);
            *word = text.into();
            !is_default
        });
    }

    /// Asks the command's own parser, with the values that are known by now.
    pub(super) fn check(&self, command: &Command, variables: &Variables) -> Result<(), String> {
        let (mut line, mut is_partial) = (vec![self.command.clone()], false);
        for words in self.command_line(&[]) {
            match words.iter().map(|word| variables.default_of(word)).collect::<Option<Vec<_>>>() {
                Some(known) => line.extend(known),
                None => is_partial = true,
            }
        }
        // The pipeline gives a cursor its file.
        line.extend(self.has_cursor.then(|| "--state=FILE".to_owned()));
        if line.iter().any(|text| text.contains('\0')) {
            return Err("a value holds a NUL character, which no command line can".to_owned());
        }
        match (command.flags)(command.manual).try_get_matches_from(line) {
            Err(error) if !(is_partial && error.kind() == ErrorKind::MissingRequiredArgument) => {
                let message = error.render().to_string();
                let cause = message.trim_start_matches("error: ").split("\n\n").next();
                let cause: Vec<_> = cause.unwrap_or_default().split_whitespace().collect();
                Err(format!("{} would refuse its settings: {}", self.command, cause.join(" ")))
            }
            _ => Ok(()),
        }
    }
}

impl From<Step> for Chain {
    fn from(step: Step) -> Self {
        vec![step].into()
    }
}

impl From<Vec<Step>> for Chain {
    fn from(steps: Vec<Step>) -> Self {
        Chain { steps, ..Chain::default() }
    }
}

impl Chain {
    pub fn rename(mut self, nifi: &str, ours: &str) -> Self {
        self.renames.push((nifi.to_owned(), ours.to_owned()));
        self
    }

    pub fn giving(self, result: &str) -> Self {
        Chain { result: Some(result.to_owned()), ..self }
    }

    /// For a processor that needs no command, since it only hands each FlowFile to `relationship`.
    pub fn passing(relationship: &'static str) -> Self {
        Chain { passes: vec![relationship], unused: vec!["failure"], ..Chain::default() }
    }
}
