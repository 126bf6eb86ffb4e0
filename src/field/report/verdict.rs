//! The report in plain sentences.

use super::{Alarm, Claim, Device, Estimate, Finding, MainRate, Measure, Report};
use crate::{
    field::{Options, ledger::Gaps},
    stats::{FitStatus, Interval, IntervalMethod},
};

/// How many users or devices a sentence names.
const NAMED: usize = 5;

/// A share as a percentage: to two decimals, or to two significant digits if it is small.
pub fn percent(share: f64) -> String {
    let value = 100.0 * share;
    let decimals = (1.0 - value.min(100.0 - value).max(1e-9).log10().floor()).max(2.0) as usize;
    format!("{}%", format!("{value:.decimals$}").trim_end_matches('0').trim_end_matches('.'))
}

/// Such as "8.1% to 30%".
pub fn percent_range(interval: Interval) -> String {
    format!("{} to {}", percent(interval.low), percent(interval.high))
}

fn several(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Quoted, so that no name can pass for part of the verdict.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace(char::is_control, "\u{fffd}").replace('"', "\\\""))
}

pub(super) fn sentences(report: &Report, gaps: &Gaps, options: &Options) -> Vec<String> {
    let Some(main) = &report.main else { return vec!["There are no attempts to report.".into()] };
    let mut sentences = vec![rate(main.measure, &main.estimate, report), clustering(main)];
    sentences.extend(report.claims.iter().map(|claim| finding(claim, report)));
    sentences.extend(in_a_row(main));
    let others = || report.measures.iter().filter(|(measure, _)| **measure != main.measure);
    sentences.extend(others().filter_map(|(&measure, estimate)| Some(rate(measure, estimate.as_ref()?, report))));
    let absent: Vec<String> = others()
        .filter(|(measure, estimate)| {
            estimate.is_none() && !matches!(measure, Measure::UncheckedRejection | Measure::TroubledVisit)
        })
        .map(|(measure, _)| measure.title().to_lowercase())
        .collect();
    sentences.extend((!absent.is_empty()).then(|| format!("Not measured: {}.", absent.join(", "))));
    sentences.extend(people(report, options));
    sentences.extend(devices(report));
    sentences.push(sufficiency(main));
    sentences.extend(rounds(report, options));
    sentences.extend(cautions(main, gaps, options));
    sentences
}

fn rate(measure: Measure, estimate: &Estimate, report: &Report) -> String {
    format!(
        "{}: {} of {} ({} interval {}), from {} by {}.",
        measure.title(),
        percent(estimate.fit.mu),
        measure.unit(),
        percent(report.confidence),
        percent_range(estimate.interval),
        estimate.counts,
        several(estimate.users, "user"),
    )
}

fn clustering(main: &MainRate) -> String {
    let Estimate { fit, counts, users, .. } = main.estimate;
    let mut finding = match fit.status {
        FitStatus::AllZero => "Nobody failed, so the interval counts users, not attempts".into(),
        FitStatus::AllFail => "Every attempt failed, so the interval counts users, not attempts".into(),
        FitStatus::RhoUnidentified => "Nobody tried twice, so clustering cannot be measured".into(),
        FitStatus::NoSolution => "This way of fitting has no solution here: use maximum likelihood".into(),
        _ if users == 1 => "One user cannot show how people differ".into(),
        FitStatus::BoundaryRho1 => "Each user failed always or never (rho 1)".into(),
        _ if fit.lr_p_value < 0.05 => format!("Failures cluster in people (rho {:.3})", fit.rho),
        _ => format!("No clear sign that failures cluster in people (rho {:.3})", fit.rho),
    };
    if percent(fit.mu) != percent(counts.rate()) && (fit.mu / counts.rate() - 1.0).abs() > 0.02 {
        finding += &format!(". The rate is the average user's; failures over attempts is {}", percent(counts.rate()));
    }
    format!(
        "{finding}. For comparison only, a naive binomial interval would claim {}.",
        percent_range(main.naive_interval)
    )
}

fn finding(claim: &Claim, report: &Report) -> String {
    let limit = |side: fn(Interval) -> f64| {
        report.measures[&claim.measure].as_ref().map(|estimate| percent(side(estimate.interval))).unwrap_or_default()
    };
    let finding = match claim.finding {
        Finding::Refuted if claim.measure == Measure::UncheckedRejection => {
            format!("is not believable, unless impostors explain it: the rate is at least {}", limit(|i| i.low))
        }
        Finding::Refuted => format!("is not believable: the rate is at least {}", limit(|i| i.low)),
        Finding::Undecided => format!("is neither shown nor ruled out: the rate could be up to {}", limit(|i| i.high)),
        Finding::Confirmed => format!("is borne out: the rate is at most {}", limit(|i| i.high)),
        Finding::Untested => "is untested: there are no such attempts".into(),
    };
    let errors = if claim.measure == Measure::FalseAcceptance { "acceptances" } else { "rejections" };
    format!("The claim of {} false {errors} {finding}.", percent(claim.claimed))
}

fn in_a_row(main: &MainRate) -> Option<String> {
    let longest = main.in_a_row.last().filter(|_| main.measure.customer().is_some())?;
    let (share, if_alike) = (percent(longest.share), percent(longest.share_if_alike));
    let contrast = if share == if_alike {
        String::new()
    } else {
        format!(", not the {if_alike} that one rate for all would give")
    };
    Some(format!(
        "About {share} of people will be rejected {} in a row{contrast}.",
        several(longest.tries.into(), "time")
    ))
}

