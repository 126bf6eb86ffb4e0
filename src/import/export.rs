//! Writes a database's templates to a new private file.

use std::{
    fs::File,
    io::{BufWriter, Write},
    path::Path,
};

use serde::Serialize;

use super::{Encoding, Layout, Progress, binary, carry_on, csv, open_iris};
use crate::{Database, Result, fail, publish, wipe::Wiped};

/// What to write.
#[derive(Clone, Copy, Debug)]
pub enum ExportFormat<'a> {
    /// JSON Lines, with open-iris's keys.
    OpenIris {
        /// A database does not keep this label, so it is written only if given.
        iris_code_version: Option<&'a str>,
    },
    /// The columns `id`, `code`, `mask` and `background`.
    Csv(Encoding),
    /// Packed records.
    Binary,
}

/// How to export.
#[derive(Clone, Copy, Debug)]
pub struct Export<'a> {
    /// The kind of file.
    pub format: ExportFormat<'a>,
    /// Polarity and bit order are wolfgate's own unless stated.
    pub layout: Layout,
}

/// What an export wrote.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Exported {
    /// Background subjects included.
    pub subjects: u64,
    /// Their templates.
    pub templates: u64,
}

impl Export<'_> {
    /// Writes every template as of one moment, to a file that only its owner can read. It never overwrites.
    pub fn run(self, database: &Database, path: &Path, progress: Progress<'_>) -> Result<Exported> {
        publish(path, |draft| {
            let mut out = BufWriter::with_capacity(1 << 18, File::options().write(true).open(draft)?);
            let done = self.write(database, &mut out, progress);
            let mut buffer = out.into_parts().1.unwrap_or_default();
            buffer.resize(buffer.capacity(), 0);
            drop(Wiped::from(buffer));
            done
        })
    }

    fn write(self, database: &Database, out: &mut dyn Write, progress: Progress<'_>) -> Result<Exported> {
        let packing = self.layout.with_geometry(database.geometry()).or(Layout::NATIVE).packing()?;
        let (total, mut done) = (database.info()?.templates as u64, Exported::default());
        if let ExportFormat::Csv(_) = self.format {
            csv::write_header(out, packing.masks)?;
        }
        database.for_each(|subject| {
            let label = (subject.id, subject.background);
            let mut write = |template| match (self.format, &packing.pack(template)?) {
                (ExportFormat::Csv(encoding), packed) => csv::write(out, label, packed, encoding),
                (ExportFormat::OpenIris { iris_code_version }, packed) => {
                    open_iris::write(out, label, packed, iris_code_version)
                }
                (ExportFormat::Binary, _) if subject.background => {
                    fail!(BadArgument, "a binary record cannot mark a background subject, which would become claimable")
                }
                (ExportFormat::Binary, packed) => binary::write(out, self.layout, subject.id, packed),
            };
            let written = subject.templates.iter().try_for_each(|&template| write(template.into()));
            written.map_err(|error| error.at(format_args!("subject {:?}", subject.id)))?;
            done.subjects += 1;
            done.templates += subject.templates.len() as u64;
            carry_on(progress, done.templates, total)
        })?;
        out.flush()?;
        Ok(done)
    }
}
