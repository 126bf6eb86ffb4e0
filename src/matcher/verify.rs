//! Deciding a claim from templates.

use super::{Database, unknown};
use crate::{
    Decision, Geometry, Policy, Reason, Result, Rule, Template, fail,
    gallery::{Gallery, Number, Probe, Workspace},
    kernel::{Kernel, Measure, Pair, TurnedProbe},
    threshold::{self, Claim, Field, Population, Ranking, Scale},
};

/// The bound on taking someone else for a card's holder.
const HOLDER_BOUND: f64 = 1e-4;

impl Database {
    /// Decides whether a probe is the claimed subject.
    pub fn verify(&self, policy: &Policy, subject: &str, probe: Template<'_>) -> Result<Decision> {
        self.verify_fused(policy, subject, &[probe])
    }

    /// Decides from several eyes or fingers at once, under one bound. Each probe is compared with all
    /// of the subject's templates. With several, the decision's numbers are sums of standard units.
    pub fn verify_fused(&self, policy: &Policy, subject: &str, probes: &[Template<'_>]) -> Result<Decision> {
        check(self.geometry, policy, probes)?;
        let gallery = self.gallery()?;
        let number = gallery.roster().find(subject).ok_or_else(|| unknown(subject))?;
        if gallery.roster()[number].rank.is_background() {
            fail!(UnknownSubject, "{subject:?} is a background subject, which cannot be claimed");
        }
        Ok(self.decide_enrolled(&mut Trial::new(&gallery, policy, probes)?, number))
    }

    /// Decides against a template that is not enrolled, such as an ID card's. If its holder is
    /// enrolled too, that subject is left out of the cohort: by id if `holder` is one, and otherwise
    /// by searching the cohort for the reference.
    pub fn verify_reference(
        &self,
        policy: &Policy,
        reference: Template<'_>,
        holder: Option<&str>,
        probe: Template<'_>,
    ) -> Result<Decision> {
        let probes = &[probe];
        check(self.geometry, policy, probes)?;
        self.geometry.check(reference)?;
        let gallery = self.gallery()?;
        let mut trial = Trial::new(&gallery, policy, probes)?;
        let named = holder.and_then(|holder| gallery.roster().find(holder));
        let holder = named.or_else(|| policy.rule().uses_cohort().then(|| trial.find(reference)).flatten());
        let decision = trial.decide(&[reference], holder, None, Population::around);
        Ok(require_data(decision, self.geometry, policy, &[reference]))
    }

    /// A probe's threshold and entropy with no claim: those that a claim on its nearest subject
    /// would get. Nobody is accepted, and `distance` is to that subject.
    pub fn threshold(&self, policy: &Policy, probe: Template<'_>) -> Result<Decision> {
        let probes = &[probe];
        check(self.geometry, policy, probes)?;
        let gallery = self.gallery()?;
        let mut trial = Trial::new(&gallery, policy, probes)?;
        let decision = match trial.nearest() {
            Some(number) => self.decide_enrolled(&mut trial, number),
            // With nobody to compare, the probe stands in for its subject, so the rule still answers.
            None => Decision { distance: f64::INFINITY, ..trial.decide(probes, None, None, |_| gallery.population()) },
        };
        Ok(decision.without_claim())
    }

    fn decide_enrolled(&self, trial: &mut Trial<'_>, number: Number) -> Decision {
        let gallery = trial.gallery;
        self.with_templates(gallery, number, |references| {
            trial.decide(references, Some(number), gallery.known_moments(number), |_| gallery.population())
        })
    }
}

/// Compares one pair under a rule with one fixed threshold, which needs no database.
pub fn compare(geometry: Geometry, policy: &Policy, reference: Template<'_>, probe: Template<'_>) -> Result<Decision> {
    if policy.rule().uses_cohort() {
        fail!(BadPolicy, "this rule sets its threshold from a cohort, so it needs a database");
    }
    geometry.check(reference)?;
    geometry.check(probe)?;
    let (claim, pair) = claim(geometry, policy, probe, [(reference, Scale::PLAIN)]);
    let decision = with_pair(threshold::decide(policy, claim, &mut [], 0, Population::around(0)), pair);
    Ok(require_data(decision, geometry, policy, &[reference, probe]))
}

fn check(geometry: Geometry, policy: &Policy, probes: &[Template<'_>]) -> Result<()> {
    Field::check_count(policy, probes.len())?;
    probes.iter().try_for_each(|&probe| geometry.check(probe))
}

fn require_data(decision: Decision, geometry: Geometry, policy: &Policy, templates: &[Template<'_>]) -> Decision {
    let enough = |&template: &Template<'_>| policy.has_enough_data(geometry.valid_bits(template), geometry.bits());
    if templates.iter().all(enough) { decision } else { decision.declined(Reason::Recapture) }
}

fn with_pair(decision: Decision, pair: Pair) -> Decision {
    Decision { shift: pair.shift, valid_bits: pair.counts.valid as u32, ..decision }
}

fn measure(geometry: Geometry, policy: &Policy) -> Measure {
    if policy.rule() == Rule::Fixed { raw(policy) } else { Measure::normalised(geometry) }
}

pub(super) fn raw(policy: &Policy) -> Measure {
    Measure::Raw { min_overlap: policy.min_overlap() }
}

/// A probe against a subject's templates, and the closest pair.
fn claim<'a>(
    geometry: Geometry,
    policy: &Policy,
    probe: Template<'_>,
    references: impl IntoIterator<Item = (Template<'a>, Scale)>,
) -> (Claim, Pair) {
    let (turned, measure) = (TurnedProbe::new(Kernel::best(), geometry, probe), measure(geometry, policy));
    let (mut claim, mut closest) = (Claim::FAILED, Pair::default());
    for (reference, scale) in references {
        let pair = turned.compare(reference, measure);
        let distance = measure.distance(pair.counts);
        if distance < claim.distance {
            (claim.distance, closest) = (distance, pair);
        }
        if scale.apply(distance) < claim.value {
            (claim.value, claim.unit, claim.limit) = (scale.apply(distance), scale.unit, scale.limit);
        }
        if policy.legacy_threshold().is_some() {
            let counts = turned.compare(reference, raw(policy)).counts;
            claim.legacy = claim.legacy.min(raw(policy).distance(counts));
        }
    }
    (claim, closest)
}

/// Probes that have been scanned against the cohort sample, if the rule needs that.
struct Trial<'a> {
    gallery: &'a Gallery,
    policy: &'a Policy,
    probes: &'a [Template<'a>],
    distances: Vec<[Vec<f64>; 2]>,
    workspace: Workspace,
}

impl<'a> Trial<'a> {
    fn new(gallery: &'a Gallery, policy: &'a Policy, probes: &'a [Template<'a>]) -> Result<Self> {
        gallery.require_room(probes.len())?;
        let mut trial = Self { gallery, policy, probes, distances: Vec::new(), workspace: Workspace::default() };
        if policy.rule().uses_cohort() {
            trial.distances = trial.scan(probes);
        }
        Ok(trial)
    }

