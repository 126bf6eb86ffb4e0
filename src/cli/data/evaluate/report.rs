//! An evaluation in words and tables.

use wolfgate::{
    Rule,
    evaluate::{Animal, Data, Options, Outcome, Report, RuleReport},
    stats::Rate,
};

use super::plots::{det_plot, promise_plot};
use crate::data::{
    document::Block,
    words::{self, count, number, percent, percent_range},
};

pub fn blocks(report: &Report, options: &Options) -> Vec<Block> {
    let mut blocks = vec![Block::Verdict(describe_data(&report.data))];
    blocks.push(Block::Figures(vec![det_plot(report), promise_plot(report)]));
    for (index, &rate) in options.rates.iter().enumerate() {
        blocks.push(Block::Heading(format!("Asked for a false match rate of {}", percent(rate))));
        let titles = ["Rule", "False matches", "Ratio", "False non-matches", "With hindsight"];
        blocks.push(Block::table(&titles, report.rules.iter().map(|rule| outcome_row(rule, index))));
        let notes = cautions(report, index);
        blocks.extend((!notes.is_empty()).then(|| Block::Paragraph(notes.join(" "))));
    }
    let tuning = match options.fixed.threshold {
        Some(_) => "The fixed threshold is yours.",
        None => "A legacy threshold is tuned on one half of the subjects and tested on the other.",
    };
    blocks.push(Block::Paragraph(format!(
        "{tuning} In brackets are 95% intervals, which count subjects and not pairs. The ratio is false matches over \
         the rate asked for. \"With hindsight\" is the false non-match rate at the loosest setting whose false \
         matches on this data stay within that rate."
    )));

    blocks.push(Block::Heading("Equal error rate".into()));
    let eer = |RuleReport { rule, curve, .. }: &RuleReport| {
        let [closest, fvc2000] = [curve.eer, curve.eer_fvc2000].map(|eer| eer.map_or("not reached".into(), percent));
        vec![words::rule(*rule).into(), closest, fvc2000]
    };
    blocks.push(Block::table(&["Rule", "EER", "As pyeer defines it"], report.rules.iter().map(eer)));
    blocks.extend(zoo(report, options.rates.len() / 2));
    blocks.push(Block::Paragraph(
        "These impostors made no effort. For crafted wolves, run `wolfgate audit` on templates.".into(),
    ));
    blocks
}

fn describe_data(data: &Data) -> Vec<String> {
    let counts = format!("{} and {}", count(data.subjects, "subject"), count(data.probes, "probe"));
    let mut sentences = Vec::new();
    if let (Some(geometry), Some(floor)) = (data.geometry, data.floor) {
        sentences.push(format!(
            "Templates of {}: {counts}. Each subject's first template is enrolled. The fixed rule needs {floor} bits \
             valid in both templates.",
            words::geometry(geometry)
        ));
    }
    if let Some(order) = data.order {
        sentences.push(format!(
            "Scores where {}: {counts}. The default rule had the references' profiles, measured on other subjects' \
             probes, for {} of them. Daugman's rule cannot be used on scores.",
            words::order(order),
            data.probes_with_profiles
        ));
    }
    if let Some(id) = &data.first_without_reference {
        let probes = count(data.probes_without_reference, "probe");
        sentences.push(format!("Used only as impostors, with no reference of the same id: {probes}, such as {id:?}."));
    }
    if data.subjects_not_sampled > 0 {
        sentences.push(format!("They are a sample, which leaves out {}.", count(data.subjects_not_sampled, "subject")));
    }
    sentences.extend(words::left_out(&data.left_out));
    if data.failed_comparisons > 0 {
        sentences.push(format!("{} failed or had no score.", count(data.failed_comparisons, "comparison")));
    }
    if data.failed_comparisons + data.left_out.failed_captures > 0 {
        sentences.push("An enrolled subject's own claim that fails so counts as a false non-match.".into());
    }
    sentences
}

fn with_interval(Rate { rate, interval }: Rate) -> String {
    format!("{} ({})", percent(rate), percent_range(interval))
}

