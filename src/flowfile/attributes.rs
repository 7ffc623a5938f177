//! Attributes, held as they travel: reading or writing a frame's worth is one copy.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::io::{self, BufRead, Read};
use std::ops::Range;
use std::sync::OnceLock;

use super::is_reserved;
use super::lengths::{length_at, put_text};

/// The most that the encoded attributes of one FlowFile may take.
pub const MAX_ATTRIBUTE_BYTES: usize = 16 << 20;

/// Names and values in the order in which they were set.
#[derive(Clone, Default)]
pub struct Attributes {
    /// The pairs in the stream's encoding. Every name and value is valid UTF-8.
    encoded: Vec<u8>,
    /// A foreign frame may repeat a name; the last one counts.
    pairs: Vec<Pair>,
    /// The position of each name, made only when one is looked up among very many.
    index: OnceLock<Box<Index>>,
}

type Index = HashMap<Box<[u8]>, usize>;

/// Up to this many pairs are searched one by one.
const FEW_PAIRS: usize = 128;
/// Up to this many changes are made one by one.
const FEW_CHANGES: usize = 8;

#[derive(Clone)]
struct Pair {
    name: Range<usize>,
    value: Range<usize>,
}

impl Attributes {
    /// No attributes.
    pub fn new() -> Self {
        Self::default()
    }

    /// The value of `name`.
    pub fn get(&self, name: &str) -> Option<&str> {
        if self.pairs.len() > FEW_PAIRS {
            self.index.get_or_init(|| Box::new(self.raw_names().map(Box::from).zip(0..).collect()));
        }
        self.find(name).map(|at| self.text(&self.pairs[at].value))
    }

    /// Sets `name`, which then comes last.
    pub fn set(&mut self, name: &str, value: &str) {
        self.remove(name);
        self.push(name, value);
    }

    /// Removes `name`, if it is there.
    pub fn remove(&mut self, name: &str) {
        if self.contains(name) {
            self.retain(|other| other != name);
        }
    }

