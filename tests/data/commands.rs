//! The daily commands.

use serde_json::json;
use wolfgate::{Database, Policy, TemplateBuf};

use crate::{
    made_up::*,
    scratch::{Scratch, number},
};

/// 80 subjects in `db`, and a file for each capture, such as `s007.1.json`, of those and of two more.
fn site() -> (Scratch, Rows) {
    let (scratch, rows) = (Scratch::new(), eyes(small(), 82, 3));
    for (index, (id, template)) in rows.iter().enumerate() {
        scratch.write(&format!("{id}.{}.json", index % 3), object(template).to_string());
    }
    scratch.write("first.jsonl", json_lines(&rows.iter().step_by(3).take(80).cloned().collect::<Rows>()));
    scratch.write("blind.json", object(&TemplateBuf::from_fn(small(), |_| None)).to_string());
    scratch.run(&format!("create db {SMALL}"));
    scratch.run("import db first.jsonl");
    (scratch, rows)
}

#[test]
fn verify_exits_with_its_decision() {
    let (scratch, rows) = site();
    assert!(scratch.run("verify db s001 s001.1.json").starts_with("Accepted"));
    assert!(scratch.exits(1, "verify db s002 s001.1.json").starts_with("Denied"));
    assert!(scratch.exits(1, "verify db s001 blind.json").contains("capture again"));
    scratch.fails("verify db nobody s001.1.json", &["no subject"]);
    scratch.fails("verify db s001 first.jsonl", &["more than one template"]);
    scratch.fails("verify db s001 s001.1.json --rule fixed", &["--threshold"]);
    scratch.fails("verify db s001 s001.1.json --delta 2", &["between 0 and 1"]);
    assert!(scratch.exits(2, "verify missing s001 s001.1.json --json").contains(r#""error": "file_not_found""#));
    scratch.exits(1, "verify db s001 s001.1.json --threshold 0.01");

    let database = Database::open(&scratch.path("db"), true).unwrap();
    let (policy, probes) = (Policy::DEFAULT.with_tries(3).unwrap(), [rows[4].1.view(), rows[5].1.view()]);
    let expected = database.verify_fused(&policy, "s001", &probes).unwrap();
    assert_eq!(scratch.json("verify db s001 s001.1.json s001.2.json --tries 3"), json!(expected));
}

#[test]
fn threshold_is_that_of_the_nearest_subject() {
    let (scratch, _) = site();
    let threshold = |line| number(&scratch.json(line)["threshold"]);
    assert_eq!(
        threshold("threshold db s001.1.json --delta 0.1%"),
        threshold("verify db s001 s001.1.json --delta 0.001")
    );
    assert!(scratch.exits(1, "threshold db s001.1.json --rule empirical").starts_with("Declined"));
}

#[test]
fn enrol_remove_and_info_agree() {
    let (scratch, _) = site();
    scratch.fails("enrol db twin s001.1.json", &["matches another subject", "\"s001\""]);
    scratch.fails("enrol db s001 s080.0.json", &["enrolled already", "--add"]);
    scratch.fails("enrol db blind blind.json", &["too little"]);
    scratch.run("enroll db s080 s080.0.json");
    assert_eq!(scratch.json("enrol db s080 s080.1.json --add")["templates"], 2);
    assert_eq!(scratch.json("enrol db s080 s080.2.json --replace")["templates"], 1);
    scratch.run("enrol db s081 s081.0.json --background");
    scratch.fails("remove db s000 nobody", &["nobody"]);
    scratch.run("remove db s001 s002");
    let info = scratch.json("info db --list");
    assert_eq!([&info["subjects"], &info["background"], &info["templates"]], [79, 1, 80]);
    assert_eq!([&info["ids"][0], &info["ids"][1], &info["background_ids"][0]], ["s000", "s003", "s081"]);
    assert_eq!(info["bounds"]["guaranteed"], 1.0 / 79.0);
    scratch.fails("create db --geometry masek", &["exists"]);
    scratch.run("create new --geometry masek");
    assert!(scratch.run("info new").contains("--background"));
}

#[test]
fn searches_find_who_is_enrolled() {
    let (scratch, _) = site();
    let found = scratch.json("identify db s001.1.json s005.2.json --bound 0.01 --threads 2");
    assert_eq!([&found[0]["candidates"][0]["subject"], &found[1]["candidates"][0]["subject"]], ["s001", "s005"]);
    let text = scratch.exits(1, "identify db s001.1.json s081.0.json blind.json");
    assert!(["identified as \"s001\"", "no match", "capture again"].iter().all(|part| text.contains(part)), "{text}");
    assert_eq!(scratch.json("duplicates db")["duplicates"], json!([]));
    scratch.run("enrol db twin s001.1.json --allow-duplicate");
    let pairs = &scratch.json("duplicates db --threads 2")["duplicates"];
    assert_eq!([&pairs[0]["first"], &pairs[0]["second"], &pairs[1]], [&json!("s001"), &json!("twin"), &json!(null)]);
}

#[test]
fn damage_is_found_and_the_rest_is_rescued() {
    let (scratch, rows) = site();
    assert_eq!(scratch.json("backup db copy")["subjects"], 80);
    let mut bytes = scratch.read("db");
    let at = bytes.windows(64).position(|window| *window == *rows[9].1.code).unwrap();
    bytes[at] ^= 1;
    scratch.write("db", bytes);
    scratch.fails("check db", &["damaged"]);
    assert_eq!(scratch.json("salvage db rescued"), json!({"recovered": 79, "lost": 1, "lost_is_exact": true}));
    assert_eq!(scratch.json("check copy")["templates"], 80);
}

#[test]
fn every_command_has_an_example() {
    let scratch = Scratch::new();
    let names = "create import export info enrol remove verify threshold identify duplicates \
        evaluate audit check backup salvage";
    for name in names.split(' ') {
        assert!(scratch.run(&format!("{name} --help")).contains(&format!("\n  wolfgate {name} ")), "{name}");
    }
}
