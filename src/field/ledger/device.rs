//! What happened at one device.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::{
    tally::{Cell, DeviceTally, VisitTally, narrow},
    visits::Visit,
};
use crate::Result;

/// The longest recent period that is compared with a device's past.
pub const RECENT_DAYS: usize = 7;

/// How many visits had each tally.
pub type Histogram = HashMap<VisitTally, u64>;

/// The attempts of some period, by who made them.
#[derive(Default)]
pub struct Period {
    /// Complete only once the period is settled.
    pub people: HashMap<u32, DeviceTally>,
    pub strangers: Histogram,
    /// Counts wait here so that the map is updated in bursts, during which it stays in the cache.
    pending: Vec<(u32, Cell, u32)>,
}

impl Period {
    pub fn add(&mut self, person: u32, cell: Cell, count: u64) -> Result<()> {
        const LEAST_BURST: usize = 1024;
        self.pending.push((person, cell, narrow(count)?));
        if self.pending.len() >= LEAST_BURST.max(self.people.len() / 2) { self.settle() } else { Ok(()) }
    }

    pub fn settle(&mut self) -> Result<()> {
        for (person, cell, count) in self.pending.drain(..) {
            self.people.try_reserve(1)?;
            self.people.entry(person).or_default().add(cell, count.into())?;
        }
        Ok(())
    }
}

#[derive(Default)]
pub struct Device {
    pub whole: Period,
    /// The latest days on which it was used. Counting only those spares them from a clock that jumped ahead.
    pub recent: BTreeMap<i64, Period>,
    pub days: BTreeSet<i64>,
    /// The visit in progress by someone with no name.
    pub stranger: Option<Visit>,
}

impl Device {
    pub fn settle(&mut self) -> Result<()> {
        self.recent.values_mut().chain([&mut self.whole]).try_for_each(Period::settle)
    }

    /// The periods that an attempt on this day belongs to.
    pub fn periods(&mut self, day: Option<i64>) -> impl Iterator<Item = &mut Period> {
        if let Some(day) = day
            && self.days.last() != Some(&day)
            && self.days.insert(day)
        {
            self.recent.insert(day, Period::default());
            if self.recent.len() > RECENT_DAYS {
                self.recent.pop_first();
            }
        }
        std::iter::once(&mut self.whole).chain(day.and_then(|day| self.recent.get_mut(&day)))
    }
}
