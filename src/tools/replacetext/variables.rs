//! The substitute-variables strategy, with the syntax of Commons Text. It is not the Expression
//! Language: it reads attributes only, and never looks inside their values.

use super::draft::Draft;
use crate::flowfile::{Attributes, is_reserved};
use crate::stage;

pub fn substitute(mut text: &str, attributes: &Attributes, draft: &mut Draft) -> stage::Result<()> {
    // Each reference that is looked for lies before a closing brace.
    let tail = text.len() - text.rfind('}').map_or(0, |brace| brace + 1);
    while let Some(start) = text[..text.len() - tail].find("${") {
        let (before, reference) = text.split_at(start);
        if let Some(before) = before.strip_suffix('$') {
            draft.push(before)?;
            draft.push("${")?;
            text = &reference[2..];
            continue;
        }
        let (inside, after) = reference[2..].split_once('}').expect("a brace follows");
        let (name, default) =
            inside.split_once(":-").map_or((inside, None), |it| (it.0, Some(it.1)));
        let value = attributes.get(name).filter(|_| !is_reserved(name));
        draft.push(before)?;
        draft.push(value.or(default).unwrap_or(&reference[..inside.len() + "${}".len()]))?;
        text = after;
    }
    draft.push(text)
}
