//! Every subject is protected, not only the average one. The population is synthetic.

use wolfgate::{
    ErrorKind, Rule, TemplateBuf,
    ffi::enrol::*,
    synthetic::{GEOMETRY, Population},
    threshold::Ranking,
};

use crate::{
    common::{fails, ok},
    sdk::*,
};

const DELTA: f64 = 0.001;

/// Templates that many probes resemble, built from these eyes.
pub fn lambs(eyes: &[TemplateBuf]) -> Vec<(&'static str, TemplateBuf)> {
    let lean = |bit| eyes.iter().filter_map(|eye| eye.view().bit(bit)).map(|one| if one { 1 } else { -1 }).sum::<i32>();
    let leans: Vec<i32> = (0..GEOMETRY.bits()).map(lean).collect();
    let row = GEOMETRY.row_bits();
    let build = |bit_at: &dyn Fn(usize) -> Option<bool>| TemplateBuf::from_fn(GEOMETRY, bit_at);
    vec![
        ("majority", build(&|bit| Some(leans[bit] > 0))),
        ("biased bits", build(&|bit| (leans[bit].unsigned_abs() as usize > eyes.len() / 12).then_some(leans[bit] > 0))),
        ("stripes", build(&|bit| Some(leans.iter().skip(bit % row).step_by(row).sum::<i32>() > 0))),
        ("tiny mask", build(&|bit| (bit % row < 220 && bit / row < 4).then_some(leans[bit] > 0))),
    ]
}

/// How many of the probes each subject accepts, under the default rule and under Daugman's
/// threshold for the same share of all claims.
pub fn false_matches(
    db: &wolfgate::Database,
    probes: impl Iterator<Item = TemplateBuf>,
) -> Vec<(String, usize, usize)> {
    let (mut surveyor, policy) = (db.surveyor().unwrap(), wolfgate::Policy::new(Rule::Adaptive, DELTA).unwrap());
    let mut counts: Vec<_> = surveyor.subjects().map(|id| (id.to_owned(), 0, 0)).collect();
    let mut pairs = Vec::new();
    for probe in probes {
        let survey = surveyor.survey(&policy, probe.view()).unwrap();
        Ranking::new(&survey.standardised)
            .within(survey.limit(Rule::Adaptive))
            .opened(&policy)
            .iter()
            .for_each(|&subject| counts[subject].1 += 1);
        pairs.extend(survey.normalised.into_iter().zip(0..));
    }
    let tuned = (DELTA * pairs.len() as f64) as usize;
    pairs
        .select_nth_unstable_by(tuned, |a, b| a.0.total_cmp(&b.0))
        .0
        .iter()
        .for_each(|&(_, subject)| counts[subject].2 += 1);
    counts
}

pub fn enrolled<'a>(templates: impl IntoIterator<Item = (String, &'a TemplateBuf)>) -> wolfgate::Database {
    let db = wolfgate::Database::create(None, GEOMETRY).unwrap();
    db.write(|batch| {
        templates.into_iter().try_for_each(|(id, template)| {
            let mode = if batch.contains(&id) { wolfgate::Mode::Add } else { wolfgate::Mode::New };
            batch.enrol(&id, template.view(), wolfgate::Enrolment { mode, ..wolfgate::Enrolment::UNCHECKED })
        })
    })
    .unwrap();
    db
}

#[test]
fn a_planted_lamb_accepts_at_most_three_times_delta() {
    const PROBES: u64 = 6000;
    let population = Population::new(1);
    let eyes: Vec<_> = (0..450).map(|eye| population.capture(eye, 0)).collect();
    let (honest, lambs) = (eyes[..250].iter().zip(0..).map(|(eye, id)| (id.to_string(), eye)), lambs(&eyes[250..]));
    let db = enrolled(honest.chain(lambs.iter().map(|(name, lamb)| (name.to_string(), lamb))));
    let mut counts = false_matches(&db, (1000..1000 + PROBES).map(|eye| population.capture(eye, 0)));
    counts.retain(|(id, ..)| id.parse::<u32>().is_err());
    println!("of {PROBES} impostors, accepted by the default and by Daugman's rule: {counts:?}");
    let limit = (3.0 * DELTA * PROBES as f64) as usize;
    assert!(counts.iter().all(|&(_, default, _)| default <= limit), "{counts:?}");
    assert!(counts.iter().any(|&(.., daugman)| daugman > 5 * limit), "{counts:?}");
}

#[test]
fn enrolment_tells_the_operator_of_a_lamb() {
    let population = Population::new(2);
    let eyes: Vec<_> = (0..400).map(|eye| population.capture(eye, 0)).collect();
    let db = Db::of(GEOMETRY, &eyes[..200]);
    for (name, lamb) in lambs(&eyes[200..]) {
        let (found, _) = db.inspect(None, &lamb);
        println!("{name}: mean {}, spread {}, lamb {}", found.impostor_mean, found.impostor_spread, found.lamb);
        // Normalising already keeps a tiny mask far from everyone.
        assert_eq!(found.lamb == 1, name != "tiny mask", "{name}");
        if found.lamb == 1 {
            fails(db.enroll(name, &lamb, 0), ErrorKind::Lamb, "lamb");
        }
    }
    assert!(eyes[200..].iter().all(|eye| db.inspect(None, eye).0.lamb == 0));
    ok(db.enroll("admitted", &lambs(&eyes[200..])[0].1, WOLFGATE_ENROLL_ALLOW_DUPLICATE));
}

#[test]
fn five_templates_are_no_easier_to_impersonate_than_one() {
    let population = Population::new(3);
    // A third have one template, a third five of one eye, and a third five of different eyes.
    let captures = |eye: u64| -> Vec<_> {
        let count = if eye.is_multiple_of(3) { 1 } else { 5 };
        (0..count).map(|index| (eye, population.capture(eye + index * 10_000 * (eye % 3 / 2), index))).collect()
    };
    let templates: Vec<_> = (0..138).flat_map(captures).collect();
    let db = enrolled(templates.iter().map(|(eye, template)| (eye.to_string(), template)));
    let mut by_kind = [0; 3];
    for (id, accepted, _) in false_matches(&db, (1000..5000).map(|eye| population.capture(eye, 0))) {
        by_kind[id.parse::<usize>().unwrap() % 3] += accepted;
    }
    println!("false matches with one template, five of one eye, five of different eyes: {by_kind:?}");
    assert!(by_kind[0] >= 50 && by_kind[1] <= by_kind[0] && by_kind[2] <= by_kind[0], "{by_kind:?}");
}

#[test]
fn noise_does_not_open_a_template_that_nobody_resembles() {
    let (population, rng) = (Population::new(4), &mut fastrand::Rng::with_seed(4));
    let db = Db::of(GEOMETRY, &(0..200).map(|eye| population.capture(eye, 0)).collect::<Vec<_>>());
    let odd = random(GEOMETRY, 0.5, rng);
    ok(db.enroll("odd", &odd, 0));
    assert!(db.accepts(DEFAULT, "odd", &mate(&odd, 1)));
    assert!((0..200).all(|_| !db.accepts(DEFAULT, "odd", &random(GEOMETRY, 0.5, rng))));
}
