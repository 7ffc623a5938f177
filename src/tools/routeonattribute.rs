//! `routeonattribute`: a grep for FlowFiles, with routes kept on disk.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, ensure};

use crate::expression::Condition;
use crate::stage::{self, Common, Error, Item, Manual, Outcome, Output, Plan, Tool};

const MANUAL: Manual = Manual {
    name: "routeonattribute",
    summary: "Pass on the FlowFiles that match an expression, and keep others in folders",
    description: "Passes on each FlowFile for which EXPR is true. EXPR is one ${...} that ends in \
        a test, with no text around it.

        Each --route whose expression is true keeps a copy, whether or not the FlowFile also \
        passes on. Copies are synced to DIR/routeonattribute/RUN.ff, a stream that any command \
        reads and that putfile turns back into files.

        A FlowFile that matches nothing is kept in the folder of --unmatched. Without that \
        folder it is dropped, unless there is no EXPR: then what no route takes passes on.",
    examples: r#"
# Keep only what matches
$ routeonattribute '${fileSize:lt(100)}' story.txt
The wolf came at night.

# Set text files aside and let the rest through
$ flowcat story.txt | routeonattribute --route '${filename:endsWith(".txt")}' texts
$ el-eval '${filename}: ${RouteOnAttribute.Route}' texts/routeonattribute/*.ff
story.txt: texts
"#,
    reads: "Those that the expressions name.",
    writes: "RouteOnAttribute.Route: matched, unmatched, or the name of a route's folder.",
    environment: &[],
};

const ROUTE: &str = "RouteOnAttribute.Route";

#[derive(clap::Args)]
struct Args {
    /// The test for passing on; it may be left out if there is a --route
    #[arg(value_name = "EXPR", required_unless_present = "route")]
    expression: Option<OsString>,

    /// Files or saved streams [default: standard input]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Pass on those for which EXPR is false instead
    #[arg(long)]
    invert: bool,

    /// Keep a copy in DIR if this expression is true; may be repeated
    #[arg(long, num_args = 2, value_names = ["EXPR", "DIR"])]
    route: Vec<OsString>,

    /// Keep what matches nothing in this folder
    #[arg(long, value_name = "DIR")]
    unmatched: Option<PathBuf>,
}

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
    dir: PathBuf,
    name: String,
}

impl Route {
    fn new(expression: &OsStr, dir: &OsStr) -> anyhow::Result<Route> {
        ensure!(!dir.is_empty(), "DIR is empty");
        let dir = PathBuf::from(dir);
        let name = dir.file_name().unwrap_or(dir.as_os_str()).to_string_lossy().into_owned();
        Ok(Route { condition: condition(expression)?, dir, name })
    }
}

fn condition(source: &OsStr) -> anyhow::Result<Condition> {
    Ok(source.to_str().context("the expression is not UTF-8")?.parse()?)
}

impl RouteOnAttribute {
    fn new(mut args: Args, common: &Common) -> anyhow::Result<(Self, Plan)> {
        let routes = args.route.chunks_exact(2).map(|pair| Route::new(&pair[0], &pair[1]));
        let routes = routes.collect::<anyhow::Result<Vec<_>>>().context("--route")?;
        let is_file =
            |word: &mut OsString| !routes.is_empty() && !word.to_string_lossy().contains("${");
        if let Some(file) = args.expression.take_if(is_file) {
            args.files.insert(0, file.into());
        }
        let filter = args.expression.as_deref().map(condition).transpose()?;
        ensure!(filter.is_some() || !args.invert, "--invert needs an EXPR; it leaves routes alone");
        let conditions = || filter.iter().chain(routes.iter().map(|route| &route.condition));
        let plan = Plan::reading(args.files)
            .for_expressions(|name| conditions().any(|condition| condition.may_read(name)));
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
            if holds(&route.condition).map_err(failed)? && taken.iter().all(|t| t.dir != route.dir)
            {
                taken.push(route);
            }
        }
        for route in &taken {
            out.set(ROUTE, &route.name)?;
            out.route(item, &route.dir)?;
        }
        if passes {
            out.set(ROUTE, "matched")?;
            return Ok(Outcome::Passed);
        }
        if taken.is_empty() {
            out.set(ROUTE, "unmatched")?;
            match &self.unmatched {
                Some(dir) => out.route(item, dir)?,
                None if self.filter.is_none() => return Ok(Outcome::Passed),
                None => {}
            }
        }
        Ok(Outcome::Dropped)
    }
}
