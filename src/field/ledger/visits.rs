//! Gathers attempts into visits, in memory that does not grow with their number.

use foldhash::{HashMap, HashSet};

use super::{DAY, tally::VisitTally};

/// Whose visit it is, by index.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Owner {
    Person(u32),
    /// Someone with no name, at this device.
    Stranger(u32),
}

#[derive(Clone, Copy)]
pub struct Visit {
    /// A hash of its name.
    pub label: u64,
    /// Of its first attempt.
    pub time: Option<i64>,
    pub tally: VisitTally,
}

impl Visit {
    pub fn day(&self) -> Option<i64> {
        self.time.map(|time| time.div_euclid(DAY))
    }

    /// Kiosks may count visits from 1 each day, so a name holds for a day, or an hour into the next.
    pub fn is_continued_by(&self, next: &Self) -> bool {
        self.label == next.label
            && (self.day() == next.day()
                || self.time.zip(next.time).is_some_and(|(one, other)| one.abs_diff(other) < 3600))
    }
}

/// Visits whose owners have moved on. In a file that is out of order, more of their attempts may come.
#[derive(Default)]
pub struct Waiting {
    visits: HashMap<Key, Visit>,
    is_full: bool,
    /// A sample of the visits that were closed early, to notice if they come back.
    watched: HashSet<Key>,
    came_back: usize,
}

type Key = (Owner, u64, Option<i64>);

impl Waiting {
    /// Files with up to this many visits can be in any order.
    pub const MOST: usize = 1 << 16;

    /// What is already known of a visit that seems to be starting.
    pub fn resume(&mut self, owner: Owner, visit: Visit) -> Visit {
        let key = (owner, visit.label, visit.day());
        if let Some(earlier) = self.visits.remove(&key) {
            return earlier;
        }
        self.came_back += usize::from(Self::is_watched(owner, &visit) && self.watched.contains(&key));
        visit
    }

    /// Keeps a visit if there is room, and otherwise gives it back to be closed.
    pub fn keep(&mut self, owner: Owner, visit: Visit) -> Option<Visit> {
        let key = (owner, visit.label, visit.day());
        self.is_full |= self.visits.len() >= Self::MOST;
        if !self.is_full {
            return self.visits.insert(key, visit);
        }
        if Self::is_watched(owner, &visit) && self.watched.len() < Self::MOST {
            self.watched.insert(key);
        }
        Some(visit)
    }

    fn is_watched(owner: Owner, visit: &Visit) -> bool {
        let (Owner::Person(index) | Owner::Stranger(index)) = owner;
        visit.label.wrapping_add(index.into()).is_multiple_of(64)
    }

    /// Whether enough visits were cut in two to spoil the rates for visits.
    pub fn were_scattered(&self) -> bool {
        self.came_back * 1000 > self.watched.len()
    }

    pub fn drain(&mut self) -> impl Iterator<Item = (Owner, Visit)> + use<> {
        std::mem::take(&mut self.visits).into_iter().map(|((owner, ..), visit)| (owner, visit))
    }
}
