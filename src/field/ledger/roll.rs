//! Values found by name, and numbered in the order of first sight.

use std::{hash::BuildHasher, hint::black_box};

use compact_str::CompactString;
use foldhash::fast::RandomState;
use hashbrown::HashTable;

use crate::{Result, fail};

pub struct Roll<T> {
    entries: Vec<(CompactString, T)>,
    indices: HashTable<u32>,
    hasher: RandomState,
    what: &'static str,
    limit: usize,
}

impl<T: Default> Roll<T> {
    pub fn new(what: &'static str, limit: usize) -> Self {
        Self { entries: Vec::new(), indices: HashTable::new(), hasher: RandomState::default(), what, limit }
    }

    /// The number of a name, which is added if it is new.
    pub fn number(&mut self, name: &str) -> Result<u32> {
        let Self { entries, indices, hasher, what, limit } = self;
        let hash = hasher.hash_one(name);
        if let Some(&index) = indices.find(hash, |&index| entries[index as usize].0 == name) {
            return Ok(index);
        }
        // Spreadsheets and web pages swap spaces for ones that look the same.
        if name.contains('\u{a0}') {
            return self.number(&name.replace('\u{a0}', " "));
        }
        if entries.len() == *limit {
            fail!(Limit, "a report covers at most {limit} {what}");
        }
        let index = entries.len() as u32;
        entries.try_reserve(1)?;
        entries.push((name.into(), T::default()));
        indices.insert_unique(hash, index, |&index| hasher.hash_one(entries[index as usize].0.as_str()));
        Ok(index)
    }

    /// Brings these names' values into the cache, by reading them with `touch`. In short loops like these
    /// the processor waits for many at once, where one lookup after another would wait for each.
    pub fn warm<'a>(&self, names: impl Iterator<Item = &'a str>, touch: impl Fn(&T) -> u64) {
        let hashes: Vec<u64> = names.map(|name| self.hasher.hash_one(name)).collect();
        let likely: Vec<u32> = hashes.iter().filter_map(|&hash| self.indices.find(hash, |_| true).copied()).collect();
        let entries = likely.iter().map(|&index| &self.entries[index as usize]);
        black_box(entries.fold(0, |sum, (name, value)| sum ^ name.len() as u64 ^ touch(value)));
    }

    pub fn get_mut(&mut self, number: u32) -> &mut T {
        &mut self.entries[number as usize].1
    }

    pub fn len(&self) -> u32 {
        self.entries.len() as u32
    }

    /// In order of number.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &T)> + Clone {
        self.entries.iter().map(|(name, value)| (name.as_str(), value))
    }
}
