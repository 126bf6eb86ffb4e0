//! The header and the C examples, against the real shared library.

use std::{env, fs, process::Command};

use crate::common::{c_program, project, stdout};

fn run(example: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    stdout(&mut c_program(&format!("c-examples/{example}.c"), folder.path()))
}

#[test]
fn the_committed_header_is_current() {
    let generated = concat!(env!("OUT_DIR"), "/wolfgate.h");
    let current = fs::read(generated).unwrap() == fs::read(project("include/wolfgate.h")).unwrap();
    assert!(current, "run: cp {generated} include/wolfgate.h");
}

#[test]
fn the_header_compiles_as_cpp() {
    let flags = ["-x", "c++", "-std=c++11", "-Wall", "-Wextra", "-Werror", "-pedantic", "-fsyntax-only"];
    stdout(Command::new("c++").args(flags).arg(project("include/wolfgate.h")));
}

#[test]
fn verify() {
    let (output, kernel) = (run("verify"), wolfgate::kernel_name().to_str().unwrap());
    let lines: Vec<&str> = output.lines().collect();
    // Valgrind hides AVX-512 from the program that it runs.
    let hidden = kernel == "avx512" && env::var("WOLFGATE_C_RUNNER").is_ok_and(|runner| runner.starts_with("valgrind"));
    assert_eq!(lines[0], format!("kernel: {}", if hidden { "avx2" } else { kernel }));
    assert!(lines[1].starts_with("person-7, among 10: denied (cohort too small") && lines[1].contains("background"));
    assert_eq!(
        lines[2..],
        [
            "person-7, among 50: accepted (match)",
            "a stranger as person-7: denied (no match)",
            "bounds: guaranteed 0.02, modelled 0.0001",
            "newcomer: refused, as a duplicate of person-7",
        ]
    );
}

#[test]
fn wolf() {
    assert_eq!(
        run("wolf"),
        "fixed threshold: 100 of 100 owners get in, and the wolf opens 100\n\
         default rule: 100 of 100 owners get in, and the wolf opens 0\n"
    );
}

#[test]
fn scores() {
    assert_eq!(
        run("scores"),
        "an enrolled person opened 1 of 200, and now opens 1\n\
         a stranger opened 0 of 200, and now opens 0\n\
         a failed capture opened 0 of 200, and now opens 0\n\
         a wolf opened 152 of 200, and now opens 0\n"
    );
}

#[test]
fn the_readmes_code_verifies() {
    let (readme, folder) = (fs::read_to_string(project("README.md")).unwrap(), tempfile::tempdir().unwrap());
    let code = readme.split_once("```c\n").unwrap().1.split_once("```").unwrap().0;
    let source = folder.path().join("readme.c");
    fs::write(&source, format!("#include {:?}\n{code}", project("tests/c/readme_main.h"))).unwrap();
    assert_eq!(stdout(&mut c_program(source.to_str().unwrap(), folder.path())), "owner 1, stranger 0\n");
}

#[cfg(feature = "cli")]
#[test]
fn the_demo_shows_wolves_stopped_by_the_default() {
    let rows: serde_json::Value =
        serde_json::from_str(&stdout(crate::common::wolfgate().args(["demo", "--json"]))).unwrap();
    let figure = |rule: &str, key: &str| {
        rows.as_array().unwrap().iter().find(|row| row["rule"] == rule).unwrap()[key].as_f64().unwrap()
    };
    assert!(figure("fixed", "best_wolf") > 0.95 && figure("daugman", "best_wolf") > 0.35);
    assert!(figure("adaptive", "best_wolf") <= 0.005 && figure("adaptive", "impostors") <= 0.001);
    assert!(figure("adaptive", "genuine") > 0.95);
}
