//! Identification: does anyone match, and who?

use rayon::{ThreadPool, ThreadPoolBuilder, prelude::*};
use serde::{Deserialize, Serialize};

use super::Database;
use crate::{
    Error, ErrorKind, Policy, Reason, Result, Template, fail,
    gallery::{Gallery, Probe, Ranked},
    room,
    threshold::{self, TESTED, search_depth},
};

/// The probes that share a pass over memory. More would crowd the tile out of the cache.
const BATCH: usize = 16;

/// How to search.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// The modelled chance that a person who is not enrolled matches anyone at all.
    pub bound: f64,
    /// The nearest subjects to list, up to 1,000.
    pub candidates: usize,
    /// The threads to use, up to 256. With 1, none is started. Results do not depend on it.
    pub threads: usize,
}

/// The answer to a search.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Identification {
    /// Whether exactly one subject matches, which is then the first candidate.
    pub accepted: bool,
    /// `Match`; `Ambiguous` if several match; `NoMatch`, the only reason that means "not enrolled";
    /// or why there is no answer.
    pub reason: Reason,
    /// The normalised distance that the matches are within, or that the nearest subject was not.
    pub threshold: f64,
    /// The subjects that had a distance, background ones included.
    pub searched: usize,
    /// The search's bound, which rests on the tail model.
    pub modelled_bound: f64,
    /// The nearest subjects, closest first and then by id, less any background ones.
    pub candidates: Vec<Candidate>,
}

/// One of the nearest subjects.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Candidate {
    /// Its id.
    pub subject: String,
    /// Its normalised distance.
    pub distance: f64,
    /// Whether it matches.
    pub matched: bool,
}

/// All that a decision needs from a search of some subjects.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Findings {
    pub recapture: bool,
    pub subjects: usize,
    /// The nearest, in order.
    pub distances: Vec<f64>,
    /// The very nearest, by distance and then id. A background subject has no id here.
    pub named: Vec<(f64, Option<String>)>,
}

impl Default for Search {
    fn default() -> Self {
        Self { bound: 1e-4, candidates: 10, threads: 1 }
    }
}

impl Search {
    pub(super) fn check(&self) -> Result<()> {
        let Self { bound, candidates, threads } = *self;
        if !(bound > 0.0 && bound < 1.0) {
            fail!(BadPolicy, "the search's bound is {bound}; it must lie strictly between 0 and 1");
        }
        if !(1..=1000).contains(&candidates) || !(1..=256).contains(&threads) {
            fail!(
                BadArgument,
                "a search takes 1 to 1000 candidates and 1 to 256 threads, not {candidates} and {threads}"
            );
        }
        Ok(())
    }

    pub(super) fn named(&self) -> usize {
        self.candidates.max(TESTED)
    }
}

