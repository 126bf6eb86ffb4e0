//! Who needs re-enrolling, and how each user's own rounds behave.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{Device, Estimate, Measure};
use crate::{
    Result,
    field::{Options, Presenter, ledger::Ledger},
    stats::{Counts, FitMethod, Interval, Sample, above_limit, outliers},
};

/// How many of the poorest users are listed even if they are not flagged.
const LISTED: usize = 10;

/// One user.
#[derive(Clone, Debug, Serialize)]
pub struct Person {
    /// Their name.
    pub subject: String,
    /// Without their attempts at devices that are flagged for rejections.
    #[serde(flatten)]
    pub counts: Counts,
    /// The posterior mean: their own failures/attempts, drawn towards everyone's.
    pub rate: f64,
    /// Of the posterior, with the fit taken as known.
    pub interval: Interval,
    /// Whether to re-enrol them.
    pub flagged: bool,
}

/// The flagged users first, then the poorest.
pub(super) fn assess(ledger: &Ledger, measure: Measure, devices: &[Device], options: &Options) -> Result<Vec<Person>> {
    let mut people: Vec<(&str, Counts)> =
        ledger.people.iter().map(|(subject, person)| (subject, measure.counts(&person.tally))).collect();
    // A failing device must not send its users to be re-enrolled.
    let is_failing = |device: &&Device| device.alarms.iter().any(|alarm| alarm.measure == measure);
    let failing: HashSet<&str> = devices.iter().filter(is_failing).map(|device| device.device.as_str()).collect();
    if failing.len() < devices.len() {
        for (_, device) in ledger.devices.iter().filter(|(name, _)| failing.contains(name)) {
            for (&person, tally) in &device.whole.people {
                let counts = &mut people[person as usize].1;
                *counts = *counts - measure.counts(tally);
            }
        }
    }
    people.retain(|(_, counts)| counts.attempts > 0);
    if people.is_empty() {
        return Ok(Vec::new());
    }

    let sample = Sample::new(people.iter().map(|&(_, counts)| counts))?;
    let population = sample.fit(FitMethod::MaximumLikelihood)?.population();
    let flagged = HashSet::from_iter(match options.tolerable_rate {
        Some(limit) => above_limit(&sample, limit, options.false_alarm),
        None => outliers(&sample, options.false_alarm),
    });
    let standing = |counts: &Counts| (flagged.contains(counts), population.given(*counts).mu(), counts.rate());
    let poorest_first = |one: &(&str, Counts), other: &(&str, Counts)| {
        standing(&other.1)
            .partial_cmp(&standing(&one.1))
            .unwrap_or(std::cmp::Ordering::Equal)
            .then_with(|| one.0.cmp(other.0))
    };
    let listed = people.iter().filter(|(_, counts)| flagged.contains(counts)).count().max(LISTED);
    if !options.every_user && listed < people.len() {
        people.select_nth_unstable_by(listed, poorest_first);
        people.truncate(listed);
    }
    people.sort_unstable_by(poorest_first);

    let mut intervals = HashMap::default();
    let describe = |(subject, counts): (&str, Counts)| {
        let posterior = population.given(counts);
        let interval = *intervals.entry(counts).or_insert_with(|| posterior.middle(options.confidence));
        Person { subject: subject.into(), counts, rate: posterior.mu(), interval, flagged: flagged.contains(&counts) }
    };
    Ok(people.into_iter().map(describe).collect())
}

/// Fits in which a user's repeated rounds are the clusters.
#[derive(Clone, Debug, Serialize)]
pub struct Rounds {
    /// Everyone's rounds together. Its interval holds for these users, not for others like them.
    pub pooled: Estimate,
    /// Each user's own.
    pub each: Vec<OwnRounds>,
}

/// One user's rounds.
#[derive(Clone, Debug, Serialize)]
pub struct OwnRounds {
    /// Their name.
    pub subject: String,
    /// Its `users` counts rounds.
    #[serde(flatten)]
    pub estimate: Estimate,
}

/// `None` if rounds were not asked for, or there are none.
pub(super) fn rounds(ledger: &Ledger, presenter: Presenter, options: &Options) -> Result<Option<Rounds>> {
    let Some(rounds) = ledger.rounds.as_ref().filter(|_| !ledger.gaps.visits_scattered) else { return Ok(None) };
    let (mut pooled, mut each) = (Sample::default(), Vec::new());
    for (person, (subject, _)) in (0..).zip(ledger.people.iter()) {
        let sample = rounds.get(&person).map(|rounds| rounds[presenter as usize].clone()).unwrap_or_default();
        pooled = pooled.with(&sample);
        let estimate = Estimate::new(sample, options.fit, options).map_err(|error| error.at(subject))?;
        each.extend(estimate.map(|estimate| OwnRounds { subject: subject.into(), estimate }));
    }
    each.sort_by(|one, other| one.subject.cmp(&other.subject));
    Ok(Estimate::new(pooled, options.fit, options)?.map(|pooled| Rounds { pooled, each }))
}
