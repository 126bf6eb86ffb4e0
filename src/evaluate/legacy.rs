//! Measures a rule with one threshold, which is tuned on one half of the subjects and tested on the other.

use super::{
    Curve, Measures, Outcome, Point, RuleReport,
    measures::Errors,
    trial::{Trial, count_false_match},
};
use crate::{Order, Policy, Result, Rule, fail, threshold::Ranking};

pub(super) struct LegacyTest {
    rule: Rule,
    /// A threshold to test as it is, as a distance.
    given: Option<f64>,
    impostors: Vec<Pair>,
    genuine: Vec<Pair>,
    /// The attempts, which are the same at every threshold.
    subjects: Vec<Errors>,
}

#[derive(Clone, Copy)]
struct Pair {
    value: f64,
    probe: u32,
    reference: u32,
}

/// The loosest threshold that accepts at most `rate` of these distances, given closest first.
/// Ties all fall on the side of denial.
pub(crate) fn tuned_threshold(mut impostors: impl Iterator<Item = f64> + Clone, rate: f64) -> Option<f64> {
    let allowed = (rate * impostors.clone().count() as f64) as usize;
    impostors.nth(allowed).map(|first_denied| first_denied.min(f64::MAX))
}

fn half(subject: u32) -> usize {
    subject as usize % 2
}

impl LegacyTest {
    pub fn new(rule: Rule, given: Option<f64>, subjects: usize) -> Self {
        Self { rule, given, impostors: Vec::new(), genuine: Vec::new(), subjects: vec![Errors::default(); subjects] }
    }

    pub fn add(&mut self, trial: Trial<'_>) -> Result<()> {
        let probe = trial.subject;
        if trial.claims_own {
            let value = trial.mate().map_or(f64::INFINITY, |mate| trial.values[mate]);
            self.genuine.push(Pair { value, probe, reference: probe });
        }
        let pairs = trial.references.iter().zip(trial.values).filter(|&(&reference, _)| reference != probe);
        self.impostors.try_reserve(trial.values.len())?;
        self.impostors.extend(pairs.map(|(&reference, &value)| Pair { value, probe, reference }));
        trial.count_attempts(&mut self.subjects, |reference| is_tested(self.given, probe, reference));
        Ok(())
    }

    pub fn report(mut self, rates: &[f64], order: Order, ids: &[String]) -> Result<RuleReport> {
        for pairs in [&mut self.impostors, &mut self.genuine] {
            pairs.sort_unstable_by(|a, b| a.value.total_cmp(&b.value));
        }
        let outcomes = rates.iter().map(|&rate| self.outcome(rate, order, ids)).collect::<Result<_>>()?;
        let points = self.points().map(|point| Point { setting: order.as_distance(point.setting), ..point });
        Ok(RuleReport { rule: self.rule, curve: Curve::new(points, rates), outcomes })
    }

    /// The threshold that the subjects of one half are tested at.
    fn threshold(&self, tested: usize, rate: f64) -> Result<f64> {
        let others = self.impostors.iter().filter(|pair| half(pair.probe) != tested && half(pair.reference) != tested);
        let Some(threshold) = self.given.or_else(|| tuned_threshold(others.map(|pair| pair.value), rate)) else {
            fail!(BadInput, "too few subjects are compared to tune a threshold on half of them: give --threshold");
        };
        Ok(threshold)
    }

    fn outcome(&self, rate: f64, order: Order, ids: &[String]) -> Result<Outcome> {
        let thresholds = [self.threshold(0, rate)?, self.threshold(1, rate)?];
        let mut subjects = self.subjects.clone();
        for (tested, &threshold) in thresholds.iter().enumerate() {
            let policy = Policy::new(self.rule, threshold)?;
            let accepted =
                |pairs: &[Pair]| pairs.partition_point(|pair| !Ranking::new(&[pair.value]).opened(&policy).is_empty());
            let in_half =
                |pair: &&Pair| half(pair.probe) == tested && is_tested(self.given, pair.probe, pair.reference);
            for pair in self.impostors[..accepted(&self.impostors)].iter().filter(in_half) {
                count_false_match(&mut subjects, pair.probe, pair.reference);
            }
            for pair in self.genuine[accepted(&self.genuine)..].iter().filter(in_half) {
                subjects[pair.probe as usize].genuine.failures += 1;
            }
        }
        let mut thresholds = thresholds.map(|threshold| order.as_distance(threshold)).to_vec();
        thresholds.dedup();
        Ok(Outcome { rate, thresholds, declined: 0, measures: Measures::new(&subjects, ids)? })
    }

    /// The errors with each value in turn as the threshold, and then with all of them accepted.
    fn points(&self) -> impl Iterator<Item = Point> {
        let lists = [&self.impostors, &self.genuine];
        let (mut accepted, mut last) = ([0, 0], None::<f64>);
        std::iter::from_fn(move || {
            let next = |list: usize| lists[list].get(accepted[list]).map_or(f64::INFINITY, |pair: &Pair| pair.value);
            let point = |setting| Point {
                setting,
                fmr: accepted[0] as f64 / lists[0].len() as f64,
                fnmr: (lists[1].len() - accepted[1]) as f64 / lists[1].len() as f64,
            };
            let value = next(0).min(next(1));
            if value == f64::INFINITY {
                return last.take().map(|last| point(last.next_up()));
            }
            let point = point(value);
            for (list, accepted) in lists.iter().zip(&mut accepted) {
                *accepted += list[*accepted..].iter().take_while(|pair| pair.value == value).count();
            }
            last = Some(value);
            Some(point)
        })
    }
}

/// A pair across the halves has one subject that each threshold was tuned on.
fn is_tested(given: Option<f64>, probe: u32, reference: u32) -> bool {
    given.is_some() || half(probe) == half(reference)
}
