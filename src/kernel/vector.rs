//! The few operations that an instruction set must supply.

use std::ops::{BitAnd, BitOr, BitXor};

use bytemuck::{Pod, Zeroable};

/// The templates that share a plane.
pub const LANES: usize = 256;

/// One bit of each of 256 templates. Lane `t` is bit `t / 8` of word `t % 8`, which is the order
/// that [`transpose`] turns into an array of 256 integers.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(32))]
pub struct Plane(pub [u32; 8]);

impl Plane {
    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> bool {
        self.0[lane % 8] >> (lane / 8) & 1 == 1
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, bit: bool) {
        self.0[lane % 8] = self.0[lane % 8] & !(1 << (lane / 8)) | u32::from(bit) << (lane / 8);
    }

    /// Visits the lanes whose bit is set.
    #[inline(always)]
    pub(super) fn for_each_lane(self, mut visit: impl FnMut(usize)) {
        for (pair, &[even, odd]) in self.0.as_chunks().0.iter().enumerate() {
            let mut left = u64::from(odd) << 32 | u64::from(even);
            while left != 0 {
                let bit = left.trailing_zeros() as usize;
                visit(bit % 32 * 8 + 2 * pair + bit / 32);
                left &= left - 1;
            }
        }
    }
}

/// 256 bits in registers, as eight words.
pub trait Vector: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self> {
    fn load(plane: &Plane) -> Self;
    fn plane(self) -> Plane;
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
    fn splat(word: u32) -> Self {
        Self::load(&Plane([word; 8]))
    }

    /// The plane of a 0 or 1 for each lane.
    #[inline(always)]
    fn gather_bits(lanes: &[u32; LANES]) -> Plane {
        let mut bits = Self::splat(0);
        for &words in lanes.as_chunks().0.iter().rev() {
            bits = bits.add(bits) | Self::load(&Plane(words));
        }
        bits.plane()
    }

    #[inline(always)]
    fn not(self) -> Self {
        self ^ Self::splat(!0)
    }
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
