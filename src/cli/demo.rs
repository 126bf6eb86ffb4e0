//! Genuine users, impostors and wolves under each rule, on a synthetic population.

use std::ops::ControlFlow;

use serde::Serialize;
use wolfgate::{
    Database, Enrolment, Mode, Result, Rule,
    audit::Audit,
    evaluate::{FixedRule, Options, Population},
    synthetic,
};

use crate::output::{self, Output};

const EYES: u64 = 400;
const CAPTURES: u64 = 3;
const RATE: f64 = 0.001;

/// Show what a wolf does to each rule, on synthetic eyes
#[derive(clap::Args)]
#[command(after_help = "Example:\n  wolfgate demo --seed 7")]
pub struct Demo {
    /// The same seed gives the same eyes
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// Shares of claims that one rule accepted.
#[derive(Serialize)]
struct Row {
    rule: Rule,
    genuine: f64,
    impostors: f64,
    best_wolf: f64,
}

impl Demo {
    pub fn run(self, output: &Output) -> Result<()> {
        let quiet = &mut |_, _| ControlFlow::Continue(());
        let population = Population::of(&self.enrol()?, quiet)?;
        // Like many in the field, this fixed threshold has no floor on valid bits.
        let fixed = FixedRule { floor: Some(1), ..FixedRule::default() };
        let evaluation = population.evaluate(&Options { rates: vec![RATE], fixed, ..Options::default() }, quiet)?;
        let audit = Audit { rate: RATE, steps: 0, seed: self.seed, ..Audit::default() }.run(&population, quiet)?;

        let unfloored = audit.rules.iter().filter(|attacked| attacked.floor.is_none());
        let rows = evaluation.rules.iter().zip(unfloored).map(|(tested, attacked)| {
            let measures = &tested.outcomes[0].measures;
            let (genuine, impostors) = (1.0 - measures.frr.rate, measures.far.rate);
            Row { rule: tested.rule, genuine, impostors, best_wolf: attacked.best.ar_w }
        });
        let rows: Vec<Row> = rows.collect();
        output.print(&rows, || describe(&rows, audit.wolves, audit.subjects_attacked))
    }

    fn enrol(&self) -> Result<Database> {
        let (eyes, database) = (synthetic::Population::new(self.seed), Database::create(None, synthetic::GEOMETRY)?);
        database.write(|batch| {
            (0..EYES).flat_map(|eye| (0..CAPTURES).map(move |capture| (eye, capture))).try_for_each(|(eye, capture)| {
                let mode = if capture == 0 { Mode::New } else { Mode::Add };
                let enrolment = Enrolment { mode, ..Enrolment::UNCHECKED };
                batch.enrol(&eye.to_string(), eyes.capture(eye, capture).view(), enrolment)
            })
        })?;
        Ok(database)
    }
}

fn describe(rows: &[Row], wolves: usize, attacked: usize) -> String {
    let line = |row: &Row| {
        let name = match row.rule {
            Rule::Fixed => "One fixed threshold",
            Rule::Daugman => "Daugman's normalised threshold",
            Rule::Gaussian => "Per probe, Gaussian",
            Rule::Empirical => "Per probe, empirical *",
            Rule::Adaptive => "Per probe, adaptive (default)",
        };
        let shares = [(row.genuine, 1), (row.impostors, 2), (row.best_wolf, 1)];
        [name.into()].into_iter().chain(shares.map(|(share, places)| format!("{:.places$}%", 100.0 * share))).collect()
    };
    let heading = ["Rule", "Owners let in", "Impostors let in", "Opened by one wolf"].map(String::from).into();
    let table = output::table(&[heading].into_iter().chain(rows.iter().rev().map(line)).collect::<Vec<_>>());
    format!(
        "{EYES} synthetic eyes. Every rule is set to let in at most {}% of impostors.\n\
         A wolf is one input that is made to resemble many people. The last column is the share of\n\
         {attacked} accounts that the best of {wolves} wolves opened, each built from other people's eyes.\n\n\
         {table}\n\
         * This rule denies everyone until there are over {} subjects.\n\n\
         Under the default rule no input, however it is made, opens more than one of these accounts.\n\
         To see this on your own data, run `wolfgate evaluate` and `wolfgate audit`.",
        100.0 * RATE,
        1.0 / RATE,
    )
}
