//! The database's tables. `docs/storage.md` describes the format.
//!
//! SQLite's `secure_delete` clears a deleted row, but not the copies that rebalancing its tree left
//! in other pages. So records are only ever appended or overwritten at the same length, which
//! moves nothing, and no other table holds an id or a template.

mod record;
mod salvage;

use rusqlite::{Connection, OptionalExtension, params};
use xxhash_rust::xxh3::xxh3_64;

pub use record::{MAX_ID_BYTES, Record};
pub use salvage::carve;

use crate::{
    Error, ErrorKind, Geometry, Result, fail,
    gallery::{Change, Number, Rank, SavedProfiles, Source},
    sqlite::Format,
    threshold::Moments,
};

pub static FORMAT: Format = Format {
    name: "wolfgate database",
    application_id: i32::from_be_bytes(*b"wolf"),
    version: 1,
    page_size: 32768,
    schema: "
        CREATE TABLE sealed (name INTEGER PRIMARY KEY, body BLOB NOT NULL);
        CREATE TABLE records (number INTEGER PRIMARY KEY, body BLOB NOT NULL);
        CREATE TABLE directory (
            number INTEGER PRIMARY KEY, sequence INTEGER NOT NULL, length INTEGER NOT NULL, rank INTEGER);
        CREATE INDEX changes ON directory (sequence, rank);
        CREATE INDEX vacancies ON directory (length) WHERE rank IS NULL;",
};

/// The most records in one file.
pub const MAX_RECORDS: u32 = 1 << 26;

/// The names of the sealed rows.
const SUMMARY: i64 = 1;
const PROFILES: i64 = 2;

/// What the file says of itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Summary {
    pub geometry: Geometry,
    pub cohort_cap: u32,
    /// Rises with every commit. The directory says which one last changed each record.
    pub sequence: i64,
    /// The records, vacant or not.
    pub records: Number,
    pub subjects: u32,
    /// The sum of the subjects' checksums.
    pub digest: u64,
}

impl Summary {
    /// Checks the totals against the records that were read.
    pub fn check_totals(&self, subjects: usize, digest: u64) -> Result<()> {
        if (subjects, digest) != (self.subjects as usize, self.digest) {
            return Err(damaged("its records do not add up to its totals"));
        }
        Ok(())
    }
}

/// The tables, inside a transaction.
pub struct Tables<'a> {
    connection: &'a Connection,
    pub summary: Summary,
}

pub fn damaged(what: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Damaged, format!("the database is damaged: {what}"))
}

impl<'a> Tables<'a> {
    pub fn create(connection: &'a Connection, geometry: Geometry, cohort_cap: u32) -> Result<()> {
        let summary = Summary { geometry, cohort_cap, sequence: 0, records: 0, subjects: 0, digest: 0 };
        Self { connection, summary }.write_summary()
    }

    pub fn read(connection: &'a Connection) -> Result<Self> {
        let parse = |words: Vec<u64>| {
            let [rows, columns, cell, shift, cohort_cap, sequence, records, subjects, digest] =
                words.try_into().ok()?;
            Some(Summary {
                geometry: Geometry::new(rows as u32, columns as u32, cell as u32, shift as u32).ok()?,
                cohort_cap: cohort_cap as u32,
                sequence: sequence as i64,
                records: Some(records as u32).filter(|&records| records <= MAX_RECORDS)?,
                subjects: subjects as u32,
                digest,
            })
        };
        let summary = unseal(connection, SUMMARY)?.and_then(parse);
        Ok(Self { connection, summary: summary.ok_or_else(|| damaged("its geometry and totals fail their checksum"))? })
    }

    /// Ends a transaction's changes.
    pub fn write_summary(&mut self) -> Result<()> {
        self.summary.sequence += 1;
        let Summary { geometry, cohort_cap, sequence, records, subjects, digest } = self.summary;
        let totals = [cohort_cap.into(), sequence as u64, records.into(), subjects.into(), digest];
        seal(self.connection, SUMMARY, geometry.to_array().map(u64::from).into_iter().chain(totals))
    }

    /// The records that commits after `sequence` changed.
    pub fn changes_since(&self, sequence: i64) -> Result<Vec<Change>> {
        let mut query = self.connection.prepare_cached("SELECT number, rank FROM directory WHERE sequence > ?")?;
        let mut changes = Vec::new();
        for change in query.query_map([sequence], |row| Ok((row.get(0)?, row.get::<_, Option<u32>>(1)?.map(Rank))))? {
            let change: Change = change?;
            if change.0 >= self.summary.records || changes.len() >= self.summary.records as usize {
                return Err(damaged("its directory lists a record that does not exist"));
            }
            changes.try_reserve(1)?;
            changes.push(change);
        }
        Ok(changes)
    }

