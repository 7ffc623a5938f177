//! Past each limit comes a quick refusal that names it, under a cap on memory and time.

use crate::support::{Run, Sandbox, frame};

const MEGABYTES: u32 = 64;

/// Evaluates under the cap, on a FlowFile with these attributes.
fn capped(flags: &str, expression: &str, attributes: &[(&str, &str)]) -> Run {
    let sandbox = Sandbox::new();
    sandbox.write("expression", expression).write("in.ff", frame(attributes, ""));
    sandbox.capped(MEGABYTES, &format!("SECRET=s el-eval {flags} \"$(cat expression)\" in.ff"))
}

fn nested(levels: usize) -> String {
    format!("{}${{a}}{}", "${a:append(".repeat(levels - 1), ")}".repeat(levels - 1))
}

#[test]
fn expressions_nest_256_levels_and_no_more() {
    assert_eq!(capped("", &nested(256), &[("a", "x")]).ok(), "x".repeat(256) + "\n");
    assert!(capped("--explain", &nested(256), &[("a", "x")]).ok().ends_with("xxx\n"));
    for source in [nested(257), "${".repeat(30_000) + &"}".repeat(30_000)] {
        capped("", &source, &[("a", "x")]).ends(2, "limit of 256 levels");
    }
}

#[test]
fn the_deepest_expression_fits_the_stack_of_a_worker_thread() {
    let flowfile = flowfile_tools::FlowFile::new([("a", "x")].into_iter().collect(), Vec::new());
    let evaluate =
        move || flowfile_tools::Expression::compile(&nested(256)).unwrap().evaluate(&flowfile);
    assert_eq!(std::thread::spawn(evaluate).join().unwrap().unwrap().len(), 256);
}

#[test]
fn a_long_chain_is_not_nesting() {
    let source = format!("${{a{}}}", ":plus(1)".repeat(10_000));
    assert_eq!(capped("", &source, &[("a", "0")]).ok(), "10000\n");
}

#[test]
fn a_result_over_the_limit_is_refused_before_it_is_built() {
    for source in [
        "${a:repeat(9223372036854775807)}",
        "${a:repeat(1000):repeat(1000):repeat(1000)}",
        "${a:repeat(2000000000, 3000000000)}",
        "${a:padLeft(2147483647)}",
        "${a:padRight(2147483647, '😀')}",
        "${a:length():toRadix(2, 9223372036854775807)}",
        "${a:repeat(100000):replace('x', ${a:repeat(100000)})}",
    ] {
        capped("", source, &[("a", "x")]).ends(1, "--max-buffer");
    }
}

#[test]
fn max_buffer_sets_the_limit_for_every_way_to_grow() {
    let text = "<".repeat(200_000);
    let list = format!("[{}0]", "0,".repeat(50_000));
    for source in [
        "${a:replaceAll('', ${a})}",
        "${allDelineatedValues(${a}, ''):join(${a})}",
        "${list:jsonPathSet('$[*]', ${a})}",
        "${a:escapeXml():escapeXml()}",
        "${literal('${a}${a}${a}${a}${a}${a}')}",
        "${a}${a}${a}${a}${a}${a}",
    ] {
        capped("--max-buffer 1MB", source, &[("a", &text), ("list", &list)])
            .ends(1, "--max-buffer");
    }
    assert_eq!(capped("--max-buffer 3", "${a:repeat(3)}", &[("a", "x")]).ok(), "xxx\n");
}

#[test]
fn an_expression_that_evaluates_itself_fails() {
    let source = "${a:evaluateELString()}";
    capped("", source, &[("a", source)]).ends(1, "limit of 256 levels");
}

#[test]
fn data_that_branches_without_end_runs_out_of_work() {
    let twice = |level: usize| format!("${{a{level}:evaluateELString()}}").repeat(2);
    let pairs: Vec<_> = (0..100).map(|level| (format!("a{level}"), twice(level + 1))).collect();
    let pairs: Vec<_> = pairs.iter().map(|(name, value)| (name.as_str(), value.as_str())).collect();
    capped("", &twice(0), &pairs).ends(1, "more work than the limit");
}

#[test]
fn data_cannot_read_the_environment() {
    let data = "[${SECRET}#{SECRET}${${name}}${allAttributes('SECRET'):join('')}]";
    let attributes = [("a", data), ("name", "SECRET")];
    assert_eq!(capped("", data, &attributes).ok(), "[ssss]\n");
    assert_eq!(capped("", "${a:evaluateELString()}", &attributes).ok(), "[]\n");
}

#[test]
fn runaway_backtracking_fails_that_flowfile() {
    let text = "a".repeat(200) + "!b";
    capped("", r"${a:matches('(a*)*(a*)*\1\2b')}", &[("a", &text)]).ends(1, "matches(): ");
}
