//! Measures a rule that sets a threshold for each probe. It has nothing to tune.

use super::{
    Curve, Measures, Outcome, Point, RuleReport,
    measures::Errors,
    trial::{Trial, count_false_match},
};
use crate::{Policy, Result, Rule, threshold::Ranking};

pub(super) struct CohortTest {
    rule: Rule,
    /// One for each rate asked for.
    targets: Vec<Target>,
    /// The deltas of the DET curve, strictest first.
    sweep: Vec<Policy>,
    /// For each of those, the claims that it is the first to accept.
    impostors_gained: Vec<u64>,
    mates_gained: Vec<u64>,
}

struct Target {
    policy: Policy,
    subjects: Vec<Errors>,
    declined: u64,
}

impl CohortTest {
    pub fn new(rule: Rule, rates: &[f64], subjects: usize) -> Result<Self> {
        let policy = |&delta: &f64| Policy::new(rule, delta);
        let target = |policy| Target { policy, subjects: vec![Errors::default(); subjects], declined: 0 };
        // Twenty steps to a power of ten from 1e-20, then ten from 0.01, where each costs more.
        // A step reads the whole cohort many times, so a large one takes every fourth.
        let steps = (-400..-40).chain((-40..-5).step_by(2)).step_by(if subjects > 1000 { 4 } else { 1 });
        let mut deltas: Vec<f64> = steps.map(|step| 10f64.powf(f64::from(step) / 20.0)).collect();
        deltas.extend(rates);
        deltas.sort_by(f64::total_cmp);
        Ok(Self {
            rule,
            targets: rates.iter().map(|rate| policy(rate).map(target)).collect::<Result<_>>()?,
            sweep: deltas.iter().map(policy).collect::<Result<_>>()?,
            impostors_gained: vec![0; deltas.len()],
            mates_gained: vec![0; deltas.len()],
        })
    }

    pub fn add(&mut self, trial: Trial<'_>) {
        let (everyone, mate) = (Ranking::new(trial.values).within(trial.limit), trial.mate());
        let opens_mate = |policy: &Policy| mate.is_some_and(|mate| everyone.opened(policy).contains(&mate));
        // A real impostor is not enrolled. Left in the cohort, the mate would block every other claim.
        let mut values = trial.values.to_vec();
        mate.into_iter().for_each(|mate| values[mate] = f64::INFINITY);
        let others = Ranking::new(&values).within(trial.limit);

        for Target { policy, subjects, declined } in &mut self.targets {
            trial.count_attempts(subjects, |_| true);
            subjects[trial.subject as usize].genuine.failures += u64::from(trial.claims_own && !opens_mate(policy));
            for &opened in others.opened(policy) {
                count_false_match(subjects, trial.subject, trial.references[opened]);
            }
            *declined += u64::from(!values.is_empty() && everyone.threshold(policy).is_err());
        }
        if let Some(gained) = self.mates_gained.get_mut(self.sweep.partition_point(|policy| !opens_mate(policy))) {
            *gained += 1;
        }
        let opened = |step: usize| others.opened(&self.sweep[step]).len() as u64;
        let (first, last) = (opened(0), opened(self.sweep.len() - 1));
        self.impostors_gained[0] += first;
        add_rises(&mut self.impostors_gained, &opened, (0, first), (self.sweep.len() - 1, last));
    }

    pub fn report(self, ids: &[String]) -> Result<RuleReport> {
        let outcome = |Target { policy, subjects, declined }: &Target| {
            let measures = Measures::new(subjects, ids)?;
            Ok(Outcome { rate: policy.value(), thresholds: Vec::new(), declined: *declined, measures })
        };
        let outcomes = self.targets.iter().map(outcome).collect::<Result<Vec<_>>>()?;
        let Measures { false_matches, false_non_matches, .. } = outcomes[0].measures;
        let (mut impostors, mut denied) = (0, false_non_matches.attempts);
        let points = self.sweep.iter().enumerate().map(|(step, policy)| {
            impostors += self.impostors_gained[step];
            denied -= self.mates_gained[step];
            Point {
                setting: policy.value(),
                fmr: impostors as f64 / false_matches.attempts as f64,
                fnmr: denied as f64 / false_non_matches.attempts as f64,
            }
        });
        let rates: Vec<f64> = outcomes.iter().map(|outcome| outcome.rate).collect();
        Ok(RuleReport { rule: self.rule, curve: Curve::new(points, &rates), outcomes })
    }
}

/// Adds each rise of a count that never falls, between two (step, count)s. Level stretches cost nothing.
fn add_rises(rises: &mut [u64], count_at: &impl Fn(usize) -> u64, low: (usize, u64), high: (usize, u64)) {
    if low.1 >= high.1 || low.0 + 1 == high.0 {
        rises[high.0] += high.1.saturating_sub(low.1);
        return;
    }
    let step = low.0.midpoint(high.0);
    let middle = (step, count_at(step));
    add_rises(rises, count_at, low, middle);
    add_rises(rises, count_at, middle, high);
}
