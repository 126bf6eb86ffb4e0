//! What the command prints, and how it exits.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use wolfgate::{Error, Result};

pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints a result: `value` under `--json`, and otherwise `text`.
    pub fn print(&self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let text = if self.json { serde_json::to_string_pretty(value).map_err(io::Error::from)? } else { text() };
        match writeln!(io::stdout(), "{}", printable(text.trim_end())) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
            _ => Ok(()),
        }
    }

    pub fn error(&self, error: &Error) -> ExitCode {
        eprintln!("wolfgate: {}", printable(&error.to_string()));
        if self.json {
            let _ = self.print(&serde_json::json!({"error": error.kind(), "message": error.to_string()}), String::new);
        }
        ExitCode::from(2)
    }
}

/// The exit code for a decision.
pub fn verdict(accepted: bool) -> ExitCode {
    ExitCode::from(u8::from(!accepted))
}

/// A bar on standard error, drawn only on a terminal and cleared when dropped.
pub fn progress(task: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% {eta}").expect("the template is constant");
    ProgressBar::new(1).with_style(style).with_message(task).with_finish(ProgressFinish::AndClear)
}

/// Lines up rows under the first, with the first column to the left and the others to the right.
pub fn table(rows: &[Vec<String>]) -> String {
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match column {
            0 => format!("{cell:<width$}"),
            _ => format!("  {cell:>width$}"),
        });
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}

/// Users' text must not drive the terminal. The escapes are valid inside a JSON string too.
fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            _ if letter == '\n' || !letter.is_control() => shown.push(letter),
            _ => shown += &format!("\\u{:04x}", u32::from(letter)),
        }
    }
    shown
}
