//! The text under a table: decoded, with a bound on each row.

use std::io::{self, Chain, Cursor, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

use super::MAX_ROW_BYTES;

pub const BUFFER_BYTES: usize = 64 << 10;

/// How much is searched for the header.
const OPENING_BYTES: u64 = 256 << 10;

pub struct Source {
    text: Chain<Cursor<Vec<u8>>, Box<dyn Read + Send>>,
    ending: u8,
    row_bytes: usize,
    exhausted: bool,
}

impl Source {
    pub fn new(bytes: impl Read + Send + 'static) -> io::Result<Self> {
        let mut text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
        let mut opening = Vec::new();
        text.by_ref().take(OPENING_BYTES).read_to_end(&mut opening)?;
        let ending = opening.iter().copied().find(|byte| b"\r\n".contains(byte)).unwrap_or(b'\n');
        // With this added, only a row with an open quote can run into the end of the text.
        let rest: Box<dyn Read + Send> = Box::new(text.chain(Cursor::new([ending])));
        Ok(Self { text: Cursor::new(opening).chain(rest), ending, row_bytes: 0, exhausted: false })
    }

    pub fn opening(&self) -> &[u8] {
        self.text.get_ref().0.get_ref()
    }

    /// The first byte of a line break.
    pub fn ending(&self) -> u8 {
        self.ending
    }

    pub fn start_row(&mut self) {
        self.row_bytes = 0;
    }

    pub fn row_is_too_long(&self) -> bool {
        self.row_bytes > MAX_ROW_BYTES
    }

    pub fn is_exhausted(&self) -> bool {
        self.exhausted
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row_is_too_long() {
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let length = self.text.read(buffer)?;
        self.row_bytes += length;
        self.exhausted = length == 0;
        Ok(length)
    }
}
