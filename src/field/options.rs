//! What a report is asked.

use super::{DateOrder, attempt::check_time};
use crate::{
    Result, fail,
    stats::{FitMethod, IntervalMethod, check_probability},
};

/// What to report, and how. Rates are shares: 0.001 is 0.1%.
#[derive(Clone, Debug)]
pub struct Options {
    /// Of every interval.
    pub confidence: f64,
    /// How every interval is made.
    pub interval: IntervalMethod,
    /// How the main rate is fitted.
    pub fit: FitMethod,
    /// The vendor's false rejection rate.
    pub claimed_frr: Option<f64>,
    /// The vendor's false acceptance rate.
    pub claimed_far: Option<f64>,
    /// The chance allowed of flagging any user by mistake, and likewise any device.
    pub false_alarm: f64,
    /// Flags the users whose rate is shown to be above this, in place of those who stand out.
    pub tolerable_rate: Option<f64>,
    /// The share who fail in a row is given for each number of tries up to this.
    pub tries: u32,
    /// The first second to count.
    pub since: Option<i64>,
    /// The first second not to count.
    pub until: Option<i64>,
    /// Also fits each user's visits, or rows of counts, as clusters.
    pub rounds: bool,
    /// Lists every user, not only the flagged and the ten poorest.
    pub every_user: bool,
    /// How to read 01/02/2026 where no other date in the file settles it.
    pub date_order: Option<DateOrder>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            confidence: 0.95,
            interval: IntervalMethod::default(),
            fit: FitMethod::default(),
            claimed_frr: None,
            claimed_far: None,
            false_alarm: 0.05,
            tolerable_rate: None,
            tries: 3,
            since: None,
            until: None,
            rounds: false,
            every_user: false,
            date_order: None,
        }
    }
}

impl Options {
    pub(super) fn check(&self) -> Result<()> {
        const MOST_TRIES: u32 = 100;
        for (name, value) in [
            ("the confidence", Some(self.confidence)),
            ("the false-alarm rate", Some(self.false_alarm)),
            ("the claimed false rejection rate", self.claimed_frr),
            ("the claimed false acceptance rate", self.claimed_far),
            ("the tolerable rate", self.tolerable_rate),
        ] {
            value.map_or(Ok(()), |value| check_probability(name, value))?;
        }
        if !(1..=MOST_TRIES).contains(&self.tries) {
            fail!(BadArgument, "the number of tries must be from 1 to {MOST_TRIES}, not {}", self.tries);
        }
        if matches!(self.interval, IntervalMethod::Naive) {
            fail!(BadArgument, "the naive interval does not cover, so a report shows it only for comparison");
        }
        if self.since.zip(self.until).is_some_and(|(since, until)| since >= until) {
            fail!(BadArgument, "the period ends before it starts");
        }
        self.since.into_iter().chain(self.until).try_for_each(check_time)
    }
}
