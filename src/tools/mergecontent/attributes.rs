//! The attributes that the members of a bin agree on.

use indexmap::IndexMap;

use super::args::KeepAttributes;
use crate::flowfile::Attributes;

#[derive(Default)]
pub struct Agreement {
    values: IndexMap<String, Vote>,
    members: u64,
    /// Of the names and values.
    pub bytes: usize,
}

struct Vote {
    /// `None` once two members have disagreed.
    value: Option<String>,
    /// How many members in a row, from the first, have had it.
    members: u64,
}

impl Agreement {
    pub fn add(&mut self, attributes: &Attributes, keep: KeepAttributes) {
        for (at, (name, value)) in attributes.all_pairs().enumerate() {
            // Members mostly list their attributes in one order, which spares the hashing.
            let in_place =
                self.values.get_index(at).filter(|(other, _)| *other == name).map(|_| at);
            match in_place.or_else(|| self.values.get_index_of(name)) {
                Some(known) => {
                    let vote = &mut self.values[known];
                    vote.value.take_if(|agreed| agreed != value);
                    vote.members += u64::from(vote.members == self.members);
                }
                None if self.members == 0 || keep == KeepAttributes::Unique => {
                    self.bytes += name.len() + value.len();
                    let vote =
                        Vote { value: Some(value.to_owned()), members: (self.members == 0).into() };
                    self.values.insert(name.to_owned(), vote);
                }
                None => {}
            }
        }
        self.members += 1;
    }

    /// The value that every member has.
    pub fn common(&self, name: &str) -> Option<&str> {
        self.values.get(name).filter(|vote| vote.members == self.members)?.value.as_deref()
    }

    pub fn result(&self, keep: KeepAttributes) -> Attributes {
        let is_kept = |vote: &Vote| keep == KeepAttributes::Unique || vote.members == self.members;
        let kept = self.values.iter().filter(|(_, vote)| is_kept(vote));
        kept.filter_map(|(name, vote)| Some((name, vote.value.as_ref()?))).collect()
    }
}
