//! One attempt.

use crate::{Result, fail};

/// The longest subject, visit or device.
pub const MAX_NAME_BYTES: usize = 1024;

/// What came of an attempt. The numbers are part of the ABI and of the log's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Compared, and let in.
    Accepted = 1,
    /// Compared, and turned away.
    Rejected = 2,
    /// No usable sample was captured, so nothing was compared.
    NotAcquired = 3,
    /// An enrolment that worked.
    Enrolled = 4,
    /// An enrolment that failed for want of a usable sample.
    NotEnrolled = 5,
}

/// Who made an attempt. The numbers are part of the ABI and of the log's format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presenter {
    /// Nobody checked.
    Unknown = 0,
    /// The subject.
    Genuine = 1,
    /// Someone else, as a test.
    Impostor = 2,
}

impl Outcome {
    /// The outcome with this number.
    pub fn from_number(number: u32) -> Option<Self> {
        let all = [Self::Accepted, Self::Rejected, Self::NotAcquired, Self::Enrolled, Self::NotEnrolled];
        all.get(number.wrapping_sub(1) as usize).copied()
    }
}

impl Presenter {
    /// The presenter with this number.
    pub fn from_number(number: u32) -> Option<Self> {
        [Self::Unknown, Self::Genuine, Self::Impostor].get(number as usize).copied()
    }
}

/// One try at a device. A name that is not known is empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Attempt<'a> {
    /// The identity claimed.
    pub subject: &'a str,
    /// The same for all tries in one stay at the device.
    pub visit: &'a str,
    /// The reader or kiosk.
    pub device: &'a str,
    /// Seconds since 1970, UTC.
    pub time: Option<i64>,
    /// What came of it.
    pub outcome: Outcome,
    /// Who made it.
    pub presenter: Presenter,
}

impl Attempt<'_> {
    pub(super) fn check(&self) -> Result<()> {
        for (what, name) in [("subject", self.subject), ("visit", self.visit), ("device", self.device)] {
            if name.len() > MAX_NAME_BYTES {
                fail!(Limit, "the {what} is longer than {MAX_NAME_BYTES} bytes");
            }
        }
        self.time.map_or(Ok(()), check_time)
    }
}

/// Catches milliseconds given for seconds.
pub(super) fn check_time(time: i64) -> Result<()> {
    const YEARS_1_TO_9998: std::ops::Range<i64> = -62_135_596_800..253_370_764_800;
    if !YEARS_1_TO_9998.contains(&time) {
        fail!(BadArgument, "the time {time} is not in the years 1 to 9998: give seconds since 1970");
    }
    Ok(())
}