impl Database {
    /// Searches everyone for each probe. A batch shares each pass over memory.
    pub fn identify(&self, search: &Search, probes: &[Template<'_>]) -> Result<Vec<Identification>> {
        self.find(search, probes, search_depth, |findings| findings.decide(search))
    }

    /// `depth` gives the distances to keep, from the number of subjects.
    pub(super) fn find<T: Send>(
        &self,
        search: &Search,
        probes: &[Template<'_>],
        depth: impl Fn(usize) -> usize,
        conclude: impl Fn(Findings) -> T + Sync,
    ) -> Result<Vec<T>> {
        let geometry = self.geometry;
        for (index, &probe) in probes.iter().enumerate() {
            geometry.check(probe).map_err(|error| error.at(format_args!("probe {index}")))?;
        }
        let gallery = self.gallery()?;
        let depth = depth(gallery.roster().len()).max(search.named());
        let has_data =
            |&probe: &Template<'_>| Policy::DEFAULT.has_enough_data(geometry.valid_bits(probe), geometry.bits());
        search.check()?;
        room::require(probes.len().saturating_mul(256 * (search.named() + 2)))?;
        let usable: Vec<_> = probes.iter().copied().filter(has_data).collect();
        let summarise = |ranked| conclude(Findings::new(&gallery, ranked, depth, search.named()));
        let mut answers = Searcher::new(&gallery, search)?.nearest(&usable, depth, summarise)?.into_iter();
        let recapture = || conclude(Findings { recapture: true, ..Findings::default() });
        Ok(probes
            .iter()
            .map(|probe| has_data(probe).then(|| answers.next()).flatten().unwrap_or_else(recapture))
            .collect())
    }
}

impl Findings {
    fn new(gallery: &Gallery, ranked: Ranked, depth: usize, named: usize) -> Self {
        let last_named = ranked.found.get(named - 1).map_or(f64::INFINITY, |found| found.distance);
        let with_ties = ranked.found.iter().take_while(|found| found.distance <= last_named).map(|found| {
            let subject = &gallery.roster()[found.number];
            (found.distance, (!subject.rank.is_background()).then(|| gallery.roster().id(found.number).to_owned()))
        });
        let distances = ranked.found.iter().take(depth).map(|found| found.distance).collect();
        let mut findings = Self { recapture: false, subjects: ranked.subjects, distances, named: with_ties.collect() };
        findings.keep_named(named);
        findings
    }

    pub fn keep_named(&mut self, count: usize) {
        self.named.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then_with(|| a.1.cmp(&b.1)));
        self.named.truncate(count);
    }

    pub fn decide(self, search: &Search) -> Identification {
        let outcome = match self.recapture {
            true => Err(Reason::Recapture),
            false => threshold::search(&self.distances, self.subjects, search.bound),
        };
        let (matches, threshold) = outcome.unwrap_or((0, f64::NEG_INFINITY));
        let reason = match outcome {
            Err(reason) => reason,
            Ok(_) if self.named.iter().take(matches).all(|(_, id)| id.is_none()) => Reason::NoMatch,
            Ok((1, _)) => Reason::Match,
            Ok(_) => Reason::Ambiguous,
        };
        let ranked = self.named.into_iter().enumerate().take(search.candidates.max(matches));
        let candidates = ranked
            .filter_map(|(rank, (distance, id))| Some(Candidate { subject: id?, distance, matched: rank < matches }));
        Identification {
            accepted: reason == Reason::Match,
            reason,
            threshold,
            searched: self.subjects,
            modelled_bound: search.bound,
            candidates: candidates.collect(),
        }
    }
}

/// Scans of a snapshot, on the threads that were asked for. They end when it is dropped.
pub(super) struct Searcher<'a> {
    gallery: &'a Gallery,
    threads: usize,
    pool: Option<ThreadPool>,
    workers: Vec<std::thread::JoinHandle<()>>,
}

impl<'a> Searcher<'a> {
    pub fn new(gallery: &'a Gallery, search: &Search) -> Result<Self> {
        search.check()?;
        let mut searcher = Self { gallery, threads: search.threads, pool: None, workers: Vec::new() };
        if search.threads > 1 {
            let builder = ThreadPoolBuilder::new().num_threads(search.threads).spawn_handler(|worker| {
                searcher.workers.push(std::thread::Builder::new().spawn(|| worker.run())?);
                Ok(())
            });
            let refused = |error| Error::new(ErrorKind::OutOfMemory, format!("threads cannot be started: {error}"));
            searcher.pool = Some(builder.build().map_err(refused)?);
        }
        Ok(searcher)
    }

    /// The probes that keep every thread busy.
    pub fn batch(&self) -> usize {
        BATCH * self.threads
    }

    /// Each probe's `depth` nearest subjects, passed through `conclude`.
    pub fn nearest<T: Send>(
        &self,
        probes: &[Template<'_>],
        depth: usize,
        conclude: impl Fn(Ranked) -> T + Sync,
    ) -> Result<Vec<T>> {
        let gallery = self.gallery;
        gallery.require_room(probes.len().min(self.batch()) + self.threads)?;
        let search = |group: &[Template<'_>], parts: usize| -> Vec<T> {
            let probes: Vec<_> = group.iter().map(|&probe| Probe::new(probe)).collect();
            let scan = |part| gallery.nearest(&probes, depth, (part, parts));
            let collectors = match parts {
                1 => scan(0),
                _ => {
                    (0..parts).into_par_iter().map(scan).reduce_with(crate::gallery::Nearest::merge).unwrap_or_default()
                }
            };
            collectors.into_iter().map(|nearest| conclude(gallery.rank(nearest))).collect()
        };
        let Some(pool) = &self.pool else {
            return Ok(probes.chunks(BATCH).flat_map(|group| search(group, 1)).collect());
        };
        // Threads take whole groups of probes while there are enough, and otherwise parts of the gallery.
        let groups = probes.len().div_ceil(BATCH);
        let parts = if groups.is_multiple_of(self.threads) || groups >= 4 * self.threads { 1 } else { self.threads };
        Ok(pool.install(|| probes.par_chunks(BATCH).flat_map_iter(|group| search(group, parts)).collect()))
    }
}

impl Drop for Searcher<'_> {
    fn drop(&mut self) {
        // The host may fork or unload the library as soon as the call returns.
        self.pool = None;
        self.workers.drain(..).for_each(|worker| _ = worker.join());
    }
}
