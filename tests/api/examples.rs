//! The header and the C examples, against the real shared library.

use std::{fs, process::Command};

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
    assert_eq!(lines[0], format!("kernel: {kernel}"));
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
