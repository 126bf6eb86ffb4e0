//! The three fits that match a few means of the data, for users who all made `n` attempts.

use super::{Counts, Population, Sample, distribution::ln_pmf, fit::Covariance, special::root};

/// Over users, the means of x, x (x - 1), x = 0 and x = 1, where x is the count of failures.
type Means = [f64; 4];

/// Gives alpha + beta.
type Equation = fn(Means, f64) -> f64;

pub fn two_moments([mean, pairs, ..]: Means, n: f64) -> f64 {
    let again = pairs / ((n - 1.0) * mean);
    (1.0 - again) / (again - mean / n)
}

pub fn mean_and_zeros([mean, _, zeros, _]: Means, n: f64) -> f64 {
    let excess = |ln_weight: f64| ln_pmf(Population::from_spread(mean / n, (-ln_weight).exp()), 0.0, n) - zeros.ln();
    let (lightest, heaviest) = (-25.0, 25.0 + n.ln());
    if excess(lightest) > 0.0 && excess(heaviest) < 0.0 { root(excess, lightest, heaviest).exp() } else { f64::NAN }
}

pub fn mean_and_ones_to_zeros([mean, _, zeros, ones]: Means, n: f64) -> f64 {
    let ratio = ones / zeros;
    ratio * (n - 1.0) / (mean - ratio * (1.0 - mean / n))
}

/// Theta, or NaN if there is no solution, and the covariance by the delta method.
pub fn solve(sample: &Sample, attempts: u64, equation: Equation) -> (f64, Covariance) {
    let n = attempts as f64;
    let figures = |counts: Counts| {
        let x = counts.failures as f64;
        [x, x * (x - 1.0), f64::from(x == 0.0), f64::from(x == 1.0)]
    };
    let means: Means = std::array::from_fn(|which| sample.mean(|counts| figures(counts)[which]));
    let spread = |means: Means| Some(-equation(means, n).ln()).filter(|spread| spread.is_finite()).unwrap_or(f64::NAN);

    let gradient: Means = std::array::from_fn(|which| {
        // A step in proportion to the variance stays small beside whatever the equation subtracts.
        let variance = sample.mean(|counts| (figures(counts)[which] - means[which]).powi(2));
        let step = 1e-5 * means[which].min(variance / means[which]);
        let moved = |by: f64| spread(std::array::from_fn(|index| means[index] + f64::from(index == which) * by));
        if step > 0.0 { (moved(step) - moved(-step)) / (2.0 * step) } else { 0.0 }
    });
    let on_mu = |counts: Counts| counts.rate() - means[0] / n;
    let on_spread = |counts| (0..4).map(|which| gradient[which] * (figures(counts)[which] - means[which])).sum::<f64>();
    let users = sample.users() as f64;
    let covariance = Covariance {
        mu: sample.mean(|counts| on_mu(counts).powi(2)) / users,
        both: sample.mean(|counts| on_mu(counts) * on_spread(counts)) / users,
        spread: sample.mean(|counts| on_spread(counts).powi(2)) / users,
    };
    (spread(means).exp(), covariance)
}
