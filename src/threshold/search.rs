//! Asking whether anyone at all matches.

use super::rules::{Cohort, MAX_TAIL, MIN_COHORT, tail_length};
use crate::Reason;

/// Copies of one eye hide each other by widening the tail, so each of this many nearest is tested
/// against only the subjects beyond it.
pub(crate) const TESTED: usize = 3;

/// Enough of the nearest distances for a search of any size.
pub(crate) const SEARCH_DEPTH: usize = MAX_TAIL + 1 + TESTED;

/// The nearest distances that a search of this many subjects reads.
pub(crate) fn search_depth(subjects: usize) -> usize {
    tail_length(subjects) + 1 + TESTED
}

/// How many of the nearest match, and the threshold that the last of them passed or, if none did,
/// that the nearest failed. `nearest` is in order, and `bound` is on the whole search.
pub(crate) fn search(nearest: &[f64], subjects: usize, bound: f64) -> Result<(usize, f64), Reason> {
    let everyone = Cohort::sorted(nearest, subjects);
    let mut outcome = Err(Reason::CohortTooSmall);
    for tested in 1..=TESTED.min(subjects.saturating_sub(MIN_COHORT)) {
        let threshold = everyone.beyond(tested).adaptive(bound / subjects as f64).map(|threshold| threshold.value);
        match threshold {
            Ok(threshold) if nearest[tested - 1] < threshold => outcome = Ok((tested, threshold)),
            _ if tested == 1 => outcome = threshold.map(|threshold| (0, threshold)),
            _ => {}
        }
    }
    outcome
}

/// Whether a value is closer than the default rule allows against this cohort.
pub(super) fn stands_out(value: f64, cohort: Cohort<'_>, delta: f64) -> bool {
    cohort.adaptive(delta).is_ok_and(|threshold| value < threshold.value)
}
