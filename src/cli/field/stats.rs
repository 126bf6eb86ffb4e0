//! `wolfgate stats`.

use std::path::PathBuf;

use clap::ValueEnum;
use wolfgate::{
    Result,
    field::{DateOrder, Options, export_people, parse_time, report_files},
    stats::{FitMethod, IntervalMethod},
};

use super::page;
use crate::output::Output;

#[derive(clap::Args)]
#[command(after_help = "\
A CSV of counts has the columns subject,failures,attempts.
A CSV of attempts has subject,visit,device,time,result,kind: result and any of the first four.
  result: accepted, rejected, not acquired, enrolled or not enrolled
  kind:   genuine, impostor or unknown

Examples:
  wolfgate stats counts.csv --claimed-frr 0.1%
  wolfgate stats door-1.log door-2.log --since 2026-03-01 --html march.html")]
pub struct Arguments {
    /// Logs and CSV files, taken together
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Also write a page with the verdict and plots
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    /// Also write every user's rate to a new CSV file, and list them all in the JSON
    #[arg(long, value_name = "FILE")]
    users: Option<PathBuf>,
    /// Judge the vendor's false rejection rate, such as 0.1%
    #[arg(long, value_name = "RATE", value_parser = crate::share::parse_share)]
    claimed_frr: Option<f64>,
    /// Judge the vendor's false acceptance rate
    #[arg(long, value_name = "RATE", value_parser = crate::share::parse_share)]
    claimed_far: Option<f64>,
    /// Count from this date or time (UTC, unless it has an offset)
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Count up to this date or time, but not including it
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
    /// Give the share of people who fail this many tries in a row
    #[arg(long, default_value_t = Options::default().tries)]
    tries: u32,
    /// Flag the users shown to fail more often than this, in place of those who stand out
    #[arg(long, value_name = "RATE", value_parser = crate::share::parse_share)]
    tolerable_rate: Option<f64>,
    /// The chance allowed of flagging any user, or any device, by mistake
    #[arg(long, value_name = "RATE", value_parser = crate::share::parse_share, default_value_t = Options::default().false_alarm)]
    false_alarm: f64,
    /// The confidence of every interval
    #[arg(long, value_name = "RATE", value_parser = crate::share::parse_share, default_value_t = Options::default().confidence)]
    confidence: f64,
    /// How intervals are made
    #[arg(long, value_enum, default_value_t = Interval::Default)]
    interval: Interval,
    /// How the main rate is fitted; all but the first need equal attempts
    #[arg(long, value_enum, default_value_t = Method::MaximumLikelihood)]
    method: Method,
    /// Also fit each user's visits, or rows of counts, as clusters
    #[arg(long)]
    rounds: bool,
    /// How to read 01/02/2026, where no other date in the file settles it
    #[arg(long, value_enum)]
    date_order: Option<Order>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Interval {
    /// Covers with few users, and whether or not they stop at a success
    Default,
    /// Tighter, and sound from about 30 users
    Profile,
    /// Needs no model, but attempts must be fixed in advance
    ExtraUser,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    MaximumLikelihood,
    TwoMoments,
    MeanAndZeros,
    MeanAndOnesToZeros,
}

#[derive(Clone, Copy, ValueEnum)]
enum Order {
    DayFirst,
    MonthFirst,
}

impl Arguments {
    pub fn run(self, output: &Output) -> Result<()> {
        let report = report_files(&self.files, &self.options()?)?;
        if let Some(path) = &self.html {
            page::write(path, &report, &self.files)?;
        }
        if let Some(path) = &self.users {
            export_people(&report.people, path)?;
        }
        output.print(&report, || report.to_string())
    }

    fn options(&self) -> Result<Options> {
        let date_order = self.date_order.map(|order| match order {
            Order::DayFirst => DateOrder::DayFirst,
            Order::MonthFirst => DateOrder::MonthFirst,
        });
        let time = |text: &Option<String>| text.as_deref().map(|text| parse_time(text, date_order)).transpose();
        Ok(Options {
            confidence: self.confidence,
            interval: match self.interval {
                Interval::Default => IntervalMethod::Default,
                Interval::Profile => IntervalMethod::Profile,
                Interval::ExtraUser => IntervalMethod::ExtraUser,
            },
            fit: match self.method {
                Method::MaximumLikelihood => FitMethod::MaximumLikelihood,
                Method::TwoMoments => FitMethod::TwoMoments,
                Method::MeanAndZeros => FitMethod::MeanAndZeros,
                Method::MeanAndOnesToZeros => FitMethod::MeanAndOnesToZeros,
            },
            claimed_frr: self.claimed_frr,
            claimed_far: self.claimed_far,
            false_alarm: self.false_alarm,
            tolerable_rate: self.tolerable_rate,
            tries: self.tries,
            since: time(&self.since)?,
            until: time(&self.until)?,
            rounds: self.rounds,
            every_user: self.users.is_some(),
            date_order,
        })
    }
}
