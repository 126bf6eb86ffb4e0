//! The beta distribution, accurate and bounded in time at any size that a log can reach.

use super::special::{deviance, ln_beta_rest, logistic, root};

/// The probability on each side of a point. Each keeps its precision when it is tiny.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tails {
    /// At or below the point: the cdf.
    pub lower: f64,
    /// Above the point.
    pub upper: f64,
}

/// A beta distribution. Both parameters are positive and finite.
#[derive(Clone, Copy, Debug)]
pub struct Beta {
    /// The weight of failures.
    pub alpha: f64,
    /// The weight of successes.
    pub beta: f64,
}

impl Beta {
    /// The probability on each side of `x`.
    pub fn tails(self, x: f64) -> Tails {
        let [lower, upper] = self.ln_tails(x, 1.0 - x).map(f64::exp);
        Tails { lower, upper }
    }

    /// The value below which a share `p` lies.
    pub fn quantile(self, p: f64) -> f64 {
        let (side, target) = if p <= 0.5 { (0, p.ln()) } else { (1, (-p).ln_1p()) };
        logistic(root(|z| self.ln_tails(logistic(z), logistic(-z))[side] - target, -745.0, 745.0))
    }

    /// ln(x^alpha y^beta / B(alpha, beta)), where y is 1 - x.
    fn ln_kernel(self, x: f64, y: f64) -> f64 {
        let Self { alpha, beta } = self;
        -deviance(alpha, (alpha + beta) * x) - deviance(beta, (alpha + beta) * y) - ln_beta_rest(alpha, beta)
    }

    fn ln_tails(self, x: f64, y: f64) -> [f64; 2] {
        let Self { alpha, beta } = self;
        let other_side = |ln_tail: f64| (-ln_tail.exp().min(1.0)).ln_1p();
        if x * (beta + 1.0) < y * (alpha + 1.0) {
            let lower = self.ln_kernel(x, y) - continued_fraction(alpha, beta, x, y).ln();
            [lower, other_side(lower)]
        } else {
            let upper = self.ln_kernel(x, y) - continued_fraction(beta, alpha, y, x).ln();
            [other_side(upper), upper]
        }
    }
}

/// The kernel over the lower tail, in DiDonato and Morris's form, which never takes y from x.
fn continued_fraction(a: f64, b: f64, x: f64, y: f64) -> f64 {
    // It needs about the cube root of the smaller parameter, and that only at the very centre.
    const MOST_TERMS: u32 = 2_000_000;
    let gap = a * y - b * x + 1.0;
    let mut value = a * gap / (a + 1.0);
    let (mut forward, mut backward) = (value, 0.0);
    for m in (1..MOST_TERMS).map(f64::from) {
        let width = a + (2.0 * m - 1.0);
        let shared = m * (b - m) * x / width;
        let numerator = (a + (m - 1.0)) / width * (a + b + (m - 1.0)) * x * shared;
        let denominator = m + shared + (a + m) / (width + 2.0) * (gap + m * (1.0 + y));
        backward = 1.0 / (denominator + numerator * backward);
        forward = denominator + numerator / forward;
        value *= forward * backward;
        if (forward * backward - 1.0).abs() < 1e-15 || value.is_nan() {
            break;
        }
    }
    value
}
