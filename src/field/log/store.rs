//! The log's tables.

use std::ops::RangeInclusive;

use rusqlite::{Connection, OptionalExtension, Row};

use super::{block::Block, damaged};
use crate::{Result, sqlite::Format};

/// Blocks are numbered from 1 with no gaps, and `state` counts them, so the loss of any is noticed.
/// While `scrubbed` is behind `erasures`, erased bytes may linger in the file.
pub static FORMAT: Format = Format {
    name: "wolfgate log",
    application_id: i32::from_be_bytes(*b"WGlg"),
    version: 1,
    page_size: 4096,
    schema: "CREATE TABLE state (blocks INTEGER NOT NULL, erasures INTEGER NOT NULL, scrubbed INTEGER NOT NULL);
             CREATE TABLE blocks (
                 id INTEGER PRIMARY KEY, token BLOB NOT NULL UNIQUE, checksum INTEGER NOT NULL, records BLOB NOT NULL);
             INSERT INTO state VALUES (0, 0, 0)",
};

/// The id of the last block.
pub fn last_id(connection: &Connection) -> Result<i64> {
    let mut statement =
        connection.prepare_cached("SELECT blocks, (SELECT coalesce(max(id), 0) FROM blocks) FROM state")?;
    match statement.query_row((), |row| Ok((row.get::<_, i64>(0)?, row.get(1)?)))? {
        (counted, last) if counted == last => Ok(last),
        _ => Err(damaged("its last records are missing")),
    }
}

/// Splits the ids up to `last` into ranges that are quick to read.
pub fn batches(last: i64) -> impl Iterator<Item = RangeInclusive<i64>> {
    const BLOCKS: i64 = 256;
    (1..=last).step_by(BLOCKS as usize).map(move |first| first..=last.min(first.saturating_add(BLOCKS - 1)))
}

pub fn read(connection: &Connection, ids: RangeInclusive<i64>) -> Result<Vec<(i64, Block)>> {
    let mut statement = connection.prepare_cached("SELECT * FROM blocks WHERE id BETWEEN ? AND ?")?;
    let blocks: Vec<_> = statement.query_and_then((ids.start(), ids.end()), checked)?.collect::<Result<_>>()?;
    if blocks.iter().map(|&(id, _)| id).eq(ids) { Ok(blocks) } else { Err(damaged("records are missing")) }
}

pub fn find(connection: &Connection, token: u128) -> Result<Option<(i64, Block)>> {
    let mut statement = connection.prepare_cached("SELECT * FROM blocks WHERE token = ?")?;
    statement.query_row([token.to_le_bytes()], |row| Ok(checked(row))).optional()?.transpose()
}

fn checked(row: &Row) -> Result<(i64, Block)> {
    let block = Block { token: u128::from_le_bytes(row.get(1)?), bytes: row.get(3)? };
    if block.checksum() == row.get::<_, i64>(2)? { Ok((row.get(0)?, block)) } else { Err(damaged("a checksum fails")) }
}

pub fn append(connection: &Connection, block: &Block) -> Result<()> {
    connection.prepare_cached("UPDATE state SET blocks = blocks + 1")?.execute(())?;
    let mut statement = connection.prepare_cached("INSERT INTO blocks SELECT blocks, ?, ?, ? FROM state")?;
    statement.execute((block.token.to_le_bytes(), block.checksum(), &block.bytes))?;
    Ok(())
}

pub fn replace(connection: &Connection, id: i64, block: &Block) -> Result<()> {
    let mut statement = connection.prepare_cached("UPDATE blocks SET checksum = ?, records = ? WHERE id = ?")?;
    statement.execute((block.checksum(), &block.bytes, id))?;
    Ok(())
}

/// Part of the transaction that erases, so that a crash before [`scrub`] is not forgotten.
pub fn note_erasure(connection: &Connection) -> Result<()> {
    Ok(connection.execute_batch("UPDATE state SET erasures = erasures + 1")?)
}

/// Rebuilds the file if anything was erased: `secure_delete` misses the copies that moving a row leaves.
pub fn scrub(connection: &Connection) -> Result<()> {
    let pending = "SELECT erasures FROM state WHERE scrubbed <> erasures";
    if let Some(erasures) = connection.query_row(pending, (), |row| row.get::<_, i64>(0)).optional()? {
        connection.execute_batch("VACUUM")?;
        connection.execute("UPDATE state SET scrubbed = ?", [erasures])?;
    }
    Ok(())
}
