//! Dates and times as loggers and spreadsheets spell them. With no offset, a time is taken as UTC.

use std::fmt;

use jiff::civil::Date;

use crate::{Error, ErrorKind, Result, field::ledger::DAY};

/// Which comes first in a date such as 01/02/2026.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DateOrder {
    /// 1 February.
    DayFirst,
    /// 2 January.
    MonthFirst,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Problem {
    Unreadable,
    Ambiguous,
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Unreadable => "is not a date like the others, or like 2026-02-01 09:30",
            Self::Ambiguous => "could have the day or the month first: give --date-order, or write it like 2026-02-01",
        })
    }
}

/// A date, with or without a time, as seconds since 1970.
pub fn parse_time(text: &str, order: Option<DateOrder>) -> Result<i64> {
    Calendar::new(order)
        .read(text.trim())
        .map_err(|problem| Error::new(ErrorKind::BadArgument, format!("`{text}` {problem}")))
}

/// Reads one file's dates, and learns their spelling from the first that shows it.
pub struct Calendar {
    order: Option<DateOrder>,
    numbers: Option<Numbering>,
    /// The last date and its midnight, since most rows repeat it.
    last: (String, i64),
}

/// What a date that is one number means.
#[derive(Clone, Copy)]
enum Numbering {
    Seconds,
    SpreadsheetDays,
    YearMonthDay,
}

impl Calendar {
    pub fn new(order: Option<DateOrder>) -> Self {
        Self { order, numbers: None, last: (String::new(), 0) }
    }

    pub fn knows_order(&self) -> bool {
        self.order.is_some()
    }

    pub fn read(&mut self, cell: &str) -> Result<i64, Problem> {
        let (date, clock) = split_at_clock(cell);
        let is_number = |text: &str| text.trim_matches(|letter: char| letter.is_ascii_digit()).len() <= 1;
        if clock.is_empty() && is_number(date) {
            return self.numbered(date).ok_or(Problem::Unreadable);
        }
        if !date.is_empty() && date != self.last.0 {
            self.last = (date.to_owned(), self.date(date)?);
        }
        let midnight = if date.is_empty() { 0 } else { self.last.1 };
        Ok(midnight + if clock.is_empty() { 0 } else { seconds_of_clock(clock).ok_or(Problem::Unreadable)? })
    }

    /// The time in `cell` on the given day, unless the cell has a date of its own.
    pub fn on_day(&mut self, midnight: i64, cell: &str) -> Result<i64, Problem> {
        Ok(self.read(cell)? + if split_at_clock(cell).0.is_empty() { midnight } else { 0 })
    }

    fn numbered(&mut self, cell: &str) -> Option<i64> {
        const SPREADSHEET_DAY_OF_1970: f64 = 25_569.0;
        let number: f64 = cell.parse().or_else(|_| cell.replace(',', ".").parse()).ok()?;
        let whole = number as i64;
        let numbering = self.numbers.get_or_insert(match whole {
            30_000..80_000 => Numbering::SpreadsheetDays,
            19_700_101..22_000_000 => Numbering::YearMonthDay,
            _ => Numbering::Seconds,
        });
        match numbering {
            Numbering::SpreadsheetDays => Some(((number - SPREADSHEET_DAY_OF_1970) * DAY as f64).round() as i64),
            Numbering::YearMonthDay => midnight(whole / 10_000, whole / 100 % 100, whole % 100),
            // Milliseconds and finer are told by their size.
            Numbering::Seconds => {
                [1, 1_000, 1_000_000, 1_000_000_000].iter().map(|unit| whole / unit).find(|&time| time < 10_000_000_000)
            }
        }
    }

