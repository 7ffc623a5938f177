//! How uuids are derived. They become document ids, so none of this may ever change:
//! docs/stream.md states the recipe and the tests freeze its results.

use std::io;

use super::Content;

/// A uuid in its text form.
#[derive(Clone, Copy)]
pub struct Uuid([u8; uuid::fmt::Hyphenated::LENGTH]);

impl Uuid {
    fn from_hash(hash: &blake3::Hash) -> Self {
        let leading = *hash.as_bytes().first_chunk().expect("a hash has 32 bytes");
        let mut text = [0; uuid::fmt::Hyphenated::LENGTH];
        let id = uuid::Builder::from_custom_bytes(leading).into_uuid();
        id.hyphenated().encode_lower(&mut text);
        Uuid(text)
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("hex digits and hyphens")
    }
}

/// The uuid of a file. The names are raw bytes, so two files never differ by less than it sees.
pub fn of_file(path: &[u8], filename: &[u8], content: &Content) -> io::Result<Uuid> {
    let mut hasher = hash_fields(&[b"file", path, filename]);
    content.copy_to(&mut hasher)?;
    Ok(Uuid::from_hash(&hasher.finalize()))
}

/// The id that `es-put --id-hash` gives a document, which has no white space between its tokens.
pub fn of_document(json: &[u8]) -> Uuid {
    Uuid::from_hash(&hash_fields(&[b"document", json]).finalize())
}

/// The uuids of the children that one selector takes from one parent.
#[derive(Clone, Copy)]
pub struct Family(blake3::Hash);

impl Family {
    pub fn new(parent_uuid: &str, selector: &str) -> Self {
        Family(hash_fields(&[b"child", parent_uuid.as_bytes(), selector.as_bytes()]).finalize())
    }

    pub fn child(&self, position: u64) -> Uuid {
        Uuid::from_hash(&blake3::keyed_hash(self.0.as_bytes(), &position.to_be_bytes()))
    }

    /// Names the family as a whole, for `fragment.identifier`.
    pub fn identifier(&self) -> Uuid {
        Uuid::from_hash(&self.0)
    }
}

/// The uuid of a copy that goes to `queue`, after so many `earlier` copies have gone there.
pub fn of_copy(uuid: &str, queue: &str, earlier: u64) -> Uuid {
    Family::new(uuid, &format!("copy {queue}")).child(earlier)
}

/// Gathers the uuid of a merged FlowFile from those of its members.
pub struct Members(blake3::Hash);

impl Default for Members {
    fn default() -> Self {
        Members(hash_fields(&[b"merge"]).finalize())
    }
}

impl Members {
    pub fn add(&mut self, uuid: &str) {
        self.0 = blake3::keyed_hash(self.0.as_bytes(), uuid.as_bytes());
    }

    pub fn uuid(&self) -> Uuid {
        Uuid::from_hash(&self.0)
    }
}

pub fn random() -> String {
    uuid::Uuid::new_v4().to_string()
}

/// `flowFileId`: it follows from the uuid, so every stage sees the same without carrying it.
/// It has 53 bits, which JSON readers hold exactly.
pub fn whole_number(uuid: &str) -> u64 {
    let hash = blake3::hash(uuid.as_bytes());
    u64::from_be_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes")) >> 11
}

fn hash_fields(fields: &[&[u8]]) -> blake3::Hasher {
    let mut hasher = blake3::Hasher::new();
    for field in fields {
        hasher.update(&(field.len() as u64).to_be_bytes()).update(field);
    }
    hasher
}
