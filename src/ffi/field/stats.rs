//! The distribution, its fits and the size of a test, from numbers alone.

use bytemuck::Zeroable;
use libc::size_t;

use crate::{
    Result, fail,
    ffi::{
        call::{Growing, GrowingOutput, array, call, input, output},
        wolfgate_status,
    },
    stats::{Counts, FitMethod, Goal, IntervalMethod, Population, Sample},
};

/// The default. It alone takes unequal attempts, and is right where users stop at their first success.
pub const WOLFGATE_METHOD_MAXIMUM_LIKELIHOOD: u32 = 0;
/// From the mean and the second factorial moment.
pub const WOLFGATE_METHOD_TWO_MOMENTS: u32 = 1;
/// From the mean and the share of users with no failure.
pub const WOLFGATE_METHOD_MEAN_AND_ZEROS: u32 = 2;
/// From the mean and the ratio of users with one failure to users with none.
pub const WOLFGATE_METHOD_MEAN_AND_ONES_TO_ZEROS: u32 = 3;

/// Covers with few users, and whether or not they stop at a success.
pub const WOLFGATE_INTERVAL_DEFAULT: u32 = 0;
/// Profile likelihood: tighter, and sound from about 30 users.
pub const WOLFGATE_INTERVAL_PROFILE: u32 = 1;
/// Needs no model, but a user's number of attempts must not depend on their results.
pub const WOLFGATE_INTERVAL_EXTRA_USER: u32 = 2;
/// Wilson's, which takes attempts to be independent. Far too narrow: for comparison only.
pub const WOLFGATE_INTERVAL_NAIVE: u32 = 3;

/// Both parameters are estimated.
pub const WOLFGATE_FIT_INTERIOR: u32 = 1;
/// Users differ no more than chance explains: rho is 0, and alpha and beta are infinite.
pub const WOLFGATE_FIT_BOUNDARY_RHO_0: u32 = 2;
/// Each user always failed or never did: rho is 1.
pub const WOLFGATE_FIT_BOUNDARY_RHO_1: u32 = 3;
/// Nobody made two attempts.
pub const WOLFGATE_FIT_RHO_UNIDENTIFIED: u32 = 4;
/// Nobody failed.
pub const WOLFGATE_FIT_ALL_ZERO: u32 = 5;
/// Nobody succeeded.
pub const WOLFGATE_FIT_ALL_FAIL: u32 = 6;
/// The method's equations have no solution.
pub const WOLFGATE_FIT_NO_SOLUTION: u32 = 7;

pub(super) fn read_fit_method(method: u32) -> Result<FitMethod> {
    Ok(match method {
        WOLFGATE_METHOD_MAXIMUM_LIKELIHOOD => FitMethod::MaximumLikelihood,
        WOLFGATE_METHOD_TWO_MOMENTS => FitMethod::TwoMoments,
        WOLFGATE_METHOD_MEAN_AND_ZEROS => FitMethod::MeanAndZeros,
        WOLFGATE_METHOD_MEAN_AND_ONES_TO_ZEROS => FitMethod::MeanAndOnesToZeros,
        _ => fail!(BadArgument, "`method` is {method}, which is no WOLFGATE_METHOD_* value"),
    })
}

pub(super) fn read_interval_method(interval: u32) -> Result<IntervalMethod> {
    Ok(match interval {
        WOLFGATE_INTERVAL_DEFAULT => IntervalMethod::Default,
        WOLFGATE_INTERVAL_PROFILE => IntervalMethod::Profile,
        WOLFGATE_INTERVAL_EXTRA_USER => IntervalMethod::ExtraUser,
        WOLFGATE_INTERVAL_NAIVE => IntervalMethod::Naive,
        _ => fail!(BadArgument, "`interval` is {interval}, which is no WOLFGATE_INTERVAL_* value"),
    })
}

