//! Reports on made-up CSV files, through the C API.

use std::{fmt::Write, fs};

use fastrand::Rng;
use serde_json::{Value, json};
use wolfgate::{ErrorKind, ffi::field::report::*};

use crate::{
    c_api::{NOON, report_files, sized},
    common::fails,
    made_up::{Design, rate},
    reference::assert_close,
};

fn report_with(csv: &str, options: wolfgate_report_options) -> Result<Value, i32> {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, csv).unwrap();
    report_files(&[file.path()], options)
}

fn report(csv: &str) -> Value {
    report_with(csv, sized()).unwrap_or_else(|_| panic!("{}", crate::common::last_error()))
}

fn flagged<'a>(report: &'a Value, list: &str, key: &str) -> Vec<&'a str> {
    let flagged = report[list].as_array().unwrap().iter().filter(|one| one["flagged"] == true);
    flagged.map(|one| one[key].as_str().unwrap()).collect()
}

/// Twenty days at a made-up site with five devices. Users stop at a success or after three tries.
#[derive(Clone, Copy)]
struct Site {
    users: u64,
    mu: f64,
    rho: f64,
    /// Whether each user keeps to one device, so that its users' faults look like its own.
    loyal: bool,
}

impl Site {
    /// `plant` gives the rate for a user, device and day from the user's own.
    fn log(self, random: &mut Rng, plant: impl Fn(u64, u64, i64, f64) -> f64) -> String {
        let rates: Vec<f64> = (0..self.users).map(|_| rate(self.mu, self.rho, random)).collect();
        let mut csv = String::from("subject,visit,device,time,result,kind\n");
        for (day, user) in (0..20).flat_map(|day| (0..self.users).map(move |user| (day, user))) {
            let device = if self.loyal { user % 5 } else { random.u64(..5) };
            Design::Stopping(1).attempts(plant(user, device, day, rates[user as usize]), random, |_, failed| {
                let result = if failed { "rejected" } else { "accepted" };
                writeln!(csv, "u{user},{user},d{device},{},{result},genuine", NOON + day * 86_400).unwrap();
            });
        }
        csv
    }
}

#[test]
fn a_poor_user_and_a_failing_device_are_both_found() {
    let (mut random, mut found, mut alone) = (Rng::with_seed(12), 0, 0);
    for loyal in [false, true].repeat(50) {
        let report =
            report(&Site { users: 100, mu: 0.05, rho: 0.05, loyal }.log(&mut random, |user, device, _, own| {
                if user == 7 {
                    0.8
                } else if device == 3 {
                    own + 0.25
                } else {
                    own
                }
            }));
        let (people, devices) = (flagged(&report, "people", "subject"), flagged(&report, "devices", "device"));
        found += u32::from(people.contains(&"u7") && devices.contains(&"d3"));
        alone += u32::from(people == ["u7"] && devices == ["d3"]);
    }
    println!("both found at {found} of 100 sites, and nothing else at {alone}");
    assert!(found >= 95 && alone >= 90);
}

#[test]
fn sites_with_nothing_planted_hold_the_false_alarm_rate() {
    let mut random = Rng::with_seed(13);
    for (users, mu, rho, loyal) in
        [(40, 0.18, 0.0, false), (40, 0.18, 0.2, true), (10, 0.18, 0.2, true), (60, 0.02, 0.1, true)]
    {
        let reports: Vec<_> =
            (0..300).map(|_| report(&Site { users, mu, rho, loyal }.log(&mut random, |_, _, _, own| own))).collect();
        let share =
            |list, key| reports.iter().filter(|report| !flagged(report, list, key).is_empty()).count() as f64 / 300.0;
        let (people, devices) = (share("people", "subject"), share("devices", "device"));
        println!("{users} users, rate {mu}, rho {rho}: false alarms {people:.3} for users, {devices:.3} for devices");
        assert!(people <= 0.05 && devices <= 0.05);
    }
}

