//! Claims decided from templates.

use fastrand::Rng;
use wolfgate::{
    ErrorKind::*,
    Geometry, Reason, Rule, TemplateBuf,
    ffi::{enrol::*, policy::*, verify::*},
};

use crate::{
    common::{fails, ok},
    naive::{self, without},
    sdk::*,
};

fn odd_geometry(rng: &mut Rng) -> Geometry {
    let columns = rng.u32(3..40);
    Geometry::new(rng.u32(1..4), columns, rng.u32(1..5), rng.u32(..columns.min(4))).unwrap()
}

fn arbitrary(geometry: Geometry, rng: &mut Rng) -> TemplateBuf {
    random(geometry, [1.0, 0.9, 0.5, 0.05, 0.0][rng.usize(..9).saturating_sub(4).max(rng.usize(..2))], rng)
}

#[test]
fn every_rule_follows_its_definition() {
    let rng = &mut Rng::with_seed(1);
    for _ in 0..40 {
        let geometry = odd_geometry(rng);
        let gallery: Vec<_> = (0..rng.usize(45..300)).map(|_| arbitrary(geometry, rng)).collect();
        let (db, probe, claim) =
            (Db::of(geometry, &gallery), random(geometry, [1.0, 0.7][rng.usize(..2)], rng), rng.usize(..45));
        let (raw, normalised): (Vec<f64>, Vec<f64>) =
            gallery.iter().map(|it| naive::distances(geometry, &probe, it)).unzip();
        for (rule, distance) in [(Rule::Fixed, raw[claim]), (Rule::Daugman, normalised[claim])] {
            let policy = Policy::new(rule, 0.41).with_no_floor();
            let decision = db.verify(&policy, claim, &probe);
            assert_close(decision.distance, distance, 1e-12);
            assert_eq!(decision.accepted == 1, distance < 0.41);
            // SAFETY: the arguments are live.
            let alone = unwrap(decided(|out| unsafe {
                wolfgate_compare(
                    &geometry.into(),
                    policy.0,
                    &crate::sdk::raw(&gallery[claim]),
                    &crate::sdk::raw(&probe),
                    out,
                )
            }));
            assert_eq!(
                (alone.distance, alone.shift, alone.accepted),
                (decision.distance, decision.shift, decision.accepted)
            );
        }
        for rule in [Rule::Empirical, Rule::Gaussian] {
            let decision = db.verify(&Policy::new(rule, 0.05).with_no_floor(), claim, &probe);
            let expected =
                naive::threshold(rule, 0.05, &without(&normalised, claim)).filter(|_| raw[claim].is_finite());
            assert_close(decision.threshold, expected.map_or(f64::NEG_INFINITY, |(threshold, _)| threshold), 1e-9);
        }
    }
}

#[test]
fn the_default_rule_standardises_by_each_templates_own_profile() {
    let (gallery, probe) = (people(60, 2), &people(1, 3)[0]);
    let normalised = |a, b| naive::distances(small(), a, b).1;
    let profile = |(own, template)| {
        naive::mean_and_spread(&without(
            &gallery.iter().map(|other| normalised(other, template)).collect::<Vec<_>>(),
            own,
        ))
    };
    let profiles: Vec<(f64, f64)> = gallery.iter().enumerate().map(profile).collect();
    let mut spreads: Vec<f64> = profiles.iter().map(|profile| profile.1).collect();
    spreads.sort_by(f64::total_cmp);
    let unit = |subject: usize| profiles[subject].1.max(spreads[30]);
    let values: Vec<f64> = (0..60).map(|it| (normalised(probe, &gallery[it]) - profiles[it].0) / unit(it)).collect();

    let db = Db::of(small(), &gallery);
    for claim in 0..60 {
        let (threshold, entropy) = naive::threshold(Rule::Adaptive, 1e-4, &without(&values, claim)).unwrap();
        let decision = db.verify(DEFAULT, claim, probe);
        assert_close(decision.distance, normalised(probe, &gallery[claim]), 1e-12);
        assert_close(decision.threshold, profiles[claim].0 + threshold * unit(claim), 1e-6);
        assert_close(decision.entropy, entropy + unit(claim).log2(), 1e-4);
    }
}

