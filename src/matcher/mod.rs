//! A template database: the file, the copy in memory, and what is done with them.

mod care;
mod duplicates;
mod enrol;
mod screen;
mod search;
mod shard;
mod survey;
mod verify;
mod view;

use std::{path::Path, sync::Arc, time::Duration};

use parking_lot::{Mutex, MutexGuard};
use rusqlite::{Connection, TransactionBehavior};
use serde::Serialize;

pub use care::{Checked, Salvaged};
pub use duplicates::Duplicate;
pub use enrol::{Batch, Enrolment, MAX_TEMPLATES, Mode};
pub use screen::Inspection;
pub use search::{Candidate, Identification, Search};
pub use shard::merge_shards;
pub use survey::{Survey, Surveyor};
pub use verify::compare;
use view::View;

use crate::{
    Bounds, Error, ErrorKind, Geometry, Policy, Result, Rule, Template, TemplateBuf, fail,
    gallery::{DEFAULT_COHORT_CAP, Gallery, Number, Source},
    room,
    sqlite::{self, PATIENCE},
    store::{self, FORMAT, MAX_ID_BYTES, Tables},
    threshold::MIN_COHORT,
};

/// Enrolled subjects, in a file or in memory. Any number of threads may share one.
pub struct Database {
    geometry: Geometry,
    read_only: bool,
    /// The connection for writing and reading back. Whoever takes both locks takes this one first.
    store: Mutex<sqlite::File>,
    view: Mutex<View>,
}

/// What a database holds.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Info {
    /// The shape of its templates.
    pub geometry: Geometry,
    /// The subjects that can be claimed.
    pub subjects: usize,
    /// The subjects that only serve in cohorts.
    pub background: usize,
    /// The templates of both.
    pub templates: usize,
    /// The most subjects in a cohort.
    pub cohort_cap: usize,
    /// The subjects in a claim's cohort today.
    pub cohort_size: usize,
}

/// One subject, read back as it was enrolled.
pub struct Enrolled<'a> {
    /// Its id.
    pub id: &'a str,
    /// Whether it only serves in cohorts.
    pub background: bool,
    /// Its templates, oldest first.
    pub templates: &'a [Template<'a>],
}

impl Database {
    /// Creates a file that only its owner can read, or with no path a database in memory. It never
    /// overwrites.
    pub fn create(path: Option<&Path>, geometry: Geometry) -> Result<Self> {
        let store = sqlite::File::create(path, &FORMAT, |new| Tables::create(new, geometry, DEFAULT_COHORT_CAP))?;
        Self::load(store, false)
    }

    /// Opens a file, checks every record, and loads it.
    pub fn open(path: &Path, read_only: bool) -> Result<Self> {
        Self::load(sqlite::File::open(path, &FORMAT, read_only)?, read_only).map_err(Error::in_file(path))
    }

    fn load(mut store: sqlite::File, read_only: bool) -> Result<Self> {
        let watcher = store.path().map(|path| sqlite::File::open(path, &FORMAT, true)).transpose()?;
        let geometry = Tables::read(store.connection()?)?.summary.geometry;
        let view = Mutex::new(View::new(geometry, watcher));
        let database = Self { geometry, read_only, store: Mutex::new(store), view };
        database.gallery()?;
        Ok(database)
    }

    /// The shape of its templates.
    pub fn geometry(&self) -> Geometry {
        self.geometry
    }

    /// Its counts.
    pub fn info(&self) -> Result<Info> {
        let gallery = self.gallery()?;
        let (roster, cohort_cap) = (gallery.roster(), gallery.cohort_cap());
        Ok(Info {
            geometry: self.geometry,
            subjects: roster.claimable(),
            background: roster.len() - roster.claimable(),
            templates: gallery.template_count(),
            cohort_cap,
            cohort_size: roster.len().saturating_sub(1).min(cohort_cap),
        })
    }

    /// What a policy would promise today, or `None` if it would decline for want of a cohort.
    pub fn bounds(&self, policy: &Policy) -> Result<Option<Bounds>> {
        let population = self.gallery()?.population();
        let cohort_size = population.sampled.saturating_sub(1);
        let declines = policy.rule().uses_cohort() && cohort_size < MIN_COHORT
            || policy.rule() == Rule::Empirical && crate::threshold::ceiling_rank(policy.delta(), cohort_size) == 0;
        Ok((!declines).then(|| population.bounds(policy, cohort_size)))
    }

    /// The ids of the claimable subjects, or of the background ones, in byte order.
    pub fn subjects(&self, background: bool) -> Result<Vec<String>> {
        let gallery = self.gallery()?;
        let roster = gallery.roster();
        let listed = || roster.iter().filter(|(_, subject)| subject.rank.is_background() == background);
        // There is room for the caller's copy too.
        room::require(listed().map(|(number, _)| 2 * roster.id(number).len() + 192).sum())?;
        let mut ids: Vec<String> = listed().map(|(number, _)| roster.id(number).to_owned()).collect();
        ids.sort_unstable();
        Ok(ids)
    }

