//! The distribution, fits and plans through the C API.

use std::ptr;

use wolfgate::{ErrorKind, ffi::field::stats::*};

use crate::{
    c_api::sized,
    common::{fails, ok},
    reference::assert_close,
};

fn counts(failures: &[u64], attempts: &[u64], users: Option<&[u64]>) -> wolfgate_counts {
    let users = users.map_or(ptr::null(), <[u64]>::as_ptr);
    wolfgate_counts { failures: failures.as_ptr(), attempts: attempts.as_ptr(), users, rows: failures.len() }
}

fn fit(counts: wolfgate_counts, method: u32) -> (i32, wolfgate_fit) {
    let mut fit = sized();
    (unsafe { wolfgate_counts_fit(&counts, method, &mut fit) }, fit)
}

/// One user at each count from 0 to n is the uniform distribution: alpha and beta are 1.
#[test]
fn every_method_recovers_the_uniform_distribution() {
    for method in WOLFGATE_METHOD_MAXIMUM_LIKELIHOOD..=WOLFGATE_METHOD_MEAN_AND_ONES_TO_ZEROS {
        let (status, fit) = fit(counts(&[0, 1, 2, 3, 4], &[4; 5], Some(&[7; 5])), method);
        ok(status);
        assert_eq!(fit.status, WOLFGATE_FIT_INTERIOR);
        for (found, expected) in
            [(fit.alpha, 1.0), (fit.beta, 1.0), (fit.rho, 1.0 / 3.0), (fit.loglik, 35.0 * 0.2f64.ln())]
        {
            assert_close(found, expected, 1e-9, method);
        }
    }
    let mut at: wolfgate_distribution = sized();
    ok(unsafe { wolfgate_beta_binomial(1.0, 1.0, 4, 1, &mut at) });
    for (found, expected) in [(at.pmf, 0.2), (at.cdf, 0.4), (at.upper_tail, 0.6), (at.mean, 2.0), (at.variance, 2.0)] {
        assert_close(found, expected, 1e-12, "the uniform distribution");
    }
    ok(unsafe { wolfgate_beta_binomial_from_mean(0.5, 0.0, 4, 1, &mut at) });
    assert_close(at.pmf, 0.25, 1e-12, "the binomial");
}

#[test]
fn statuses_and_failures_are_told_apart() {
    for (failures, attempts, method, status) in [
        ([2, 2], [5, 5], 0, WOLFGATE_FIT_BOUNDARY_RHO_0),
        ([0, 5], [5, 5], 0, WOLFGATE_FIT_BOUNDARY_RHO_1),
        ([0, 1], [1, 1], 0, WOLFGATE_FIT_RHO_UNIDENTIFIED),
        ([0, 0], [5, 5], 0, WOLFGATE_FIT_ALL_ZERO),
        ([5, 5], [5, 5], 0, WOLFGATE_FIT_ALL_FAIL),
        ([2, 2], [5, 5], WOLFGATE_METHOD_TWO_MOMENTS, WOLFGATE_FIT_NO_SOLUTION),
    ] {
        assert_eq!(fit(counts(&failures, &attempts, None), method).1.status, status);
    }
    fails(
        fit(counts(&[1, 6], &[5, 5], None), 0).0,
        ErrorKind::BadInput,
        "index 1: more failures (6) than attempts (5)",
    );
    fails(fit(counts(&[1, 1], &[5, 6], None), WOLFGATE_METHOD_TWO_MOMENTS).0, ErrorKind::BadInput, "unequal");
    fails(fit(counts(&[1], &[u64::MAX], None), 0).0, ErrorKind::Limit, "attempts");
    fails(fit(counts(&[], &[], None), 0).0, ErrorKind::BadInput, "no attempts");
    fails(unsafe { wolfgate_beta_binomial(f64::NAN, 1.0, 4, 1, &mut sized()) }, ErrorKind::BadArgument, "alpha");
}

#[test]
fn with_no_failures_the_interval_counts_users() {
    for attempts in [1, 1_000_000] {
        let (mut low, mut high) = (1.0, 0.0);
        ok(unsafe { wolfgate_counts_interval(&counts(&[0], &[attempts], Some(&[30])), 0, 0.95, &mut low, &mut high) });
        assert_eq!(low, 0.0);
        assert_close(high, 1.0 - 0.025f64.powf(1.0 / 30.0), 1e-9, attempts);
    }
}

#[test]
fn a_plan_pays_for_clustering() {
    let mut plan: wolfgate_plan = sized();
    ok(unsafe { wolfgate_plan_test(0.18, 0.2, 10, 0.03, 0.95, &mut plan) });
    assert_close(plan.design_effect, 2.8, 1e-12, "1 + 9 rho");
    // 1.96² × 0.18 × 0.82 × 2.8 / (10 × 0.03²), and 30 × 2.8 / 1.8.
    assert_eq!((plan.users_normal, plan.users_rule_of_30), (177, 47));
    assert!(plan.users > plan.users_normal && plan.attempts == 10 * plan.users);
}