#[test]
fn no_probe_opens_more_than_the_promised_count() {
    let (rng, mut reached) = (&mut Rng::with_seed(4), 0);
    for _ in 0..60 {
        let geometry = odd_geometry(rng);
        // Families of near copies and exact ones, so that a probe can be close to many.
        let ancestors: Vec<_> = (0..rng.usize(1..60)).map(|_| arbitrary(geometry, rng)).collect();
        let mut descendant = || match (&ancestors[rng.usize(..ancestors.len())], rng.u8(..4)) {
            (ancestor, 0) => ancestor.clone(),
            (ancestor, 1) => mate(ancestor, rng.u64(..)),
            _ => arbitrary(geometry, rng),
        };
        let [gallery, extras, probes] = [90, 20, 4].map(|count| (0..count).map(|_| descendant()).collect::<Vec<_>>());
        let db = Db::of(geometry, &gallery);
        ok(db.batch(extras.iter().map(|extra| (rng.usize(..10), extra, UNCHECKED | WOLFGATE_ENROLL_ADD))).0);
        for (probe, second) in probes.iter().zip(probes.iter().rev()) {
            let delta = [1e-4, 0.01, 0.03, 0.1][rng.usize(..4)];
            let (policy, fused) = (Policy::adaptive(delta).with_no_floor(), rng.usize(1..=2));
            let decisions: Vec<_> =
                (0..90).map(|id| unwrap(db.fused(&policy, id, &[probe, second][..fused]))).collect();
            let (opened, promised) =
                (decisions.iter().map(|it| it.accepted).sum::<u32>(), ((delta * 90.0) as u32).max(1));
            assert!(opened <= promised, "{opened} at {delta} on {geometry}");
            assert_close(decisions[0].guaranteed_bound, f64::from(promised) / 90.0, 1e-12);
            reached += usize::from(opened == promised);
        }
    }
    assert!(reached > 20, "{reached}");
}

#[test]
fn a_decision_gives_the_shift_and_the_valid_bits() {
    let gallery = people(40, 5);
    let turned = TemplateBuf::from_fn(small(), |bit| gallery[3].view().bit(bit / 256 * 256 + (bit + 8) % 256));
    let decision = Db::of(small(), &gallery).verify(DEFAULT, 3, &turned);
    assert_eq!((decision.accepted, decision.shift, decision.cohort_size), (1, 2, 39));
    assert_eq!(decision.valid_bits, small().valid_bits(turned.view()) as u64);
}

#[test]
fn too_little_data_asks_for_a_new_capture() {
    let gallery = people(40, 6);
    let db = Db::of(small(), &gallery);
    for kept in [0, 50] {
        let probe = TemplateBuf::from_fn(small(), |bit| gallery[0].view().bit(bit).filter(|_| bit < kept));
        for rule in Rule::ALL {
            assert_eq!(reason(db.verify(&Policy::new(rule, 0.6), 0, &probe)), Reason::Recapture);
            assert_eq!(db.accepts(&Policy::new(Rule::Fixed, 0.6).with_no_floor(), 0, &probe), kept > 0);
        }
        assert_eq!(reason(db.threshold(DEFAULT, &probe)), Reason::Recapture);
    }
}

#[test]
fn padding_is_ignored() {
    let (geometry, rng) = (Geometry::new(3, 67, 1, 2).unwrap(), &mut Rng::with_seed(7));
    let db = Db::of(geometry, &(0..40).map(|id| random(geometry, [1.0, 0.8][id % 2], rng)).collect::<Vec<_>>());
    for valid in [1.0, 0.8] {
        let (probe, padding) = (random(geometry, valid, rng), 0x7f);
        let mut flipped = probe.clone();
        [Some(&mut flipped.code), flipped.mask.as_mut()].into_iter().flatten().for_each(|part| part[25] ^= padding);
        let (a, b) = (db.verify(DEFAULT, 0, &probe), db.verify(DEFAULT, 0, &flipped));
        assert_eq!((a.distance, a.threshold, a.valid_bits), (b.distance, b.threshold, b.valid_bits));
    }
}

#[test]
fn a_new_site_starts_from_background_subjects() {
    let everyone = people(41, 8);
    let (db, probe) = (Db::of(small(), &everyone[..2]), mate(&everyone[0], 1));
    assert_eq!(reason(db.verify(DEFAULT, 0, &probe)), Reason::CohortTooSmall);
    assert_eq!(reason(Db::of(small(), &[]).threshold(DEFAULT, &probe)), Reason::CohortTooSmall);
    assert!(db.accepts(&Policy::new(Rule::Daugman, 0.3), 0, &probe));
    for (id, template) in everyone.iter().enumerate().skip(2) {
        assert_eq!(db.info(DEFAULT).ready == 1, id > 30);
        assert_eq!(db.accepts(DEFAULT, 0, &probe), id > 30);
        ok(db.enroll(id, template, WOLFGATE_ENROLL_BACKGROUND));
    }
    let info = db.info(DEFAULT);
    assert_eq!((info.subjects, info.background_subjects, info.cohort_size), (2, 39, 40));
    assert_eq!((info.guaranteed_bound, info.modelled_bound), (0.5, 1e-4));
    assert_eq!(db.info(&Policy::new(Rule::Empirical, 0.01)).ready, 0);
    fails(status(db.try_verify(DEFAULT, 5, &everyone[5])), UnknownSubject, "background");
}

