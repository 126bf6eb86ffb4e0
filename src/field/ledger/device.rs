//! What happened at one device.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::{
    tally::{DeviceTally, VisitTally},
    visits::Visit,
};

/// The longest recent period that is compared with a device's past.
pub const RECENT_DAYS: usize = 7;

/// How many visits had each tally.
pub type Histogram = HashMap<VisitTally, u64>;

/// The attempts of some period, by who made them.
#[derive(Default)]
pub struct Period {
    pub people: HashMap<u32, DeviceTally>,
    pub strangers: Histogram,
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
    /// The periods that an attempt on this day belongs to.
    pub fn periods(&mut self, day: Option<i64>) -> impl Iterator<Item = &mut Period> {
        if let Some(day) = day
            && !self.recent.contains_key(&day)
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
