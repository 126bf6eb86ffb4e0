//! Keeps each sampled template's profile: its distances to a panel of other subjects.
//!
//! The panel is chosen by a hash of the id, so profiles depend on who is enrolled and not on the
//! order. A distance is the same both ways, so one scan accounts for a member who joins or leaves.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

use super::{
    Gallery, Number, Probe, Shelf, Source, Subject, Workspace,
    shelf::{KINDS, Slot},
};
use crate::{Geometry, Result, Template, TemplateBuf, kernel::Measure, threshold::Moments};

/// The panel's size. It knows a spread within 3% to 6%: the larger the sample, the fewer seats, so
/// that measuring all of it stays near a million comparisons.
fn seats(sampled: usize) -> usize {
    match sampled {
        0..=2048 => 512,
        2049..=4096 => 256,
        _ => 128,
    }
}

/// The templates that are measured in one pass over the panel.
const BATCH: usize = 16;
/// Working out this many profiles takes about as long as saving them all.
const WORTH_SAVING: usize = 32;

#[derive(Clone)]
pub struct Panel {
    /// Every sampled subject, by the hash of its id. The first of them have seats.
    queue: BTreeSet<(u64, Number)>,
    /// Each member's first template, with its record's checksum.
    shelf: Shelf<u64>,
    /// The profiles that opening the file would have to work out again.
    unsaved: usize,
}

/// Profiles as the store keeps them, only to make opening quick.
#[derive(Default)]
pub struct SavedProfiles {
    /// The sum of the panel's checksums.
    pub panel: u64,
    /// By the record's checksum plus the template's place in the record.
    pub moments: Vec<(u64, Moments)>,
}

impl Panel {
    pub fn new(geometry: Geometry) -> Self {
        Self { queue: BTreeSet::new(), shelf: Shelf::new(geometry), unsaved: 0 }
    }

    pub fn nominate(&mut self, number: Number, id: &str) {
        self.queue.insert((xxh3_64(id.as_bytes()), number));
    }

    pub fn withdraw(&mut self, number: Number, id: &str) {
        self.queue.remove(&(xxh3_64(id.as_bytes()), number));
    }

    fn fingerprint(&self) -> u64 {
        self.shelf.slots().fold(0, |sum, (_, label)| sum.wrapping_add(label.note))
    }
}

