//! How rates spread over users, and the count of failures that follows.

use super::{
    Beta, Counts, Interval, MAX_ATTEMPTS, Tails,
    special::{deviance, ln_beta_rest, ln_binomial_peak},
};
use crate::{Result, fail};

/// How the rate of failure spreads over users.
#[derive(Clone, Copy, Debug)]
pub enum Population {
    /// Everyone has this rate: rho is 0, and counts are binomial.
    Alike(f64),
    /// Rates follow a beta distribution.
    Varied(Beta),
    /// This share always fails, and the others never do: rho is 1.
    AllOrNothing(f64),
}

impl Population {
    /// The population with these beta parameters, each from 1e-100 to 1e100.
    pub fn from_shape(alpha: f64, beta: f64) -> Result<Self> {
        if ![alpha, beta].iter().all(|parameter| (1e-100..=1e100).contains(parameter)) {
            fail!(BadArgument, "alpha and beta must be from 1e-100 to 1e100, not {alpha:?} and {beta:?}");
        }
        Ok(Self::Varied(Beta { alpha, beta }))
    }

    /// The population with this mean rate and correlation, each from 0 to 1.
    pub fn from_mean(mu: f64, rho: f64) -> Result<Self> {
        if !(0.0..=1.0).contains(&mu) || !(0.0..=1.0).contains(&rho) {
            fail!(BadArgument, "the rate and rho must be from 0 to 1, not {mu:?} and {rho:?}");
        }
        Ok(Self::from_spread(mu, rho / (1.0 - rho)))
    }

    /// `theta` is 1 / (alpha + beta).
    pub(super) fn from_spread(mu: f64, theta: f64) -> Self {
        match theta {
            _ if mu < 1e-100 || mu == 1.0 => Self::Alike(mu),
            ..1e-100 => Self::Alike(mu),
            f64::INFINITY => Self::AllOrNothing(mu),
            _ => Self::Varied(Beta { alpha: mu / theta, beta: (1.0 - mu) / theta }),
        }
    }

    /// The mean rate.
    pub fn mu(self) -> f64 {
        match self {
            Self::Alike(mu) | Self::AllOrNothing(mu) => mu,
            Self::Varied(Beta { alpha, beta }) => alpha / (alpha + beta),
        }
    }

    /// The correlation between two attempts of one user.
    pub fn rho(self) -> f64 {
        match self {
            Self::Alike(_) => 0.0,
            Self::Varied(Beta { alpha, beta }) => 1.0 / (1.0 + alpha + beta),
            Self::AllOrNothing(_) => 1.0,
        }
    }

    /// The distribution of failures in this many attempts by one user.
    pub fn over(self, attempts: u64) -> Result<BetaBinomial> {
        if attempts > MAX_ATTEMPTS {
            fail!(Limit, "{attempts} attempts are past the limit of {MAX_ATTEMPTS}");
        }
        Ok(BetaBinomial { population: self, attempts })
    }

    /// The share of users who fail their next `tries` attempts.
    pub fn fail_in_a_row(self, tries: u32) -> f64 {
        BetaBinomial { population: self, attempts: tries.into() }.pmf(tries.into())
    }

    /// The probability that one of these users does at least this badly.
    pub fn p_value(self, Counts { failures, attempts }: Counts) -> f64 {
        failures.checked_sub(1).map_or(1.0, |fewer| BetaBinomial { population: self, attempts }.tails(fewer).upper)
    }

    /// What is known of the rate of a user with these counts: the posterior.
    pub fn given(self, counts: Counts) -> Self {
        match self {
            Self::Varied(Beta { alpha, beta }) => {
                Self::Varied(Beta { alpha: alpha + counts.failures as f64, beta: beta + counts.successes() as f64 })
            }
            Self::AllOrNothing(_) if counts.attempts > 0 => Self::Alike(counts.rate()),
            _ => self,
        }
    }

    /// The range that holds the middle `share` of rates.
    pub fn middle(self, share: f64) -> Interval {
        let quantile = |p: f64| match self {
            Self::Alike(mu) => mu,
            Self::Varied(beta) => beta.quantile(p),
            Self::AllOrNothing(mu) => f64::from(p > 1.0 - mu),
        };
        Interval { low: quantile((1.0 - share) / 2.0), high: quantile((1.0 + share) / 2.0) }
    }
}

/// The number of failures in a fixed number of attempts by one user.
#[derive(Clone, Copy, Debug)]
pub struct BetaBinomial {
    population: Population,
    attempts: u64,
}

impl BetaBinomial {
    /// The mean count.
    pub fn mean(self) -> f64 {
        self.attempts as f64 * self.population.mu()
    }

    /// The variance of the count.
    pub fn variance(self) -> f64 {
        self.mean() * (1.0 - self.population.mu()) * super::design_effect(self.attempts as f64, self.population.rho())
    }

    /// The probability of exactly this many failures.
    pub fn pmf(self, failures: u64) -> f64 {
        let Some(successes) = self.attempts.checked_sub(failures) else { return 0.0 };
        ln_pmf(self.population, failures as f64, successes as f64).exp().min(1.0)
    }

    /// The logarithm of [`Self::pmf`], which holds values that would underflow or round to 1.
    pub fn ln_pmf(self, failures: u64) -> f64 {
        let Some(successes) = self.attempts.checked_sub(failures) else { return f64::NEG_INFINITY };
        match ln_pmf(self.population, failures as f64, successes as f64) {
            -0.01.. => {
                let fewer = failures.checked_sub(1).map_or(0.0, |fewer| self.tails(fewer).lower);
                (-fewer - self.tails(failures).upper).ln_1p()
            }
            unlikely => unlikely,
        }
    }

