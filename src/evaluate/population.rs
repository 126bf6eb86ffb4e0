//! Labelled templates, held for an evaluation or an audit.

use std::collections::BTreeMap;

use foldhash::HashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Database, Enrolment, Geometry, MAX_TEMPLATES, Mode, Result, TemplateBuf, fail,
    import::{LeftOut, Progress, Source, carry_on},
    room,
};

/// No more are kept, so that all of them fit in one cohort.
const MAX_SUBJECTS: usize = 10_000;
const MAX_BYTES: usize = 2 << 30;

/// Subjects and their templates: all of them, or a sample of 10,000.
pub struct Population {
    pub(crate) geometry: Geometry,
    /// In [`shuffled`] order, so that any first part is a fair sample.
    pub(crate) subjects: Vec<Subject>,
    /// Those that were not sampled included.
    pub(crate) total: usize,
    pub(crate) left_out: LeftOut,
}

/// A subject with at least one usable template.
#[derive(Default)]
pub(crate) struct Subject {
    pub id: String,
    pub templates: Vec<TemplateBuf>,
    pub failed_captures: usize,
}

/// An order that looks random, and does not depend on the order of a file.
pub(super) fn shuffled(id: &str) -> (u64, String) {
    (xxh3_64(id.as_bytes()), id.to_owned())
}

/// Keeps the subjects that come first in that order.
#[derive(Default)]
struct Sampler {
    kept: BTreeMap<(u64, String), Subject>,
    seen: HashSet<u64>,
    bytes: usize,
}

impl Sampler {
    fn add(&mut self, id: &str, template: Option<TemplateBuf>) -> Result<()> {
        let size = |template: &TemplateBuf| 2 * template.code.len() + size_of::<TemplateBuf>();
        room::require((8 << 20) + 32 * self.seen.len())?;
        let key = shuffled(id);
        self.seen.extend(template.is_some().then_some(key.0));
        let subject = self.kept.entry(key).or_insert_with(|| Subject { id: id.to_owned(), ..Subject::default() });
        subject.failed_captures += usize::from(template.is_none());
        self.bytes += template.as_ref().map_or(0, size);
        subject.templates.extend(template);
        if self.kept.len() > MAX_SUBJECTS {
            self.bytes -= self.kept.pop_last().map_or(0, |(_, last)| last.templates.iter().map(size).sum());
        }
        if self.bytes > MAX_BYTES {
            fail!(Limit, "the templates take more than {} GB: use fewer for each subject", MAX_BYTES >> 30);
        }
        Ok(())
    }

    fn finish(self, geometry: Geometry, left_out: LeftOut) -> Population {
        let subjects = self.kept.into_values().filter(|subject| !subject.templates.is_empty()).collect();
        Population { geometry, subjects, total: self.seen.len(), left_out }
    }
}

impl Population {
    /// From files, which must agree on a geometry.
    pub fn read(source: Source<'_>, progress: Progress<'_>) -> Result<Self> {
        let (mut sampler, mut left_out, mut geometry) = (Sampler::default(), LeftOut::default(), None);
        let passed_over = source.read(progress, &mut |mut record| {
            if let Some(found) = record.capture.as_ref().map(|capture| capture.geometry)
                && let first = *geometry.get_or_insert(found)
                && first != found
            {
                fail!(WrongLength, "its geometry, {found} or its shifts, differs from the first record's {first}");
            }
            let template = left_out.usable(&mut record);
            sampler.add(&record.id, template)
        })?;
        left_out.pass_over(&passed_over);
        match geometry {
            Some(geometry) if !sampler.seen.is_empty() => Ok(sampler.finish(geometry, left_out)),
            _ => left_out.nothing_usable(&source),
        }
    }

    /// From a database, background subjects included.
    pub fn of(database: &Database, progress: Progress<'_>) -> Result<Self> {
        let (info, mut sampler) = (database.info()?, Sampler::default());
        database.for_each(|subject| {
            subject.templates.iter().try_for_each(|&template| sampler.add(subject.id, Some(template.into())))?;
            carry_on(progress, sampler.seen.len() as u64, (info.subjects + info.background) as u64)
        })?;
        Ok(sampler.finish(info.geometry, LeftOut::default()))
    }
}

/// A database in memory of up to `each` templates a subject, whose surveys list the subjects in this order.
pub(crate) fn enrol_for_survey(geometry: Geometry, subjects: &[Subject], each: usize) -> Result<Database> {
    let database = Database::create(None, geometry)?;
    database.write(|batch| {
        for (number, subject) in subjects.iter().enumerate() {
            for (index, template) in subject.templates.iter().take(each.min(MAX_TEMPLATES)).enumerate() {
                let mode = if index == 0 { Mode::New } else { Mode::Add };
                let unchecked = Enrolment { mode, ..Enrolment::UNCHECKED };
                batch.enrol(&format!("{number:08}"), template.view(), unchecked)?;
            }
        }
        Ok(())
    })?;
    Ok(database)
}
