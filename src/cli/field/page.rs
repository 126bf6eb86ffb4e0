//! The field report as a page.

use std::path::{Path, PathBuf};

use maud::{Markup, Render, html};
use wolfgate::{
    Result,
    field::{
        Report,
        report::{Bin, Comparison, Device, Estimate, MainRate, Measure, percent, percent_range},
    },
    stats::{Beta, Population},
};

use crate::page::{self, Axis, IntervalRow, Plot, gallery, intervals, table};

/// The most users or devices in a table or figure.
const SHOWN: usize = 40;

/// The most users whose curves fit in one figure.
const CURVES: usize = 5;

pub fn write(path: &Path, report: &Report, files: &[PathBuf]) -> Result<()> {
    let names: Vec<_> = files.iter().filter_map(|file| file.file_name()).map(|name| name.to_string_lossy()).collect();
    let body = html! {
        p { "From " (names.join(", ")) }
        div.verdict { @for sentence in &report.verdict { p { (sentence) } } }
        @if let Some(main) = &report.main {
            h2 { "Rates" }
            (rates(report))
            (gallery(report.comparison()?.map(|comparison| fits(main.measure, &comparison)).into_iter().chain(densities(report, main))))
            (devices(report, main))
            (people(report))
            (rounds(report)?)
        }
    };
    page::write(path, "Field report", &body)
}

fn estimates<'a>(
    report: &Report,
    [what, clusters]: [&str; 2],
    rows: impl Iterator<Item = (&'a str, Option<&'a Estimate>)>,
) -> Markup {
    let header = [what, "Rate", &format!("{} interval", percent(report.confidence)), "Failures", clusters, "rho"];
    let row = |(name, estimate): (&str, Option<&Estimate>)| match estimate {
        None => [name, "not measured", "", "", "", ""].map(String::from).to_vec(),
        Some(Estimate { fit, interval, counts, users, .. }) => {
            let rho = if fit.rho.is_nan() { "unknown".into() } else { format!("{:.3}", fit.rho) };
            vec![name.into(), percent(fit.mu), percent_range(*interval), counts.to_string(), users.to_string(), rho]
        }
    };
    table(&Vec::from_iter([header.map(String::from).to_vec()].into_iter().chain(rows.map(row))))
}

fn rates(report: &Report) -> Markup {
    let rows = report.measures.iter().map(|(measure, estimate)| (measure.title(), estimate.as_ref()));
    estimates(report, ["Kind", "Users"], rows)
}

fn with_bins(plot: Plot, bins: &[Bin]) -> Plot {
    let centre = |bin: &Bin| (bin.first + bin.last) as f64 / 2.0;
    let bar = |bin: &Bin| {
        let half = 0.42 * (bin.last - bin.first + 1) as f64;
        (centre(bin) - half, centre(bin) + half, bin.observed)
    };
    plot.bars("Observed", bins.iter().map(bar))
        .line("Beta-binomial fit", bins.iter().map(|bin| (centre(bin), bin.beta_binomial)))
        .line("Binomial fit", bins.iter().map(|bin| (centre(bin), bin.binomial)))
}

fn count_axis(title: &str, bins: &[Bin]) -> Axis {
    let (first, last) = (bins.first().map_or(0, |bin| bin.first), bins.last().map_or(0, |bin| bin.last));
    Axis::linear(title).whole().range(first as f64 - 0.5, last as f64 + 0.5)
}

fn fits(measure: Measure, comparison: &Comparison) -> Markup {
    let title = format!("{}: observed and fitted", measure.title());
    match comparison {
        Comparison::Failures(bins) => {
            with_bins(Plot::new(title, count_axis("Failures by one user", bins), Axis::linear("Users").whole()), bins)
        }
        Comparison::Streaks(bins) => {
            let axes = (count_axis("Failures in a row, at least", bins), Axis::linear("Share of visits").percent());
            with_bins(Plot::new(title, axes.0, axes.1), bins)
                .note("Visits stop at the first success, so runs of failures are compared.")
        }
    }
    .render()
}