#[test]
fn a_device_that_has_just_worsened_is_found_from_its_own_past() {
    let site = Site { users: 300, mu: 0.05, rho: 0.05, loyal: false };
    let csv = site.log(&mut Rng::with_seed(14), |_, device, day, own| if (device, day) == (2, 19) { 0.4 } else { own });
    let report = report(&csv);
    assert_eq!(flagged(&report, "devices", "device"), ["d2"]);
    assert!(report["devices"][0]["alarms"].as_array().unwrap().iter().any(|alarm| alarm["latest_days"] == 1));
}

#[test]
fn retries_give_the_rate_per_attempt_and_per_visit_in_any_order() {
    let mut random = Rng::with_seed(15);
    let csv = Site { users: 2000, mu: 0.18, rho: 0.0, loyal: false }.log(&mut random, |_, _, _, own| own);
    let sorted = report(&csv);
    let rate = |measure: &str| sorted["measures"][measure]["mu"].as_f64().unwrap();
    assert_close(rate("false_rejection"), 0.18, 0.03, "per attempt");
    assert_close(rate("troubled_visit"), 0.18, 0.03, "first tries");
    assert_close(rate("failed_visit"), 0.18f64.powi(3), 0.2, "per visit");

    let mut lines: Vec<&str> = csv.lines().collect();
    random.shuffle(&mut lines[1..]);
    assert_eq!(report(&lines.join("\n")), sorted);
}

/// A few users who nearly always fail pull the fitted mean away from the true one.
#[test]
fn the_interval_holds_when_rates_are_not_beta() {
    let site = Site { users: 4000, mu: 0.03, rho: 0.0, loyal: false };
    let report = report(&site.log(&mut Rng::with_seed(16), |user, _, _, own| if user % 20 == 0 { 0.93 } else { own }));
    let holds =
        |key: &str, rate: f64| report[key][0].as_f64().unwrap() <= rate && rate <= report[key][1].as_f64().unwrap();
    assert!(holds("interval", 0.075) && holds("interval", report["mu"].as_f64().unwrap()));
    assert!(!holds("profile_interval", 0.075));
}

#[test]
fn scattered_visits_in_a_large_file_are_not_miscounted() {
    let rows = |result| (0..80_000).map(move |visit| format!("u{},{visit},{result}\n", visit % 100));
    let by_visit: String = rows("rejected").zip(rows("accepted")).map(|(first, second)| first + &second).collect();
    let by_result: String = rows("rejected").chain(rows("accepted")).collect();
    let [by_visit, by_result] = [by_visit, by_result].map(|rows| report(&format!("subject,visit,result\n{rows}")));
    assert_eq!(by_visit["measures"]["failed_visit"]["attempts"], 80_000);
    assert!(
        by_result["measures"]["failed_visit"].is_null() && by_result["verdict"].to_string().contains("sort the file")
    );
    assert_eq!(by_result["mu"], by_visit["mu"]);
}

#[test]
fn claims_are_judged_by_the_interval() {
    let csv =
        (0..200).fold("subject,failures,attempts\n".to_owned(), |csv, user| csv + &format!("{user},{},10\n", user % 3));
    for (claimed_frr, finding) in [(0.001, "refuted"), (0.1, "undecided"), (0.2, "confirmed")] {
        let report = report_with(&csv, wolfgate_report_options { claimed_frr, claimed_far: 1e-7, ..sized() }).unwrap();
        assert_eq!([0, 1].map(|claim| report["claims"][claim]["finding"].clone()), [finding, "untested"]);
    }
}

