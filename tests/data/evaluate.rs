//! evaluate, against plain counting and against one verification at a time.

use fastrand::Rng;
use serde_json::Value;
use wolfgate::{
    Database, Enrolment, Order, Policy, Rule, TemplateBuf,
    threshold::{Scores, verify_scores},
};

use crate::{
    made_up::*,
    scratch::{Scratch, number, rule},
};

/// Whole-number similarities with many ties, and a long tail.
fn scores(subjects: usize) -> Vec<Vec<f64>> {
    let rng = &mut Rng::with_seed(2);
    let mut score = |genuine: bool| (if genuine { 3.7 } else { 2.0 } + 0.5 * normal(rng)).exp().round();
    (0..subjects).map(|probe| (0..subjects).map(|reference| score(probe == reference)).collect()).collect()
}

/// The false matches and the false non-matches among all claims.
fn errors(subjects: usize, accepts: impl Fn(usize, usize) -> bool) -> [u64; 2] {
    let claims = || (0..subjects).flat_map(|probe| (0..subjects).map(move |reference| (probe, reference)));
    [false, true]
        .map(|genuine| claims().filter(|&(p, r)| (p == r) == genuine && accepts(p, r) != genuine).count() as u64)
}

fn reported(outcome: &Value) -> [u64; 2] {
    ["false_matches", "false_non_matches"].map(|kind| outcome[kind]["failures"].as_u64().unwrap())
}

#[test]
fn cohort_rules_count_what_verification_decides() {
    let (scratch, scores) = (Scratch::new(), scores(90));
    scratch.write("scores.csv", matrix(&scores));
    let report = scratch.json("evaluate scores.csv --rate 0.05,0.005 --no-profiles");
    let verified = |rule, delta| {
        errors(90, |probe, claimed| {
            let cohort: Vec<f64> =
                (0..90).filter(|&at| at != claimed && at != probe).map(|at| scores[probe][at]).collect();
            let claim = Scores::new(scores[probe][claimed], &cohort, Order::HigherIsCloser);
            verify_scores(&Policy::new(rule, delta).unwrap(), &[claim]).unwrap().accepted
        })
    };
    for (name, own) in [("adaptive", Rule::Adaptive), ("empirical", Rule::Empirical), ("gaussian", Rule::Gaussian)] {
        for (index, delta) in [0.05, 0.005].into_iter().enumerate() {
            assert_eq!(reported(&rule(&report, name)["outcomes"][index]), verified(own, delta), "{name} at {delta}");
        }
        let point = &rule(&report, name)["operating_points"][0];
        let [matches, denials] = verified(own, number(&point["setting"])).map(|count| count as f64);
        assert_eq!([&point["fmr"], &point["fnmr"]], [matches / (90.0 * 89.0), denials / 90.0]);
    }
    assert_eq!(rule(&report, "empirical")["outcomes"][1]["declined"], 90);
}

#[test]
fn an_operating_point_is_the_loosest_within_its_rate() {
    let (scratch, scores) = (Scratch::new(), scores(90));
    scratch.write("scores.csv", matrix(&scores));
    let report = scratch.json("evaluate scores.csv --rate 0.05,0.01,0.001 --threshold 20");
    let counted = |threshold: f64| errors(90, |probe, reference| scores[probe][reference] > threshold);
    let rates = |threshold| [counted(threshold)[0] as f64 / (90.0 * 89.0), counted(threshold)[1] as f64 / 90.0];
    let (fixed, curve) = (rule(&report, "fixed"), (0..100).map(f64::from).map(rates));
    for (index, rate) in [0.05, 0.01, 0.001].into_iter().enumerate() {
        let point = &fixed["operating_points"][index];
        assert_eq!([&point["fmr"], &point["fnmr"]], curve.clone().find(|rates| rates[0] <= rate).unwrap());
        assert_eq!(reported(&fixed["outcomes"][index]), counted(20.0));
    }
    let [fmr, fnmr] = curve.min_by(|a, b| (a[0] - a[1]).abs().total_cmp(&(b[0] - b[1]).abs())).unwrap();
    assert_eq!(fixed["eer"], fmr.midpoint(fnmr));
}