    /// Stores a subject in a vacant record or a new one.
    pub fn insert(&mut self, id: &str, rank: Rank, templates: &[crate::Template<'_>]) -> Result<Record> {
        let record = Record::new(self.summary.geometry, id, rank, templates, |length| {
            let mut query = self.statement("SELECT number FROM directory WHERE rank IS NULL AND length = ? LIMIT 1")?;
            Ok::<_, Error>(
                query.query_row([length as i64], |row| row.get(0)).optional()?.unwrap_or(self.summary.records),
            )
        })?;
        let (number, body) = (record.header().number, record.bytes());
        let is_new = number == self.summary.records;
        if is_new {
            if number == MAX_RECORDS {
                fail!(Limit, "a database holds at most {MAX_RECORDS} subjects; use several as shards");
            }
            self.statement("INSERT INTO records VALUES (?, ?)")?.execute(params![number, body])?;
            self.summary.records += 1;
        } else {
            let reuse = "UPDATE records SET body = ?2 WHERE number = ?1 AND body = zeroblob(length(?2))";
            if self.statement(reuse)?.execute(params![number, body])? != 1 {
                return Err(damaged(format!("record {number} is listed as vacant, and is not")));
            }
        }
        self.summary.subjects += 1;
        self.summary.digest = self.summary.digest.wrapping_add(record.checksum());
        self.list(&record, Some(rank), is_new)?;
        Ok(record)
    }

    /// Overwrites a record with zeros.
    pub fn erase(&mut self, record: &Record) -> Result<()> {
        let erase = "UPDATE records SET body = zeroblob(length(body)) WHERE number = ?";
        self.statement(erase)?.execute([record.header().number])?;
        self.summary.subjects -= 1;
        self.summary.digest = self.summary.digest.wrapping_sub(record.checksum());
        self.list(record, None, false)
    }

    fn list(&self, record: &Record, rank: Option<Rank>, is_new: bool) -> Result<()> {
        let (sequence, length) = (self.summary.sequence + 1, record.bytes().len() as i64);
        let entry = params![record.header().number, sequence, length, rank.map(|rank| rank.0)];
        // Without OR FAIL, SQLite copies every page that a statement touches, in case it has to undo it.
        let sql = match is_new {
            true => "INSERT OR FAIL INTO directory VALUES (?1, ?2, ?3, ?4)",
            false => "UPDATE OR FAIL directory SET sequence = ?2, length = ?3, rank = ?4 WHERE number = ?1",
        };
        if self.statement(sql)?.execute(entry)? != 1 {
            return Err(damaged("a record is missing from its directory"));
        }
        Ok(())
    }

    fn statement(&self, sql: &str) -> Result<rusqlite::CachedStatement<'a>> {
        Ok(self.connection.prepare_cached(sql)?)
    }
}

impl Source for Tables<'_> {
    fn record(&mut self, number: Number) -> Result<Record> {
        read_record(self.connection, self.summary.geometry, number)
    }

    /// They can be worked out again, so damage to them costs only time.
    fn saved_profiles(&mut self) -> Result<SavedProfiles> {
        let words = unseal(self.connection, PROFILES)?.unwrap_or_default();
        let Some((&panel, rest)) = words.split_first() else { return Ok(SavedProfiles::default()) };
        let entry = |&[key, moments @ ..]: &[u64; 4]| (key, bytemuck::cast::<_, Moments>(moments));
        Ok(SavedProfiles { panel, moments: rest.as_chunks().0.iter().map(entry).collect() })
    }
}

pub fn save_profiles(connection: &Connection, profiles: &SavedProfiles) -> Result<()> {
    let entries = profiles.moments.iter().flat_map(|&(key, moments)| {
        let [count, sum, squares]: [u64; 3] = bytemuck::cast(moments);
        [key, count, sum, squares]
    });
    seal(connection, PROFILES, [profiles.panel].into_iter().chain(entries))
}

pub fn read_record(connection: &Connection, geometry: Geometry, number: Number) -> Result<Record> {
    let mut query = connection.prepare_cached("SELECT body FROM records WHERE number = ?")?;
    let record = query.query_row([number], |row| Ok(row.get_ref(0)?.as_blob().ok().and_then(Record::parse)));
    let is_this_one = |record: &Record| (record.header().number, record.header().geometry) == (number, geometry);
    record
        .optional()?
        .flatten()
        .filter(is_this_one)
        .ok_or_else(|| damaged(format!("record {number} fails its checksum")))
}

/// Stores little-endian words, followed by their checksum.
fn seal(connection: &Connection, name: i64, words: impl Iterator<Item = u64>) -> Result<()> {
    let mut body: Vec<u8> = words.flat_map(u64::to_le_bytes).collect();
    body.extend(xxh3_64(&body).to_le_bytes());
    connection.prepare_cached("INSERT OR REPLACE INTO sealed VALUES (?, ?)")?.execute(params![name, body])?;
    Ok(())
}

fn unseal(connection: &Connection, name: i64) -> Result<Option<Vec<u64>>> {
    let check = |body: &[u8]| {
        let (words, checksum) = body.split_last_chunk()?;
        let sound = xxh3_64(words) == u64::from_le_bytes(*checksum);
        sound.then(|| words.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect())
    };
    let mut query = connection.prepare_cached("SELECT body FROM sealed WHERE name = ?")?;
    Ok(query.query_row([name], |row| Ok(row.get_ref(0)?.as_blob().ok().and_then(check))).optional()?.flatten())
}
