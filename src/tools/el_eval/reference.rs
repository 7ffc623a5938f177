//! The functions' declarations as people read them: `--functions` and docs/functions.md.

use anyhow::bail;

use crate::expression::declaration::{Example, Function};
use crate::expression::functions::{self, FAMILIES};
use crate::expression::nearest;

/// A line for every function, or all about those that have `word` in their name.
pub(super) fn listing(word: Option<&str>) -> anyhow::Result<String> {
    let Some(word) = word.map(|word| word.trim_end_matches("()")) else {
        return Ok(overview());
    };
    let has_word =
        |function: &&Function| function.name.to_lowercase().contains(&word.to_lowercase());
    let entries: Vec<_> = match functions::find(word) {
        Some(function) => vec![entry(function)],
        None => functions::all().filter(has_word).map(entry).collect(),
    };
    if entries.is_empty() {
        match nearest(word, functions::all().map(|function| function.name)) {
            Some(near) => bail!("no function has '{word}' in its name; did you mean {near}?"),
            None => bail!("no function has '{word}' in its name; --functions alone lists them all"),
        }
    }
    Ok(entries.join("\n"))
}

fn overview() -> String {
    let line = |function: &Function| {
        let sentence = function.summary.split_inclusive(". ").next().unwrap_or_default();
        format!("  {:32}  {}\n", function.signature(), plain(sentence.trim_end()))
    };
    let families = FAMILIES.iter().map(|family| {
        format!("{}:\n{}", family.title, family.functions.iter().map(line).collect::<String>())
    });
    families.collect::<Vec<_>>().join("\n")
}

fn entry(function: &Function) -> String {
    let examples = function.examples.iter().map(|example| told(function, example, str::to_owned));
    let lines = [heading(function), plain(function.summary)].into_iter().chain(examples);
    lines.collect::<Vec<_>>().join("\n  ") + "\n"
}

pub(super) fn heading(function: &Function) -> String {
    let remark = if function.starts_chain() { " (no subject)" } else { "" };
    format!("{} -> {}{remark}", function.signature(), function.result_type())
}

pub(super) fn plain(summary: &str) -> String {
    summary.replace('`', "")
}

/// An example as a sentence, with `code` applied to each piece of code in it.
fn told(function: &Function, example: &Example, code: fn(&str) -> String) -> String {
    let (attributes, expression, result) = *example;
    let attributes: Vec<_> = attributes.lines().map(code).collect();
    let with = if attributes.is_empty() { "" } else { " with " };
    let gives = if function.varies { "may give" } else { "gives" };
    let result = if result.is_empty() { "empty text".to_owned() } else { code(result) };
    format!("{}{with}{} {gives} {result}", code(expression), attributes.join(" and "))
}

/// The text of docs/functions.md.
pub fn markdown() -> String {
    let mut page = format!(
        "# Functions\n\n\
         The {} functions of the [Expression Language](expression-language.md). \
         `el-eval --functions NAME` shows\nthe same entries. Arguments in brackets may be left \
         out. Like `man flowfile-el`, this page is generated\nfrom the declarations in \
         `src/expression/functions`.\n\n| Family | Functions |\n|---|---|\n",
        functions::all().count()
    );
    for family in FAMILIES {
        let link = |f: &Function| format!("[{}](#{})", f.name, f.name.to_lowercase());
        let links: Vec<_> = family.functions.iter().map(link).collect();
        page += &format!("| {} | {} |\n", family.title, links.join(", "));
    }
    for family in FAMILIES {
        page += &format!("\n## {}\n", family.title);
        for function in family.functions {
            let Function { name, summary, .. } = function;
            page += &format!("\n### {name}\n\n`{}`\n\n{summary}\n\n", heading(function));
            for example in function.examples {
                page += &format!("- {}\n", told(function, example, |code| format!("`{code}`")));
            }
        }
    }
    page
}