    fn date(&mut self, text: &str) -> Result<i64, Problem> {
        let (mut numbers, mut count, mut named_month) = ([0; 3], 0, None);
        for part in parts(text) {
            match part.parse() {
                Ok(number) if count < numbers.len() => (numbers[count], count) = (number, count + 1),
                Ok(_) => return Err(Problem::Unreadable),
                Err(_) => named_month = named_month.or(month(part)),
            }
        }
        let (year, month, day) = match (&numbers[..count], named_month) {
            (&[year @ 100..=9999, month, day], None) | (&[year @ 100..=9999, day], Some(month)) => (year, month, day),
            (&[day, year], Some(month)) => (year, month, day),
            (&[first, second, year], None) => {
                self.order = self.order.or(match (first, second) {
                    (_, 13..) => Some(DateOrder::MonthFirst),
                    (13.., _) => Some(DateOrder::DayFirst),
                    _ => text.contains('.').then_some(DateOrder::DayFirst),
                });
                match self.order {
                    Some(DateOrder::MonthFirst) => (year, first, second),
                    None if first != second => return Err(Problem::Ambiguous),
                    _ => (year, second, first),
                }
            }
            _ => return Err(Problem::Unreadable),
        };
        let century = match year {
            ..69 => 2000,
            69..100 => 1900,
            _ => 0,
        };
        midnight(century + year, month, day).ok_or(Problem::Unreadable)
    }
}

fn midnight(year: i64, month: i64, day: i64) -> Option<i64> {
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some(date.duration_since(Date::constant(1970, 1, 1)).as_secs())
}

fn month(word: &str) -> Option<i64> {
    const MONTHS: [&str; 12] = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
    let start = word.get(..3)?;
    (1..).zip(MONTHS).find_map(|(number, name)| start.eq_ignore_ascii_case(name).then_some(number))
}

/// The runs of digits and the runs of letters.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(|byte| byte.is_ascii_alphanumeric())?..];
        let is_number = rest.as_bytes()[0].is_ascii_digit();
        let is_alike = |byte: &u8| byte.is_ascii_alphanumeric() && byte.is_ascii_digit() == is_number;
        let part;
        (part, rest) = rest.split_at(rest.bytes().take_while(is_alike).count());
        Some(part)
    })
}

/// The clock starts with the digits before the first colon.
fn split_at_clock(cell: &str) -> (&str, &str) {
    let Some(colon) = cell.bytes().position(|byte| byte == b':') else { return (cell, "") };
    cell.split_at(colon - cell.as_bytes()[..colon].iter().rev().take_while(|byte| byte.is_ascii_digit()).count())
}

/// Seconds after midnight UTC, from such as `9:30`, `9:30:05.2 pm` or `09:30:05+03:00`.
fn seconds_of_clock(text: &str) -> Option<i64> {
    // What loggers write needs no search for its parts.
    if let &[h, hh, b':', m, mm, b':', s, ss] | &[h, hh, b':', m, mm, b':', s, ss, b'Z'] = text.as_bytes() {
        let pair = |tens: u8, units: u8, most: u32| {
            Some(char::from(tens).to_digit(10)? * 10 + char::from(units).to_digit(10)?).filter(|&number| number <= most)
        };
        return Some((pair(h, hh, 24)? * 3600 + pair(m, mm, 59)? * 60 + pair(s, ss, 60)?).into());
    }
    let (clock, offset) = text.split_at(text.bytes().position(|byte| b"+-".contains(&byte)).unwrap_or(text.len()));
    let (mut numbers, mut count) = ([0; 3], 0);
    for part in parts(clock) {
        let is_any = |words: &[&str]| words.iter().any(|word| part.eq_ignore_ascii_case(word));
        match part.parse::<u64>() {
            Ok(number @ ..=60) if count < 3 => (numbers[count], count) = (number as i64, count + 1),
            Ok(_) if count == 3 => {}
            Err(_) if is_any(&["z", "utc", "gmt", "m"]) => {}
            Err(_) if is_any(&["am", "a"]) => numbers[0] %= 12,
            Err(_) if is_any(&["pm", "p"]) => numbers[0] = numbers[0] % 12 + 12,
            _ => return None,
        }
    }
    let mut offset_parts = parts(offset).map(|part| part.parse::<u16>().ok().map(i64::from));
    let minutes_ahead = match (offset_parts.next().unwrap_or(Some(0))?, offset_parts.next().unwrap_or(Some(0))?) {
        (packed @ 24.., _) => packed / 100 * 60 + packed % 100,
        (hours, minutes) => hours * 60 + minutes,
    } * if offset.starts_with('-') { -1 } else { 1 };
    let [hours, minutes, seconds] = numbers;
    (count >= 2 && hours <= 24).then_some(hours * 3600 + (minutes - minutes_ahead) * 60 + seconds)
}
