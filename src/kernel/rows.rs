//! Reads the rows of packed bits a word at a time, turned by any amount.

/// Packed bits cut into rows that each wrap around.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// `None` reads as all ones, which is what no mask means.
    pub bytes: Option<&'a [u8]>,
    pub row_bits: usize,
}

impl Rows<'_> {
    /// Fills `words` with a row's bits from bit `start` on, round and round. The first bit is a
    /// word's most significant.
    #[inline]
    pub fn read(self, row: usize, start: isize, words: &mut [u64]) {
        let Some(bytes) = self.bytes else { return words.fill(!0) };
        let mut at = start.rem_euclid(self.row_bits as isize) as usize;
        for word in words {
            let mut filled = 0;
            *word = 0;
            while filled < 64 {
                let taken = (64 - filled).min(self.row_bits - at);
                *word |= (window(bytes, row * self.row_bits + at) & leading(taken)) >> filled;
                filled += taken;
                at = if at + taken == self.row_bits { 0 } else { at + taken };
            }
        }
    }

    /// Reads the row once round, and zeros after it.
    pub fn read_once(self, row: usize, start: isize, words: &mut [u64]) {
        let (used, spare) = words.split_at_mut(self.row_bits.div_ceil(64));
        self.read(row, start, used);
        used[used.len() - 1] &= leading((self.row_bits - 1) % 64 + 1);
        spare.fill(0);
    }
}

/// A word whose first `bits` bits, 1 to 64, are set.
#[inline(always)]
pub fn leading(bits: usize) -> u64 {
    !0 << (64 - bits)
}

/// The 64 bits from bit `start`, with zeros past the end.
#[inline(always)]
pub fn window(bytes: &[u8], start: usize) -> u64 {
    let nine: [u8; 9] = padded(bytes, start / 8);
    let [eight @ .., ninth] = nine;
    u64::from_be_bytes(eight) << (start % 8) | u64::from(ninth) << (start % 8) >> 8
}

/// `N` bytes from `start`, with zeros past the end.
#[inline(always)]
pub fn padded<const N: usize>(bytes: &[u8], start: usize) -> [u8; N] {
    let rest = &bytes[start..];
    rest.first_chunk().copied().unwrap_or_else(|| {
        let mut chunk = [0; N];
        chunk[..rest.len()].copy_from_slice(rest);
        chunk
    })
}
