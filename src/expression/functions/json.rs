//! Reading and editing JSON text by JsonPath.

use super::prelude::*;
use crate::java::number::{Number, trim};
use crate::json::{self, Document, Edit, Path, PathError};

pub(super) const FAMILY: Family = Family {
    title: "JSON",
    functions: &[
        function("isJson", Type::Boolean, Body::Text(is_json))
            .on_null(OnNull::False)
            .summary("Whether the subject is a JSON object or array.")
            .examples(&[("body=[1, 2]", "${body:isJson()}", "true"), ("body=42", "${body:isJson()}", "false")]),
        on_json("jsonPath", Body::Text(read), &[PATH])
            .summary("What `path` selects: a scalar as plain text, anything else as compact JSON. A list of one item gives that item, and a missing value or JSON's null gives empty text. Here and in the next four, a subject that is not JSON fails.")
            .examples(&[
                (r#"body={"user": {"name": "Ada"}}"#, "${body:jsonPath('$.user.name')}", "Ada"),
                (r#"body=[{"n": 1}, {"n": 2.50}]"#, "${body:jsonPath('$[*].n')}", "[1,2.50]"),
            ]),
        on_json("jsonPathSet", Body::Text(set), &[PATH, VALUE])
            .summary("The document with what `path` selects replaced by `value`. A number, a Boolean and null keep their type, and text becomes a string. A missing path changes nothing.")
            .examples(&[(r#"body={"n": 1}"#, "${body:jsonPathSet('$.n', 2)}", r#"{"n":2}"#)]),
        on_json("jsonPathAdd", Body::Text(add), &[PATH, VALUE])
            .summary("The document with `value` added to the arrays that `path` selects. A missing path changes nothing; one that is no array gives empty text, as in NiFi.")
            .examples(&[(r#"body={"tags": []}"#, "${body:jsonPathAdd('$.tags', 'new')}", r#"{"tags":["new"]}"#)]),
        on_json("jsonPathPut", Body::Text(put), &[PATH, text("key"), text("value")])
            .summary("The document with `key` set to `value` in the objects that `path` selects. A path that is missing or no object gives empty text, as in NiFi.")
            .examples(&[(r#"body={"n": 1}"#, "${body:jsonPathPut('$', 'ok', true)}", r#"{"n":1,"ok":true}"#)]),
        on_json("jsonPathDelete", Body::Text(delete), &[PATH])
            .summary("The document without what `path` selects. A missing path changes nothing.")
            .examples(&[(r#"body={"n": 1, "pin": 7}"#, "${body:jsonPathDelete('$.pin')}", r#"{"n":1}"#)]),
    ],
};

const PATH: Parameter = compiled::<Path>("path");
const VALUE: Parameter = parameter("value", Kind::JsonScalar);

const fn on_json(name: &'static str, body: Body, parameters: &'static [Parameter]) -> Function {
    function(name, Type::String, body).takes(parameters).on_null(OnNull::Fails)
}

impl Compile for Path {
    fn compile(text: &str) -> Result<Path, String> {
        Path::parse(text).map_err(|error| format!("{}: {error}", quoted(text)))
    }
}

fn is_json<'a>(subject: Cow<'a, str>, _: Arguments<'a>) -> Outcome<'a> {
    let text = trim(&subject);
    Ok((text.starts_with(['{', '[']) && json::compact(text.as_bytes()).is_ok()).into())
}

fn parse(text: &str) -> Result<Document<'_>, EvalError> {
    let document = Document::parse(text.as_bytes());
    document
        .map(Document::merge_repeated_names)
        .map_err(|invalid| EvalError::new(format_args!("{} is not JSON: {invalid}", quoted(text))))
}

/// NiFi answers with empty text where a path does not fit the document.
fn empty_if_unfit<'a>(error: PathError) -> Outcome<'a> {
    match error {
        PathError::Unfit(_) => Ok(Value::EMPTY),
        _ => Err(EvalError::new(error)),
    }
}

fn read<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    let document = parse(&subject)?;
    let selected = match args.required::<Path>(0)?.read(&document, args.context.limit) {
        Ok(Some(selected)) => selected,
        Ok(None) => return Ok(Value::EMPTY),
        Err(error) => return empty_if_unfit(error),
    };
    let selected = parse(&selected)?;
    let mut node = selected.root();
    loop {
        let mut items = node.elements();
        match (items.next(), items.next()) {
            (Some(only), None) => node = only,
            _ if node.kind() == json::Kind::Null => return Ok(Value::EMPTY),
            _ => return Ok(node.bare().into_owned().into()),
        }
    }
}

fn edit<'a>(subject: &str, args: Arguments, edit: Edit) -> Outcome<'a> {
    let document = parse(subject)?;
    let is_put = matches!(edit, Edit::Put { .. });
    match args.required::<Path>(0)?.edit(&document, edit, args.context.limit) {
        Ok(Some(edited)) => Ok(edited.into()),
        Ok(None) if is_put => Ok(Value::EMPTY),
        Ok(None) => Ok(document.root().json().to_owned().into()),
        Err(error) => empty_if_unfit(error),
    }
}

/// An argument as JSON. JSON has no number for `NaN` or `Infinity`, so those become strings.
fn json_of(args: Arguments, index: usize) -> Result<String, EvalError> {
    let value = args.value(index)?;
    let is_bare = match value {
        Value::Number(Number::Decimal(decimal)) => decimal.is_finite(),
        _ => matches!(value, Value::Number(_) | Value::Boolean(_)),
    };
    Ok(match value.into_text() {
        None => "null".to_owned(),
        Some(text) if is_bare => text.into_owned(),
        Some(text) => serde_json::Value::from(text).to_string(),
    })
}

fn set<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    edit(&subject, args, Edit::Set(&json_of(args, 1)?))
}

fn add<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    edit(&subject, args, Edit::Add(&json_of(args, 1)?))
}

fn put<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    edit(&subject, args, Edit::Put { name: &args.required_text(1)?, json: &json_of(args, 2)? })
}

fn delete<'a>(subject: Cow<'a, str>, args: Arguments<'a>) -> Outcome<'a> {
    edit(&subject, args, Edit::Delete)
}
