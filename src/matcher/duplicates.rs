//! Finding templates that match other subjects: at enrolment, and across a whole database.

use std::ops::ControlFlow;

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{Database, Search, search::Searcher};
use crate::{
    Geometry, Policy, Profile, Result, Template, TemplateBuf, fail,
    gallery::{Found, Gallery, Nearest, Number, Probe, Ranked, Shelf, Workspace},
    kernel::{Counts, Measure},
    threshold::{self, search_depth},
};

/// The chance that the check turns away an honest enrolment, at any size of database.
const ENROLMENT_BOUND: f64 = 1e-4;
/// Below this many subjects, a long and balanced code is also held to Daugman's threshold.
const FEW_SUBJECTS: usize = 100;
const DAUGMAN_THRESHOLD: f64 = 0.3;
/// With fewer distances, a profile is too rough to call anyone a lamb.
const LAMB_EVIDENCE: i64 = 100;

/// What enrolment's checks make of a template.
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// Its valid bits.
    pub valid_bits: usize,
    /// Whether that is enough to enrol.
    pub enough_data: bool,
    /// The other subject that it matches, and the normalised distance to it.
    pub duplicate: Option<(String, f64)>,
    /// Whether it is unusually close to many subjects.
    pub lamb: bool,
    /// Its normalised distances to other subjects, once there are 30.
    pub profile: Option<Profile>,
}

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

impl Inspection {
    /// The message does not say whom it matched, since a kiosk may show it to the person enrolling.
    pub(super) fn refuse(&self) -> Result<()> {
        if self.duplicate.is_some() {
            fail!(Duplicate, "the template matches another subject, and a duplicate would make both ambiguous");
        }
        if self.lamb {
            fail!(Lamb, "the template is a lamb, unusually close to many subjects; capture again");
        }
        Ok(())
    }
}

/// Checks templates against a gallery, and against those admitted since.
pub(super) struct Screen {
    admitted: Shelf<()>,
    /// The admitted templates' ids. Their owners count down from the largest number.
    ids: Vec<CompactString>,
    /// Owners whose templates the batch has erased.
    gone: HashSet<Number>,
}

impl Screen {
    pub fn new(geometry: Geometry) -> Self {
        Self { admitted: Shelf::new(geometry), ids: Vec::new(), gone: HashSet::default() }
    }

    pub fn admit(&mut self, subject: &str, template: Template<'_>) -> Result<()> {
        self.admitted.extend(&[(Number::MAX - self.ids.len() as Number, template)])?;
        self.ids.push(subject.into());
        Ok(())
    }

    pub fn forget(&mut self, gallery: &Gallery, subject: &str) {
        let admitted = (0..).zip(&self.ids).filter(|(_, id)| *id == subject).map(|(index, _)| Number::MAX - index);
        self.gone.extend(admitted.chain(gallery.roster().find(subject)));
    }

    /// `subject` is whose template it would be, and is not compared with.
    pub fn inspect(&self, gallery: &Gallery, subject: Option<&str>, template: Template<'_>) -> Inspection {
        let (geometry, workspace) = (gallery.geometry(), &mut Workspace::default());
        let own_number = subject.and_then(|subject| gallery.roster().find(subject));
        let moments = gallery.measure(&[(own_number, template)], workspace)[0];
        let typical = gallery.typical_profile().filter(|_| moments.count >= LAMB_EVIDENCE);
        let valid_bits = geometry.valid_bits(template);
        Inspection {
            valid_bits,
            enough_data: Policy::DEFAULT.has_enough_data(valid_bits, geometry.bits()),
            duplicate: self.duplicate(gallery, subject, template, workspace),
            lamb: moments.profile().zip(typical).is_some_and(|(profile, typical)| profile.is_lamb(typical)),
            profile: moments.profile(),
        }
    }

    fn duplicate(
        &self,
        gallery: &Gallery,
        subject: Option<&str>,
        template: Template<'_>,
        workspace: &mut Workspace,
    ) -> Option<(String, f64)> {
        let (probe, owners) = ([Probe::new(template)], gallery.roster().len() + self.ids.len());
        let depth = search_depth(owners) + self.gone.len() + 2 * super::MAX_TEMPLATES;
        let mut collectors = gallery.nearest(&probe, depth, (0, 1));
        Nearest::scan(&mut collectors, &self.admitted, &probe, (0, 1), workspace);
        let enrolled = |number| gallery.roster().get(number);
        let held = |number| enrolled(number).map_or(1, |_| gallery.templates_held(number));
        let id =
            |number| enrolled(number).map_or_else(|| &self.ids[(Number::MAX - number) as usize], |s| &s.id).as_str();

        let mut seen: HashSet<&str> = subject.into_iter().collect();
        let ranked = collectors.remove(0).finish(owners, held);
        let ranked = ranked.keeping(|number| !self.gone.contains(&number) && seen.insert(id(number)));
        let nearest = ranked.duplicates(gallery.geometry(), template, ENROLMENT_BOUND).first()?;
        Some((id(nearest.number).to_owned(), nearest.distance))
    }
}

impl Ranked {
    fn keeping(mut self, mut keep: impl FnMut(Number) -> bool) -> Self {
        let listed = self.found.len();
        self.found.retain(|found| keep(found.number));
        Self { subjects: self.subjects - (listed - self.found.len()), found: self.found }
    }

    /// Those that match the template under a bound on the whole search. A search is weak among few
    /// subjects and blind to many copies, so what is plainly the same counts too.
    fn duplicates(&self, geometry: Geometry, template: Template<'_>, bound: f64) -> &[Found] {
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
    /// Runs enrolment's checks without enrolling. `subject` is left out, if it is enrolled.
    pub fn inspect(&self, subject: Option<&str>, template: Template<'_>) -> Result<Inspection> {
        self.geometry.check(template)?;
        Ok(Screen::new(self.geometry).inspect(&*self.gallery()?, subject, template))
    }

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
        let numbers: Vec<Number> = roster.iter().map(|(number, _)| number).collect();
        let (mut pairs, mut done) = (HashMap::default(), 0);
        for numbers in numbers.chunks(searcher.batch()) {
            let owned =
                |&number: &Number| gallery.templates(number).into_iter().map(move |template| (number, template));
            let (owners, templates): (Vec<Number>, Vec<TemplateBuf>) = numbers.iter().flat_map(owned).unzip();
            let probes: Vec<_> = templates.iter().map(TemplateBuf::view).collect();
            let searches = searcher.nearest(&probes, search_depth(roster.len()) + 1, |ranked| ranked);
            for ((owner, probe), ranked) in owners.into_iter().zip(probes).zip(searches) {
                let ranked = ranked.keeping(|number| number != owner);
                for found in ranked.duplicates(self.geometry, probe, search.bound) {
                    let (a, b) = (&roster[owner].id, &roster[found.number].id);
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
        let name = |((a, b), distance): ((&CompactString, &CompactString), f64)| Duplicate {
            first: a.to_string(),
            second: b.to_string(),
            distance,
        };
        Ok(pairs.into_iter().map(name).collect())
    }
}
