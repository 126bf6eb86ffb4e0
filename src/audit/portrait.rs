//! A wolf's distances beside an ordinary probe's, for a picture.

use serde::Serialize;

use super::{Family, contender::Contender};
use crate::{Database, Result, Rule, Template};

const BINS: usize = 60;

/// The best wolf against one legacy rule, and an ordinary impostor, in that rule's distance.
#[derive(Clone, Debug, Serialize)]
pub struct Portrait {
    /// Daugman's rule, with normalised distances, or the fixed rule with its floor, with raw ones.
    pub rule: Rule,
    /// How the wolf was made.
    pub family: Family,
    /// The distances at which the bins start and end.
    pub edges: Vec<f64>,
    /// The wolf.
    pub wolf: Histogram,
    /// An ordinary person who is not enrolled.
    pub ordinary: Histogram,
}

/// One probe's distances to the subjects under attack.
#[derive(Clone, Debug, Serialize)]
pub struct Histogram {
    /// The subjects in each bin.
    pub counts: Vec<usize>,
    /// The threshold that each rule of this distance sets for the probe's nearest subject, unless it declines.
    pub thresholds: Vec<(Rule, f64)>,
}

impl Portrait {
    pub(super) fn new(
        target: &Database,
        contenders: &[Contender],
        against: &Contender,
        family: Family,
        probes: [Template<'_>; 2],
    ) -> Result<Self> {
        let rule = against.policy.rule();
        let alike = |other: &&Contender| match rule {
            Rule::Fixed => other.policy == against.policy,
            _ => other.policy.rule() != Rule::Fixed,
        };
        let mut surveyor = target.surveyor()?;
        let mut measure = |probe| -> Result<_> {
            let mut distances = surveyor.survey(&against.policy, probe)?.values(rule).to_vec();
            distances.retain(|distance| distance.is_finite());
            let mut thresholds = Vec::new();
            for Contender { policy, .. } in contenders.iter().filter(alike) {
                // The last digits depend on the cohort's secret order, and one seed must give one report.
                let threshold = (target.threshold(policy, probe)?.threshold * 1e6).round() / 1e6;
                thresholds.extend(threshold.is_finite().then_some((policy.rule(), threshold)));
            }
            Ok((distances, thresholds))
        };
        let (wolf, ordinary) = (measure(probes[0])?, measure(probes[1])?);

        let all = wolf.0.iter().chain(&ordinary.0).copied();
        let (low, high) = (all.clone().fold(0.5, f64::min), all.fold(0.0, f64::max));
        let width = (high - low).max(0.01) / BINS as f64;
        let histogram = |(distances, thresholds): (Vec<f64>, _)| {
            let mut counts = vec![0; BINS];
            distances.iter().for_each(|distance| counts[(((distance - low) / width) as usize).min(BINS - 1)] += 1);
            Histogram { counts, thresholds }
        };
        let edges = (0..=BINS).map(|edge| low + width * edge as f64).collect();
        Ok(Self { rule, family, edges, wolf: histogram(wolf), ordinary: histogram(ordinary) })
    }
}
