//! How wolfgate keeps an SQLite file: private, durable, versioned and never overwritten.

mod raw;

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use rusqlite::{Connection, ErrorCode, OpenFlags, config::DbConfig};
use tempfile::TempPath;

pub use raw::read_at;

use crate::{Error, ErrorKind, Result, fail};

/// How long a call waits for a writer.
pub const PATIENCE: Duration = Duration::from_secs(5);

/// One kind of file.
pub struct Format {
    /// What messages call it.
    pub name: &'static str,
    pub application_id: i32,
    pub version: i32,
    pub page_size: u32,
    /// The statements that make its tables.
    pub schema: &'static str,
}

/// A connection to a file of a known format, or to memory.
pub struct File {
    connection: Connection,
    format: &'static Format,
    path: Option<PathBuf>,
    read_only: bool,
    process: u32,
}

/// The start of a file's header, which every commit changes.
pub type Stamp = [u8; 100];

impl File {
    /// Creates a file that only its owner can read, or a store in memory. `fill` adds the first rows.
    pub fn create(
        path: Option<&Path>,
        format: &'static Format,
        fill: impl FnOnce(&Connection) -> Result<()>,
    ) -> Result<Self> {
        let initialise = |connection: &Connection| -> Result<()> {
            let Format { application_id, version, page_size, schema, .. } = format;
            connection.execute_batch(&format!("PRAGMA page_size = {page_size}"))?;
            configure(connection)?;
            connection.execute_batch(&format!(
                "BEGIN; PRAGMA application_id = {application_id}; PRAGMA user_version = {version}; {schema}"
            ))?;
            fill(connection)?;
            Ok(connection.execute_batch("COMMIT")?)
        };
        let Some(path) = path else {
            raw::wipe_freed_memory();
            let connection = Connection::open_in_memory()?;
            initialise(&connection)?;
            return Ok(Self { connection, format, path: None, read_only: false, process: 0 });
        };
        publish(path, |draft| initialise(&connect(draft)?))?;
        Self::open(path, format, false)
    }

    /// Opens a file, if it is of this format.
    pub fn open(path: &Path, format: &'static Format, read_only: bool) -> Result<Self> {
        let open = || -> Result<Self> {
            // An absolute path survives a change of directory, and SQLite cannot take it for a URI.
            let path = std::path::absolute(path)?;
            let metadata = fs::metadata(&path)?;
            if !metadata.is_file() {
                fail!(ForeignFile, "not a {}: it is not a regular file", format.name);
            }
            let connection = connect(&path)?;
            identify(&connection, format, &path)?;
            configure(&connection)?;
            connection.pragma_update(None, "query_only", read_only)?;
            if read_only {
                // A reader goes through the file once, in order.
                connection.pragma_update(None, "cache_size", -512)?;
            }
            Ok(Self { connection, format, path: Some(path), read_only, process: std::process::id() })
        };
        open().map_err(Error::in_file(path))
    }

    /// The file's absolute path; `None` in memory.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The connection, made anew after a `fork`, whose child inherits none of its locks.
    pub fn connection(&mut self) -> Result<&mut Connection> {
        if let Some(path) = &self.path {
            if raw::has_moved(&self.connection) {
                fail!(FileReplaced, "{}: the file was deleted, moved or replaced; open it again", path.display());
            }
            if self.process != std::process::id() {
                *self = Self::open(path, self.format, self.read_only)?;
            }
        }
        Ok(&mut self.connection)
    }
}

/// Reads the stamp without a lock, so without waiting for a writer. While it is the one that was
/// read inside a transaction, nothing has been committed since. `None` means that it cannot tell.
pub fn stamp(connection: &Connection) -> Option<Stamp> {
    const ROLLBACK_JOURNAL: u8 = 1;
    header(connection).filter(|header| header[18] == ROLLBACK_JOURNAL)
}

fn header(connection: &Connection) -> Option<Stamp> {
    let mut header: Stamp = [0; _];
    read_at(connection, 0, &mut header).ok()?.then_some(header)
}

