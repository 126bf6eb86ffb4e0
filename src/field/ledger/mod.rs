//! The sums that a report needs. They grow with users and devices, never with attempts.

mod device;
mod roll;
mod tally;
mod visits;

use std::ops::Range;

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

pub use self::{
    device::{Device, Histogram, Period, RECENT_DAYS},
    tally::{PersonTally, Tally, VisitCounts, VisitTally},
};
use self::{
    roll::Roll,
    tally::{Cell, wrong_and_right},
    visits::{Owner, Visit, Waiting},
};
use super::{Attempt, Options, Presenter};
use crate::{
    Result, fail,
    stats::{Counts, MAX_ATTEMPTS, Sample},
};

pub const DAY: i64 = 86_400;

const BATCH: usize = 64;
const MAX_USERS: usize = 100_000_000;
const MAX_DEVICES: usize = 100_000;

/// Those whose attempts are service, not a test of security. Arrays "by presenter" are in this order.
const CUSTOMERS: [Presenter; 2] = [Presenter::Unknown, Presenter::Genuine];

pub struct Ledger {
    pub people: Roll<Person>,
    pub devices: Roll<Device>,
    /// Every named visit.
    pub visits: Histogram,
    /// The visits of people with no name, each of which stands for a person.
    pub strangers: Histogram,
    /// The same, for those of them that are named visits.
    pub named_strangers: Histogram,
    /// For each person and presenter, their rounds as clusters. `None` unless they are asked for.
    pub rounds: Option<HashMap<u32, [Sample; 3]>>,
    pub gaps: Gaps,
    /// Whether any file held single attempts, and so could tell of failures to acquire.
    pub has_single_attempts: bool,
    period: Option<Range<i64>>,
    batch: Batch,
    waiting: Waiting,
    file: u64,
    attempts: u64,
}

/// Attempts wait here so that their subjects can be fetched from memory together.
#[derive(Default)]
struct Batch {
    subjects: String,
    /// Each with the place of its subject.
    entries: Vec<(Range<usize>, Entry)>,
}

/// An attempt, with numbers for its names.
struct Entry {
    device: u32,
    /// Whether it says where or when it happened.
    is_placed: bool,
    /// A hash of the visit's name.
    visit: Option<u64>,
    time: Option<i64>,
    cell: Cell,
}

/// What the files did not say.
#[derive(Default)]
pub struct Gaps {
    pub presenter_assumed: bool,
    pub without_subject: u64,
    pub without_subject_or_visit: u64,
    pub visits_scattered: bool,
}

#[derive(Default)]
pub struct Person {
    pub tally: PersonTally,
    /// By presenter.
    pub visits: [VisitCounts; 2],
    visit: Option<Visit>,
}

impl Ledger {
    pub fn new(options: &Options) -> Result<Self> {
        options.check()?;
        let Options { since, until, .. } = *options;
        Ok(Self {
            people: Roll::new("users", MAX_USERS),
            devices: Roll::new("devices", MAX_DEVICES),
            visits: Histogram::default(),
            strangers: Histogram::default(),
            named_strangers: Histogram::default(),
            rounds: options.rounds.then(HashMap::default),
            gaps: Gaps::default(),
            has_single_attempts: false,
            period: since.or(until).map(|_| since.unwrap_or(i64::MIN)..until.unwrap_or(i64::MAX)),
            batch: Batch::default(),
            waiting: Waiting::default(),
            file: 0,
            attempts: 0,
        })
    }

    pub fn start_file(&mut self) {
        self.file += 1;
    }

    pub fn add(&mut self, attempt: &Attempt) -> Result<()> {
        if !self.admits(attempt, 1)? {
            return Ok(());
        }
        self.has_single_attempts = true;
        let (entry, start) = (self.entry(attempt)?, self.batch.subjects.len());
        self.batch.subjects += attempt.subject;
        self.batch.entries.push((start..self.batch.subjects.len(), entry));
        if self.batch.entries.len() == BATCH { self.post_batch() } else { Ok(()) }
    }

    /// Adds one round of a subject's attempts. The outcome in `like` is not used.
    pub fn add_counts(&mut self, like: &Attempt, counts: Counts) -> Result<()> {
        if !self.admits(like, counts.check()?.attempts)? {
            return Ok(());
        }
        let (wrong, right) = wrong_and_right(like.presenter);
        let [wrong, right] = [wrong, right].map(|outcome| self.entry(&Attempt { outcome, ..*like }));
        self.credit(like.subject, &wrong?, counts.failures)?;
        let person = self.credit(like.subject, &right?, counts.successes())?;
        self.add_round(person, like.presenter, counts);
        Ok(())
    }

    /// Completes the sums, closing the visits that are still open.
    pub fn finish(&mut self) -> Result<()> {
        self.post_batch()?;
        let owners = (0..self.people.len()).map(Owner::Person).chain((0..self.devices.len()).map(Owner::Stranger));
        for owner in owners {
            if let Some(visit) = self.current_visit(owner).take() {
                self.close(owner, &visit);
            }
        }
        self.waiting.drain().for_each(|(owner, visit)| self.close(owner, &visit));
        self.gaps.visits_scattered = self.waiting.were_scattered();
        (0..self.devices.len()).try_for_each(|device| self.devices.get_mut(device).settle())
    }

