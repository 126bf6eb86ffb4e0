//! The rules over another matcher's scores.

use fastrand::Rng;
use wolfgate::{
    ErrorKind::*,
    Order::*,
    Reason, Rule,
    ffi::{policy::*, scores::*},
    threshold::Ranking,
};

use crate::{
    common::{fails, ok},
    naive::{self, without},
    sdk::*,
};

const COHORT_RULES: [Rule; 3] = [Rule::Adaptive, Rule::Empirical, Rule::Gaussian];

/// Scores of any kind: smooth, integer, floored, two-valued, or with far outliers.
fn arbitrary(rng: &mut Rng) -> Vec<f64> {
    let kind = rng.u8(..5);
    let score = |_| {
        let smooth = -(1.0 - rng.f64()).ln() * 10.0 + rng.f64();
        match kind {
            0 => smooth,
            1 => smooth.round(),
            2 => (smooth - 30.0).max(0.0).round(),
            3 => f64::from(rng.u8(..30) > 0),
            _ => smooth.powi(rng.i32(1..8)),
        }
    };
    (0..700).map(score).collect()
}

fn some(rng: &mut Rng) -> Vec<f64> {
    let mut scores = arbitrary(rng);
    scores.truncate([rng.usize(25..40), rng.usize(31..700)][rng.usize(..2)]);
    scores
}

fn delta(rng: &mut Rng) -> f64 {
    [1e-6, 1e-4, 1e-3, 0.01, 0.05, 0.5][rng.usize(..6)]
}

fn gamma(count: usize, seed: u64) -> Vec<f64> {
    let mut rng = Rng::with_seed(seed);
    (0..count).map(|_| (0..4).map(|_| -(1.0 - rng.f64()).ln()).sum()).collect()
}

#[test]
fn rules_follow_their_definitions_in_either_order() {
    let (rng, mut answered) = (&mut Rng::with_seed(1), 0);
    for _ in 0..2000 {
        let (cohort, delta, rule) = (some(rng), delta(rng), COHORT_RULES[rng.usize(..3)]);
        let (claimed, order) = (cohort[0] * rng.f64() * 3.0, [HigherIsCloser, LowerIsCloser][rng.usize(..2)]);
        let decision = Policy::new(rule, delta).scores(claimed, &cohort, order);
        assert_eq!((decision.distance, decision.cohort_size), (claimed, cohort.len() as u64));
        let distances: Vec<f64> = cohort.iter().map(|&score| order.as_distance(score)).collect();
        let Some((threshold, entropy)) = naive::threshold(rule, delta, &distances) else {
            assert!(matches!(reason(decision), Reason::CohortTooSmall | Reason::ScoresTooCoarse));
            continue;
        };
        answered += 1;
        assert_close(order.as_distance(decision.threshold), threshold, 1e-9 * threshold.abs().max(1.0));
        assert!((decision.entropy - entropy).abs() < 1e-9 || decision.entropy.is_nan() && entropy.is_nan());
        assert_eq!(decision.accepted == 1, order.as_distance(claimed) < order.as_distance(decision.threshold));
    }
    assert!(answered > 1000);
}

#[test]
fn no_scores_open_more_than_the_promised_count() {
    let (rng, mut reached) = (&mut Rng::with_seed(2), 0);
    for _ in 0..300 {
        let (mut left, right, delta) = (some(rng), arbitrary(rng), delta(rng));
        left.truncate(150);
        (0..rng.usize(..6)).for_each(|subject| left[subject] += [1e3, 1e9 * rng.f64()][rng.usize(..2)]);
        let profiles: Vec<_> = left.iter().map(|_| wolfgate_profile { mean: rng.f64(), spread: rng.f64() }).collect();
        let (policy, with_profiles, probes) = (Policy::adaptive(delta), rng.bool(), rng.usize(1..=2));
        let opens = |subject: usize| {
            let claim_first = |scores: &[f64]| [&scores[subject..left.len()], &scores[..subject]].concat();
            let (first, second) = (claim_first(&left), claim_first(&right));
            let profiles = [&profiles[subject..], &profiles[..subject]].concat();
            let sets = [(&first[..], with_profiles.then_some(&profiles[..])), (&second[..], None)];
            unwrap(policy.sets(&sets[..probes])).accepted as usize
        };
        let (opened, promised) =
            ((0..left.len()).map(opens).sum::<usize>(), ((delta * left.len() as f64) as usize).max(1));
        assert!(opened <= promised, "{opened} of {} at {delta}", left.len());
        reached += usize::from(opened == promised);
    }
    assert!(reached > 30);
}

