//! Is it the device? Each against the others, and against its own past.

use foldhash::HashMap;
use serde::Serialize;

use super::measure::{Estimate, Measure, sample_of};
use crate::{
    Result,
    field::{
        Options,
        ledger::{self, Ledger, Period, RECENT_DAYS},
    },
    stats::{Counts, FitMethod, IntervalMethod, Population, Sample, p_value_of_excess},
};

/// One device.
#[derive(Clone, Debug, Serialize)]
pub struct Device {
    /// Empty for the attempts that name none.
    pub device: String,
    /// Whether it has any alarm.
    pub flagged: bool,
    /// What is wrong with it.
    pub alarms: Vec<Alarm>,
    /// Of the report's main kind.
    pub rejections: Option<Estimate>,
    /// Failures to acquire.
    pub acquisitions: Option<Estimate>,
}

/// More failures than chance and the spread among users explain.
#[derive(Clone, Debug, Serialize)]
pub struct Alarm {
    /// The kind of failure.
    pub measure: Measure,
    /// Its latest days of use, against its own past. `None` is its whole record, against the other devices.
    pub latest_days: Option<usize>,
    /// Its own.
    pub counts: Counts,
    /// What those are compared with.
    pub baseline: Counts,
    /// Before allowing for the number of comparisons.
    pub p_value: f64,
}

/// The devices, flagged ones first and then the poorest, and the number of comparisons made.
pub(super) fn assess(ledger: &Ledger, rejections: Measure, options: &Options) -> Result<(Vec<Device>, u64)> {
    let is_known = |(name, device): &(&str, &ledger::Device)| !name.is_empty() || !device.days.is_empty();
    let known = ledger.devices.iter().filter(is_known);
    let mut devices: Vec<Device> = known
        .clone()
        .map(|(name, _)| Device {
            device: name.into(),
            flagged: false,
            alarms: Vec::new(),
            rejections: None,
            acquisitions: None,
        })
        .collect();
    let mut comparisons = 0;
    for measure in [rejections, Measure::FailureToAcquire] {
        let whole = |(_, device): (&str, &ledger::Device)| {
            let people = device.whole.people.values().map(|tally| measure.counts(tally));
            sample_of(people, &device.whole.strangers, |tally| measure.counts(tally))
        };
        let samples: Vec<Sample> = known.clone().map(whole).collect::<Result<_>>()?;
        let fleet = samples.iter().fold(Sample::default(), Sample::with);
        if measure == Measure::FailureToAcquire && fleet.total().failures == 0 {
            continue;
        }
        for (((_, record), sample), device) in known.clone().zip(samples).zip(&mut devices) {
            let mut compare = |latest_days: Option<usize>, own: &Sample, baseline: &Sample| {
                if own.users() > 0 && baseline.users() > 0 {
                    comparisons += 1;
                    device.alarms.extend(suspicion(measure, latest_days, own, baseline, options));
                }
            };
            compare(None, &sample, &fleet.clone().without(&sample));
            let week = RECENT_DAYS.min(record.days.len() / 2);
            for days in (1..=week).filter(|&days| days == 1 || days == week) {
                let (latest, before) = split(record, days, measure)?;
                compare(Some(days), &latest, &before);
            }
            let estimate = if measure == rejections { &mut device.rejections } else { &mut device.acquisitions };
            *estimate = estimate_of(sample, options)?;
        }
    }
    for device in &mut devices {
        device.alarms.retain(|alarm| alarm.p_value * (comparisons as f64) < options.false_alarm);
        device.flagged = !device.alarms.is_empty();
    }
    devices.retain(|device| device.rejections.is_some() || device.acquisitions.is_some());
    let rate = |device: &Device| device.rejections.as_ref().map_or(0.0, |estimate| estimate.fit.mu);
    devices.sort_by(|a, b| b.flagged.cmp(&a.flagged).then(rate(b).total_cmp(&rate(a))).then(a.device.cmp(&b.device)));
    Ok((devices, comparisons))
}

/// First tries are not kept for each device, and without them retries leave the default interval wide
/// however many users there are. With this many, the profile interval is sound.
fn estimate_of(sample: Sample, options: &Options) -> Result<Option<Estimate>> {
    const MANY_FAILING: u64 = 100;
    let has_many = options.interval == IntervalMethod::Default && sample.users_who_failed() >= MANY_FAILING;
    let interval = if has_many { IntervalMethod::Profile } else { options.interval };
    Estimate::new(sample, FitMethod::MaximumLikelihood, &Options { interval, ..options.clone() })
}

fn suspicion(
    measure: Measure,
    latest_days: Option<usize>,
    own: &Sample,
    others: &Sample,
    options: &Options,
) -> Option<Alarm> {
    let (counts, baseline) = (own.total(), others.total());
    let if_alike = |counts: Counts| Population::Alike(baseline.rate()).p_value(counts);
    // An excess that independent attempts would explain needs no fit.
    if if_alike(counts) >= options.false_alarm {
        return None;
    }
    // One poor user must not condemn a device, so the excess has to show without its worst.
    let (_, worst) = own.rows().map(|(counts, _)| (if_alike(counts), counts)).min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mut rest = own.clone();
    rest.remove(worst, 1);
    Some(Alarm { measure, latest_days, counts, baseline, p_value: p_value_of_excess(&rest, others) })
}

/// A device's latest days, and the time before them.
fn split(device: &ledger::Device, days: usize, measure: Measure) -> Result<(Sample, Sample)> {
    let strangers = |period: &Period| sample_of([], &period.strangers, |tally| measure.counts(tally));
    let (mut people, mut latest_strangers) = (HashMap::<u32, Counts>::default(), Sample::default());
    for period in device.recent.values().rev().take(days) {
        for (&person, tally) in &period.people {
            let sum = people.entry(person).or_default();
            *sum = *sum + measure.counts(tally);
        }
        latest_strangers = latest_strangers.with(&strangers(period)?);
    }
    let before = |(person, tally)| measure.counts(tally) - people.get(person).copied().unwrap_or_default();
    let earlier_strangers = strangers(&device.whole)?.without(&latest_strangers);
    Ok((
        Sample::new(people.values().copied())?.with(&latest_strangers),
        Sample::new(device.whole.people.iter().map(before))?.with(&earlier_strangers),
    ))
}
