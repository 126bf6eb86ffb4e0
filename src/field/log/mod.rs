//! A durable log of attempts.

mod block;
mod store;

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};

use self::block::Block;
use super::Attempt;
use crate::{Error, ErrorKind, Result, fail, sqlite};

/// A log file. Any number of threads and processes can share it.
pub struct Log {
    path: PathBuf,
    writer: Mutex<Writer>,
}

struct Writer {
    file: sqlite::File,
    /// The block that this handle last wrote. Nobody else adds to it, not even in a copy of the file.
    own: Option<Block>,
    process: u32,
}

/// How many records of each block have been read from other logs.
pub(super) type Seen = HashMap<u128, usize>;

fn damaged(cause: &str) -> Error {
    Error::new(ErrorKind::Damaged, format!("the log is damaged: {cause}"))
}

impl Log {
    /// Opens a log, and creates it if there is no such file.
    pub fn open_or_create(path: &Path) -> Result<Self> {
        match sqlite::File::create(Some(path), &store::FORMAT, |_| Ok(())) {
            Ok(file) => Ok(Self::new(path, file)),
            Err(_) if path.exists() => Self::open(path),
            Err(error) => Err(error),
        }
    }

    /// Opens a log that exists, and finishes any erasure that a crash cut short.
    pub fn open(path: &Path) -> Result<Self> {
        let log = Self::new(path, sqlite::File::open(path, &store::FORMAT, false)?);
        // A full disk must not stop a kiosk here. The work stays pending, and `erase` reports it.
        let _ = log.connected(|connection| store::scrub(connection));
        Ok(log)
    }

    /// Opens a log to report on it or export it.
    pub fn open_read_only(path: &Path) -> Result<Self> {
        Ok(Self::new(path, sqlite::File::open(path, &store::FORMAT, true)?))
    }

    /// `None` for a file that is not SQLite's. SQLite itself does the looking: if this process has the
    /// log open, closing a descriptor of ours would drop its locks.
    pub(super) fn open_if_sqlite(path: &Path) -> Result<Option<Self>> {
        let connection = sqlite::connect(&std::path::absolute(path)?).map_err(Error::in_file(path))?;
        let mut start = [0; 16];
        sqlite::read_at(&connection, 0, &mut start).map_err(Error::in_file(path))?;
        (&start == b"SQLite format 3\0").then(|| Self::open_read_only(path)).transpose()
    }

    fn new(path: &Path, file: sqlite::File) -> Self {
        Self { path: path.to_owned(), writer: Mutex::new(Writer { file, own: None, process: std::process::id() }) }
    }

    fn connected<T>(&self, work: impl FnOnce(&mut Connection) -> Result<T>) -> Result<T> {
        work(self.writer.lock().file.connection()?).map_err(Error::in_file(&self.path))
    }

    /// Records all of these attempts or none. They are on the disk when it returns.
    pub fn record(&self, attempts: &[Attempt]) -> Result<()> {
        attempts.iter().try_for_each(Attempt::check)?;
        let Writer { file, own, process } = &mut *self.writer.lock();
        let is_forked = std::mem::replace(process, std::process::id()) != *process;
        // After a failure the handle has no block, so it never reuses a place that may have been written.
        let last_written = own.take().filter(|_| !is_forked);
        *own = in_transaction(file.connection()?, |connection| add(connection, last_written, attempts))
            .map_err(Error::in_file(&self.path))?;
        Ok(())
    }

    /// Adds the attempts of the log at `other` that this one lacks, and gives their number. An attempt that
    /// has been erased from either log ends up erased here. The other log is not changed.
    pub fn merge(&self, other: &Path) -> Result<u64> {
        let other = Self::open_read_only(other)?;
        let added = in_transaction(self.writer.lock().file.connection()?, |connection| {
            let mut added = 0;
            other.each_block(|block| {
                added += take_in(connection, &block).map_err(Error::in_file(&self.path))?;
                Ok(())
            })?;
            Ok(added)
        })?;
        self.connected(|connection| store::scrub(connection))?;
        Ok(added)
    }

    /// Removes every attempt of a subject, leaving none of its bytes in the file, and gives their number.
    pub fn erase(&self, subject: &str) -> Result<u64> {
        if subject.is_empty() {
            fail!(BadArgument, "the subject is empty");
        }
        self.connected(|connection| {
            let erased = in_transaction(connection, |connection| erase(connection, subject))?;
            store::scrub(connection).map(|()| erased)
        })
    }

    /// Gives each attempt that is not in `seen`.
    pub(super) fn read(&self, mut seen: Option<&mut Seen>, mut each: impl FnMut(&Attempt) -> Result<()>) -> Result<()> {
        self.each_block(|block| {
            let records = block.records().map_err(Error::in_file(&self.path))?;
            let known = seen.as_mut().map_or(0, |seen| {
                let known = seen.entry(block.token).or_default();
                std::mem::replace(known, records.len().max(*known))
            });
            records.iter().skip(known).filter_map(|record| record.attempt.as_ref()).try_for_each(&mut each)
        })
    }

    /// Holds the file only for a batch at a time, so that a long report never stalls a kiosk.
    fn each_block(&self, mut each: impl FnMut(Block) -> Result<()>) -> Result<()> {
        for ids in store::batches(self.connected(|connection| store::last_id(connection))?) {
            self.connected(|connection| store::read(connection, ids))?.into_iter().try_for_each(|row| each(row.1))?;
        }
        Ok(())
    }
}

fn in_transaction<T>(connection: &mut Connection, work: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let outcome = work(&transaction)?;
    transaction.commit()?;
    Ok(outcome)
}

/// Writes attempts, and gives the last block written.
fn add(connection: &Connection, mut last: Option<Block>, mut attempts: &[Attempt]) -> Result<Option<Block>> {
    while !attempts.is_empty() {
        let last_id = store::last_id(connection)?;
        // Only the file's last block grows, which keeps attempts in order, and only if it is as we left it.
        let open = match last.take().filter(|block| !block.is_full()) {
            Some(block) => store::find(connection, block.token)?.filter(|found| *found == (last_id, block)),
            None => None,
        };
        let (id, mut block) = match open {
            Some((id, block)) => (Some(id), block),
            None => (None, Block::new()?),
        };
        while !block.is_full()
            && let Some(attempt) = attempts.split_off_first()
        {
            block.push(attempt);
        }
        match id {
            Some(id) => store::replace(connection, id, &block)?,
            None => store::append(connection, &block)?,
        }
        last = Some(block);
    }
    Ok(last)
}

/// Merges one block, and gives the number of attempts that were new.
fn take_in(connection: &Connection, theirs: &Block) -> Result<u64> {
    let Some((id, ours)) = store::find(connection, theirs.token)? else {
        store::append(connection, theirs)?;
        return Ok(theirs.records()?.iter().filter(|record| record.attempt.is_some()).count() as u64);
    };
    if ours == *theirs {
        return Ok(0);
    }
    let (joined, change) = ours.join(theirs)?;
    store::replace(connection, id, &joined)?;
    if change.erased > 0 {
        store::note_erasure(connection)?;
    }
    Ok(change.added)
}

fn erase(connection: &Connection, subject: &str) -> Result<u64> {
    let mut total = 0;
    for ids in store::batches(store::last_id(connection)?) {
        for (id, block) in store::read(connection, ids)? {
            if let (rest, erased @ 1..) = block.without(subject)? {
                store::replace(connection, id, &rest)?;
                total += erased;
            }
        }
    }
    if total > 0 {
        store::note_erasure(connection)?;
    }
    Ok(total)
}