    /// The probabilities of at most this many failures, and of more.
    pub fn tails(self, failures: u64) -> Tails {
        let (k, n) = (failures as f64, self.attempts as f64);
        match self.population {
            _ if failures >= self.attempts => Tails { lower: 1.0, upper: 0.0 },
            Population::AllOrNothing(mu) => Tails { lower: 1.0 - mu, upper: mu },
            Population::Alike(mu) => {
                let Tails { lower, upper } = Beta { alpha: k + 1.0, beta: n - k }.tails(mu);
                Tails { lower: upper, upper: lower }
            }
            Population::Varied(beta) => {
                let sum = |first, last| Terms { beta, n }.sum(first, last).min(1.0);
                // Sum the side with fewer terms. The other needs a sum of its own only when it is tiny.
                let other = |known: f64, first, last| if known < 0.999 { 1.0 - known } else { sum(first, last) };
                if k < n / 2.0 {
                    let lower = sum(0.0, k);
                    Tails { lower, upper: other(lower, k + 1.0, n) }
                } else {
                    let upper = sum(k + 1.0, n);
                    Tails { lower: other(upper, 0.0, k), upper }
                }
            }
        }
    }
}

/// The log-probability of `k` failures and `m` successes, as a sum of small terms.
pub(super) fn ln_pmf(population: Population, k: f64, m: f64) -> f64 {
    let binomial = |p: f64, q: f64| ln_binomial_peak(k, m) - deviance(k, (k + m) * p) - deviance(m, (k + m) * q);
    match population {
        Population::Alike(mu) => binomial(mu, 1.0 - mu),
        Population::AllOrNothing(mu) => (f64::from(m == 0.0) * mu + f64::from(k == 0.0) * (1.0 - mu)).ln(),
        // Bayes's rule at the posterior mean: likelihood times prior over posterior.
        Population::Varied(Beta { alpha, beta }) => {
            let (weight, total) = (alpha + beta, alpha + beta + (k + m));
            let (p, q) = ((alpha + k) / total, (beta + m) / total);
            // Both prior terms come from the one gap, which rounding would swamp if the weight is huge.
            let gap = (k * beta - m * alpha) / total;
            let prior = |own: f64, gap: f64, expected: f64| match gap / own {
                step @ -1e-4..1e-4 => gap * step * (0.5 - step * (1.0 / 3.0 - step / 4.0)),
                _ => deviance(own, expected),
            };
            binomial(p, q) - prior(alpha, gap, weight * p) - prior(beta, -gap, weight * q) - ln_beta_rest(alpha, beta)
                + ln_beta_rest(alpha + k, beta + m)
        }
    }
}

/// The probabilities of each count in `n` attempts. A sum of any length takes a few thousand of them.
struct Terms {
    beta: Beta,
    n: f64,
}

impl Terms {
    fn ln(&self, k: f64) -> f64 {
        ln_pmf(Population::Varied(self.beta), k, self.n - k)
    }

    fn sum(&self, first: f64, last: f64) -> f64 {
        // The terms rise or fall steadily on each side of one turning point.
        let Beta { alpha, beta } = self.beta;
        let turn = ((self.n * (alpha - 1.0) + 1.0 - beta) / (alpha + beta - 2.0)).ceil().max(first).min(last);
        let largest = self.ln(first).max(self.ln(turn)).max(self.ln(last));
        if largest < -800.0 {
            return 0.0;
        }
        let beyond_turn = if turn < last { self.steady_sum(turn + 1.0, last, largest) } else { 0.0 };
        (largest + (self.steady_sum(first, turn, largest) + beyond_turn).ln()).exp()
    }

    /// The sum over a stretch with no turning point inside, in units of e^`unit`.
    fn steady_sum(&self, first: f64, last: f64, unit: f64) -> f64 {
        const STEPPED: f64 = 64.0;
        let Beta { alpha, beta } = self.beta;
        let (count, centre) = (last - first + 1.0, (first + last) / 2.0);
        let (at_first, at_last) = (self.ln(first) - unit, self.ln(last) - unit);
        if at_first.max(at_last) + count.ln() < -40.0 {
            return 0.0;
        }
        if count <= STEPPED && at_first > -600.0 {
            let ratio = |k: f64| (self.n - k) * (k + alpha) / ((k + 1.0) * (self.n - k - 1.0 + beta));
            let steps = (0..count as u32 - 1).rev().map(|step| ratio(first + f64::from(step)));
            return at_first.exp() * steps.fold(1.0, |later, ratio| 1.0 + ratio * later);
        }
        let bend = |count: f64, weight: f64| (1.0 / (count + weight) - 1.0 / (count + 1.0)).abs();
        let is_smooth = (at_first - at_last).abs() < 0.2
            && count < 0.1 * first.min(self.n - last)
            && count * count * (bend(centre, alpha) + bend(self.n - centre, beta)) < 0.004;
        if is_smooth {
            // Gauss's three-point rule for a sum, exact up to the fifth degree.
            let offset = ((3.0 * count * count - 7.0) / 20.0).sqrt();
            let outer = (count * count - 1.0) / (24.0 * offset * offset);
            let term = |k: f64| (self.ln(k) - unit).exp();
            return count
                * (outer * (term(centre - offset) + term(centre + offset)) + (1.0 - 2.0 * outer) * term(centre));
        }
        self.steady_sum(first, centre.floor(), unit) + self.steady_sum(centre.floor() + 1.0, last, unit)
    }
}
