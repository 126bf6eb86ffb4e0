//! Attempts counted by presenter and outcome.

use std::hash::{Hash, Hasher};

use crate::{
    Result, fail,
    field::{Outcome, Presenter},
    stats::Counts,
};

/// One of the counts in a tally.
#[derive(Clone, Copy)]
pub struct Cell(u8);

impl Cell {
    pub fn new(presenter: Presenter, outcome: Outcome) -> Self {
        Self(match outcome {
            Outcome::Accepted | Outcome::Rejected | Outcome::NotAcquired => presenter as u8 * 3 + outcome as u8 - 1,
            Outcome::Enrolled => 9,
            Outcome::NotEnrolled => 10,
        })
    }
}

/// The first `CELLS` cells, in numbers of type `T`: there are many tallies, so each is as small as its job allows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tally<T, const CELLS: usize>([T; CELLS]);

/// Everything that one person did.
pub type PersonTally = Tally<u64, 11>;
pub type VisitTally = Tally<u32, 11>;
/// One person at one device, without impostor tests and enrolments.
pub type DeviceTally = Tally<u32, 6>;

impl<T: Copy + Default, const CELLS: usize> Default for Tally<T, CELLS> {
    fn default() -> Self {
        Self([T::default(); CELLS])
    }
}

impl Hash for VisitTally {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.0.iter().fold(0, |packed: u64, &count| packed.rotate_left(6) ^ u64::from(count)));
    }
}

impl<T: Copy + Into<u64> + TryFrom<u64>, const CELLS: usize> Tally<T, CELLS> {
    pub fn add(&mut self, cell: Cell, attempts: u64) -> Result<()> {
        if let Some(count) = self.0.get_mut(usize::from(cell.0)) {
            *count = narrow((*count).into() + attempts)?;
        }
        Ok(())
    }

    pub fn count(&self, presenter: Presenter, outcome: Outcome) -> u64 {
        self.0.get(usize::from(Cell::new(presenter, outcome).0)).map_or(0, |&count| count.into())
    }

    /// The wrong decisions among a presenter's comparisons.
    pub fn errors(&self, presenter: Presenter) -> Counts {
        let (wrong, right) = wrong_and_right(presenter);
        let failures = self.count(presenter, wrong);
        Counts { failures, attempts: failures + self.count(presenter, right) }
    }

    /// The failures to acquire among anyone's tries.
    pub fn acquisitions(&self) -> Counts {
        let of = |presenter| {
            let failures = self.count(presenter, Outcome::NotAcquired);
            Counts { failures, attempts: failures + self.errors(presenter).attempts }
        };
        of(Presenter::Unknown) + of(Presenter::Genuine) + of(Presenter::Impostor)
    }

    /// One attempt if the person tried to enrol, however often, and one failure if they never managed.
    pub fn enrolment(&self) -> Counts {
        let happened = |outcome| self.count(Presenter::Unknown, outcome) > 0;
        let (worked, failed) = (happened(Outcome::Enrolled), happened(Outcome::NotEnrolled));
        Counts { failures: u64::from(failed && !worked), attempts: u64::from(failed || worked) }
    }
}

pub fn narrow<T: TryFrom<u64>>(count: u64) -> Result<T> {
    match count.try_into() {
        Ok(count) => Ok(count),
        Err(_) => fail!(Limit, "a report covers at most {} attempts by one user at one device", u32::MAX),
    }
}

/// The outcome that counts as a failure for this presenter, and the one that does not.
pub fn wrong_and_right(presenter: Presenter) -> (Outcome, Outcome) {
    match presenter {
        Presenter::Impostor => (Outcome::Accepted, Outcome::Rejected),
        Presenter::Genuine | Presenter::Unknown => (Outcome::Rejected, Outcome::Accepted),
    }
}

/// Numbers of visits.
#[derive(Clone, Copy, Default)]
pub struct VisitCounts {
    pub all: u32,
    /// With no acceptance.
    pub failed: u32,
    /// With any rejection or failure to acquire.
    pub troubled: u32,
    /// With any comparison.
    pub compared: u32,
    /// With any rejection.
    pub rejected: u32,
}

impl VisitCounts {
    /// Of one visit.
    pub fn of(tally: &VisitTally, presenter: Presenter) -> Self {
        let [accepted, rejected, not_acquired] = [Outcome::Accepted, Outcome::Rejected, Outcome::NotAcquired]
            .map(|outcome| tally.count(presenter, outcome) > 0);
        let troubled = rejected || not_acquired;
        Self {
            all: (accepted || troubled).into(),
            failed: (troubled && !accepted).into(),
            troubled: troubled.into(),
            compared: (accepted || rejected).into(),
            rejected: rejected.into(),
        }
    }

    pub fn add(&mut self, more: Self) {
        self.all = self.all.saturating_add(more.all);
        self.failed = self.failed.saturating_add(more.failed);
        self.troubled = self.troubled.saturating_add(more.troubled);
        self.compared = self.compared.saturating_add(more.compared);
        self.rejected = self.rejected.saturating_add(more.rejected);
    }
}
