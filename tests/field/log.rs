//! The recorder, through the C API.

use std::{fs, path::Path, ptr, thread};

use serde_json::json;
use tempfile::tempdir;
use wolfgate::{
    ErrorKind,
    ffi::field::{log::*, report::*},
    field::{Attempt, Log, Outcome, Presenter},
};

use crate::{
    c_api::{Kiosk, NOON, report_files, sized},
    common::{c, c_program, fails, ok, project, stdout},
};

fn holds(path: &Path, text: &str) -> bool {
    fs::read(path).unwrap().windows(text.len()).any(|window| window == text.as_bytes())
}

/// Fills a log in a few transactions.
fn fill(path: &Path, subjects: &[String]) {
    let (outcome, presenter) = (Outcome::Accepted, Presenter::Genuine);
    let attempt = |subject| Attempt { subject, visit: "1", device: "door", time: Some(NOON), outcome, presenter };
    Log::open_or_create(path)
        .unwrap()
        .record(&Vec::from_iter(subjects.iter().map(String::as_str).map(attempt)))
        .unwrap();
}

#[test]
fn kinds_of_failure_stay_apart() {
    let folder = tempdir().unwrap();
    let kiosk = Kiosk::open(&folder.path().join("kiosk.log"));
    assert_eq!(kiosk.try_report(sized()).unwrap()["verdict"], json!(["There are no attempts to report."]));
    let [genuine, impostor, unknown] = [WOLFGATE_KIND_GENUINE, WOLFGATE_KIND_IMPOSTOR, WOLFGATE_KIND_UNKNOWN];
    for (subject, visit, result, kind) in [
        ("a", "1", WOLFGATE_RESULT_NOT_ENROLLED, genuine),
        ("a", "1", WOLFGATE_RESULT_ENROLLED, genuine),
        ("b", "2", WOLFGATE_RESULT_NOT_ENROLLED, genuine),
        ("a", "3", WOLFGATE_RESULT_NOT_ACQUIRED, genuine),
        ("a", "3", WOLFGATE_RESULT_REJECTED, genuine),
        ("a", "3", WOLFGATE_RESULT_ACCEPTED, genuine),
        ("a", "4", WOLFGATE_RESULT_ACCEPTED, genuine),
        ("c", "5", WOLFGATE_RESULT_REJECTED, genuine),
        ("a", "6", WOLFGATE_RESULT_REJECTED, impostor),
        ("a", "6", WOLFGATE_RESULT_REJECTED, impostor),
        ("a", "6", WOLFGATE_RESULT_ACCEPTED, impostor),
        ("", "7", WOLFGATE_RESULT_REJECTED, unknown),
        ("", "7", WOLFGATE_RESULT_ACCEPTED, unknown),
        ("", "8", WOLFGATE_RESULT_ACCEPTED, unknown),
    ] {
        ok(kiosk.try_record([subject, visit, "door"], NOON, result, kind));
    }
    let report = kiosk.try_report(sized()).unwrap();
    for (measure, expected) in [
        ("false_rejection", [2, 4, 2]),
        ("unchecked_rejection", [1, 3, 2]),
        ("false_acceptance", [1, 3, 1]),
        ("failure_to_acquire", [1, 11, 4]),
        ("failure_to_enrol", [1, 2, 2]),
        ("failed_visit", [1, 3, 2]),
        ("troubled_visit", [2, 3, 2]),
    ] {
        let found = ["failures", "attempts", "users"].map(|key| report["measures"][measure][key].clone());
        assert_eq!(found, expected, "{measure}");
    }
}

#[test]
fn a_period_includes_its_start_and_not_its_end() {
    let folder = tempdir().unwrap();
    let kiosk = Kiosk::open(&folder.path().join("kiosk.log"));
    for time in [NOON - 1, NOON, NOON + 9, NOON + 10] {
        ok(kiosk.try_record(["a", "", ""], time, WOLFGATE_RESULT_ACCEPTED, WOLFGATE_KIND_UNKNOWN));
    }
    let report = kiosk.try_report(wolfgate_report_options { since: NOON, until: NOON + 10, ..sized() }).unwrap();
    assert_eq!((&report["measure"], &report["attempts"]), (&json!("unchecked_rejection"), &json!(2)));
}

