//! `routeonattribute`: a grep for FlowFiles, with routes to queues and to folders.

mod nifi;

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use super::shared::unmatched::{self, UNMATCHED};
use crate::cli::{Common, Manual, Relationship, Routing, values};
use crate::expression::Condition;
use crate::import;
use crate::stage::{self, Error, Item, Outcome, Output, Plan, Tool};

const MANUAL: Manual = Manual {
    name: "routeonattribute",
    summary: "Filter FlowFiles by expressions, or route them to queues and folders",
    description: "Passes on each FlowFile for which EXPR is true. EXPR is one ${...} that ends in \
        a test, with no text around it.

        Each --when NAME=EXPR that is true sends a copy to the relationship NAME, which leads to \
        the queue NAME unless --to says otherwise.

        Each --route whose expression is true keeps a copy, whether or not the FlowFile also \
        passes on. Copies are synced to DIR/routeonattribute/RUN.ff, a stream that any command \
        reads and that putfile turns back into files.

        A FlowFile that matches nothing is kept in the folder of --unmatched. Without that \
        folder it is dropped, unless there is no EXPR: then what no route takes passes on.",
    examples: r#"
# Keep only what matches
$ routeonattribute '${fileSize:lt(100)}' story.txt
The wolf came at night.

# Give small files a branch of their own
$ getfile in | routeonattribute --when 'small=${fileSize:lt(40)}' | putfile small --from small |
    el-eval '${filename}'
people_part_1.csv
people_part_2.csv

# Set text files aside and let the rest through
$ flowcat story.txt | routeonattribute --route '${filename:endsWith(".txt")}' texts
$ el-eval '${filename}: ${RouteOnAttribute.Route}' texts/routeonattribute/*.ff
story.txt: texts
"#,
    reads: "Those that the expressions name.",
    writes: "RouteOnAttribute.Route: matched, unmatched, or the name of a --when or of a route's folder.",
    relationships: &[
        Relationship::new(MATCHED, "Where EXPR is true"),
        Relationship::new(
            UNMATCHED,
            "What matches nothing. With an EXPR it is dropped by default; without one it is the main relationship",
        ),
        Relationship::FAILURE,
    ],
    ..Manual::FILTER
};

const MATCHED: &str = "matched";
const ROUTE: &str = "RouteOnAttribute.Route";

#[derive(clap::Args)]
struct Args {
    /// The test for passing on; it may be left out if there is a route
    #[arg(value_name = "EXPR", required_unless_present_any = ["route", "when"])]
    expression: Option<OsString>,

    /// Files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Pass on those for which EXPR is false instead
    #[arg(long)]
    invert: bool,

    /// Send a copy to the queue NAME if EXPR is true; may be repeated
    #[arg(long, value_name = "NAME=EXPR", value_parser = values::assignment)]
    when: Vec<(String, String)>,

    /// Keep a copy in DIR if this expression is true; may be repeated
    #[arg(long, num_args = 2, value_names = ["EXPR", "DIR"])]
    route: Vec<OsString>,

    /// Keep what matches nothing in this folder
    #[arg(long, value_name = "DIR")]
    unmatched: Option<PathBuf>,
}

pub(super) const COMMAND: import::Command = import::Command::of::<Args>(&MANUAL, nifi::PROCESSORS);

pub fn main() -> ExitCode {
    stage::run(&MANUAL, RouteOnAttribute::new)
}

struct RouteOnAttribute {
    filter: Option<Condition>,
    invert: bool,
    routes: Vec<Route>,
    unmatched: Option<PathBuf>,
    limit: usize,
}

struct Route {
    condition: Condition,
    name: String,
    /// Without one, `name` is a relationship.
    dir: Option<PathBuf>,
}

impl Route {
    fn to_folder(expression: &OsStr, dir: &OsStr) -> anyhow::Result<Route> {
        ensure!(!dir.is_empty(), "DIR is empty");
        let dir = PathBuf::from(dir);
        let name = dir.file_name().unwrap_or(dir.as_os_str()).to_string_lossy().into_owned();
        Ok(Route { condition: condition(expression)?, name, dir: Some(dir) })
    }

    fn to_relationship(name: &str, expression: &str) -> anyhow::Result<Route> {
        ensure!(name != UNMATCHED && name != "failure", "the name {name} is taken");
        Ok(Route { condition: expression.parse()?, name: name.to_owned(), dir: None })
    }
}

fn condition(source: &OsStr) -> anyhow::Result<Condition> {
    Ok(source.to_str().context("the expression is not UTF-8")?.parse()?)
}

impl RouteOnAttribute {
    fn new(mut args: Args, common: &mut Common) -> anyhow::Result<(Self, Plan)> {
        let mut routes = Vec::new();
        for (name, expression) in &args.when {
            let route = Route::to_relationship(name, expression);
            routes.push(route.with_context(|| format!("--when {name}"))?);
        }
        for pair in args.route.chunks_exact(2) {
            routes.push(Route::to_folder(&pair[0], &pair[1]).context("--route")?);
        }
        let is_file =
            |word: &mut OsString| !routes.is_empty() && !word.to_string_lossy().contains("${");
        if let Some(file) = args.expression.take_if(is_file) {
            args.files.insert(0, file.into());
        }
        let filter = args.expression.as_deref().map(condition).transpose()?;
        ensure!(filter.is_some() || !args.invert, "--invert needs an EXPR; it leaves routes alone");
        let conditions = || filter.iter().chain(routes.iter().map(|route| &route.condition));
        let mut plan = Plan::reading(args.files)
            .for_expressions(|name| conditions().any(|condition| condition.may_read(name)));
        plan.relationships.extend(args.when.into_iter().map(|(name, _)| (name, Routing::OwnQueue)));
        match filter {
            Some(_) => plan.relationships.push((UNMATCHED.to_owned(), Routing::Dropped)),
            None => plan.main_relationship = Some(UNMATCHED),
        }
        let plan = unmatched::plan_for(plan, args.unmatched.as_deref());
        let Args { invert, unmatched, .. } = args;
        Ok((RouteOnAttribute { filter, invert, routes, unmatched, limit: common.max_buffer }, plan))
    }
}

impl Tool for RouteOnAttribute {
    fn process(&mut self, item: &Item, out: &mut Output) -> stage::Result<Outcome> {
        // Every test comes first, so that a FlowFile that fails leaves no copy in a route.
        let holds = |condition: &Condition| condition.holds(item, self.limit);
        let passes = match &self.filter {
            Some(filter) => holds(filter).map_err(Error::failed)? != self.invert,
            None => false,
        };
        let mut taken: Vec<&Route> = Vec::new();
        for route in &self.routes {
            let failed = |error| Error::Failed(format!("route {}: {error}", route.name));
            let is_same = |other: &&Route| (&other.dir, &other.name) == (&route.dir, &route.name);
            if holds(&route.condition).map_err(failed)? && !taken.iter().any(is_same) {
                taken.push(route);
            }
        }
        if !passes && taken.is_empty() {
            out.set(ROUTE, UNMATCHED)?;
            return unmatched::send(item, self.unmatched.as_deref(), out);
        }
        if !taken.is_empty() {
            item.rewindable()?;
        }
        // What stays in the line goes first, and so keeps its uuid.
        if passes {
            out.set(ROUTE, MATCHED)?;
            out.send(item, MATCHED)?;
        }
        for route in taken {
            out.set(ROUTE, &route.name)?;
            match &route.dir {
                Some(dir) => out.keep(item, dir)?,
                None => out.send(item, &route.name)?,
            }
        }
        Ok(Outcome::Replaced)
    }
}