impl Gallery {
    /// Measures templates against the panel, each without its own subject.
    pub fn measure(&self, templates: &[(Option<Number>, Template<'_>)], workspace: &mut Workspace) -> Vec<Moments> {
        let probes: Vec<_> = templates.iter().map(|&(_, template)| Probe::new(template)).collect();
        let distances = self.panel.shelf.distances(&probes, &[Measure::normalised(self.geometry)], workspace);
        let sum = |(&(owner, _), distances): (&(Option<Number>, _), [Vec<f64>; 2])| {
            let mut moments = Moments::default();
            for (slot, _) in self.panel.shelf.slots().filter(|(_, member)| Some(member.owner) != owner) {
                moments.add(distances[slot.kind()][slot.index()], 1);
            }
            moments
        };
        templates.iter().zip(distances).map(sum).collect()
    }

    pub(super) fn update_profiles(&mut self, source: &mut impl Source) -> Result<()> {
        let workspace = &mut Workspace::default();
        self.reseat_panel(workspace)?;
        let mut unknown = self.unknown_profiles();
        if unknown.len() > WORTH_SAVING {
            self.restore_profiles(source.saved_profiles()?);
            unknown = self.unknown_profiles();
        }
        self.panel.unsaved += unknown.len();
        if 3 * unknown.len() > 2 * self.sample_shelf.len() {
            // The same comparisons from the panel's side have fewer probes to prepare.
            self.set_profiles(Some(Moments::default()));
            let shelf = &self.panel.shelf;
            let members: Vec<_> = shelf.slots().map(|(slot, member)| (member.owner, shelf.read(slot), 1)).collect();
            self.correct_profiles(&members, workspace);
            return Ok(());
        }
        for slots in unknown.chunks(BATCH) {
            let read: Vec<_> = slots.iter().map(|&slot| self.sample_shelf.read(slot)).collect();
            let owners = slots.iter().map(|&slot| Some(self.sample_shelf.label(slot).owner));
            let templates: Vec<_> = owners.zip(read.iter().map(TemplateBuf::view)).collect();
            for (&slot, moments) in slots.iter().zip(self.measure(&templates, workspace)) {
                self.sample_shelf.label_mut(slot).note = Some(moments);
            }
        }
        Ok(())
    }

    fn unknown_profiles(&self) -> Vec<Slot> {
        self.sample_shelf.slots().filter(|(_, label)| label.note.is_none()).map(|(slot, _)| slot).collect()
    }

    /// Seats the first of the queue, and corrects the profiles that are known.
    fn reseat_panel(&mut self, workspace: &mut Workspace) -> Result<()> {
        let entitled = self
            .panel
            .queue
            .iter()
            .take(seats(self.sampled.len()))
            .map(|&(_, number)| (number, self.roster[number].checksum));
        let mut joining: HashSet<(Number, u64)> = entitled.collect();
        let shelf = &self.panel.shelf;
        let leaving = shelf.slots().filter(|(_, member)| !joining.remove(&(member.owner, member.note)));
        let leaving: Vec<Slot> = leaving.map(|(slot, _)| slot).collect();
        if leaving.is_empty() && joining.is_empty() {
            return Ok(());
        }
        let joining = Vec::from_iter(joining);
        let first_template = |number| self.sample_shelf.read(self.roster[number].first);
        let mut changes: Vec<_> = joining.iter().map(|&(number, _)| (number, first_template(number), 1)).collect();
        changes.extend(leaving.iter().map(|&slot| (shelf.label(slot).owner, shelf.read(slot), -1)));

        let known = self.sample_shelf.len() - self.unknown_profiles().len();
        if changes.len() * self.sample_shelf.len() < known * seats(self.sampled.len()) {
            self.panel.unsaved += known;
            self.correct_profiles(&changes, workspace);
        } else {
            // Starting again is less work.
            self.set_profiles(None);
        }

        let shelf = &mut self.panel.shelf;
        let mut firsts: HashMap<Number, Slot> = shelf.slots().map(|(slot, member)| (member.owner, slot)).collect();
        shelf.remove(leaving, |owner, moved_to| {
            moved_to.and_then(|to| firsts.insert(owner, to)).unwrap_or(firsts[&owner])
        })?;
        let templates: Vec<_> = changes[..joining.len()].iter().map(|(number, t, _)| (*number, t.view())).collect();
        for (slot, (_, checksum)) in shelf.extend(&templates)?.into_iter().zip(joining) {
            shelf.label_mut(slot).note = checksum;
        }
        Ok(())
    }

    /// Adds or takes away each member's distance, by its weight.
    fn correct_profiles(&mut self, members: &[(Number, TemplateBuf, i64)], workspace: &mut Workspace) {
        for members in members.chunks(BATCH) {
            let probes: Vec<_> = members.iter().map(|(_, template, _)| Probe::new(template.view())).collect();
            let distances = self.sample_shelf.distances(&probes, &[Measure::normalised(self.geometry)], workspace);
            for (&(member, _, weight), distances) in members.iter().zip(distances) {
                for (kind, distances) in distances.into_iter().enumerate() {
                    for (label, distance) in self.sample_shelf.labels_mut(kind).iter_mut().zip(distances) {
                        if let Some(moments) = label.note.as_mut().filter(|_| label.owner != member) {
                            moments.add(distance, weight);
                        }
                    }
                }
            }
        }
    }

    fn set_profiles(&mut self, moments: Option<Moments>) {
        for kind in KINDS {
            self.sample_shelf.labels_mut(kind).iter_mut().for_each(|label| label.note = moments);
        }
    }

    /// Each sampled template's slot, and the key that its profile is saved under.
    fn profile_keys(&self) -> impl Iterator<Item = (Slot, u64)> {
        self.sampled.iter().flat_map(|&(_, number)| {
            let Subject { checksum, first, .. } = self.roster[number];
            self.sample_shelf.chain(first).zip((0..).map(move |place| checksum.wrapping_add(place)))
        })
    }

    fn restore_profiles(&mut self, saved: SavedProfiles) {
        if saved.panel == self.panel.fingerprint() {
            let moments: HashMap<u64, Moments> = saved.moments.into_iter().collect();
            for (slot, key) in self.profile_keys().collect::<Vec<_>>() {
                let note = &mut self.sample_shelf.label_mut(slot).note;
                *note = note.or(moments.get(&key).copied());
            }
        }
    }

    /// The profiles, if enough have changed since they were last taken or `always`.
    pub fn take_unsaved_profiles(&mut self, always: bool) -> Option<SavedProfiles> {
        if self.panel.unsaved <= WORTH_SAVING && !always {
            return None;
        }
        self.panel.unsaved = 0;
        let moments = self.profile_keys().filter_map(|(slot, key)| Some((key, self.sample_shelf.label(slot).note?)));
        Some(SavedProfiles { panel: self.panel.fingerprint(), moments: moments.collect() })
    }
}
