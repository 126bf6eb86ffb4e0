//! An evaluation's plots.

use maud::{Markup, Render};
use wolfgate::evaluate::{Outcome, Report, RuleReport};

use crate::{
    data::words,
    page::{Axis, Plot},
};

pub fn det_plot(report: &Report) -> Markup {
    let points = || report.rules.iter().flat_map(|rule| &rule.curve.det).filter(|point| point.fmr > 0.0);
    let least = points().map(|point| point.fmr).fold(1e-3, f64::min);
    let (across, upright) = (Axis::log("False match rate").range(least, 0.5), Axis::log("False non-match rate"));
    let plot = Plot::new("DET curves", across.percent(), upright.percent());
    let add = |plot: Plot, rule: &RuleReport| {
        let shown = rule.curve.det.iter().filter(|point| point.fmr <= 0.5);
        plot.line(words::rule(rule.rule), shown.map(|point| (point.fmr, point.fnmr)))
    };
    report.rules.iter().fold(plot, add).note("Lower is better. A rate of zero cannot be drawn.").render()
}

pub fn promise_plot(report: &Report) -> Markup {
    let (across, upright) = (Axis::log("False match rate asked for"), Axis::log("False match rate measured"));
    let plot = Plot::new("Asked for and measured", across.percent(), upright.percent());
    let in_order = |rule: &RuleReport, measured: fn(&Outcome) -> f64| {
        let mut points: Vec<_> = rule.outcomes.iter().map(|outcome| (outcome.rate, measured(outcome))).collect();
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points
    };
    let add = |plot: Plot, rule: &RuleReport| {
        plot.line(words::rule(rule.rule), in_order(rule, |outcome| outcome.measures.far.rate))
    };
    let plot = report.rules.iter().fold(plot, add).line("As asked", in_order(&report.rules[0], |outcome| outcome.rate));
    plot.note("A rule above \"as asked\" lets in more impostors than it was asked to.").render()
}
