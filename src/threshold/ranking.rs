//! Every claim that one probe could make.

use super::rules::{Cohort, MIN_COHORT, depth, mean_and_spread, normal_quantile};
use crate::{Policy, Reason, Rule};

/// One probe's values against all subjects, in order, for asking many policies whom it opens.
/// The probe's share of valid bits and a legacy threshold are the caller's to check.
pub struct Ranking {
    /// The finite values, closest first, and whose they are.
    values: Vec<f64>,
    subjects: Vec<usize>,
    mean: f64,
    spread: f64,
    limit: f64,
}

impl Ranking {
    /// Takes what the rule compares, one value for each subject. Infinity is no distance.
    pub fn new(values: &[f64]) -> Self {
        let mut ranked: Vec<_> = values.iter().copied().zip(0..).filter(|(value, _)| value.is_finite()).collect();
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (values, subjects): (Vec<f64>, _) = ranked.into_iter().unzip();
        let (mean, spread) = mean_and_spread(values.iter().copied());
        Self { values, subjects, mean, spread, limit: f64::INFINITY }
    }

    /// Lets no threshold be looser than this, as [`Survey::limit`](crate::Survey::limit) gives it.
    #[must_use]
    pub fn within(self, limit: f64) -> Self {
        Self { limit, ..self }
    }

    /// The subjects whose claims would be accepted, closest first.
    pub fn opened(&self, policy: &Policy) -> &[usize] {
        // Under every rule, a closer claim meets a looser threshold. Few pass, so gallop.
        let passes = |rank: usize| self.threshold_at(policy, rank).is_ok_and(|threshold| self.values[rank] < threshold);
        let (mut low, mut high) = (0, 0);
        while high < self.values.len() && passes(high) {
            (low, high) = (high + 1, 2 * high + 1);
        }
        high = high.min(self.values.len());
        while low < high {
            let middle = low.midpoint(high);
            if passes(middle) { low = middle + 1 } else { high = middle }
        }
        &self.subjects[..low]
    }

    /// The threshold with no claim, which is the closest subject's, or why the rule declines.
    pub fn threshold(&self, policy: &Policy) -> Result<f64, Reason> {
        self.threshold_at(policy, 0)
    }

    /// The closest subject, if it matches under a bound on the whole search.
    pub(crate) fn identified(&self, bound: f64) -> Option<usize> {
        let (matches, _) = super::search(&self.values, self.values.len(), bound).ok()?;
        self.subjects[..matches].first().copied()
    }

    /// The others' mean and spread, without summing them again. `None` if that would lose digits.
    fn moments_without(&self, rank: usize) -> Option<(f64, f64)> {
        let (count, deviation) = (self.values.len() as f64, self.values[rank] - self.mean);
        let variance = (self.spread.powi(2) - deviation.powi(2) / (count - 1.0)) * count / (count - 1.0);
        let varies = self.values[0] < self.values[self.values.len() - 1];
        (varies && variance > 1e-3 * self.spread.powi(2))
            .then(|| (self.mean - deviation / (count - 1.0), variance.sqrt()))
    }

    fn threshold_at(&self, policy: &Policy, rank: usize) -> Result<f64, Reason> {
        let size = self.values.len().checked_sub(1).ok_or(Reason::Recapture)?;
        if policy.rule() == Rule::Gaussian
            && let Some((mean, sigma)) = self.moments_without(rank).filter(|_| size >= MIN_COHORT)
        {
            return Ok(normal_quantile(mean, sigma, policy.delta()).value);
        }
        let nearest = depth(policy, size);
        let read = match policy.rule() {
            Rule::Daugman | Rule::Fixed => 0,
            Rule::Adaptive => nearest,
            // The nearest will do, if they show that the cohort has any spread.
            Rule::Empirical if nearest > 2 && self.values[1] < self.values[nearest - 1] => nearest,
            Rule::Empirical | Rule::Gaussian => size,
        };
        let others = match rank < read {
            true => &[&self.values[..rank], &self.values[rank + 1..=read]].concat(),
            false => &self.values[..read],
        };
        Cohort::sorted(others, size).threshold(policy).map(|threshold| threshold.value.min(self.limit))
    }
}
