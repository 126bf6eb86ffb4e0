//! The rules over another matcher's scores.

use bytemuck::Zeroable;
use libc::size_t;

use super::{
    call::{Growing, array, call, growing_input, input, output},
    policy::{read_policy, wolfgate_policy},
    types::wolfgate_decision,
    verify::decide,
    wolfgate_status,
};
use crate::{
    Order, Profile, Result, fail,
    threshold::{self, Field, Profiles, Scores},
};

fn read_order(order: u32) -> Result<Order> {
    match order {
        1 => Ok(Order::HigherIsCloser),
        2 => Ok(Order::LowerIsCloser),
        _ => fail!(BadArgument, "`order` is {order}; it must be 1 (higher is closer) or 2 (lower is closer)"),
    }
}

/// Decides a claim from your own matcher's scores for one probe: `claimed` against the claimed
/// subject, and `cohort` against at least 30 others, one score each, in any order and with nobody
/// filtered out. `order` is a WOLFGATE_ORDER_* value. `distance` and `threshold` come back as scores.
///
/// A failed comparison (see wolfgate_policy_set_score_range) drops out of the cohort; as the claim
/// it gets WOLFGATE_REASON_RECAPTURE. A tie with the threshold is denied.
///
/// Fails with BAD_SCORE for NaN or infinity, or BAD_POLICY for WOLFGATE_RULE_DAUGMAN.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_verify_scores(
    policy: *const wolfgate_policy,
    claimed: f64,
    cohort: *const f64,
    count: size_t,
    order: u32,
    decision: *mut wolfgate_decision,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe { wolfgate_verify_candidates(policy, claimed, cohort, count, count, order, decision) }
}

/// The same from a candidate list: the `count` closest of the `searched` other subjects. Neither
/// includes the claimed one. A list as long as wolfgate_candidates_needed says gives exactly the
/// whole cohort's decision. The default rule takes one as short as 17, and fits a shorter tail.
///
/// Fails as wolfgate_verify_scores does, or with BAD_ARGUMENT for a list too short for the rule.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_verify_candidates(
    policy: *const wolfgate_policy,
    claimed: f64,
    candidates: *const f64,
    count: size_t,
    searched: size_t,
    order: u32,
    decision: *mut wolfgate_decision,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe {
        decide(decision, || {
            let scores = Scores::new(claimed, array(candidates, count, "cohort")?, read_order(order)?);
            threshold::verify_scores(read_policy(policy)?, &[Scores { searched: Some(searched), ..scores }])
        })
    }
}

/// Gives the length of candidate list that stands for all `searched` other subjects: about the square
/// root of that under the default rule, and all of them under the Gaussian one.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_candidates_needed(
    policy: *const wolfgate_policy,
    searched: size_t,
    count: *mut size_t,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let count = output(count, 0, "count")?;
        *count = threshold::candidates_needed(read_policy(policy)?, searched);
        Ok(())
    })
}

/// Gives a probe's threshold and entropy with no claim, as wolfgate_threshold does, from its scores
/// against the `count` closest of `searched` subjects.
///
/// Fails as wolfgate_verify_candidates does.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_threshold_scores(
    policy: *const wolfgate_policy,
    scores: *const f64,
    count: size_t,
    searched: size_t,
    order: u32,
    decision: *mut wolfgate_decision,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe {
        decide(decision, || {
            let scores = array(scores, count, "scores")?;
            threshold::scores_threshold(read_policy(policy)?, scores, read_order(order)?, Some(searched))
        })
    }
}

/// The mean and standard deviation of one enrolled template's scores against other people.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_profile {
    pub mean: f64,
    pub spread: f64,
}

impl From<&wolfgate_profile> for Profile {
    fn from(profile: &wolfgate_profile) -> Self {
        Self { mean: profile.mean, spread: profile.spread }
    }
}

/// Measures an enrolled template from its scores against at least 30 other people; a few hundred are
/// better. Store the profile with the template. It must not depend on who claims it later.
///
/// Fails with BAD_SCORE.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_profile_from_scores(
    policy: *const wolfgate_policy,
    scores: *const f64,
    count: size_t,
    order: u32,
    profile: *mut wolfgate_profile,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        // If the status is ignored, NaN makes any later use fail.
        let profile = output(profile, wolfgate_profile { mean: f64::NAN, spread: f64::NAN }, "profile")?;
        let Profile { mean, spread } =
            Profile::from_scores(read_policy(policy)?, array(scores, count, "scores")?, read_order(order)?)?;
        *profile = wolfgate_profile { mean, spread };
        Ok(())
    })
}

/// What one probe scored against the claimed subject and a whole cohort.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_scores {
    pub size: u32,
    /// A WOLFGATE_ORDER_* value.
    pub order: u32,
    pub claimed: f64,
    pub cohort: *const f64,
    pub count: size_t,
    /// The claimed template's profile, and one for each score in the cohort; or both NULL.
    pub claimed_profile: *const wolfgate_profile,
    pub cohort_profiles: *const wolfgate_profile,
}

impl Growing for wolfgate_scores {
    const LEAST: usize = std::mem::offset_of!(Self, claimed_profile);
}

/// Decides from the scores of 1 to 10 eyes or fingers, under one bound, with profiles if you have
/// them. Under the default rule, profiles protect templates that many probes match, and turn fewer
/// genuine users away. `sets` is an array of `count` pointers.
///
/// With several sets, the cohorts list the same subjects in the same order, and may be from
/// different matchers. A subject with a failed comparison in any set drops out, and `distance` and
/// `threshold` are sums of standard units, for which lower is closer.
///
/// Fails as wolfgate_verify_scores does, or with BAD_POLICY for several sets under a fixed threshold.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_verify_score_sets(
    policy: *const wolfgate_policy,
    sets: *const *const wolfgate_scores,
    count: size_t,
    decision: *mut wolfgate_decision,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe {
        decide(decision, || {
            let policy = read_policy(policy)?;
            Field::check_count(policy, count)?;
            let mut read = Vec::new();
            for &set in array(sets, count, "sets")? {
                let set = growing_input(set, "set")?;
                let scores = Scores::new(set.claimed, array(set.cohort, set.count, "cohort")?, read_order(set.order)?);
                let mut profiles = None;
                if !set.claimed_profile.is_null() || !set.cohort_profiles.is_null() {
                    let cohort = array(set.cohort_profiles, set.count, "cohort_profiles")?.iter().map(Profile::from);
                    profiles = Some((input(set.claimed_profile, "claimed_profile")?.into(), Vec::from_iter(cohort)));
                }
                read.push((scores, profiles));
            }
            let sets = read.iter().map(|(scores, profiles)| Scores {
                profiles: profiles.as_ref().map(|(claimed, cohort)| Profiles { claimed: *claimed, cohort }),
                ..*scores
            });
            threshold::verify_scores(policy, &Vec::from_iter(sets))
        })
    }
}
