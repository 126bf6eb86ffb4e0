//! The subcommands for databases, other tools' files, evaluations and audits.

mod audit;
mod care;
mod document;
mod evaluate;
mod files;
mod guard;
mod manage;
mod masek;
mod npz;
mod search;
mod transfer;
mod trial;
mod verify;
mod words;

use std::{ops::ControlFlow, process::ExitCode};

use wolfgate::Result;

use crate::output::{self, Output};

#[derive(clap::Subcommand)]
pub enum Command {
    Create(manage::Create),
    Import(transfer::Import),
    Export(transfer::Export),
    Info(manage::Info),
    #[command(visible_alias = "enroll")]
    Enrol(manage::Enrol),
    Remove(manage::Remove),
    Verify(verify::Verify),
    Threshold(verify::Threshold),
    Identify(search::Identify),
    Duplicates(search::Duplicates),
    Evaluate(evaluate::Evaluate),
    Audit(audit::Audit),
    Check(care::Check),
    Backup(care::Backup),
    Salvage(care::Salvage),
}

impl Command {
    pub fn run(self, output: &Output) -> Result<ExitCode> {
        match self {
            Self::Verify(command) => return command.run(output),
            Self::Threshold(command) => return command.run(output),
            Self::Identify(command) => return command.run(output),
            Self::Create(command) => command.run(output),
            Self::Import(command) => command.run(output),
            Self::Export(command) => command.run(output),
            Self::Info(command) => command.run(output),
            Self::Enrol(command) => command.run(output),
            Self::Remove(command) => command.run(output),
            Self::Duplicates(command) => command.run(output),
            Self::Evaluate(command) => command.run(output),
            Self::Audit(command) => command.run(output),
            Self::Check(command) => command.run(output),
            Self::Backup(command) => command.run(output),
            Self::Salvage(command) => command.run(output),
        }
        .map(|()| ExitCode::SUCCESS)
    }
}

/// A progress bar, as the library's callback. It is cleared when dropped.
fn progress(task: &'static str) -> impl FnMut(u64, u64) -> ControlFlow<()> {
    let bar = output::progress(task);
    move |done, total| {
        if bar.length() != Some(total) {
            bar.set_length(total);
            bar.reset_eta();
        }
        bar.set_position(done);
        ControlFlow::Continue(())
    }
}