#[test]
fn a_ranking_opens_what_each_claim_would() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..300 {
        let (mut distances, rule) = (some(rng), [Rule::Fixed, COHORT_RULES[rng.usize(..3)]][rng.usize(..4).min(1)]);
        distances.truncate(120);
        let value = if rule == Rule::Fixed { distances[0] } else { delta(rng) };
        let mut opened = Ranking::new(&distances).opened(&wolfgate::Policy::new(rule, value).unwrap()).to_vec();
        opened.sort_unstable();
        let policy = Policy::new(rule, value);
        let accepts =
            |&claim: &usize| policy.scores(distances[claim], &without(&distances, claim), LowerIsCloser).accepted == 1;
        assert_eq!(opened, (0..distances.len()).filter(accepts).collect::<Vec<_>>(), "{rule:?} {value}");
    }
}

#[test]
fn ties_and_floored_scores_are_denied() {
    let mut cohort = vec![0.0; 516];
    assert_eq!(reason(DEFAULT.scores(50.0, &cohort, HigherIsCloser)), Reason::ScoresTooCoarse);
    cohort[0] = 1.0;
    assert_eq!(reason(DEFAULT.scores(2.0, &cohort, HigherIsCloser)), Reason::NoMatch);

    let cohort = gamma(500, 4);
    let threshold = DEFAULT.scores(0.0, &cohort, HigherIsCloser).threshold;
    assert_eq!(DEFAULT.scores(threshold, &cohort, HigherIsCloser).accepted, 0);
    assert_eq!(DEFAULT.scores(threshold.next_up(), &cohort, HigherIsCloser).accepted, 1);
    assert_eq!(Policy::new(Rule::Fixed, 40.0).scores(40.0, &[], HigherIsCloser).accepted, 0);
    assert_eq!(Policy::new(Rule::Fixed, 40.0).scores(41.0, &[], HigherIsCloser).accepted, 1);
}

#[test]
fn scores_that_overflow_accept_no_one() {
    let cohort: Vec<f64> = (0..100).map(|index| if index < 10 { 1e308 } else { -1e308 }).collect();
    for rule in [Rule::Adaptive, Rule::Gaussian] {
        assert_eq!(Policy::new(rule, 0.5).scores(f64::MAX, &cohort, HigherIsCloser).accepted, 0);
    }
}

#[test]
fn a_failure_code_is_never_a_perfect_score() {
    let clean: Vec<f64> = gamma(100, 5).iter().map(|score| score + 50.0).collect();
    let failed = [&clean[..], &[-1.0; 7]].concat();
    for order in [HigherIsCloser, LowerIsCloser] {
        for policy in [Policy::adaptive(0.01), Policy::new(Rule::Gaussian, 0.01)] {
            assert_eq!(reason(policy.scores(-1.0, &clean, order)), Reason::Recapture);
            let (with, without) = (policy.scores(9.0, &failed, order), policy.scores(9.0, &clean, order));
            assert_eq!((with.threshold, with.cohort_size), (without.threshold, 100));
        }
    }
    assert_eq!(reason(Policy::new(Rule::Fixed, 0.3).scores(-0.5, &[], LowerIsCloser)), Reason::Recapture);

    let ranged = Policy::adaptive(1e-4);
    // SAFETY: the policy is live.
    ok(unsafe { wolfgate_policy_set_score_range(ranged.0, -10.0, 1000.0) });
    assert_eq!(ranged.scores(-1.0, &clean, LowerIsCloser).accepted, 1);
    assert_eq!(reason(ranged.scores(65535.0, &clean, HigherIsCloser)), Reason::Recapture);

    // Among log-likelihoods, -1 may be the closest of all, and must still guard the threshold.
    let negative: Vec<f64> = clean.iter().map(|score| -score).chain([-1.0]).collect();
    assert_eq!(DEFAULT.scores(-2.0, &negative, HigherIsCloser).accepted, 0);
}

#[test]
fn a_candidate_list_stands_for_the_cohort() {
    let mut cohort = gamma(20_000, 6);
    cohort.sort_by(|a, b| b.total_cmp(a));
    for policy in
        [Policy::adaptive(1e-5), Policy::adaptive(0.001), Policy::adaptive(0.1), Policy::new(Rule::Empirical, 0.02)]
    {
        let mut needed = 0;
        // SAFETY: the arguments are live.
        ok(unsafe { wolfgate_candidates_needed(policy.0, cohort.len(), &mut needed) });
        let (listed, whole) =
            (unwrap(policy.candidates(30.0, &cohort[..needed], 20_000)), policy.scores(30.0, &cohort, HigherIsCloser));
        assert!(needed <= 400);
        assert_eq!((listed.threshold, listed.cohort_size), (whole.threshold, 20_000));
    }
    assert_eq!(unwrap(DEFAULT.candidates(30.0, &cohort[..17], 20_000)).accepted, 1);
    fails(status(DEFAULT.candidates(30.0, &cohort[..16], 20_000)), BadArgument, "at least 17");
    fails(status(DEFAULT.candidates(30.0, &cohort[..50], 40)), BadArgument, "search of 40");
    fails(status(Policy::new(Rule::Gaussian, 0.01).candidates(30.0, &cohort[..500], 20_000)), BadArgument, "20000");
}