    fn admits(&mut self, attempt: &Attempt, count: u64) -> Result<bool> {
        self.attempts = self.attempts.saturating_add(count);
        if self.attempts > MAX_ATTEMPTS {
            fail!(Limit, "a report covers at most {MAX_ATTEMPTS} attempts");
        }
        match (&self.period, attempt.time) {
            (None, _) => Ok(true),
            (Some(period), Some(time)) => Ok(period.contains(&time)),
            (Some(_), None) => fail!(BadInput, "a period was asked for, and this attempt has no time"),
        }
    }

    fn entry(&mut self, attempt: &Attempt) -> Result<Entry> {
        // With no time to tell them apart, two files' first visits are not the same visit.
        let seed = if attempt.time.is_none() { self.file } else { 0 };
        Ok(Entry {
            device: self.devices.number(attempt.device)?,
            is_placed: !attempt.device.is_empty() || attempt.time.is_some(),
            visit: (!attempt.visit.is_empty()).then(|| xxh3_64_with_seed(attempt.visit.as_bytes(), seed)),
            time: attempt.time,
            cell: Cell::new(attempt.presenter, attempt.outcome),
        })
    }

    fn post_batch(&mut self) -> Result<()> {
        let mut batch = std::mem::take(&mut self.batch);
        self.people.warm(batch.entries.iter().map(|(place, _)| &batch.subjects[place.clone()]), |person| {
            let visit = person.visit.as_ref().map_or(0, |visit| visit.label ^ visit.tally.enrolment().attempts);
            visit ^ person.tally.errors(Presenter::Genuine).attempts ^ u64::from(person.visits[1].all)
        });
        for (place, entry) in batch.entries.drain(..) {
            self.post(&batch.subjects[place], &entry)?;
        }
        batch.subjects.clear();
        self.batch = batch;
        Ok(())
    }

    fn post(&mut self, subject: &str, entry: &Entry) -> Result<()> {
        let owner = if subject.is_empty() {
            self.gaps.without_subject += 1;
            Owner::Stranger(entry.device)
        } else {
            Owner::Person(self.credit(subject, entry, 1)?)
        };
        let mut visit = Visit { label: entry.visit.unwrap_or(0), time: entry.time, tally: VisitTally::default() };
        if entry.visit.is_some() {
            self.continue_visit(owner, visit).tally.add(entry.cell, 1)?;
        } else if subject.is_empty() {
            self.gaps.without_subject_or_visit += 1;
            visit.tally.add(entry.cell, 1)?;
            self.add_stranger(entry.device, &visit);
        }
        Ok(())
    }

    /// Counts attempts for their subject, whose number it gives.
    fn credit(&mut self, subject: &str, entry: &Entry, count: u64) -> Result<u32> {
        let person = self.people.number(subject)?;
        self.people.get_mut(person).tally.add(entry.cell, count)?;
        if entry.is_placed {
            for period in self.devices.get_mut(entry.device).periods(entry.time.map(|time| time.div_euclid(DAY))) {
                period.add(person, entry.cell, count)?;
            }
        }
        Ok(person)
    }

    fn current_visit(&mut self, owner: Owner) -> &mut Option<Visit> {
        match owner {
            Owner::Person(person) => &mut self.people.get_mut(person).visit,
            Owner::Stranger(device) => &mut self.devices.get_mut(device).stranger,
        }
    }

    /// The owner's visit with this label, which ends any other.
    fn continue_visit(&mut self, owner: Owner, mut visit: Visit) -> &mut Visit {
        let ended = self.current_visit(owner).take_if(|current| !current.is_continued_by(&visit));
        if let Some(ended) = ended {
            visit = self.waiting.resume(owner, visit);
            self.waiting.keep(owner, ended).for_each(|(owner, visit)| self.close(owner, &visit));
        }
        self.current_visit(owner).get_or_insert(visit)
    }

    fn close(&mut self, owner: Owner, visit: &Visit) {
        *self.visits.entry(visit.tally).or_default() += 1;
        match owner {
            Owner::Stranger(device) => {
                *self.named_strangers.entry(visit.tally).or_default() += 1;
                self.add_stranger(device, visit);
            }
            Owner::Person(person) => {
                for (sum, presenter) in self.people.get_mut(person).visits.iter_mut().zip(CUSTOMERS) {
                    sum.add(VisitCounts::of(&visit.tally, presenter));
                }
                for presenter in [Presenter::Unknown, Presenter::Genuine, Presenter::Impostor] {
                    self.add_round(person, presenter, visit.tally.errors(presenter));
                }
            }
        }
    }

    fn add_stranger(&mut self, device: u32, visit: &Visit) {
        *self.strangers.entry(visit.tally).or_default() += 1;
        for period in self.devices.get_mut(device).periods(visit.day()) {
            *period.strangers.entry(visit.tally).or_default() += 1;
        }
    }

    fn add_round(&mut self, person: u32, presenter: Presenter, counts: Counts) {
        if let Some(rounds) = &mut self.rounds {
            rounds.entry(person).or_default()[presenter as usize].insert(counts, 1);
        }
    }
}