    /// A subject's templates, oldest first, byte for byte as they were enrolled.
    pub fn templates(&self, subject: &str) -> Result<Vec<TemplateBuf>> {
        self.read(|tables, gallery| {
            let number = gallery.roster().find(subject).ok_or_else(|| unknown(subject))?;
            Ok(tables.record(number)?.templates().map(TemplateBuf::from).collect())
        })
    }

    /// Reads back every subject as of one moment. Writers wait meanwhile, and verifiers do not.
    pub fn for_each(&self, mut visit: impl FnMut(Enrolled<'_>) -> Result<()>) -> Result<()> {
        self.read(|tables, gallery| {
            gallery.roster().iter().try_for_each(|(number, subject)| {
                let record = tables.record(number)?;
                let templates = &record.templates().collect::<Vec<_>>();
                visit(Enrolled { id: record.id(), background: subject.rank.is_background(), templates })
            })
        })
    }

    /// Makes any number of changes in one transaction: all of them, durably, or none if `work` fails.
    pub fn write<T>(&self, work: impl FnOnce(&mut Batch<'_>) -> Result<T>) -> Result<T> {
        if self.read_only {
            fail!(ReadOnly, "the database was opened read-only");
        }
        let mut store = lock(&self.store)?;
        let is_file = store.path().is_some();
        let connection = store.connection()?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let gallery = lock(&self.view)?.catch_up(&transaction)?;
        let mut batch = Batch::new(Tables::read(&transaction)?, gallery);
        let outcome = work(&mut batch)?;
        let erased = batch.finish()?;
        transaction.commit()?;
        // The change stands whatever happens here. If memory cannot follow, the next call says why.
        let _ = self.settle(connection, is_file, erased);
        Ok(outcome)
    }

    /// Enrols one template.
    pub fn enrol(&self, subject: &str, template: Template<'_>, enrolment: Enrolment) -> Result<()> {
        self.write(|batch| batch.enrol(subject, template, enrolment))
    }

    /// Removes a subject, and overwrites its bytes in the file.
    pub fn remove(&self, subject: &str) -> Result<()> {
        self.write(|batch| batch.remove(subject))
    }

    /// Sets the most subjects in a cohort, for every process that uses the file.
    pub fn set_cohort_cap(&self, cap: usize) -> Result<()> {
        self.write(|batch| batch.set_cohort_cap(cap))
    }

    /// Brings memory up to a commit, and saves the profiles so that the next open is quick.
    fn settle(&self, connection: &mut Connection, is_file: bool, erased: bool) -> Result<()> {
        // With no file to watch, only this call tells memory of the commit, so it must not give up.
        let mut view = self.view.lock();
        let transaction = connection.transaction().map_err(Error::from);
        transaction.and_then(|transaction| view.catch_up(&transaction)).inspect_err(|_| view.unload())?;
        let profiles = is_file.then(|| view.take_unsaved_profiles(erased)).flatten();
        drop(view);
        profiles.map_or(Ok(()), |profiles| store::save_profiles(connection, &profiles))
    }

    /// The subjects as of the last commit by any process.
    fn gallery(&self) -> Result<Arc<Gallery>> {
        let current = lock(&self.view)?.current()?;
        current.map_or_else(|| self.read(|_, gallery| Ok(gallery.clone())), Ok)
    }

    fn read<T>(&self, work: impl FnOnce(&mut Tables<'_>, &Arc<Gallery>) -> Result<T>) -> Result<T> {
        let mut store = lock(&self.store)?;
        let transaction = store.connection()?.transaction()?;
        let gallery = lock(&self.view)?.catch_up(&transaction)?;
        work(&mut Tables::read(&transaction)?, &gallery)
    }

    /// Lends a subject's templates, without waiting for anyone. The stored record is the quick way;
    /// while a writer has the file, they are picked out of the sliced copy.
    fn with_templates<T>(&self, gallery: &Gallery, number: Number, work: impl FnOnce(&[Template<'_>]) -> T) -> T {
        let stored = self.store.try_lock().and_then(|mut store| {
            let connection = store.connection().ok()?;
            connection.busy_timeout(Duration::ZERO).ok()?;
            let record = store::read_record(connection, self.geometry, number);
            connection.busy_timeout(PATIENCE).ok()?;
            record.ok().filter(|record| record.checksum() == gallery.roster()[number].checksum)
        });
        match stored {
            Some(record) => work(&record.templates().collect::<Vec<_>>()),
            None => work(&gallery.templates(number).iter().map(TemplateBuf::view).collect::<Vec<_>>()),
        }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> Result<MutexGuard<'_, T>> {
    mutex.try_lock_for(PATIENCE).ok_or_else(|| Error::new(ErrorKind::Busy, "another thread is busy with a long change"))
}

fn unknown(subject: &str) -> Error {
    let shown: String = subject.chars().take(MAX_ID_BYTES).collect();
    Error::new(ErrorKind::UnknownSubject, format!("no subject has the id {shown:?}"))
}
