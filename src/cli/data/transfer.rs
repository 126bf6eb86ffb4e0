//! import and export.

use std::{ffi::OsStr, path::PathBuf};

use clap::ValueEnum;
use wolfgate::{
    Database, Error, ErrorKind, Result, fail,
    import::{self, Encoding, ExportFormat},
};

use super::{
    files::{Bytes, Files},
    npz, progress,
    words::{self, count},
};
use crate::output::Output;

/// Enrol a file or folder of templates: all of them, or none
#[derive(clap::Args)]
#[command(after_help = "Reads open-iris and iris-mpc JSON, NumPy .npz, Masek .mat, CSV and packed binary records.

Examples:
  wolfgate import site.db templates.jsonl
  wolfgate import site.db captures/ --ids folder
  wolfgate import site.db legacy.csv --mask noise --bit-order msb")]
pub struct Import {
    database: PathBuf,
    /// A file, or a folder to search to any depth
    source: PathBuf,
    /// The subjects serve in cohorts, and cannot be claimed
    #[arg(long)]
    background: bool,
    /// Let subjects who are enrolled already gain templates
    #[arg(long)]
    add: bool,
    #[command(flatten)]
    files: Files,
}

impl Import {
    pub fn run(self, output: &Output) -> Result<()> {
        let database = Database::open(&self.database, false).map_err(|error| match error.kind() {
            ErrorKind::FileNotFound => {
                let (database, source) = (self.database.display(), self.source.display());
                Error::new(error.kind(), format!("{error}; first run: wolfgate create {database} --like {source}"))
            }
            _ => error,
        })?;
        let import = import::Import { background: self.background, add: self.add };
        let done = import.run(&database, self.files.source(&self.source), &mut progress("Importing"))?;
        output.print(&done, || {
            let mut lines = words::left_out(&done.left_out);
            lines.insert(
                0,
                format!("Imported {} and {}.", count(done.subjects, "new subject"), count(done.templates, "template")),
            );
            if done.named_after_files > 0 {
                lines.push(format!(
                    "Named after the file, for want of an id: {}.",
                    count(done.named_after_files, "template")
                ));
            }
            lines.push(format!(
                "The duplicate check was skipped. To make it: wolfgate duplicates {}",
                self.database.display()
            ));
            lines.join("\n")
        })
    }
}

/// Write every template to a new file
#[derive(clap::Args)]
#[command(after_help = "Masks are written with 1 for a valid bit, and the most significant bit first,
unless you say otherwise.

Examples:
  wolfgate export site.db templates.jsonl
  wolfgate export site.db legacy.csv --format csv-base64 --mask noise
  wolfgate export site.db records.bin --id-bytes 16")]
pub struct Export {
    database: PathBuf,
    /// The new file, which only you will be able to read
    file: PathBuf,
    /// The format, where the file's name does not tell it
    #[arg(long)]
    format: Option<FormatName>,
    /// The label that open-iris expects on each record, such as v0.1
    #[arg(long, value_name = "LABEL")]
    iris_code_version: Option<String>,
    #[command(flatten)]
    bytes: Bytes,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    #[value(alias = "iris-mpc")]
    OpenIris,
    Csv,
    CsvBase64,
    Binary,
    Npz,
}

impl Export {
    pub fn run(self, output: &Output) -> Result<()> {
        let extension = self.file.extension().and_then(OsStr::to_str).unwrap_or_default().to_lowercase();
        let format = match (self.format, &*extension) {
            (Some(FormatName::OpenIris), _) | (None, "json" | "jsonl" | "ndjson") => {
                Some(ExportFormat::OpenIris { iris_code_version: self.iris_code_version.as_deref() })
            }
            (Some(FormatName::Csv), _) | (None, "csv") => Some(ExportFormat::Csv(Encoding::Hex)),
            (Some(FormatName::CsvBase64), _) => Some(ExportFormat::Csv(Encoding::Base64)),
            (Some(FormatName::Binary), _) | (None, "bin") => Some(ExportFormat::Binary),
            (Some(FormatName::Npz), _) | (None, "npz") => None,
            (None, _) => fail!(BadArgument, "end the file's name in .jsonl, .csv, .bin or .npz, or give --format"),
        };
        let (database, layout) = (Database::open(&self.database, true)?, self.bytes.layout());
        let done = match format {
            Some(format) => import::Export { format, layout }.run(&database, &self.file, &mut progress("Exporting")),
            None => npz::write(&database, &self.file, layout, &mut progress("Exporting")),
        }?;
        output.print(&done, || {
            let nameless = matches!(format, Some(ExportFormat::Binary)) && layout.id_bytes == 0;
            let note = if nameless { "\nThe records hold no ids: give --id-bytes to keep them." } else { "" };
            format!("Exported {} with {}.{note}", count(done.subjects, "subject"), count(done.templates, "template"))
        })
    }
}
