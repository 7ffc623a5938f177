//! The permissions of a FlowFile's source, which no copy of its data may exceed.

use super::Attributes;

/// In octal. It is left out where everyone may read the source.
const MODE: &str = "flowfile.mode";

impl Attributes {
    /// The widest permissions that a file with this data may have.
    pub(crate) fn mode(&self) -> u32 {
        let stated = self.get(MODE).and_then(|text| u32::from_str_radix(text, 8).ok());
        stated.unwrap_or(0o666) & 0o666 | 0o600
    }

    /// Notes that some of the data is from a file with the permissions `mode`.
    pub(crate) fn restrict(&mut self, mode: u32) {
        if mode & 0o044 != 0o044 {
            self.set(MODE, &format!("{:o}", self.mode() & mode));
        }
    }
}
