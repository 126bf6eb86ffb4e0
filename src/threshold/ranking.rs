//! Every claim that one probe could make.

use super::rules::{Cohort, depth};
use crate::{Policy, Reason, Rule};

/// One probe's values against all subjects, in order, for asking many policies whom it opens.
/// The probe's share of valid bits and a legacy threshold are the caller's to check.
pub struct Ranking {
    /// The finite values, closest first, and whose they are.
    values: Vec<f64>,
    subjects: Vec<usize>,
}

impl Ranking {
    /// Takes what the rule compares, one value for each subject. Infinity is no distance.
    pub fn new(values: &[f64]) -> Self {
        let mut ranked: Vec<_> = values.iter().copied().zip(0..).filter(|(value, _)| value.is_finite()).collect();
        ranked.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let (values, subjects) = ranked.into_iter().unzip();
        Self { values, subjects }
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

    fn threshold_at(&self, policy: &Policy, rank: usize) -> Result<f64, Reason> {
        let size = self.values.len().checked_sub(1).ok_or(Reason::Recapture)?;
        let read = match policy.rule() {
            Rule::Adaptive => depth(policy, size),
            Rule::Empirical | Rule::Gaussian => size,
            Rule::Daugman | Rule::Fixed => 0,
        };
        let others = match rank < read {
            true => &[&self.values[..rank], &self.values[rank + 1..=read]].concat(),
            false => &self.values[..read],
        };
        Cohort::sorted(others, size).threshold(policy).map(|threshold| threshold.value)
    }
}
