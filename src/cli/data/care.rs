//! check, backup and salvage.

use std::path::PathBuf;

use wolfgate::{Checked, Database, Result};

use super::words::count;
use crate::output::Output;

fn contents(checked: Checked) -> String {
    format!("{} with {}", count(checked.subjects, "subject"), count(checked.templates, "template"))
}

/// Check every page and record of a database
#[derive(clap::Args)]
#[command(after_help = "Damage is an error that names it.

Example:
  wolfgate check site.db")]
pub struct Check {
    database: PathBuf,
}

impl Check {
    pub fn run(self, output: &Output) -> Result<()> {
        let checked = Database::check(&self.database)?;
        output.print(&checked, || format!("Sound: {}.", contents(checked)))
    }
}

/// Copy a database safely while it is in use
#[derive(clap::Args)]
#[command(after_help = "Example:
  wolfgate backup site.db monday.db")]
pub struct Backup {
    database: PathBuf,
    /// The new file, which only you will be able to read
    copy: PathBuf,
}

impl Backup {
    pub fn run(self, output: &Output) -> Result<()> {
        let checked = Database::open(&self.database, true)?.backup(&self.copy)?;
        output.print(&checked, || format!("Copied and checked {}.", contents(checked)))
    }
}

/// Rescue the sound records of a damaged database
#[derive(clap::Args)]
#[command(after_help = "Example:
  wolfgate salvage site.db rescued.db")]
pub struct Salvage {
    damaged: PathBuf,
    /// The new file, which only you will be able to read
    rescued: PathBuf,
}

impl Salvage {
    pub fn run(self, output: &Output) -> Result<()> {
        let salvaged = Database::salvage(&self.damaged, &self.rescued)?;
        output.print(&salvaged, || {
            let at_least = if salvaged.lost_is_exact { "" } else { "at least " };
            format!("Recovered {}, and lost {at_least}{}.", count(salvaged.recovered, "subject"), salvaged.lost)
        })
    }
}
