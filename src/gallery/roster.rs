//! Subjects by number and by id.

use std::{hash::BuildHasher, ops::Index, sync::Arc};

use compact_str::CompactString;
use hashbrown::HashTable;

use super::shelf::Slot;

/// A subject's record in the store. It changes when the subject's templates do.
pub type Number = u32;

/// A subject's place in the queue for the cohort sample: random, and claimable subjects first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(pub u32);

impl Rank {
    pub fn new(random: u32, background: bool) -> Self {
        Self(random >> 1 | u32::from(background) << 31)
    }

    pub fn is_background(self) -> bool {
        self.0 >> 31 == 1
    }
}

#[derive(Clone)]
pub struct Subject {
    pub id: CompactString,
    /// Its record's checksum.
    pub checksum: u64,
    pub rank: Rank,
    pub(super) first: Slot,
}

/// Subjects are kept in pages, so that changing a clone copies only one.
const PAGE: usize = 1024;

#[derive(Clone, Default)]
pub struct Roster {
    pages: Vec<Arc<Vec<Option<Subject>>>>,
    by_id: Arc<HashTable<Number>>,
    hasher: foldhash::fast::RandomState,
    background: usize,
    digest: u64,
}

impl Roster {
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn claimable(&self) -> usize {
        self.len() - self.background
    }

    /// The sum of all checksums, which shows a record that is lost, stale or extra.
    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub fn get(&self, number: Number) -> Option<&Subject> {
        self.pages.get(number as usize / PAGE)?.get(number as usize % PAGE)?.as_ref()
    }

    pub fn find(&self, id: &str) -> Option<Number> {
        self.by_id.find(self.hasher.hash_one(id), |&number| self[number].id == id).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Number, &Subject)> {
        let pages = self.pages.iter().zip((0..).step_by(PAGE));
        pages.flat_map(|(page, start)| (start..).zip(page.iter()).filter_map(|(number, s)| Some((number, s.as_ref()?))))
    }

    pub(super) fn slot(&mut self, number: Number) -> &mut Option<Subject> {
        let (page, index) = (number as usize / PAGE, number as usize % PAGE);
        self.pages.resize_with(self.pages.len().max(page + 1), Arc::default);
        let page = Arc::make_mut(&mut self.pages[page]);
        page.resize(page.len().max(index + 1), None);
        &mut page[index]
    }

    /// Makes room for more subjects in one step, since growing hashes every id again.
    pub(super) fn reserve(&mut self, more: usize) {
        self.change_ids(|by_id, hash| by_id.reserve(more, hash));
    }

    /// The number and the id must both be free.
    pub(super) fn insert(&mut self, number: Number, subject: Subject) {
        self.background += usize::from(subject.rank.is_background());
        self.digest = self.digest.wrapping_add(subject.checksum);
        *self.slot(number) = Some(subject);
        self.change_ids(|by_id, hash| _ = by_id.insert_unique(hash(&number), number, hash));
    }

    pub(super) fn remove(&mut self, number: Number) -> Option<Subject> {
        self.get(number)?;
        self.change_ids(|by_id, hash| {
            _ = by_id.find_entry(hash(&number), |&n| n == number).map(|entry| entry.remove())
        });
        let subject = self.slot(number).take()?;
        self.background -= usize::from(subject.rank.is_background());
        self.digest = self.digest.wrapping_sub(subject.checksum);
        Some(subject)
    }

    fn change_ids(&mut self, change: impl FnOnce(&mut HashTable<Number>, &dyn Fn(&Number) -> u64)) {
        let Self { pages, by_id, hasher, .. } = self;
        let id = |number: usize| pages[number / PAGE][number % PAGE].as_ref().map_or("", |subject| &subject.id);
        change(Arc::make_mut(by_id), &|&number| hasher.hash_one(id(number as usize)));
    }
}

impl Index<Number> for Roster {
    type Output = Subject;

    fn index(&self, number: Number) -> &Subject {
        self.get(number).expect("the number is a subject's")
    }
}
