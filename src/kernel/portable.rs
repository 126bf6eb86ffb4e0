//! Vectors as plain words, for any processor.

use bytemuck::{Pod, Zeroable};

use super::{
    Job,
    adder::Compared,
    vector::{Vector, bit_operators},
};

pub(super) fn run<J: Job>(job: J) -> J::Output {
    job.run::<Portable>()
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(32))]
struct Portable([u32; 8]);

impl Portable {
    #[inline(always)]
    fn zip(self, other: Self, combine: impl Fn(u32, u32) -> u32) -> Self {
        Self(std::array::from_fn(|word| combine(self.0[word], other.0[word])))
    }
}

bit_operators!(Portable, |a, b| a.zip(b, |a, b| a & b), a.zip(b, |a, b| a | b), a.zip(b, |a, b| a ^ b));

impl Vector for Portable {
    type Two = Compared<Self>;

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self([word; 8])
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
