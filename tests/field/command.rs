//! The `wolfgate` command.

use std::fs;

use serde_json::Value;
use tempfile::tempdir;

use crate::{
    c_api::Kiosk,
    common::{project, stdout, wolfgate},
};

/// The paper's design and total, four users in ten rounds of ten tries with 71 failures. The rounds are made up.
const ROUNDS: &str = "tests/field/fixtures/made-up-rounds.csv";

#[test]
fn the_papers_design_is_reported() {
    let run =
        |option: &str| stdout(wolfgate().arg("stats").arg(project(ROUNDS)).args(["--claimed-frr", "0.1%", option]));
    let text = run("--rounds");
    for finding in ["from 71 of 400 by 4 users", "0.1% false rejections is not believable", "Rounds of \"A\"", "pooled"]
    {
        assert!(text.contains(finding), "{text}");
    }
    let json: Value = serde_json::from_str(&run("--json")).unwrap();
    let number = |path: &str| json.pointer(path).unwrap().as_f64().unwrap();
    assert!((number("/mu") - 0.1775).abs() < 0.001 && number("/rho") > 0.0 && number("/loglik") < 0.0);
    assert!(number("/interval/0") < number("/naive_interval/0") && number("/naive_interval/1") < number("/interval/1"));
}

#[test]
fn names_stay_text_in_the_page_and_the_csv() {
    let folder = tempdir().unwrap();
    let hostile = "=<script>alert(1)</script>";
    let rows: String = (0..30).map(|user| format!("u{user},{hostile}{},{},20\n", user % 2, user % 3)).collect();
    fs::write(folder.path().join("in.csv"), format!("subject,device,failures,attempts\n{hostile},d,19,20\n{rows}"))
        .unwrap();
    let stats =
        |options: &[&str]| wolfgate().current_dir(&folder).args(["stats", "in.csv"]).args(options).output().unwrap();
    assert!(stats(&["--rounds", "--html", "page.html", "--users", "users.csv"]).status.success());

    let read = |name: &str| fs::read_to_string(folder.path().join(name)).unwrap();
    let page = read("page.html");
    assert!(page.contains("&lt;script&gt;") && page.contains("Beta-binomial fit") && page.contains("All devices"));
    assert!(["<script", "http:", "https:", "src=", "href=", "NaN"].iter().all(|text| !page.contains(text)));
    assert!(read("users.csv").lines().nth(1).unwrap().starts_with(&format!("\"'{hostile}\",19,20,")));

    let input = read("in.csv");
    assert_eq!(
        [stats(&["--html", "page.html"]), stats(&["--html", "in.csv"])].map(|run| run.status.code()),
        [Some(0), Some(2)]
    );
    assert_eq!(read("in.csv"), input);
}

#[test]
fn every_kind_of_fit_has_a_page() {
    let folder = tempdir().unwrap();
    let huge = "a,1003211,1000000000\nb,4012345,4000000000\nc,7,900000000000000";
    for rows in
        ["a,0,5\nb,0,5", "a,5,5", "a,0,5\nb,5,5", "a,1,1\nb,0,1", "a,2,5\nb,2,5", "a,0,0", "a,0,1\nb,1,2\nc,3,3", huge]
    {
        fs::write(folder.path().join("in.csv"), format!("subject,failures,attempts\n{rows}")).unwrap();
        stdout(wolfgate().current_dir(&folder).args(["stats", "in.csv", "--rounds", "--html", "page.html"]));
        let page = fs::read_to_string(folder.path().join("page.html")).unwrap();
        assert!(!page.contains("NaN") && !page.contains("inf"), "{rows}");
    }
}

#[test]
fn logs_are_merged_erased_and_exported() {
    let folder = tempdir().unwrap();
    for name in ["one.log", "two.log"] {
        ["a", "b"].iter().for_each(|subject| Kiosk::open(&folder.path().join(name)).accept(subject));
    }
    let run = |line: &str| {
        let output = wolfgate().current_dir(&folder).args(line.split(' ')).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(run("log merge one.log typo.log --into site.log").0, 2);
    assert!(!folder.path().join("site.log").exists());
    assert_eq!(run("log merge one.log two.log one.log --into site.log"), (0, "Attempts added: 4\n".into()));
    assert_eq!(run("log erase site.log a"), (0, "Attempts erased: 2\n".into()));
    assert_eq!(run("log erase site.log a").0, 1);
    assert_eq!(run("log export site.log site.csv"), (0, "Attempts written: 2\n".into()));
    assert_eq!(run("stats site.csv"), run("stats site.log"));
    assert!(run("plan --rate 18% --rho 0.2 --margin 3% --attempts 10").1.contains("ask for 177 users"));
}
