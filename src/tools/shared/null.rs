//! What a JSON null becomes as content or as an attribute.

/// NiFi's Null Value Representation.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Null {
    #[value(alias = "empty string")]
    Empty,
    #[value(alias = "the string 'null'")]
    Null,
}

impl Null {
    /// Empties `json` if it is null and that is the choice.
    pub fn apply(self, json: &[u8]) -> &[u8] {
        if self == Null::Empty && json == b"null" { b"" } else { json }
    }
}
