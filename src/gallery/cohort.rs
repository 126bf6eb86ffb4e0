//! A probe's distances to the sampled subjects.

use std::sync::Arc;

use super::{Gallery, Number, Probe, Shelf, Workspace, shelf::KINDS};
use crate::{
    Template,
    kernel::Measure,
    threshold::{MIN_COHORT, Moments, Profile, Scale},
};

/// The sample, laid out for verifying.
pub struct Sample {
    /// In order of rank.
    pub members: Vec<Number>,
    /// For the templates of each kind: whose it is among the members, and its scale.
    templates: [Vec<(usize, Scale)>; 2],
    /// `None` while too few templates have a profile.
    typical: Option<Profile>,
    folded: Option<Shelf<Option<Moments>>>,
}

impl Sample {
    /// The scale of one of a subject's `templates`. One that too few others overlap has no profile,
    /// and takes the typical one.
    pub fn scale(&self, moments: Moments, templates: usize) -> Scale {
        let Some(typical) = self.typical else { return Scale::PLAIN };
        moments.profile().unwrap_or(typical).scale(typical.spread, templates)
    }

    /// Each member's least distance over its templates, standardised first if asked.
    pub fn by_member(&self, distances: &[Vec<f64>; 2], standardised: bool) -> Vec<f64> {
        let mut values = vec![f64::INFINITY; self.members.len()];
        for (templates, distances) in self.templates.iter().zip(distances) {
            for (&(member, scale), &distance) in templates.iter().zip(distances) {
                values[member] = values[member].min(if standardised { scale.apply(distance) } else { distance });
            }
        }
        values
    }
}

impl Gallery {
    pub fn sample(&self) -> &Sample {
        self.sample.get_or_init(|| {
            let shelf = &self.sample_shelf;
            let mut sample = Sample {
                members: self.sampled.iter().map(|&(_, number)| number).collect(),
                templates: KINDS.map(|kind| vec![(0, Scale::PLAIN); shelf.labels(kind).len()]),
                typical: self.typical_profile(),
                folded: shelf.folded(),
            };
            for (member, &(_, number)) in self.sampled.iter().enumerate() {
                let slots = || shelf.chain(self.roster[number].first);
                let count = slots().count();
                for slot in slots() {
                    let scale = sample.scale(shelf.label(slot).note.unwrap_or_default(), count);
                    sample.templates[slot.kind()][slot.index()] = (member, scale);
                }
            }
            Arc::new(sample)
        })
    }

    /// The median of the sampled templates' profiles, once enough have one.
    pub fn typical_profile(&self) -> Option<Profile> {
        let profiles: Vec<_> = self.sample_shelf.slots().filter_map(|(_, label)| label.note?.profile()).collect();
        Profile::typical(&profiles).filter(|_| profiles.len() >= MIN_COHORT)
    }

    /// A subject's place among the sample's members.
    pub fn member(&self, number: Number) -> Option<usize> {
        let key = |&number: &Number| (self.roster[number].rank, number);
        self.sample().members.binary_search_by_key(&key(&number), key).ok()
    }

    /// The moments of a subject's templates, if it is sampled.
    pub fn known_moments(&self, number: Number) -> Option<Vec<Moments>> {
        let slots = self.is_sampled(number).then(|| self.sample_shelf.chain(self.roster[number].first))?;
        slots.map(|slot| self.sample_shelf.label(slot).note).collect()
    }

    /// For each probe and then each measure, the distances that [`Sample::by_member`] takes.
    pub fn scan_sample(
        &self,
        probes: &[Template<'_>],
        measures: &[Measure],
        workspace: &mut Workspace,
    ) -> Vec<[Vec<f64>; 2]> {
        let probes: Vec<_> = probes.iter().map(|&probe| Probe::new(probe)).collect();
        self.sample().folded.as_ref().unwrap_or(&self.sample_shelf).distances(&probes, measures, workspace)
    }
}
