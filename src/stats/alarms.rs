//! Tests that single out users and groups, with control of false alarms.

use super::{Beta, Counts, Population, Sample, likelihood::Likelihood, special::root};

/// The counts that are worse than the spread among the other users explains. If all users are of one
/// population, the chance that any is returned is at most about `false_alarm`.
///
/// Poor users hide each other by widening the fit. So the worst one, then the worst two, and so on,
/// are set aside and tested against the rest, as in Rosner's test for outliers.
pub fn outliers(sample: &Sample, false_alarm: f64) -> Vec<Counts> {
    const LEAST_USERS: u64 = 3;
    let (users, total) = (sample.users(), sample.total());
    if users < LEAST_USERS || total.failures == 0 {
        return Vec::new();
    }
    let level = false_alarm / users as f64;
    let everyone = sample.most_likely(&Likelihood::new(sample)).population();
    // No spread makes a high count rarer than the binomial does, which rules most users out cheaply.
    let floor = Population::Alike(total.rate() / 2.0);
    let mut suspects: Vec<(f64, Counts, u64)> = sample
        .rows()
        .filter(|&(counts, _)| counts.rate() > everyone.mu() && floor.p_value(counts) < level.max(0.01))
        .map(|(counts, users)| (everyone.p_value(counts), counts, users))
        .collect();
    suspects.sort_by(|one, other| one.0.total_cmp(&other.0));

    // Setting many aside would leave a rest that is narrower than the population.
    let most_set_aside = (users / 10).min(2 * users.isqrt()).max(1);
    let (mut rest, mut set_aside, mut next_test) = (sample.clone(), 0, 1);
    let mut found = Vec::new();
    for (rank, &(_, counts, alike)) in suspects.iter().enumerate() {
        let taken = if rank == 0 { alike.min(most_set_aside) } else { alike };
        set_aside += taken;
        if set_aside > most_set_aside {
            break;
        }
        rest.remove(counts, taken);
        if set_aside >= next_test || rank + 1 == suspects.len() {
            next_test = set_aside + set_aside / 4 + 1;
            let others = cautious_fit(&rest);
            let stands_out = |counts: &Counts| others.p_value(*counts) < level;
            if stands_out(&counts) {
                found = suspects.iter().map(|suspect| suspect.1).take(2 * rank + 2).filter(stands_out).collect();
            }
        }
    }
    found
}

/// A population as poor and as varied as the sample plausibly allows. The best fit would raise false
/// alarms, since few users or few failures usually look more alike than they are.
fn cautious_fit(sample: &Sample) -> Population {
    /// The fall in log-likelihood at a one-sided 95% limit.
    const PLAUSIBLE: f64 = 1.353;
    /// The theta of rho = 0.2. Rare failures say almost nothing of rho, and would let it excuse anyone.
    const WIDEST_UNSEEN: f64 = 0.25;
    // As with Student's t, limits from a handful of users must be wider still. Only those who failed show a spread.
    let caution = |users: u64| 1.0 + 6.0 / users.max(1) as f64;
    let (errors, fall) = (caution(sample.users()).sqrt(), PLAUSIBLE * caution(sample.users_who_failed()));
    let mut sample = sample.clone();
    // One more failure keeps the rate above zero.
    sample.insert(Counts { failures: 1, attempts: (sample.total().attempts / sample.users()).max(2) }, 1);
    let likelihood = Likelihood::new(&sample);
    let peak = Likelihood::joint_peak(&[&likelihood]);
    let margin = |spread: f64| likelihood.profile(spread.exp()) - peak.value + fall;
    let widest = WIDEST_UNSEEN.max(2.0 * peak.theta).ln();
    let theta = if margin(widest) >= 0.0 { widest } else { root(margin, peak.theta.ln().max(-60.0), widest) }.exp();
    let mu = likelihood.best_mu(theta);
    let error = (-likelihood.derivatives(mu, theta).mu_mu).sqrt().recip();
    Population::from_spread((mu + errors * error).min(1.0), theta)
}

/// The counts that show a rate above `limit`, by exact tests and Benjamini and Hochberg's rule: of the
/// users found, at most a share `false_alarm` is expected to be within the limit.
pub fn above_limit(sample: &Sample, limit: f64, false_alarm: f64) -> Vec<Counts> {
    let mut rows: Vec<_> =
        sample.rows().map(|(counts, users)| (Population::Alike(limit).p_value(counts), counts, users)).collect();
    rows.sort_by(|one, other| one.0.total_cmp(&other.0));
    let level = false_alarm / sample.users() as f64;
    let (mut users_so_far, mut found) = (0, 0);
    for (rank, &(p_value, _, users)) in rows.iter().enumerate() {
        users_so_far += users;
        if p_value <= level * users_so_far as f64 {
            found = rank + 1;
        }
    }
    rows[..found].iter().map(|row| row.1).collect()
}

/// The one-sided p-value that `group` fails more than `others`, by the likelihood ratio with one rho.
/// NaN if there are too few users to tell. Users who are in both make it cautious.
pub fn p_value_of_excess(group: &Sample, others: &Sample) -> f64 {
    let users = (group.users() + others.users()) as f64;
    if group.users() == 0 || others.users() == 0 || users < 4.0 {
        return f64::NAN;
    }
    let [together, group, others] = [&group.clone().with(others), group, others].map(Likelihood::new);
    let apart = Likelihood::joint_peak(&[&group, &others]);
    let statistic = 2.0 * (apart.value - Likelihood::joint_peak(&[&together]).value).max(0.0);
    // This is Student's test when rates are normal, and so allows for rho being estimated from few users.
    let beyond = Beta { alpha: 0.5, beta: users / 2.0 - 1.0 }.tails(-(-statistic / users).exp_m1()).upper / 2.0;
    if group.best_mu(apart.theta) > others.best_mu(apart.theta) { beyond } else { 1.0 - beyond }
}
