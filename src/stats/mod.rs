//! The beta-binomial distribution, its fits and its intervals. It sees numbers only.
//!
//! Each user fails at a rate of their own, drawn from a beta distribution with mean `mu`. `rho` is the
//! correlation between two attempts of one user. A figure that the data leave undefined is NaN.
//!
//! ```
//! let failures_and_attempts = [(0, 10), (7, 10), (1, 10), (0, 10)];
//! let rate = wolfgate::stats::mean_rate(failures_and_attempts, 0.95)?;
//! assert!(rate.interval.low < 0.2 && 0.2 < rate.interval.high);
//! # Ok::<(), wolfgate::Error>(())
//! ```

mod alarms;
mod beta;
mod distribution;
mod fit;
mod interval;
mod likelihood;
mod moments;
mod plan;
mod sample;
mod special;

pub use alarms::{above_limit, outliers, p_value_of_excess};
pub use beta::{Beta, Tails};
pub use distribution::{BetaBinomial, Population};
pub use fit::{Fit, FitMethod, FitStatus, StandardErrors};
pub use interval::{Interval, IntervalMethod, Rate, mean_rate};
pub use plan::{Goal, Plan, RULE_OF_30, design_effect};
pub use sample::{Counts, MAX_ATTEMPTS, Sample};
pub use special::normal_quantile;

use crate::{Result, fail};

/// Refuses a probability that is not strictly between 0 and 1.
pub(crate) fn check_probability(name: &str, value: f64) -> Result<()> {
    if !(value > 0.0 && value < 1.0) {
        fail!(BadArgument, "{name} must be above 0 and below 1 (100%), not {value}");
    }
    Ok(())
}
