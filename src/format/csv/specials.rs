//! Finds the bytes that matter to a row scanner, 64 at a time.
//!
//! Cells are too short for a `memchr` call each to pay off. Instead a stretch of text becomes
//! a bit mask, by vector instructions.

use wide::u8x16;

use super::dialect::Dialect;

const STRIDE: usize = u64::BITS as usize;

/// The positions of separators, quotes, escapes, line ends and everything that JSON must escape.
pub struct Specials<'a> {
    text: &'a [u8],
    /// The separator, the quote and the escape, each in all lanes.
    own: [u8x16; 3],
    /// The position that the lowest bit of `mask` stands for.
    base: usize,
    mask: u64,
}

impl<'a> Specials<'a> {
    pub fn new(text: &'a [u8], dialect: &Dialect) -> Self {
        let own = [
            dialect.separator.bytes()[0],
            dialect.quote.unwrap_or(b'"'),
            dialect.escape.unwrap_or(b'\\'),
        ];
        let mut specials = Self { text, own: own.map(u8x16::splat), base: 0, mask: 0 };
        specials.mask = specials.mask_of(text);
        specials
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

    /// Skips all positions before `position`.
    pub fn skip_to(&mut self, position: usize) {
        if position >= self.base + STRIDE {
            self.base = position;
            self.mask = self.text.get(position..).map_or(0, |rest| self.mask_of(rest));
        } else if position > self.base {
            self.mask &= u64::MAX << (position - self.base);
        }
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
            let [separator, quote, escape] = self.own.map(|own| lanes.simd_eq(own));
            let special = separator | quote | escape | is(b'"') | is(b'\\') | is_control;
            mask << 16 | u64::from(special.to_bitmask())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn positions_agree_with_a_plain_search() {
        let dialect = Dialect { quote: Some(b'\''), ..Dialect::separated_by(";") };
        for seed in 0..300 {
            let rng = &mut fastrand::Rng::with_seed(seed);
            let text: Vec<u8> = (0..seed).map(|_| rng.u8(..)).collect();
            let is_special = |&at: &usize| text[at] < b' ' || b";'\"\\".contains(&text[at]);
            let mut specials = Specials::new(&text, &dialect);
            for expected in (0..text.len()).filter(is_special).chain([text.len(); 2]) {
                assert_eq!(specials.advance(), expected, "seed {seed}");
            }
        }
    }
}