#[test]
fn a_tolerable_rate_flags_everyone_shown_to_be_above_it() {
    let csv = "subject,failures,attempts\na,1,40\nb,5,40\nc,14,40\nd,18,40\ne,1,1\n";
    let report = report_with(csv, wolfgate_report_options { tolerable_rate: 0.1, ..sized() }).unwrap();
    assert_eq!(flagged(&report, "people", "subject"), ["d", "c"]);
    let [alpha, beta] = ["alpha", "beta"].map(|key| report[key].as_f64().unwrap());
    assert_close(
        report["people"][0]["rate"].as_f64().unwrap(),
        (alpha + 18.0) / (alpha + beta + 40.0),
        1e-9,
        "posterior",
    );
    let twice = alpha * (alpha + 1.0) / ((alpha + beta) * (alpha + beta + 1.0));
    assert_close(report["in_a_row"][1]["share"].as_f64().unwrap(), twice, 1e-9, "two in a row");
}

#[test]
fn dates_are_read_however_they_are_spelt() {
    let counted = |header: &str, [early, late]: [&str; 2], flags| {
        let csv = format!("subject;{header};result\na;{early};accept\nb;{late};reject\n");
        report_with(&csv, wolfgate_report_options { since: NOON, until: NOON + 1, flags, ..sized() })
            .map(|report| report["attempts"].clone())
    };
    for times in [
        ["2026-03-01T12:00:00Z", "2026-03-01T12:00:01Z"],
        ["2026-03-01 15:00:00.250+03:00", "2026/3/2"],
        ["01/03/2026 12:00", "13/03/2026 12:00"],
        ["3/1/26 12:00 PM", "3/13/26 12:00 AM"],
        ["01.03.2026 12:00", "02.03.2026 12:00"],
        ["Sun, 1 Mar 2026 07:00:00 -0500", "March 2nd, 2026"],
        ["1772366400", "1772366401"],
        ["1772366400000", "1772366401000"],
        ["46082,5", "46083"],
    ] {
        assert_eq!(counted("time", times, 0), Ok(json!(1)), "{times:?}");
    }
    assert_eq!(counted("Date;Time", ["2026-03-01;12:00", "2026-03-01;11:00"], 0), Ok(json!(1)));
    let ambiguous = ["01/03/2026 12:00", "02/03/2026 12:00"];
    assert_eq!(counted("time", ambiguous, WOLFGATE_REPORT_DAY_FIRST), Ok(json!(1)));
    fails(
        counted("time", ambiguous, 0).unwrap_err(),
        ErrorKind::BadInput,
        "line 2: time `01/03/2026 12:00` could have",
    );
}

#[test]
fn bad_rows_are_named() {
    for (csv, cause) in [
        ("subject,failures,attempts\na,1,5\nb,6,5\n", "line 3: more failures (6) than attempts (5)"),
        ("subject,failures,attempts\na,two,5\n", "line 2: failures `two` is not a number"),
        ("subject,failures,attempts\na,-1,5\n", "line 2: failures `-1` is negative"),
        ("subject,failures,attempts\n,1,5\n", "line 2: subject is empty"),
        ("subject,failures,attempts\n", "no rows"),
        ("subject,result\na,maybe\n", "line 2: result `maybe` is not one of: accepted"),
        ("subject,result\na,1\n", "need a column named for what yes means"),
        ("subject,time,result\na,2026-02-30,ok\n", "line 2: time `2026-02-30` is not a date"),
        ("name,score\na,1\n", "expected the columns `subject,failures,attempts`"),
    ] {
        fails(report_with(csv, sized()).unwrap_err(), ErrorKind::BadInput, cause);
    }
}

#[test]
fn a_spreadsheets_counts_equal_the_attempts_behind_them() {
    let counts = report(
        "\u{feff}Door test\r\n\r\nSubject;FAILURES;Attempts\r\na b;1;2\r\n;;\r\nb;0;1\r\na b;1;1\r\nTotal;2;4\r\n",
    );
    let attempts = report("User ID,Success\na b,0\na\u{a0}b,1\nb,TRUE\na b,no\n");
    for key in ["mu", "rho", "loglik", "interval", "users", "people"] {
        assert_eq!(counts[key], attempts[key], "{key}");
    }
}
