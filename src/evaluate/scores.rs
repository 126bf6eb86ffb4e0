//! Trials from another matcher's scores.

use super::{Data, MAX_COMPARISONS, Options, Report, Tests, population::shuffled, trial::Trial};
use crate::{
    Order, Policy, Result, Rule, fail,
    import::{Progress, carry_on},
    threshold::{LOOSEST, Profile, Profiles, Scores},
};

/// The subjects are dealt into this many groups, and each group is judged by profiles from the others.
const GROUPS: u32 = 20;

/// Scores of probes against references, with the subject of each.
pub struct ScoreSet {
    pub(super) ids: Vec<String>,
    probes: Vec<ProbeScores>,
}

pub(super) struct ProbeScores {
    pub subject: u32,
    pub references: Vec<u32>,
    /// Not finite where the score is missing.
    pub scores: Vec<f64>,
}

impl ProbeScores {
    fn pairs(&self) -> impl Iterator<Item = (u32, f64)> {
        self.references.iter().copied().zip(self.scores.iter().copied())
    }
}

impl ScoreSet {
    /// Numbers the subjects anew, so that their halves and groups do not depend on the order of a file.
    pub(super) fn new(ids: Vec<String>, mut probes: Vec<ProbeScores>) -> Self {
        let mut ranked: Vec<_> = ids.iter().map(|id| shuffled(id)).zip(0..).collect();
        ranked.sort_unstable();
        let mut numbers = vec![0; ids.len()];
        ranked.iter().zip(0..).for_each(|(&(_, old), new): (&(_, usize), u32)| numbers[old] = new);
        for probe in &mut probes {
            for subject in probe.references.iter_mut().chain([&mut probe.subject]) {
                *subject = numbers[*subject as usize];
            }
        }
        Self { ids: ranked.into_iter().map(|((_, id), _)| id).collect(), probes }
    }

    /// From a square matrix, row by row: a row is a probe, and the diagonal is genuine.
    pub fn from_matrix(scores: &[f64], subjects: usize) -> Result<Self> {
        if subjects == 0 || subjects.checked_mul(subjects) != Some(scores.len()) {
            fail!(BadArgument, "{} scores are not a square matrix of {subjects} subjects", scores.len());
        }
        if scores.len() > MAX_COMPARISONS {
            fail!(Limit, "there are more than {MAX_COMPARISONS} scores");
        }
        let references: Vec<u32> = (0..subjects as u32).collect();
        let probe =
            |(row, subject): (&[f64], u32)| ProbeScores { subject, references: references.clone(), scores: row.into() };
        let ids = (1..=subjects).map(|number| number.to_string()).collect();
        Ok(Self::new(ids, scores.chunks(subjects).zip(0..).map(probe).collect()))
    }

    /// Compares the rules on these scores.
    pub fn evaluate(&self, options: &Options, progress: Progress<'_>) -> Result<Report> {
        let order = options.order.map_or_else(|| self.evident_order(), Ok)?;
        let policy = options
            .score_range
            .map_or(Ok(Policy::DEFAULT), |(least, most)| Policy::DEFAULT.with_score_range(least, most))?;
        let rules = [Rule::Adaptive, Rule::Empirical, Rule::Gaussian, Rule::Fixed];
        let mut tests = Tests::new(&rules, options, order, &self.ids)?;
        let impostors = self.impostor_scores();
        let mut data = Data { order: Some(order), subjects: self.ids.len(), ..Data::default() };
        for group in 0..GROUPS {
            let profile = |column: &Vec<(u32, f64)>| {
                let others = column.iter().filter(|(probe, _)| probe % GROUPS != group).map(|&(_, score)| score);
                options.profiles.then(|| Profile::from_scores(&policy, &others.collect::<Vec<_>>(), order).ok())?
            };
            let profiles: Vec<Option<Profile>> = impostors.iter().map(profile).collect();
            for probe in self.probes.iter().filter(|probe| probe.subject % GROUPS == group) {
                let (mut references, mut scores): (Vec<_>, Vec<_>) =
                    probe.pairs().filter(|pair| pair.1.is_finite()).unzip();
                let mut plain = values(&policy, &scores, order, None)?;
                let worked = (0..plain.len()).filter(|&at| plain[at].is_finite());
                (references, scores, plain) = worked.map(|at| (references[at], scores[at], plain[at])).collect();
                let own: Option<Vec<Profile>> = references.iter().map(|&subject| profiles[subject as usize]).collect();
                let standard = values(&policy, &scores, order, own.as_deref())?;

                let claims_own = probe.references.contains(&probe.subject);
                tests.add(|rule| {
                    let values = if rule == Rule::Adaptive { &standard } else { &plain };
                    let limit = if rule == Rule::Adaptive && own.is_some() { LOOSEST } else { f64::INFINITY };
                    Trial { subject: probe.subject, claims_own, references: &references, values, limit }
                })?;
                if !claims_own {
                    data.probes_without_reference += 1;
                    data.first_without_reference.get_or_insert_with(|| self.ids[probe.subject as usize].clone());
                }
                data.probes += 1;
                data.probes_with_profiles += usize::from(own.is_some_and(|own| !own.is_empty()));
                data.failed_comparisons += (probe.scores.len() - scores.len()) as u64;
                carry_on(progress, data.probes as u64, self.probes.len() as u64)?;
            }
        }
        tests.report(data)
    }

    /// For each reference, the other subjects' scores against it.
    fn impostor_scores(&self) -> Vec<Vec<(u32, f64)>> {
        let mut columns = vec![Vec::new(); self.ids.len()];
        for probe in &self.probes {
            for (reference, score) in probe.pairs().filter(|pair| pair.0 != probe.subject && pair.1.is_finite()) {
                columns[reference as usize].push((probe.subject, score));
            }
        }
        columns
    }

    /// The labels show the order: genuine scores lie well to one side of the impostors' median.
    fn evident_order(&self) -> Result<Order> {
        let scores = |genuine: bool| {
            let pairs =
                self.probes.iter().flat_map(|probe| probe.pairs().map(|pair| (pair.0 == probe.subject, pair.1)));
            pairs.filter(|&pair| pair.0 == genuine && pair.1.is_finite() && pair.1 != -1.0).map(|pair| pair.1).collect()
        };
        let (genuine, mut impostors): (Vec<f64>, Vec<f64>) = (scores(true), scores(false));
        super::check_claims(genuine.len() as u64, impostors.len() as u64)?;
        let middle = impostors.len() / 2;
        let median = *impostors.select_nth_unstable_by(middle, f64::total_cmp).1;
        let lean: i64 = genuine.iter().map(|&score| i64::from(score > median) - i64::from(score < median)).sum();
        match lean as f64 / genuine.len() as f64 {
            0.5.. => Ok(Order::HigherIsCloser),
            ..=-0.5 => Ok(Order::LowerIsCloser),
            _ => fail!(
                BadInput,
                "genuine scores are neither clearly higher nor lower: check the labels, or give --order"
            ),
        }
    }
}

/// What the rules compare, for each score.
fn values(policy: &Policy, scores: &[f64], order: Order, profiles: Option<&[Profile]>) -> Result<Vec<f64>> {
    let Some((&last, cohort)) = scores.split_last() else { return Ok(Vec::new()) };
    let profiles = profiles.and_then(<[_]>::split_last).map(|(&claimed, cohort)| Profiles { claimed, cohort });
    Scores { profiles, ..Scores::new(last, cohort, order) }.values(policy)
}
