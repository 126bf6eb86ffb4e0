//! verify and threshold.

use std::{path::PathBuf, process::ExitCode};

use clap::ValueEnum;
use wolfgate::{Bounds, Database, Decision, Policy, Result, Rule, TemplateBuf, fail};

use super::{files::Files, words};
use crate::output::{Output, verdict};

#[derive(clap::Args)]
#[command(next_help_heading = "Policy")]
pub struct PolicyOptions {
    /// How the threshold is set
    #[arg(long, default_value = "adaptive")]
    rule: RuleName,
    /// The share of subjects that any one input may open [default: 0.0001]
    #[arg(long, value_parser = crate::share::parse_share)]
    delta: Option<f64>,
    /// The threshold of the daugman or fixed rule; with another rule, a raw distance that must be met as well
    #[arg(long)]
    threshold: Option<f64>,
    /// Make delta the bound on a whole visit of this many tries
    #[arg(long, value_name = "N", default_value_t = 1)]
    tries: u32,
    /// The least bits that must be valid in both templates, for a raw distance
    #[arg(long, value_name = "BITS", default_value_t = 1)]
    floor: u32,
}

/// In the order of [`Rule::ALL`].
#[derive(Clone, Copy, ValueEnum)]
enum RuleName {
    Adaptive,
    Empirical,
    Gaussian,
    Daugman,
    Fixed,
}

impl PolicyOptions {
    pub fn policy(&self) -> Result<Policy> {
        let rule = Rule::ALL[self.rule as usize];
        let policy = match (rule.uses_cohort(), self.delta, self.threshold) {
            (true, delta, legacy) => {
                let policy = Policy::new(rule, delta.unwrap_or(Policy::DEFAULT.value()))?;
                legacy.map_or(Ok(policy), |threshold| policy.with_legacy_threshold(threshold))?
            }
            (false, None, Some(threshold)) => Policy::new(rule, threshold)?,
            (false, ..) => fail!(BadPolicy, "this rule takes --threshold, and no --delta"),
        };
        policy.with_min_overlap(self.floor).with_tries(self.tries)
    }
}

pub fn describe_bounds(Bounds { guaranteed, modelled }: Bounds) -> String {
    let bounds = match (guaranteed < 1.0, modelled < 1.0) {
        (true, _) => format!("{} guaranteed, {} modelled", words::percent(guaranteed), words::percent(modelled)),
        (false, true) => format!("{} modelled, with no guarantee", words::percent(modelled)),
        (false, false) => "no bound".into(),
    };
    format!("Share of subjects that one input can open: {bounds}")
}

/// A line for each figure that the decision has.
fn describe(headline: String, decision: &Decision) -> String {
    let figures =
        [("Distance", decision.distance), ("Threshold", decision.threshold), ("Entropy in bits", decision.entropy)];
    let known = figures.into_iter().filter(|(_, value)| value.is_finite());
    let mut lines: Vec<String> =
        [headline].into_iter().chain(known.map(|(name, value)| format!("{name}: {value:.6}"))).collect();
    lines.extend((decision.cohort_size > 0).then(|| format!("Cohort: {}", decision.cohort_size)));
    lines.push(describe_bounds(decision.bounds));
    lines.join("\n")
}

/// Decide whether a probe is the claimed subject
#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 accepted, 1 denied, 2 error.

Examples:
  wolfgate verify site.db s-1042 probe.json
  wolfgate verify site.db s-1042 left.json right.json --tries 3
  wolfgate verify site.db s-1042 probe.json --rule fixed --threshold 0.32")]
pub struct Verify {
    database: PathBuf,
    subject: String,
    /// A file of one template; give two for one decision on both eyes
    #[arg(required = true)]
    probes: Vec<PathBuf>,
    #[command(flatten)]
    policy: PolicyOptions,
    #[command(flatten)]
    files: Files,
}

impl Verify {
    pub fn run(self, output: &Output) -> Result<ExitCode> {
        let (policy, database) = (self.policy.policy()?, Database::open(&self.database, true)?);
        let read = |path: &PathBuf| self.files.template(path, database.geometry());
        let probes = self.probes.iter().map(read).collect::<Result<Vec<_>>>()?;
        let decision =
            database.verify_fused(&policy, &self.subject, &probes.iter().map(TemplateBuf::view).collect::<Vec<_>>())?;
        let headline =
            if decision.accepted { "Accepted".into() } else { format!("Denied: {}", words::reason(decision.reason)) };
        output.print(&decision, || describe(headline, &decision))?;
        Ok(verdict(decision.accepted))
    }
}

/// Show the threshold that a probe is given, with no claim
#[derive(clap::Args)]
#[command(after_help = "Exit codes: 0 a threshold was set, 1 the rule declined, 2 error.

Example:
  wolfgate threshold site.db probe.json --delta 0.001")]
pub struct Threshold {
    database: PathBuf,
    /// A file of one template
    probe: PathBuf,
    #[command(flatten)]
    policy: PolicyOptions,
    #[command(flatten)]
    files: Files,
}

impl Threshold {
    pub fn run(self, output: &Output) -> Result<ExitCode> {
        let (policy, database) = (self.policy.policy()?, Database::open(&self.database, true)?);
        let decision = database.threshold(&policy, self.files.template(&self.probe, database.geometry())?.view())?;
        let headline = match decision.threshold.is_finite() {
            true => "For a claim on the nearest subject".into(),
            false => format!("Declined: {}", words::reason(decision.reason)),
        };
        output.print(&decision, || describe(headline, &decision))?;
        Ok(verdict(decision.threshold.is_finite()))
    }
}
