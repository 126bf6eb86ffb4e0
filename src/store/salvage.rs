//! Finds the sound records in a damaged file, without trusting any of SQLite's structures.

use rusqlite::Connection;

use super::{
    FORMAT, Record,
    record::{Header, MAGIC},
};
use crate::{Result, sqlite, wipe::Wiped};

/// Passes each sound record to `found`, and returns how many others were seen to start.
pub fn carve(connection: &Connection, mut found: impl FnMut(Record) -> Result<()>) -> Result<usize> {
    let page_size = FORMAT.page_size as usize;
    let read_page = |number: u64| {
        let mut page = Wiped::zeroed(page_size);
        sqlite::read_at(connection, (number - 1) * page_size as u64, &mut page).map(|whole| (page, whole))
    };
    let mut unsound = 0;
    for number in 1.. {
        let (page, whole) = read_page(number)?;
        let mut at = 0;
        while let Some(offset) = page[at..].windows(MAGIC.len()).position(|bytes| bytes == MAGIC) {
            at += offset;
            let record = match Header::parse(&page[at..]) {
                Some(header) => gather(&page[at..], header.length(), read_page)?,
                None => None,
            };
            // Skipping a sound record's bytes keeps a template that imitates one from being taken for it.
            at += record.as_ref().map_or(1, |record| local_length(record.bytes().len()));
            match record {
                Some(record) => found(record)?,
                None => unsound += 1,
            }
        }
        if !whole {
            break;
        }
    }
    Ok(unsound)
}

/// Follows a record from where it starts through any overflow pages.
fn gather(start: &[u8], length: usize, read_page: impl Fn(u64) -> Result<(Wiped, bool)>) -> Result<Option<Record>> {
    let next_page = |bytes: &[u8]| bytes.first_chunk().map_or(0, |&number| u64::from(u32::from_be_bytes(number)));
    let Some((local, after)) = start.split_at_checked(local_length(length)) else { return Ok(None) };
    let mut bytes = Wiped::zeroed(length);
    let (head, tail) = bytes.split_at_mut(local.len());
    head.copy_from_slice(local);
    let mut next = next_page(after);
    for part in tail.chunks_mut(FORMAT.page_size as usize - 4) {
        if next == 0 {
            return Ok(None);
        }
        let (page, _) = read_page(next)?;
        part.copy_from_slice(&page[4..][..part.len()]);
        next = next_page(&page);
    }
    Ok(Record::parse(&bytes))
}

/// How much of a record SQLite keeps in its leaf page, by the rule in its file format.
fn local_length(length: usize) -> usize {
    let usable = FORMAT.page_size as usize;
    let row_header = 2 + (2 * length + 12).ilog2() as usize / 7 + 1;
    let (payload, most, least) = (row_header + length, usable - 35, (usable - 12) * 32 / 255 - 23);
    let spilled = least + payload.saturating_sub(least) % (usable - 4);
    let local = [payload, spilled].into_iter().find(|&local| local <= most).unwrap_or(least);
    local - row_header
}
