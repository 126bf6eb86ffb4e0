//! The distribution, fits and intervals against values computed at high precision, and against naive sums.

use serde_json::Value;
use wolfgate::stats::{Beta, Counts, FitMethod, IntervalMethod, Population, Sample, normal_quantile};

use crate::common::{project, shared_data};

fn json(path: std::path::PathBuf) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or_else(|| value.as_str().unwrap().parse().unwrap())
}

#[track_caller]
pub fn assert_close(found: f64, expected: f64, tolerance: f64, what: impl std::fmt::Display) {
    let allowed = (tolerance * expected.abs()).max(f64::MIN_POSITIVE);
    assert!((found - expected).abs() <= allowed, "{what}: {found:e} is not {expected:e}");
}

/// A null in the reference is a figure that is infinite or undefined.
#[track_caller]
fn assert_matches(found: f64, expected: &Value, tolerance: f64, what: &str) {
    match expected {
        Value::Null => assert!(!found.is_finite(), "{what}: {found} should be undefined"),
        _ => assert_close(found, number(expected), tolerance, what),
    }
}

#[test]
fn tails_and_quantiles_match() {
    let tails = json(project("tests/field/fixtures/tails.json"));
    let cases = |name: &str| tails[name].as_array().unwrap().iter();
    for case in cases("beta_binomial").chain(cases("binomial")) {
        let population = match case.get("p") {
            Some(p) => Population::from_mean(number(p), 0.0),
            None => Population::from_shape(number(&case["alpha"]), number(&case["beta"])),
        };
        let (counts, k) = (population.unwrap().over(number(&case["n"]) as u64).unwrap(), number(&case["k"]) as u64);
        let found = [counts.pmf(k), counts.ln_pmf(k), counts.tails(k).lower, counts.tails(k).upper];
        for (found, name) in found.into_iter().zip(["pmf", "ln_pmf", "cdf", "sf"]) {
            assert_close(found, number(&case[name]), 1e-9, format_args!("{name} of {case}"));
        }
    }
    for case in cases("beta_quantile") {
        let beta = Beta { alpha: number(&case["a"]), beta: number(&case["b"]) };
        assert_close(beta.quantile(number(&case["p"])), number(&case["x"]), 1e-9, case);
    }
    for case in cases("normal_quantile") {
        assert_close(normal_quantile(number(&case["p"])), number(&case["z"]), 1e-9, case);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn fits_and_intervals_match() {
    let cases = json(shared_data("beta-binomial/cases.json"));
    assert_eq!(cases["cases"].as_array().unwrap().len(), 16);
    for case in cases["cases"].as_array().unwrap() {
        let (name, data, reference) = (&case["name"], &case["data"], &case["reference"]);
        let row = |row: usize| {
            let counts =
                Counts { failures: data["failures"][row].as_u64()?, attempts: data["attempts"][row].as_u64()? };
            Some((counts, data["weights"][row].as_u64().unwrap_or(1)))
        };
        let sample = Sample::weighted((0..).map_while(row)).unwrap();
        let check = |found: f64, path: &str, tolerance: f64| {
            assert_matches(found, reference.pointer(path).unwrap(), tolerance, &format!("{name}{path}"));
        };

        let fit = sample.fit(FitMethod::MaximumLikelihood).unwrap();
        assert_eq!(serde_json::to_value(fit.status).unwrap(), reference["status"], "{name}");
        check(fit.mu, "/mu", 1e-6);
        check(fit.rho, "/rho", 1e-6);
        for (found, key) in [(fit.loglik, "loglik"), (fit.loglik_binomial, "loglik_binomial")] {
            assert!((found - number(&reference[key])).abs() < 1e-8, "{name}: {key} {found}");
        }
        check(fit.lr_statistic, "/lr_statistic", 1e-6);
        check(fit.lr_p_value, "/lr_p_value", 1e-6);
        let errors = fit.standard_errors;
        for (found, key) in [(errors.mu, "mu"), (errors.rho, "rho"), (errors.alpha, "alpha"), (errors.beta, "beta")] {
            check(found, &format!("/se_observed/{key}"), 1e-5);
        }

        for (method, path) in [
            (IntervalMethod::Profile, "/profile95_mu"),
            (IntervalMethod::ExtraUser, "/intervals95_mu/extra_user"),
            (IntervalMethod::Naive, "/intervals95_mu/wilson"),
        ] {
            if name == "one_user" && method == IntervalMethod::Naive {
                assert!(reference.pointer(path).unwrap().is_null(), "the reference has gained a value to check");
                continue;
            }
            let interval = sample.interval(method, 0.95).unwrap();
            for (side, found) in [interval.low, interval.high].into_iter().enumerate() {
                let expected = number(&reference.pointer(path).unwrap()[side]);
                assert!((found - expected).abs() < 1e-7 * expected + 1e-15, "{name}{path}: {found} is not {expected}");
            }
        }

        for method in [FitMethod::TwoMoments, FitMethod::MeanAndZeros, FitMethod::MeanAndOnesToZeros] {
            let key = serde_json::to_value(method).unwrap();
            let (key, fit) = (key.as_str().unwrap(), sample.fit(method));
            match reference["estimators_undefined"][key].as_str() {
                Some("unequal attempts") => assert!(fit.unwrap_err().to_string().contains("unequal")),
                Some(_) => assert!(fit.unwrap().rho.is_nan(), "{name}: {key}"),
                None => {
                    let fit = fit.unwrap();
                    for (found, figure) in [(fit.mu, "mu"), (fit.rho, "rho"), (fit.alpha, "alpha"), (fit.beta, "beta")]
                    {
                        check(found, &format!("/estimators/{key}/{figure}"), 1e-6);
                    }
                }
            }
        }
    }
}

#[test]
fn long_tails_equal_the_sum_of_their_terms() {
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..40 {
        let mut parameter = || 10f64.powf(random.f64() * 7.0 - 2.0);
        let (alpha, beta, n) = (parameter(), parameter(), random.u64(1..60_000));
        let counts = Population::from_shape(alpha, beta).unwrap().over(n).unwrap();
        let terms: Vec<f64> = (0..=n).map(|k| counts.pmf(k)).collect();
        let what = format!("{n} attempts at {alpha}, {beta}");
        let moment = |of: &dyn Fn(f64) -> f64| terms.iter().enumerate().map(|(k, p)| p * of(k as f64)).sum::<f64>();
        assert_close(counts.mean(), moment(&|k| k), 1e-9, &what);
        assert_close(counts.variance(), moment(&|k| (k - counts.mean()).powi(2)), 1e-8, &what);
        for k in [random.u64(..n), (counts.mean() as u64).min(n - 1)] {
            let (lower, upper) = terms.split_at(k as usize + 1);
            assert_close(counts.tails(k).lower, lower.iter().sum(), 1e-9, &what);
            assert_close(counts.tails(k).upper, upper.iter().sum(), 1e-9, &what);
        }
    }
}

#[test]
fn huge_counts_give_sound_answers() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..300 {
        let mut up_to = |digits: f64| 10f64.powf(random.f64() * digits);
        let (n, alpha, beta) = (up_to(15.0) as u64, up_to(40.0) / 1e20, up_to(40.0) / 1e20);
        let counts = Population::from_shape(alpha, beta).unwrap().over(n).unwrap();
        let tails = counts.tails(counts.mean() as u64);
        assert_close(tails.lower + tails.upper, 1.0, 1e-7, format_args!("{n} attempts at {alpha:e}, {beta:e}"));

        let users = [(); 4].map(|()| {
            let attempts = up_to(14.0);
            ((attempts / up_to(8.0)) as u64, attempts as u64)
        });
        let sample = Sample::new(users).unwrap();
        let (fit, interval) =
            (sample.fit(FitMethod::default()).unwrap(), sample.interval(Default::default(), 0.95).unwrap());
        assert!(
            0.0 <= interval.low && interval.low <= fit.mu && fit.mu <= interval.high && interval.high <= 1.0,
            "{users:?}"
        );
        assert!(fit.loglik_binomial <= fit.loglik && fit.loglik <= 0.0, "{users:?}");
    }
}

/// The paper's table of counts is not available, so alpha and beta are solved backwards from its 35%.
#[test]
fn the_papers_figures_are_reproduced() {
    let mu = Sample::new([(71, 400)]).unwrap().fit(FitMethod::default()).unwrap().mu;
    assert_eq!(mu, 0.1775);
    let no_failure = |population: wolfgate::Result<Population>| 100.0 * population.unwrap().over(10).unwrap().pmf(0);
    assert_eq!(format!("{:.1}", no_failure(Population::from_mean(mu, 0.0))), "14.2");
    assert_eq!(format!("{:.0}", no_failure(Population::from_shape(0.78, 3.6))), "35");
}
