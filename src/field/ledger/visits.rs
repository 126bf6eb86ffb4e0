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
    const MOST: usize = 1 << 16;

    /// What is already known of a visit that seems to be starting.
    pub fn resume(&mut self, owner: Owner, visit: Visit) -> Visit {
        let key = (owner, visit.label, visit.day());
        if !self.is_full {
            return self.visits.remove(&key).unwrap_or(visit);
        }
        self.came_back += usize::from(Self::is_watched(owner, &visit) && self.watched.contains(&key));
        visit
    }

    /// Keeps a visit while there is room. From then on, it gives all visits back to be closed.
    pub fn keep(&mut self, owner: Owner, visit: Visit) -> impl Iterator<Item = (Owner, Visit)> + use<> {
        if !self.is_full && self.visits.len() < Self::MOST {
            self.visits.insert((owner, visit.label, visit.day()), visit);
            return Vec::new().into_iter().chain(None);
        }
        let earlier = if std::mem::replace(&mut self.is_full, true) { Vec::new() } else { self.drain().collect() };
        for (owner, visit) in earlier.iter().chain([&(owner, visit)]) {
            if Self::is_watched(*owner, visit) && self.watched.len() < Self::MOST {
                self.watched.insert((*owner, visit.label, visit.day()));
            }
        }
        earlier.into_iter().chain(Some((owner, visit)))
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
