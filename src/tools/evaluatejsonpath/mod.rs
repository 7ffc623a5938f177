//! `evaluatejsonpath`: puts what JsonPaths find into attributes, or in place of the content.

mod nifi;

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use clap::ValueEnum;

use super::shared::content;
use super::shared::null::Null;
use super::shared::unmatched::{self, UNMATCHED};
use crate::cli::values::assignments_and_files;
use crate::cli::{Common, Manual, Relationship, Routing};
use crate::flowfile::{Content, check_settable};
use crate::import;
use crate::json::{self, Document, Kind, Path, PathError};
use crate::stage::{self, Error, Framing, Item, Outcome, Output, Plan, Tool};

const MANUAL: Manual = Manual {
    name: "evaluatejsonpath",
    summary: "Put what JsonPaths find into attributes, or in place of the content",
    description: "Sets each NAME to the result of its PATH and passes the FlowFile on as a frame, \
        with its content unchanged. With --content, the result of that one path becomes the \
        content instead.

        A string comes without its quotes. Anything else is JSON on one line, with numbers and key \
        order as written. A path with a wildcard, slice, union, scan or filter gives an array, \
        even of one match or none.

        The content must be one JSON value, within --max-buffer. For NDJSON put splittext -F first, \
        and for a large array splitjson.",
    examples: r#"
# Read fields into attributes
$ evaluatejsonpath 'order=$.id' 'who=$.buyer.name' order.json | el-eval '${order}: ${who}'
4471: Ada

# Keep one part of a document
$ evaluatejsonpath --content '$.lines[*].sku' order.json; echo
["A1","B7"]
"#,
    writes: "Each NAME.",
    relationships: &[Relationship::new("matched", "The result"), Relationship::new(UNMATCHED, "Where --content finds nothing; by default that fails").by_default(Routing::Unused), Relationship::FAILURE],
    ..Manual::FILTER
};

#[derive(clap::Args)]
#[command(override_usage = "evaluatejsonpath [OPTIONS] NAME=PATH... [FILE]...\n       \
    evaluatejsonpath [OPTIONS] --content PATH [FILE]...")]
struct Args {
    /// Attributes to set, then files or saved streams [default: standard input]
    ///
    /// A file with '=' in its name needs ./ or / before it.
    #[arg(value_name = "NAME=PATH")]
    words: Vec<OsString>,

    /// Replace the content with the result of this path
    #[arg(long, value_name = "PATH")]
    content: Option<Path>,

    /// Whether a result may be an array or object [default: auto]
    #[arg(long, value_name = "TYPE")]
    return_type: Option<ReturnType>,

    /// What to do about a path that is not found [default: ignore]
    #[arg(long, value_name = "ACTION")]
    not_found: Option<NotFound>,

    /// What a result that is null becomes [default: empty]
    #[arg(long, value_name = "AS")]
    null: Option<Null>,

