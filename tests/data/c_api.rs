//! Import, export, evaluate and audit through the C API.

use std::{
    ffi::{CStr, c_void},
    ptr::{null, null_mut},
};

use bytemuck::Zeroable;
use serde_json::Value;
use wolfgate::{
    ErrorKind, Geometry, Policy, Rule,
    ffi::{
        database::*,
        interchange::{files::*, reports::*},
        library::*,
    },
};

use crate::{
    common::{c, c_program, fails, ok, stdout},
    made_up::*,
    scratch::Scratch,
};

fn sized<T: Zeroable>(set_size: impl FnOnce(&mut T) -> &mut u32) -> T {
    let mut value = T::zeroed();
    *set_size(&mut value) = size_of::<T>() as u32;
    value
}

/// The JSON that a call gives.
#[track_caller]
fn report(call: impl FnOnce(*mut *mut wolfgate_text) -> i32) -> Value {
    let mut text = null_mut();
    ok(call(&raw mut text));
    // SAFETY: the library has just given this text.
    unsafe {
        let value = serde_json::from_slice(CStr::from_ptr(wolfgate_text_chars(text)).to_bytes()).unwrap();
        wolfgate_text_free(text);
        value
    }
}

unsafe extern "C" fn cancel_half_way(_: *mut c_void, done: u64, total: u64) -> i32 {
    (2 * done > total).into()
}

#[test]
fn a_c_program_imports_and_reads_open_iris_files() {
    let (scratch, rows) = (Scratch::new(), eyes(Geometry::OPEN_IRIS, 1, 2));
    scratch.write("eyes/a.json", object(&rows[0].1).to_string());
    scratch.write("probe.json", object(&rows[1].1).to_string());
    let printed = stdout(c_program("tests/data/distance.c", &scratch.path("")).args(["eyes", "a", "probe.json"]));
    let policy = Policy::new(Rule::Fixed, 0.3).unwrap();
    let expected = wolfgate::compare(Geometry::OPEN_IRIS, &policy, rows[0].1.view(), rows[1].1.view()).unwrap();
    assert_eq!(printed.trim(), format!("{:.12}", expected.distance));
}

#[test]
fn the_c_api_gives_what_the_command_does() {
    let (scratch, rows) = (Scratch::new(), eyes(small(), 200, 2));
    scratch.write("eyes.jsonl", json_lines(&rows));
    let [file, eyes, table] = ["db", "eyes.jsonl", "eyes.txt"].map(|name| c(scratch.path(name)));
    let (geometry, mut db) = (small().into(), null_mut());
    let mut imported = sized(|imported: &mut wolfgate_imported| &mut imported.size);
    let layout = wolfgate_layout {
        format: WOLFGATE_FORMAT_CSV_BASE64,
        masks: WOLFGATE_MASKS_NOISE,
        bit_order: WOLFGATE_BIT_ORDER_LSB,
        geometry: &raw const geometry,
        ..sized(|layout: &mut wolfgate_layout| &mut layout.size)
    };
    let trial =
        wolfgate_trial { rates: &0.02, rate_count: 1, steps: 9, ..sized(|trial: &mut wolfgate_trial| &mut trial.size) };
    // SAFETY: every pointer is NULL, or to a value that outlives the call.
    unsafe {
        ok(wolfgate_db_create(file.as_ptr(), &geometry, &mut db));
        let mut import = |progress, details| {
            wolfgate_db_import(db, eyes.as_ptr(), null(), 0, progress, null_mut(), &mut imported, details)
        };
        fails(import(Some(cancel_half_way), null_mut()), ErrorKind::Cancelled, "cancelled");
        assert_eq!(report(|details| import(None, details))["checked_for_duplicates"], false);
        assert_eq!([imported.subjects, imported.templates], [200, 400]);

        let export = |progress| wolfgate_db_export(db, table.as_ptr(), &layout, progress, null_mut());
        fails(export(Some(cancel_half_way)), ErrorKind::Cancelled, "cancelled");
        ok(export(None));
        fails(export(None), ErrorKind::FileExists, "exists");
        let evaluation = report(|out| wolfgate_evaluate(table.as_ptr(), &layout, &trial, out));
        assert_eq!(evaluation, scratch.json("evaluate db --rate 0.02"));
        assert_eq!(report(|out| wolfgate_db_audit(db, &trial, out)), scratch.json("audit db --delta 0.02 --steps 9"));
        let cancelled = wolfgate_trial { progress: Some(cancel_half_way), ..trial };
        fails(wolfgate_db_audit(db, &cancelled, &mut null_mut()), ErrorKind::Cancelled, "cancelled");
        wolfgate_db_close(db);

        let score = |at: usize| (at * 7919 % 101 + if at.is_multiple_of(41) { 80 } else { 0 }) as f64;
        let scores: Vec<f64> = (0..1600).map(score).collect();
        scratch.write("scores.csv", matrix(&scores.chunks(40).map(Vec::from).collect::<Vec<_>>()));
        assert_eq!(
            report(|out| wolfgate_evaluate_matrix(scores.as_ptr(), 40, null(), out)),
            scratch.json("evaluate scores.csv")
        );
    }
}

