//! The subjects in memory, sliced for scanning.
//!
//! A gallery is cheap to clone, and clones share memory until one changes. So a scan works on a
//! snapshot, and holds no lock.

mod cohort;
mod nearest;
mod panel;
mod rack;
mod roster;
mod shelf;
mod update;

use std::collections::BTreeSet;

use once_cell::sync::OnceCell;

pub use cohort::Sample;
pub use nearest::{Found, Nearest, Ranked};
use panel::Panel;
pub use panel::SavedProfiles;
use roster::Roster;
pub use roster::{Number, Rank, Subject};
pub use shelf::{Probe, Shelf, Workspace};
pub use update::{Change, Source};

use crate::{
    Geometry, Result, TemplateBuf, room,
    threshold::{Moments, Population},
};

pub const DEFAULT_COHORT_CAP: u32 = 10_000;

#[derive(Clone)]
pub struct Gallery {
    geometry: Geometry,
    cohort_cap: usize,
    roster: Roster,
    /// The subjects that cohorts are taken from: the lowest ranks, one more than the cap.
    sampled: BTreeSet<(Rank, Number)>,
    /// Their templates, in tiles of their own, each with its distances to the panel once known.
    sample_shelf: Shelf<Option<Moments>>,
    other_shelf: Shelf<()>,
    panel: Panel,
    /// What verifying needs of the sample, laid out on first use after it changes.
    sample: OnceCell<std::sync::Arc<Sample>>,
}

impl Gallery {
    pub fn new(geometry: Geometry) -> Self {
        Self {
            geometry,
            cohort_cap: 0,
            roster: Roster::default(),
            sampled: BTreeSet::new(),
            sample_shelf: Shelf::new(geometry),
            other_shelf: Shelf::new(geometry),
            panel: Panel::new(geometry),
            sample: OnceCell::new(),
        }
    }

    pub fn geometry(&self) -> Geometry {
        self.geometry
    }

    pub fn cohort_cap(&self) -> usize {
        self.cohort_cap
    }

    pub fn roster(&self) -> &Roster {
        &self.roster
    }

    pub fn template_count(&self) -> usize {
        self.sample_shelf.len() + self.other_shelf.len()
    }

    pub fn population(&self) -> Population {
        Population { sampled: self.sampled.len(), claimable: self.roster.claimable() }
    }

    /// Fails unless there is the memory to scan this many probes at once, and to decide on them.
    pub fn require_room(&self, probes: usize) -> Result<()> {
        let (bits, shifts) = (self.geometry.bits(), self.geometry.shift_count());
        let (plan, distances) = (bits * (48 + shifts / 2), 64 * self.sample_shelf.len());
        room::require((1 << 20) + 10_000 * shifts + 2 * distances + probes * (plan + distances + (256 << 10)))
    }

    fn is_sampled(&self, number: Number) -> bool {
        self.roster.get(number).is_some_and(|subject| self.sampled.contains(&(subject.rank, number)))
    }

    /// A subject's templates, with masked bits as 0.
    pub fn templates(&self, number: Number) -> Vec<TemplateBuf> {
        fn read<T: Clone + Default>(shelf: &Shelf<T>, subject: &Subject) -> Vec<TemplateBuf> {
            shelf.chain(subject.first).map(|slot| shelf.read(slot)).collect()
        }
        let subject = &self.roster[number];
        if self.is_sampled(number) { read(&self.sample_shelf, subject) } else { read(&self.other_shelf, subject) }
    }

    pub fn templates_held(&self, number: Number) -> usize {
        let first = self.roster[number].first;
        if self.is_sampled(number) {
            self.sample_shelf.chain(first).count()
        } else {
            self.other_shelf.chain(first).count()
        }
    }
}
