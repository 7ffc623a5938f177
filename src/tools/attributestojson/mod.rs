//! `attributestojson`: writes attributes as a JSON object.

mod nifi;

use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use indexmap::IndexMap;

use super::shared::records::ValueArgs;
use crate::cli::values::starts_as_path;
use crate::cli::{Common, Manual};
use crate::flowfile::{Scope, check_settable};
use crate::import;
use crate::java::regex::Regex;
use crate::json;
use crate::record::{Type, Value, parse_typed_name};
use crate::stage::{self, Error, Framing, Item, Outcome, Output, Plan, Tool};

const MANUAL: Manual = Manual {
    name: "attributestojson",
    summary: "Write attributes as a JSON object",
    description: "Replaces the content by an object of the attributes that are named or that match \
        --regex, or of all attributes if there is neither. Values are strings unless --type \
        converts them. A named attribute that is missing is empty text, but a FlowFile that has none of \
        the chosen attributes fails.",
    examples: r#"
# Turn a log line into a document
$ echo 'WARN 503' | extracttext 'level=([A-Z]+)' 'status=(\d+)' |
    attributestojson level status --type status=int | flowcat -P; echo
{"level":"WARN","status":503}

# Keep the content, and put the object in an attribute
$ flowcat story.txt | attributestojson filename --attribute meta | el-eval '${meta}'
{"filename":"story.txt"}
"#,
    reads: "Those that are chosen.",
    writes: "mime.type, or the one that --attribute names.",
    idle_flags: &["max-buffer"],
    ..Manual::FILTER
};

/// NiFi's core attributes.
const CORE: [&str; 8] = [
    "path",
    "absolute.path",
    "filename",
    "uuid",
    "priority",
    "mime.type",
    "discard.reason",
    "alternate.identifier",
];

#[derive(clap::Args)]
#[command(override_usage = "attributestojson [OPTIONS] [NAME]... [FILE]...")]
struct Args {
    /// Attributes, alone or as A,B, then files [default: standard input]
    ///
    /// A file needs ./ or / before it, unless its name ends in .ff.
    #[arg(value_name = "NAME")]
    words: Vec<OsString>,

    /// Also the attributes whose whole name matches
    #[arg(long, value_name = "REGEX", value_parser = Regex::new)]
    regex: Option<Regex>,

    /// Convert to int, float, bool, json or date:PATTERN; may be repeated
    #[arg(long = "type", value_name = "NAME=TYPE", value_parser = parse_typed_name)]
    types: Vec<(String, Type)>,

    #[command(flatten)]
    values: ValueArgs,

    /// Write the object to this attribute, and keep the content
    #[arg(long, value_name = "NAME")]
    attribute: Option<String>,

    /// Make a missing attribute null
    #[arg(long)]
    null: bool,

    /// Accept a FlowFile that has none of the chosen attributes
    #[arg(long)]
    allow_empty: bool,

    /// Of all attributes, leave out uuid, filename, path and the like
    #[arg(long)]
    no_core: bool,

    /// Write a value that is a JSON array or object as such
    #[arg(long, hide_short_help = true)]
    nested: bool,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, AttributesToJson::new)
}

struct AttributesToJson {
    args: Args,
    names: Vec<String>,
    json: Vec<u8>,
}

impl AttributesToJson {
    fn new(mut args: Args, _: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let (mut names, mut files) = (Vec::new(), Vec::<PathBuf>::new());
        for word in std::mem::take(&mut args.words) {
            let is_file =
                |word: &&str| starts_as_path(word) || word.ends_with(".ff") || *word == "-";
            match word.to_str().filter(|word| !is_file(word)) {
                Some(list) => names.extend(list.split(',').map(|name| name.trim().to_owned())),
                None => files.push(word.into()),
            }
        }
        names.retain(|name| !name.is_empty());
        args.attribute.as_deref().map(check_settable).transpose().context("--attribute")?;
        let framing =
            if args.attribute.is_some() { Framing::AlwaysFramed } else { Framing::AsInput };
        let plan = Plan { framing, ..Plan::reading(files) }.for_expressions(|_| true);
        Ok((AttributesToJson { args, names, json: Vec::new() }, plan))
    }

    fn write_value(
        &self,
        name: &str,
        value: Option<&str>,
        out: &mut Vec<u8>,
    ) -> Result<(), String> {
        let kind = self.args.types.iter().rfind(|(typed, _)| typed == name).map(|(_, kind)| kind);
        let is_container =
            |text: &str| matches!(text.trim().as_bytes(), [b'{', .., b'}'] | [b'[', .., b']']);
        let conventions = self.args.values.conventions(false);
        let mut typed = match value.or((!self.args.null).then_some("")) {
            Some(text) if !conventions.is_null(text) => Value::Text(text.into()),
            _ => Value::Null,
        };
        let kind =
            kind.or((self.args.nested && value.is_some_and(is_container)).then_some(&Type::Json));
        kind.map_or(Ok(()), |kind| kind.apply(&mut typed, conventions))?;
        typed.write(out);
        Ok(())
    }
}

impl Tool for AttributesToJson {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        let mut chosen: IndexMap<_, _> =
            self.names.iter().map(|name| (name.as_str(), item.get(name))).collect();
        if self.names.is_empty() || self.args.regex.is_some() {
            for (name, value) in item.attributes().visible() {
                let is_wanted = match &self.args.regex {
                    Some(regex) => regex.is_whole_match(name).map_err(Error::failed)?,
                    None => !(self.args.no_core && CORE.contains(&name)),
                };
                chosen.extend(is_wanted.then_some((name, Some(value.into()))));
            }
        }
        let has_chosen = !self.names.is_empty() || self.args.regex.is_some();
        if has_chosen && !self.args.allow_empty && chosen.values().all(Option::is_none) {
            let regex = self.args.regex.iter().map(Regex::as_str);
            let wanted: Vec<_> = self.names.iter().map(String::as_str).chain(regex).collect();
            return Err(Error::Failed(format!(
                "it has none of the attributes {}; if that is meant, give --allow-empty, or let \
                 extracttext drop such FlowFiles with --terminate unmatched",
                wanted.join(", ")
            )));
        }
        let mut object = std::mem::take(&mut self.json);
        object.clear();
        object.push(b'{');
        for (at, (name, value)) in chosen.iter().enumerate() {
            object.extend((at > 0).then_some(b','));
            json::write_string(name, &mut object);
            object.push(b':');
            let written = self.write_value(name, value.as_deref(), &mut object);
            written.map_err(|reason| Error::Failed(format!("attribute {name}: {reason}")))?;
        }
        object.push(b'}');
        self.json = object;
        if let Some(name) = &self.args.attribute {
            return out.set(name, &String::from_utf8_lossy(&self.json)).map(|()| Outcome::Passed);
        }
        out.write_all(&self.json)?;
        if !out.is_framed() {
            out.write_all(b"\n")?;
        }
        out.set("mime.type", "application/json").map(|()| Outcome::Rewritten)
    }
}