#[test]
fn a_duplicate_makes_the_farther_claim_ambiguous() {
    let mut gallery = people(200, 9);
    gallery[1] = mate(&gallery[0], 1);
    let db = Db::of(small(), &gallery);
    assert_eq!(reason(db.verify(DEFAULT, 1, &gallery[0])), Reason::Ambiguous);
    assert_eq!(reason(db.verify(DEFAULT, 2, &gallery[0])), Reason::NoMatch);
}

#[test]
fn a_cards_holder_is_left_out_of_the_cohort() {
    let everyone = people(52, 10);
    let db = Db::of(small(), &everyone[..50]);
    let (card, probe) = (mate(&everyone[7], 1), mate(&everyone[7], 2));
    for holder in [Some(c"7"), Some(c"not enrolled"), None] {
        let decision = db.card(&card, holder, &probe);
        assert_eq!((decision.accepted, decision.cohort_size), (1, 49));
        assert_eq!(db.card(&card, holder, &everyone[8]).accepted, 0);
    }
    let visitor = db.card(&everyone[50], None, &mate(&everyone[50], 1));
    assert_eq!((visitor.accepted, visitor.cohort_size), (1, 50));
    assert_eq!(db.card(&everyone[50], None, &everyone[51]).accepted, 0);
    assert_eq!(reason(db.card(&TemplateBuf::from_fn(small(), |_| None), None, &probe)), Reason::Recapture);
}

#[test]
fn a_threshold_with_no_claim_is_the_nearest_subjects() {
    let gallery = people(300, 11);
    let db = Db::of(small(), &gallery);
    for cap in [10_000, 40] {
        ok(db.set_cap(cap));
        for (policy, id) in
            [(Policy::adaptive(1e-3), 5), (Policy::new(Rule::Gaussian, 1e-3), 6), (Policy::new(Rule::Fixed, 0.3), 7)]
        {
            let (free, claimed) =
                (db.threshold(&policy, &mate(&gallery[id], 1)), db.verify(&policy, id, &mate(&gallery[id], 1)));
            assert_eq!((free.accepted, claimed.accepted), (0, 1));
            assert_eq!((free.threshold, free.entropy.to_bits()), (claimed.threshold, claimed.entropy.to_bits()));
        }
    }
}

#[test]
fn past_the_cap_the_cohort_is_a_fixed_sample_of_claimable_subjects() {
    let everyone = people(400, 12);
    let db = Db::of(small(), &everyone[..300]);
    ok(db.set_cap(50));
    let thresholds =
        |db: &Db| -> Vec<f64> { (0..300).map(|id| db.verify(DEFAULT, id, &everyone[399]).threshold).collect() };
    let before = thresholds(&db);
    assert_ne!(thresholds(&Db::of(small(), &everyone[..300])), before);
    ok(db.batch((300..399).map(|id| (id, &everyone[id], WOLFGATE_ENROLL_BACKGROUND))).0);
    assert_eq!(thresholds(&db), before);
    for (id, template) in everyone.iter().enumerate().take(300) {
        let decision = db.verify(DEFAULT, id, template);
        assert_eq!((decision.accepted, decision.cohort_size, decision.guaranteed_bound), (1, 50, 1.0 / 51.0));
    }
}

#[test]
fn the_old_threshold_applies_to_the_raw_distance() {
    let gallery = people(40, 13);
    let (db, probe) = (Db::of(small(), &gallery), mate(&gallery[0], 1));
    let raw = naive::distances(small(), &probe, &gallery[0]).0;
    for (legacy, accepted) in [(raw, false), (raw.next_up(), true)] {
        assert_eq!(
            db.accepts(&Policy::adaptive(1e-4).set(wolfgate_policy_set_legacy_threshold, legacy), 0, &probe),
            accepted
        );
    }
}

#[test]
fn two_weak_eyes_pass_together() {
    let (left, right) = (people(200, 14), people(200, 15));
    let db = Db::of(small(), &left);
    ok(db.batch(right.iter().enumerate().map(|(id, eye)| (id, eye, UNCHECKED | WOLFGATE_ENROLL_ADD))).0);
    let weak =
        |eye: &TemplateBuf, seed: usize| (0..7).fold(eye.clone(), |eye, round| mate(&eye, (seed * 7 + round) as u64));
    let (mut alone, mut together, mut impostors) = (0, 0, 0);
    for id in 0..200 {
        let probes = [&weak(&left[id], id), &weak(&right[id], id + 200)];
        alone += db.verify(DEFAULT, id, probes[0]).accepted;
        together += unwrap(db.fused(DEFAULT, id, &probes)).accepted;
        impostors += unwrap(db.fused(DEFAULT, (id + 1) % 200, &probes)).accepted;
    }
    assert!(200 - together <= (200 - alone) * 7 / 10 && impostors == 0, "{alone} {together} {impostors}");
    let blank = TemplateBuf::from_fn(small(), |_| None);
    assert_eq!(reason(unwrap(db.fused(DEFAULT, 0, &[&left[0], &blank]))), Reason::Recapture);
}
