//! Calls every function in the header with sound arguments, then with NULL for each pointer and with
//! each buffer and struct too short.

use std::fs;

use wolfgate::ErrorKind::{BadArgument, BufferTooSmall, NullArgument};

use crate::common::{c_program, project, stdout};

/// The parameters that the header allows to be NULL, in any function or in one.
const OPTIONAL: &str = "search progress context failed whom holder details trial options added erased written layout \
    wolfgate_db_create:path wolfgate_db_inspect:subject";

/// An expression from `tests/c/arguments.h`.
fn argument(function: &str, kind: &str, name: &str) -> String {
    let (function, kind) = (&function["wolfgate_".len()..], kind.replace("const ", "").replace("struct wolfgate_", ""));
    let known = match (function, kind.replace(' ', "").as_str(), name) {
        ("compare", _, "policy") => "fixed",
        ("db_enroll", _, "item") => "&stranger",
        ("db_enroll", _, "subject") => "\"new\"",
        ("db_open" | "db_check", _, "path") | (_, _, "damaged_path") => "\"people.db\"",
        ("db_import" | "evaluate", _, "path") => "\"many.bin\"",
        ("template_read", _, "path") => "\"one.bin\"",
        ("log_open" | "log_merge", _, "path") => "\"other.log\"",
        (_, _, "path" | "new_path") => "\"new.bin\"",
        (_, "char*", _) => "\"person-0\"",
        (_, _, "summaries" | "paths" | "sets" | "progress") => name,
        (_, _, "context") => "&length",
        (_, "double*", "low" | "high") => "&number",
        (_, "double*", _) => "numbers",
        (_, "uint8_t*", _) => {
            if name == "code" {
                "bytes[0]"
            } else {
                "bytes[1]"
            }
        }
        (_, "size_t*", _) => "&length",
        (_, "uint64_t*", _) => "&integer",
        (_, "log*", _) => "log_",
        (_, "template*", _) => "&template_",
        (_, "db*" | "policy*" | "text*" | "subjects*" | "results*" | "duplicates*", _) => {
            kind.trim_end_matches([' ', '*'])
        }
        (_, handle, _) if handle.ends_with("**") => return format!("&{}_out", handle.trim_end_matches('*')),
        (_, fixed, _) if fixed.ends_with('*') => return format!("&{}", fixed.trim_end_matches('*')),
        (_, _, "len" | "capacity") => "EYE_BYTES",
        (_, _, "cap" | "searched" | "subjects") => "40",
        (_, _, "count") if function.ends_with("_scores") || function == "verify_candidates" => "40",
        (_, _, "flags" | "index" | "shard" | "rule" | "method" | "interval") => "0",
        (_, _, "most") => "9",
        (_, "double", _) => "0.25",
        _ => "1",
    };
    known.into()
}

#[test]
fn no_null_or_short_buffer_crashes_or_passes_unnoticed() {
    let header = fs::read_to_string(concat!(env!("OUT_DIR"), "/wolfgate.h")).unwrap();
    let code = header.split_once("extern \"C\" {").unwrap().1.lines().filter(|line| !line.starts_with(['/', '#', '}']));
    let code = code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ");
    let (mut calls, mut expected, mut functions) = (String::new(), String::new(), 0);
    for (start, parameters) in code.split(';').filter_map(|prototype| prototype.trim_end_matches(')').split_once('(')) {
        let (function, has_status) = (start.rsplit([' ', '*']).next().unwrap(), start.contains("wolfgate_status "));
        let parameters = parameters.split(", ").filter_map(|it| Some(it.split_at(it.rfind([' ', '*'])? + 1)));
        let parameters: Vec<_> = parameters.map(|(kind, name)| (kind, name, argument(function, kind, name))).collect();
        let mut add = |label: &str, changed: &str, to: &str, before: &str, status: i32| {
            let arguments = parameters.iter().map(|(_, name, sound)| if *name == changed { to } else { sound });
            let call = format!("{before}{function}({})", arguments.collect::<Vec<_>>().join(", "));
            calls += &format!("TRY(\"{function} {label}\", ({call}{}));\n", if has_status { "" } else { ", 0" });
            expected += &format!("{function} {label} {}\n", if has_status { status } else { 0 });
        };
        add("as it should be", "", "", "", 0);
        for (kind, name, sound) in &parameters {
            let optional = OPTIONAL.split_whitespace().any(|it| it == *name || it == format!("{function}:{name}"))
                || *name == "policy" && kind.contains("const");
            let refusal = match (function, *name) {
                // These are optional in general, but these calls need what they say.
                ("wolfgate_compare", "policy") => wolfgate::ErrorKind::BadPolicy as i32,
                (_, "layout") if function != "wolfgate_db_export" => BadArgument as i32,
                _ if optional => 0,
                _ => NullArgument as i32,
            };
            if kind.contains(['*']) || *name == "progress" {
                add(&format!("{name}=NULL"), name, "NULL", "", refusal);
            }
            if sound == "EYE_BYTES" {
                add(&format!("{name} short"), name, "EYE_BYTES - 1", "", BufferTooSmall as i32);
            }
            if let Some(object) = sound.strip_prefix('&').filter(|it| header.contains(&format!("SIZED(wolfgate_{it})")))
            {
                add(&format!("{name} short"), "", "", &format!("{object}.size = 3, "), BadArgument as i32);
            }
        }
        functions += 1;
    }

    let folder = tempfile::tempdir().unwrap();
    let (source, arguments) = (folder.path().join("calls.c"), project("tests/c/arguments.h"));
    fs::write(&source, format!("#include {arguments:?}\nint main(void) {{\nset_up();\n{calls}}}\n")).unwrap();
    let output = stdout(&mut c_program(source.to_str().unwrap(), folder.path()));
    let wrong: Vec<_> = output.lines().zip(expected.lines()).filter(|(found, expected)| found != expected).collect();
    assert!(wrong.is_empty() && output == expected && functions > 60, "{wrong:#?}");
    println!("{functions} functions, {} calls", expected.lines().count());
}