#[test]
fn the_old_threshold_is_never_loosened() {
    let cohort = gamma(500, 7);
    let strict = Policy::adaptive(1e-4).set(wolfgate_policy_set_legacy_threshold, 60.0);
    assert_eq!(DEFAULT.scores(50.0, &cohort, HigherIsCloser).accepted, 1);
    let denied = strict.scores(50.0, &cohort, HigherIsCloser);
    assert_eq!((reason(denied), denied.threshold), (Reason::NoMatch, 60.0));
    assert_eq!(strict.scores(61.0, &cohort, HigherIsCloser).accepted, 1);

    let lax = Policy::adaptive(1e-4).set(wolfgate_policy_set_legacy_threshold, 1.0);
    assert_eq!(lax.scores(10.0, &cohort, HigherIsCloser).accepted, 0);

    let [weak, strong] = [50.0, 70.0].map(|claimed| [&[claimed], &cohort[..]].concat());
    assert_eq!(unwrap(strict.sets(&[(&strong, None), (&weak, None)])).accepted, 0);
    assert_eq!(unwrap(strict.sets(&[(&strong, None), (&strong, None)])).accepted, 1);
}

#[test]
fn a_visit_shares_delta_among_its_tries() {
    let cohort = gamma(9_999, 8);
    let visit = Policy::adaptive(0.003).set(wolfgate_policy_set_tries, 3).scores(0.0, &cohort, HigherIsCloser);
    assert_close(visit.threshold, Policy::adaptive(0.001).scores(0.0, &cohort, HigherIsCloser).threshold, 1e-12);
    assert_eq!(visit.modelled_bound, 0.003);
    assert_close(visit.guaranteed_bound, 0.003, 1e-12);
}

#[test]
fn a_threshold_with_no_claim_is_the_closest_subjects() {
    let scores = [&gamma(200, 9)[..], &[80.0]].concat();
    // SAFETY: the arguments are live.
    let found =
        unwrap(decided(|out| unsafe { wolfgate_threshold_scores(DEFAULT.0, scores.as_ptr(), 201, 201, 1, out) }));
    let claimed = DEFAULT.scores(80.0, &scores[..200], HigherIsCloser);
    assert_eq!((found.accepted, found.threshold, found.entropy), (0, claimed.threshold, claimed.entropy));
}

#[test]
fn a_profile_protects_a_lamb() {
    let policy = Policy::adaptive(0.001);
    let against_lamb = |seed| gamma(300, seed).iter().map(|score| 3.0 * score).collect::<Vec<_>>();
    let profiles: Vec<_> =
        (0..200).map(|id| profile(&if id == 0 { against_lamb(0) } else { gamma(300, id) })).collect();
    let (mut plain, mut protected) = (0, 0);
    for seed in 1000..4000 {
        let mut scores = gamma(200, seed);
        scores[0] *= 3.0;
        plain += unwrap(policy.sets(&[(&scores, None)])).accepted;
        protected += unwrap(policy.sets(&[(&scores, Some(&profiles))])).accepted;
    }
    assert!(plain > 300 && protected <= 9, "{plain} {protected}");
}

#[test]
fn a_failed_finger_is_not_fused() {
    let good = [&[90.0], &gamma(100, 10)[..]].concat();
    let (failed, flat) = ([&[-1.0], &good[1..]].concat(), vec![3.0; 101]);
    assert_eq!(reason(unwrap(DEFAULT.sets(&[(&good, None), (&failed, None)]))), Reason::Recapture);
    assert_eq!(reason(unwrap(DEFAULT.sets(&[(&good, None), (&flat, None)]))), Reason::ScoresTooCoarse);
    fails(status(DEFAULT.sets(&[(&good, None), (&good[..50], None)])), BadArgument, "same subjects");
    fails(status(Policy::new(Rule::Fixed, 1.0).sets(&[(&good, None), (&good, None)])), BadPolicy, "fuse");
}

#[test]
fn a_blank_probe_does_not_open_a_template_that_nobody_resembles() {
    let mean = |(id, offset): (usize, f64)| if id == 0 { 0.5 } else { 10.0 + offset / 10.0 };
    let profiles = gamma(200, 11).into_iter().enumerate().map(|it| wolfgate_profile { mean: mean(it), spread: 2.0 });
    let (profiles, mut scores) = (Vec::from_iter(profiles), vec![0.0; 200]);
    for (claimed, accepted) in [(0.0, 0), (30.0, 1)] {
        scores[0] = claimed;
        let set = (&scores[..], Some(&profiles[..]));
        assert_eq!([unwrap(DEFAULT.sets(&[set])).accepted, unwrap(DEFAULT.sets(&[set, set])).accepted], [accepted; 2]);
    }
}
