//! The five rules side by side, on a user's own labelled templates or scores.

mod cohort;
mod curve;
mod legacy;
mod measures;
mod population;
mod score_file;
mod scores;
mod templates;
mod trial;

use serde::Serialize;

use self::{cohort::CohortTest, legacy::LegacyTest, trial::Trial};
pub use self::{
    curve::{Curve, Point},
    measures::{Animal, CONFIDENCE, Measures},
    population::Population,
    scores::ScoreSet,
};
pub(crate) use self::{
    legacy::tuned_threshold,
    population::{Subject, enrol_for_survey},
};
use crate::{
    ErrorKind, Geometry, Order, Result, Rule, fail,
    import::{LeftOut, Progress, Source},
    stats::check_probability,
};

/// The most pairs in one evaluation. More scores are refused, and more templates are sampled.
pub const MAX_COMPARISONS: usize = 50_000_000;
const MAX_RATES: usize = 16;

/// What to measure.
#[derive(Clone, Debug)]
pub struct Options {
    /// The false match rates to ask each rule for: as its delta, or by tuning its threshold.
    pub rates: Vec<f64>,
    /// The fixed rule as its owner runs it.
    pub fixed: FixedRule,
    /// Which way scores run. `None` takes it from the labels.
    pub order: Option<Order>,
    /// Scores outside this range are failed comparisons. `None` leaves it to the default policy.
    pub score_range: Option<(f64, f64)>,
    /// Whether the default rule is given each reference's profile, over scores.
    pub profiles: bool,
}

impl Default for Options {
    fn default() -> Self {
        let rates = vec![1e-2, 1e-3, 1e-4];
        Self { rates, fixed: FixedRule::default(), order: None, score_range: None, profiles: true }
    }
}

/// The settings of a legacy matcher.
#[derive(Clone, Copy, Debug, Default)]
pub struct FixedRule {
    /// Its threshold, as a raw distance or a score. `None` has one tuned.
    pub threshold: Option<f64>,
    /// The least bits that must be valid in both templates. `None` is a tenth of the bits.
    pub floor: Option<u32>,
}

impl FixedRule {
    pub(crate) fn floor(self, geometry: Geometry) -> u32 {
        self.floor.unwrap_or(geometry.bits().div_ceil(10) as u32)
    }
}

/// An evaluation.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// What it was made from.
    pub data: Data,
    /// The default first. Daugman's rule is left out over scores, which do not tell their valid bits.
    pub rules: Vec<RuleReport>,
}

/// The data of an evaluation.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Data {
    /// The subjects used.
    pub subjects: usize,
    /// The subjects left out to stay within the limits of size.
    pub subjects_not_sampled: usize,
    /// The probes, failed captures included.
    pub probes: usize,
    /// Pairs with no score or distance. A genuine one is a false non-match; an impostor's is no attempt.
    pub failed_comparisons: u64,
    /// Templates only.
    pub geometry: Option<Geometry>,
    /// The fixed rule's floor on valid bits. Templates only.
    pub floor: Option<u32>,
    /// Scores only.
    pub order: Option<Order>,
    /// The probes that the default rule judged with profiles. Scores only.
    pub probes_with_profiles: usize,
    /// The probes with no score against their own subject, which serve only as impostors. Scores only.
    pub probes_without_reference: usize,
    /// The id of one of them, since a slip in the labels looks the same.
    pub first_without_reference: Option<String>,
    /// Templates only.
    #[serde(flatten)]
    pub left_out: LeftOut,
}

/// All that was measured of one rule.
#[derive(Clone, Debug, Serialize)]
pub struct RuleReport {
    /// Which.
    pub rule: Rule,
    /// One for each rate asked for.
    pub outcomes: Vec<Outcome>,
    /// What it could do with hindsight.
    #[serde(flatten)]
    pub curve: Curve,
}

/// What a rule did when asked for a rate, with no sight of the pairs that it was then tested on.
#[derive(Clone, Debug, Serialize)]
pub struct Outcome {
    /// The false match rate asked for.
    pub rate: f64,
    /// A legacy rule's threshold for each half of the subjects, or one if both had the same.
    pub thresholds: Vec<f64>,
    /// The probes for which the rule set no threshold, as with too small a cohort.
    pub declined: u64,
    /// The errors.
    #[serde(flatten)]
    pub measures: Measures,
}

/// Evaluates a file or folder of templates, or a table of scores.
pub fn evaluate(source: Source<'_>, options: &Options, progress: Progress<'_>) -> Result<Report> {
    match Population::read(source, progress) {
        Err(error) if error.kind() == ErrorKind::ForeignFile && source.may_be_table() => {
            ScoreSet::read(source.path)?.evaluate(options, progress)
        }
        population => population?.evaluate(options, progress),
    }
}

/// Every rule's test, fed the same probes.
struct Tests<'a> {
    tests: Vec<(Rule, Test)>,
    rates: &'a [f64],
    order: Order,
    ids: &'a [String],
    genuine: u64,
    impostors: u64,
}

enum Test {
    Cohort(CohortTest),
    Legacy(LegacyTest),
}

impl<'a> Tests<'a> {
    fn new(rules: &[Rule], options: &'a Options, order: Order, ids: &'a [String]) -> Result<Self> {
        let rates = &options.rates;
        if !(1..=MAX_RATES).contains(&rates.len()) {
            fail!(BadArgument, "an evaluation takes 1 to {MAX_RATES} rates, not {}", rates.len());
        }
        rates.iter().try_for_each(|&rate| check_probability("a false match rate", rate))?;
        let test = |rule: Rule| {
            let given = options.fixed.threshold.filter(|_| rule == Rule::Fixed).map(|given| order.as_distance(given));
            Ok(match rule.uses_cohort() {
                true => (rule, Test::Cohort(CohortTest::new(rule, rates, ids.len())?)),
                false => (rule, Test::Legacy(LegacyTest::new(rule, given, ids.len()))),
            })
        };
        let tests = rules.iter().copied().map(test).collect::<Result<_>>()?;
        Ok(Self { tests, rates, order, ids, genuine: 0, impostors: 0 })
    }

    fn add<'t>(&mut self, trial_for: impl Fn(Rule) -> Trial<'t>) -> Result<()> {
        let trial = trial_for(Rule::Fixed);
        self.genuine += u64::from(trial.claims_own);
        self.impostors += (trial.references.len() - usize::from(trial.mate().is_some())) as u64;
        for (rule, test) in &mut self.tests {
            match test {
                Test::Cohort(test) => test.add(trial_for(*rule)),
                Test::Legacy(test) => test.add(trial_for(*rule))?,
            }
        }
        Ok(())
    }

    fn report(self, data: Data) -> Result<Report> {
        check_claims(self.genuine, self.impostors)?;
        let report = |(_, test)| match test {
            Test::Cohort(test) => test.report(self.ids),
            Test::Legacy(test) => test.report(self.rates, self.order, self.ids),
        };
        Ok(Report { data, rules: self.tests.into_iter().map(report).collect::<Result<_>>()? })
    }
}

fn check_claims(genuine: u64, impostors: u64) -> Result<()> {
    if genuine == 0 || impostors == 0 {
        fail!(
            BadInput,
            "there are {genuine} genuine and {impostors} impostor comparisons that worked, and both kinds are needed: \
             a pair is genuine where the probe and the reference have the same id"
        );
    }
    Ok(())
}
