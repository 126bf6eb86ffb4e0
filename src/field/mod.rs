//! Attempt logs, and the report that an operator reads from them.
//!
//! Logs and CSV files stream into a ledger, which keeps sums for each user and device. The report is made from that.

mod attempt;
mod csv;
mod ledger;
mod log;
mod options;
pub mod report;

use std::{fs, path::Path};

use self::ledger::Ledger;
pub use self::{
    attempt::{Attempt, MAX_NAME_BYTES, Outcome, Presenter},
    csv::{DateOrder, export_attempts, export_people, parse_time},
    log::Log,
    options::Options,
    report::Report,
};
use crate::{Error, Result, fail};

/// Reports on logs and CSV files together. An attempt that is in several logs counts once, and so does
/// a file that is named twice.
pub fn report_files(paths: &[impl AsRef<Path>], options: &Options) -> Result<Report> {
    if paths.is_empty() {
        fail!(BadArgument, "no file was given");
    }
    let mut ledger = Ledger::new(options)?;
    let (mut files_read, mut attempts_read) = (Vec::new(), log::Seen::default());
    for path in paths.iter().map(AsRef::as_ref) {
        let is_regular = fs::metadata(path).map_err(Error::in_file(path))?.is_file();
        if is_regular {
            let identity = fs::canonicalize(path).map_err(Error::in_file(path))?;
            if files_read.contains(&identity) {
                continue;
            }
            files_read.push(identity);
        }
        ledger.start_file();
        match if is_regular { Log::open_if_sqlite(path)? } else { None } {
            Some(log) => log.read((paths.len() > 1).then_some(&mut attempts_read), |attempt| ledger.add(attempt))?,
            None => csv::read(path, options, &mut ledger)?,
        }
    }
    Report::new(ledger, options)
}

impl Log {
    /// Reports on this log. Others can go on recording meanwhile.
    pub fn report(&self, options: &Options) -> Result<Report> {
        let mut ledger = Ledger::new(options)?;
        self.read(None, |attempt| ledger.add(attempt))?;
        Report::new(ledger, options)
    }
}