    /// Each name once, with its value.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let mut seen = HashSet::with_capacity(self.pairs.len());
        let newest_first = self.all_pairs().rev().filter(|(name, _)| seen.insert(*name));
        newest_first.collect::<Vec<_>>().into_iter().rev()
    }

    /// What listings and patterns see: all but the reserved names.
    pub(crate) fn visible(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().filter(|(name, _)| !is_reserved(name))
    }

    #[inline]
    pub(crate) fn raw_names(&self) -> impl Iterator<Item = &[u8]> {
        self.pairs.iter().map(|pair| &self.encoded[pair.name.clone()])
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    pub(crate) fn contains(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub(crate) fn set_default(&mut self, name: &str, value: impl FnOnce() -> String) {
        if !self.contains(name) {
            self.push(name, &value());
        }
    }

    /// Appends without looking for an earlier value, which the new one hides.
    pub(crate) fn push(&mut self, name: &str, value: &str) {
        if let Some(index) = self.index.get_mut() {
            index.insert(name.as_bytes().into(), self.pairs.len());
        }
        let name = put_text(&mut self.encoded, name);
        let value = put_text(&mut self.encoded, value);
        self.pairs.push(Pair { name, value });
    }

    /// Keeps the names that `keep` accepts, closing the gaps in place.
    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&str) -> bool) {
        let (mut from, mut to, mut kept) = (0, 0, 0);
        for at in 0..self.pairs.len() {
            let Pair { name, value } = self.pairs[at].clone();
            if keep(self.text(&name)) {
                let gap = from - to;
                self.encoded.copy_within(from..value.end, to);
                self.pairs[kept] = Pair {
                    name: name.start - gap..name.end - gap,
                    value: value.start - gap..value.end - gap,
                };
                to = value.end - gap;
                kept += 1;
            }
            from = value.end;
        }
        self.encoded.truncate(to);
        self.pairs.truncate(kept);
        self.index.take();
    }

    /// Sets all of `changes`, in time that grows with the sum of the two sizes.
    #[inline]
    pub(crate) fn merge(&mut self, changes: &Attributes) {
        if !changes.is_empty() {
            self.set_all(changes);
        }
    }

    /// Whether `more` can simply follow these, since no name would then come twice.
    #[inline]
    pub(crate) fn lacks_all_of(&self, more: &Attributes) -> bool {
        let is_new = |(at, name): (usize, &[u8])| {
            !self.raw_names().chain(more.raw_names().take(at)).any(|other| other == name)
        };
        more.pairs.len() <= FEW_CHANGES && more.raw_names().enumerate().all(is_new)
    }

    fn set_all(&mut self, changes: &Attributes) {
        if changes.pairs.len() <= FEW_CHANGES {
            return changes.all_pairs().for_each(|(name, value)| self.set(name, value));
        }
        let changed: HashSet<&str> = changes.all_pairs().map(|(name, _)| name).collect();
        self.retain(|name| !changed.contains(name));
        changes.iter().for_each(|(name, value)| self.push(name, value));
    }

    #[inline]
    pub(crate) fn clear(&mut self) {
        self.truncate(0);
    }

    /// Keeps the first `count` pairs.
    #[inline]
    fn truncate(&mut self, count: usize) {
        self.pairs.truncate(count);
        self.encoded.truncate(self.pairs.last().map_or(0, |last| last.value.end));
        self.index.take();
    }

    /// Becomes a copy of `other` without giving up the buffers.
    pub(crate) fn copy_from(&mut self, other: &Attributes) {
        self.encoded.clone_from(&other.encoded);
        self.pairs.clone_from(&other.pairs);
        self.index.take();
    }

    /// The number of encoded pairs, and their bytes.
    pub(crate) fn encoded(&self) -> (usize, &[u8]) {
        (self.pairs.len(), &self.encoded)
    }

    /// Replaces these attributes with the next `count` pairs of `input`. The pieces of one split
    /// start with the same pairs, which are then neither copied nor parsed again.
    #[inline]
    pub(super) fn decode(&mut self, input: &mut impl BufRead, count: usize) -> io::Result<()> {
        const SMALLEST_PAIR: usize = 4;
        check_size(count.saturating_mul(SMALLEST_PAIR))?;
        let buffered = input.fill_buf()?;
        let same = common_prefix(buffered, &self.encoded);
        let unchanged = self.pairs.iter().rposition(|pair| pair.value.end <= same);
        self.truncate(unchanged.map_or(0, |last| last + 1).min(count));
        let kept = self.encoded.len();
        if let Ok(end) = index_pairs(buffered, count, &mut self.pairs) {
            check_size(end).inspect_err(|_| self.clear())?;
            self.encoded.extend_from_slice(&buffered[kept..end]);
            input.consume(end);
        } else {
            self.clear();
            self.read_in_pieces(input, count).inspect_err(|_| self.clear())?;
        }
        if !self.encoded[kept..].is_ascii() {
            self.replace_invalid_text(kept);
        }
        Ok(())
    }

    #[cold]
    fn read_in_pieces(&mut self, input: &mut impl BufRead, count: usize) -> io::Result<()> {
        while let Err(needed) = index_pairs(&self.encoded, count, &mut self.pairs) {
            check_size(needed)?;
            let missing = (needed - self.encoded.len()) as u64;
            if input.take(missing).read_to_end(&mut self.encoded)? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
        }
        Ok(())
    }

    /// Bad UTF-8 becomes U+FFFD, as in NiFi's reader. The first `checked` bytes have none.
    fn replace_invalid_text(&mut self, checked: usize) {
        let lossy = |range: &Range<usize>| String::from_utf8_lossy(&self.encoded[range.clone()]);
        let valid = |range: &Range<usize>| str::from_utf8(&self.encoded[range.clone()]).is_ok();
        let mut unchecked = self.pairs.iter().rev().take_while(|pair| pair.value.end > checked);
        if !unchecked.all(|pair| valid(&pair.name) && valid(&pair.value)) {
            let mut replaced = Attributes::new();
            for pair in &self.pairs {
                replaced.push(&lossy(&pair.name), &lossy(&pair.value));
            }
            *self = replaced;
        }
    }

    #[inline]
    fn find(&self, name: &str) -> Option<usize> {
        if let Some(index) = self.index.get() {
            return index.get(name.as_bytes()).copied();
        }
        self.pairs.iter().rposition(|pair| {
            pair.name.len() == name.len() && &self.encoded[pair.name.clone()] == name.as_bytes()
        })
    }

    /// A repeated name comes as often as it is there.
    pub(crate) fn all_pairs(&self) -> impl DoubleEndedIterator<Item = (&str, &str)> {
        self.pairs.iter().map(|pair| (self.text(&pair.name), self.text(&pair.value)))
    }

    fn text(&self, range: &Range<usize>) -> &str {
        str::from_utf8(&self.encoded[range.clone()]).expect("validated when it was stored")
    }
}

/// How many leading bytes are the same, counted in steps of 16.
#[inline]
fn common_prefix(one: &[u8], other: &[u8]) -> usize {
    let blocks = one.as_chunks::<16>().0.iter().zip(other.as_chunks::<16>().0);
    16 * blocks.take_while(|(one, other)| one == other).count()
}

/// Extends `pairs` to `count` and returns where they end, or else the length that `bytes` must
/// reach for the next step. A later call carries on from there.
#[inline]
fn index_pairs(bytes: &[u8], count: usize, pairs: &mut Vec<Pair>) -> Result<usize, usize> {
    let text_at = |at: usize| {
        let (length, start) = length_at(bytes, at)?;
        let end = start.saturating_add(length);
        if end <= bytes.len() { Ok(start..end) } else { Err(end) }
    };
    let mut at = pairs.last().map_or(0, |pair| pair.value.end);
    while pairs.len() < count {
        let name = text_at(at)?;
        let value = text_at(name.end)?;
        at = value.end;
        pairs.push(Pair { name, value });
    }
    Ok(at)
}

pub(super) fn check_size(bytes: usize) -> io::Result<()> {
    if bytes > MAX_ATTRIBUTE_BYTES {
        let cause = "the attributes exceed the limit of 16 MB for one FlowFile";
        return Err(io::Error::new(io::ErrorKind::InvalidData, cause));
    }
    Ok(())
}

impl<N: AsRef<str>, V: AsRef<str>> FromIterator<(N, V)> for Attributes {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(pairs: I) -> Self {
        let (mut given, mut distinct) = (Attributes::new(), Attributes::new());
        for (name, value) in pairs {
            given.push(name.as_ref(), value.as_ref());
        }
        distinct.merge(&given);
        distinct
    }
}

impl fmt::Debug for Attributes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map().entries(self.iter()).finish()
    }
}
