//! The few operations that an instruction set must supply.

use std::ops::{BitAnd, BitOr, BitXor};

use bytemuck::{Pod, Zeroable};

use super::adder::Two;

/// A cache line: memory that any kernel's vectors can be read from.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line([u32; 16]);

/// An integer for each lane, in order.
pub type Row<V> = [V; 32];

/// A register's worth of 32-bit words.
///
/// As a *plane*, it is one bit of each of many templates. Lane `t` is bit `t / WORDS` of word
/// `t % WORDS`, which is the order that [`transpose`] turns into a [`Row`].
pub trait Vector: Pod + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> {
    /// The form in which these instructions add bits fastest.
    type Two: Two<Self>;
    const WORDS: usize = size_of::<Self>() / 4;
    const LANES: usize = size_of::<Self>() * 8;

    fn splat(word: u32) -> Self;
    /// `self & !other`.
    fn and_not(self, other: Self) -> Self;
    fn shift_left(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;
    fn add(self, other: Self) -> Self;
    /// Words that sum to the number of set bits.
    fn count_ones(self) -> Self;

    /// Starts to fetch a cache line. Any address is harmless.
    #[inline(always)]
    fn prefetch(_address: *const u8) {}

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(!0)
    }

    #[inline(always)]
    fn words(&self) -> &[u32] {
        bytemuck::must_cast_slice(std::slice::from_ref(self))
    }

    #[inline(always)]
    fn words_mut(&mut self) -> &mut [u32] {
        bytemuck::must_cast_slice_mut(std::slice::from_mut(self))
    }

    /// Lanes past the last go round again.
    #[inline(always)]
    fn get(&self, lane: usize) -> bool {
        self.words()[lane % Self::WORDS] >> (lane / Self::WORDS % 32) & 1 == 1
    }

    #[inline(always)]
    fn set(&mut self, lane: usize, bit: bool) {
        let (word, place) = (&mut self.words_mut()[lane % Self::WORDS], lane / Self::WORDS % 32);
        *word = *word & !(1 << place) | u32::from(bit) << place;
    }

    /// Visits the lanes whose bit is set.
    #[inline(always)]
    fn for_each_lane(self, mut visit: impl FnMut(usize)) {
        for (pair, &[even, odd]) in self.words().as_chunks().0.iter().enumerate() {
            let mut left = u64::from(odd) << 32 | u64::from(even);
            while left != 0 {
                let bit = left.trailing_zeros() as usize;
                visit(bit % 32 * Self::WORDS + 2 * pair + bit / 32);
                left &= left - 1;
            }
        }
    }

    /// The plane of a 0 or 1 for each lane.
    #[inline(always)]
    fn gather_bits(lanes: &Row<Self>) -> Self {
        let mut bits = Self::splat(0);
        for &words in lanes.iter().rev() {
            bits = bits.add(bits) | words;
        }
        bits
    }
}

/// The integers of a row.
#[inline(always)]
pub fn integers<V: Vector>(row: &Row<V>) -> &[i32] {
    bytemuck::must_cast_slice(row)
}

#[inline(always)]
pub fn integers_mut<V: Vector>(row: &mut Row<V>) -> &mut [i32] {
    bytemuck::must_cast_slice_mut(row)
}

/// Defines `&`, `|` and `^` for a vector type from one expression each.
macro_rules! bit_operators {
    ($vector:ty, |$a:ident, $b:ident| $and:expr, $or:expr, $xor:expr) => {
        bit_operators!(@one $vector, BitAnd, bitand, $a, $b, $and);
        bit_operators!(@one $vector, BitOr, bitor, $a, $b, $or);
        bit_operators!(@one $vector, BitXor, bitxor, $a, $b, $xor);
    };
    (@one $vector:ty, $operator:ident, $method:ident, $a:ident, $b:ident, $body:expr) => {
        impl std::ops::$operator for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $body
            }
        }
    };
}
pub(super) use bit_operators;

/// Transposes each `N` by `N` square of bits that runs down the rows; `N` is 16 or 32.
#[inline(always)]
pub fn transpose<V: Vector, const N: usize>(rows: &mut [V; N]) {
    if N == 32 {
        swap_corners::<V, N, 16>(rows, 0x0000_ffff);
    }
    swap_corners::<V, N, 8>(rows, 0x00ff_00ff);
    swap_corners::<V, N, 4>(rows, 0x0f0f_0f0f);
    swap_corners::<V, N, 2>(rows, 0x3333_3333);
    swap_corners::<V, N, 1>(rows, 0x5555_5555);
}

#[inline(always)]
fn swap_corners<V: Vector, const N: usize, const SIDE: usize>(rows: &mut [V; N], low_bits: u32) {
    for index in 0..N / 2 {
        let upper = index / SIDE * 2 * SIDE + index % SIDE;
        let moved = (rows[upper].shift_right(SIDE as u32) ^ rows[upper + SIDE]) & V::splat(low_bits);
        rows[upper] = rows[upper] ^ moved.shift_left(SIDE as u32);
        rows[upper + SIDE] = rows[upper + SIDE] ^ moved;
    }
}
