//! Subjects by number and by id.

use std::{
    hash::BuildHasher,
    num::NonZero,
    ops::{Index, Range},
    sync::Arc,
};

use hashbrown::HashTable;

use super::shelf::Slot;
use crate::store::MAX_ID_BYTES;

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

/// It is packed, since a short template is hardly larger.
#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
pub struct Subject {
    /// Its record's checksum.
    pub checksum: u64,
    pub rank: Rank,
    pub(super) first: Slot,
}

/// Subjects are kept in pages, so that changing a clone copies only one.
const PAGE: usize = 1024;

#[derive(Clone, Default)]
struct Page {
    subjects: Vec<Option<(Subject, Span)>>,
    /// Their ids, end to end.
    ids: String,
}

/// The start and length of an id in its page.
#[derive(Clone, Copy)]
struct Span(NonZero<u32>);

impl Span {
    const LENGTHS: usize = MAX_ID_BYTES + 1;

    fn new(start: usize, length: usize) -> Self {
        Self(NonZero::new((start * Self::LENGTHS + length) as u32).expect("an id is never empty"))
    }

    fn range(self) -> Range<usize> {
        let (start, length) = (self.0.get() as usize / Self::LENGTHS, self.0.get() as usize % Self::LENGTHS);
        start..start + length
    }
}

impl Page {
    fn id(&self, index: usize) -> &str {
        self.subjects[index].map_or("", |(_, span)| &self.ids[span.range()])
    }

    fn insert(&mut self, index: usize, id: &str, subject: Subject) {
        self.subjects.reserve_exact(PAGE - self.subjects.len());
        self.subjects.resize(self.subjects.len().max(index + 1), None);
        self.subjects[index] = Some((subject, Span::new(self.ids.len(), id.len())));
        if self.ids.capacity() < self.ids.len() + id.len() {
            // Doubling would leave a quarter unused, on average.
            self.ids.reserve_exact(id.len() * PAGE / 8);
        }
        self.ids.push_str(id);
    }

    fn remove(&mut self, index: usize) -> Option<Subject> {
        let (subject, gap) = self.subjects[index].take().map(|(subject, span)| (subject, span.range()))?;
        self.ids.replace_range(gap.clone(), "");
        for (_, span) in self.subjects.iter_mut().flatten().filter(|(_, span)| span.range().start > gap.start) {
            *span = Span::new(span.range().start - gap.len(), span.range().len());
        }
        Some(subject)
    }
}

#[derive(Clone, Default)]
pub struct Roster {
    pages: Vec<Arc<Page>>,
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
        let entry = self.pages.get(number as usize / PAGE)?.subjects.get(number as usize % PAGE)?;
        entry.as_ref().map(|(subject, _)| subject)
    }

    /// The number must be a subject's.
    pub fn id(&self, number: Number) -> &str {
        self.pages[number as usize / PAGE].id(number as usize % PAGE)
    }

    pub fn find(&self, id: &str) -> Option<Number> {
        self.by_id.find(self.hasher.hash_one(id), |&number| self.id(number) == id).copied()
    }

    pub fn iter(&self) -> impl Iterator<Item = (Number, &Subject)> {
        let pages = self.pages.iter().zip((0..).step_by(PAGE));
        let entries = pages.flat_map(|(page, start)| (start..).zip(&page.subjects));
        entries.filter_map(|(number, entry)| Some((number, &entry.as_ref()?.0)))
    }

    pub(super) fn get_mut(&mut self, number: Number) -> Option<&mut Subject> {
        self.page_mut(number).subjects.get_mut(number as usize % PAGE)?.as_mut().map(|(subject, _)| subject)
    }

    fn page_mut(&mut self, number: Number) -> &mut Page {
        let page = number as usize / PAGE;
        self.pages.resize_with(self.pages.len().max(page + 1), Arc::default);
        Arc::make_mut(&mut self.pages[page])
    }

    /// Makes room for more subjects in one step, since growing hashes every id again.
    pub(super) fn reserve(&mut self, more: usize) {
        self.change_ids(|by_id, hash| by_id.reserve(more, hash));
    }

    /// The number and the id must both be free.
    pub(super) fn insert(&mut self, number: Number, id: &str, subject: Subject) {
        self.background += usize::from(subject.rank.is_background());
        self.digest = self.digest.wrapping_add(subject.checksum);
        self.page_mut(number).insert(number as usize % PAGE, id, subject);
        self.change_ids(|by_id, hash| _ = by_id.insert_unique(hash(&number), number, hash));
    }

    pub(super) fn remove(&mut self, number: Number) -> Option<Subject> {
        self.get(number)?;
        self.change_ids(|by_id, hash| {
            _ = by_id.find_entry(hash(&number), |&n| n == number).map(|entry| entry.remove())
        });
        let subject = self.page_mut(number).remove(number as usize % PAGE)?;
        self.background -= usize::from(subject.rank.is_background());
        self.digest = self.digest.wrapping_sub(subject.checksum);
        Some(subject)
    }

    fn change_ids(&mut self, change: impl FnOnce(&mut HashTable<Number>, &dyn Fn(&Number) -> u64)) {
        let Self { pages, by_id, hasher, .. } = self;
        let id = |number: usize| pages[number / PAGE].id(number % PAGE);
        change(Arc::make_mut(by_id), &|&number| hasher.hash_one(id(number as usize)));
    }
}

impl Index<Number> for Roster {
    type Output = Subject;

    fn index(&self, number: Number) -> &Subject {
        self.get(number).expect("the number is a subject's")
    }
}
