//! Pieces of the gamma function that stay accurate where differences of log-gammas cancel, and a root finder.

use std::f64::consts::TAU;

use statrs::distribution::{ContinuousCDF, Normal};

/// From here up, the asymptotic series below are exact to a double.
const ASYMPTOTIC: f64 = 15.0;

/// The value below which a standard normal variable falls with probability `p`; NaN outside 0 to 1.
pub fn normal_quantile(p: f64) -> f64 {
    if (0.0..=1.0).contains(&p) { Normal::standard().inverse_cdf(p) } else { f64::NAN }
}

pub fn logit(p: f64) -> f64 {
    p.ln() - (-p).ln_1p()
}

pub fn logistic(z: f64) -> f64 {
    if z < 0.0 { z.exp() / (1.0 + z.exp()) } else { 1.0 / (1.0 + (-z).exp()) }
}

fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    coefficients.iter().rev().fold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// ln Γ(x) less Stirling's formula for it.
fn stirling_error(x: f64) -> f64 {
    if x < ASYMPTOTIC {
        return statrs::function::gamma::ln_gamma(x + 1.0) - (x + 0.5) * x.ln() + x - 0.5 * TAU.ln();
    }
    polynomial(x.powi(-2), &[1.0 / 12.0, -1.0 / 360.0, 1.0 / 1260.0, -1.0 / 1680.0, 1.0 / 1188.0]) / x
}

/// ln B(a, b) less its large part, a ln(a / (a + b)) + b ln(b / (a + b)).
pub fn ln_beta_rest(a: f64, b: f64) -> f64 {
    0.5 * (TAU * (1.0 / a + 1.0 / b)).ln() + stirling_error(a) + stirling_error(b) - stirling_error(a + b)
}

/// The log of the binomial probability of `k` failures and `m` successes, at the rate that suits them best.
pub fn ln_binomial_peak(k: f64, m: f64) -> f64 {
    if k == 0.0 || m == 0.0 { 0.0 } else { (1.0 / k + 1.0 / m).ln() - ln_beta_rest(k, m) }
}

/// x ln(x / expected) + expected - x, which is never negative (Loader's saddle-point form).
pub fn deviance(x: f64, expected: f64) -> f64 {
    let v = (x - expected) / (x + expected);
    if x == 0.0 {
        expected
    } else if v.abs() < 0.1 {
        let odd_powers = (1..=8).rev().fold(0.0, |sum, j| (sum + 1.0 / f64::from(2 * j + 1)) * v * v);
        (x - expected) * v + 2.0 * x * v * odd_powers
    } else {
        let ratio = x / expected;
        x * (if ratio.is_normal() { ratio.ln() } else { x.ln() - expected.ln() }) + expected - x
    }
}

/// The digamma function less ln x, and its derivative.
pub fn digamma_rest(x: f64) -> (f64, f64) {
    let (mut y, mut value, mut slope) = (x, 0.0, 0.0);
    while y < ASYMPTOTIC {
        (value, slope, y) = (value - 1.0 / y, slope + 1.0 / (y * y), y + 1.0);
    }
    if y > x {
        (value, slope) = (value + (y / x).ln(), slope + 1.0 / y - 1.0 / x);
    }
    let r = y.powi(-2);
    (
        value - 0.5 / y - r * polynomial(r, &[1.0 / 12.0, -1.0 / 120.0, 1.0 / 252.0, -1.0 / 240.0, 1.0 / 132.0]),
        slope + 0.5 * r + r / y * polynomial(r, &[1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0]),
    )
}

/// Where `f` crosses zero between two points, in a bounded number of steps (Chandrupatla's method).
/// If it does not cross, the point at which it is nearer zero.
pub fn root(mut f: impl FnMut(f64) -> f64, from: f64, to: f64) -> f64 {
    let (mut a, mut b) = (from, to);
    let (mut fa, mut fb) = (f(a), f(b));
    let mut step = 0.5;
    for _ in 0..200 {
        let least_step = 1e-13 * (1.0 + a.abs()) / (b - a).abs();
        if least_step > 0.5 || fa == 0.0 || (fa < 0.0) == (fb < 0.0) {
            break;
        }
        let x = a + f64::min(step, 1.0 - least_step).max(least_step) * (b - a);
        let fx = f(x);
        let (c, fc) = if (fx < 0.0) == (fa < 0.0) { (a, fa) } else { (b, fb) };
        if c == b {
            (b, fb) = (a, fa);
        }
        (a, fa) = (x, fx);
        let (xi, phi) = ((a - b) / (c - b), (fa - fb) / (fc - fb));
        let parabola_is_safe = phi * phi < xi && (1.0 - phi).powi(2) < 1.0 - xi;
        step = match parabola_is_safe {
            true => fa / (fb - fa) * fc / (fb - fc) + (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb),
            false => 0.5,
        };
    }
    if fa.abs() < fb.abs() { a } else { b }
}
