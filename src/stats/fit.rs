//! Fits of the beta-binomial distribution.

use serde::Serialize;
use statrs::function::erf::erfc;

use super::{Population, Sample, likelihood::Likelihood, moments};
use crate::{Result, fail};

/// How the parameters are estimated. All but the first need equal attempts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FitMethod {
    /// Also right where users stop at their first success.
    #[default]
    MaximumLikelihood,
    /// From the mean and the second factorial moment.
    TwoMoments,
    /// From the mean and the share of users with no failure.
    MeanAndZeros,
    /// From the mean and the ratio of users with one failure to users with none.
    MeanAndOnesToZeros,
}

/// What the data could tell. The numbers are part of the ABI.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FitStatus {
    /// Both parameters are estimated.
    Interior = 1,
    /// Users differ no more than chance explains.
    #[serde(rename = "boundary_rho_0")]
    BoundaryRho0 = 2,
    /// Each user always failed or never did.
    #[serde(rename = "boundary_rho_1")]
    BoundaryRho1 = 3,
    /// Nobody made two attempts.
    RhoUnidentified = 4,
    /// Nobody failed.
    AllZero = 5,
    /// Nobody succeeded.
    AllFail = 6,
    /// The method's equations have no solution.
    NoSolution = 7,
}

/// From the observed information, or by the delta method for the other fits. On a boundary only mu has one.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs, reason = "each is named for its parameter")]
pub struct StandardErrors {
    pub mu: f64,
    pub rho: f64,
    pub alpha: f64,
    pub beta: f64,
}

/// A fitted distribution.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Fit {
    /// How it was fitted.
    pub method: FitMethod,
    /// What the data could tell.
    pub status: FitStatus,
    /// The mean of users' rates.
    pub mu: f64,
    /// The correlation between two attempts of one user.
    pub rho: f64,
    /// Infinite when rho is 0.
    pub alpha: f64,
    /// Infinite when rho is 0.
    pub beta: f64,
    /// Of the four figures above.
    pub standard_errors: StandardErrors,
    /// The log-likelihood at these parameters, with the binomial coefficients.
    pub loglik: f64,
    /// The same for the best binomial.
    pub loglik_binomial: f64,
    /// Twice the gain of the maximum-likelihood fit over the binomial, whatever the method.
    pub lr_statistic: f64,
    /// How often users who are all alike would give so large a gain.
    pub lr_p_value: f64,
}

/// Of mu and ln theta.
pub(super) struct Covariance {
    pub mu: f64,
    pub both: f64,
    pub spread: f64,
}

impl Covariance {
    fn of_mu(variance: f64) -> Self {
        Self { mu: variance, both: f64::NAN, spread: f64::NAN }
    }
}

impl Sample {
    /// Fits the distribution.
    pub fn fit(&self, method: FitMethod) -> Result<Fit> {
        self.check_not_empty()?;
        let likelihood = Likelihood::new(self);
        let most_likely = self.most_likely(&likelihood);
        let equation = match method {
            FitMethod::MaximumLikelihood => return Ok(most_likely),
            FitMethod::TwoMoments => moments::two_moments,
            FitMethod::MeanAndZeros => moments::mean_and_zeros,
            FitMethod::MeanAndOnesToZeros => moments::mean_and_ones_to_zeros,
        };
        let Some(attempts) = self.equal_attempts() else {
            fail!(BadInput, "users made unequal numbers of attempts, which only maximum likelihood can fit");
        };
        if most_likely.rho.is_nan() {
            return Ok(Fit { method, ..most_likely });
        }
        let (theta, covariance) = moments::solve(self, attempts, equation);
        let (mu, status) =
            (self.total().rate(), if theta.is_nan() { FitStatus::NoSolution } else { FitStatus::Interior });
        let loglik = if theta.is_nan() { f64::NAN } else { likelihood.value(mu, theta) };
        let Fit { loglik_binomial, lr_statistic, lr_p_value, .. } = most_likely;
        Ok(Fit { method, loglik, loglik_binomial, lr_statistic, lr_p_value, ..Fit::at(status, mu, theta, covariance) })
    }