/// Each curve that is a density. The others are single values, and are marked.
fn density_plot(title: &str, curves: &[(String, Population)]) -> Plot {
    const POINTS: u32 = 200;
    let end =
        curves.iter().map(|(_, curve)| curve.middle(0.99).high.max(2.0 * curve.mu())).fold(1e-9, f64::max).min(1.0);
    let step = end / f64::from(POINTS);
    // The mean over each step stays finite where the density does not, and misses no narrow peak.
    let point = |beta: Beta, index: u32| {
        let below = |index: u32| beta.tails((f64::from(index) * step).min(1.0)).lower;
        ((f64::from(index) + 0.5) * step, (below(index + 1) - below(index)) / step)
    };
    // A density that soars at an edge is cut off there, or it would flatten the rest.
    let height = |beta: Beta| {
        let shown = if beta.alpha < 1.0 || beta.beta < 1.0 { 3..POINTS - 3 } else { 0..POINTS };
        shown.map(|index| point(beta, index).1).fold(0.0, f64::max)
    };
    let top = curves.iter().map(|&(_, curve)| if let Population::Varied(beta) = curve { height(beta) } else { 0.0 });
    let x = Axis::linear("Rate of failure").percent().range(0.0, end);
    let y = Axis::linear("Density").range(0.0, 1.1 * top.fold(0.0, f64::max));
    curves.iter().fold(Plot::new(title, x, y), |plot, (name, curve)| match *curve {
        Population::Varied(beta) => plot.line(name, (0..POINTS).map(|index| point(beta, index))),
        _ => plot.mark(format!("{name}: no beta fit, mean {}", percent(curve.mu())), curve.mu()),
    })
}

fn densities(report: &Report, main: &MainRate) -> Option<Markup> {
    let everyone = main.estimate.fit.population();
    let Population::Varied(_) = everyone else { return None };
    let flagged = report.people.iter().filter(|person| person.flagged).take(CURVES);
    let mut curves = vec![("All users".to_owned(), everyone)];
    curves.extend(flagged.map(|person| (person.subject.clone(), everyone.given(person.counts))));
    let plot = density_plot("How users' rates spread", &curves).mark("Mean", everyone.mu());
    Some(plot.note("The fitted beta density, and the posterior of each flagged user.").render())
}

fn devices(report: &Report, main: &MainRate) -> Markup {
    let figure = |measure: Measure, estimate: fn(&Device) -> Option<&Estimate>| {
        let row = |device: &Device| {
            let Estimate { fit, interval, .. } = estimate(device)?;
            let label = if device.device.is_empty() { "(no name)".into() } else { device.device.clone() };
            let kind = usize::from(device.alarms.iter().any(|alarm| alarm.measure == measure));
            Some(IntervalRow { label, value: fit.mu, interval: *interval, kind })
        };
        let rows: Vec<_> = report.devices.iter().take(SHOWN).filter_map(row).collect();
        let fleet = report.measures[&measure].as_ref().filter(|_| !rows.is_empty())?;
        let axis = Axis::linear(format!("Rate, with its {} interval", percent(report.confidence))).percent();
        Some(intervals(measure.title(), &axis, &rows, &["No alarm", "Check it"], &[("All devices", fleet.fit.mu)]))
    };
    let figures = [
        figure(main.measure, |device| device.rejections.as_ref()),
        figure(Measure::FailureToAcquire, |device| device.acquisitions.as_ref()),
    ];
    html! { @if !report.devices.is_empty() { h2 { "Devices" } (gallery(figures.into_iter().flatten())) (more(report.devices.len())) } }
}

fn people(report: &Report) -> Markup {
    let header = ["Subject", "Failures", "Posterior rate", "Interval", "Advice"].map(String::from).to_vec();
    let rows = report.people.iter().take(SHOWN).map(|person| {
        let advice = if person.flagged { "re-enrol" } else { "" };
        vec![
            person.subject.clone(),
            person.counts.to_string(),
            percent(person.rate),
            percent_range(person.interval),
            advice.into(),
        ]
    });
    html! {
        @if !report.people.is_empty() {
            h2 { "Users who fail most" }
            (table(&Vec::from_iter([header].into_iter().chain(rows))))
            (more(report.people.len()))
        }
    }
}

fn rounds(report: &Report) -> Result<Markup> {
    let Some(rounds) = &report.rounds else { return Ok(Markup::default()) };
    let rows = |most: usize| {
        let each = rounds.each.iter().take(most).map(|own| (own.subject.as_str(), &own.estimate));
        [("Pooled", &rounds.pooled)].into_iter().chain(each)
    };
    let curves: Vec<_> = rows(CURVES).map(|(name, estimate)| (name.to_owned(), estimate.fit.population())).collect();
    let bins = rounds.pooled.failure_bins()?;
    let pooled = Plot::new(
        "Pooled rounds: observed and fitted",
        count_axis("Failures in one round", &bins),
        Axis::linear("Rounds").whole(),
    );
    Ok(html! {
        h2 { "Rounds as clusters" }
        (estimates(report, ["Subject", "Rounds"], rows(SHOWN).map(|(name, estimate)| (name, Some(estimate)))))
        (more(rounds.each.len()))
        (gallery([with_bins(pooled, &bins).render(), density_plot("How rates spread over rounds", &curves).render()]))
    })
}

fn more(count: usize) -> Markup {
    html! { @if count > SHOWN { p { "These are the first " (SHOWN) " of " (count) ". The JSON has them all." } } }
}
