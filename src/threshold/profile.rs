//! How an enrolled template's distances to impostors are spread.
//!
//! A *lamb* is close to many probes. Measuring each distance from the template's own mean, in its
//! own spread, puts all templates on one footing. Neither number depends on the claim, so the
//! counting promise stands.

use bytemuck::{Pod, Zeroable};
use serde::Serialize;

use super::rules::{MIN_COHORT, mean_and_spread};
use crate::{Order, Policy, Result, fail};

/// The mean and standard deviation of one template's distances or scores against other people.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Profile {
    /// The mean.
    pub mean: f64,
    /// The standard deviation.
    pub spread: f64,
}

/// Each of a subject's templates is another chance for an impostor. Chances fall by a factor of e
/// for about every 0.4 to 0.5 spreads, so this handicap for each factor of e more than undoes them.
const HANDICAP: f64 = 0.6;

/// Junk is far from everyone, so it would stand out against a template that everyone is far from.
/// A match must therefore also be this many spreads from its template's own mean.
pub(crate) const LOOSEST: f64 = -2.0;

impl Profile {
    /// Measures a template from its scores against at least 30 other people. Failed comparisons
    /// are left out.
    pub fn from_scores(policy: &Policy, scores: &[f64], order: Order) -> Result<Self> {
        super::scores::check_finite(scores, "scores")?;
        let usable = scores.iter().copied().filter(|&score| !policy.is_failure(score, order));
        let count = usable.clone().count();
        if count < MIN_COHORT {
            fail!(BadArgument, "a profile needs {MIN_COHORT} impostor scores that did not fail; there are {count}");
        }
        let (mean, spread) = mean_and_spread(usable);
        Ok(Self { mean, spread })
    }

    /// A narrow spread is never trusted to loosen a template: it counts as the typical one.
    pub(crate) fn scale(self, typical_spread: f64, templates: usize) -> Scale {
        let unit = self.spread.max(typical_spread);
        Scale { zero: self.mean - HANDICAP * (templates as f64).ln() * unit, unit, limit: LOOSEST }
    }
}

/// The median spread, or 1 if that is not positive.
pub(crate) fn typical_spread(profiles: impl Iterator<Item = Profile>) -> f64 {
    let median = median(profiles.map(|profile| profile.spread).collect());
    median.filter(|&median| median > 0.0).unwrap_or(1.0)
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

impl Profile {
    /// The median mean and the median spread.
    pub(crate) fn typical(profiles: &[Self]) -> Option<Self> {
        let mean = median(profiles.iter().map(|profile| profile.mean).collect())?;
        Some(Self { mean, spread: typical_spread(profiles.iter().copied()) })
    }

    /// Whether a threshold that is rare for a typical template, at five spreads, is so far from
    /// rare for this one that about one impostor in fifty would pass it.
    pub(crate) fn is_lamb(self, typical: Self) -> bool {
        self.mean - 2.6 * self.spread < typical.mean - 5.0 * typical.spread
    }
}

/// Turns one template's distances into standard units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    zero: f64,
    pub unit: f64,
    /// No threshold is looser than this.
    pub limit: f64,
}

impl Scale {
    pub const PLAIN: Self = Self { zero: 0.0, unit: 1.0, limit: f64::INFINITY };

    pub fn apply(self, distance: f64) -> f64 {
        (distance - self.zero) / self.unit
    }
}

/// Running sums of normalised distances. They are whole numbers, so adding and taking away in any
/// order gives the same profile.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Moments {
    pub count: i64,
    pub sum: i64,
    pub squares: i64,
}

const STEPS: f64 = (1 << 24) as f64;

impl Moments {
    /// Adds a distance with a `weight` of 1, or takes it away with -1. Infinity is no distance.
    pub fn add(&mut self, distance: f64, weight: i64) {
        if distance.is_finite() {
            let steps = ((distance - 0.5) * STEPS) as i64;
            self.count += weight;
            self.sum += weight * steps;
            self.squares += weight * steps * steps;
        }
    }

    /// `None` if there are too few distances to tell.
    pub fn profile(self) -> Option<Profile> {
        let count = self.count as f64;
        let mean = self.sum as f64 / count;
        let spread = (self.squares as f64 / count - mean * mean).max(0.0).sqrt();
        (self.count >= MIN_COHORT as i64 - 1).then_some(Profile { mean: 0.5 + mean / STEPS, spread: spread / STEPS })
    }
}
