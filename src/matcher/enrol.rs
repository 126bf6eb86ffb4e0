//! Changes to a database, inside one transaction.

use std::sync::Arc;

use compact_str::CompactString;
use foldhash::HashMap;

use super::{screen::Screen, unknown};
use crate::{
    Error, ErrorKind, Geometry, Policy, Result, Template, fail,
    gallery::{Gallery, Number, Rank, Source},
    store::{MAX_ID_BYTES, MAX_RECORDS, Record, Tables},
    threshold::MIN_COHORT,
};

/// The most templates for one subject.
pub const MAX_TEMPLATES: usize = 16;

/// How to enrol. The default enrols a new, claimable subject, with every check.
#[derive(Clone, Copy, Debug, Default)]
pub struct Enrolment {
    /// Whether the id is new.
    pub mode: Mode,
    /// The subject serves in cohorts, and cannot be claimed or identified.
    pub background: bool,
    /// Skips the checks against other subjects: for a duplicate, and for a lamb.
    pub allow_duplicate: bool,
    /// Takes a template with under 5% of its bits valid.
    pub allow_little_data: bool,
}

impl Enrolment {
    /// A new, claimable subject, with no check on the template but its length.
    pub const UNCHECKED: Self =
        Self { mode: Mode::New, background: false, allow_duplicate: true, allow_little_data: true };
}

/// What an enrolment does to its id.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// The id must be free.
    #[default]
    New,
    /// The subject must exist, and gains a template.
    Add,
    /// The subject must exist, and this becomes its only template.
    Replace,
}

/// Changes that will be committed together.
pub struct Batch<'a> {
    tables: Tables<'a>,
    gallery: Arc<Gallery>,
    /// The ids that it has changed, and where their records are now.
    changed: HashMap<CompactString, Option<Number>>,
    screen: Screen,
    erased: bool,
    /// After a failed write, SQLite may have rolled back already, so nothing more may be written.
    broken: Option<Error>,
}

impl<'a> Batch<'a> {
    pub(super) fn new(tables: Tables<'a>, gallery: Arc<Gallery>) -> Self {
        let screen = Screen::new(gallery.geometry());
        Self { tables, gallery, changed: HashMap::default(), screen, erased: false, broken: None }
    }

    /// The shape of the database's templates.
    pub fn geometry(&self) -> Geometry {
        self.gallery.geometry()
    }

    /// Whether the id is enrolled, counting this batch's changes.
    pub fn contains(&self, subject: &str) -> bool {
        self.find(subject).is_some()
    }

    /// Whether the id was enrolled when this batch began.
    pub fn contained(&self, subject: &str) -> bool {
        self.gallery.roster().find(subject).is_some()
    }

    /// Enrols one template. The duplicate check sees the database, and the templates that passed it
    /// earlier in this batch.
    pub fn enrol(&mut self, subject: &str, template: Template<'_>, enrolment: Enrolment) -> Result<()> {
        let Enrolment { mode, background, allow_duplicate, allow_little_data } = enrolment;
        check_id(subject)?;
        let geometry = self.geometry();
        geometry.check(template)?;
        let (valid, bits) = (geometry.valid_bits(template), geometry.bits());
        if !allow_little_data && !Policy::DEFAULT.has_enough_data(valid, bits) {
            fail!(TooLittleData, "too little usable data: {valid} of {bits} bits are valid, under 5%; capture again");
        }
        let old = match (mode, self.find(subject)) {
            (Mode::New, None) => None,
            (Mode::New, Some(_)) => fail!(SubjectExists, "the subject {subject:?} is enrolled already"),
            (_, None) => return Err(unknown(subject)),
            (_, Some(number)) => Some(self.tables.record(number)?),
        };
        let rank = match old.as_ref().map(Record::rank) {
            Some(rank) if rank.is_background() == background => rank,
            Some(_) => {
                fail!(BadArgument, "{subject:?} cannot change between background and claimable; remove it first")
            }
            None => {
                Rank::new(getrandom::u32().map_err(|error| Error::new(ErrorKind::Io, error.to_string()))?, background)
            }
        };
        let kept = old.iter().filter(|_| mode == Mode::Add).flat_map(Record::templates);
        let templates: Vec<_> = kept.chain([template]).collect();
        if templates.len() > MAX_TEMPLATES {
            fail!(Limit, "the subject {subject:?} has {MAX_TEMPLATES} templates, which is the limit");
        }
        if !allow_duplicate {
            self.screen.inspect(&self.gallery, Some(subject), template)?.refuse()?;
        }
        self.write(|batch| {
            old.iter().try_for_each(|old| batch.erase(old, mode == Mode::Replace))?;
            let record = batch.tables.insert(subject, rank, &templates)?;
            batch.changed.try_reserve(1)?;
            batch.changed.insert(subject.into(), Some(record.header().number));
            if allow_duplicate { Ok(()) } else { batch.screen.admit(&batch.gallery, subject, template) }
        })
    }

    /// Removes a subject, claimable or background.
    pub fn remove(&mut self, subject: &str) -> Result<()> {
        let record = self.tables.record(self.find(subject).ok_or_else(|| unknown(subject))?)?;
        self.write(|batch| batch.erase(&record, true))?;
        self.changed.insert(subject.into(), None);
        Ok(())
    }

    /// Sets the most subjects in a cohort.
    pub fn set_cohort_cap(&mut self, cap: usize) -> Result<()> {
        if !(MIN_COHORT..=MAX_RECORDS as usize).contains(&cap) {
            fail!(BadArgument, "the cohort cap is {cap}; it must be {MIN_COHORT} to {MAX_RECORDS}");
        }
        self.tables.summary.cohort_cap = cap as u32;
        Ok(())
    }

    /// Readies the commit, and says whether any template is gone.
    pub(super) fn finish(mut self) -> Result<bool> {
        self.write(|batch| batch.tables.write_summary())?;
        Ok(self.erased)
    }

    fn find(&self, subject: &str) -> Option<Number> {
        self.changed.get(subject).copied().unwrap_or_else(|| self.gallery.roster().find(subject))
    }

    fn erase(&mut self, record: &Record, for_good: bool) -> Result<()> {
        if for_good {
            self.erased = true;
            self.screen.forget(&self.gallery, record.id());
        }
        self.tables.erase(record)
    }

    fn write(&mut self, change: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        if self.broken.is_none() {
            self.broken = change(self).err();
        }
        self.broken.clone().map_or(Ok(()), Err)
    }
}

fn check_id(id: &str) -> Result<()> {
    if id.is_empty() || id.contains('\0') {
        fail!(BadArgument, "a subject's id must not be empty or hold a NUL");
    }
    if id.len() > MAX_ID_BYTES {
        fail!(Limit, "the subject's id has {} bytes, past the limit of {MAX_ID_BYTES}", id.len());
    }
    Ok(())
}
