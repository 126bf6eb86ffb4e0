//! Enrolling, reading back and removing.

use std::collections::BTreeMap;

use fastrand::Rng;
use wolfgate::{
    ErrorKind::*,
    Geometry, Rule, TemplateBuf,
    ffi::{database::*, enrol::*},
    synthetic::{GEOMETRY, Population},
};

use crate::{
    common::{fails, last_error, ok},
    sdk::*,
};

#[test]
fn an_id_is_taken_over_only_by_asking() {
    let everyone = people(60, 1);
    let db = Db::of(small(), &everyone[..40]);
    fails(db.enroll(0, &everyone[40], 0), SubjectExists, "\"0\"");
    fails(db.enroll("nobody", &everyone[40], WOLFGATE_ENROLL_ADD), UnknownSubject, "nobody");
    fails(db.enroll(0, &everyone[40], WOLFGATE_ENROLL_ADD | WOLFGATE_ENROLL_REPLACE), BadArgument, "both");
    fails(db.enroll(0, &everyone[40], WOLFGATE_ENROLL_ADD | WOLFGATE_ENROLL_BACKGROUND), BadArgument, "background");
    assert!(!db.accepts(DEFAULT, 0, &everyone[40]));

    everyone[40..55].iter().for_each(|template| ok(db.enroll(0, template, WOLFGATE_ENROLL_ADD)));
    fails(db.enroll(0, &everyone[55], WOLFGATE_ENROLL_ADD), Limit, "16");
    assert_eq!(db.read(0), [&everyone[..1], &everyone[40..55]].concat());
    assert!(db.accepts(DEFAULT, 0, &everyone[0]) && db.accepts(DEFAULT, 0, &everyone[54]));

    ok(db.enroll(0, &mate(&everyone[54], 1), WOLFGATE_ENROLL_REPLACE));
    assert!(!db.accepts(DEFAULT, 0, &everyone[0]) && db.accepts(DEFAULT, 0, &everyone[54]));
    assert_eq!((db.info(DEFAULT).subjects, db.info(DEFAULT).templates), (40, 40));
}

#[test]
fn too_little_data_is_refused() {
    let (db, sliver) = (Db::of(small(), &[]), TemplateBuf::from_fn(small(), |bit| (bit < 51).then_some(true)));
    fails(db.enroll("a", &sliver, WOLFGATE_ENROLL_ALLOW_DUPLICATE), TooLittleData, "51 of 1024");
    ok(db.enroll("a", &sliver, WOLFGATE_ENROLL_ALLOW_LITTLE_DATA));
}

#[test]
fn a_duplicate_is_refused_at_any_size_and_named_only_on_request() {
    for count in [1, 10, 31, 33, 500] {
        let everyone = people(count + 1, 2);
        let db = Db::of(small(), &[]);
        ok(db
            .batch(everyone[..count].iter().enumerate().map(|(id, template)| (format!("secret-{id}"), template, 0)))
            .0);
        let again = mate(&everyone[count / 2], 1);
        fails(db.enroll("new", &again, 0), Duplicate, "another subject");
        assert!(!last_error().contains("secret"));
        let (inspection, whom) = db.inspect(None, &again);
        assert_eq!((inspection.duplicate, whom), (1, Some(format!("secret-{}", count / 2))));
        assert_eq!(db.inspect(None, &everyone[count]).1, None);
        ok(db.enroll(format!("secret-{}", count / 2), &again, WOLFGATE_ENROLL_ADD));
        ok(db.enroll("new", &again, WOLFGATE_ENROLL_ALLOW_DUPLICATE));
        // Two copies must not hide a third.
        fails(db.enroll("newer", &mate(&everyone[count / 2], 2), 0), Duplicate, "another subject");
    }
}

#[test]
fn honest_people_are_not_turned_away_as_the_database_grows() {
    let (population, db) = (Population::new(3), Db::of(GEOMETRY, &[]));
    let refused: Vec<_> = (0..1200).filter(|&eye| db.enroll(eye, &population.capture(eye, 0), 0) != 0).collect();
    assert!(refused.len() <= 1, "{refused:?}");
    let caught =
        (0..200).filter(|&eye| db.inspect(None, &population.capture(eye, 1)).1 == Some(eye.to_string())).count();
    assert!(caught >= 190, "{caught}");
}

#[test]
fn a_batch_is_all_or_nothing() {
    let everyone = people(80, 4);
    let (db, twin) = (Db::of(small(), &everyone[..40]), mate(&everyone[50], 1));
    let newcomers = || (40..80).map(|id| (id, &everyone[id], 0));
    for (last, kind) in [((99, &twin, 0), Duplicate), ((45, &twin, UNCHECKED), SubjectExists)] {
        let (status, failed) = db.batch(newcomers().chain([last]));
        fails(status, kind, "item 40");
        assert_eq!((failed, db.info(DEFAULT).subjects), (40, 40));
    }
    assert_eq!(db.batch(newcomers()), (0, 40));
    // Subjects with many templates each count once, so a duplicate still stands out among them.
    let (crowded, many) = (Db::of(small(), &[]), people(120, 8));
    let captures: Vec<_> = (0..120 * 8).map(|index| mate(&many[index / 8], index as u64)).collect();
    let items = captures
        .iter()
        .zip(0..)
        .map(|(it, index)| (index / 8, it, if index % 8 == 0 { 0 } else { WOLFGATE_ENROLL_ADD }));
    assert_eq!(crowded.batch(items.chain([(999, &mate(&many[3], 9999), 0)])), (Duplicate as i32, 960));
    // A template that the batch has replaced no longer stands in anyone's way.
    let fresh = &people(1, 5)[0];
    ok(db.batch([(50, fresh, WOLFGATE_ENROLL_REPLACE), (99, &twin, 0)]).0);
}

