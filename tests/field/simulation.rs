//! Seeded simulations of made-up users. `--nocapture` shows the figures.

use std::collections::HashMap;

use fastrand::Rng;
use wolfgate::stats::{Counts, FitMethod, Goal, IntervalMethod, Sample, outliers};

use crate::{
    made_up::{Design, rate},
    reference::assert_close,
};

fn draw(users: usize, mu: f64, rho: f64, design: Design, random: &mut Rng) -> Sample {
    Sample::new((0..users).map(|_| design.counts(rate(mu, rho, random), random))).unwrap()
}

/// Users, rate and rho.
fn settings() -> impl Iterator<Item = (usize, f64, f64)> {
    let rates = [0.001, 0.02, 0.18].into_iter().flat_map(|mu| [0.0, 0.05, 0.2].map(|rho| (mu, rho)));
    rates.flat_map(|(mu, rho)| [4, 10, 30, 200].map(|users| (users, mu, rho)))
}

/// The share of samples for which `holds` is true. Rare failures give the same few samples again and again.
fn share(rounds: u32, mut draw: impl FnMut() -> Sample, holds: impl Fn(&Sample) -> bool) -> f64 {
    let mut known: HashMap<Vec<(Counts, u64)>, bool> = HashMap::new();
    let samples = (0..rounds).map(|_| draw());
    samples.filter(|sample| *known.entry(sample.rows().collect()).or_insert_with(|| holds(sample))).count() as f64
        / f64::from(rounds)
}

fn least_coverage(method: IntervalMethod, design: Design) -> f64 {
    let mut random = Rng::with_seed(4);
    let coverage = settings().map(|(users, mu, rho)| {
        let covers = |sample: &Sample| sample.interval(method, 0.95).is_ok_and(|i| i.low <= mu && mu <= i.high);
        (share(2000, || draw(users, mu, rho, design, &mut random), covers), users, mu, rho)
    });
    let (least, users, mu, rho) = coverage.min_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
    println!("{method:?}, {design:?}: least coverage {least} at {users} users, rate {mu}, rho {rho}");
    least
}

#[test]
fn the_default_interval_covers_with_fixed_attempts() {
    for attempts in [10, 100] {
        assert!(least_coverage(IntervalMethod::Default, Design::Fixed(attempts)) >= 0.94);
    }
    assert!(least_coverage(IntervalMethod::Naive, Design::Fixed(100)) < 0.5);
}

#[test]
fn the_default_interval_covers_when_users_stop_at_a_success() {
    for visits in [1, 5] {
        assert!(least_coverage(IntervalMethod::Default, Design::Stopping(visits)) >= 0.94);
    }
}

#[test]
fn stopping_biases_a_mean_of_ratios_but_not_the_fit() {
    let sample = draw(200_000, 0.18, 0.0, Design::Stopping(1), &mut Rng::with_seed(5));
    assert_close(sample.mean(Counts::rate), 0.097, 0.02, "the mean of ratios");
    for rho in [0.0, 0.2] {
        let fit = draw(200_000, 0.18, rho, Design::Stopping(1), &mut Rng::with_seed(5)).fit(FitMethod::default());
        assert_close(fit.unwrap().mu, 0.18, 0.02, "the fit");
    }
}

#[test]
fn standard_errors_match_the_scatter_of_each_fit() {
    use FitMethod::*;
    let mut random = Rng::with_seed(6);
    let samples: Vec<Sample> = (0..400).map(|_| draw(1000, 0.18, 0.2, Design::Fixed(10), &mut random)).collect();
    for method in [MaximumLikelihood, TwoMoments, MeanAndZeros, MeanAndOnesToZeros] {
        let fits: Vec<_> = samples.iter().map(|sample| sample.fit(method).unwrap()).collect();
        let total = |of: fn(&wolfgate::stats::Fit) -> f64| fits.iter().map(|fit| of(fit).powi(2)).sum::<f64>().sqrt();
        assert_close(total(|fit| fit.standard_errors.mu), total(|fit| fit.mu - 0.18), 0.12, "mu");
        assert_close(total(|fit| fit.standard_errors.rho), total(|fit| fit.rho - 0.2), 0.12, "rho");
    }
}

#[test]
fn a_planned_test_meets_its_margin() {
    let mut random = Rng::with_seed(7);
    for (mu, rho, margin) in [(0.18, 0.2, 0.05), (0.01, 0.05, 0.004)] {
        let plan = Goal { rate: mu, rho, margin, attempts_each: 10, confidence: 0.95 }.plan().unwrap();
        let samples = (0..300).map(|_| draw(plan.users as usize, mu, rho, Design::Fixed(10), &mut random));
        let widths = samples.map(|sample| sample.interval(Default::default(), 0.95).unwrap()).map(|i| i.high - i.low);
        assert_close(widths.sum::<f64>() / 600.0, margin, 0.04, "half the width");
    }
}

#[test]
fn users_of_one_population_are_rarely_flagged() {
    let mut random = Rng::with_seed(8);
    for design in [Design::Fixed(10), Design::Fixed(50), Design::Stopping(5)] {
        let alarms = settings().map(|(users, mu, rho)| {
            let any_flagged = |sample: &Sample| !outliers(sample, 0.05).is_empty();
            (share(500, || draw(users, mu, rho, design, &mut random), any_flagged), users, mu, rho)
        });
        let (most, users, mu, rho) = alarms.max_by(|one, other| one.0.total_cmp(&other.0)).unwrap();
        println!("{design:?}: most false alarms {most} at {users} users, rate {mu}, rho {rho}");
        assert!(most <= 0.05);
    }
}

#[test]
fn poor_users_do_not_hide_each_other() {
    let mut random = Rng::with_seed(9);
    let mut users: Vec<_> =
        (0..200).map(|_| Design::Fixed(20).counts(rate(0.03, 0.02, &mut random), &mut random)).collect();
    users.extend([12, 13, 14, 14, 15, 16].map(|failures| (failures, 20)));
    let mut found: Vec<u64> = outliers(&Sample::new(users).unwrap(), 0.05).iter().map(|c| c.failures).collect();
    found.sort();
    assert_eq!(found, [12, 13, 14, 15, 16]);
}
