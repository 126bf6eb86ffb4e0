//! Vectors as pairs of NEON registers.

use std::arch::{aarch64::*, asm};

use bytemuck::{Pod, Zeroable};

use super::{
    Job,
    adder::Compared,
    vector::{Vector, bit_operators},
};

#[target_feature(enable = "neon")]
pub(super) fn run<J: Job>(job: J) -> J::Output {
    job.run::<Neon>()
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Neon([uint32x4_t; 2]);

/// Evaluates an expression for each half.
macro_rules! neon {
    (|$($name:ident = $vector:ident),+| $intrinsics:expr) => {
        // SAFETY: the type is private, and only `run` names it, where NEON is present.
        Neon(unsafe { [{ $(let $name = $vector.0[0];)+ $intrinsics }, { $(let $name = $vector.0[1];)+ $intrinsics }] })
    };
}

bit_operators!(
    Neon,
    |a, b| neon!(|a = a, b = b| vandq_u32(a, b)),
    neon!(|a = a, b = b| vorrq_u32(a, b)),
    neon!(|a = a, b = b| veorq_u32(a, b))
);

impl Vector for Neon {
    type Two = Compared<Self>;

    #[inline(always)]
    fn splat(word: u32) -> Self {
        Self(bytemuck::must_cast([word; 8]))
    }

    #[inline(always)]
    fn and_not(self, other: Self) -> Self {
        neon!(|a = self, b = other| vbicq_u32(a, b))
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        neon!(|a = self| vshlq_u32(a, vdupq_n_s32(bits as i32)))
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        neon!(|a = self| vshlq_u32(a, vdupq_n_s32(-(bits as i32))))
    }

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        neon!(|a = self, b = other| vaddq_u32(a, b))
    }

    #[inline(always)]
    fn count_ones(self) -> Self {
        neon!(|a = self| vpaddlq_u16(vpaddlq_u8(vcntq_u8(vreinterpretq_u8_u32(a)))))
    }

    #[inline(always)]
    fn prefetch(address: *const u8) {
        // SAFETY: a prefetch never faults, and changes no register or memory.
        unsafe { asm!("prfm pldl2keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags)) }
    }
}
