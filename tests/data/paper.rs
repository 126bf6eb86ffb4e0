//! The results of Inuma, Otsuka and Imai, on spaces small enough to enumerate.

use fastrand::Rng;
use wolfgate::{Database, Enrolment, Geometry, Policy, Rule, TemplateBuf, threshold::Ranking};

use crate::{
    made_up::*,
    scratch::{Scratch, number, rule},
};

const USERS: usize = 100;
const DELTA: f64 = 0.05;

/// Nine bits that lean towards 1. Each user has a reference, and a probe that may differ by a bit.
fn users() -> (Geometry, Rows, Database) {
    let (geometry, rng) = (Geometry::new(1, 9, 1, 0).unwrap(), &mut Rng::with_seed(5));
    let (database, mut rows) = (Database::create(None, geometry).unwrap(), Rows::new());
    for id in (0..USERS).map(|user| format!("{user:03}")) {
        let (bits, flipped): (Vec<bool>, _) = ((0..9).map(|_| rng.f64() < 0.7).collect(), rng.usize(..30));
        let [reference, probe] =
            [9, flipped].map(|flip| TemplateBuf::from_fn(geometry, |at| Some(bits[at] ^ (at == flip))));
        database.enrol(&id, reference.view(), Enrolment { allow_duplicate: true, ..Enrolment::default() }).unwrap();
        rows.extend([(id.clone(), reference), (id, probe)]);
    }
    (geometry, rows, database)
}

/// AR_w by its definition: the share of all claims that a sample passes.
fn ar_w(database: &Database, policy: &Policy, sample: &TemplateBuf) -> f64 {
    let passes = |user: &usize| database.verify(policy, &format!("{user:03}"), sample.view()).unwrap().accepted;
    (0..USERS).filter(passes).count() as f64 / USERS as f64
}

/// WAP by its definition: the best AR_w of every input, each bit of which is 0, 1 or masked.
fn wap(database: &Database, policy: &Policy) -> f64 {
    let input = |index: usize| {
        TemplateBuf::from_fn(database.geometry(), |at| {
            [None, Some(false), Some(true)][index / 3usize.pow(at as u32) % 3]
        })
    };
    let mut surveyor = database.surveyor().unwrap();
    let opened = |sample: TemplateBuf| {
        let survey = surveyor.survey(policy, sample.view()).unwrap();
        (Ranking::new(survey.values(policy.rule())).within(survey.limit(policy.rule())).opened(policy).len(), sample)
    };
    let (count, wolf) = (0..3usize.pow(9)).map(input).map(opened).max_by_key(|&(count, _)| count).unwrap();
    assert_eq!(ar_w(database, policy, &wolf), count as f64 / USERS as f64);
    count as f64 / USERS as f64
}

#[test]
fn lemma_1_gives_the_acceptance_rates_that_counting_does() {
    let (scratch, (_, rows, database)) = (Scratch::new(), users());
    scratch.write("users.jsonl", json_lines(&rows));
    let report = scratch.json("evaluate users.jsonl --geometry 9 --threshold 0.1");
    let (outcome, policy) = (&rule(&report, "fixed")["outcomes"][0], Policy::new(Rule::Fixed, 0.1).unwrap());
    let counted: Vec<f64> = rows.iter().skip(1).step_by(2).map(|row| ar_w(&database, &policy, &row.1)).collect();
    let listed = ["wolves", "goats"].map(|kind| outcome[kind].as_array().unwrap());
    assert!(listed.iter().all(|animals| animals.len() > 10));
    for animal in listed.into_iter().flatten() {
        let user: usize = animal["subject"].as_str().unwrap().parse().unwrap();
        assert!((number(&animal["ar_w"]) - counted[user]).abs() < 1e-12);
    }
    assert!((number(&outcome["ar"]) - counted.iter().sum::<f64>() / USERS as f64).abs() < 1e-12);
    assert!((number(&outcome["wap_at_least"]) - counted.into_iter().fold(0.0, f64::max)).abs() < 1e-12);
}

#[test]
fn theorem_3_1_holds_for_every_input() {
    let (.., database) = users();
    let [empirical, adaptive] =
        [Rule::Empirical, Rule::Adaptive].map(|rule| wap(&database, &Policy::new(rule, DELTA).unwrap()));
    assert!(0.0 < empirical && empirical < DELTA, "{empirical}");
    assert!(0.0 < adaptive && adaptive < DELTA, "{adaptive}");
}

#[test]
fn fixed_and_daugman_thresholds_admit_a_wolf() {
    let (_, rows, database) = users();
    for (rule, threshold) in [(Rule::Fixed, 0.1), (Rule::Daugman, -0.1)] {
        let policy = Policy::new(rule, threshold).unwrap();
        let probes = rows.iter().skip(1).step_by(2);
        let ar = probes.map(|row| ar_w(&database, &policy, &row.1)).sum::<f64>() / USERS as f64;
        let wap = wap(&database, &policy);
        assert!(0.0 < ar && ar < DELTA && DELTA < wap, "{rule:?}: AR {ar}, WAP {wap}");
    }
}

#[test]
fn theorem_3_2_holds_on_gaussian_scores() {
    const SUBJECTS: usize = 600;
    let (scratch, rng) = (Scratch::new(), &mut Rng::with_seed(6));
    let row = |probe: usize| {
        let (mean, spread) = (100.0 + 10.0 * rng.f64(), 1.0 + 9.0 * rng.f64());
        (0..SUBJECTS).map(|reference| if reference == probe { 0.0 } else { mean + spread * normal(rng) }).collect()
    };
    scratch.write("scores.csv", matrix(&(0..SUBJECTS).map(row).collect::<Vec<_>>()));
    let report = scratch.json(&format!("evaluate scores.csv --rate {DELTA}"));
    let [gaussian, fixed] = ["gaussian", "fixed"].map(|name| &rule(&report, name)["outcomes"][0]);
    // Every probe has FAR_w = delta whatever its entropy, within four binomial standard errors.
    let margin = |claims: usize| 4.0 * (DELTA * (1.0 - DELTA) / claims as f64).sqrt();
    assert!((number(&gaussian["far"]["rate"]) - DELTA).abs() < margin(SUBJECTS * SUBJECTS));
    assert!(number(&gaussian["wolves"][0]["rate"]) < DELTA + margin(SUBJECTS));
    assert!(number(&fixed["wolves"][0]["rate"]) > 4.0 * DELTA);
}
