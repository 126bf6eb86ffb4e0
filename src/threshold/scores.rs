//! The rules over another matcher's scores.

use super::{
    Claim, Decision, Field, Population, Profile, Scale,
    rules::{MIN_COHORT, MIN_TAIL, depth},
    typical_spread,
};
use crate::{Order, Policy, Result, Rule, fail, room};

/// What one probe scored.
#[derive(Clone, Copy)]
pub struct Scores<'a> {
    /// Against the claimed subject.
    pub claimed: f64,
    /// Against other subjects, one score each, in any order.
    pub cohort: &'a [f64],
    /// Which way they run.
    pub order: Order,
    /// Where `cohort` is only a list of the closest candidates, the other subjects searched.
    pub searched: Option<usize>,
    /// Each template's own statistics, which the default rule uses if it has them.
    pub profiles: Option<Profiles<'a>>,
}

/// The profiles of the templates that were scored against.
#[derive(Clone, Copy)]
pub struct Profiles<'a> {
    /// The claimed subject's.
    pub claimed: Profile,
    /// One for each score in the cohort.
    pub cohort: &'a [Profile],
}

/// Decides a claim from one probe's scores, or from several eyes' or fingers' under one bound.
/// With several, the cohorts list the same subjects in the same order, and the decision's numbers
/// are sums of standard units for which lower is closer.
pub fn verify_scores(policy: &Policy, probes: &[Scores<'_>]) -> Result<Decision> {
    Field::check_count(policy, probes.len())?;
    let first = &probes[0];
    for scores in &probes[1..] {
        if scores.cohort.len() != first.cohort.len() || scores.is_list() || first.is_list() {
            fail!(BadArgument, "fused probes need whole cohorts of the same subjects, in the same order");
        }
        if scores.order != first.order && policy.legacy_threshold().is_some() {
            fail!(BadPolicy, "one legacy threshold cannot serve scores that run in both orders");
        }
    }
    room::require(probes.iter().map(|scores| scores.cohort.len().saturating_mul(32)).fold(0, usize::saturating_add))?;
    let fields = probes.iter().map(|scores| scores.field(policy)).collect::<Result<_>>()?;
    let decision = Field::decide(&policy.in_order(first.order), fields, Population::around);
    Ok(if probes.len() == 1 { decision.in_order(first.order) } else { decision })
}

/// A probe's threshold and entropy with no claim: those that its closest subject would get.
/// `searched` counts every subject here. Nobody is accepted.
pub fn scores_threshold(policy: &Policy, scores: &[f64], order: Order, searched: Option<usize>) -> Result<Decision> {
    check_finite(scores, "scores")?;
    let distance = |index: &usize| match policy.is_failure(scores[*index], order) {
        true => f64::INFINITY,
        false => order.as_distance(scores[*index]),
    };
    let Some(closest) = (0..scores.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))) else {
        fail!(BadArgument, "there are no scores");
    };
    room::require(size_of_val(scores))?;
    let mut cohort = scores.to_vec();
    let (claimed, searched) = (cohort.swap_remove(closest), searched.map(|searched| searched.saturating_sub(1)));
    verify_scores(policy, &[Scores { searched, ..Scores::new(claimed, &cohort, order) }]).map(Decision::without_claim)
}

/// The length of candidate list that gives exactly the whole cohort's decision.
pub fn candidates_needed(policy: &Policy, searched: usize) -> usize {
    match policy.rule() {
        Rule::Adaptive | Rule::Empirical => depth(policy, searched),
        Rule::Gaussian => searched,
        Rule::Daugman | Rule::Fixed => 0,
    }
}

pub(super) fn check_finite(scores: &[f64], name: &str) -> Result<()> {
    if !scores.iter().fold(true, |finite, score| finite & score.is_finite()) {
        let index = scores.iter().take_while(|score| score.is_finite()).count();
        fail!(BadScore, "{name}[{index}] is {}; scores must be finite, with -1 for a failure", scores[index]);
    }
    Ok(())
}

impl<'a> Scores<'a> {
    /// A claim with its whole cohort, and no profiles.
    pub fn new(claimed: f64, cohort: &'a [f64], order: Order) -> Self {
        Self { claimed, cohort, order, searched: None, profiles: None }
    }

