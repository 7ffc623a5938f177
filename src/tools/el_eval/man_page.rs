//! The man page of the language, with an entry for each function from its declaration.

use roff::{Roff, bold, roman};

use super::reference::{heading, plain};
use crate::cli::manual::{put_paragraphs, put_terms, put_verbatim, render, titled};
use crate::expression::declaration::Function;
use crate::expression::functions::FAMILIES;

const DESCRIPTION: &str = "Wherever a command takes an expression, it takes NiFi's: text in which \
    each ${...} is replaced by its result. In a shell, put the whole in single quotes and use \
    double quotes inside.

    A mistake that no input could fix is refused at the start, with status 2. Anything else fails \
    one FlowFile, and the rest go on. el-eval tries, checks and explains an expression.";

const SYNTAX: &[(&str, &str)] = &[
    (
        "${name}",
        "A property, else an attribute, else an environment variable, else null, which prints as \
        nothing. The properties are fileSize, entryDate, lineageStartDate, lastQueueDate, \
        queueDateIndex and flowFileId.",
    ),
    (
        "${\"a name\"}",
        "Quotes are needed for a name that has blanks or any of ${}()[],:;/*' in it, starts with a \
        digit, or is also a function's.",
    ),
    ("${${name}}", "The attribute whose name is in name."),
    (
        "${name:f(1):g()}",
        "Calls apply from left to right. An argument is a string, a number, true, false, null or \
        another ${...}.",
    ),
    (
        "\"text\"",
        r#"A string, in double, single or typographic quotes. It may hold expressions. The escapes
        are \n \r \t \\ \' and \"; any other backslash stays, so "\d" is a regex."#,
    ),
    ("# comment", "Inside ${...}, runs to the end of its line."),
    ("$${", "The text ${. A ${ that is never closed is text too."),
    ("#{name}", "A parameter, which here is the environment variable name. ##{ is the text #{."),
];

const TYPES: &[(&str, &str)] = &[
    ("String", "Attributes are text, which converts to what a function needs."),
    ("null", "A missing attribute. isNull() tells it from empty text, and isEmpty() takes both."),
    ("Boolean", "From true in any letter case; other text is false."),
    ("Whole", "64 bits, from text such as 42, -7 or 0xff. Text that is no number gives null."),
    ("Decimal", "From text such as 1.5 or 1e3. Outside 0.001 to 10^7 it prints as 1.0E7 does."),
    ("Number", "A Whole or a Decimal. Two wholes give a whole."),
    ("Date", "In milliseconds: from toDate(), a number, a printed Date or yyyy/MM/dd HH:mm:ss."),
    ("Instant", "In nanoseconds: from toInstant(), epoch milliseconds, ISO 8601 or RFC 1123."),
];

const PATTERNS: &str =
    "Date patterns are those of Java's DateTimeFormatter in US English, such as \
    yyyy-MM-dd HH:mm:ss.SSS XXX. A zone is an IANA name such as Europe/Oslo or an offset such as \
    +02:00; the default is that of TZ or the system.

    Regular expressions are Java's, and JSON paths are Jayway's.";

const LIMITS: &str = "Expressions nest 256 levels deep. A value may have 64 MB, or what \
    --max-buffer sets. Expressions that evaluateELString() finds in data have a budget of work, \
    and cannot read the environment.";

/// The text of man/flowfile-el.7.
pub fn man_page() -> String {
    let mut page = titled("flowfile-el", "7", "the Expression Language of flowfile-tools");
    put_paragraphs(page.control("SH", ["DESCRIPTION"]), DESCRIPTION, "PP");
    put_terms(page.control("SH", ["SYNTAX"]), SYNTAX);
    put_terms(page.control("SH", ["TYPES"]), TYPES);
    put_paragraphs(page.control("SH", ["PATTERNS"]), PATTERNS, "PP");
    put_paragraphs(page.control("SH", ["LIMITS"]), LIMITS, "PP");
    page.control("SH", ["FUNCTIONS"]);
    put_paragraphs(&mut page, "Arguments in brackets may be left out.", "PP");
    for family in FAMILIES {
        page.control("SS", [family.title]);
        family.functions.iter().for_each(|function| put_function(&mut page, function));
    }
    page.control("SH", ["SEE ALSO"]);
    page.text([bold("el-eval"), roman("(1), "), bold("flowfile-stream"), roman("(7)")]);
    render(&page)
}

fn put_function(page: &mut Roff, function: &Function) {
    put_terms(page, &[(&heading(function), &plain(function.summary))]);
    let gives = if function.varies { "may give" } else { "gives" };
    for (attributes, expression, result) in function.examples {
        let result = if result.is_empty() { "empty text" } else { result };
        let attributes = attributes.lines().map(|pair| format!("  with {pair}"));
        let lines: Vec<_> = attributes.chain([format!("  {gives} {result}")]).collect();
        page.control("IP", []);
        put_verbatim(page, [*expression].into_iter().chain(lines.iter().map(String::as_str)));
    }
}
