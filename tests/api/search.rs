//! Identification, shards and the search for duplicates.

use std::{ffi::c_void, ptr};

use fastrand::Rng;
use wolfgate::{
    ErrorKind::*,
    Geometry, Reason, Rule, TemplateBuf,
    ffi::{enrol::*, search::*},
    synthetic::{GEOMETRY, Population},
};

use crate::{
    common::{fails, ok},
    naive,
    sdk::*,
};

#[test]
fn candidates_are_the_nearest_whatever_the_threads_batches_or_shards() {
    let rng = &mut Rng::with_seed(1);
    for (shape, valid, count) in [
        ([1, 61, 1, 0], 1.0, 17_000),
        ([1, 61, 1, 0], 0.3, 5_000),
        ([2, 20, 2, 3], 0.7, 1_500),
        ([2, 20, 2, 3], 1.0, 700),
    ] {
        let geometry = Geometry::new(shape[0], shape[1], shape[2], shape[3]).unwrap();
        let gallery: Vec<_> = (0..count).map(|_| random(geometry, valid, rng)).collect();
        let probes: Vec<_> = (0..20)
            .map(|index| if index < 3 { gallery[index].clone() } else { random(geometry, [1.0, 0.2][index % 2], rng) })
            .collect();
        let db = Db::of(geometry, &gallery);
        let found = db.identify(&search(0.01, 1), &probes);
        for threads in [2, 3, 7] {
            assert_eq!(db.identify(&search(0.01, threads), &probes), found);
            assert_eq!(db.identify(&search(0.01, threads), &probes[..1]), found[..1]);
        }

        let homes: Vec<usize> = (0..count).map(|id| if id < 5 { 0 } else { rng.usize(1..3) }).collect();
        let shards = [0, 1, 2, 3].map(|shard| {
            let part = Db::of(geometry, &[]);
            ok(part.batch((0..count).filter(|&id| homes[id] == shard).map(|id| (id, &gallery[id], UNCHECKED))).0);
            part
        });
        for (probe, found) in probes.iter().zip(&found).take(8) {
            let summaries = [2, 0, 3, 1].map(|shard| shards[shard].shard(&search(0.01, 1), probe, shard, 4));
            assert_eq!(&unwrap(merge(&search(0.01, 1), &summaries.each_ref().map(String::as_str))), found);

            let mut expected: Vec<f64> = gallery.iter().map(|it| naive::distances(geometry, probe, it).1).collect();
            let (_, _, searched, candidates) = found;
            assert_eq!(
                (*searched as usize, candidates.len()),
                (expected.iter().filter(|it| it.is_finite()).count(), 10)
            );
            candidates
                .iter()
                .for_each(|(id, distance, _)| assert_close(*distance, expected[id.parse::<usize>().unwrap()], 1e-12));
            expected.sort_by(f64::total_cmp);
            candidates
                .iter()
                .zip(expected)
                .for_each(|(candidate, expected)| assert_close(candidate.1, expected, 1e-12));
        }
    }
}

#[test]
fn strangers_match_within_the_bound_and_members_are_found() {
    let population = Population::new(2);
    let captures =
        |eyes: std::ops::Range<u64>, capture| eyes.map(|eye| population.capture(eye, capture)).collect::<Vec<_>>();
    let (db, strangers) = (Db::of(GEOMETRY, &captures(0..500, 0)), captures(1000..3000, 0));
    for bound in [0.1, 0.01] {
        let matched =
            db.identify(&search(bound, 1), &strangers).iter().filter(|found| found.0 != Reason::NoMatch).count();
        println!("at a bound of {bound}, {matched} of {} synthetic strangers matched", strangers.len());
        assert!(
            matched as f64 <= bound * strangers.len() as f64 && (matched > 0 || bound < 0.1),
            "{matched} at {bound}"
        );
    }
    // A few captures are too blurred for any matcher. All that are clearly their owners' must be found.
    let (members, fixed) = (captures(0..500, 1), Policy::new(Rule::Fixed, 0.35));
    let clear: Vec<usize> = (0..500).filter(|&id| db.accepts(&fixed, id, &members[id])).collect();
    let found = db.identify(&search(0.0, 0), &members);
    let missed = clear.iter().filter(|&&id| found[id].0 != Reason::Match || found[id].3[0].0 != id.to_string());
    assert!(clear.len() > 450 && missed.count() == 0);
}