/// Users' counts: three arrays of `rows` items, with at most 10^15 attempts in all.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct wolfgate_counts {
    pub failures: *const u64,
    pub attempts: *const u64,
    /// How many users had each row's counts. NULL means one each.
    pub users: *const u64,
    pub rows: size_t,
}

unsafe fn read_sample(counts: *const wolfgate_counts) -> Result<Sample> {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe {
        let &wolfgate_counts { failures, attempts, users, rows } = input(counts, "counts")?;
        let pairs = array(failures, rows, "counts->failures")?.iter().zip(array(attempts, rows, "counts->attempts")?);
        let counts = pairs.map(|(&failures, &attempts)| Counts { failures, attempts });
        match users.is_null() {
            true => Sample::new(counts),
            false => Sample::weighted(counts.zip(array(users, rows, "counts->users")?.iter().copied())),
        }
    }
}

/// A beta-binomial fit: each user fails at their own rate, drawn from Beta(alpha, beta). A figure that the
/// data leave undefined is NaN.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_fit {
    pub size: u32,
    /// A WOLFGATE_FIT_* value.
    pub status: u32,
    /// The mean of users' rates.
    pub mu: f64,
    /// The correlation between two attempts of one user: 1 / (1 + alpha + beta).
    pub rho: f64,
    pub alpha: f64,
    pub beta: f64,
    /// Standard errors. They make poor intervals: use wolfgate_counts_interval.
    pub mu_error: f64,
    pub rho_error: f64,
    pub alpha_error: f64,
    pub beta_error: f64,
    /// The log-likelihood, with the binomial coefficients.
    pub loglik: f64,
    /// The same for the best binomial.
    pub loglik_binomial: f64,
    /// The likelihood-ratio test against the binomial, whatever the method.
    pub lr_statistic: f64,
    pub lr_p_value: f64,
}

impl Growing for wolfgate_fit {
    const LEAST: usize = 2 * size_of::<u32>();
}

/// Fits the beta-binomial by a WOLFGATE_METHOD_*.
///
/// Fails with LIMIT, or BAD_INPUT: no attempts, more failures than attempts, or unequal attempts for a
/// method that needs equal ones.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_counts_fit(
    counts: *const wolfgate_counts,
    method: u32,
    out: *mut wolfgate_fit,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let out = GrowingOutput::new(out, "out")?;
        let fit = read_sample(counts)?.fit(read_fit_method(method)?)?;
        out.write(wolfgate_fit {
            size: 0,
            status: fit.status as u32,
            mu: fit.mu,
            rho: fit.rho,
            alpha: fit.alpha,
            beta: fit.beta,
            mu_error: fit.standard_errors.mu,
            rho_error: fit.standard_errors.rho,
            alpha_error: fit.standard_errors.alpha,
            beta_error: fit.standard_errors.beta,
            loglik: fit.loglik,
            loglik_binomial: fit.loglik_binomial,
            lr_statistic: fit.lr_statistic,
            lr_p_value: fit.lr_p_value,
        });
        Ok(())
    })
}

/// A two-sided WOLFGATE_INTERVAL_* for the mean of users' rates, at a confidence such as 0.95. After a
/// failure the limits are NaN.
///
/// Fails with LIMIT, or BAD_INPUT: no attempts, or more failures than attempts.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_counts_interval(
    counts: *const wolfgate_counts,
    interval: u32,
    confidence: f64,
    low: *mut f64,
    high: *mut f64,
) -> wolfgate_status {
    // SAFETY: the pointers are valid, as the header requires.
    call(|| unsafe {
        let (low, high) = (output(low, f64::NAN, "low"), output(high, f64::NAN, "high"));
        let (low, high) = (low?, high?);
        let interval = read_sample(counts)?.interval(read_interval_method(interval)?, confidence)?;
        (*low, *high) = (interval.low, interval.high);
        Ok(())
    })
}