#[test]
fn merging_counts_each_attempt_once_whatever_the_clock_says() {
    let folder = tempdir().unwrap();
    let [first, clone, site] = ["first.log", "clone.log", "site.log"].map(|name| folder.path().join(name));
    let kiosk = Kiosk::open(&first);
    (0..3).for_each(|_| kiosk.accept("a"));
    // A second kiosk starts from the first one's disk image, and both then log identical attempts.
    fs::copy(&first, &clone).unwrap();
    let central = Kiosk::open(&site);
    assert_eq!(central.merge(&first), 3);
    (0..2).for_each(|_| kiosk.accept("a"));
    (0..4).for_each(|_| Kiosk::open(&clone).accept("a"));

    assert_eq!(report_files(&[&site, &first, &clone, &first], sized()).unwrap()["attempts"], 9);
    assert_eq!([&first, &clone, &first, &site].map(|log| central.merge(log)), [2, 4, 0, 0]);
    assert_eq!(kiosk.merge(&site), 4);
    kiosk.accept("a");
    assert_eq!((central.merge(&first), central.attempts(), kiosk.attempts()), (1, 10, 10));
}

#[test]
fn erasure_leaves_no_bytes_and_survives_merging() {
    let folder = tempdir().unwrap();
    let [path, before, site] = ["kiosk.log", "before.log", "site.log"].map(|name| folder.path().join(name));
    let mut random = fastrand::Rng::with_seed(10);
    let name = |number: usize| format!("<person {number} {}>", "x".repeat(number * 20));
    let (kiosk, mut left) = (Kiosk::open(&path), 0);
    for _ in 0..30 {
        let subjects: Vec<_> = (0..random.usize(1..60)).map(|_| name(random.usize(..20))).collect();
        fill(&path, &subjects);
        (0..5).for_each(|_| kiosk.accept(&name(random.usize(..20))));
        left += subjects.len() as u64 + 5;
    }
    fs::copy(&path, &before).unwrap();
    let central = Kiosk::open(&site);
    central.merge(&path);

    for number in (0..20).step_by(2) {
        let trace = format!("<person {number} ");
        assert!(holds(&path, &trace) && holds(&site, &trace));
        left -= kiosk.erase(&name(number));
        assert_eq!((kiosk.merge(&before), central.merge(&path)), (0, 0));
        assert!(!holds(&path, &trace) && !holds(&site, &trace));
        assert_eq!((kiosk.attempts(), central.attempts()), (left, left));
    }
    assert_eq!(kiosk.erase("nobody"), 0);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 3);
}

#[test]
fn an_erasure_that_a_crash_cut_short_is_finished_on_opening() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("kiosk.log");
    Kiosk::open(&path).accept("a");
    // The state after the erasure's commit: stale bytes in a free page, and the clean-up still owed.
    let crash =
        "PRAGMA secure_delete = OFF; CREATE TABLE stale AS SELECT 'erased' || ' name' AS text; DROP TABLE stale;
                 UPDATE state SET erasures = 1";
    rusqlite::Connection::open(&path).unwrap().execute_batch(crash).unwrap();
    assert!(holds(&path, "erased name"));
    assert_eq!(Kiosk::open(&path).attempts(), 1);
    assert!(!holds(&path, "erased name"));
}

#[test]
fn threads_and_handles_share_a_log() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("kiosk.log");
    let shared = Kiosk::open(&path);
    thread::scope(|scope| {
        for thread in 0..6 {
            let (shared, path) = (&shared, &path);
            scope.spawn(move || {
                let own = (thread < 2).then(|| Kiosk::open(path));
                let kiosk = own.as_ref().unwrap_or(shared);
                for done in 1..=15 {
                    kiosk.accept("a");
                    assert!(kiosk.attempts() >= done);
                }
            });
        }
    });
    assert_eq!(shared.attempts(), 90);
}

#[test]
#[cfg(unix)]
fn a_handle_works_on_both_sides_of_a_fork() {
    let folder = tempdir().unwrap();
    stdout(&mut c_program("tests/field/fork.c", folder.path()));
    assert_eq!(Kiosk::open(&folder.path().join("fork.log")).attempts(), 41);
}

#[test]
fn damage_gives_an_error_or_the_same_report() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("kiosk.log");
    fill(&path, &Vec::from_iter((0..600).map(|number| format!("person {}", number % 50))));
    let (whole, expected) = (fs::read(&path).unwrap(), report_files(&[&path], sized()).unwrap());
    let (mut random, mut refused) = (fastrand::Rng::with_seed(11), 0);
    for round in 0..1500 {
        let mut bytes = whole.clone();
        // Half of the flips hit the start of a page, where SQLite keeps its structure.
        let place = random.usize(..bytes.len());
        match round % 10 {
            0 => bytes.truncate(place),
            1..5 => bytes[place] ^= 1 << random.u8(..8),
            _ => bytes[place / 4096 * 4096 + place % 120] ^= 1 << random.u8(..8),
        }
        fs::write(&path, bytes).unwrap();
        match report_files(&[&path], sized()) {
            Ok(report) => assert_eq!(report, expected, "round {round}"),
            Err(status) => {
                assert_ne!(status, ErrorKind::Internal as i32, "round {round}");
                refused += 1;
            }
        }
    }
    assert!(refused > 500, "only {refused} were refused");
}