/// Has `write` fill a private draft, then gives the draft its name in one step. A crash leaves no
/// half-made file under that name, and no existing file is replaced.
pub fn publish<T>(path: &Path, write: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    let publish = || -> Result<T> {
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        if path.symlink_metadata().is_ok() {
            fail!(FileExists, "the file exists already, and is never overwritten");
        }
        let mut journal = path.clone().into_os_string();
        journal.push("-journal");
        if Path::new(&journal).exists() {
            fail!(FileExists, "{} is left from an earlier file, and would damage a new one", journal.display());
        }
        let draft = new_draft(folder)?;
        let written = write(&draft)?;
        fs::File::options().write(true).open(&draft)?.sync_all()?;
        draft.persist_noclobber(&path).map_err(|failure| failure.error)?;
        #[cfg(unix)]
        fs::File::open(folder)?.sync_all()?;
        Ok(written)
    };
    publish().map_err(Error::in_file(path))
}

/// tempfile's own names leave a thread handle allocated, which a C host's leak checker reports.
fn new_draft(folder: &Path) -> Result<TempPath> {
    let path = folder.join(format!(".wolfgate-{:016x}", getrandom::u64().map_err(std::io::Error::other)?));
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(&path)?;
    Ok(TempPath::try_from_path(path)?)
}

/// Even a reader asks for write access: it may have to roll back what a crashed writer left.
pub fn connect(path: &Path) -> Result<Connection> {
    raw::wipe_freed_memory();
    let connection =
        Connection::open_with_flags(path, OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX)?;
    connection.busy_timeout(PATIENCE)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
    Ok(connection)
}

fn configure(connection: &Connection) -> Result<()> {
    Ok(connection.execute_batch(
        "PRAGMA journal_mode = DELETE; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON;
         PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY; PRAGMA cell_size_check = ON",
    )?)
}

fn identify(connection: &Connection, format: &Format, path: &Path) -> Result<()> {
    // The transaction first rolls back any crashed write, then holds the file still.
    let _reading = connection.unchecked_transaction()?;
    let first_read = connection.pragma_query_value(None, "application_id", |row| row.get::<_, i32>(0));
    let first_read = match first_read.map_err(Error::from) {
        Err(error) if !matches!(error.kind(), ErrorKind::Damaged | ErrorKind::ForeignFile) => return Err(error),
        other => other,
    };
    let (name, length) = (format.name, fs::metadata(path)?.len());
    let Some(header) = header(connection) else {
        fail!(Truncated, "truncated, or not a {name}: the file has only {length} bytes");
    };
    let word = |at: usize| i32::from_be_bytes(std::array::from_fn(|byte| header[at + byte]));
    let (pages, version, application_id) = (word(28), word(60), word(68));
    if !header.starts_with(b"SQLite format 3\0") || application_id != format.application_id {
        fail!(ForeignFile, "not a {name}");
    }
    if version > format.version {
        fail!(NewerFormat, "format version {version} needs a newer wolfgate; this one reads {}", format.version);
    }
    let written = u64::from(pages.cast_unsigned()) * u64::from(u16::from_be_bytes([header[16], header[17]]));
    if length < written {
        fail!(Truncated, "the {name} is truncated: it has {length} of its {written} bytes");
    }
    if version < 1 || first_read.is_err() {
        fail!(Damaged, "the {name}'s header is damaged");
    }
    Ok(())
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        let (kind, cause) = match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => (ErrorKind::Busy, "another writer is busy"),
            Some(ErrorCode::ReadOnly) => (ErrorKind::ReadOnly, "the file is open read-only"),
            Some(ErrorCode::DiskFull) => (ErrorKind::DiskFull, "the disk is full"),
            Some(ErrorCode::OutOfMemory) => (ErrorKind::OutOfMemory, "there is not enough memory"),
            Some(
                ErrorCode::CannotOpen
                | ErrorCode::PermissionDenied
                | ErrorCode::SystemIoFailure
                | ErrorCode::FileLockingProtocolFailed,
            ) => (ErrorKind::Io, "the file cannot be read or written"),
            // Our statements are fixed, so any other failure means that the file is not as we wrote it.
            _ => (ErrorKind::Damaged, "the file is damaged"),
        };
        Self::new(kind, format!("{cause} ({error})"))
    }
}