/// The distribution of one user's failures, at one count.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_distribution {
    pub size: u32,
    pub reserved: u32,
    /// The probability of exactly that count.
    pub pmf: f64,
    /// Its logarithm, which holds values too small for `pmf`.
    pub ln_pmf: f64,
    /// Of that count or fewer.
    pub cdf: f64,
    /// Of more.
    pub upper_tail: f64,
    pub mean: f64,
    pub variance: f64,
}

impl Growing for wolfgate_distribution {
    const LEAST: usize = 2 * size_of::<u32>();
}

unsafe fn describe(
    population: Result<Population>,
    attempts: u64,
    failures: u64,
    out: *mut wolfgate_distribution,
) -> Result<()> {
    // SAFETY: the pointer is valid, as the header requires.
    let out = unsafe { GrowingOutput::new(out, "out") }?;
    let counts = population?.over(attempts)?;
    let tails = counts.tails(failures);
    out.write(wolfgate_distribution {
        pmf: counts.pmf(failures),
        ln_pmf: counts.ln_pmf(failures),
        cdf: tails.lower,
        upper_tail: tails.upper,
        mean: counts.mean(),
        variance: counts.variance(),
        ..Zeroable::zeroed()
    });
    Ok(())
}

/// The beta-binomial distribution, for alpha and beta from 1e-100 to 1e100. With `failures` equal to
/// `attempts`, `pmf` is the share of people who fail that many tries in a row.
///
/// Fails with LIMIT above 10^15 attempts.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_beta_binomial(
    alpha: f64,
    beta: f64,
    attempts: u64,
    failures: u64,
    out: *mut wolfgate_distribution,
) -> wolfgate_status {
    // SAFETY: the pointer is valid, as the header requires.
    call(|| unsafe { describe(Population::from_shape(alpha, beta), attempts, failures, out) })
}

/// The same from the mean rate and rho, each from 0 to 1. With rho 0 it is the binomial.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_beta_binomial_from_mean(
    mu: f64,
    rho: f64,
    attempts: u64,
    failures: u64,
    out: *mut wolfgate_distribution,
) -> wolfgate_status {
    // SAFETY: the pointer is valid, as the header requires.
    call(|| unsafe { describe(Population::from_mean(mu, rho), attempts, failures, out) })
}

/// The size of a test.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_plan {
    pub size: u32,
    pub reserved: u32,
    /// The users with whom the default interval is expected to meet the margin.
    pub users: u64,
    /// Their attempts in all.
    pub attempts: u64,
    /// The users by the normal approximation, which the profile interval approaches.
    pub users_normal: u64,
    /// The users who are expected to give 30 independent errors, for Doddington's rule.
    pub users_rule_of_30: u64,
    /// How many times more users are needed than if attempts were independent.
    pub design_effect: f64,
}

impl Growing for wolfgate_plan {
    const LEAST: usize = 2 * size_of::<u32>();
}

/// The smallest test whose interval is expected to be no wider than twice `margin`, given the rate and rho
/// that you expect and the attempts that each user will make. `confidence` is such as 0.95.
///
/// Fails with LIMIT if that takes more than 10^15 attempts.
#[unsafe(no_mangle)]
#[must_use]
pub unsafe extern "C" fn wolfgate_plan_test(
    rate: f64,
    rho: f64,
    attempts_each: u64,
    margin: f64,
    confidence: f64,
    out: *mut wolfgate_plan,
) -> wolfgate_status {
    call(|| {
        // SAFETY: the pointer is valid, as the header requires.
        let out = unsafe { GrowingOutput::new(out, "out") }?;
        let plan = Goal { rate, rho, margin, attempts_each, confidence }.plan()?;
        out.write(wolfgate_plan {
            users: plan.users,
            attempts: plan.attempts,
            users_normal: plan.users_normal,
            users_rule_of_30: plan.users_rule_of_30,
            design_effect: plan.design_effect,
            ..Zeroable::zeroed()
        });
        Ok(())
    })
}
