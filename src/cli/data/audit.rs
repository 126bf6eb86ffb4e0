//! audit.

use std::path::PathBuf;

use maud::{Markup, Render};
use wolfgate::{
    Result, Rule,
    audit::{self, Family, Histogram, Portrait, Report, RuleReport},
    evaluate::Population,
    stats::Interval,
};

use super::{
    document::{Block, show},
    files::Files,
    progress,
    trial::{self, TrialOptions},
    words::{self, count, number, percent},
};
use crate::{
    output::Output,
    page::{Axis, IntervalRow, Plot, intervals},
};

/// Build wolves from some of your subjects, and try them on the others
#[derive(clap::Args)]
#[command(after_help = "Examples:
  wolfgate audit site.db --html audit.html
  wolfgate audit templates.npz --delta 0.001 --threshold 0.32")]
pub struct Audit {
    /// A database, which is not changed, or a file or folder of templates
    database: PathBuf,
    /// Delta, and the false match rate to tune the legacy thresholds to
    #[arg(long, visible_alias = "rate")]
    #[arg(default_value_t = audit::Audit::default().rate, value_parser = crate::share::parse_share)]
    delta: f64,
    #[command(flatten)]
    trial: TrialOptions,
    /// The steps of hill climbing against each rule
    #[arg(long, value_name = "N", default_value_t = audit::Audit::default().steps)]
    steps: u32,
    /// Another seed makes other wolves
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    files: Files,
}

impl Audit {
    pub fn run(self, output: &Output) -> Result<()> {
        let population = match trial::enrolled(&self.database)? {
            Some(population) => population,
            None => Population::read(self.files.source(&self.database), &mut progress("Reading"))?,
        };
        let audit = audit::Audit { rate: self.delta, fixed: self.trial.fixed(), steps: self.steps, seed: self.seed };
        let report = audit.run(&population, &mut progress("Auditing"))?;
        show(output, &report, &trial::title("Audit", &self.database), &blocks(&report), self.trial.html.as_deref())
    }
}

fn rule_name(rule: &RuleReport) -> &'static str {
    match (rule.rule, rule.floor) {
        (Rule::Fixed, Some(_)) => "Fixed, with a floor",
        (Rule::Fixed, None) => "Fixed, no floor",
        (rule, _) => words::rule(rule),
    }
}

fn family_name(family: Family) -> &'static str {
    match family {
        Family::TinyMask => "tiny mask",
        Family::PatchMask => "patch mask",
        Family::Majority => "majority",
        Family::PrincipalDirection => "principal direction",
        Family::RadialStripes => "radial stripes",
        Family::Mix => "AND/OR mix",
        Family::HillClimbing => "hill climbing",
    }
}

fn blocks(report: &Report) -> Vec<Block> {
    let working: Vec<&RuleReport> = report.rules.iter().filter(|rule| !rule.declines).collect();
    let floor = report.rules.iter().find_map(|rule| rule.floor).unwrap_or_default();
    let mut summary = vec![format!(
        "{} wolves were built from {} and tried on {} others, with each rule set for a false match rate of {}.",
        report.wolves,
        count(report.subjects_built_from, "subject"),
        report.subjects_attacked,
        percent(report.rate),
    )];
    if let [default, .., daugman, fixed, _] = &report.rules[..] {
        let [fixed, daugman, default] = [fixed, daugman, default].map(|rule| rule.best.opened);
        summary.push(format!(
            "The best opened {fixed} of them under a fixed threshold with a floor, {daugman} under Daugman's rule, and \
             {default} under the default rule."
        ));
    }
    summary.extend(words::left_out(&report.left_out));
    let by_family = |(index, family): (usize, Family)| {
        let opened = working.iter().map(|rule| rule.families[index].opened.to_string());
        [family_name(family).to_owned()].into_iter().chain(opened).collect()
    };
    let titles: Vec<&str> = ["Wolf"].into_iter().chain(working.iter().map(|rule| rule_name(rule))).collect();
    vec![
        Block::Verdict(summary),
        Block::table(
            &["Rule", "Ordinary impostors", "Best wolf", "Opens", "WAP at least", "WAP at most"],
            report.rules.iter().map(rule_row),
        ),
        Block::Paragraph(format!(
            "WAP is the share of subjects that the best possible input opens. The best wolf found gives only a lower \
             bound on it, since a better one may exist. The upper bound is guaranteed by counting, among the subjects \
             attacked. The floor is {floor} bits valid in both templates."
        )),
        Block::Figures(vec![wap_plot(&working)]),
        Block::Figures(report.portraits.iter().flat_map(portrait_plots).collect()),
        Block::Heading(format!("Subjects opened, of {}", report.subjects_attacked)),
        Block::table(&titles, Family::ALL.into_iter().enumerate().map(by_family)),
    ]
}

fn rule_row(rule: &RuleReport) -> Vec<String> {
    let name = match rule.rule.uses_cohort() {
        true => rule_name(rule).into(),
        false => format!("{} ({})", rule_name(rule), number(rule.setting, 3)),
    };
    if rule.declines {
        return [&name, "too few subjects", "-", "-", "-", "-"].map(String::from).into();
    }
    let wolf = if rule.best.opened > 0 { family_name(rule.best.family) } else { "none" };
    let at_most = if rule.wap_at_most < 1.0 { percent(rule.wap_at_most) } else { "no bound".into() };
    vec![name, percent(rule.far), wolf.into(), rule.best.opened.to_string(), percent(rule.best.ar_w), at_most]
}

fn wap_plot(rules: &[&RuleReport]) -> Markup {
    let row = |rule: &&RuleReport| IntervalRow {
        label: rule_name(rule).into(),
        value: rule.best.ar_w,
        interval: Interval { low: 0.0, high: rule.best.ar_w },
        kind: usize::from(rule.wap_at_most >= 1.0),
    };
    let axis = Axis::linear("Share of subjects that one input opened").percent().range(0.0, 1.0);
    let rows: Vec<IntervalRow> = rules.iter().map(row).collect();
    intervals("The best wolf against each rule", &axis, &rows, &["Has a guaranteed bound", "Has none"], &[])
}

/// The wolf and the ordinary probe, on the same axis.
fn portrait_plots(portrait: &Portrait) -> [Markup; 2] {
    let Portrait { rule, family, edges, wolf, ordinary } = portrait;
    let marks = wolf.thresholds.iter().chain(&ordinary.thresholds).map(|&(_, threshold)| threshold);
    let all = edges.iter().copied().chain(marks);
    let (low, high) = (all.clone().fold(f64::INFINITY, f64::min), all.fold(f64::NEG_INFINITY, f64::max));
    let (distance, whose) =
        if *rule == Rule::Fixed { ("Raw", "the fixed rule") } else { ("Normalised", "Daugman's rule") };
    let plot = |title: String, Histogram { counts, thresholds }: &Histogram| {
        let across = Axis::linear(format!("{distance} distance")).range(low - 0.005, high + 0.005);
        let bars = edges.windows(2).zip(counts).map(|(ends, &count)| (ends[0], ends[1], count as f64));
        let plot = Plot::new(title, across, Axis::linear("Subjects").whole()).bars("Distances", bars);
        let plot = thresholds.iter().fold(plot, |plot, &(rule, threshold)| plot.mark(words::rule(rule), threshold));
        plot.note("Left of a threshold passes. Drawn for the nearest subject.").render()
    };
    [
        plot(format!("The best wolf against {whose} ({})", family_name(*family)), wolf),
        plot("An ordinary impostor".into(), ordinary),
    ]
}
