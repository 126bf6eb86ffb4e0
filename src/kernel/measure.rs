//! From bit counts to distances.

use crate::Geometry;

/// One comparison at one shift.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// The valid bits that differ.
    pub differing: i32,
    /// The bits that are valid in both templates.
    pub valid: i32,
}

/// A kind of distance.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    /// The share of bits that differ, at shifts with at least this many valid.
    Raw { min_overlap: i32 },
    /// Daugman's: the share, drawn towards one half where few bits are valid.
    Normalised { reference_bits: f64 },
}

impl Measure {
    pub fn normalised(geometry: Geometry) -> Self {
        Self::Normalised { reference_bits: reference_bits(geometry) }
    }

    /// The distance, or infinity where there is none.
    #[inline(always)]
    pub fn distance(self, counts: Counts) -> f64 {
        let valid = f64::from(counts.valid);
        let distance = match self {
            Self::Raw { .. } => f64::from(counts.differing) / valid,
            Self::Normalised { reference_bits } => 0.5 - 0.5 * agreement(counts) / (valid * reference_bits).sqrt(),
        };
        if self.is_usable(counts) { distance } else { f64::INFINITY }
    }

    /// Whether `a` has a smaller distance than `b`, found without dividing or taking a root.
    #[inline(always)]
    pub fn is_closer(self, a: Counts, b: Counts) -> bool {
        let closeness = |counts| match self {
            Self::Raw { .. } => agreement(counts),
            Self::Normalised { .. } => agreement(counts) * agreement(counts).abs(),
        };
        let closer = closeness(a) * f64::from(b.valid) > closeness(b) * f64::from(a.valid);
        self.is_usable(a) & (closer | !self.is_usable(b))
    }

    /// The closer of the two, or the first if they tie.
    #[inline(always)]
    pub fn closer(self, first: Counts, second: Counts) -> Counts {
        if self.is_closer(second, first) { second } else { first }
    }

    /// A number that rises as the distance falls, to within a few units.
    #[inline(always)]
    pub fn rough_closeness(self, counts: Counts) -> i32 {
        let agreement = counts.valid.wrapping_sub(counts.differing << 1) as f32;
        let weight = if matches!(self, Self::Raw { .. }) { 1.0 } else { agreement.abs() };
        let bits = (agreement * weight / counts.valid as f32).to_bits() as i32;
        // This puts negative floats in the order of integers too.
        if self.is_usable(counts) { bits ^ ((bits >> 31) as u32 >> 1) as i32 } else { i32::MIN }
    }

    #[inline(always)]
    fn is_usable(self, counts: Counts) -> bool {
        match self {
            Self::Raw { min_overlap } => counts.valid >= min_overlap,
            Self::Normalised { .. } => counts.valid > 0,
        }
    }
}

/// The valid bits that Daugman found typical: 911 of 2,048.
#[inline(always)]
fn reference_bits(geometry: Geometry) -> f64 {
    geometry.bits() as f64 * (911.0 / 2048.0)
}

/// Agreeing bits less differing ones.
#[inline(always)]
fn agreement(counts: Counts) -> f64 {
    f64::from(counts.valid.wrapping_sub(counts.differing << 1))
}

/// A quick test that passes every comparison within a normalised distance, every one with no
/// distance, and few others.
#[derive(Clone, Copy)]
pub struct Sieve(f32);

impl Sieve {
    #[inline(always)]
    pub fn new(geometry: Geometry, bound: f64) -> Self {
        let margin = 1.0 - 2.0 * bound.min(1.5);
        let least = margin * margin.abs() * reference_bits(geometry);
        // The slack is far more than single precision loses.
        Self((least - 1e-5 * least.abs() - 1e-9) as f32)
    }

    #[inline(always)]
    pub fn passes(self, counts: Counts) -> bool {
        let agreement = counts.valid.wrapping_sub(counts.differing << 1) as f32;
        agreement * agreement.abs() >= self.0 * counts.valid as f32
    }
}
