//! Vectors as AVX-512 registers.

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable};

use super::{
    Job,
    adder::Two,
    vector::{Vector, bit_operators},
};

/// The first processors with AVX-512, which slow their clocks to run it, cannot count bits with it.
pub(super) fn is_present() -> bool {
    use std::is_x86_feature_detected as has;
    super::avx2::is_present() && has!("avx512vpopcntdq") && has!("avx512bw") && has!("avx512dq") && has!("avx512vl")
}

#[target_feature(enable = "avx512vpopcntdq,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt")]
pub(super) fn run<J: Job>(job: J) -> J::Output {
    job.run::<Avx512>()
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Avx512(__m512i);

macro_rules! avx512 {
    ($intrinsics:expr) => {
        // SAFETY: the type is private, and only `run` names it, where AVX-512 is present.
        Avx512(unsafe { $intrinsics })
    };
}

bit_operators!(
    Avx512,
    |a, b| avx512!(_mm512_and_si512(a.0, b.0)),
    avx512!(_mm512_or_si512(a.0, b.0)),
    avx512!(_mm512_xor_si512(a.0, b.0))
);

impl Vector for Avx512 {
    type Two = Apart;

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self(bytemuck::must_cast([word; 16]))
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        avx512!(_mm512_andnot_si512(other.0, self.0))
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        avx512!(_mm512_sll_epi32(self.0, _mm_cvtsi32_si128(bits as i32)))
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        avx512!(_mm512_srl_epi32(self.0, _mm_cvtsi32_si128(bits as i32)))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        avx512!(_mm512_add_epi32(self.0, other.0))
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        avx512!(_mm512_popcnt_epi32(self.0))
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        super::avx2::prefetch(address);
    }
}

/// Two bits as they are. With any function of three inputs in one operation, a full adder takes two.
#[derive(Clone, Copy)]
struct Apart {
    first: Avx512,
    second: Avx512,
    /// Whether `second` stands for its opposite. It is known when compiling, so costs nothing.
    inverted: bool,
}

// The truth tables of the three inputs. An expression of them is the table of that expression.
const A: i32 = 0xf0;
const B: i32 = 0xcc;
const C: i32 = 0xaa;
const NOT_B: i32 = B ^ 0xff;

/// The carry of a full adder, from two inputs and the sum. The third input's register is then free for the sum.
const fn carry(a: i32, b: i32, sum: i32) -> i32 {
    a & b | (a ^ b) & !sum
}

#[inline(always)]
fn ternary<const TABLE: i32>(a: Avx512, b: Avx512, c: Avx512) -> Avx512 {
    avx512!(_mm512_ternarylogic_epi32::<TABLE>(a.0, b.0, c.0))
}

impl Two<Avx512> for Apart {
    #[inline(always)]
    fn sum(first: Avx512, second: Avx512) -> Self {
        Self { first, second, inverted: false }
    }

    #[inline(always)]
    fn difference(plus: Avx512, minus: Avx512) -> Self {
        Self { first: plus, second: minus, inverted: true }
    }

    #[inline(always)]
    fn add_with(self, other: Self, digit: &mut Avx512) -> Self {
        // Only the second adder waits for the digit.
        let mut rest = other;
        let carry = self.add_to(&mut rest.first);
        Self::sum(carry, rest.add_to(digit))
    }

    #[inline(always)]
    fn add_to(self, digit: &mut Avx512) -> Avx512 {
        let Self { first, second, inverted } = self;
        if inverted {
            *digit = ternary::<{ A ^ NOT_B ^ C }>(*digit, second, first);
            ternary::<{ carry(A, NOT_B, C) }>(first, second, *digit)
        } else {
            *digit = ternary::<{ A ^ B ^ C }>(*digit, second, first);
            ternary::<{ carry(A, B, C) }>(first, second, *digit)
        }
    }
}
