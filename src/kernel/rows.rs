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
    #[inline(always)]
    pub fn read(self, row: usize, start: isize, mut words: &mut [u64]) {
        let Some(bytes) = self.bytes else { return words.fill(!0) };
        let mut at = start.rem_euclid(self.row_bits as isize) as usize;
        let row_start = row * self.row_bits;
        while !words.is_empty() {
            // Whole words up to the end of the row, then one that is pieced together across it.
            let (whole, rest) = words.split_at_mut(((self.row_bits - at) / 64).min(words.len()));
            read_straight(bytes, row_start + at, whole);
            at += 64 * whole.len();
            words = rest;
            if at == self.row_bits {
                at = 0;
            } else if let Some(word) = words.split_off_first_mut() {
                let mut filled = 0;
                *word = 0;
                while filled < 64 {
                    at = if at == self.row_bits { 0 } else { at };
                    let taken = (64 - filled).min(self.row_bits - at);
                    *word |= (window(padded(bytes, (row_start + at) / 8), row_start + at) & leading(taken)) >> filled;
                    (filled, at) = (filled + taken, at + taken);
                }
            }
        }
    }

    /// Reads the row once round, and zeros after it.
    #[inline(always)]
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

/// Fills `words` from bit `start` on. The bytes must hold them all.
#[inline(always)]
fn read_straight(bytes: &[u8], start: usize, words: &mut [u64]) {
    let (these, skipped) = (bytes[start / 8..].as_chunks().0, start % 8);
    if skipped == 0 {
        return words.iter_mut().zip(these).for_each(|(word, &bytes)| *word = u64::from_be_bytes(bytes));
    }
    for ((word, &this), &next) in words.iter_mut().zip(these).zip(bytes[start / 8 + 1..].as_chunks().0) {
        *word = u64::from_be_bytes(this) << skipped | u64::from_be_bytes(next) >> (8 - skipped);
    }
}

/// The 64 bits from bit `start % 8`.
#[inline(always)]
fn window([eight @ .., ninth]: [u8; 9], start: usize) -> u64 {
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