    fn scan(&mut self, probes: &[Template<'_>]) -> Vec<[Vec<f64>; 2]> {
        self.gallery.scan_sample(probes, &[Measure::normalised(self.gallery.geometry())], &mut self.workspace)
    }

    /// The subject nearest to the first probe.
    fn nearest(&self) -> Option<Number> {
        let gallery = self.gallery;
        let Some(distances) = self.distances.first().filter(|_| gallery.population().sampled == gallery.roster().len())
        else {
            let nearest = gallery.nearest(&[Probe::new(self.probes[0])], 1, (0, 1)).remove(0);
            return gallery.rank(nearest).found.first().map(|found| found.number);
        };
        let members = gallery.sample().by_member(distances, false).into_iter().zip(&gallery.sample().members);
        members
            .filter(|(distance, _)| distance.is_finite())
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, &number)| number)
    }

    /// The sampled subject that a template belongs to. It does not depend on the probes.
    fn find(&mut self, template: Template<'_>) -> Option<Number> {
        let sample = self.gallery.sample();
        let ranking = Ranking::new(&sample.by_member(&self.scan(&[template])[0], false));
        ranking.identified(HOLDER_BOUND).map(|member| sample.members[member])
    }

    /// Decides a claim on `references`, leaving their `owner` out of the cohort.
    fn decide(
        &mut self,
        references: &[Template<'_>],
        owner: Option<Number>,
        moments: Option<Vec<threshold::Moments>>,
        among: impl Fn(usize) -> Population,
    ) -> Decision {
        let Self { gallery, policy, probes, .. } = *self;
        let standardised = policy.rule() == Rule::Adaptive;
        let mut scales = vec![Scale::PLAIN; references.len()];
        if standardised {
            let owned: Vec<_> = references.iter().map(|&reference| (owner, reference)).collect();
            let moments = moments.unwrap_or_else(|| gallery.measure(&owned, &mut self.workspace));
            scales = moments.into_iter().map(|moments| gallery.sample().scale(moments, references.len())).collect();
        }
        let cohort = |distances: &[Vec<f64>; 2]| {
            let mut values = gallery.sample().by_member(distances, standardised);
            match owner.and_then(|owner| gallery.member(owner)) {
                Some(member) => values[member] = f64::INFINITY,
                None => values.truncate(gallery.cohort_cap()),
            }
            values
        };
        let (fields, pairs): (Vec<_>, Vec<_>) = (probes.iter().enumerate())
            .map(|(index, &probe)| {
                let scaled = references.iter().copied().zip(scales.iter().copied());
                let (claim, pair) = claim(gallery.geometry(), policy, probe, scaled);
                (Field { claim, cohort: self.distances.get(index).map(cohort).unwrap_or_default(), unlisted: 0 }, pair)
            })
            .unzip();
        require_data(with_pair(Field::decide(policy, fields, among), pairs[0]), gallery.geometry(), policy, probes)
    }
}
