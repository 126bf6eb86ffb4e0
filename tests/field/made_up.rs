//! Made-up users, drawn without the library's help.

use std::f64::consts::TAU;

use fastrand::Rng;

/// How a user's attempts come about.
#[derive(Clone, Copy, Debug)]
pub enum Design {
    Fixed(u64),
    /// This many visits, each of which ends at a success or after three tries.
    Stopping(u64),
}

impl Design {
    /// Each attempt's visit, and whether it failed.
    pub fn attempts(self, rate: f64, random: &mut Rng, mut each: impl FnMut(u64, bool)) {
        let (visits, tries) = match self {
            Self::Fixed(attempts) => (attempts, 1),
            Self::Stopping(visits) => (visits, 3),
        };
        for visit in 0..visits {
            for _ in 0..tries {
                let failed = random.f64() < rate;
                each(visit, failed);
                if !failed {
                    break;
                }
            }
        }
    }

    pub fn counts(self, rate: f64, random: &mut Rng) -> (u64, u64) {
        let mut counts = (0, 0);
        self.attempts(rate, random, |_, failed| counts = (counts.0 + u64::from(failed), counts.1 + 1));
        counts
    }
}

/// One user's rate.
pub fn rate(mu: f64, rho: f64, random: &mut Rng) -> f64 {
    if rho == 0.0 {
        return mu;
    }
    let weight = 1.0 / rho - 1.0;
    1.0 / (1.0 + (ln_gamma_variate((1.0 - mu) * weight, random) - ln_gamma_variate(mu * weight, random)).exp())
}

/// Marsaglia and Tsang's method, drawn at shape + 1 and scaled down.
fn ln_gamma_variate(shape: f64, random: &mut Rng) -> f64 {
    let d = shape + 2.0 / 3.0;
    let mut ln_uniform = || (1.0 - random.f64()).ln();
    loop {
        let normal = (-2.0 * ln_uniform()).sqrt() * (TAU * ln_uniform().exp()).cos();
        let v = (1.0 + normal / (9.0 * d).sqrt()).powi(3);
        if v > 0.0 && ln_uniform() < normal * normal / 2.0 + d - d * v + d * v.ln() {
            return (d * v).ln() + ln_uniform() / shape;
        }
    }
}
