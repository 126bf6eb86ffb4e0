//! The subcommands for field statistics.

mod log;
mod page;
mod plan;
mod stats;

use std::process::ExitCode;

use wolfgate::Result;

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Report error rates from kiosk logs, or from CSV files of attempts or counts
    Stats(Box<stats::Arguments>),
    /// Say how many users and attempts a field test needs
    Plan(plan::Arguments),
    /// Merge, export or erase from kiosk logs
    #[command(subcommand)]
    Log(log::Command),
}

impl Command {
    pub fn run(self, output: &Output) -> Result<ExitCode> {
        match self {
            Self::Stats(arguments) => arguments.run(output).map(|()| ExitCode::SUCCESS),
            Self::Plan(arguments) => arguments.run(output).map(|()| ExitCode::SUCCESS),
            Self::Log(command) => command.run(output),
        }
    }
}