    pub(super) fn most_likely(&self, likelihood: &Likelihood) -> Fit {
        let total = self.total();
        let binomial_variance = |mu: f64, trials: u64| Covariance::of_mu(mu * (1.0 - mu) / trials as f64);
        let pooled = total.rate();
        let loglik_binomial = likelihood.value(pooled, 0.0);
        let (fit, loglik) = if total.failures == 0 || total.successes() == 0 {
            let status = if total.failures == 0 { FitStatus::AllZero } else { FitStatus::AllFail };
            (Fit::at(status, pooled, f64::NAN, Covariance::of_mu(f64::NAN)), loglik_binomial)
        } else if self.equal_attempts() == Some(1) {
            let covariance = binomial_variance(pooled, total.attempts);
            (Fit::at(FitStatus::RhoUnidentified, pooled, f64::NAN, covariance), loglik_binomial)
        } else if self.rows().all(|(counts, _)| counts.failures == 0 || counts.successes() == 0) {
            let mu = self.mean(|counts| counts.rate());
            let fit = Fit::at(FitStatus::BoundaryRho1, mu, f64::INFINITY, binomial_variance(mu, self.users()));
            (fit, self.users() as f64 * (mu * mu.ln() + (1.0 - mu) * (-mu).ln_1p()))
        } else {
            match Likelihood::joint_peak(&[likelihood]) {
                peak if peak.theta == 0.0 => (
                    Fit::at(FitStatus::BoundaryRho0, pooled, 0.0, binomial_variance(pooled, total.attempts)),
                    peak.value,
                ),
                peak => (Fit::interior(likelihood, peak.theta), peak.value),
            }
        };
        let lr_statistic = 2.0 * (loglik - loglik_binomial);
        // The binomial lies on the edge of the model, which halves the chi-square tail.
        let lr_p_value = if lr_statistic > 0.0 { erfc((lr_statistic / 2.0).sqrt()) / 2.0 } else { 1.0 };
        Fit { loglik, loglik_binomial, lr_statistic, lr_p_value, ..fit }
    }
}

impl Fit {
    /// The fitted spread of rates. Where rho is undefined, users are taken to be alike.
    pub fn population(&self) -> Population {
        Population::from_spread(self.mu, if self.rho.is_nan() { 0.0 } else { self.rho / (1.0 - self.rho) })
    }

    fn interior(likelihood: &Likelihood, theta: f64) -> Self {
        let mu = likelihood.best_mu(theta);
        let at = likelihood.derivatives(mu, theta);
        let determinant = at.mu_mu * at.spread_spread - at.mu_spread * at.mu_spread;
        let [variance, both, spread] = [-at.spread_spread, at.mu_spread, -at.mu_mu].map(|entry| entry / determinant);
        Self::at(FitStatus::Interior, mu, theta, Covariance { mu: variance, both, spread })
    }

    /// The parameters and their errors, with the likelihoods still to be filled in.
    fn at(status: FitStatus, mu: f64, theta: f64, covariance: Covariance) -> Self {
        let (rho, alpha, beta) = (1.0 / (1.0 + 1.0 / theta), mu / theta, (1.0 - mu) / theta);
        let error = |by_mu: f64, by_spread: f64| {
            (by_mu * by_mu * covariance.mu
                + by_spread * (2.0 * by_mu * covariance.both + by_spread * covariance.spread))
                .sqrt()
        };
        let standard_errors = StandardErrors {
            mu: covariance.mu.sqrt(),
            rho: error(0.0, rho * (1.0 - rho)),
            alpha: error(1.0 / theta, -alpha),
            beta: error(-1.0 / theta, -beta),
        };
        let [loglik, loglik_binomial, lr_statistic, lr_p_value] = [f64::NAN; 4];
        let method = FitMethod::MaximumLikelihood;
        Self {
            method,
            status,
            mu,
            rho,
            alpha,
            beta,
            standard_errors,
            loglik,
            loglik_binomial,
            lr_statistic,
            lr_p_value,
        }
    }
}