    /// What the policy's rule compares, lower being closer and infinity a failure: the cohort's
    /// values in order, then the claim's. A [`Ranking`](super::Ranking) takes these.
    pub fn values(&self, policy: &Policy) -> Result<Vec<f64>> {
        let Field { claim, mut cohort, .. } = self.field(policy)?;
        cohort.push(claim.value);
        Ok(cohort)
    }

    fn is_list(&self) -> bool {
        self.searched.is_some_and(|searched| searched != self.cohort.len())
    }

    fn field(&self, policy: &Policy) -> Result<Field> {
        let Self { claimed, cohort, order, .. } = *self;
        if policy.rule() == Rule::Daugman {
            fail!(BadPolicy, "Daugman's rule needs each comparison's valid bits, which scores do not have");
        }
        if !claimed.is_finite() {
            fail!(BadScore, "the claimed score is {claimed}; scores must be finite, with -1 for a failure");
        }
        check_finite(cohort, "cohort")?;
        // Among similarities that go lower still, a -1 may be real, and dropping it could loosen.
        let keeps_failures = order == Order::HigherIsCloser
            && !policy.has_score_range()
            && cohort.iter().fold(claimed < -1.0, |lower, &score| lower | (score < -1.0));
        let distance = |score: f64, kept: bool| match policy.is_failure(score, order) && !kept {
            true => f64::INFINITY,
            false => order.as_distance(score),
        };
        let mut claim = Claim::plain(distance(claimed, false));
        let mut cohort: Vec<f64> = cohort.iter().map(|&score| distance(score, keeps_failures)).collect();
        let unlisted = self.unlisted(policy, &cohort)?;
        if let Some(profiles) = self.profiles.filter(|_| policy.rule() == Rule::Adaptive) {
            let scale = profiles.scales(self)?;
            cohort.iter_mut().zip(profiles.cohort).for_each(|(value, &profile)| *value = scale(profile).apply(*value));
            let scale = scale(profiles.claimed);
            claim = Claim { value: scale.apply(claim.distance), unit: scale.unit, limit: scale.limit, ..claim };
        }
        Ok(Field { claim, cohort, unlisted })
    }

    /// The subjects beyond a candidate list, once the list is known to be long enough.
    fn unlisted(&self, policy: &Policy, distances: &[f64]) -> Result<usize> {
        let Some(searched) = self.searched.filter(|_| self.is_list()) else { return Ok(0) };
        let Some(unlisted) = searched.checked_sub(distances.len()) else {
            fail!(BadArgument, "{} candidates cannot come from a search of {searched}", distances.len());
        };
        if searched as u64 > 1 << 40 {
            fail!(Limit, "a search of {searched} subjects is past the limit of 2^40");
        }
        let listed = distances.iter().filter(|distance| distance.is_finite()).count();
        let exact = candidates_needed(policy, listed + unlisted);
        // A shorter tail is noisier, and the predictive quantile pays for that.
        let least = if policy.rule() == Rule::Adaptive { exact.min(MIN_TAIL + 1) } else { exact };
        if listed < least && listed + unlisted >= MIN_COHORT {
            fail!(BadArgument, "this rule needs at least {least} candidates of {searched}, and there are {listed}");
        }
        Ok(unlisted)
    }
}

impl Profiles<'_> {
    fn scales(&self, scores: &Scores<'_>) -> Result<impl Fn(Profile) -> Scale + use<>> {
        if scores.is_list() {
            fail!(BadArgument, "profiles reorder the subjects, so they need the whole cohort, not a candidate list");
        }
        if self.cohort.len() != scores.cohort.len() {
            fail!(BadArgument, "there are {} profiles for {} scores", self.cohort.len(), scores.cohort.len());
        }
        let all = self.cohort.iter().copied().chain([self.claimed]);
        let is_sound = |Profile { mean, spread }: &Profile| mean.is_finite() && spread.is_finite() && *spread >= 0.0;
        if let Some(Profile { mean, spread }) = all.clone().find(|profile| !is_sound(profile)) {
            fail!(BadScore, "a profile has mean {mean} and spread {spread}; both must be finite, the spread 0 or more");
        }
        let (typical, order) = (typical_spread(all), scores.order);
        Ok(move |profile: Profile| Profile { mean: order.as_distance(profile.mean), ..profile }.scale(typical, 1))
    }
}
