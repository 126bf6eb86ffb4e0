//! Intervals for the mean of users' rates.

use serde::{Serialize, Serializer};

use super::{
    Beta, Counts, FitMethod, Sample, check_probability,
    likelihood::Likelihood,
    special::{logistic, logit, normal_quantile, root},
};
use crate::Result;

/// A range of rates. In JSON it is two numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The lower limit.
    pub low: f64,
    /// The upper limit.
    pub high: f64,
}

impl Serialize for Interval {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.low, self.high].serialize(serializer)
    }
}

/// How an interval is made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum IntervalMethod {
    /// Covers with few users, and whether or not they stop at a success. It is `ExtraUser`, widened to hold
    /// the fitted mean if attempts are equal, and all of `Profile` if they are not.
    #[default]
    Default,
    /// As if one more user had always failed, for the upper limit, or never, for the lower. It needs
    /// no model, but each user's number of attempts must not depend on their results.
    ExtraUser,
    /// Profile likelihood: tighter, and sound from about 30 users.
    Profile,
    /// Wilson's, which takes attempts to be independent. Far too narrow: for comparison only.
    Naive,
}

/// An estimate with its interval.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Rate {
    /// The mean of users' rates.
    pub rate: f64,
    /// It counts users, not attempts.
    pub interval: Interval,
}

/// The mean rate over users and its [`IntervalMethod::ExtraUser`] interval, from each user's (failures,
/// attempts), for a test whose attempts were fixed in advance. Fails if there are no attempts.
pub fn mean_rate(users: impl IntoIterator<Item = impl Into<Counts>>, confidence: f64) -> Result<Rate> {
    let sample = Sample::new(users)?;
    Ok(Rate { interval: sample.interval(IntervalMethod::ExtraUser, confidence)?, rate: sample.mean(Counts::rate) })
}

impl Sample {
    /// A two-sided interval for the mean rate. `confidence` is such as 0.95.
    pub fn interval(&self, method: IntervalMethod, confidence: f64) -> Result<Interval> {
        check_probability("the confidence", confidence)?;
        self.check_not_empty()?;
        match method {
            IntervalMethod::Default if self.stops_at_success() => {
                self.default_interval(&self.first_tries(), confidence)
            }
            IntervalMethod::Default => self.default_interval(self, confidence),
            IntervalMethod::ExtraUser => Ok(Rates::of(self).extra_user(confidence)),
            IntervalMethod::Profile => Ok(self.profile(confidence)),
            IntervalMethod::Naive => Ok(wilson(self.total(), two_sided_z(confidence))),
        }
    }

    /// The default interval, given those of the users' attempts that stopping cannot bias: their first tries.
    ///
    /// The likelihood is right under any rule for stopping, but leans on the beta's shape and on having
    /// many users. The extra-user interval leans on neither. So the default holds both.
    pub(crate) fn default_interval(&self, unbiased: &Self, confidence: f64) -> Result<Interval> {
        let free = unbiased.interval(IntervalMethod::ExtraUser, confidence)?;
        let modelled = match self.equal_attempts() {
            Some(_) => self.fit(FitMethod::MaximumLikelihood).map(|fit| Interval { low: fit.mu, high: fit.mu })?,
            None => self.profile(confidence),
        };
        Ok(Interval { low: free.low.min(modelled.low), high: free.high.max(modelled.high) })
    }

    /// Whether each row looks like one visit that ends at its first success, allowing for a few strays.
    pub(crate) fn stops_at_success(&self) -> bool {
        self.equal_attempts().is_none() && self.mean(|counts| f64::from(counts.successes() > 1)) < 0.001
    }

    fn first_tries(&self) -> Self {
        let mut first = Self::default();
        self.rows()
            .for_each(|(counts, users)| first.insert(Counts { failures: counts.failures.min(1), attempts: 1 }, users));
        first
    }

    /// The rates at which the log-likelihood, with rho at its best, has dropped by z² / 2.
    fn profile(&self, confidence: f64) -> Interval {
        /// The log-odds beyond which a rate rounds to 1.
        const EDGE: f64 = 36.0;
        let (likelihood, z) = (Likelihood::new(self), two_sided_z(confidence));
        let fit = self.most_likely(&likelihood);
        let excess = |odds: f64| (2.0 * (fit.loglik - likelihood.peak_at(logistic(odds)).value)).max(0.0).sqrt() - z;
        let centre = logit(fit.mu).clamp(-2.0 * EDGE, EDGE);
        let limit = |edge: f64| {
            let guess = centre + edge.signum() * 1.5 * z * fit.standard_errors.mu / (fit.mu * (1.0 - fit.mu));
            let is_beyond = guess.abs() < EDGE && excess(guess) > 0.0;
            logistic(root(excess, centre, if is_beyond { guess } else { edge }))
        };
        Interval {
            low: if fit.mu == 0.0 { 0.0 } else { limit(-2.0 * EDGE) },
            high: if fit.mu == 1.0 { 1.0 } else { limit(EDGE) },
        }
    }
}

pub(super) fn two_sided_z(confidence: f64) -> f64 {
    -normal_quantile((1.0 - confidence) / 2.0)
}

/// A summary of users' own failures/attempts.
pub(super) struct Rates {
    pub users: f64,
    pub mean: f64,
    pub variance: f64,
    pub range: Interval,
}

impl Rates {
    fn of(sample: &Sample) -> Self {
        let (mean, rates) = (sample.mean(Counts::rate), sample.rows().map(|(counts, _)| counts.rate()));
        Self {
            users: sample.users() as f64,
            mean,
            variance: sample.mean(|counts| (counts.rate() - mean).powi(2)),
            range: Interval { low: rates.clone().fold(1.0, f64::min), high: rates.fold(0.0, f64::max) },
        }
    }

    /// Approximates Gaffke's bound by the beta distribution with the same range, mean and variance.
    pub fn extra_user(&self, confidence: f64) -> Interval {
        let limit = |extra: f64, p: f64| {
            let (least, most) = (self.range.low.min(extra), self.range.high.max(extra));
            if least == most {
                return extra;
            }
            let (all, gap) = (self.users + 1.0, extra - self.mean);
            let variance = self.users / all * (self.variance + gap * gap / all) / (all + 1.0);
            let (below, above) = ((self.mean - least).max(0.0) + gap / all, (most - self.mean).max(0.0) - gap / all);
            let weight = (below * above / variance - 1.0) / (most - least);
            least + (most - least) * Beta { alpha: below * weight, beta: above * weight }.quantile(p)
        };
        Interval { low: limit(0.0, (1.0 - confidence) / 2.0), high: limit(1.0, (1.0 + confidence) / 2.0) }
    }
}

fn wilson(total: Counts, z: f64) -> Interval {
    let (p, pull) = (total.rate(), z * z / total.attempts as f64);
    let far_limit = |p: f64| p + pull / 2.0 + (pull * (p * (1.0 - p) + pull / 4.0)).sqrt();
    Interval { low: p * p / far_limit(p), high: (far_limit(p) / (1.0 + pull)).min(1.0) }
}
