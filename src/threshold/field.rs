//! One probe against everyone, and several probes fused into one.

use super::{Claim, Decision, Population, decide, rules::mean_and_spread};
use crate::{Policy, Reason, Result, fail};

/// The most eyes or fingers in one decision.
pub const MAX_FUSED: usize = 10;

/// What one probe scored against the claimed subject and against each of the others.
pub(crate) struct Field {
    pub claim: Claim,
    /// Infinite where there is no distance. Probes to be fused list the same subjects in order.
    pub cohort: Vec<f64>,
    /// The subjects that a candidate list leaves out, all farther than those in it.
    pub unlisted: usize,
}

impl Field {
    /// Checks that this many probes can be decided together.
    pub fn check_count(policy: &Policy, count: usize) -> Result<()> {
        if !(1..=MAX_FUSED).contains(&count) {
            fail!(BadArgument, "one decision takes 1 to {MAX_FUSED} probes, not {count}");
        }
        if count > 1 && !policy.rule().uses_cohort() {
            fail!(BadPolicy, "a rule with one fixed threshold cannot fuse several probes");
        }
        Ok(())
    }

    /// Decides one field, or several as one. `among` is given the size of the cohort.
    pub fn decide(policy: &Policy, mut fields: Vec<Self>, among: impl Fn(usize) -> Population) -> Decision {
        let mut measurable = true;
        let mut field = if fields.len() == 1 {
            fields.remove(0)
        } else {
            let any_within_limit = fields.iter().any(|field| field.claim.value < field.claim.limit);
            measurable = fields.iter_mut().all(Self::standardise);
            let mut sum = fields.into_iter().reduce(Self::add).expect("the count was checked");
            sum.claim.limit = if any_within_limit { f64::INFINITY } else { f64::NEG_INFINITY };
            sum
        };
        field.cohort.retain(|value| value.is_finite());
        let size = field.cohort.len() + field.unlisted;
        let decision = decide(policy, field.claim, &mut field.cohort, size, among(size));
        match decision.reason {
            Reason::Recapture | Reason::CohortTooSmall => decision,
            _ if measurable => decision,
            _ => decision.declined(Reason::ScoresTooCoarse),
        }
    }

    /// Gives the values a mean of 0 and a spread of 1, so that each probe has an equal say. The
    /// nearest twentieth are pulled in first, or a mate would shrink its own lead. The claim counts
    /// like anyone else, so the result is the same whoever is claimed.
    fn standardise(&mut self) -> bool {
        let mut values: Vec<f64> = self.cohort.iter().copied().chain([self.claim.value]).collect();
        values.retain(|value| value.is_finite());
        values.sort_unstable_by(f64::total_cmp);
        let Some(&floor) = values.get(values.len().div_ceil(20)) else { return false };
        let (mean, spread) = mean_and_spread(values.iter().map(|value| value.max(floor)));
        let measurable = floor < values[values.len() - 1] && spread.is_normal();
        if measurable {
            for value in self.cohort.iter_mut().chain([&mut self.claim.value]) {
                *value = (*value - mean) / spread;
            }
        }
        measurable
    }

    /// Sums two fields. Every probe must pass a legacy threshold, so the worst stands for them.
    fn add(mut self, other: Self) -> Self {
        self.cohort.iter_mut().zip(other.cohort).for_each(|(sum, value)| *sum += value);
        let legacy = self.claim.legacy.max(other.claim.legacy);
        Self { claim: Claim { legacy, ..Claim::plain(self.claim.value + other.claim.value) }, ..self }
    }
}
