//! How large a test must be.

use serde::Serialize;

use super::{
    Interval, MAX_ATTEMPTS, Population, check_probability,
    interval::{Rates, two_sided_z},
};
use crate::{Result, fail};

/// Doddington's rule: with this many independent errors, a rate is known to within 30% at 90% confidence.
pub const RULE_OF_30: f64 = 30.0;

/// How many of one user's attempts are worth one independent attempt.
pub fn design_effect(attempts: f64, rho: f64) -> f64 {
    1.0 + (attempts - 1.0) * rho
}

/// What a test should achieve.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Goal {
    /// The rate expected.
    pub rate: f64,
    /// The correlation expected between two attempts of one user.
    pub rho: f64,
    /// Half the width of the interval wanted: 0.02 for two points each way.
    pub margin: f64,
    /// By each user.
    pub attempts_each: u64,
    /// Such as 0.95.
    pub confidence: f64,
}

/// The size of a test.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Plan {
    /// The users with whom the default interval is expected to meet the margin.
    pub users: u64,
    /// Their attempts in all.
    pub attempts: u64,
    /// The users by the normal approximation, which the profile interval approaches.
    pub users_normal: u64,
    /// The users who are expected to give 30 errors' worth of evidence.
    pub users_rule_of_30: u64,
    /// How many times more users are needed than if attempts were independent.
    pub design_effect: f64,
}

impl Goal {
    /// The smallest test that meets the goal.
    pub fn plan(&self) -> Result<Plan> {
        let &Self { rate, rho, margin, attempts_each, confidence } = self;
        check_probability("the rate", rate)?;
        check_probability("the margin", margin)?;
        check_probability("the confidence", confidence)?;
        if attempts_each == 0 {
            fail!(BadArgument, "each user must make at least one attempt");
        }
        let failures = Population::from_mean(rate, rho)?.over(attempts_each)?;
        let n = attempts_each as f64;
        let (variance, design_effect) = (failures.variance() / (n * n), design_effect(n, rho));
        let is_enough = |users: u64| {
            let rates = Rates { users: users as f64, mean: rate, variance, range: Interval { low: 0.0, high: 1.0 } };
            let Interval { low, high } = rates.extra_user(confidence);
            high - low <= 2.0 * margin
        };
        let (mut too_few, mut users) = (0, MAX_ATTEMPTS / attempts_each);
        if !is_enough(users) {
            fail!(Limit, "that margin needs more than {MAX_ATTEMPTS} attempts");
        }
        while users - too_few > 1 {
            let middle = users.midpoint(too_few);
            (too_few, users) = if is_enough(middle) { (too_few, middle) } else { (middle, users) };
        }
        Ok(Plan {
            users,
            attempts: users * attempts_each,
            users_normal: (variance * (two_sided_z(confidence) / margin).powi(2)).ceil() as u64,
            users_rule_of_30: (RULE_OF_30 * design_effect / failures.mean()).ceil() as u64,
            design_effect,
        })
    }
}
