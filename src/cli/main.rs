//! The `wolfgate` command. It translates and holds no logic.

mod data;
mod demo;
mod field;
mod output;
mod page;
mod share;

use std::process::ExitCode;

use clap::Parser;

use crate::output::Output;

/// Biometric verification with a threshold set for each probe.
#[derive(Parser)]
#[command(version, after_help = "Exit codes: 0 done or accepted, 1 denied or not found, 2 error.")]
struct Arguments {
    /// Print JSON in place of text
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Demo(demo::Demo),
    #[command(flatten)]
    Data(data::Command),
    #[command(flatten)]
    Field(field::Command),
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    let output = Output { json: arguments.json };
    let outcome = match arguments.command {
        Command::Demo(command) => command.run(&output).map(|()| ExitCode::SUCCESS),
        Command::Data(command) => command.run(&output),
        Command::Field(command) => command.run(&output),
    };
    outcome.unwrap_or_else(|error| output.error(&error))
}
