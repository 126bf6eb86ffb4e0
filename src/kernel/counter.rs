//! A total for each lane, with a plane for each binary digit.

use bytemuck::{Pod, Zeroable};

use super::{
    adder::{Terms, Two, add_4, add_16, add_64},
    vector::{Row, Vector, transpose},
};

/// The digit that terms are added to. The one below lets a total start from a half.
const TERM_DIGIT: usize = 1;
/// The digit that carries out of a chunk are added to, once enough are saved up.
const CARRY_DIGIT: usize = TERM_DIGIT + 6;
/// The carries that are added in one go.
pub const SAVED: usize = 16;
/// Enough for twice the bits of the largest template.
const DIGITS: usize = 22;

/// The digits, and then the saved carries.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Counter<V>([V; DIGITS + SAVED]);

/// The digits that totals can fill, with templates of this many bits.
#[inline(always)]
pub fn used_digits(bits: usize) -> usize {
    // Padding makes a sum of differences up to a chunk larger.
    (2 * (bits + 64)).ilog2() as usize + 1
}

impl<V: Vector> Counter<V> {
    /// Sets the totals to zero, and lends the digits for another start.
    #[inline(always)]
    pub fn clear(&mut self, used_digits: usize) -> &mut [V] {
        for digit in &mut self.0[..used_digits] {
            *digit = V::splat(0);
        }
        &mut self.0[..used_digits]
    }

    /// Adds 64 terms, and keeps their carry as the `saved`-th.
    #[inline(always)]
    pub fn add_chunk(&mut self, chunk: &impl Terms<V>, saved: usize) {
        let mut digits = self.load::<6>(TERM_DIGIT);
        self.0[DIGITS + saved] = add_64(chunk, 0, &mut digits).add_to(&mut digits[5]);
        self.store(TERM_DIGIT, digits);
    }

    /// Adds the first `saved` carries.
    #[inline(always)]
    pub fn add_carries(&mut self, saved: usize, used_digits: usize) {
        let (mut digits, carries) = (self.load::<4>(CARRY_DIGIT), &mut self.0[DIGITS..]);
        let (mut carry, reached) = if saved <= 4 {
            carries[saved..saved + 3].fill(V::splat(0));
            (add_4(carries, 0, &mut digits).add_to(&mut digits[1]), 2)
        } else {
            carries[saved..].fill(V::splat(0));
            (add_16(carries, 0, &mut digits).add_to(&mut digits[3]), 4)
        };
        self.store(CARRY_DIGIT, digits);
        for digit in self.0.iter_mut().take(used_digits).skip(CARRY_DIGIT + reached) {
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
    }

    #[inline(always)]
    pub fn totals(&self, used_digits: usize) -> Totals<'_, V> {
        Totals(&self.0[..used_digits])
    }

    #[inline(always)]
    fn load<const N: usize>(&self, first: usize) -> [V; N] {
        let mut digits = [V::splat(0); N];
        for (digit, &plane) in digits.iter_mut().zip(&self.0[first..DIGITS]) {
            *digit = plane;
        }
        digits
    }

    #[inline(always)]
    fn store<const N: usize>(&mut self, first: usize, digits: [V; N]) {
        self.0[first..first + N].copy_from_slice(&digits);
    }
}

/// The digits of a finished count, from the lowest.
#[derive(Clone, Copy)]
pub struct Totals<'a, V>(pub &'a [V]);

impl<V: Vector> Totals<'_, V> {
    /// Writes each lane's total, of `halves` or else of terms, plus its `base` and less `excess`.
    #[inline(always)]
    pub fn read(self, halves: bool, (base, excess): (&Row<V>, i32), totals: &mut Row<V>) {
        let (first, less) = (if halves { 0 } else { TERM_DIGIT }, V::splat(excess.wrapping_neg() as u32));
        let (mut low, low_half) = (self.sixteen(first), V::splat(0xffff));
        transpose(&mut low);
        for (index, low) in low.into_iter().enumerate() {
            for (index, total) in [(index, low & low_half), (index + 16, low.shift_right(16))] {
                totals[index] = total.add(less).add(base[index]);
            }
        }
        if self.0.len() > first + 16 {
            let mut high = self.sixteen(first + 16);
            transpose(&mut high);
            for (index, high) in high.into_iter().enumerate() {
                for (index, more) in [(index, high.shift_left(16)), (index + 16, high.and_not(low_half))] {
                    totals[index] = totals[index].add(more);
                }
            }
        }
    }

    /// One lane's total, in halves.
    #[inline(always)]
    pub fn total(self, lane: usize) -> i32 {
        self.0.iter().rev().fold(0, |total, digit| total << 1 | i32::from(digit.get(lane)))
    }

    /// The lanes whose total is at least `least` halves, which must fit the digits.
    #[inline(always)]
    pub fn at_least(self, least: i32) -> V {
        let mut passing = V::splat(!0);
        for (place, &digit) in self.0.iter().enumerate() {
            passing = if least >> place & 1 == 1 { passing & digit } else { passing | digit };
        }
        passing
    }

    #[inline(always)]
    fn sixteen(self, first: usize) -> [V; 16] {
        let mut digits = [V::splat(0); 16];
        for (place, digit) in digits.iter_mut().enumerate() {
            *digit = self.0.get(first + place).copied().unwrap_or(*digit);
        }
        digits
    }
}