#[test]
fn ids_are_kept_as_text() {
    let (ids, everyone) =
        (["'; DROP TABLE records; --", "007", "7", "Wanjiru", "wanjiru", "\u{7530}\u{4e2d} \n"], people(6, 6));
    let db = Db::of(small(), &[]);
    ok(db.batch(ids.iter().zip(&everyone).map(|(id, template)| (id, template, 0))).0);
    assert_eq!(db.list(0), ids);
    assert!(db.list(WOLFGATE_LIST_BACKGROUND).is_empty());
    assert_eq!(db.read("007"), everyone[1..2]);
}

/// However a database came to hold its subjects, and whoever is reading, the decisions are the same.
#[test]
fn ids_of_every_length_survive_their_neighbours_removal() {
    let (rng, geometry) = (&mut Rng::with_seed(3), Geometry::new(1, 32, 1, 0).unwrap());
    let (db, mut held) = (Db::of(geometry, &[]), Vec::new());
    for round in 0..3 {
        let mut person = |index: usize| {
            let id = format!("{:ü<1$}", round * 1100 + index, [0, rng.usize(..40), 512][index % 3]);
            (format!("{id:>0$}", if index == 999 { 1024 } else { 0 }), random(geometry, 1.0, rng))
        };
        let arriving: Vec<_> = (0..1100).map(&mut person).collect();
        ok(db.batch(arriving.iter().map(|(id, template)| (id, template, UNCHECKED))).0);
        held.extend(arriving);
        (0..100).for_each(|_| ok(db.remove(held.swap_remove(rng.usize(..held.len())).0)));
    }
    held.sort_by(|a, b| a.0.cmp(&b.0));
    assert!(db.list(0).iter().eq(held.iter().map(|(id, _)| id)));
    held.iter().for_each(|(id, template)| assert_eq!(db.read(id)[0].code, template.code));
}

#[test]
fn any_history_decides_like_a_fresh_database() {
    let (geometry, rng) = (Geometry::new(2, 33, 3, 2).unwrap(), &mut Rng::with_seed(7));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("people.db");
    let handles = [Db::create(&path, geometry), Db::open(&path)];
    let mut model = BTreeMap::<usize, Vec<TemplateBuf>>::new();
    for round in 0..60 {
        let db = &handles[rng.usize(..2)];
        let changes: Vec<_> = (0..[1, 3, 150][rng.usize(..3)])
            .map(|_| {
                let (id, template) = (rng.usize(..900), random(geometry, [1.0, 0.8][rng.usize(..2)], rng));
                let held = model.entry(id).or_default();
                let flag = [0, WOLFGATE_ENROLL_ADD, WOLFGATE_ENROLL_ADD, WOLFGATE_ENROLL_REPLACE][held.len()];
                held.truncate(held.len() % 3);
                held.push(template.clone());
                (id, template, UNCHECKED | flag)
            })
            .collect();
        ok(db.batch(changes.iter().map(|(id, template, flags)| (id, template, *flags))).0);
        for id in (0..rng.usize(..8)).map(|_| rng.usize(..900)).filter(|id| model.remove(id).is_some()) {
            ok(db.remove(id));
        }
        let cap = [10_000, 10_000, 40, 300][round / 5 % 4];
        ok(db.set_cap(cap));

        let (fresh, reopened, probe) = (Db::of(geometry, &[]), Db::open(&path), random(geometry, 0.9, rng));
        let flags = |index| UNCHECKED | if index == 0 { 0 } else { WOLFGATE_ENROLL_ADD };
        let held = model
            .iter()
            .rev()
            .flat_map(|(id, held)| held.iter().zip(0..).map(move |(it, index)| (id, it, flags(index))));
        ok(fresh.batch(held).0);
        let decide = |db: &Db, rule| -> Vec<_> {
            let decisions = model.keys().step_by(40).map(|id| db.verify(&Policy::new(rule, 0.01), id, &probe));
            decisions.map(|decision| (decision.distance, decision.threshold, decision.cohort_size)).collect()
        };
        for db in &handles {
            assert_eq!(decide(db, Rule::Adaptive), decide(&reopened, Rule::Adaptive), "round {round}");
            let found = |db: &Db| db.identify(&search(0.01, 1), std::slice::from_ref(&probe));
            assert_eq!(found(db), found(&fresh), "round {round}");
        }
        if cap > model.len() {
            assert_eq!(decide(&reopened, Rule::Adaptive), decide(&fresh, Rule::Adaptive), "round {round}");
        }
    }
    assert!(model.len() > 600);
}