#[test]
fn a_threshold_is_never_tuned_on_the_subjects_that_it_is_tested_on() {
    let (scratch, mut scores) = (Scratch::new(), scores(60));
    scores[7].iter_mut().enumerate().for_each(|(reference, score)| *score = 1000.0 + reference as f64);
    scratch.write("scores.csv", matrix(&scores));
    let report = scratch.json("evaluate scores.csv --rate 0.01");
    // Only the threshold for the other half has seen the wolf, so it opens all 29 others of its own.
    let outcome = &rule(&report, "fixed")["outcomes"][0];
    assert_eq!(outcome["thresholds"].as_array().unwrap().iter().filter(|value| number(value) > 1000.0).count(), 1);
    let wolf = &outcome["wolves"][0];
    assert_eq!((wolf["subject"].as_str(), [&wolf["failures"], &wolf["attempts"]].map(number)), (Some("8"), [29.0; 2]));
    // One subject made nearly all the false matches, so their rate could well be far lower.
    assert!(number(&outcome["far"]["interval"][0]) < number(&outcome["far"]["rate"]) / 5.0);
}

#[test]
fn the_three_shapes_of_scores_give_one_report() {
    let (scratch, mut scores) = (Scratch::new(), scores(40));
    (scores[0][0], scores[5][39], scores[6][2]) = (f64::NAN, f64::NAN, -1.0);
    let plain = matrix(&scores).replace("NaN", "");
    let labelled = |corner: &str, prefix: &str| {
        let header: String = (1..=40).map(|id| format!(",{prefix}{id}")).collect();
        let rows: Vec<_> = plain.lines().zip(1..).map(|(line, id)| format!("{prefix}{id},{line}\n")).collect();
        format!("{corner}{header}\n{}", rows.into_iter().rev().collect::<String>())
    };
    let list = |prefix: &str| {
        let row = |at: usize| format!("{prefix}{};{prefix}{};{}\n", at % 40 + 1, at / 40 + 1, scores[at % 40][at / 40]);
        format!("Trial 3\nProbe;Reference;Score\n{}", (0..1600).map(row).collect::<String>().replace("NaN", "N/A"))
    };
    let report = |text: String| {
        scratch.write("scores.csv", text);
        scratch.json("evaluate scores.csv --rate 0.05 --no-profiles")
    };
    let expected = report(plain.clone());
    assert_eq!(expected["data"]["failed_comparisons"], 3);
    let outcome = &rule(&expected, "adaptive")["outcomes"][0];
    assert_eq!([&outcome["false_matches"]["attempts"], &outcome["false_non_matches"]["attempts"]], [1558, 40]);
    assert_eq!(outcome["goats"][0]["subject"], "1");
    for form in [labelled("", ""), labelled("probe", ""), list("")] {
        assert_eq!(report(form), expected);
    }
    assert_eq!(report(labelled("", "user ")), report(list("user ")));
    assert_eq!(report(labelled("", "user ") + "visitor,5,6\n")["data"]["first_without_reference"], "visitor");
}

#[test]
fn distances_give_the_same_errors_as_similarities() {
    let (scratch, scores) = (Scratch::new(), scores(60));
    scratch.write("near.csv", matrix(&scores));
    scratch.write(
        "far.csv",
        matrix(&scores.iter().map(|row| row.iter().map(|s| 512.0 - s).collect()).collect::<Vec<_>>()),
    );
    let [near, far] = ["near", "far"].map(|name| scratch.json(&format!("evaluate {name}.csv --rate 0.02")));
    assert_eq!([&near["data"]["order"], &far["data"]["order"]], ["higher_is_closer", "lower_is_closer"]);
    assert_eq!(far["data"]["probes_with_profiles"], 60);
    for name in ["adaptive", "empirical", "gaussian", "fixed"] {
        assert_eq!(reported(&rule(&near, name)["outcomes"][0]), reported(&rule(&far, name)["outcomes"][0]));
    }
}

