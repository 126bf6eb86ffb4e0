//! evaluate.

mod plots;
mod report;

use std::path::PathBuf;

use clap::ValueEnum;
use wolfgate::{
    Order, Result,
    evaluate::{self, Options},
};

use self::report::blocks;
use super::{
    document::show,
    files::Files,
    progress,
    trial::{self, TrialOptions},
};
use crate::output::Output;

/// Compare the five rules on your own labelled templates or scores
#[derive(clap::Args)]
#[command(after_help = "Scores are a square matrix whose diagonal is genuine, a matrix with ids above and beside it,
or rows of probe, reference, score.

Examples:
  wolfgate evaluate templates.npz --html evaluation.html
  wolfgate evaluate captures/ --ids folder
  wolfgate evaluate scores.csv --rate 0.001 --threshold 40")]
pub struct Evaluate {
    /// A file or folder of templates, a database, or a table of scores
    data: PathBuf,
    /// The false match rates to ask each rule for
    #[arg(long = "rate", visible_alias = "delta", value_name = "RATE", value_delimiter = ',')]
    #[arg(default_values_t = Options::default().rates, value_parser = crate::share::parse_share)]
    rates: Vec<f64>,
    #[command(flatten)]
    trial: TrialOptions,
    /// Which scores are closer [default: as the labels show]
    #[arg(long)]
    order: Option<OrderName>,
    /// Scores outside this range are failures [default: -1 is, or any negative distance]
    #[arg(long, num_args = 2, value_names = ["LEAST", "MOST"])]
    #[arg(allow_negative_numbers = true, action = clap::ArgAction::Set)]
    score_range: Option<Vec<f64>>,
    /// Judge the default rule as it runs on scores when it is given no profiles
    #[arg(long)]
    no_profiles: bool,
    #[command(flatten)]
    files: Files,
}

#[derive(Clone, Copy, ValueEnum)]
enum OrderName {
    Higher,
    Lower,
}

impl Evaluate {
    pub fn run(self, output: &Output) -> Result<()> {
        let options = Options {
            rates: self.rates,
            fixed: self.trial.fixed(),
            order: self.order.map(|name| [Order::HigherIsCloser, Order::LowerIsCloser][name as usize]),
            score_range: self.score_range.map(|ends| (ends[0], ends[1])),
            profiles: !self.no_profiles,
        };
        let report = match trial::enrolled(&self.data)? {
            Some(population) => population.evaluate(&options, &mut progress("Evaluating")),
            None => evaluate::evaluate(self.files.source(&self.data), &options, &mut progress("Evaluating")),
        }?;
        let title = trial::title("Evaluation", &self.data);
        show(output, &report, &title, &blocks(&report, &options), self.trial.html.as_deref())
    }
}
