//! Enrols a whole source in one transaction.

use std::path::PathBuf;

use serde::Serialize;

use super::{Capture, Layout, Progress, Record, Source};
use crate::{Database, Enrolment, Geometry, Mode, Policy, Result, TemplateBuf, fail};

/// The most failed captures, and the most files passed over, that are named.
const NAMED: usize = 100;

/// How to import.
#[derive(Clone, Copy, Debug, Default)]
pub struct Import {
    /// Every subject serves in cohorts, and cannot be claimed.
    pub background: bool,
    /// A subject who is enrolled already gains the templates. Without it, such an id is an error.
    pub add: bool,
}

/// What an import did.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Imported {
    /// The new subjects.
    pub subjects: u64,
    /// The new templates.
    pub templates: u64,
    /// Those that had no id, and took one from their file's name.
    pub named_after_files: u64,
    /// Always false: [`Database::find_duplicates`] does that.
    pub checked_for_duplicates: bool,
    /// What was not enrolled.
    #[serde(flatten)]
    pub left_out: LeftOut,
}

/// What a source held that could not be used.
#[derive(Clone, Debug, Default, Serialize)]
pub struct LeftOut {
    /// Captures that failed, or have too few valid bits to enrol.
    pub failed_captures: u64,
    /// Where the first hundred of them are.
    pub failed_at: Vec<String>,
    /// Files in the folder that are not about templates.
    pub other_files: u64,
    /// The first hundred of those.
    pub other_file_names: Vec<String>,
}

impl LeftOut {
    /// The record's template, unless it is a failed capture, which is counted.
    pub(crate) fn usable(&mut self, record: &mut Record<'_>) -> Option<TemplateBuf> {
        let usable = record.capture.take().filter(|Capture { geometry, template }| {
            Policy::DEFAULT.has_enough_data(geometry.valid_bits(template.view()), geometry.bits())
        });
        if usable.is_none() {
            self.failed_captures += 1;
            self.failed_at.extend((self.failed_at.len() < NAMED).then(|| record.place.to_string()));
        }
        usable.map(|capture| capture.template)
    }

    pub(crate) fn pass_over(&mut self, files: &[PathBuf]) {
        self.other_files = files.len() as u64;
        self.other_file_names = files.iter().take(NAMED).map(|file| file.display().to_string()).collect();
    }

    pub(crate) fn nothing_usable<T>(&self, source: &Source<'_>) -> Result<T> {
        let (path, count) = (source.path.display(), self.failed_captures);
        fail!(TooLittleData, "{path}: all {count} captures have too few valid bits; is the masks' polarity right?")
    }
}

impl Source<'_> {
    /// The same source, read in a database's geometry. Fails if another one was stated.
    pub fn in_geometry(self, geometry: Geometry) -> Result<Self> {
        let own = Layout::default().with_geometry(geometry);
        let layout = self.layout.or(own);
        if (layout.shape, layout.max_shift) != (own.shape, own.max_shift) {
            fail!(BadGeometry, "the database has another geometry: {geometry}, max_shift {}", geometry.max_shift());
        }
        Ok(Self { layout, ..self })
    }
}

impl Import {
    /// Enrols every template of the source, or on any error none. Records with one id make one
    /// subject. Nothing is checked against other subjects.
    pub fn run(self, database: &Database, source: Source<'_>, progress: Progress<'_>) -> Result<Imported> {
        let source = source.in_geometry(database.geometry())?;
        database.write(|batch| {
            let mut done = Imported::default();
            let passed_over = source.read(progress, &mut |mut record| {
                let Some(template) = done.left_out.usable(&mut record) else { return Ok(()) };
                let gains = batch.contains(&record.id) && (self.add || !batch.contained(&record.id));
                let enrolment = Enrolment {
                    mode: if gains { Mode::Add } else { Mode::New },
                    background: self.background || record.background,
                    allow_duplicate: true,
                    allow_little_data: false,
                };
                done.subjects += u64::from(!gains);
                done.templates += 1;
                done.named_after_files += u64::from(record.unnamed);
                batch.enrol(&record.id, template.view(), enrolment)
            })?;
            done.left_out.pass_over(&passed_over);
            if done.templates == 0 { done.left_out.nothing_usable(&source) } else { Ok(done) }
        })
    }
}
