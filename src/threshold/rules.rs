//! From a cohort's distances to a threshold.

use std::f64::consts::{E, TAU};

use statrs::distribution::{ContinuousCDF, Normal};

use crate::{Policy, Reason, Rule};

/// The fewest other subjects that a threshold is set from.
pub const MIN_COHORT: usize = 30;
/// The tail is never shorter than this, unless a third of the cohort is.
pub(super) const MIN_TAIL: usize = 16;
/// The tail stops growing at 16 million subjects, so that a shard's summary has a fixed size.
pub(super) const MAX_TAIL: usize = 4096;

/// The least distance that is denied, and the entropy in bits that set it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Threshold {
    pub value: f64,
    pub entropy: f64,
}

/// A threshold, or why the rule declines to set one.
pub(super) type Outcome = Result<Threshold, Reason>;

/// A cohort's distances. The first `sorted` are the nearest, in order.
#[derive(Clone, Copy)]
pub(super) struct Cohort<'a> {
    distances: &'a [f64],
    sorted: usize,
    /// The subjects that have a distance, listed or not.
    size: usize,
}

/// The nearest distances that the default rule fits its tail to: j.
pub(super) fn tail_length(size: usize) -> usize {
    size.saturating_add(1).isqrt().max((size / 3).min(MIN_TAIL)).min(MAX_TAIL)
}

/// The most subjects, out of `size + 1`, that are less than delta of them: m.
pub(crate) fn ceiling_rank(delta: f64, size: usize) -> usize {
    // The nudge keeps a product that is whole on paper from rounding up.
    ((delta * (size as f64 + 1.0) * (1.0 - 1e-12)).ceil() as usize).saturating_sub(1)
}

/// How many of the nearest distances a policy reads in order.
pub(super) fn depth(policy: &Policy, size: usize) -> usize {
    match policy.rule() {
        Rule::Empirical => (tail_length(size) + 1).max(ceiling_rank(policy.delta(), size)),
        _ => tail_length(size) + 1,
    }
    .min(size)
}

impl<'a> Cohort<'a> {
    /// Brings the `depth` nearest to the front. The distances are finite, and the nearest of `size`.
    pub fn arrange(distances: &'a mut [f64], size: usize, depth: usize) -> Self {
        let sorted = depth.min(distances.len());
        if sorted < distances.len() {
            distances.select_nth_unstable_by(sorted, f64::total_cmp);
        }
        distances[..sorted].sort_unstable_by(f64::total_cmp);
        Self { distances, sorted, size }
    }

    /// Takes distances that are in order already.
    pub fn sorted(distances: &'a [f64], size: usize) -> Self {
        Self { distances, sorted: distances.len(), size }
    }

    pub fn nearest(&self) -> &'a [f64] {
        &self.distances[..self.sorted]
    }

    /// The cohort without its `count` nearest.
    pub fn beyond(&self, count: usize) -> Self {
        Self { distances: &self.distances[count..], sorted: self.sorted - count, size: self.size - count }
    }

    pub fn threshold(&self, policy: &Policy) -> Outcome {
        let threshold = match policy.rule() {
            Rule::Daugman | Rule::Fixed => Threshold { value: policy.value(), entropy: f64::NAN },
            _ if self.size < MIN_COHORT => return Err(Reason::CohortTooSmall),
            Rule::Adaptive => self.adaptive(policy.delta())?,
            Rule::Empirical => self.empirical(policy.delta())?,
            Rule::Gaussian => self.gaussian(policy.delta())?,
        };
        if threshold.value.is_finite() { Ok(threshold) } else { Err(Reason::ScoresTooCoarse) }
    }

    /// The predictive quantile of an exponential tail, under the ceiling of Theorem 3.1.
    pub fn adaptive(&self, delta: f64) -> Outcome {
        let tail = self.tail().ok_or(Reason::ScoresTooCoarse)?;
        let rarity = (tail.count + 1.0) / ((self.size + 1) as f64 * delta);
        let quantile = tail.edge - tail.excess * (rarity.powf(1.0 / tail.count) - 1.0).max(0.0);
        if quantile.is_nan() {
            return Err(Reason::ScoresTooCoarse);
        }
        let nearest = self.nearest();
        let value = match ceiling_rank(delta, self.size) {
            0 => quantile.min(nearest[0]),
            // A rank past the tail's edge is past the quantile too, so the last one in order serves.
            rank => quantile.min(nearest[rank.min(nearest.len()) - 1]).max(nearest[0]),
        };
        Ok(Threshold { value, entropy: tail.entropy() })
    }

    /// Theorem 3.1.
    fn empirical(&self, delta: f64) -> Outcome {
        let rank = ceiling_rank(delta, self.size).checked_sub(1).ok_or(Reason::CohortTooSmall)?;
        self.require_spread()?;
        let value = *self.nearest().get(rank).ok_or(Reason::CohortTooSmall)?;
        Ok(Threshold { value, entropy: self.tail().map_or(f64::NAN, |tail| tail.entropy()) })
    }

    /// Theorem 3.2.
    fn gaussian(&self, delta: f64) -> Outcome {
        self.require_spread()?;
        let (mean, sigma) = mean_and_spread(self.distances.iter().copied());
        Ok(normal_quantile(mean, sigma, delta))
    }

    fn require_spread(&self) -> Result<(), Reason> {
        let varies = self.distances.iter().any(|&distance| distance != self.distances[0]);
        if varies { Ok(()) } else { Err(Reason::ScoresTooCoarse) }
    }

    /// Counting only what lies strictly inside the edge keeps tied and floored scores safe.
    fn tail(&self) -> Option<Tail> {
        let nearest = self.nearest();
        let edge = *nearest.get(tail_length(self.size)).or(nearest.last())?;
        let inside = &nearest[..nearest.partition_point(|&distance| distance < edge)];
        let excess = inside.iter().map(|distance| edge - distance).sum();
        (!inside.is_empty()).then_some(Tail { edge, count: inside.len() as f64, excess })
    }
}

pub(super) fn normal_quantile(mean: f64, sigma: f64, delta: f64) -> Threshold {
    let value = mean + Normal::standard().inverse_cdf(delta) * sigma;
    Threshold { value, entropy: ((TAU * E).sqrt() * sigma).log2() }
}

/// The nearest distances, as how far they lie inside an edge: u, k and S.
struct Tail {
    edge: f64,
    count: f64,
    excess: f64,
}

impl Tail {
    fn entropy(&self) -> f64 {
        (E * self.excess / self.count).log2()
    }
}

/// The mean and the standard deviation, with the count as its divisor.
pub(super) fn mean_and_spread(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let (count, sum) = values.clone().fold((0.0, 0.0), |(count, sum), value| (count + 1.0, sum + value));
    let mean = sum / count;
    (mean, (values.map(|value| (value - mean).powi(2)).sum::<f64>() / count).sqrt())
}
