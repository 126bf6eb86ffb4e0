//! Any damage to a file gives a clear error or the same decisions.

use std::{collections::BTreeMap, fs};

use fastrand::Rng;
use wolfgate::{ErrorKind::*, Geometry, ffi::enrol::*};

use crate::{
    common::{last_error, ok},
    sdk::*,
};

#[test]
fn ten_thousand_flips_and_truncations() {
    let (geometry, rng) = (Geometry::new(2, 32, 2, 1).unwrap(), &mut Rng::with_seed(1));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("people.db");
    let everyone: Vec<_> = (0..36).map(|_| random(geometry, 0.9, rng)).collect();
    let db = Db::create(&path, geometry).with(&everyone[..34]);
    ok(db.enroll(1, &everyone[34], UNCHECKED | WOLFGATE_ENROLL_ADD));
    ok(db.enroll("background", &everyone[35], UNCHECKED | WOLFGATE_ENROLL_BACKGROUND));
    ok(db.remove(2));
    // Every subject is in each of these cohorts, so any change to one would show.
    let decisions = |db: &Db| {
        let claims = (0..34).map(|id| db.try_verify(&Policy::adaptive(0.1), id, &everyone[1]));
        let claims: Vec<_> = claims.map(|claim| claim.map(|it| (it.accepted, it.distance, it.threshold))).collect();
        (claims, db.list(0), db.identify(&search(0.1, 1), &everyone[35..]))
    };
    let (expected, sound) = (decisions(&db), fs::read(&path).unwrap());
    drop(db);

    // Most of a small file is empty, so nine flips in ten are aimed near bytes that are in use.
    let used: Vec<usize> = (4..sound.len() - 4).filter(|&at| sound[at - 4..at + 4] != [0; 8]).collect();
    let mut outcomes = BTreeMap::new();
    for trial in 0..10_000 {
        let mut file = sound.clone();
        match trial % 20 {
            0 => file.truncate(rng.usize(..sound.len())),
            1 | 2 => file[rng.usize(..sound.len())] ^= 1 << rng.u8(..8),
            _ => file[used[rng.usize(..used.len())]] ^= 1 << rng.u8(..8),
        }
        fs::write(&path, file).unwrap();
        let outcome = match Db::try_open(&path, 0) {
            Ok(db) => {
                assert_eq!(decisions(&db), expected, "trial {trial}");
                "unchanged".into()
            }
            Err(status) => {
                let clear = [Damaged, Truncated, ForeignFile, NewerFormat].map(|kind| kind as i32).contains(&status);
                assert!(clear && last_error().contains("people.db"), "trial {trial}: {}", last_error());
                string(wolfgate::ffi::library::wolfgate_status_text(status))
            }
        };
        *outcomes.entry(outcome).or_insert(0) += 1;
    }
    println!("{outcomes:?}");
    assert!(outcomes["unchanged"] > 500 && outcomes["file damaged"] > 2000);
}
