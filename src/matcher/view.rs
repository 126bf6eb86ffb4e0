//! Keeps the copy in memory level with the file.

use std::sync::Arc;

use rusqlite::Connection;

use crate::{
    Geometry, Result, fail,
    gallery::{Gallery, SavedProfiles},
    sqlite::{self, Stamp},
    store::{Summary, Tables},
};

pub struct View {
    geometry: Geometry,
    /// `None` until it is loaded, and after a failure: the next call then starts afresh.
    loaded: Option<Loaded>,
    /// A second connection, so that noticing a change never waits for this process's writer.
    watcher: Option<sqlite::File>,
}

struct Loaded {
    gallery: Arc<Gallery>,
    summary: Summary,
    stamp: Option<Stamp>,
}

impl View {
    pub fn new(geometry: Geometry, watcher: Option<sqlite::File>) -> Self {
        Self { geometry, loaded: None, watcher }
    }

    /// The gallery as of the last commit. `None` asks the caller to catch up on the main connection.
    pub fn current(&mut self) -> Result<Option<Arc<Gallery>>> {
        let Self { geometry, loaded, watcher } = self;
        let Some(watcher) = watcher else { return Ok(loaded.as_ref().map(|loaded| loaded.gallery.clone())) };
        let connection = watcher.connection()?;
        match loaded {
            Some(Loaded { gallery, stamp: Some(stamp), .. }) if sqlite::stamp(connection) == Some(*stamp) => {
                Ok(Some(gallery.clone()))
            }
            _ => catch_up(loaded, *geometry, &*connection.transaction()?).map(Some),
        }
    }

    /// Catches up with what a transaction sees.
    pub fn catch_up(&mut self, transaction: &Connection) -> Result<Arc<Gallery>> {
        catch_up(&mut self.loaded, self.geometry, transaction)
    }

    pub fn unload(&mut self) {
        self.loaded = None;
    }

    pub fn take_unsaved_profiles(&mut self, always: bool) -> Option<SavedProfiles> {
        Arc::make_mut(&mut self.loaded.as_mut()?.gallery).take_unsaved_profiles(always)
    }
}

fn catch_up(loaded: &mut Option<Loaded>, geometry: Geometry, transaction: &Connection) -> Result<Arc<Gallery>> {
    let mut tables = Tables::read(transaction)?;
    let summary = tables.summary;
    if summary.geometry != geometry {
        fail!(FileReplaced, "the file now holds another database; open it again");
    }
    let followed = match loaded.take() {
        Some(old) if old.summary == summary => Some(old.gallery),
        // This fails if a backup was copied over the file, and then only a full load will do.
        Some(old) => update(old.gallery, old.summary.sequence, &mut tables).ok(),
        None => None,
    };
    let gallery = followed.map_or_else(|| update(Arc::new(Gallery::new(geometry)), 0, &mut tables), Ok)?;
    *loaded = Some(Loaded { gallery: gallery.clone(), summary, stamp: sqlite::stamp(transaction) });
    Ok(gallery)
}

fn update(mut gallery: Arc<Gallery>, since: i64, tables: &mut Tables<'_>) -> Result<Arc<Gallery>> {
    let (changes, summary) = (tables.changes_since(since)?, tables.summary);
    Arc::make_mut(&mut gallery).update(&changes, summary.cohort_cap as usize, tables)?;
    summary.check_totals(gallery.roster().len(), gallery.roster().digest())?;
    Ok(gallery)
}
