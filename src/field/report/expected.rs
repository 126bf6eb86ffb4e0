//! Observed counts beside those that each fit expects.

use std::collections::BTreeMap;

use super::{Estimate, Report};
use crate::{
    Result,
    stats::{Population, Sample},
};

const MOST_BINS: u64 = 24;

/// The numbers to draw.
#[derive(Clone, Debug)]
pub enum Comparison {
    /// Clusters by their number of failures.
    Failures(Vec<Bin>),
    /// The share of visits whose first so many tries all failed. Where visits stop at a success, the
    /// number of attempts depends on the failures, so the other comparison would not be fair.
    Streaks(Vec<Bin>),
}

/// One range of counts.
#[derive(Clone, Copy, Debug)]
pub struct Bin {
    /// The least count in it.
    pub first: u64,
    /// The greatest.
    pub last: u64,
    /// In the data.
    pub observed: f64,
    /// By the fit.
    pub beta_binomial: f64,
    /// If everyone had the same rate.
    pub binomial: f64,
}

impl Report {
    /// How well the main fit matches the data. `None` if there are no attempts.
    pub fn comparison(&self) -> Result<Option<Comparison>> {
        let Some(estimate) = self.main.as_ref().map(|main| &main.estimate) else { return Ok(None) };
        let single_visits = Some(&estimate.sample).filter(|users| users.stops_at_success());
        Ok(Some(match self.stopping_visits.as_ref().or(single_visits) {
            Some(visits) => Comparison::Streaks(estimate.streaks(visits)),
            None => Comparison::Failures(estimate.failure_bins()?),
        }))
    }
}

impl Estimate {
    fn populations(&self) -> [Population; 2] {
        [self.fit.population(), Population::Alike(self.counts.rate())]
    }

    fn streaks(&self, visits: &Sample) -> Vec<Bin> {
        let longest = visits.rows().map(|(counts, _)| counts.failures).max().unwrap_or(0);
        let bin = |tries: u64| {
            let [beta_binomial, binomial] = self.populations().map(|population| population.fail_in_a_row(tries as u32));
            let observed = visits.mean(|counts| f64::from(counts.failures >= tries));
            Bin { first: tries, last: tries, observed, beta_binomial, binomial }
        };
        (1..=longest.min(MOST_BINS)).map(bin).collect()
    }

    /// Clusters by their number of failures.
    pub fn failure_bins(&self) -> Result<Vec<Bin>> {
        let mut users_by_attempts = BTreeMap::<u64, f64>::new();
        let (mut most_failures, mut most_attempts, equal) = (0, 0, self.sample.equal_attempts());
        for (counts, users) in self.sample.rows() {
            // Two significant digits are enough for a picture, and bound the work.
            let unit = 10u64.pow(counts.attempts.ilog10().saturating_sub(1));
            let drawn = equal.unwrap_or((counts.attempts + unit / 2) / unit * unit);
            *users_by_attempts.entry(drawn).or_default() += users as f64;
            (most_failures, most_attempts) = (most_failures.max(counts.failures), most_attempts.max(counts.attempts));
        }
        let end = (most_failures + most_failures / 4 + 2).min(most_attempts) + 1;
        let width = end.div_ceil(MOST_BINS);
        let mut below = [0.0; 2];
        let bin = |index: u64| {
            let (first, last) = (index * width, (index + 1) * width - 1);
            let mut through = [0.0; 2];
            for (sum, population) in through.iter_mut().zip(self.populations()) {
                for (&attempts, users) in &users_by_attempts {
                    *sum += users * population.over(attempts)?.tails(last).lower;
                }
            }
            let before = std::mem::replace(&mut below, through);
            let inside = self.sample.rows().filter(|(counts, _)| (first..=last).contains(&counts.failures));
            let observed = inside.map(|(_, users)| users as f64).sum();
            Ok(Bin { first, last, observed, beta_binomial: through[0] - before[0], binomial: through[1] - before[1] })
        };
        (0..end.div_ceil(width)).map(bin).collect()
    }
}