#[test]
fn bad_arguments_are_statuses() {
    let scratch = Scratch::new();
    scratch.write("eye.json", object(&eyes(small(), 1, 1)[0].1).to_string());
    let (path, geometry, mut db, bytes) = (c(scratch.path("eye.json")), small().into(), null_mut(), &mut [0; 64]);
    let (path, bytes, out) = (path.as_ptr(), bytes.as_mut_ptr(), &mut std::ptr::dangling_mut());
    let imported = &mut sized(|imported: &mut wolfgate_imported| &mut imported.size);
    let odd = wolfgate_layout { masks: 9, ..sized(|layout: &mut wolfgate_layout| &mut layout.size) };
    let is_null = |status, name: &str| fails(status, ErrorKind::NullArgument, name);
    // SAFETY: every pointer is NULL, or to a value that outlives the call.
    unsafe {
        ok(wolfgate_db_create(null(), &geometry, &mut db));
        is_null(wolfgate_db_import(null_mut(), path, null(), 0, None, null_mut(), imported, out), "db");
        assert!(out.is_null());
        is_null(wolfgate_db_import(db, null(), null(), 0, None, null_mut(), imported, out), "path");
        is_null(wolfgate_db_import(db, path, null(), 0, None, null_mut(), null_mut(), out), "imported");
        is_null(wolfgate_db_export(null(), path, null(), None, null_mut()), "db");
        is_null(wolfgate_db_export(db, null(), null(), None, null_mut()), "path");
        is_null(wolfgate_template_read(null(), null(), &geometry, bytes, bytes, 64), "path");
        is_null(wolfgate_template_read(path, null(), null(), bytes, bytes, 64), "geometry");
        is_null(wolfgate_template_read(path, null(), &geometry, null_mut(), bytes, 64), "code");
        is_null(wolfgate_template_read(path, null(), &geometry, bytes, null_mut(), 64), "mask");
        is_null(wolfgate_evaluate(null(), null(), null(), out), "path");
        is_null(wolfgate_evaluate(path, null(), null(), null_mut()), "report");
        is_null(wolfgate_evaluate_matrix(null(), 2, null(), out), "scores");
        is_null(wolfgate_evaluate_matrix(&1.0, 1, null(), null_mut()), "report");
        is_null(wolfgate_db_audit(null(), null(), out), "db");
        is_null(wolfgate_db_audit(db, null(), null_mut()), "report");
        fails(wolfgate_template_read(path, null(), &geometry, bytes, bytes, 63), ErrorKind::BufferTooSmall, "64");
        fails(wolfgate_db_import(db, path, &odd, 0, None, null_mut(), imported, out), ErrorKind::BadArgument, "masks");
        fails(
            wolfgate_db_import(db, path, null(), 8, None, null_mut(), imported, out),
            ErrorKind::BadArgument,
            "flags",
        );
        fails(wolfgate_evaluate_matrix(&1.0, usize::MAX, null(), out), ErrorKind::Limit, "scores");
        fails(wolfgate_db_audit(db, null(), out), ErrorKind::BadInput, "62 subjects");
        wolfgate_db_close(db);
    }
}
