//! The values that `--next` and `--cursor` find in a response, and the signs of a misspelt path.
//!
//! That a path finds nothing proves no mistake: many APIs leave out an empty list, and the link on
//! their last page.

use super::call::Response;
use crate::json::{self, Document, Kind};
use crate::stage::{self, Error};
use crate::text::{Opening, Text, excerpt};

pub struct JsonBody {
    /// None if the response is empty.
    document: Option<Document<'static>>,
    limit: usize,
    /// The flag that reads it, for messages.
    flag: &'static str,
}

impl JsonBody {
    pub fn of(response: &Response, limit: usize, flag: &'static str) -> stage::Result<Self> {
        if response.body.is_empty() {
            return Ok(JsonBody { document: None, limit, flag });
        }
        let text = Text::open(response.body.clone().into_reader(), None, Opening::default())?;
        match Document::read(text.decoded()?, limit).map_err(Error::from) {
            Ok(document) => Ok(JsonBody { document: Some(document), limit, flag }),
            Err(Error::Failed(cause)) => {
                Err(Error::Failed(format!("{flag} needs a response in JSON: {cause}")))
            }
            Err(fatal) => Err(fatal),
        }
    }

    /// The JSON of each value that `path` finds. It fails if only a slip keeps it from finding any.
    pub fn values_at(&self, path: &json::Path) -> stage::Result<Vec<String>> {
        let flag = self.flag;
        let found = self.read(path).map_err(|cause| Error::Failed(format!("{flag}: {cause}")))?;
        if found.is_empty()
            && let Some(name) = self.meant_name(path)
        {
            let name = excerpt(&name);
            return Err(Error::Failed(format!(
                "{flag} finds nothing, but the response has {name}"
            )));
        }
        Ok(found)
    }

    /// For a `path` that finds nothing: the part of it that the response lacks, if there is other
    /// data in that place. An empty list is no data, and for a path into rows nor is a mere count.
    pub fn missing_part<'p>(&self, path: &'p json::Path) -> Option<&'p str> {
        let (start, rest) = self.dead_end(path)?;
        let data = format!("{start}{}", if path.is_definite() { ".*" } else { ".*.*" });
        // A filter may well choose none of the rows.
        (!rest.starts_with("[?") && !self.find(&data).is_empty()).then_some(rest)
    }

    fn read(&self, path: &json::Path) -> anyhow::Result<Vec<String>> {
        let found = self.document.as_ref().map(|document| path.read(document, self.limit));
        Ok(match found.transpose()?.flatten() {
            None => Vec::new(),
            Some(json) if path.is_definite() => vec![json.into_owned()],
            Some(list) => {
                let list = Document::parse(list.as_bytes())?;
                list.root().elements().map(|value| value.json().to_owned()).collect()
            }
        })
    }

    /// As [`read`](Self::read), for text that may be no path.
    fn find(&self, path: &str) -> Vec<String> {
        json::Path::parse(path).ok().and_then(|path| self.read(&path).ok()).unwrap_or_default()
    }

    /// `path`, cut after its longest start that finds anything.
    fn dead_end<'p>(&self, path: &'p json::Path) -> Option<(&'p str, &'p str)> {
        let text = path.as_str();
        let mut cuts = text.rmatch_indices(['.', '[']).map(|(at, _)| text.split_at(at));
        cuts.find(|(start, _)| !self.find(start).is_empty())
    }

    /// What stands in place of the name that `path` does not find: the same name in another style,
    /// or a near one under which the rest of the path leads to a value.
    fn meant_name(&self, path: &json::Path) -> Option<String> {
        let (start, rest) = self.dead_end(path)?;
        let rest = rest.strip_prefix('.')?;
        let (wanted, below) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
        let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        let is_meant = |name: &String| match strsim::osa_distance(&letters(name), &letters(wanted))
        {
            0 => true,
            1 | 2 => !below.is_empty() && !self.find(&format!("{start}.{name}{below}")).is_empty(),
            _ => false,
        };
        let parent = self.find(start).swap_remove(0);
        let parent = Document::parse(parent.as_bytes())
            .ok()
            .filter(|it| it.root().kind() == Kind::Object)?;
        parent.root().members().map(|(name, _)| name.bare().into_owned()).find(is_meant)
    }
}
