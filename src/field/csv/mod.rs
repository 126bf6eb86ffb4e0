//! CSV files of attempts and of counts.

mod dates;
mod export;
mod words;

use std::path::Path;

use self::{
    dates::{Calendar, Problem},
    words::WordColumn,
};
pub use self::{
    dates::{DateOrder, parse_time},
    export::{export_attempts, export_people},
};
use super::{Attempt, Options, Outcome, Presenter, ledger::Ledger};
use crate::{
    Result, fail,
    stats::Counts,
    table::{Header, Row, Table, plain},
};

const SUBJECT: &[&str] = &["subject", "subject id", "user", "user id", "person", "person id"];
const VISIT: &[&str] = &["visit", "visit id", "session", "session id", "transaction", "transaction id", "round"];
const DEVICE: &[&str] = &["device", "device id", "kiosk", "kiosk id", "reader", "reader id", "terminal"];
const TIME: &[&str] = &["time", "timestamp", "date time", "time utc"];
const DATE: &[&str] = &["date", "day"];
const FAILURES: &[&str] = &["failures", "fails", "errors", "rejections"];
const ATTEMPTS: &[&str] = &["attempts", "tries", "trials"];

fn holds_counts(header: &Header) -> bool {
    header.has(FAILURES) && header.has(ATTEMPTS)
}

fn open(path: &Path) -> Result<Table> {
    let expected = "`subject,failures,attempts` for counts, or `subject,visit,device,time,result,kind` for attempts";
    Table::open(path, expected, |header| {
        let has_context = [SUBJECT, VISIT, DEVICE, TIME, DATE].iter().any(|names| header.has(names));
        holds_counts(header) || (has_context && words::has_outcome(header))
    })
}

/// Adds a file of either kind to the ledger.
pub(super) fn read(path: &Path, options: &Options, ledger: &mut Ledger) -> Result<()> {
    let table = open(path)?;
    let context = Context::new(&table, path, options.date_order)?;
    let read_rows = if holds_counts(table.header()) { read_counts } else { read_attempts };
    if read_rows(table, context, ledger)? == 0 {
        fail!(BadInput, "{}: there are no rows under the header", path.display());
    }
    Ok(())
}

fn read_attempts(mut table: Table, mut context: Context, ledger: &mut Ledger) -> Result<u64> {
    let (mut outcomes, mut rows) = (WordColumn::outcomes(&table)?, 0);
    if context.presenters.is_none() {
        ledger.gaps.presenter_assumed = true;
    }
    while let Some(row) = table.next_row()? {
        let attempt = context.attempt(row, outcomes.read(row)?)?;
        ledger.add(&attempt).map_err(|error| row.place(error))?;
        rows += 1;
    }
    Ok(rows)
}

fn read_counts(mut table: Table, mut context: Context, ledger: &mut Ledger) -> Result<u64> {
    let (subject, failures, attempts) = (table.require(SUBJECT)?, table.require(FAILURES)?, table.require(ATTEMPTS)?);
    let (mut sum, mut rows) = (Counts::default(), 0);
    while let Some(row) = table.next_row()? {
        let counts = Counts { failures: row.count(failures)?, attempts: row.count(attempts)? };
        let name = row.text(subject);
        if rows > 0 && counts == sum && matches!(plain(name).as_str(), "" | "total" | "totals" | "grandtotal" | "sum") {
            continue;
        }
        if name.is_empty() {
            return Err(row.bad_cell(subject, "is empty"));
        }
        let attempt = context.attempt(row, Outcome::Accepted)?;
        ledger.add_counts(&attempt, counts).map_err(|error| row.place(error))?;
        (sum, rows) = (sum + counts, rows + 1);
    }
    Ok(rows)
}

/// The columns that say who, where and when.
struct Context<'a> {
    path: &'a Path,
    names: [Option<usize>; 3],
    /// The column that holds the day, and another if the time of day stands apart.
    when: Option<(usize, Option<usize>)>,
    calendar: Calendar,
    presenters: Option<WordColumn<Presenter>>,
}

impl<'a> Context<'a> {
    fn new(table: &Table, path: &'a Path, date_order: Option<DateOrder>) -> Result<Self> {
        let (date, time) = (table.column(DATE)?, table.column(TIME)?);
        Ok(Self {
            path,
            names: [table.column(SUBJECT)?, table.column(VISIT)?, table.column(DEVICE)?],
            when: date.map(|date| (date, time)).or(time.map(|time| (time, None))),
            calendar: Calendar::new(date_order),
            presenters: WordColumn::presenters(table)?,
        })
    }

    fn attempt<'row>(&mut self, row: Row<'row>, outcome: Outcome) -> Result<Attempt<'row>> {
        let [subject, visit, device] = self.names.map(|column| column.map_or("", |column| row.text(column)));
        let presenter = self.presenters.as_mut().map_or(Ok(Presenter::Genuine), |column| column.read(row))?;
        let time = match self.when {
            Some((day, clock)) if !row.cell(day).is_empty() => Some(self.time(row, day, clock)?),
            _ => None,
        };
        let attempt = Attempt { subject, visit, device, time, outcome, presenter };
        attempt.check().map(|()| attempt).map_err(|error| row.place(error))
    }

    fn time(&mut self, row: Row, day: usize, clock: Option<usize>) -> Result<i64> {
        let mut time = self.calendar.read(row.cell(day));
        if time == Err(Problem::Ambiguous) && self.path.is_file() {
            // A later date may settle the order.
            let mut ahead = open(self.path)?;
            while !self.calendar.knows_order()
                && let Some(later) = ahead.next_row()?
            {
                let _ = self.calendar.read(later.cell(day));
            }
            time = self.calendar.read(row.cell(day));
        }
        let time = time.map_err(|problem| row.bad_cell(day, problem))?;
        let Some(clock) = clock.filter(|&clock| !row.cell(clock).is_empty()) else { return Ok(time) };
        self.calendar.on_day(time, row.cell(clock)).map_err(|problem| row.bad_cell(clock, problem))
    }
}
