//! Each format gives the bits that were put in it, and an export gives them back.

use base64::prelude::*;
use wolfgate::{Geometry, TemplateBuf};

use crate::{made_up::*, scratch::Scratch};

/// Imports a file into a new database of the small geometry, and gives what that then holds.
#[track_caller]
fn imported(name: &str, bytes: impl AsRef<[u8]>, options: &str) -> Rows {
    let scratch = Scratch::new();
    scratch.write(name, bytes);
    scratch.run(&format!("create db {SMALL}"));
    assert!(scratch.run(&format!("import db {name} {options}")).contains("duplicate check was skipped"));
    scratch.contents("db")
}

#[test]
fn json_is_read_however_it_was_saved() {
    // Enough to cross the reader's window many times.
    let rows = eyes(small(), 300, 2);
    let lines = json_lines(&rows);
    let array: Vec<serde_json::Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let windows = format!("\u{feff}{}", lines.replace('\n', "\r\n\r\n"));
    let forms = [
        lines.clone().into_bytes(),
        serde_json::to_vec_pretty(&array).unwrap(),
        lines.replace('/', "\\/").replace('+', "\\u002B").into_bytes(),
        lines.replace('{', r#"{"quality": [-1.5e-3, 2.25E+2, -7.125, 1.5, -2.5e-1], "#).into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
    ];
    for form in forms {
        assert_eq!(imported("eyes.JSON", form, ""), rows);
    }
}

#[test]
fn json_has_the_shapes_of_open_iris_and_iris_mpc() {
    for columns in [256, 200] {
        let scratch = Scratch::new();
        scratch.write("eye.json", object(&eyes(Geometry::new(16, columns, 4, 15).unwrap(), 1, 1)[0].1).to_string());
        let geometry = &scratch.json("create db --like eye.json")["geometry"];
        assert_eq!(*geometry, serde_json::json!({"rows": 16, "columns": columns, "bits_per_cell": 4, "max_shift": 15}));
    }
}

#[test]
fn csv_and_binary_follow_the_stated_polarity_and_bit_order() {
    let rows = eyes(small(), 5, 2);
    let foreign = |template: &TemplateBuf| -> [Vec<u8>; 2] {
        [(&*template.code, 0), (mask(template), 0xff)]
            .map(|(part, flip)| part.iter().map(|byte| (byte ^ flip).reverse_bits()).collect())
    };
    let (mut in_hex, mut in_base64, mut records) =
        ("Export\n\nMask;Subject ID;CODE\n".to_owned(), "id,code,mask\n".to_owned(), vec![]);
    for (id, template) in &rows {
        let [code, noise] = foreign(template);
        in_base64 += &format!("{id},{},{}\n", BASE64_STANDARD.encode(&code), BASE64_STANDARD_NO_PAD.encode(&noise));
        records.extend([format!("{id:\0<6}").as_bytes(), &code, &noise].concat());
        in_hex += &format!("{};{id};0x{}\r\n;;\r\n", hex(noise), hex(code));
    }
    assert_eq!(imported("eyes.csv", in_hex, "--mask noise --bit-order lsb"), rows);
    assert_eq!(imported("eyes.txt", in_base64, "--format csv --mask noise --bit-order lsb"), rows);
    assert_eq!(imported("eyes.bin", records, "--mask noise --bit-order lsb --id-bytes 6"), rows);
}

#[test]
fn npz_holds_bits_of_any_type_or_packed_bytes() {
    let rows = eyes(small(), 3, 2);
    let ids: Vec<u8> = rows.iter().flat_map(|(id, _)| id.chars()).flat_map(|c| u32::from(c).to_le_bytes()).collect();
    let archive = |element, shape, store: fn(&[u8]) -> Vec<u8>| {
        let array = |part: fn(&TemplateBuf) -> &[u8]| {
            npy(element, shape, &rows.iter().flat_map(|(_, template)| store(part(template))).collect::<Vec<u8>>())
        };
        npz(&[("codes", array(|template| &template.code)), ("masks", array(mask)), ("ids", npy("<U4", "6,", &ids))])
    };
    let reals = |part: &[u8]| unpacked(part, 512).flat_map(|bit| f64::from(bit).to_be_bytes()).collect();
    assert_eq!(imported("a.npz", archive("|b1", "6, 4, 64, 2", |part| unpacked(part, 512).collect()), ""), rows);
    assert_eq!(imported("a.npz", archive(">f8", "6, 512", reals), ""), rows);
    assert_eq!(imported("a.npz", archive("|u1", "6, 64", <[u8]>::to_vec), "--bit-order msb"), rows);
}

#[test]
fn a_masek_mask_marks_noise() {
    let template = eyes(small(), 1, 1).remove(0).1;
    let noise = unpacked(mask(&template), 512).map(|valid| 1 - valid).collect();
    let file = mat(&[("template", 4, unpacked(&template.code, 512).collect()), ("mask", 4, noise)]);
    assert_eq!(imported("eye.mat", file, ""), [("eye".to_owned(), template)]);
}

#[test]
fn a_folder_names_its_subjects_and_reports_what_it_leaves_out() {
    let scratch = Scratch::new();
    for (name, (_, template)) in ["a/left_1", "a/left_2", "a/right_1", "b/left_1"].iter().zip(eyes(small(), 4, 1)) {
        scratch.write(&format!("eyes/{name}.json"), object(&template).to_string());
    }
    scratch.write("eyes/b/left_2.json", object(&TemplateBuf::from_fn(small(), |_| None)).to_string());
    scratch.write("eyes/b/left_3.json", r#"{"error": {"message": "no pupil"}, "iris_template": null}"#);
    scratch.write("eyes/settings.json", r#"{"camera": 2}"#);
    scratch.write("eyes/people.csv", "name,age\nb,30\n");
    scratch.write("eyes/b/left_4.json", "");
    scratch.write("eyes/notes.txt", "captured on Monday");
    for (naming, ids) in [
        ("file", ["a/left_1", "a/left_2", "a/right_1", "b/left_1"]),
        ("folder", ["a", "a", "a", "b"]),
        ("prefix", ["a/left", "a/left", "a/right", "b/left"]),
    ] {
        scratch.run(&format!("create {naming} {SMALL}"));
        let done = scratch.json(&format!("import {naming} eyes --ids {naming}"));
        assert_eq!([&done["templates"], &done["failed_captures"], &done["other_files"]], [4, 2, 4]);
        assert_eq!(done["named_after_files"], 4);
        assert!(done["failed_at"][1].as_str().unwrap().ends_with("left_3.json: line 1"));
        assert_eq!(scratch.contents(naming).into_iter().map(|row| row.0).collect::<Vec<_>>(), ids);
    }
}

#[test]
fn records_without_ids_are_numbered() {
    let lines: String = eyes(small(), 3, 1).iter().map(|row| format!("{}\n", object(&row.1))).collect();
    let ids: Vec<String> = imported("batch.jsonl", lines, "").into_iter().map(|row| row.0).collect();
    assert_eq!(ids, ["batch:1", "batch:2", "batch:3"]);
}

#[test]
fn an_export_gives_back_what_went_in() {
    // 105 bits leave padding, and these ids need quoting or would be formulas.
    let (geometry, stated) = (Geometry::new(3, 7, 5, 2).unwrap(), "--geometry 3x7x5 --max-shift 2");
    let mut rows = eyes(geometry, 60, 2);
    for (row, id) in rows.iter_mut().zip(["=1+1", "a,\"b\"\nc", " padded", "'=x", "虹膜", "007"]) {
        row.0 = id.into();
    }
    rows[9].1.code[0] = 0xf8;
    let scratch = Scratch::new();
    scratch.write("in.jsonl", json_lines(&rows));
    scratch.run(&format!("create db {stated}"));
    scratch.run("import db in.jsonl");
    rows.sort_by(|a, b| a.0.cmp(&b.0));
    for (name, writing, both) in [
        ("out.jsonl", "", ""),
        ("out.npz", "", "--mask noise"),
        ("hex.csv", "", "--mask noise --bit-order lsb"),
        ("base64.csv", "--format csv-base64", "--mask valid --bit-order msb"),
        ("out.bin", "", "--mask noise --bit-order msb --id-bytes 12"),
    ] {
        assert_eq!(scratch.json(&format!("export db {name} {writing} {both}"))["templates"], 120);
        scratch.run(&format!("create {name}.db {stated}"));
        scratch.run(&format!("import {name}.db {name} {both}"));
        assert_eq!(scratch.contents(&format!("{name}.db")), rows, "{name}");
        scratch.fails(&format!("export db {name}"), &["exists"]);
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&scratch.path(name).metadata().unwrap()) & 0o077, 0);
    }
    let table = scratch.read("base64.csv");
    let cells: Vec<_> = csv::Reader::from_reader(&*table).into_records().map(Result::unwrap).collect();
    assert!(cells.iter().flatten().all(|cell| !cell.starts_with(['=', '+', '-', '@'])));
    assert!(cells.iter().flatten().any(|cell| cell.starts_with("'+")));
}

#[test]
fn an_export_loses_nothing_in_silence() {
    let scratch = Scratch::new();
    scratch.write("in.jsonl", json_lines(&eyes(small(), 2, 1)));
    scratch.run(&format!("create db {SMALL}"));
    scratch.run("import db in.jsonl --background");
    for name in ["out.jsonl", "out.csv", "out.npz"] {
        scratch.run(&format!("export db {name}"));
        scratch.run(&format!("create {name}.db {SMALL}"));
        scratch.run(&format!("import {name}.db {name} --mask valid --bit-order msb"));
        assert_eq!(scratch.json(&format!("info {name}.db"))["background"], 2);
    }
    scratch.fails("export db out.bin", &["background"]);
    scratch.fails("export db bare.csv --mask absent", &["masked bits"]);
    scratch.run(&format!("create plain {SMALL}"));
    scratch.run("import plain in.jsonl");
    scratch.fails("export plain out.bin --id-bytes 3", &["the id has 4 bytes"]);
    assert!(!scratch.path("out.bin").exists() && !scratch.path("bare.csv").exists());
    assert!(scratch.run("export plain out.bin").contains("hold no ids"));
}
