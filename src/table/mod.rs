//! Tables as people and spreadsheets save them, read one row at a time.
//!
//! ```no_run
//! # fn main() -> wolfgate::Result<()> {
//! use wolfgate::table::Table;
//!
//! let mut table = Table::open("counts.csv".as_ref(), "subject, failures", |header| header.has(&["failures"]))?;
//! let (subject, failures) = (table.require(&["subject", "user"])?, table.require(&["failures"])?);
//! while let Some(row) = table.next_row()? {
//!     println!("{} failed {} times", row.text(subject), row.count(failures)?);
//! }
//! # Ok(()) }
//! ```

mod guard;
mod numbers;
mod source;

use std::{
    fmt, fs,
    io::Read,
    path::{Path, PathBuf},
};

use csv::StringRecord;

pub use self::guard::guard;
use self::source::Source;
use crate::{Error, ErrorKind, Result, fail};

/// The most bytes in one row.
pub const MAX_ROW_BYTES: usize = 16 << 20;

/// The most rows, not counting blank lines, that may stand above the table.
const MAX_TITLE_ROWS: usize = 100;

/// In order of preference: a comma may be a decimal mark in a file that uses another.
const SEPARATORS: [u8; 4] = *b"\t;|,";

/// The names of a table's columns.
#[derive(Default)]
pub struct Header(Vec<String>);

impl Header {
    fn new(cells: &StringRecord) -> Self {
        let mut names: Vec<String> = cells.iter().map(plain).collect();
        names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
        Self(names)
    }

    /// The column with the first of these names that any has. Only letters and digits count, in any case.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        names.iter().map(|name| plain(name)).find_map(|name| self.0.iter().position(|own| *own == name))
    }

    /// Whether a column has one of these names.
    pub fn has(&self, names: &[&str]) -> bool {
        self.find(names).is_some()
    }
}

/// A word's letters and digits in lower case, so that `Subject ID` and `subject_id` are one name.
pub fn plain(word: &str) -> String {
    word.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A table being read. Every error names the file, and the line where there is one.
pub struct Table {
    reader: csv::Reader<Source>,
    path: PathBuf,
    separator: u8,
    header: Header,
    /// The header as written; empty in a matrix.
    titles: StringRecord,
    cells: StringRecord,
}

impl Table {
    /// Opens a table whose header is the first row that `is_header` accepts; rows above it are titles.
    /// `expected` describes the columns, for the message when no row is accepted.
    pub fn open(path: &Path, expected: &str, is_header: impl Fn(&Header) -> bool) -> Result<Self> {
        Self::from_reader(fs::File::open(path).map_err(Error::in_file(path))?, path, expected, is_header)
    }

    /// As [`Table::open`], from any bytes. `path` is what messages call them.
    pub fn from_reader(
        bytes: impl Read + Send + 'static,
        path: &Path,
        expected: &str,
        is_header: impl Fn(&Header) -> bool,
    ) -> Result<Self> {
        let missing = format!("no header row found: expected the columns {expected}");
        let mut table = Self::start(bytes, path, &missing, |cells, _| is_header(&Header::new(cells)))?;
        table.advance()?;
        (table.header, table.titles) = (Header::new(&table.cells), table.cells.clone());
        Ok(table)
    }

    /// Opens a table with no header. It starts at the first row that holds two numbers.
    pub fn open_matrix(path: &Path) -> Result<Self> {
        let file = fs::File::open(path).map_err(Error::in_file(path))?;
        Self::start(file, path, "no row of numbers found", |cells, separator| {
            cells.iter().filter(|cell| numbers::real(cell.trim(), separator) != Err(numbers::NOT_A_NUMBER)).count() > 1
        })
    }

    /// Finds the separator that gives the earliest accepted row, and stops just before that row.
    fn start(
        bytes: impl Read + Send + 'static,
        path: &Path,
        missing: &str,
        accepts: impl Fn(&StringRecord, u8) -> bool,
    ) -> Result<Self> {
        let source = Source::new(bytes).map_err(Error::in_file(path))?;
        let first_accepted = |separator: u8| {
            let rows = dialect(separator).from_reader(source.opening()).into_byte_records().take(MAX_TITLE_ROWS);
            let mut rows = rows.map_while(Result::ok).map(StringRecord::from_byte_record_lossy);
            rows.position(|cells| accepts(&cells, separator)).map(|titles| (titles, separator))
        };
        let found = SEPARATORS.into_iter().filter_map(first_accepted).min_by_key(|&(titles, _)| titles);
        let Some((titles, separator)) = found else {
            match source.opening() {
                text if text.trim_ascii().is_empty() => fail!(BadInput, "{}: the file is empty", path.display()),
                text if text.contains(&0) => fail!(BadInput, "{}: not text: {SAVE_AS}", path.display()),
                _ => fail!(BadInput, "{}: {missing}", path.display()),
            }
        };
        let mut table = Self {
            reader: dialect(separator).from_reader(source),
            path: path.to_owned(),
            separator,
            header: Header::default(),
            titles: StringRecord::new(),
            cells: StringRecord::new(),
        };
        for _ in 0..titles {
            table.advance()?;
        }
        Ok(table)
    }

    /// The column with one of these names, if there is one. Two columns of that name are an error.
    pub fn column(&self, names: &[&str]) -> Result<Option<usize>> {
        let column = self.header.find(names);
        if let Some(first) = column
            && self.header.0[first + 1..].contains(&self.header.0[first])
        {
            fail!(BadInput, "{}: two columns are named `{}`", self.path.display(), self.titles[first].trim());
        }
        Ok(column)
    }

    /// The column with one of these names.
    pub fn require(&self, names: &[&str]) -> Result<usize> {
        match self.column(names)? {
            Some(column) => Ok(column),
            None => fail!(BadInput, "{}: no column is named `{}`", self.path.display(), names.join("` or `")),
        }
    }

    /// The names of the columns; none in a matrix.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// How many bytes of text have been read, for a progress bar.
    pub fn bytes_read(&self) -> u64 {
        self.reader.position().byte()
    }

    /// The next row that is neither empty nor the header again.
    pub fn next_row(&mut self) -> Result<Option<Row<'_>>> {
        while self.advance()? {
            if self.cells.iter().all(|cell| trim(cell).is_empty()) || self.cells == self.titles {
                continue;
            }
            let (row, columns) = (Row(self), self.header.0.len());
            if columns > 0 && self.cells.len() > columns && row.width() > columns {
                let advice = "put quotes around a value that holds the separator";
                return Err(row.error(format_args!("{} cells under {columns} column names: {advice}", row.width())));
            }
            return Ok(Some(Row(self)));
        }
        Ok(None)
    }

    fn advance(&mut self) -> Result<bool> {
        self.reader.get_mut().start_row();
        let (kind, cause) = match self.reader.read_record(&mut self.cells) {
            Ok(true) if self.reader.get_ref().is_exhausted() => (ErrorKind::BadInput, "a quote is never closed".into()),
            Ok(found) => return Ok(found),
            Err(_) if self.reader.get_ref().row_is_too_long() => {
                (ErrorKind::Limit, format!("the row is longer than {} MiB", MAX_ROW_BYTES >> 20))
            }
            Err(error) if error.is_io_error() => (ErrorKind::Io, error.to_string()),
            Err(_) => (ErrorKind::BadInput, format!("the text is not UTF-8: {SAVE_AS}")),
        };
        Err(Row(self).place(Error::new(kind, cause)))
    }
}

