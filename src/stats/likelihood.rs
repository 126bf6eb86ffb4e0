//! The log-likelihood in mu and theta = 1 / (alpha + beta), and its peak.
//!
//! It does not depend on why users stopped, so it is right for kiosks that stop at the first success.

use super::{
    Counts, Population, Sample,
    distribution::ln_pmf,
    special::{deviance, digamma_rest, ln_binomial_peak, root},
};

/// Up to this many attempts, users share one term for each attempt. Beyond, each count has a closed form.
const SHORT: u64 = 2048;

/// A closed form costs about this many shared terms, so a sample with many different counts shares more.
const TERMS_A_ROW: u64 = 16;

/// The ln theta at which rho rounds to 1.
const WIDEST: f64 = 37.0;

pub struct Likelihood {
    /// At index j, the numbers of users with more than j failures, successes and attempts.
    short: Vec<[f64; 3]>,
    /// The log of their binomial coefficients.
    constant: f64,
    /// Failures, successes and users.
    long: Vec<[f64; 3]>,
    total: Counts,
    most_attempts: u64,
}

/// First and second derivatives in mu and in spread, which is ln theta.
#[derive(Default)]
pub struct Derivatives {
    pub mu: f64,
    pub spread: f64,
    pub mu_mu: f64,
    pub mu_spread: f64,
    pub spread_spread: f64,
}

#[derive(Clone, Copy)]
pub struct Peak {
    pub theta: f64,
    pub value: f64,
}

impl Likelihood {
    pub fn new(sample: &Sample) -> Self {
        let (mut short, mut long, mut constant) = (Vec::new(), Vec::new(), 0.0);
        let longest_shared = SHORT.max(TERMS_A_ROW * sample.rows().count() as u64);
        for (counts, users) in sample.rows() {
            let [k, m, users] = [counts.failures, counts.successes(), users].map(|count| count as f64);
            if counts.attempts > longest_shared {
                long.push([k, m, users]);
                continue;
            }
            short.resize(short.len().max(counts.attempts as usize), [0.0; 3]);
            for (column, count) in [counts.failures, counts.successes(), counts.attempts].into_iter().enumerate() {
                if count > 0 {
                    short[count as usize - 1][column] += users;
                }
            }
            if k > 0.0 && m > 0.0 {
                constant += users * (ln_binomial_peak(k, m) + k * (m / k).ln_1p() + m * (k / m).ln_1p());
            }
        }
        for j in (1..short.len()).rev() {
            short[j - 1] = std::array::from_fn(|column| short[j - 1][column] + short[j][column]);
        }
        let most_attempts = sample.rows().map(|(counts, _)| counts.attempts).max().unwrap_or(1);
        Self { short, constant, long, total: sample.total(), most_attempts }
    }

    pub fn value(&self, mu: f64, theta: f64) -> f64 {
        let times = |users: f64, logarithm: f64| if users == 0.0 { 0.0 } else { users * logarithm };
        let short = self.short.iter().enumerate().map(|(j, &[failed, passed, tried])| {
            let t = j as f64 * theta;
            times(failed, ((mu + t) / (1.0 + t)).ln()) + times(passed, (-mu / (1.0 + t)).ln_1p())
                - times(tried - failed - passed, t.ln_1p())
        });
        let population = Population::from_spread(mu, theta);
        let long = self.long.iter().map(|&[k, m, users]| users * ln_pmf(population, k, m));
        self.constant + short.chain(long).sum::<f64>()
    }

    /// Needs mu strictly between 0 and 1.
    pub fn derivatives(&self, mu: f64, theta: f64) -> Derivatives {
        let mut sum = Derivatives::default();
        for (j, &[failed, passed, tried]) in self.short.iter().enumerate() {
            let t = j as f64 * theta;
            let (u, v, w) = (1.0 / (mu + t), 1.0 / (1.0 - mu + t), 1.0 / (1.0 + t));
            let spread = t * w * (failed * (1.0 - mu) * u + passed * mu * v - (tried - failed - passed));
            let (failed_bend, passed_bend) = (failed * u * u, passed * v * v);
            sum.mu += failed * u - passed * v;
            sum.spread += spread;
            sum.mu_mu -= failed_bend + passed_bend;
            sum.mu_spread += t * (passed_bend - failed_bend);
            sum.spread_spread += spread - t * t * (failed_bend + passed_bend - tried * w * w);
        }
        for &[k, m, users] in &self.long {
            let one = long_derivatives(k, m, mu, theta);
            sum.mu += users * one.mu;
            sum.spread += users * one.spread;
            sum.mu_mu += users * one.mu_mu;
            sum.mu_spread += users * one.mu_spread;
            sum.spread_spread += users * one.spread_spread;
        }
        sum
    }

    /// Whether mu is 0 or 1 whatever theta is.
    fn is_one_sided(&self) -> bool {
        self.total.failures == 0 || self.total.successes() == 0
    }

