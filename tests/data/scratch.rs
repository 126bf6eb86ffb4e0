//! A folder to run the command in.

use std::{fs, path::PathBuf};

use serde_json::Value;
use tempfile::TempDir;
use wolfgate::{Database, TemplateBuf};

use crate::common::wolfgate;

pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Runs a line of arguments, asserts the exit code, and gives all that was printed.
    #[track_caller]
    pub fn exits(&self, code: i32, line: &str) -> String {
        let output = wolfgate().args(line.split_whitespace()).current_dir(&self.0).output().unwrap();
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "wolfgate {line}\n{text}");
        text
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        self.exits(0, line)
    }

    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json"))).unwrap()
    }

    /// Asserts an error whose message holds each of these.
    #[track_caller]
    pub fn fails(&self, line: &str, causes: &[&str]) -> String {
        let message = self.exits(2, line);
        assert!(causes.iter().all(|cause| message.contains(cause)), "`{message}` lacks one of {causes:?}");
        message
    }

    /// A database's templates with their ids, in the order of the ids.
    pub fn contents(&self, name: &str) -> Vec<(String, TemplateBuf)> {
        let mut rows = Vec::new();
        let database = Database::open(&self.path(name), true).unwrap();
        let visited = database.for_each(|subject| {
            rows.extend(subject.templates.iter().map(|&template| (subject.id.to_owned(), template.into())));
            Ok(())
        });
        visited.unwrap();
        rows.sort_by(|a: &(String, _), b| a.0.cmp(&b.0));
        rows
    }
}

#[track_caller]
pub fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

/// The first entry for a rule in a report.
pub fn rule<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["rules"].as_array().unwrap().iter().find(|rule| rule["rule"] == name).unwrap()
}
