//! A page's worth of attempts, in the order in which one handle recorded them.
//!
//! A record is a byte (presenter * 8 + outcome), the time as 8 bytes (the least value if unknown), then
//! subject, visit and device, each after its length as 2 bytes. Numbers are little-endian. An erased
//! record is one zero byte, so a block's random token and a place in it name an attempt for ever.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::{
    Error, ErrorKind, Result,
    field::{Attempt, Outcome, Presenter},
};

const ERASED: &[u8] = &[0];

/// A block takes no more records once it is this long, so that it usually fits a page.
const FULL_BYTES: usize = 3900;

#[derive(Clone, PartialEq, Eq)]
pub struct Block {
    pub token: u128,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Copy)]
pub struct Record<'a> {
    bytes: &'a [u8],
    /// `None` if it was erased.
    pub attempt: Option<Attempt<'a>>,
}

impl Block {
    pub fn new() -> Result<Self> {
        let mut token = [0; 16];
        getrandom::fill(&mut token)
            .map_err(|error| Error::new(ErrorKind::Io, format!("no random numbers: {error}")))?;
        Ok(Self { token: u128::from_le_bytes(token), bytes: Vec::new() })
    }

    pub fn is_full(&self) -> bool {
        self.bytes.len() >= FULL_BYTES
    }

    pub fn checksum(&self) -> i64 {
        xxh3_64_with_seed(&self.bytes, (self.token ^ (self.token >> 64)) as u64).cast_signed()
    }

    /// The attempt must have passed its check.
    pub fn push(&mut self, attempt: &Attempt) {
        self.bytes.push(attempt.presenter as u8 * 8 + attempt.outcome as u8);
        self.bytes.extend(attempt.time.unwrap_or(i64::MIN).to_le_bytes());
        for name in [attempt.subject, attempt.visit, attempt.device] {
            self.bytes.extend((name.len() as u16).to_le_bytes());
            self.bytes.extend(name.as_bytes());
        }
    }

    pub fn records(&self) -> Result<Vec<Record<'_>>> {
        let (mut rest, mut records) = (self.bytes.as_slice(), Vec::with_capacity(self.bytes.len() / 16));
        while !rest.is_empty() {
            records.push(take_record(&mut rest).ok_or_else(|| super::damaged("a record cannot be read"))?);
        }
        Ok(records)
    }

    /// This block without the subject's attempts, and how many those were.
    pub fn without(&self, subject: &str) -> Result<(Self, u64)> {
        let (mut bytes, mut erased) = (Vec::new(), 0);
        for record in self.records()? {
            let is_theirs = record.attempt.is_some_and(|attempt| attempt.subject == subject);
            bytes.extend(if is_theirs { ERASED } else { record.bytes });
            erased += u64::from(is_theirs);
        }
        Ok((Self { token: self.token, bytes }, erased))
    }

    /// Joins another copy of this block to it: what either has recorded, less what either has erased.
    pub fn join(&self, other: &Self) -> Result<(Self, Change)> {
        let (mut theirs, mut bytes, mut change) = (other.records()?.into_iter(), Vec::new(), Change::default());
        for record in self.records()? {
            let is_erased_there = theirs.next().is_some_and(|theirs| theirs.attempt.is_none());
            bytes.extend(if is_erased_there { ERASED } else { record.bytes });
            change.erased += u64::from(is_erased_there && record.attempt.is_some());
        }
        for record in theirs {
            bytes.extend(record.bytes);
            change.added += u64::from(record.attempt.is_some());
        }
        Ok((Self { token: self.token, bytes }, change))
    }
}

/// Counts of attempts.
#[derive(Default)]
pub struct Change {
    pub added: u64,
    pub erased: u64,
}

fn take_record<'a>(rest: &mut &'a [u8]) -> Option<Record<'a>> {
    let start = *rest;
    let code = u32::from(*rest.split_off_first()?);
    if code == 0 {
        return Some(Record { bytes: ERASED, attempt: None });
    }
    let time = i64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?);
    let mut name = || {
        let length = u16::from_le_bytes(rest.split_off(..2)?.try_into().ok()?);
        str::from_utf8(rest.split_off(..usize::from(length))?).ok()
    };
    let attempt = Attempt {
        subject: name()?,
        visit: name()?,
        device: name()?,
        time: Some(time).filter(|&time| time != i64::MIN),
        outcome: Outcome::from_number(code % 8)?,
        presenter: Presenter::from_number(code / 8)?,
    };
    Some(Record { bytes: &start[..start.len() - rest.len()], attempt: Some(attempt) })
}