const SAVE_AS: &str = "save the table as \"CSV UTF-8\"";

fn dialect(separator: u8) -> csv::ReaderBuilder {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(source::BUFFER_BYTES);
    builder
}

/// `str::trim`, with a short cut for the usual cell.
#[inline]
fn trim(cell: &str) -> &str {
    match cell.as_bytes() {
        [first, .., last] if first.is_ascii_graphic() && last.is_ascii_graphic() => cell,
        _ => cell.trim(),
    }
}

/// One row. A cell past its end is empty.
#[derive(Clone, Copy)]
pub struct Row<'a>(&'a Table);

impl<'a> Row<'a> {
    /// The number of cells, up to the last that is not empty.
    pub fn width(self) -> usize {
        (0..self.0.cells.len()).rposition(|column| !self.cell(column).is_empty()).map_or(0, |last| last + 1)
    }

    /// A cell without the space around it.
    #[inline]
    pub fn cell(self, column: usize) -> &'a str {
        trim(self.0.cells.get(column).unwrap_or_default())
    }

    /// A cell of users' text, such as a name: as [`Row::cell`], and undoing [`guard`].
    #[inline]
    pub fn text(self, column: usize) -> &'a str {
        let cell = self.0.cells.get(column).unwrap_or_default();
        guard::guarded_text(cell).unwrap_or_else(|| trim(cell))
    }

    /// A number, with a decimal point or comma. `nan` and `inf` are numbers here; an empty cell is not.
    pub fn number(self, column: usize) -> Result<f64> {
        numbers::real(self.cell(column), self.0.separator).map_err(|cause| self.bad_cell(column, cause))
    }

    /// A whole number from zero up.
    pub fn count(self, column: usize) -> Result<u64> {
        numbers::whole(self.cell(column), self.0.separator).map_err(|cause| self.bad_cell(column, cause))
    }

    /// The line on which the row starts, from 1.
    pub fn line(self) -> u64 {
        let (position, source) = (self.0.reader.position(), self.0.reader.get_ref());
        let inside = self.0.cells.as_slice().matches('\n').count() as u64;
        // The parser counts line feeds, and stops before the one that follows a carriage return.
        let after = u64::from(source.ending() == b'\n' && !source.is_exhausted() && !source.row_is_too_long());
        position.line().saturating_sub(inside + after).max(position.record())
    }

    /// Adds the file and line to an error.
    pub fn place(self, error: Error) -> Error {
        error.at(format_args!("{}, line {}", self.0.path.display(), self.line()))
    }

    /// An error about this row.
    pub fn error(self, cause: impl fmt::Display) -> Error {
        self.place(Error::new(ErrorKind::BadInput, cause.to_string()))
    }

    /// An error that quotes one cell. `cause` follows it, as in "is not a number".
    pub fn bad_cell(self, column: usize, cause: impl fmt::Display) -> Error {
        let title = self.0.titles.get(column).map_or(format!("column {}", column + 1), |title| title.trim().into());
        match self.cell(column) {
            "" => self.error(format_args!("{title} is empty")),
            // A long cell may be a template, which no message holds.
            cell if cell.len() > 40 => self.error(format_args!("{title} {cause}")),
            cell => self.error(format_args!("{title} `{cell}` {cause}")),
        }
    }
}
