//! Each kind of bad input has its own status, names its cause, and accepts no one.
#![allow(clippy::undocumented_unsafe_blocks, reason = "every block is a C call on live arguments")]

use std::{collections::HashSet, ptr};

use wolfgate::{
    ErrorKind::*,
    Order::HigherIsCloser,
    Rule, TemplateBuf,
    ffi::{database::*, library::*, policy::*, scores::*, types::*, verify::*},
};

use crate::{
    common::{fails, last_error, ok},
    sdk::*,
};

#[test]
fn absurd_geometries() {
    for ([rows, columns, bits_per_cell, max_shift], cause) in [
        ([0, 8, 1, 0], "0 bits"),
        ([u32::MAX; 4], "bits"),
        ([1 << 16, 1 << 16, 1, 0], "4294967296 bits"),
        ([1, 8, 1, 8], "max_shift 8"),
        ([1, 1 << 20, 1, 1000], "times shifts"),
    ] {
        fails(
            status(Db::try_create(None, wolfgate_geometry { rows, columns, bits_per_cell, max_shift })),
            BadGeometry,
            cause,
        );
    }
}

#[test]
fn bad_policies() {
    let new = |rule: u32, value| {
        let mut policy = ptr::dangling_mut();
        let status = unsafe { wolfgate_policy_new(rule, value, &mut policy) };
        assert!(policy.is_null());
        status
    };
    for delta in [0.0, 1.0, -0.1, f64::NAN, f64::INFINITY] {
        (0..3).for_each(|rule| fails(new(rule, delta), BadPolicy, "delta"));
    }
    fails(new(Rule::Fixed as u32, f64::NAN), BadPolicy, "threshold");
    fails(new(5, 0.1), BadPolicy, "rule 5");
    let policy = Policy::adaptive(0.1);
    fails(unsafe { wolfgate_policy_set_tries(policy.0, 0) }, BadPolicy, "tries");
    fails(unsafe { wolfgate_policy_set_legacy_threshold(policy.0, f64::NAN) }, BadPolicy, "legacy");
    fails(unsafe { wolfgate_policy_set_min_valid_share(policy.0, f64::NAN) }, BadPolicy, "share");
    fails(unsafe { wolfgate_policy_set_score_range(policy.0, 1.0, f64::NAN) }, BadPolicy, "range");
}

#[test]
fn bad_scores() {
    let mut cohort: Vec<f64> = (0..100).map(f64::from).collect();
    for bad in [f64::NAN, f64::INFINITY] {
        fails(status(DEFAULT.try_scores(bad, &cohort, HigherIsCloser)), BadScore, "claimed");
        fails(status(Policy::new(Rule::Fixed, 1.0).try_scores(bad, &[], HigherIsCloser)), BadScore, "claimed");
    }
    fails(status(Policy::new(Rule::Daugman, 0.3).try_scores(1e9, &cohort, HigherIsCloser)), BadPolicy, "valid bits");
    for (count, order, kind, cause) in [(100, 0, BadArgument, "order"), (usize::MAX, 1, Limit, "cohort")] {
        let call =
            |out: &mut _| unsafe { wolfgate_verify_scores(ptr::null(), 1e9, cohort.as_ptr(), count, order, out) };
        fails(status(decided(call)), kind, cause);
    }
    let profiles = vec![wolfgate_profile { mean: 0.0, spread: f64::NAN }; 100];
    fails(status(DEFAULT.sets(&[(&cohort, Some(&profiles))])), BadScore, "spread NaN");
    cohort[42] = f64::NAN;
    fails(status(DEFAULT.try_scores(1e9, &cohort, HigherIsCloser)), BadScore, "cohort[42]");
}

#[test]
fn bad_claims_and_enrolments() {
    let everyone = people(40, 1);
    let (db, probe) = (Db::of(small(), &everyone), raw(&everyone[0]));
    let short = TemplateBuf { code: vec![0; 127].into(), mask: None };
    fails(status(db.try_verify(DEFAULT, 0, &short)), WrongLength, "127 bytes");
    fails(db.enroll("new", &short, UNCHECKED), WrongLength, "needs 128");
    fails(status(db.try_verify(DEFAULT, "nobody", &everyone[0])), UnknownSubject, "nobody");
    fails(db.remove("nobody"), UnknownSubject, "nobody");
    fails(db.enroll("", &everyone[0], UNCHECKED), BadArgument, "empty");
    fails(db.enroll("x".repeat(1025), &everyone[0], UNCHECKED), Limit, "1024");
    fails(db.enroll("new", &everyone[0], UNCHECKED | 1 << 20), BadArgument, "flags");
    fails(db.set_cap(29), BadArgument, "30");
    fails(status(db.fused(DEFAULT, 0, &[])), BadArgument, "1 to 10");

    let verify = |db, policy, subject: &std::ffi::CStr, probe| {
        status(decided(|out| unsafe { wolfgate_verify(db, policy, subject.as_ptr(), &probe, out) }))
    };
    fails(verify(db.0, ptr::null(), c"\xff", probe), NotUtf8, "subject");
    fails(verify(db.0, ptr::null(), c"0", wolfgate_template { code: ptr::null(), ..probe }), NullArgument, "code");
    fails(verify(db.0, db.0.cast(), c"0", probe), BadArgument, "policy");
    ok(verify(db.0, ptr::null(), c"0", probe));
    assert_eq!((last_error().as_str(), db.info(DEFAULT).templates), ("", 40));

    let (mut code, mut mask) = ([7; 128], [7; 128]);
    let status =
        unsafe { wolfgate_db_read_template(db.0, c"0".as_ptr(), 0, code.as_mut_ptr(), mask.as_mut_ptr(), 127) };
    fails(status, BufferTooSmall, "128");
    assert_eq!((code, mask), ([7; 128], [7; 128]));
}

#[test]
fn a_decision_with_no_size_is_still_cleared() {
    let mut decision = wolfgate_decision { size: 0, accepted: 1, ..sized() };
    fails(unsafe { wolfgate_verify_scores(ptr::null(), 1.0, ptr::null(), 0, 1, &mut decision) }, BadArgument, "_INIT");
    assert_eq!(decision.accepted, 0);
}

#[test]
fn every_status_has_its_own_text() {
    let texts: HashSet<_> = (-1..=Internal as i32).map(|status| string(wolfgate_status_text(status))).collect();
    assert_eq!(texts.len(), Internal as usize + 2);
    assert_eq!(string(wolfgate_status_text(Truncated as i32)), "file truncated");
    assert_eq!(string(wolfgate_version()), env!("CARGO_PKG_VERSION"));
}