#[test]
fn only_no_match_means_not_enrolled() {
    let everyone = people(102, 3);
    let reason = |db: &Db, probe: &TemplateBuf| db.identify(&search(0.0, 0), std::slice::from_ref(probe)).remove(0);
    assert_eq!(reason(&Db::of(small(), &everyone[..30]), &everyone[0]).0, Reason::CohortTooSmall);
    let db = Db::of(small(), &everyone[..100]);
    assert_eq!(reason(&db, &TemplateBuf::from_fn(small(), |_| None)).0, Reason::Recapture);
    assert_eq!(reason(&db, &everyone[101]).0, Reason::NoMatch);

    ok(db.enroll("hidden", &everyone[100], WOLFGATE_ENROLL_BACKGROUND));
    let (verdict, _, searched, candidates) = reason(&db, &everyone[100]);
    assert_eq!((verdict, searched), (Reason::NoMatch, 101));
    assert!(candidates.iter().all(|(id, _, matched)| id != "hidden" && !matched));

    ok(db.enroll(0, &mate(&everyone[0], 1), WOLFGATE_ENROLL_ADD));
    assert_eq!(reason(&db, &everyone[0]).0, Reason::Match);
    ok(db.enroll("copy", &everyone[0], UNCHECKED));
    let (verdict, .., candidates) = reason(&db, &everyone[0]);
    let matched: Vec<_> =
        candidates.iter().filter(|candidate| candidate.2).map(|candidate| candidate.0.as_str()).collect();
    assert_eq!((verdict, matched), (Reason::Ambiguous, vec!["0", "copy"]));
}

#[test]
fn a_missing_or_foreign_shard_is_an_error() {
    let (everyone, options) = (people(80, 4), search(0.0, 0));
    let db = Db::of(small(), &everyone);
    let [first, second, other] =
        [(0, 0), (0, 1), (1, 1)].map(|(probe, shard)| db.shard(&options, &everyone[probe], shard, 2));
    let altered = second.replacen("0.", "1.", 1);
    for (summaries, cause) in [
        (&[&first[..]][..], "shard 1 of 2 is missing"),
        (&[&second], "shard 0 of 2 is missing"),
        (&[], "every shard"),
        (&[&first, ""], "summary 1"),
        (&[&first, &altered], "damaged"),
        (&[&first, &first], "twice"),
        (&[&first, &other], "different searches"),
    ] {
        fails(status(merge(&options, summaries)), BadShard, cause);
    }
}

/// Cancels once the context's count of subjects is done.
unsafe extern "C" fn stop_at(context: *mut c_void, done: u64, total: u64) -> i32 {
    // SAFETY: `duplicates` passes a u64.
    i32::from(done >= unsafe { *context.cast::<u64>() } || done > total)
}

fn duplicates(db: &Db, threads: u32, mut limit: u64) -> Result<Vec<(String, String)>, i32> {
    let (mut pairs, context) = (ptr::null_mut(), ptr::from_mut(&mut limit).cast());
    // SAFETY: the arguments are live, and the pairs are read before they are released.
    unsafe {
        let status = wolfgate_db_find_duplicates(db.0, &search(0.0, threads), Some(stop_at), context, &mut pairs);
        let found = (0..).map_while(|index| wolfgate_duplicates_get(pairs, index).as_ref());
        let mut found: Vec<_> = found.map(|pair| (string(pair.first), string(pair.second))).collect();
        found.sort();
        wolfgate_duplicates_free(pairs);
        if status == 0 { Ok(found) } else { Err(status) }
    }
}

#[test]
fn planted_duplicates_are_found() {
    for count in [12, 600] {
        let everyone = people(count, 5);
        let db = Db::of(small(), &everyone);
        ok(db.enroll(1, &mate(&everyone[1], 9), WOLFGATE_ENROLL_ADD));
        assert_eq!(unwrap(duplicates(&db, 1, u64::MAX)), []);
        for (id, of, seed) in [("a", 3, 1), ("b", 7, 2), ("c", 7, 3)] {
            ok(db.enroll(id, &mate(&everyone[of], seed), UNCHECKED));
        }
        let expected = [("3", "a"), ("7", "b"), ("7", "c"), ("b", "c")].map(|(a, b)| (a.to_owned(), b.to_owned()));
        assert_eq!(unwrap(duplicates(&db, 1, u64::MAX)), expected);
        assert_eq!(unwrap(duplicates(&db, 3, u64::MAX)), expected);
        fails(status(duplicates(&db, 1, 10)), Cancelled, "cancelled");
    }
}
