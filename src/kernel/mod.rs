//! Counts differing and valid bits, with the same integers on every processor.
//!
//! Each algorithm is a [`Job`], written once over the [`Vector`] trait. [`Kernel::run`] compiles it
//! for each instruction set and picks one at run time.
#![allow(unsafe_code)]

mod adder;
#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod block;
mod counter;
mod fold;
mod measure;
mod moves;
#[cfg(target_arch = "aarch64")]
mod neon;
mod pair;
mod plan;
mod portable;
mod rows;
mod scan;
mod select;
#[cfg(test)]
mod tests;
mod vector;
mod walk;

use once_cell::sync::Lazy;

pub use block::Layout;
pub use measure::{Counts, Measure};
pub use pair::{Pair, TurnedProbe};
pub use plan::Plan;
pub use scan::Scanner;
pub use vector::Line;
use vector::Vector;

/// An instruction set. Holding one proves that this processor has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(Instructions);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Instructions {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "aarch64")]
    Neon,
}

/// Work to compile for each instruction set. Everything that `run` calls on vectors must be
/// `#[inline(always)]` and not a closure, or it is compiled without those instructions.
trait Job {
    type Output;
    fn run<V: Vector>(self) -> Self::Output;
}

impl Kernel {
    /// The kernels that this processor can run, slowest first.
    pub fn available() -> Vec<Self> {
        let mut kernels = vec![Self(Instructions::Portable)];
        #[cfg(target_arch = "x86_64")]
        {
            kernels.extend(avx2::is_present().then_some(Self(Instructions::Avx2)));
            kernels.extend(avx512::is_present().then_some(Self(Instructions::Avx512)));
        }
        #[cfg(target_arch = "aarch64")]
        if std::arch::is_aarch64_feature_detected!("neon") {
            kernels.push(Self(Instructions::Neon));
        }
        kernels
    }

    /// The fastest kernel for this processor.
    pub fn best() -> Self {
        static BEST: Lazy<Kernel> = Lazy::new(|| Kernel::available().pop().unwrap_or(Kernel(Instructions::Portable)));
        *BEST
    }

    pub fn name(self) -> &'static std::ffi::CStr {
        match self.0 {
            Instructions::Portable => c"portable",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => c"avx2",
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => c"avx512",
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => c"neon",
        }
    }

    /// The templates that share a plane: the bits of a vector.
    #[inline(always)]
    pub fn lanes(self) -> usize {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => 512,
            _ => 256,
        }
    }

    fn run<J: Job>(self, job: J) -> J::Output {
        match self.0 {
            Instructions::Portable => portable::run(job),
            // SAFETY: `available` made this value only after detecting the instructions.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2 => unsafe { avx2::run(job) },
            // SAFETY: `available` made this value only after detecting the instructions.
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512 => unsafe { avx512::run(job) },
            // SAFETY: `available` made this value only after detecting the instructions.
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon => unsafe { neon::run(job) },
        }
    }
}
