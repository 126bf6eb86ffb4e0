//! Other tools' own files and figures, and the synthetic population, from `../shared/data`.

use std::fs;

use serde_json::Value;

use crate::{
    common::{c_program, shared_data, stdout},
    scratch::{Scratch, number, rule},
};

/// A scratch folder with a copy of these shared files, since the path to them may hold spaces.
fn with(folder: &str) -> Scratch {
    let scratch = Scratch::new();
    for file in fs::read_dir(shared_data(folder)).unwrap().map(Result::unwrap) {
        scratch.write(&format!("in/{}", file.file_name().display()), fs::read(file.path()).unwrap());
    }
    scratch
}

/// The pairs of names in `distances.json`, with the distance that their own tool gave.
fn distances(scratch: &Scratch) -> Vec<(String, String, f64)> {
    let pairs: Vec<Value> = serde_json::from_slice(&scratch.read("in/distances.json")).unwrap();
    assert!(!pairs.is_empty());
    let name = |value: &Value| value.as_str().unwrap().to_owned();
    pairs.iter().map(|pair| (name(&pair["a"]), name(&pair["b"]), number(&pair["distance"]))).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn each_sample_gives_its_own_tools_distance() {
    for (folder, extension, templates) in [("formats/open-iris", "json", 3), ("formats/masek", "mat", 2)] {
        let scratch = with(folder);
        scratch.run("create db --like in");
        let done = scratch.json("import db in");
        assert_eq!([&done["templates"], &done["other_files"]], [templates, 1]);
        for (a, b, expected) in distances(&scratch) {
            let found = number(
                &scratch.json(&format!("verify db {a} in/{b}.{extension} --rule fixed --threshold 0.3"))["distance"],
            );
            assert!((found - expected).abs() < 1e-6, "{folder}: {found} against {expected}");
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn open_iris_gives_its_own_distance_through_c() {
    let scratch = with("formats/open-iris");
    for (a, b, expected) in distances(&scratch) {
        let mut program = c_program("tests/data/distance.c", &scratch.path(""));
        let found: f64 = stdout(program.args(["in", &a, &format!("in/{b}.json")])).trim().parse().unwrap();
        assert!((found - expected).abs() < 1e-6, "{found} against {expected}");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn nist_scores_agree_with_pyeer_and_show_the_gaussian_rule_overshooting() {
    let scratch = with("scores");
    // The last figure is `get_eer_stats(genuine, impostors).eer` from pyeer 0.5.6.
    for (finger, closest, pyeer) in [("left", 0.085, 0.07502661448727753), ("right", 0.050, 0.04698768986250431)] {
        let report = scratch.json(&format!("evaluate in/bssr1_finger_{finger}.csv"));
        assert!((number(&rule(&report, "fixed")["eer"]) - closest).abs() < 0.0005);
        assert!((number(&rule(&report, "fixed")["eer_fvc2000"]) - pyeer).abs() < 1e-12);
        for (index, delta) in [0.01, 0.001, 0.0001].into_iter().enumerate() {
            let far = |name| number(&rule(&report, name)["outcomes"][index]["far"]["rate"]);
            assert!(far("adaptive") <= delta && far("gaussian") > 2.0 * delta, "{finger} at {delta}");
        }
    }
    assert_eq!(scratch.json("evaluate in/bssr1_face_c.csv")["data"]["failed_comparisons"], 517);
}

#[test]
#[ignore = "needs ../shared"]
fn the_audit_opens_the_synthetic_population_except_under_the_default() {
    let scratch = with("iris");
    scratch.run("create db --like in/synthetic_425x5.npz");
    assert_eq!(scratch.json("import db in/synthetic_425x5.npz")["templates"], 2125);
    let report = scratch.json("audit db --delta 0.001");
    let bare = &report["rules"][5];
    assert!(bare["rule"] == "fixed" && bare["floor"].is_null() && number(&bare["best"]["ar_w"]) >= 0.95);
    assert!(number(&rule(&report, "daugman")["best"]["ar_w"]) >= 0.35);
    assert!(number(&rule(&report, "adaptive")["best"]["opened"]) <= 1.0);
    assert_eq!(rule(&report, "adaptive")["declines"], false);
}