    /// Keep FlowFiles in which --content finds nothing in this folder, rather than fail them
    #[arg(long, value_name = "DIR")]
    unmatched: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum ReturnType {
    /// json for --content, scalar for attributes
    #[value(alias = "auto-detect")]
    Auto,
    /// Any result will do
    Json,
    /// An array or object fails the FlowFile
    Scalar,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum NotFound {
    /// Set the attribute to empty text
    Ignore,
    /// As ignore, with a warning
    Warn,
    /// Leave the attribute as it is
    Skip,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, EvaluateJsonPath::new)
}

struct EvaluateJsonPath {
    attributes: Vec<(String, Path)>,
    content: Option<Path>,
    scalars_only: bool,
    not_found: NotFound,
    null: Null,
    unmatched: Option<PathBuf>,
    fails_unmatched: bool,
    limit: usize,
}

impl EvaluateJsonPath {
    fn new(args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let (assignments, files) = assignments_and_files(&args.words)?;
        let attributes = assignments.into_iter().map(|(name, path)| {
            check_settable(name)?;
            Ok((name.to_owned(), path.parse().with_context(|| name.to_owned())?))
        });
        let attributes = attributes.collect::<anyhow::Result<Vec<_>>>()?;
        ensure!(
            attributes.is_empty() != args.content.is_none(),
            "expected either NAME=PATH, as in 'id=$.id', or --content PATH"
        );
        let to_attributes = args.content.is_none();
        let framing = if to_attributes { Framing::AlwaysFramed } else { Framing::AsInput };
        let tool = EvaluateJsonPath {
            attributes,
            content: args.content,
            scalars_only: match args.return_type {
                None | Some(ReturnType::Auto) => to_attributes,
                Some(chosen) => chosen == ReturnType::Scalar,
            },
            not_found: args.not_found.unwrap_or(NotFound::Ignore),
            null: args.null.unwrap_or(Null::Empty),
            fails_unmatched: args.unmatched.is_none() && !common.queues.mention(UNMATCHED),
            unmatched: args.unmatched,
            limit: common.max_buffer,
        };
        Ok((tool, Plan { framing, ..Plan::reading(files) }))
    }

    /// The result as JSON, or as nothing at all for a null that is to be empty.
    fn evaluate<'d>(
        &self,
        path: &Path,
        document: &'d Document<'_>,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<Option<Cow<'d, str>>> {
        let shown = path.as_str();
        let result = path.read(document, self.limit).map_err(|error| match error {
            PathError::Limit(cause) => Error::Failed(format!("{shown}: {cause}")),
            _ => Error::Failed(format!("the path {shown} does not fit: {error}")),
        })?;
        let Some(json) = result else {
            if self.not_found == NotFound::Warn {
                out.report().warn(item.name(), format_args!("the path {shown} finds nothing"));
            }
            return Ok(None);
        };
        let kind = Kind::of(json.as_bytes()[0]);
        if self.scalars_only && kind.is_container() {
            return Err(Error::Failed(format!(
                "the path {shown} gives {}, not a single value; --return-type json allows that",
                kind.described()
            )));
        }
        Ok(Some(if kind == Kind::Null && self.null == Null::Empty { "".into() } else { json }))
    }

    fn replace_content(
        &self,
        path: &Path,
        document: &Document<'_>,
        item: &Item,
        out: &mut Output,
    ) -> stage::Result<Outcome> {
        match self.evaluate(path, document, item, out)? {
            Some(json) => {
                out.write_all(json::bare(&json).as_bytes())?;
                Ok(Outcome::Rewritten)
            }
            None if !self.fails_unmatched => unmatched::send(item, self.unmatched.as_deref(), out),
            None => Err(Error::Failed(format!(
                "the path {} finds nothing; --unmatched DIR or --to unmatched=QUEUE takes such FlowFiles",
                path.as_str()
            ))),
        }
    }
}

impl Tool for EvaluateJsonPath {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        if !self.fails_unmatched {
            item.rewindable()?;
        }
        let bytes = item.content().and_then(Content::in_memory).filter(|it| it.len() <= self.limit);
        let mut document = match bytes.map(Document::parse) {
            Some(Ok(document)) => document,
            _ => Document::read(content::text_to_rewrite(item, None, out)?.decoded()?, self.limit)?,
        };
        let mut paths = self.content.iter().chain(self.attributes.iter().map(|(_, path)| path));
        if !self.scalars_only || !paths.all(Path::is_plain) {
            document = document.merge_repeated_names();
        }
        if document.root().kind() == Kind::Null {
            return Err(Error::failed("the whole document is null"));
        }
        if let Some(path) = &self.content {
            return self.replace_content(path, &document, item, out);
        }
        for (name, path) in &self.attributes {
            match self.evaluate(path, &document, item, out)? {
                None if self.not_found == NotFound::Skip => {}
                json => out.set(name, &json::bare(&json.unwrap_or_default()))?,
            }
        }
        Ok(Outcome::Passed)
    }
}
