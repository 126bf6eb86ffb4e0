//! The CSV files that we write. Each is new and private, since it names people.

use std::{fmt::Write, fs, io, path::Path};

use super::words::{OUTCOMES, PRESENTERS, spelling};
use crate::{
    Result,
    field::{Log, report::Person},
    publish,
    table::guard,
};

/// Writes a log as a CSV of attempts, and gives their number.
pub fn export_attempts(log: &Log, path: &Path) -> Result<u64> {
    write_csv(path, &["subject", "visit", "device", "time", "result", "kind"], |write_row| {
        let mut time = String::new();
        log.read(None, |attempt| {
            time.clear();
            if let Some(Ok(timestamp)) = attempt.time.map(jiff::Timestamp::from_second) {
                write!(time, "{timestamp}").map_err(io::Error::other)?;
            }
            let [subject, visit, device] = [attempt.subject, attempt.visit, attempt.device].map(guard);
            let (result, kind) = (spelling(OUTCOMES, attempt.outcome), spelling(PRESENTERS, attempt.presenter));
            write_row(&[&subject, &visit, &device, &time, result, kind])
        })
    })
}

/// Writes users' counts and posterior rates, and gives their number.
pub fn export_people(people: &[Person], path: &Path) -> Result<u64> {
    write_csv(path, &["subject", "failures", "attempts", "rate", "low", "high", "flagged"], |write_row| {
        people.iter().try_for_each(|person| {
            let [failures, attempts] = [person.counts.failures, person.counts.attempts].map(|count| count.to_string());
            let [rate, low, high] =
                [person.rate, person.interval.low, person.interval.high].map(|rate| format!("{rate:.9}"));
            let flagged = if person.flagged { "yes" } else { "no" };
            write_row(&[&guard(&person.subject), &failures, &attempts, &rate, &low, &high, flagged])
        })
    })
}

type WriteRow<'a> = &'a mut dyn FnMut(&[&str]) -> Result<()>;

fn write_csv(path: &Path, header: &[&str], fill: impl FnOnce(WriteRow) -> Result<()>) -> Result<u64> {
    publish(path, |draft| {
        // Quotes keep a name whole in a spreadsheet that splits at semicolons.
        let mut writer =
            csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(fs::File::create(draft)?);
        writer.write_record(header).map_err(io::Error::from)?;
        let mut rows = 0;
        fill(&mut |cells| {
            rows += 1;
            Ok(writer.write_record(cells).map_err(io::Error::from)?)
        })?;
        writer.flush()?;
        Ok(rows)
    })
}
