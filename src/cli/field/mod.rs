//! Subcommands.

use std::process::ExitCode;

use wolfgate::Result;

use crate::output::Output;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _output: &Output) -> Result<ExitCode> {
        match self {}
    }
}
