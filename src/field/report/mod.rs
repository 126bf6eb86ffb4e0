//! The answers to an operator's questions.

mod devices;
mod expected;
mod measure;
mod people;
mod verdict;

use std::{collections::BTreeMap, fmt};

use serde::Serialize;

pub use self::{
    devices::{Alarm, Device},
    expected::{Bin, Comparison},
    measure::{Estimate, Measure},
    people::{OwnRounds, Person, Rounds},
    verdict::{percent, percent_range},
};
use super::{Options, ledger::Ledger};
use crate::{
    Result,
    stats::{FitMethod, Goal, Interval, IntervalMethod, Plan, Sample},
};

/// A report. `Display` gives its verdict, and its JSON has the same fields.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// `None` if there are no attempts.
    #[serde(flatten)]
    pub main: Option<MainRate>,
    /// Of every interval.
    pub confidence: f64,
    /// How the intervals were made.
    pub interval_method: IntervalMethod,
    /// The chance allowed of flagging any user by mistake, and likewise any device.
    pub false_alarm: f64,
    /// The report in plain sentences.
    pub verdict: Vec<String>,
    /// Each kind of failure; `None` where nothing was logged that could have been one.
    pub measures: BTreeMap<Measure, Option<Estimate>>,
    /// The vendor's rates that were given.
    pub claims: Vec<Claim>,
    /// The flagged users and the poorest, or everyone if that was asked.
    pub people: Vec<Person>,
    /// The flagged devices, then the others from the poorest.
    pub devices: Vec<Device>,
    /// How many comparisons of devices share the false-alarm rate.
    pub device_comparisons: u64,
    /// If they were asked for.
    pub rounds: Option<Rounds>,
    /// Each visit's counts of the main kind, if visits stop at a success.
    #[serde(skip)]
    stopping_visits: Option<Sample>,
}

/// The rate that the report leads with.
#[derive(Clone, Debug, Serialize)]
pub struct MainRate {
    /// Which kind of failure it is.
    pub measure: Measure,
    /// For each attempt.
    #[serde(flatten)]
    pub estimate: Estimate,
    /// Tighter than the default, and sound from about 30 users.
    pub profile_interval: Interval,
    /// What taking attempts as independent would give. For comparison only.
    pub naive_interval: Interval,
    /// For one try, two tries and so on. Empty if rho is unknown.
    pub in_a_row: Vec<InARow>,
    /// A test like this one that would give the rate to within 30% of itself.
    pub plan: Option<Plan>,
}

/// The share of people who fail some tries in a row.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct InARow {
    /// How many.
    pub tries: u32,
    /// By the fit.
    pub share: f64,
    /// If everyone had the mean rate.
    pub share_if_alike: f64,
}

/// A vendor's rate against the data.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Claim {
    /// What it is a rate of.
    pub measure: Measure,
    /// The vendor says that the rate is at most this.
    pub claimed: f64,
    /// What the interval says of that.
    pub finding: Finding,
}

/// Where a claimed rate lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Finding {
    /// Below the interval.
    Refuted,
    /// Inside it.
    Undecided,
    /// Above it.
    Confirmed,
    /// There are no attempts of its kind.
    Untested,
}

impl Report {
    pub(super) fn new(mut ledger: Ledger, options: &Options) -> Result<Self> {
        ledger.finish()?;
        let (mut measures, mut main) = (BTreeMap::new(), None);
        for measure in Measure::ALL {
            let method = if main.is_none() { options.fit } else { FitMethod::MaximumLikelihood };
            let estimate = measure.estimate(&ledger, method, options)?;
            if let (None, Some(estimate)) = (&main, &estimate) {
                main = Some(MainRate::new(measure, estimate.clone(), options)?);
            }
            measures.insert(measure, estimate);
        }
        let measure = main.as_ref().map_or(Measure::FalseRejection, |main| main.measure);
        let rejections = if measure.customer().is_some() { measure } else { Measure::FalseRejection };
        let claims = [(rejections, options.claimed_frr), (Measure::FalseAcceptance, options.claimed_far)]
            .into_iter()
            .filter_map(|(measure, claimed)| Some(Claim::new(measure, claimed?, measures[&measure].as_ref())))
            .collect();
        let (devices, device_comparisons) = devices::assess(&ledger, rejections, options)?;
        let total = main.as_ref().map(|main| main.estimate.counts).unwrap_or_default();
        let mut report = Self {
            main,
            confidence: options.confidence,
            interval_method: options.interval,
            false_alarm: options.false_alarm,
            verdict: Vec::new(),
            measures,
            claims,
            people: people::assess(&ledger, rejections, &devices, options)?,
            devices,
            device_comparisons,
            rounds: measure.presenter().map_or(Ok(None), |presenter| people::rounds(&ledger, presenter, options))?,
            stopping_visits: measure.stopping_visits(&ledger, total)?,
        };
        report.verdict = verdict::sentences(&report, &ledger.gaps, options);
        Ok(report)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.verdict.iter().try_for_each(|sentence| writeln!(out, "{sentence}"))
    }
}

impl MainRate {
    /// The relative margin that Doddington's rule is named for.
    const PLANNED_MARGIN: f64 = 0.3;

    fn new(measure: Measure, estimate: Estimate, options: &Options) -> Result<Self> {
        let fit = estimate.fit;
        let in_a_row = (1..=options.tries).filter(|_| !fit.rho.is_nan()).map(|tries| InARow {
            tries,
            share: fit.population().fail_in_a_row(tries),
            share_if_alike: fit.mu.powf(tries.into()),
        });
        let goal = Goal {
            rate: fit.mu,
            rho: if fit.rho.is_nan() { 1.0 } else { fit.rho },
            margin: Self::PLANNED_MARGIN * fit.mu,
            attempts_each: (estimate.counts.attempts as f64 / estimate.users as f64).round() as u64,
            confidence: options.confidence,
        };
        Ok(Self {
            measure,
            profile_interval: estimate.other_interval(IntervalMethod::Profile, options)?,
            naive_interval: estimate.other_interval(IntervalMethod::Naive, options)?,
            in_a_row: in_a_row.collect(),
            plan: goal.plan().ok(),
            estimate,
        })
    }
}

impl Claim {
    fn new(measure: Measure, claimed: f64, estimate: Option<&Estimate>) -> Self {
        let finding = match estimate.map(|estimate| estimate.interval) {
            None => Finding::Untested,
            Some(interval) if claimed < interval.low => Finding::Refuted,
            Some(interval) if claimed < interval.high => Finding::Undecided,
            Some(_) => Finding::Confirmed,
        };
        Self { measure, claimed, finding }
    }
}
