//! Users' counts, held as a histogram.

use std::{
    collections::BTreeMap,
    fmt,
    ops::{Add, Sub},
};

use serde::Serialize;

use crate::{Result, fail};

/// The most attempts in one sample. A double holds every count up to it exactly.
pub const MAX_ATTEMPTS: u64 = 1_000_000_000_000_000;

/// Failures among attempts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
pub struct Counts {
    /// At most `attempts`.
    pub failures: u64,
    /// Failures and successes.
    pub attempts: u64,
}

impl Counts {
    /// The attempts that did not fail.
    pub fn successes(self) -> u64 {
        self.attempts - self.failures
    }

    /// Failures over attempts.
    pub fn rate(self) -> f64 {
        self.failures as f64 / self.attempts as f64
    }

    /// Refuses more failures than attempts.
    pub fn check(self) -> Result<Self> {
        if self.failures > self.attempts {
            fail!(BadInput, "more failures ({}) than attempts ({})", self.failures, self.attempts);
        }
        Ok(self)
    }
}

impl From<(u64, u64)> for Counts {
    fn from((failures, attempts): (u64, u64)) -> Self {
        Self { failures, attempts }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} of {}", self.failures, self.attempts)
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { failures: self.failures + other.failures, attempts: self.attempts + other.attempts }
    }
}

impl Sub for Counts {
    type Output = Self;

    fn sub(self, part: Self) -> Self {
        Self { failures: self.failures - part.failures, attempts: self.attempts - part.attempts }
    }
}

/// How many users had each count. Users with no attempts are left out.
#[derive(Clone, Debug, Default)]
pub struct Sample(BTreeMap<Counts, u64>);

impl Sample {
    /// From each user's failures and attempts.
    pub fn new(users: impl IntoIterator<Item = impl Into<Counts>>) -> Result<Self> {
        Self::weighted(users.into_iter().map(|counts| (counts.into(), 1)))
    }

    /// From counts, each with the number of users who had it.
    pub fn weighted(rows: impl IntoIterator<Item = (Counts, u64)>) -> Result<Self> {
        // Most users make few attempts, and a table counts those much faster than a map.
        const FEW: u64 = 64;
        let mut few: Vec<u64> = Vec::new();
        let mut sample = Self::default();
        for (index, (counts, users)) in rows.into_iter().enumerate() {
            if counts.failures <= counts.attempts && counts.attempts < FEW {
                let slot = (counts.attempts * FEW + counts.failures) as usize;
                if slot >= few.len() {
                    few.resize(slot + 1, 0);
                }
                few[slot] = few[slot].saturating_add(users);
            } else {
                sample.insert(counts.check().map_err(move |error| error.at(format!("index {index}")))?, users);
            }
        }
        for (slot, users) in (0..).zip(few) {
            sample.insert(Counts { failures: slot % FEW, attempts: slot / FEW }, users);
        }
        let attempts = sample.rows().map(|(counts, users)| counts.attempts.saturating_mul(users));
        if attempts.fold(0, u64::saturating_add) > MAX_ATTEMPTS {
            fail!(Limit, "more than {MAX_ATTEMPTS} attempts in all");
        }
        Ok(sample)
    }

    /// Each count that occurred, with its number of users.
    pub fn rows(&self) -> impl Iterator<Item = (Counts, u64)> + Clone {
        self.0.iter().map(|(&counts, &users)| (counts, users))
    }

    /// The number of users.
    pub fn users(&self) -> u64 {
        self.0.values().sum()
    }

    /// The number of users with any failure.
    pub fn users_who_failed(&self) -> u64 {
        self.rows().filter(|(counts, _)| counts.failures > 0).map(|(_, users)| users).sum()
    }

    /// All users' counts added up.
    pub fn total(&self) -> Counts {
        let times = |(counts, users): (Counts, u64)| Counts::from((counts.failures * users, counts.attempts * users));
        self.rows().map(times).fold(Counts::default(), Add::add)
    }

    /// The mean over users of some figure of their counts.
    pub fn mean(&self, figure: impl Fn(Counts) -> f64) -> f64 {
        self.rows().map(|(counts, users)| users as f64 * figure(counts)).sum::<f64>() / self.users() as f64
    }

    /// The number of attempts, if every user made the same number.
    pub fn equal_attempts(&self) -> Option<u64> {
        let mut attempts = self.0.keys().map(|counts| counts.attempts);
        attempts.next().filter(|&first| attempts.all(|other| other == first))
    }

    /// Adds users whose counts are known to be valid.
    pub(crate) fn insert(&mut self, counts: Counts, users: u64) {
        if counts.attempts > 0 && users > 0 {
            let held = self.0.entry(counts).or_default();
            *held = held.saturating_add(users);
        }
    }

    pub(crate) fn remove(&mut self, counts: Counts, users: u64) {
        if let Some(held) = self.0.get_mut(&counts) {
            *held = held.saturating_sub(users);
            if *held == 0 {
                self.0.remove(&counts);
            }
        }
    }

    pub(crate) fn with(mut self, other: &Self) -> Self {
        other.rows().for_each(|(counts, users)| self.insert(counts, users));
        self
    }

    pub(crate) fn without(mut self, part: &Self) -> Self {
        part.rows().for_each(|(counts, users)| self.remove(counts, users));
        self
    }

    pub(super) fn check_not_empty(&self) -> Result<()> {
        if self.0.is_empty() {
            fail!(BadInput, "there are no attempts");
        }
        Ok(())
    }
}
