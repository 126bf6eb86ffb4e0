//! identify and duplicates.

use std::{path::PathBuf, process::ExitCode};

use serde_json::json;
use wolfgate::{Database, Identification, Reason, Result, Search, TemplateBuf};

use super::{files::Files, progress, words};
use crate::output::{Output, table, verdict};

#[derive(clap::Args)]
struct SearchOptions {
    /// The modelled chance that a search for someone who is not enrolled matches anyone
    #[arg(long, default_value_t = Search::default().bound, value_parser = crate::share::parse_share)]
    bound: f64,
    /// The threads to use; results do not depend on it
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
}

impl SearchOptions {
    fn search(&self) -> Search {
        Search { bound: self.bound, threads: self.threads, ..Search::default() }
    }
}

/// Search everyone for each probe
#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 every probe was identified, 1 some were not, 2 error.

Examples:
  wolfgate identify site.db probe.json
  wolfgate identify site.db applicants.jsonl --threads 4 --json")]
pub struct Identify {
    database: PathBuf,
    /// Files or folders of templates
    #[arg(required = true)]
    probes: Vec<PathBuf>,
    /// The nearest subjects to list
    #[arg(long, value_name = "N", default_value_t = 5)]
    candidates: usize,
    #[command(flatten)]
    search: SearchOptions,
    #[command(flatten)]
    files: Files,
}

#[derive(serde::Serialize)]
struct Answer {
    probe: String,
    #[serde(flatten)]
    found: Identification,
}

impl Identify {
    pub fn run(self, output: &Output) -> Result<ExitCode> {
        /// The probes held at once.
        const BATCH: usize = 256;
        let database = Database::open(&self.database, true)?;
        let (geometry, search) = (database.geometry(), Search { candidates: self.candidates, ..self.search.search() });
        let (mut waiting, mut answers) = (Vec::new(), Vec::new());
        let mut answer = |waiting: &mut Vec<(String, TemplateBuf)>| -> Result<()> {
            let found =
                database.identify(&search, &waiting.iter().map(|(_, probe)| probe.view()).collect::<Vec<_>>())?;
            answers.extend(waiting.drain(..).zip(found).map(|((probe, _), found)| Answer { probe, found }));
            Ok(())
        };
        for path in &self.probes {
            self.files.source(path).in_geometry(geometry)?.read(&mut progress("Searching"), &mut |record| {
                let all_masked = || TemplateBuf::from_fn(geometry, |_| None);
                waiting.push((record.id, record.capture.map_or_else(all_masked, |capture| capture.template)));
                if waiting.len() == BATCH { answer(&mut waiting) } else { Ok(()) }
            })?;
        }
        answer(&mut waiting)?;
        output.print(&answers, || answers.iter().map(describe).collect::<Vec<_>>().join("\n"))?;
        Ok(verdict(answers.iter().all(|answer| answer.found.accepted)))
    }
}

fn describe(Answer { probe, found }: &Answer) -> String {
    let outcome = match found.reason {
        Reason::Match => format!("identified as {:?}", found.candidates[0].subject),
        Reason::Ambiguous => "several subjects match".into(),
        reason => words::reason(reason).into(),
    };
    let row = |candidate: &wolfgate::Candidate| {
        let verdict = if candidate.matched { "match" } else { "" };
        vec![format!("  {}", candidate.subject.escape_debug()), format!("{:.6}", candidate.distance), verdict.into()]
    };
    let (searched, bound) = (words::count(found.searched, "subject"), words::percent(found.modelled_bound));
    let candidates = table(&found.candidates.iter().map(row).collect::<Vec<_>>());
    format!("{probe:?}: {outcome} ({searched} searched; modelled bound {bound})\n{candidates}")
}

/// Find subjects who are enrolled twice
#[derive(clap::Args)]
#[command(after_help = "The time grows as the square of the number of subjects.

Example:
  wolfgate duplicates site.db --threads 4")]
pub struct Duplicates {
    database: PathBuf,
    #[command(flatten)]
    search: SearchOptions,
}

impl Duplicates {
    pub fn run(self, output: &Output) -> Result<()> {
        let (database, bar) = (Database::open(&self.database, true)?, progress("Searching"));
        let pairs = database.find_duplicates(&self.search.search(), bar)?;
        output.print(&json!({"duplicates": pairs}), || {
            let row = |pair: &wolfgate::Duplicate| {
                vec![
                    pair.first.escape_debug().to_string(),
                    pair.second.escape_debug().to_string(),
                    format!("{:.6}", pair.distance),
                ]
            };
            format!(
                "Found {} of matching subjects.\n{}",
                words::count(pairs.len(), "pair"),
                table(&pairs.iter().map(row).collect::<Vec<_>>())
            )
        })
    }
}