#[test]
fn bad_calls_name_the_cause_and_change_nothing() {
    let folder = tempdir().unwrap();
    let (path, csv) = (folder.path().join("kiosk.log"), folder.path().join("notes.csv"));
    let kiosk = Kiosk::open(&path);
    let accepted = WOLFGATE_RESULT_ACCEPTED;
    fails(kiosk.try_record(["a", "", ""], 0, 0, 0), ErrorKind::BadArgument, "result");
    fails(kiosk.try_record(["a", "", ""], 0, accepted, 3), ErrorKind::BadArgument, "kind");
    fails(kiosk.try_record(["a", "", ""], NOON * 1000, accepted, 0), ErrorKind::BadArgument, "seconds since 1970");
    fails(kiosk.try_record(["a", &"v".repeat(1025), ""], 0, accepted, 0), ErrorKind::Limit, "visit");
    fails(unsafe { wolfgate_log_record(kiosk.0, ptr::null()) }, ErrorKind::NullArgument, "attempt");
    fails(unsafe { wolfgate_log_erase(kiosk.0, c"".as_ptr(), ptr::null_mut()) }, ErrorKind::BadArgument, "empty");
    let report = |options| kiosk.try_report(options).unwrap_err();
    fails(report(wolfgate_report_options { confidence: 95.0, ..sized() }), ErrorKind::BadArgument, "confidence");
    fails(report(wolfgate_report_options { flags: 1 << 20, ..sized() }), ErrorKind::BadArgument, "unknown bits");
    assert_eq!(kiosk.attempts(), 0);

    let notes = "not a log\n".repeat(50);
    fs::write(&csv, &notes).unwrap();
    fails(Kiosk::try_open(&csv).err().unwrap(), ErrorKind::ForeignFile, "not a wolfgate log");
    fails(
        unsafe { wolfgate_log_merge(kiosk.0, c(&csv).as_ptr(), ptr::null_mut()) },
        ErrorKind::ForeignFile,
        "notes.csv",
    );
    fails(
        unsafe { wolfgate_log_export(kiosk.0, c(&csv).as_ptr(), ptr::null_mut()) },
        ErrorKind::FileExists,
        "notes.csv",
    );
    assert_eq!(fs::read_to_string(&csv).unwrap(), notes);
}

#[test]
fn an_export_reports_as_its_log_does_and_runs_no_formula() {
    let folder = tempdir().unwrap();
    let (path, csv) = (folder.path().join("kiosk.log"), folder.path().join("attempts.csv"));
    let kiosk = Kiosk::open(&path);
    for (number, name) in (0..).zip(["=1+1", "a;=2", "@x", " padded ", "Zoë, \"Z\"", "", "-3"].repeat(3)) {
        ok(kiosk.try_record([name, name, name], NOON + i64::from(number) * 40_000, 1 + number % 5, number % 3));
    }
    ok(unsafe { wolfgate_log_export(kiosk.0, c(&csv).as_ptr(), ptr::null_mut()) });
    assert_eq!(report_files(&[&csv], sized()), kiosk.try_report(sized()));
    assert!(holds(&csv, "\"'=1+1\"") && holds(&csv, "\"a;=2\"") && !holds(&csv, "\"="));
}

/// The fixture is made up: `c-examples/kiosk.c` wrote it, and person-3 was then erased.
#[test]
fn a_log_of_format_1_opens() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("old.log");
    fs::copy(project("tests/field/fixtures/made-up-format-1.log"), &path).unwrap();
    let kiosk = Kiosk::open(&path);
    let report = kiosk.try_report(sized()).unwrap();
    assert_eq!((&report["users"], &report["people"][0]["subject"]), (&json!(58), &json!("person-17")));
    kiosk.accept("new");
    assert_eq!(report["attempts"], kiosk.attempts() - 1);
}

#[test]
fn the_kiosk_example_finds_its_badly_enrolled_person_and_shows_no_score() {
    let folder = tempdir().unwrap();
    let printed = stdout(&mut c_program("c-examples/kiosk.c", folder.path()));
    let (display, report) = printed.split_once("The day's report").unwrap();
    let mut messages = display.lines().filter_map(|line| line.split_once("] ")).map(|(_, message)| message);
    assert!(messages.clone().all(|message| !message.contains(|letter: char| letter.is_ascii_digit())));
    assert!(messages.any(|message| message == "Please see the clerk."));
    for finding in ["Re-enrol 1 user, far worse than the others: \"person-17\"", "not believable", "from 1 of 60"] {
        assert!(report.contains(finding), "{report}");
    }
}
