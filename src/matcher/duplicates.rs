//! Which subjects a template duplicates, and all the duplicates in a database.

use std::ops::ControlFlow;

use foldhash::HashMap;
use serde::Serialize;

use super::{Database, MAX_TEMPLATES, Search, search::Searcher};
use crate::{
    Geometry, Result, Template, TemplateBuf, fail,
    gallery::{Found, Number, Ranked},
    kernel::{Counts, Measure},
    room,
    threshold::{self, search_depth},
};

/// Below this many subjects, a long and balanced code is also held to Daugman's threshold.
const FEW_SUBJECTS: usize = 100;
const DAUGMAN_THRESHOLD: f64 = 0.3;

/// Two subjects that match each other.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Duplicate {
    /// The id that sorts first.
    pub first: String,
    /// The other id.
    pub second: String,
    /// The normalised distance between them.
    pub distance: f64,
}

impl Ranked {
    pub(super) fn keeping(mut self, mut keep: impl FnMut(Number) -> bool) -> Self {
        let listed = self.found.len();
        self.found.retain(|found| keep(found.number));
        Self { subjects: self.subjects - (listed - self.found.len()), found: self.found }
    }

    /// Those that match the template under a bound on the whole search. A search is weak among few
    /// subjects and blind to many copies, so what is plainly the same counts too.
    pub(super) fn duplicates(&self, geometry: Geometry, template: Template<'_>, bound: f64) -> &[Found] {
        let distances: Vec<f64> = self.found.iter().map(|found| found.distance).collect();
        let matches = threshold::search(&distances, self.subjects, bound).map_or(0, |(matches, _)| matches);

        let valid = geometry.valid_bits(template);
        let mut plainly = Measure::normalised(geometry).distance(Counts { differing: 0, valid: valid as i32 });
        if self.subjects < FEW_SUBJECTS && geometry.bits() >= 1024 {
            let ones = (0..geometry.bits()).filter(|&bit| template.bit(bit) == Some(true)).count();
            if (0.4..=0.6).contains(&(ones as f64 / valid as f64)) {
                plainly = plainly.max(DAUGMAN_THRESHOLD);
            }
        }
        &self.found[..matches.max(distances.partition_point(|&distance| distance <= plainly))]
    }
}

impl Database {
    /// Searches for every subject's templates among the other subjects, background ones included.
    /// The bound applies to each search. Returns the pairs, closest first.
    ///
    /// `progress` is told the subjects done and their total, and can cancel.
    pub fn find_duplicates(
        &self,
        search: &Search,
        mut progress: impl FnMut(u64, u64) -> ControlFlow<()>,
    ) -> Result<Vec<Duplicate>> {
        let gallery = self.gallery()?;
        let (searcher, roster) = (Searcher::new(&gallery, search)?, gallery.roster());
        room::require(8 * roster.len() + 2 * searcher.batch() * MAX_TEMPLATES * self.geometry.bytes())?;
        let numbers: Vec<Number> = roster.iter().map(|(number, _)| number).collect();
        let (mut pairs, mut done) = (HashMap::default(), 0);
        for numbers in numbers.chunks(searcher.batch()) {
            let owned =
                |&number: &Number| gallery.templates(number).into_iter().map(move |template| (number, template));
            let (owners, templates): (Vec<Number>, Vec<TemplateBuf>) = numbers.iter().flat_map(owned).unzip();
            let probes: Vec<_> = templates.iter().map(TemplateBuf::view).collect();
            let searches = searcher.nearest(&probes, search_depth(roster.len()) + 1, |ranked| ranked)?;
            for ((owner, probe), ranked) in owners.into_iter().zip(probes).zip(searches) {
                let ranked = ranked.keeping(|number| number != owner);
                for found in ranked.duplicates(self.geometry, probe, search.bound) {
                    let (a, b) = (roster.id(owner), roster.id(found.number));
                    pairs.try_reserve(1)?;
                    let least = pairs.entry((a.min(b), a.max(b))).or_insert(found.distance);
                    *least = found.distance.min(*least);
                }
            }
            done += numbers.len();
            if progress(done as u64, roster.len() as u64).is_break() {
                fail!(Cancelled, "the search for duplicates was cancelled after {done} of {} subjects", roster.len());
            }
        }
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.cmp(&b.0)));
        let name = |((a, b), distance): ((&str, &str), f64)| Duplicate {
            first: a.to_string(),
            second: b.to_string(),
            distance,
        };
        Ok(pairs.into_iter().map(name).collect())
    }
}