#[test]
fn scores_that_cannot_be_evaluated_say_why() {
    let scratch = Scratch::new();
    for (text, cause) in [
        ("9,1,2\n1,9,2\n", "2 rows of up to 3 scores"),
        ("9,1,2\n1,9,x\n1,2,9\n", "line 2"),
        ("x,1,2\n1,9,2\n3,4,9\n", "line 1"),
        ("probe,reference,score\na,b,1\nb,a,2\n", "0 genuine"),
        ("probe,reference,score\na,,1\n", "line 2"),
        (",a,b\na,9,1\nb,2,9\nGrand Total,11,10\n", "last row, `Grand Total`"),
        (",a,b,Average\na,9,1,5\nb,3,9,6\n", "last column, `average`"),
        ("first,second\nx,y\n", "probe, reference, score"),
        ("1,1,1\n1,1,1\n1,1,1\n", "--order"),
    ] {
        scratch.write("scores.csv", text);
        scratch.fails("evaluate scores.csv", &[cause]);
    }
    scratch.write("scores.csv", matrix(&scores(40)));
    scratch.fails("evaluate scores.csv --rate 1", &["below 1"]);
    scratch.fails("evaluate scores.csv --html scores.csv", &["not replaced"]);
}

#[test]
fn templates_count_what_verification_decides() {
    let (scratch, mut rows) = (Scratch::new(), eyes(small(), 70, 2));
    rows[3].1 = TemplateBuf::from_fn(small(), |_| None);
    scratch.write("eyes.jsonl", json_lines(&rows));
    let report = scratch.json(&format!("evaluate eyes.jsonl {SMALL} --rate 0.02 --threshold 0.42 --floor 320"));
    assert_eq!([&report["data"]["probes"], &report["data"]["failed_captures"]], [70, 1]);

    let database = Database::create(None, small()).unwrap();
    let enrol = |(id, template): &(String, TemplateBuf)| {
        database.enrol(id, template.view(), Enrolment { allow_duplicate: true, ..Enrolment::default() }).unwrap();
    };
    rows.iter().step_by(2).for_each(enrol);
    let accepts = |policy: &Policy, probe: usize, claimed: usize| {
        database.verify(policy, &rows[2 * claimed].0, rows[2 * probe + 1].1.view()).unwrap().accepted
    };
    let fixed = Policy::new(Rule::Fixed, 0.42).unwrap().with_min_overlap(320);
    let expected = errors(70, |probe, claimed| accepts(&fixed, probe, claimed));
    assert!(expected[0] > 0 && expected[1] > 1);
    assert_eq!(reported(&rule(&report, "fixed")["outcomes"][0]), expected);

    let denied = errors(70, |p, c| p == c && accepts(&Policy::new(Rule::Adaptive, 0.02).unwrap(), p, c))[1];
    assert_eq!(reported(&rule(&report, "adaptive")["outcomes"][0])[1], denied);
    // An impostor is not enrolled.
    let (gaussian, mut matches) = (Policy::new(Rule::Gaussian, 0.02).unwrap(), 0);
    for probe in 0..70 {
        database.remove(&rows[2 * probe].0).unwrap();
        matches += (0..70).filter(|&claimed| claimed != probe && accepts(&gaussian, probe, claimed)).count() as u64;
        enrol(&rows[2 * probe]);
    }
    assert_eq!(reported(&rule(&report, "gaussian")["outcomes"][0])[0], matches);
}

#[test]
fn a_database_gives_the_same_report_and_a_page_keeps_ids_as_text() {
    let (scratch, mut rows) = (Scratch::new(), eyes(small(), 40, 2));
    (rows[0].0, rows[2].0) = ("<script>".into(), "<script>".into());
    scratch.write("eyes.jsonl", json_lines(&rows));
    scratch.run(&format!("create db {SMALL}"));
    scratch.run("import db eyes.jsonl");
    assert_eq!(scratch.json("evaluate db"), scratch.json(&format!("evaluate eyes.jsonl {SMALL}")));
    assert!(scratch.run("evaluate db --html page.html").contains("<script> (1 of 1)"));
    let page = String::from_utf8(scratch.read("page.html")).unwrap();
    assert!(page.contains("&lt;script&gt;") && page.contains("DET curves") && !page.contains("<script"));
    scratch.write("one.jsonl", json_lines(&eyes(small(), 40, 1)));
    scratch.fails(&format!("evaluate one.jsonl {SMALL}"), &["one template", "--ids"]);
}
