//! `--cursor` on an API: the value for `${cursor}`, and the next one from the pages.

use jiff::Timestamp;

use super::body::JsonBody;
use super::call::Response;
use crate::json::{self, Kind};
use crate::stage::{self, Error, Output};
use crate::tools::shared::cursor::{Cursor, CursorFlags, Position, Since};

pub struct ApiCursor {
    pub cursor: Cursor,
    /// The value of `${cursor}` in this run.
    pub start: String,
    path: json::Path,
    /// What holds the values, if `path` takes one from each of several rows.
    rows: Option<json::Path>,
    /// Some page of this run has had something at `path`, even if only null.
    is_found: bool,
    /// The part of `path` that a page with data has lacked.
    missing: Option<String>,
}

impl ApiCursor {
    /// `source` is as for [`CursorFlags::open`].
    pub fn open(flags: &CursorFlags, source: &[&str]) -> anyhow::Result<Option<Self>> {
        let Some(cursor) = flags.open(source)? else { return Ok(None) };
        let text = cursor.field();
        anyhow::ensure!(
            text.starts_with('$'),
            "--cursor takes a JsonPath, such as '$.items[*].updated'"
        );
        let path = text.parse().map_err(|error| anyhow::anyhow!("--cursor: {error}"))?;
        let rows = text.rsplit_once('.').and_then(|(rows, _)| json::Path::parse(rows).ok());
        let latest = cursor.latest().unwrap_or_default();
        // Known rows cannot be taken out of a page. Looking back repeats them, so it is no default.
        let start = match cursor.before_latest().filter(|_| flags.lookback.is_some()) {
            Some(Since::Time(time)) => written_like(latest, time),
            Some(Since::Number(number)) => number,
            Some(Since::Text(_)) | None => latest.to_owned(),
        };
        let rows = rows.filter(|it| !it.is_definite());
        Ok(Some(ApiCursor { cursor, start, path, rows, is_found: false, missing: None }))
    }

    /// Moves past the values in one page.
    pub fn read(&mut self, response: &Response, limit: usize) -> stage::Result<()> {
        let body = JsonBody::of(response, limit, "--cursor")?;
        let find = |path| body.values_at(path);
        let (values, is_single) = (find(&self.path)?, self.path.is_definite());
        let rows = self.rows.as_ref().map(find).transpose()?.map_or(0, |rows| rows.len());
        if !is_single && (values.len() < rows || values.iter().any(|json| json == "null")) {
            return Err(Error::Failed(format!(
                "a row of {}: {}",
                response.uri.path(),
                self.cursor.null_reason()
            )));
        }
        self.is_found |= !values.is_empty();
        if !self.is_found && self.missing.is_none() {
            self.missing = body.missing_part(&self.path).map(str::to_owned);
        }
        for json in values.iter().filter(|json| !["null", r#""""#].contains(&json.as_str())) {
            let (text, kind) = (json::bare(json), Kind::of(json.as_bytes()[0]));
            let position = match kind {
                // A page's single token is opaque, so it is not ordered even if it looks like a number.
                Kind::String if is_single || text.parse::<f64>().is_err() => {
                    Position::of_text(&text)
                }
                Kind::String | Kind::Number => Position::of_number(&text),
                _ => return Err(Error::Failed(format!("--cursor leads to {}", kind.described()))),
            };
            self.cursor.advance(position).map_err(Error::failed)?;
        }
        Ok(())
    }

    /// After the last page. A path that has given a value in any run is taken to be right.
    pub fn finish(self, out: &mut Output) -> stage::Result<()> {
        match self.missing.filter(|_| !self.is_found && self.cursor.latest().is_none()) {
            Some(part) => Err(Error::Failed(format!(
                "--cursor {} finds nothing, so each run would fetch the same; no page has its {part}",
                self.cursor.field()
            ))),
            None => self.cursor.finish(out).map_err(Error::Fatal),
        }
    }
}

/// An API that writes its times with no zone, or as days, is likely to read them only so.
fn written_like(sample: &str, time: Timestamp) -> String {
    let format = match sample.as_bytes().get(10) {
        _ if sample.parse::<Timestamp>().is_ok() => "%FT%TZ",
        Some(b' ') => "%F %T",
        Some(_) => "%FT%T",
        None => "%F",
    };
    time.strftime(format).to_string()
}