/// Whether the rule set no threshold for any probe that it could have accepted.
fn is_idle(outcome: &Outcome) -> bool {
    outcome.declined > 0 && outcome.measures.ar == 0.0
}

fn outcome_row(rule: &RuleReport, index: usize) -> Vec<String> {
    let (outcome @ Outcome { rate, thresholds, measures, .. }, name) = (&rule.outcomes[index], words::rule(rule.rule));
    let thresholds: Vec<String> = thresholds.iter().map(|&threshold| number(threshold, 4)).collect();
    let name = if thresholds.is_empty() { name.into() } else { format!("{name} at {}", thresholds.join(", ")) };
    let hindsight = rule.curve.operating_points[index].map_or("-".into(), |point| percent(point.fnmr));
    if is_idle(outcome) {
        return vec![name, "declines".into(), "-".into(), "-".into(), hindsight];
    }
    let times = format!("{:.2}x", measures.far.rate / rate);
    vec![name, with_interval(measures.far), times, with_interval(measures.frr), hindsight]
}

fn cautions(report: &Report, index: usize) -> Vec<String> {
    let outcomes = report.rules.iter().map(|rule| (rule.rule, &rule.outcomes[index]));
    let Outcome { rate, measures, .. } = &report.rules[0].outcomes[index];
    let mut notes = Vec::new();
    for (rule, outcome) in outcomes.filter(|(_, outcome)| outcome.declined > 0) {
        let needs = match rule {
            Rule::Empirical => format!("over {:.0} subjects", (1.0 / rate).max(30.0)),
            _ => "30 other subjects whose nearest scores differ".into(),
        };
        let probes = if is_idle(outcome) { "every probe".into() } else { count(outcome.declined, "probe") };
        notes.push(format!("{} declined {probes}: it needs {needs}.", words::rule(rule)));
    }
    let pairs = measures.false_matches.attempts;
    if pairs as f64 * rate < 30.0 {
        notes.push(format!(
            "At this rate {pairs} impostor pairs give under 30 false matches, so the figures are rough."
        ));
    }
    notes
}

/// The subjects with the most errors, and the paper's averages, at one of the rates.
fn zoo(report: &Report, index: usize) -> Vec<Block> {
    let outcomes = || report.rules.iter().map(|rule| (words::rule(rule.rule), &rule.outcomes[index]));
    let working = || outcomes().filter(|(_, outcome)| !is_idle(outcome));
    let cell = |animal: Option<&Animal>| {
        animal.map_or("-".into(), |Animal { subject, counts, .. }| {
            format!("{} ({} of {})", subject.escape_debug(), counts.failures, counts.attempts)
        })
    };
    let ranked = |name: String, Outcome { measures, .. }: &Outcome, rank: usize| {
        vec![name, cell(measures.wolves.get(rank)), cell(measures.lambs.get(rank)), cell(measures.goats.get(rank))]
    };
    let titles = ["Rule", "Wolf: matched others", "Lamb: was matched", "Goat: was denied"];
    let runners_up = working().flat_map(|(name, outcome)| (1..4).map(move |rank| ranked(name.into(), outcome, rank)));
    let averages = |(name, Outcome { measures, .. }): (&str, &Outcome)| {
        let figures = [measures.frr.rate, measures.far.rate, measures.ar, measures.wap_at_least];
        [name.to_owned()].into_iter().chain(figures.map(percent)).collect()
    };
    vec![
        Block::Heading(format!("The worst subjects, at {}", percent(report.rules[0].outcomes[index].rate))),
        Block::table(&titles, working().map(|(name, outcome)| ranked(name.into(), outcome, 0))),
        Block::OnPage(vec![
            Block::Paragraph("The next three of each:".into()),
            Block::table(&titles, runners_up),
            Block::Paragraph(
                "AR is the chance that a subject who claims to be anyone at random is accepted, and AR_w is that \
                 chance for one subject. WAP, the best chance of any input, is at least the largest AR_w."
                    .into(),
            ),
            Block::table(&["Rule", "FRR", "FAR", "AR", "Largest AR_w"], working().map(averages)),
        ]),
    ]
}
