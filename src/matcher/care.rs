//! Checking, copying and rescuing a database file.

use std::{fs, path::Path};

use rusqlite::{
    Connection,
    backup::{Backup, StepResult},
};
use serde::Serialize;

use super::{Database, Enrolment, Mode, lock};
use crate::{
    Error, ErrorKind, Geometry, Result, fail,
    gallery::Source,
    sqlite,
    store::{self, FORMAT, Tables, damaged},
};

/// What a sound file holds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Checked {
    /// Its subjects, background ones included.
    pub subjects: usize,
    /// Their templates.
    pub templates: usize,
}

/// What a salvage rescued.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Salvaged {
    /// The subjects in the new file.
    pub recovered: usize,
    /// The subjects known to be lost.
    pub lost: usize,
    /// Whether the old file's total was readable. If not, more may be lost.
    pub lost_is_exact: bool,
}

impl Database {
    /// Checks every page and record of a file, in little memory. Damage is an error that names it.
    pub fn check(path: &Path) -> Result<Checked> {
        let mut file = sqlite::File::open(path, &FORMAT, true)?;
        check(&*file.connection()?.transaction()?).map_err(Error::in_file(path))
    }

    /// Copies the database as of one moment to a new private file, and checks the copy. Writers
    /// wait meanwhile, and verifiers do not.
    pub fn backup(&self, path: &Path) -> Result<Checked> {
        sqlite::publish(path, |draft| {
            let mut copy = sqlite::connect(draft)?;
            copy.pragma_update(None, "journal_mode", "MEMORY")?;
            if Backup::new(lock(&self.store)?.connection()?, &mut copy)?.step(-1)? != StepResult::Done {
                fail!(Busy, "another writer is busy, so the database cannot be copied");
            }
            check(&copy)
        })
    }

    /// Writes every sound record of a damaged file to a new database. It needs none of the old
    /// file's structure, so a lost header or a truncation costs only the records that it touched.
    pub fn salvage(from: &Path, to: &Path) -> Result<Salvaged> {
        if !fs::metadata(from).map_err(Error::in_file(from))?.is_file() {
            fail!(ForeignFile, "{}: not a regular file", from.display());
        }
        let mut connection = sqlite::connect(&std::path::absolute(from)?)?;
        // If the file can be read at all, this rolls back any crashed write and holds it still.
        let transaction = connection.transaction()?;
        let summary = match Tables::read(&transaction) {
            Err(error) if error.kind() == ErrorKind::Busy => return Err(error),
            tables => tables.ok().map(|tables| tables.summary),
        };
        let geometry = summary.map_or_else(|| first_geometry(&transaction), |summary| Ok(summary.geometry));
        let rescued = Self::create(Some(to), geometry.map_err(Error::in_file(from))?)?;
        let salvaged = rescued.write(|batch| {
            summary.map(|summary| batch.set_cohort_cap(summary.cohort_cap as usize)).transpose()?;
            let mut recovered = 0;
            let unsound = store::carve(&transaction, |record| {
                if record.header().geometry != batch.geometry() || batch.contains(record.id()) {
                    return Ok(());
                }
                recovered += 1;
                let background = record.rank().is_background();
                record.templates().enumerate().try_for_each(|(index, template)| {
                    let mode = if index == 0 { Mode::New } else { Mode::Add };
                    let unchecked = Enrolment { mode, background, ..Enrolment::UNCHECKED };
                    batch.enrol(record.id(), template, unchecked)
                })
            })?;
            let lost = summary.map_or(unsound, |summary| (summary.subjects as usize).saturating_sub(recovered));
            Ok(Salvaged { recovered, lost, lost_is_exact: summary.is_some() })
        });
        drop(rescued);
        salvaged.inspect_err(|_| _ = fs::remove_file(to))
    }
}

fn first_geometry(connection: &Connection) -> Result<Geometry> {
    let mut geometry = None;
    store::carve(connection, |record| {
        geometry.get_or_insert(record.header().geometry);
        Ok(())
    })?;
    geometry.ok_or_else(|| Error::new(ErrorKind::ForeignFile, "it holds no sound record of a wolfgate database"))
}

fn check(connection: &Connection) -> Result<Checked> {
    let verdict: String = connection.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        return Err(damaged(verdict.replace('\n', " ")));
    }
    let mut tables = Tables::read(connection)?;
    let (mut checked, mut digest) = (Checked { subjects: 0, templates: 0 }, 0u64);
    let mut listed = tables.changes_since(0)?;
    listed.sort_unstable();
    for (number, rank) in listed.into_iter().filter_map(|(number, rank)| Some((number, rank?))) {
        let record = tables.listed_record(number, rank)?;
        digest = digest.wrapping_add(record.checksum());
        checked.subjects += 1;
        checked.templates += record.templates().count();
    }
    tables.summary.check_totals(checked.subjects, digest)?;
    Ok(checked)
}