    /// The best mu for this theta. There is one peak, which Newton's method finds within a shrinking bracket.
    pub fn best_mu(&self, theta: f64) -> f64 {
        let (mut mu, mut low, mut high) = (self.total.rate(), 0.0, 1.0);
        if theta == 0.0 || self.is_one_sided() {
            return mu;
        }
        for _ in 0..100 {
            let at = self.derivatives(mu, theta);
            // Times mu (1 - mu), the slope is nearly a straight line.
            let step = -at.mu / (at.mu_mu + at.mu * (1.0 - 2.0 * mu) / (mu * (1.0 - mu)));
            if step.abs() < 1e-9 * mu.min(1.0 - mu) + f64::EPSILON * mu {
                return mu + step;
            }
            (low, high) = if at.mu > 0.0 { (mu, high) } else { (low, mu) };
            mu = if low < mu + step && mu + step < high { mu + step } else { (low + high) / 2.0 };
        }
        mu
    }

    /// The peak over theta, with mu held.
    pub fn peak_at(&self, mu: f64) -> Peak {
        climb(self.narrowest(mu), |theta| self.derivatives(mu, theta).spread, |theta| self.value(mu, theta))
    }

    /// The value at this theta and the mu that suits it.
    pub fn profile(&self, theta: f64) -> f64 {
        self.value(self.best_mu(theta), theta)
    }

    /// The peak for groups that share theta, each with a mu of its own.
    pub fn joint_peak(groups: &[&Self]) -> Peak {
        let groups = || groups.iter().filter(|group| !group.is_one_sided());
        climb(
            groups().map(|group| group.narrowest(group.total.rate())).fold(0.0, f64::min),
            |theta| groups().map(|group| group.derivatives(group.best_mu(theta), theta).spread).sum(),
            |theta| groups().map(|group| group.profile(theta)).sum(),
        )
    }

    /// The ln theta below which the likelihood is nearly a parabola in theta.
    fn narrowest(&self, mu: f64) -> f64 {
        (mu.min(1.0 - mu).max(1e-20) / self.most_attempts as f64).ln() - 2.0
    }
}

/// The highest peak, of which there can be several: each fall in the slope along a grid brackets one.
fn climb(narrowest: f64, slope: impl Fn(f64) -> f64, value: impl Fn(f64) -> f64) -> Peak {
    let slope = |spread: f64| slope(spread.exp());
    let grid = (0..).map(|step| narrowest + f64::from(step)).take_while(|&spread| spread < 3.0);
    let mut best = Peak { theta: 0.0, value: value(0.0) };
    let mut consider = |spread: f64| {
        let peak = Peak { theta: spread.exp(), value: value(spread.exp()) };
        // A gain that rounding could explain does not move the fit off the boundary.
        if peak.value > best.value + 1e-13 * (1.0 + best.value.abs()) {
            best = peak;
        }
    };
    let mut rising_at = None;
    for spread in [narrowest - 16.0].into_iter().chain(grid).chain([WIDEST]) {
        if slope(spread) >= 0.0 {
            rising_at = Some(spread);
        } else if let Some(before) = rising_at.take() {
            consider(root(slope, before, spread));
        }
    }
    if rising_at.is_some() {
        consider(WIDEST);
    }
    best
}

/// One user's derivatives by digamma functions, arranged so that their large parts never have to cancel.
fn long_derivatives(k: f64, m: f64, mu: f64, theta: f64) -> Derivatives {
    let nu = 1.0 - mu;
    if theta == 0.0 {
        return Derivatives { mu: k / mu - m / nu, mu_mu: -k / (mu * mu) - m / (nu * nu), ..Derivatives::default() };
    }
    let (s, n) = (1.0 / theta, k + m);
    let (a, b) = (mu * s, nu * s);
    // From x to x + count: the change in the digamma function less the logarithm, and in the trigamma.
    let change = |x: f64, count: f64| {
        let (before, after) = (digamma_rest(x), digamma_rest(x + count));
        (after.0 - before.0, after.1 - before.1 - count / (x * (x + count)))
    };
    let ((slope_a, bend_a), (slope_b, bend_b), (slope_s, bend_s)) = (change(a, k), change(b, m), change(s, n));
    let (p, q) = ((a + k) / (s + n), (b + m) / (s + n));
    let ln_odds_ratio = match (k * nu - m * mu) / (s + n) / (mu * q) {
        excess @ -0.5.. => excess.ln_1p(),
        _ => (p * nu / (mu * q)).ln(),
    };
    let by_mu = s * (ln_odds_ratio + slope_a - slope_b);
    let spread = deviance(a, s * p) + deviance(b, s * q) - a * slope_a - b * slope_b + s * slope_s;
    Derivatives {
        mu: by_mu,
        spread,
        mu_mu: s * s * (bend_a + bend_b),
        mu_spread: -by_mu - s * (a * bend_a - b * bend_b),
        spread_spread: a * a * bend_a + b * b * bend_b - s * s * bend_s - spread,
    }
}
