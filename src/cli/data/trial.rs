//! What evaluate and audit share.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
};

use wolfgate::{
    Database, Result,
    evaluate::{FixedRule, Population},
};

use super::progress;

#[derive(clap::Args)]
pub struct TrialOptions {
    /// Test your own fixed threshold (a raw distance, or a score) in place of a tuned one
    #[arg(long, allow_negative_numbers = true)]
    threshold: Option<f64>,
    /// The least bits that the fixed rule needs valid in both templates [default: a tenth of them]
    #[arg(long, value_name = "BITS")]
    floor: Option<u32>,
    /// Also write a self-contained page, with plots
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

impl TrialOptions {
    pub fn fixed(&self) -> FixedRule {
        FixedRule { threshold: self.threshold, floor: self.floor }
    }
}

/// The subjects of the file, if it is a database.
pub fn enrolled(path: &Path) -> Result<Option<Population>> {
    let mut start = [0; 16];
    let is_database = path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == *b"SQLite format 3\0";
    is_database.then(|| Population::of(&Database::open(path, true)?, &mut progress("Reading"))).transpose()
}

/// A page's title. It names the file, but not the folders of the machine that made it.
pub fn title(kind: &str, path: &Path) -> String {
    format!("{kind} of {}", path.file_name().unwrap_or(path.as_os_str()).display())
}
