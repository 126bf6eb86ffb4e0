//! A total for each lane, with a plane for each binary digit.

use bytemuck::Zeroable;

use super::{
    adder::{Terms, Two, add_4, add_16, add_64},
    vector::{LANES, Plane, Vector, transpose},
};

/// The digit that terms are added to. The one below lets a total start from a half.
const TERM_DIGIT: usize = 1;
/// The digit that carries out of a chunk are added to, once enough are saved up.
const CARRY_DIGIT: usize = TERM_DIGIT + 6;
/// The carries that are added in one go.
pub const SAVED: usize = 16;
/// Enough for twice the bits of the largest template.
const DIGITS: usize = 22;

/// An integer for each lane.
pub type Row = [i32; LANES];

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Counter {
    digits: [Plane; DIGITS],
    carries: [Plane; SAVED],
}

/// The digits that totals can fill, with templates of this many bits.
#[inline(always)]
pub fn used_digits(bits: usize) -> usize {
    // Padding makes a sum of differences up to a chunk larger.
    (2 * (bits + 64)).ilog2() as usize + 1
}

impl<V: Vector> Terms<V> for [Plane; SAVED] {
    #[inline(always)]
    fn two(&self, index: usize) -> Two<V> {
        Two::sum(V::load(&self[2 * index]), V::load(&self[2 * index + 1]))
    }
}

impl Counter {
    /// Sets the totals to zero, and lends the digits for another start.
    #[inline(always)]
    pub fn clear<V: Vector>(&mut self, used_digits: usize) -> &mut [Plane] {
        // The digits above those are never anything else.
        for digit in &mut self.digits[..used_digits] {
            *digit = V::splat(0).plane();
        }
        &mut self.digits
    }

    /// Adds 64 terms, and keeps their carry as the `saved`-th.
    #[inline(always)]
    pub fn add_chunk<V: Vector>(&mut self, chunk: &impl Terms<V>, saved: usize) {
        let mut digits = self.load::<V, 6>(TERM_DIGIT);
        self.carries[saved] = add_64(chunk, 0, &mut digits).add_to(&mut digits[5]).plane();
        self.store(TERM_DIGIT, digits);
    }

    /// Does a quarter of that. Of the four, at most one carries out.
    #[inline(always)]
    pub fn add_quarter<V: Vector>(&mut self, chunk: &impl Terms<V>, quarter: usize, saved: usize) {
        let mut digits = self.load::<V, 6>(TERM_DIGIT);
        let mut carry = add_16(chunk, quarter * 8, &mut digits).add_to(&mut digits[3]);
        for digit in &mut digits[4..] {
            (*digit, carry) = (*digit ^ carry, *digit & carry);
        }
        self.carries[saved] = if quarter == 0 { carry } else { carry | V::load(&self.carries[saved]) }.plane();
        self.store(TERM_DIGIT, digits);
    }

    /// Adds the first `saved` carries.
    #[inline(always)]
    pub fn add_carries<V: Vector>(&mut self, saved: usize, used_digits: usize) {
        let mut digits = self.load::<V, 4>(CARRY_DIGIT);
        let (mut carry, reached) = if saved <= 4 {
            self.carries[saved..saved + 3].fill(Plane::default());
            (add_4(&self.carries, 0, &mut digits).add_to(&mut digits[1]), 2)
        } else {
            self.carries[saved..].fill(Plane::default());
            (add_16(&self.carries, 0, &mut digits).add_to(&mut digits[3]), 4)
        };
        self.store(CARRY_DIGIT, digits);
        for plane in self.digits.iter_mut().take(used_digits).skip(CARRY_DIGIT + reached) {
            let digit = V::load(plane);
            *plane = (digit ^ carry).plane();
            carry = carry & digit;
        }
    }

    /// Writes each lane's total, of `halves` or else of terms, plus its `base` and less `excess`.
    #[inline(always)]
    pub fn read<V: Vector>(&self, used_digits: usize, halves: bool, (base, excess): (&Row, i32), totals: &mut Row) {
        let (base, totals): (&[[u32; 8]; 32], &mut [[u32; 8]; 32]) =
            (bytemuck::cast_ref(base), bytemuck::cast_mut(totals));
        let (first, less) = (if halves { 0 } else { TERM_DIGIT }, V::splat(excess.wrapping_neg() as u32));
        let (mut low, low_half) = (self.load::<V, 16>(first), V::splat(0xffff));
        transpose(&mut low);
        for (index, low) in low.into_iter().enumerate() {
            for (index, total) in [(index, low & low_half), (index + 16, low.shift_right(16))] {
                totals[index] = total.add(less).add(V::load(&Plane(base[index]))).plane().0;
            }
        }
        if used_digits > first + 16 {
            let mut high = self.load::<V, 16>(first + 16);
            transpose(&mut high);
            for (index, high) in high.into_iter().enumerate() {
                for (index, more) in [(index, high.shift_left(16)), (index + 16, high.and_not(low_half))] {
                    totals[index] = V::load(&Plane(totals[index])).add(more).plane().0;
                }
            }
        }
    }

    /// One lane's total, in halves.
    #[inline(always)]
    pub fn total(&self, used_digits: usize, lane: usize) -> i32 {
        self.digits[..used_digits].iter().rev().fold(0, |total, digit| total << 1 | i32::from(digit.get(lane)))
    }

    #[inline(always)]
    pub fn digit<V: Vector>(&self, place: usize) -> V {
        V::load(&self.digits[place])
    }

    /// The lanes whose total is at least `least` halves, which must fit the digits.
    #[inline(always)]
    pub fn at_least<V: Vector>(&self, used_digits: usize, least: i32) -> V {
        let mut passing = V::splat(!0);
        for (place, digit) in self.digits[..used_digits].iter().enumerate() {
            passing = if least >> place & 1 == 1 { passing & V::load(digit) } else { passing | V::load(digit) };
        }
        passing
    }

    #[inline(always)]
    fn load<V: Vector, const N: usize>(&self, first: usize) -> [V; N] {
        let mut digits = [V::splat(0); N];
        for (digit, plane) in digits.iter_mut().zip(&self.digits[first..]) {
            *digit = V::load(plane);
        }
        digits
    }

    #[inline(always)]
    fn store<V: Vector, const N: usize>(&mut self, first: usize, digits: [V; N]) {
        for (plane, digit) in self.digits[first..].iter_mut().zip(digits) {
            *plane = digit.plane();
        }
    }
}
