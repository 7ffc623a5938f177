//! Finds the bytes that matter to a row scanner, 64 at a time.
//!
//! Cells are too short for a `memchr` call each to pay off. Instead a stretch of text becomes
//! a bit mask, by vector instructions.

use wide::u8x16;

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

    fn mask_of(&self, text: &[u8]) -> u64 {
        let Some(stretch) = text.first_chunk::<STRIDE>() else {
            let mut padded = [0; STRIDE];
            padded[..text.len()].copy_from_slice(text);
            return self.mask_of(&padded) & ((1 << text.len()) - 1);
        };
        stretch.as_chunks::<16>().0.iter().rfold(0, |mask, &lanes| {
            let lanes = u8x16::new(lanes);
            let is = |byte| lanes.simd_eq(u8x16::splat(byte));
            let is_control = lanes.min(u8x16::splat(b' ' - 1)).simd_eq(lanes);
            let marked = is(self.separator) | is(self.quote) | is(b'"') | is(b'\\') | is_control;
            mask << 16 | u64::from(marked.to_bitmask())
        })
    }
}
