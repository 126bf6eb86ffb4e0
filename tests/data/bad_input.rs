//! A bad file is named with its line, changes nothing, and is never quoted.

use base64::prelude::*;
use fastrand::Rng;

use crate::{made_up::*, scratch::Scratch};

#[track_caller]
fn refused(name: &str, bytes: impl AsRef<[u8]>, options: &str, causes: &[&str]) -> String {
    let scratch = Scratch::new();
    scratch.write(name, bytes);
    scratch.run(&format!("create db {SMALL}"));
    let message = scratch.fails(&format!("import db {name} {options}"), causes);
    assert_eq!(message.matches(name).count(), 1, "{message}");
    assert!(scratch.contents("db").is_empty());
    message
}

#[test]
fn a_bad_json_record_is_named_and_not_quoted() {
    let rows = eyes(small(), 400, 1);
    let (good, code) = (json_lines(&rows), BASE64_STANDARD.encode(&*rows[0].1.code));
    let record = |rest: &str| format!(r#"{{"id": "x", "iris_codes": "{code}"{rest}"#);
    let masked = format!(r#", "mask_codes": "{code}""#);
    for (bad, cause) in [
        (record(", "), "broken"),
        (record("}"), "no mask"),
        (record(r#", "mask_codes": "AAAA"}"#), "3 bytes"),
        (record(&format!(r#", "mask_codes": "*{}"}}"#, &code[1..])), "not valid base64"),
        (record(&format!(r#", "mask_codes": ["{code}"]}}"#)), "must be base64 strings"),
        (record(&format!("{masked}{masked}}}")), "twice"),
        (record(&format!(r#"{masked}, "background": "{code}"}}"#)), "neither true nor false"),
        (record(&format!("{masked}}}")).replace(r#""x""#, r#""""#), "must not be empty"),
        (r#"{"id": "x"}"#.into(), "no `iris_codes`"),
        (format!("\"{code}\""), "should start here"),
    ] {
        let message = refused("eyes.jsonl", good.clone() + &bad, "", &["line 401", cause]);
        assert!(!message.contains(&code[2..14]), "{message}");
    }
    refused("eyes.json", format!("[{good}"), "", &["ends inside an array"]);
    refused("eyes.json", good.replace("s001", "s000\u{a0}"), "", &["line 2", "only in its spaces"]);
    refused("eyes.json", "", "", &["no templates"]);
    refused("eyes.json", format!("{good}{}", object(&rows[0].1)), "", &["line 400", "lacks the id"]);
    let versions = good.replacen('{', r#"{"iris_code_version": "v0.1", "#, 2).replacen("v0.1", "v0.2", 1);
    refused("eyes.json", versions, "", &["line 2", "iris_code_version"]);
}

#[test]
fn nothing_is_guessed() {
    let table = format!("id,code,mask\na,{0},{0}\n", hex([0x5a; 64]));
    refused("eyes.csv", &table, "", &["--mask", "--bit-order"]);
    refused("eyes.csv", &table, "--mask absent --bit-order msb", &["line 2", "there is a mask"]);
    refused("eyes.csv", table.replace("mask", "occluded"), "--bit-order msb", &["--mask"]);
    refused("eyes.npz", npz(&[("codes", npy("|b1", "1, 512", &[1; 512])), ("Mask", vec![])]), "", &["`masks`"]);
    refused("eyes.bin", [1; 128], "--mask valid", &["--bit-order"]);
    refused("eyes.dat", [1; 128], "", &["--format"]);
    refused("eyes.npz", npz(&[("codes", npy("|u1", "1, 64", &[9; 64]))]), "", &["--bit-order"]);
    refused("eyes.npz", npz(&[("codes", npy("|b1", "1, 64, 4, 2", &[1; 512]))]), "", &["not the geometry's"]);
    let scratch = Scratch::new();
    scratch.write("eyes.csv", &table);
    scratch.write("eyes.npz", npz(&[("codes", npy("|b1", "1, 4, 64, 2", &[1; 512]))]));
    scratch.write("eye.mat", mat(&[("template", 4, vec![1; 512]), ("mask", 4, vec![0; 512])]));
    scratch.fails("evaluate eyes.csv", &["--geometry", "--max-shift", "--mask", "--bit-order"]);
    scratch.fails("evaluate eyes.npz", &["--max-shift"]);
    scratch.fails("evaluate eye.mat", &["--geometry"]);
}

#[test]
fn a_bad_row_or_record_is_named() {
    let (options, good) = ("--mask valid --bit-order msb", hex([0x50; 64]));
    let table = |last: &str| format!("id,code,mask\na,{good},{good}\n\nb,{last}\n");
    refused("eyes.csv", table(&good), options, &["line 4", "mask has 0 characters"]);
    refused("eyes.csv", table(&format!("{},{good}", good.replace('5', "g"))), options, &["line 4", "not valid hex"]);
    // This much hex has the length of the geometry's base64.
    refused("eyes.csv", table(&format!("{0},{0}", &good[..86])), options, &["line 4", "86 characters"]);
    refused("eyes.bin", [0x55; 300], options, &["record 3", "44 of"]);
    refused("eyes.bin", [0; 256], options, &["all 2 captures", "polarity"]);
    let codes = |last| ("codes", npy("|u1", "2, 512", &[vec![1; 1023], vec![last]].concat()));
    refused("eyes.npz", npz(&[codes(2)]), "", &["record 2", "more than 0 and 1"]);
    refused("eyes.npz", npz(&[codes(1), ("ids", npy("<i4", "1,", &[0; 4]))]), "", &["`ids` has shape"]);
    refused("eyes.npz", npz(&[codes(1), ("ids", npy("|O", "2,", &[]))]), "", &["Python objects"]);
}

#[test]
fn an_import_never_hands_over_an_enrolled_id() {
    let (scratch, rows) = (Scratch::new(), eyes(small(), 3, 1));
    scratch.write("last.jsonl", json_lines(&rows[2..]));
    scratch.write("all.jsonl", json_lines(&rows));
    scratch.run(&format!("create db {SMALL}"));
    scratch.run("import db last.jsonl");
    scratch.fails("import db all.jsonl", &["line 3", "enrolled already"]);
    scratch.fails("import db all.jsonl --geometry 512", &["another geometry"]);
    assert_eq!(scratch.contents("db"), rows[2..]);
    let done = scratch.json("import db all.jsonl --add");
    assert_eq!([&done["subjects"], &done["templates"]], [2, 3]);
}

#[test]
fn sizes_past_the_limits_are_refused() {
    refused("eyes.npz", npz(&[("codes", npy("|b1", "1000000000, 512", &[]))]), "", &["expands"]);
    refused("eyes.npz", npz(&[("codes", b"\x93NUMPY\x02\0\xff\xff\xff\xff{".to_vec())]), "", &["not a plain NumPy"]);
    refused("eyes.npz", npz(&[("codes", npy("|b1", &"(".repeat(999), &[]))]), "", &["not a plain NumPy"]);
    refused("eye.mat", mat(&[("template", 1, vec![0; 65 << 20])]), "", &["at most 64 MB"]);
    refused("eye.json", format!("{{\"iris_codes\": \"{}", "A".repeat(17 << 20)), "", &["at most 16 MB"]);
}

#[test]
fn a_damaged_archive_gives_an_error_or_the_same_template() {
    let (scratch, rng) = (Scratch::new(), &mut Rng::with_seed(4));
    let bits: Vec<u8> = (0..512).map(|_| rng.u8(..2)).collect();
    let files = [
        ("eye.npz", npz(&[("codes", npy("|b1", "1, 4, 64, 2", &bits))])),
        ("eye.mat", mat(&[("template", 4, bits), ("mask", 4, vec![0; 512])])),
    ];
    for (name, sound) in files {
        scratch.write(name, &sound);
        scratch.run(&format!("create {name}.db {SMALL}"));
        scratch.run(&format!("import {name}.db {name}"));
        let mut errors = 0;
        for round in 0..100 {
            let (mut damaged, at) = (sound.clone(), rng.usize(..sound.len()));
            if round % 4 == 0 {
                damaged.truncate(at)
            } else {
                damaged[at] ^= 1 << rng.u8(..8)
            }
            scratch.write(name, damaged);
            let line = format!("verify {name}.db eye {name} --rule fixed --threshold 0.0001");
            let output =
                crate::common::wolfgate().args(line.split(' ')).current_dir(scratch.path("")).output().unwrap();
            assert!(matches!(output.status.code(), Some(0 | 2)), "{name}, round {round}: {output:?}");
            errors += usize::from(!output.status.success());
        }
        assert!(errors > 40, "{name}: {errors}");
    }
}
