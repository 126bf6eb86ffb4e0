//! Vectors as plain words, for any processor.

use super::vector::{Plane, Vector, bit_operators};

impl Plane {
    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self(std::array::from_fn(|word| combine(self.0[word], other.0[word])))
    }
}

bit_operators!(Plane, |a, b| a.zip(b, |a, b| a & b), a.zip(b, |a, b| a | b), a.zip(b, |a, b| a ^ b));

impl Vector for Plane {
    #[inline(always)]
    fn load(plane: &Plane) -> Self {
        *plane
    }

    #[inline(always)]
    fn plane(self) -> Plane {
        self
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        Self(self.0.map(|word| word << bits))
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        Self(self.0.map(|word| word >> bits))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, u32::wrapping_add)
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        Self(self.0.map(u32::count_ones))
    }
}
