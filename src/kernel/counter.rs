//! A total for each lane, with a plane for each binary digit.

use bytemuck::Zeroable;

use super::{
    adder::{Terms, Two, add_16, add_64},
    vector::{LANES, Plane, Vector, transpose},
};

/// The digits that a chunk is added to. What carries out of them is kept for later.
const LOW_DIGITS: usize = 6;
/// The carries that are saved up and then added in one go.
pub const SAVED: usize = 16;
/// Enough to count every bit of the largest template, with padding.
const DIGITS: usize = 22;

/// An integer for each lane.
pub type Row = [i32; LANES];

#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub struct Counter {
    digits: [Plane; DIGITS],
    carries: [Plane; SAVED],
}

impl<V: Vector> Terms<V> for [Plane; SAVED] {
    #[inline(always)]
    fn two(&self, index: usize) -> Two<V> {
        Two::sum(V::load(&self[2 * index]), V::load(&self[2 * index + 1]))
    }
}

impl Counter {
    #[inline(always)]
    pub fn clear<V: Vector>(&mut self, used_digits: usize) {
        self.store(0, [V::splat(0); 16]);
        if used_digits > 16 {
            self.digits[16..].fill(Plane::default());
        }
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

    #[inline(always)]
    pub fn add_chunk<V: Vector>(&mut self, chunk: &impl Terms<V>, saved: usize) {
        let mut digits = self.load::<V, LOW_DIGITS>(0);
        self.carries[saved] = add_64(chunk, 0, &mut digits).add_to(&mut digits[LOW_DIGITS - 1]).plane();
        self.store(0, digits);
    }

    #[inline(always)]
    pub fn add_carries<V: Vector>(&mut self, saved: usize, used_digits: usize) {
        self.carries[saved..].fill(Plane::default());
        let mut digits = self.load::<V, 4>(LOW_DIGITS);
        let mut carry = add_16(&self.carries, 0, &mut digits).add_to(&mut digits[3]);
        self.store(LOW_DIGITS, digits);
        for plane in self.digits.iter_mut().take(used_digits).skip(LOW_DIGITS + 4) {
            let digit = V::load(plane);
            *plane = (digit ^ carry).plane();
            carry = carry & digit;
        }
    }

    /// Writes each lane's total as an integer.
    #[inline(always)]
    pub fn read<V: Vector>(&self, used_digits: usize, totals: &mut Row) {
        let totals: &mut [[u32; 8]; 32] = bytemuck::cast_mut(totals);
        let (mut low, low_half) = (self.load::<V, 16>(0), V::splat(0xffff));
        transpose(&mut low);
        for (index, low) in low.into_iter().enumerate() {
            totals[index] = (low & low_half).plane().0;
            totals[index + 16] = low.shift_right(16).plane().0;
        }
        if used_digits > 16 {
            let mut high = self.load::<V, 16>(16);
            transpose(&mut high);
            for (index, high) in high.into_iter().enumerate() {
                totals[index] = (V::load(&Plane(totals[index])) | high.shift_left(16)).plane().0;
                totals[index + 16] = (V::load(&Plane(totals[index + 16])) | high.and_not(low_half)).plane().0;
            }
        }
    }
}
