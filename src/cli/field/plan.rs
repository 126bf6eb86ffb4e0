//! `wolfgate plan`.

use wolfgate::{
    Result,
    field::{Options, report::percent},
    stats::Goal,
};

use crate::output::Output;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  wolfgate plan --rate 18% --rho 0.2 --margin 3% --attempts 10")]
pub struct Arguments {
    /// The error rate that you expect
    #[arg(long, value_parser = crate::share::parse_share)]
    rate: f64,
    /// The correlation that you expect between one user's attempts; `stats` measures it
    #[arg(long, value_parser = crate::share::parse_share)]
    rho: f64,
    /// Half the width of the interval that you want: 3% for three points each way
    #[arg(long, value_parser = crate::share::parse_share)]
    margin: f64,
    /// The attempts that each user will make
    #[arg(long)]
    attempts: u64,
    /// The confidence of the interval
    #[arg(long, value_parser = crate::share::parse_share, default_value_t = Options::default().confidence)]
    confidence: f64,
}

impl Arguments {
    pub fn run(self, output: &Output) -> Result<()> {
        let Self { rate, rho, margin, attempts, confidence } = self;
        let plan = Goal { rate, rho, margin, attempts_each: attempts, confidence }.plan()?;
        output.print(&plan, || {
            format!(
                "Test {} users with {attempts} attempts each ({} in all) for a {} interval of {} plus or minus {}.\n\
                 The normal approximation would ask for {} users. The design effect is {:.2}.\n\
                 Doddington's rule of 30 needs {} users.",
                plan.users,
                plan.attempts,
                percent(confidence),
                percent(rate),
                percent(margin),
                plan.users_normal,
                plan.design_effect,
                plan.users_rule_of_30,
            )
        })
    }
}
