//! Finds the bytes that matter to a row scanner, 64 at a time.
//!
//! Cells are too short for a `memchr` call each to pay off. Instead a stretch of text becomes
//! a bit mask, in a loop that the compiler turns into vector instructions.

use super::dialect::Dialect;

const STRIDE: usize = u64::BITS as usize;

/// The positions of separators, quotes, line ends and everything that JSON must escape.
pub struct Marks<'a> {
    text: &'a [u8],
    separator: u8,
    quote: u8,
    /// The position that the lowest bit of `mask` stands for.
    base: usize,
    mask: u64,
}

impl<'a> Marks<'a> {
    pub fn new(text: &'a [u8], dialect: Dialect) -> Self {
        let quote = dialect.quote.unwrap_or(b'"');
        let mut marks = Self { text, separator: dialect.separator, quote, base: 0, mask: 0 };
        marks.mask = marks.mask_of(text);
        marks
    }

    /// The next position, or the length of the text when there is none.
    #[inline]
    pub fn advance(&mut self) -> usize {
        while self.mask == 0 {
            self.base += STRIDE;
            match self.text.get(self.base..) {
                Some(rest) => self.mask = self.mask_of(rest),
                None => return self.text.len(),
            }
        }
        let position = self.base + self.mask.trailing_zeros() as usize;
        self.mask &= self.mask - 1;
        position
    }

    #[inline(never)]
    fn mask_of(&self, text: &[u8]) -> u64 {
        let mut flags = [0; STRIDE];
        match text.first_chunk::<STRIDE>() {
            Some(stretch) => self.flag(stretch, &mut flags),
            None => self.flag(text, &mut flags),
        }
        // The product gathers the lowest bit of each of eight bytes in its top byte.
        const GATHER: u64 = 0x0102_0408_1020_4080;
        let (words, _) = flags.as_chunks::<8>();
        words
            .iter()
            .rfold(0, |mask, &word| mask << 8 | u64::from_le_bytes(word).wrapping_mul(GATHER) >> 56)
    }

    #[inline(always)]
    fn flag(&self, text: &[u8], flags: &mut [u8; STRIDE]) {
        for (flag, &byte) in flags.iter_mut().zip(text) {
            let is_csv = (byte == self.separator) | (byte == self.quote);
            *flag = u8::from(is_csv | (byte < b' ') | (byte == b'"') | (byte == b'\\'));
        }
    }
}
