//! Vectors as AVX2 registers.

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable};

use super::{
    Job,
    adder::Compared,
    vector::{Vector, bit_operators},
};

pub(super) fn is_present() -> bool {
    use std::is_x86_feature_detected as has;
    has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt")
}

#[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
pub(super) fn run<J: Job>(job: J) -> J::Output {
    job.run::<Avx2>()
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Avx2(__m256i);

macro_rules! avx2 {
    ($intrinsics:expr) => {
        // SAFETY: the type is private, and only `run` names it, where AVX2 is present.
        Avx2(unsafe { $intrinsics })
    };
}

bit_operators!(
    Avx2,
    |a, b| avx2!(_mm256_and_si256(a.0, b.0)),
    avx2!(_mm256_or_si256(a.0, b.0)),
    avx2!(_mm256_xor_si256(a.0, b.0))
);

impl Vector for Avx2 {
    type Two = Compared<Self>;

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self(bytemuck::must_cast([word; 8]))
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        avx2!(_mm256_andnot_si256(other.0, self.0))
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        avx2!(_mm256_sll_epi32(self.0, _mm_cvtsi32_si128(bits as i32)))
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        avx2!(_mm256_srl_epi32(self.0, _mm_cvtsi32_si128(bits as i32)))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        avx2!(_mm256_add_epi32(self.0, other.0))
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        let nibble = Self::splat(0x0f0f_0f0f);
        let (low, high) = (self & nibble, self.shift_right(4) & nibble);
        avx2!({
            let ones = _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
            let bytes = _mm256_add_epi8(_mm256_shuffle_epi8(ones, low.0), _mm256_shuffle_epi8(ones, high.0));
            _mm256_sad_epu8(bytes, _mm256_setzero_si256())
        })
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        prefetch(address);
    }
}

#[inline(always)]
pub(super) fn prefetch(address: *const u8) {
    // SAFETY: a prefetch never faults, and every x86-64 processor has it.
    unsafe { _mm_prefetch::<_MM_HINT_T1>(address.cast()) }
}