fn people(report: &Report, options: &Options) -> Option<String> {
    let flagged: Vec<_> = report.people.iter().filter(|person| person.flagged).collect();
    let mut names: Vec<String> = flagged
        .iter()
        .take(NAMED)
        .map(|person| format!("{} (failed {})", quoted(&person.subject), person.counts))
        .collect();
    names.extend((flagged.len() > NAMED).then(|| format!("and {} more", flagged.len() - NAMED)));
    let (count, names, risk) = (several(flagged.len() as u64, "user"), names.join(", "), percent(report.false_alarm));
    report.people.first()?;
    Some(match (options.tolerable_rate.map(percent), flagged.is_empty()) {
        (None, true) => "No user stands out from the spread among the others.".into(),
        (None, false) => {
            format!("Re-enrol {count}, far worse than the others: {names}. Risk of a false alarm: {risk}.")
        }
        (Some(limit), true) => format!("No user is shown to fail more than {limit} of the time."),
        (Some(limit), false) => format!(
            "Re-enrol {count}, failing more than {limit} of the time: {names}. Up to {risk} may be false alarms."
        ),
    })
}

fn devices(report: &Report) -> Vec<String> {
    let reason = |alarm: &Alarm| {
        let (own, baseline) = (percent(alarm.counts.rate()), percent(alarm.baseline.rate()));
        let title = alarm.measure.title().to_lowercase();
        match alarm.latest_days {
            None => format!("{title} {own}, against {baseline} on the other devices"),
            Some(1) => format!("{title} {own} on its latest day, against {baseline} before"),
            Some(days) => format!("{title} {own} in its latest {days} days, against {baseline} before"),
        }
    };
    let advice = |device: &Device| {
        let name =
            if device.device.is_empty() { "the device".into() } else { format!("device {}", quoted(&device.device)) };
        format!("Check {name}: {}.", device.alarms.iter().map(reason).collect::<Vec<_>>().join("; "))
    };
    let flagged = report.devices.iter().filter(|device| device.flagged);
    let mut sentences: Vec<String> = flagged.clone().take(NAMED).map(advice).collect();
    match flagged.count() {
        0 if report.device_comparisons > 0 => {
            sentences.push("No device is clearly worse than the others or than its own past.".into())
        }
        count if count > NAMED => {
            sentences.push(format!("Check {} too.", several((count - NAMED) as u64, "more device")))
        }
        _ => {}
    }
    sentences
}

fn sufficiency(main: &MainRate) -> String {
    let Estimate { counts, effective_failures, meets_rule_of_30, users, .. } = main.estimate;
    let mut sentence = format!(
        "{} for Doddington's rule of 30: {} seen, worth {} independent.",
        if meets_rule_of_30 { "Enough errors" } else { "Too few errors" },
        counts.failures,
        effective_failures.floor(),
    );
    if let Some(plan) = main.plan.filter(|plan| plan.users > users) {
        let each = several(plan.attempts / plan.users, "attempt");
        sentence += &format!(" To know the rate within 30% of itself, test {} users with {each} each.", plan.users);
    }
    sentence
}

fn rounds(report: &Report, options: &Options) -> Vec<String> {
    const MOST_LISTED: usize = 20;
    let Some(rounds) = &report.rounds else {
        return Vec::from_iter(
            options.rounds.then(|| "There are no rounds to fit: name each attempt's subject and visit.".into()),
        );
    };
    let describe = |whose: &str, Estimate { fit, users, counts, interval, .. }: &Estimate| {
        let shape = match fit.status {
            FitStatus::Interior => format!("alpha {:.3}, beta {:.3}", fit.alpha, fit.beta),
            FitStatus::BoundaryRho0 => "rounds alike".into(),
            _ => "no beta fit".into(),
        };
        let (rate, range, rounds) = (percent(fit.mu), percent_range(*interval), several(*users, "round"));
        format!("Rounds of {whose}: {rate} ({range}), from {counts} in {rounds}; {shape}.")
    };
    let own = rounds.each.iter().take(MOST_LISTED).map(|own| describe(&quoted(&own.subject), &own.estimate));
    let unlisted = rounds.each.len().saturating_sub(MOST_LISTED) as u64;
    let more = (unlisted > 0).then(|| format!("The JSON has the rounds of {}.", several(unlisted, "more user")));
    own.chain(more).chain([describe("these users, pooled", &rounds.pooled)]).collect()
}

fn cautions(main: &MainRate, gaps: &Gaps, options: &Options) -> impl Iterator<Item = String> {
    let notes = [
        gaps.presenter_assumed.then(|| "with no `kind` column, attempts were taken as genuine".into()),
        (gaps.without_subject > 0).then(|| {
            let unit = if gaps.without_subject_or_visit > 0 { "visit or lone attempt" } else { "visit" };
            let attempts = several(gaps.without_subject, "attempt");
            format!("{attempts} had no subject. Each such {unit} counts as a user, so intervals are too narrow if people came back")
        }),
        gaps.visits_scattered.then(|| "visits were not counted, since their rows are scattered: sort the file by time".into()),
        (options.interval == IntervalMethod::Profile && main.estimate.users < 30)
            .then(|| "the profile interval can be too narrow with under 30 users".into()),
        (options.interval == IntervalMethod::ExtraUser && main.estimate.sample.equal_attempts().is_none())
            .then(|| "the extra-user interval is too low if users stopped at a success".into()),
    ];
    notes.into_iter().flatten().map(|note: String| format!("Note: {note}."))
}
