//! audit.

use wolfgate::Geometry;

use crate::{
    made_up::*,
    scratch::{Scratch, number, rule},
};

fn site(subjects: usize) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("eyes.jsonl", json_lines(&eyes(small(), subjects, 2)));
    scratch.run(&format!("create db {SMALL}"));
    scratch.run("import db eyes.jsonl");
    scratch
}

#[test]
fn wolves_open_legacy_rules_but_stay_within_the_guarantee() {
    let scratch = site(300);
    let before = scratch.read("db");
    let report = scratch.json("audit db --delta 0.02 --steps 100 --html page.html");
    assert_eq!([&report["subjects_built_from"], &report["subjects_attacked"]], [150, 150]);
    for name in ["adaptive", "empirical"] {
        let rule = rule(&report, name);
        assert_eq!(rule["wap_at_most"], 0.02);
        assert!((1.0..=3.0).contains(&number(&rule["best"]["opened"])), "{rule}");
    }
    for legacy in &report["rules"].as_array().unwrap()[3..] {
        assert!((0.01..0.04).contains(&number(&legacy["far"])), "{legacy}");
        assert!(number(&legacy["best"]["ar_w"]) > 0.5 && legacy["wap_at_most"] == 1.0, "{legacy}");
        assert_eq!(legacy["families"].as_array().unwrap().len(), 7);
    }
    let tiny_mask = |rule: usize| number(&report["rules"][rule]["families"][0]["ar_w"]);
    assert!(tiny_mask(5) > 0.95 && tiny_mask(4) < tiny_mask(5));

    // The bins below Daugman's threshold hold the subjects that its wolf opened.
    let (portrait, daugman) = (&report["portraits"][0], rule(&report, "daugman"));
    let below = |edge: usize| -> f64 {
        let bins = (0..60).filter(|bin| number(&portrait["edges"][bin + edge]) < number(&daugman["setting"]));
        bins.map(|bin| number(&portrait["wolf"]["counts"][bin])).sum()
    };
    assert!((below(1)..=below(0)).contains(&number(&daugman["best"]["opened"])));
    assert!(String::from_utf8(scratch.read("page.html")).unwrap().contains("only a lower bound"));
    assert_eq!(scratch.read("db"), before);
    assert_eq!(scratch.json(&format!("audit eyes.jsonl {SMALL} --delta 0.02 --steps 100")), report);
}

#[test]
fn wolves_do_not_know_the_subjects_that_they_attack() {
    // With no bias and no shifts there is nothing to learn, unless the attacked subjects leak.
    let (scratch, rng) = (Scratch::new(), &mut fastrand::Rng::with_seed(3));
    let geometry = Geometry::new(1, 4096, 1, 0).unwrap();
    let random = |id: usize| (id.to_string(), wolfgate::TemplateBuf::from_fn(geometry, |_| Some(rng.bool())));
    scratch.write("eyes.jsonl", json_lines(&(0..200).map(random).collect::<Rows>()));
    let report = scratch.json("audit eyes.jsonl --geometry 4096 --delta 0.01 --steps 50");
    assert!(number(&rule(&report, "daugman")["best"]["ar_w"]) < 0.1, "{}", rule(&report, "daugman"));
}

#[test]
fn an_audit_needs_two_cohorts() {
    site(61).fails("audit db", &["62 subjects"]);
    let report = site(62).json("audit db --steps 5 --threshold 0.3");
    assert_eq!([&rule(&report, "adaptive")["declines"], &rule(&report, "empirical")["declines"]], [false, true]);
    assert_eq!(rule(&report, "fixed")["setting"], 0.3);
}
