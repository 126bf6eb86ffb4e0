//! `wolfgate log`.

use std::{path::PathBuf, process::ExitCode};

use serde_json::json;
use wolfgate::{
    Result,
    field::{Log, export_attempts},
};

use crate::output::{Output, verdict};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add other logs' attempts to one log, each attempt once
    #[command(after_help = "Example:\n  wolfgate log merge door-1.log door-2.log --into site.log")]
    Merge {
        /// The logs to read
        #[arg(required = true, value_name = "LOG")]
        logs: Vec<PathBuf>,
        /// The log to add to; it is created if need be
        #[arg(long, value_name = "LOG")]
        into: PathBuf,
    },
    /// Write a log's attempts to a new CSV file
    #[command(after_help = "Example:\n  wolfgate log export site.log attempts.csv")]
    Export { log: PathBuf, csv: PathBuf },
    /// Erase a subject's attempts from a log; exits with 1 if there were none
    #[command(
        after_help = "Erase the subject from each kiosk's log too.\n\nExample:\n  wolfgate log erase site.log id-0042"
    )]
    Erase { log: PathBuf, subject: String },
}

impl Command {
    pub fn run(self, output: &Output) -> Result<ExitCode> {
        let tell = |what: &str, attempts: u64| {
            output.print(&json!({what: attempts}), || format!("Attempts {what}: {attempts}"))
        };
        match self {
            Self::Merge { logs, into } => {
                // A mistyped name is caught before anything is made or changed.
                logs.iter().try_for_each(|path| Log::open_read_only(path).map(drop))?;
                let into = Log::open_or_create(&into)?;
                tell("added", logs.iter().map(|path| into.merge(path)).sum::<Result<_>>()?)?;
            }
            Self::Export { log, csv } => tell("written", export_attempts(&Log::open_read_only(&log)?, &csv)?)?,
            Self::Erase { log, subject } => {
                let erased = Log::open(&log)?.erase(&subject)?;
                return tell("erased", erased).map(|()| verdict(erased > 0));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
