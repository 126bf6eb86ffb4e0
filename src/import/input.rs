//! The bytes that a parser reads.

use std::{
    io::{self, Read, Seek, SeekFrom},
    path::Path,
    sync::Arc,
};

use parking_lot::Mutex;

/// A file, or bytes in memory. Each clone keeps its own position, so parts can be read side by side.
#[derive(Clone)]
pub struct Input {
    path: Arc<Path>,
    shared: Arc<Mutex<Shared<dyn Bytes>>>,
    at: u64,
}

trait Bytes: Read + Seek + Send {}

impl<T: Read + Seek + Send> Bytes for T {}

struct Shared<B: ?Sized> {
    at: u64,
    read: u64,
    bytes: B,
}

impl Input {
    /// `path` is what messages call the bytes.
    pub fn new(bytes: impl Read + Seek + Send + 'static, path: &Path) -> Self {
        Self { path: path.into(), shared: Arc::new(Mutex::new(Shared { at: 0, read: 0, bytes })), at: 0 }
    }

    pub(super) fn path(&self) -> Arc<Path> {
        self.path.clone()
    }

    /// How much all the clones have read between them.
    pub(super) fn bytes_read(&self) -> u64 {
        self.shared.lock().read
    }

    /// Reads until `buffer` is full or the bytes end, and gives the count.
    pub(super) fn fill(mut input: impl Read, buffer: &mut [u8]) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            match input.read(&mut buffer[filled..]) {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(filled)
    }
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut shared = self.shared.lock();
        // A lone reader never seeks, so a pipe works.
        if shared.at != self.at {
            shared.at = shared.bytes.seek(SeekFrom::Start(self.at))?;
        }
        let count = shared.bytes.read(buffer)?;
        self.at += count as u64;
        shared.at = self.at;
        shared.read += count as u64;
        Ok(count)
    }
}

impl Seek for Input {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let mut shared = self.shared.lock();
        self.at = shared.bytes.seek(match to {
            SeekFrom::Current(offset) => SeekFrom::Start(self.at.saturating_add_signed(offset)),
            other => other,
        })?;
        shared.at = self.at;
        Ok(self.at)
    }
}
