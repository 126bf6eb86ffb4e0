//! Brings a gallery up to date with its store.

use super::{Gallery, Number, Rank, SavedProfiles, Shelf, Subject, roster::Roster, shelf::Slot};
use crate::{
    Error, Geometry, Result,
    kernel::Kernel,
    room,
    store::{Record, damaged},
};

/// A record that has changed, with its rank unless it is now vacant.
pub type Change = (Number, Option<Rank>);

/// Where the records are.
pub trait Source {
    fn record(&mut self, number: Number) -> Result<Record>;
    fn saved_profiles(&mut self) -> Result<SavedProfiles>;

    /// A record that the directory lists with this rank.
    fn listed_record(&mut self, number: Number, rank: Rank) -> Result<Record> {
        Some(self.record(number)?).filter(|record| record.rank() == rank).ok_or_else(|| misfiled(number))
    }
}

impl Gallery {
    /// Applies changes, and reads only the records that they touch. After an error the gallery is
    /// unfit for use.
    pub fn update(&mut self, changes: &[Change], cohort_cap: usize, source: &mut impl Source) -> Result<()> {
        require_room(self.geometry, changes.len() * 128)?;
        self.cohort_cap = cohort_cap;
        let mut arriving: Vec<_> = changes.iter().filter_map(|&(number, rank)| Some((number, rank?))).collect();
        let changed: Vec<_> = changes.iter().map(|&(number, _)| number).collect();
        let mut leaving = self.withdraw(&changed, |gallery, number| gallery.is_sampled(number));
        let mut resampled = !leaving[0].is_empty();

        // A subject that enters or leaves the sample is read again, onto the other shelf.
        let before = self.resample(&arriving, cohort_cap + 1);
        let moved: Vec<_> = before.iter().map(|&(number, _)| number).collect();
        arriving.extend(moved.iter().map(|&number| (number, self.roster[number].rank)));
        let was_sampled = |_: &Self, number| before.binary_search(&(number, true)).is_ok();
        leaving.iter_mut().zip(self.withdraw(&moved, was_sampled)).for_each(|(slots, more)| slots.extend(more));

        let [sample_slots, other_slots] = leaving;
        remove(&mut self.sample_shelf, sample_slots, &mut self.roster)?;
        remove(&mut self.other_shelf, other_slots, &mut self.roster)?;

        arriving.sort_unstable();
        let (sampled, others): (Vec<_>, Vec<_>) =
            arriving.into_iter().partition(|&(number, rank)| self.sampled.contains(&(rank, number)));
        require_room(self.geometry, (self.roster.len() + others.len()) * 16)?;
        self.roster.reserve(sampled.len() + others.len());
        load(&mut self.sample_shelf, &sampled, &mut self.roster, source)?;
        load(&mut self.other_shelf, &others, &mut self.roster, source)?;
        sampled.iter().for_each(|&(number, _)| self.panel.nominate(number, self.roster.id(number)));

        resampled |= !moved.is_empty() || !sampled.is_empty();
        if resampled {
            self.sample.take();
            require_room(self.geometry, self.sample_shelf.len() * 256)?;
            self.update_profiles(source)?;
        }
        Ok(())
    }

    /// Takes subjects off the lists, and returns the slots that they leave on the two shelves.
    fn withdraw(&mut self, numbers: &[Number], is_sampled: impl Fn(&Self, Number) -> bool) -> [Vec<Slot>; 2] {
        let [mut sample_slots, mut other_slots] = [Vec::new(), Vec::new()];
        for &number in numbers {
            let sampled = is_sampled(self, number);
            if sampled {
                self.panel.withdraw(number, self.roster.id(number));
            }
            let Some(subject) = self.roster.remove(number) else { continue };
            if sampled {
                sample_slots.extend(self.sample_shelf.chain(subject.first));
                self.sampled.remove(&(subject.rank, number));
            } else {
                other_slots.extend(self.other_shelf.chain(subject.first));
            }
        }
        [sample_slots, other_slots]
    }

    /// Makes the sample the `size` lowest ranks. Returns, in order, the subjects on the roster whose
    /// membership changed, and whether each was a member.
    fn resample(&mut self, arriving: &[(Number, Rank)], size: usize) -> Vec<(Number, bool)> {
        // Every member outranks every outsider, so outsiders matter only when there are vacancies.
        let (last_member, mut outsiders) = (self.sampled.last().copied(), Vec::new());
        if self.sampled.len() < size.min(self.roster.len()) {
            let everyone = self.roster.iter().map(|(number, subject)| (subject.rank, number));
            outsiders.extend(everyone.filter(|&entry| Some(entry) > last_member));
        }
        outsiders.extend(arriving.iter().map(|&(number, rank)| (rank, number)));
        if outsiders.len() > size {
            outsiders.select_nth_unstable(size);
            outsiders.truncate(size);
        }

        let mut changed = Vec::new();
        self.sampled.extend(outsiders.iter().copied());
        while self.sampled.len() > size {
            let dropped = self.sampled.pop_last();
            changed.extend(dropped.filter(|_| dropped <= last_member).map(|(_, number)| (number, true)));
        }
        let admitted = outsiders.into_iter().filter(|entry| self.sampled.contains(entry));
        changed.extend(admitted.map(|(_, number)| (number, false)));
        changed.retain(|&(number, _)| self.roster.get(number).is_some());
        changed.sort_unstable();
        changed
    }
}

fn remove<T: Clone + Default>(shelf: &mut Shelf<T>, slots: Vec<Slot>, roster: &mut Roster) -> Result<()> {
    shelf.remove(slots, |owner, moved_to| {
        let subject = roster.get_mut(owner).expect("a template has an owner");
        subject.first = moved_to.unwrap_or(subject.first);
        subject.first
    })
}

fn load<T: Clone + Default>(
    shelf: &mut Shelf<T>,
    arriving: &[(Number, Rank)],
    roster: &mut Roster,
    source: &mut impl Source,
) -> Result<()> {
    let (mut rest, block) = (arriving, Kernel::best().lanes());
    // Whole blocks are the quickest to write, so the first batch tops up the last one.
    while let Some(batch) = rest.split_off(..rest.len().min(block - shelf.len() % block)).filter(|b| !b.is_empty()) {
        require_room(shelf.geometry(), 0)?;
        let records =
            batch.iter().map(|&(number, rank)| source.listed_record(number, rank)).collect::<Result<Vec<_>>>()?;
        let owned = batch.iter().zip(&records);
        let templates = owned.clone().flat_map(|(&(number, _), record)| record.templates().map(move |t| (number, t)));
        for ((&(number, rank), record), first) in owned.zip(shelf.extend(&templates.collect::<Vec<_>>())?) {
            if roster.get(number).is_some() || roster.find(record.id()).is_some() {
                return Err(misfiled(number));
            }
            roster.insert(number, record.id(), Subject { checksum: record.checksum(), rank, first });
        }
    }
    Ok(())
}

fn misfiled(number: Number) -> Error {
    damaged(format!("record {number} disagrees with the directory"))
}

/// Room for a block of records, and for scans of the panel.
fn require_room(geometry: Geometry, extra_bytes: usize) -> Result<()> {
    room::require((12 << 20) + 16 * Kernel::best().lanes() * geometry.bytes() + extra_bytes)
}
