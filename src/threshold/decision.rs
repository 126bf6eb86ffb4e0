//! From a claim and its cohort to a decision.

use serde::Serialize;

use super::{
    rules::{Cohort, Threshold, depth},
    search::{TESTED, stands_out},
};
use crate::{Order, Policy, Reason, Rule};

/// The answer to a claim.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Decision {
    /// Whether the claim is accepted: exactly when `distance` is strictly closer than `threshold`.
    pub accepted: bool,
    /// Why.
    pub reason: Reason,
    /// The probe's distance or score against the claimed subject; infinitely far if there is none.
    pub distance: f64,
    /// The closest value that would be denied; infinitely close if the rule declined.
    pub threshold: f64,
    /// The entropy in bits that set the threshold; NaN where the rule has none.
    pub entropy: f64,
    /// The other subjects that had a distance.
    pub cohort_size: usize,
    /// What the policy promises here.
    #[serde(flatten)]
    pub bounds: Bounds,
    /// The columns that the probe was turned by for its best fit. Templates only.
    pub shift: i32,
    /// The bits valid in both templates at that shift. Templates only.
    pub valid_bits: u32,
}

/// Bounds on the share of subjects that any one input opens. 1 is no bound at all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Bounds {
    /// Holds by counting, for every input.
    pub guaranteed: f64,
    /// Holds if the rule's model of the distances does.
    pub modelled: f64,
}

/// Whom a decision's bounds are over.
#[derive(Clone, Copy)]
pub(crate) struct Population {
    /// The subjects that cohorts are taken from.
    pub sampled: usize,
    pub claimable: usize,
}

/// A probe's comparison with the claimed subject.
#[derive(Clone, Copy)]
pub(crate) struct Claim {
    /// What the caller is told.
    pub distance: f64,
    /// What the rule compares with the cohort: the distance, perhaps standardised.
    pub value: f64,
    /// The distance that one unit of value stands for.
    pub unit: f64,
    /// The value must be below this, whatever the cohort.
    pub limit: f64,
    /// What a legacy threshold is compared with.
    pub legacy: f64,
}

impl Claim {
    pub const FAILED: Self = Self::plain(f64::INFINITY);

    pub const fn plain(distance: f64) -> Self {
        Self { distance, value: distance, unit: 1.0, limit: f64::INFINITY, legacy: distance }
    }
}

impl Population {
    /// A claimed subject and a cohort of its like.
    pub fn around(cohort_size: usize) -> Self {
        Self { sampled: cohort_size + 1, claimable: cohort_size + 1 }
    }

    /// `cohort_size` matters only where some claimable subjects are outside the sample.
    pub fn bounds(self, policy: &Policy, cohort_size: usize) -> Bounds {
        let each_try = match policy.rule() {
            Rule::Gaussian | Rule::Daugman | Rule::Fixed => 1.0,
            _ if self.claimable > self.sampled => policy.delta().max(1.0 / (cohort_size + 1) as f64),
            _ => (policy.delta() * self.sampled as f64).floor().max(1.0) / self.claimable.max(1) as f64,
        };
        let modelled = if policy.rule().uses_cohort() { policy.value() } else { 1.0 };
        Bounds { guaranteed: (each_try * policy.tries()).min(1.0), modelled }
    }
}

/// Decides a claim. `cohort` holds the finite values of the other subjects, or the nearest of
/// `size` of them, in any order.
pub(crate) fn decide(policy: &Policy, claim: Claim, cohort: &mut [f64], size: usize, among: Population) -> Decision {
    let cohort = Cohort::arrange(cohort, size, depth(policy, size) + TESTED);
    let mut decision = Decision {
        accepted: false,
        reason: Reason::Recapture,
        distance: claim.distance,
        threshold: f64::NEG_INFINITY,
        entropy: f64::NAN,
        cohort_size: size,
        bounds: among.bounds(policy, size),
        shift: 0,
        valid_bits: 0,
    };
    if !claim.value.is_finite() {
        return decision;
    }
    let threshold = match cohort.threshold(policy) {
        Ok(threshold) => Threshold { value: threshold.value.min(claim.limit), ..threshold },
        Err(reason) => return Decision { reason, ..decision },
    };
    let legacy = policy.legacy_threshold().unwrap_or(f64::INFINITY);
    decision.accepted = claim.value < threshold.value && (claim.legacy < legacy || legacy == f64::INFINITY);
    decision.entropy = threshold.entropy + claim.unit.log2();
    decision.reason = match () {
        () if decision.accepted => Reason::Match,
        () if claim.value >= threshold.value && is_ambiguous(policy, claim.value, cohort) => Reason::Ambiguous,
        () => Reason::NoMatch,
    };

    let mut shown = match claim.value == claim.distance && claim.unit == 1.0 {
        true => threshold.value,
        false => claim.distance + (threshold.value - claim.value) * claim.unit,
    };
    if claim.legacy == claim.distance {
        shown = shown.min(legacy);
    }
    // Neither rounding nor a legacy threshold in other units may make the numbers belie the answer.
    decision.threshold =
        if decision.accepted { shown.max(claim.distance.next_up()) } else { shown.min(claim.distance) };
    decision
}

/// Whether a denied claim would have passed, but for one or two subjects that are at least as close.
fn is_ambiguous(policy: &Policy, value: f64, cohort: Cohort<'_>) -> bool {
    let closer = cohort.nearest().partition_point(|&other| other <= value);
    policy.rule().uses_cohort()
        && (1..TESTED).contains(&closer)
        && stands_out(value, cohort.beyond(closer), policy.delta().min(Policy::DEFAULT.value()))
}

impl Decision {
    /// The same decision, with its numbers as scores.
    pub(crate) fn in_order(self, order: Order) -> Self {
        Self { distance: order.as_distance(self.distance), threshold: order.as_distance(self.threshold), ..self }
    }

    /// Denies it, whatever the rule said.
    pub(crate) fn declined(self, reason: Reason) -> Self {
        Self { accepted: false, reason, threshold: f64::NEG_INFINITY, entropy: f64::NAN, ..self }
    }

    /// Keeps only what is true of the probe, for a caller who made no claim.
    pub(crate) fn without_claim(self) -> Self {
        let reason =
            if matches!(self.reason, Reason::Match | Reason::Ambiguous) { Reason::NoMatch } else { self.reason };
        Self { accepted: false, reason, ..self }
    }
}

impl Reason {
    /// All of them, in the order of their numbers.
    pub const ALL: [Self; 7] = [
        Self::Undecided,
        Self::Match,
        Self::NoMatch,
        Self::Recapture,
        Self::Ambiguous,
        Self::CohortTooSmall,
        Self::ScoresTooCoarse,
    ];

    /// A few words for the operator.
    pub fn text(self) -> &'static std::ffi::CStr {
        match self {
            Self::Undecided => c"undecided",
            Self::Match => c"match",
            Self::NoMatch => c"no match",
            Self::Recapture => c"too little usable data: capture again",
            Self::Ambiguous => c"ambiguous: another subject matches too",
            Self::CohortTooSmall => c"cohort too small: the rule needs 30 other subjects (the empirical one, 1/delta); enrol more, or add background subjects",
            Self::ScoresTooCoarse => c"scores too coarse: the closest in the cohort are all equal",
        }
    }
}

impl std::fmt::Display for Reason {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.text().to_string_lossy())
    }
}
