//! Enrolment's checks against other subjects.

use compact_str::CompactString;
use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::Database;
use crate::{
    Geometry, Policy, Profile, Result, Template, fail,
    gallery::{Gallery, Nearest, Number, Probe, Shelf, Workspace},
    threshold::search_depth,
};

/// The chance that the check turns away an honest enrolment, at any size of database.
const ENROLMENT_BOUND: f64 = 1e-4;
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

/// Checks templates against a gallery, and against those that a batch has admitted since.
pub(super) struct Screen {
    admitted: Shelf<()>,
    /// The owners of admitted templates that the gallery lacks. They count down from the largest number.
    newcomers: HashMap<CompactString, Number>,
    ids: Vec<CompactString>,
    /// Owners whose templates the batch has erased.
    gone: HashSet<Number>,
}

impl Screen {
    pub fn new(geometry: Geometry) -> Self {
        Self {
            admitted: Shelf::new(geometry),
            newcomers: HashMap::default(),
            ids: Vec::new(),
            gone: HashSet::default(),
        }
    }

    pub fn admit(&mut self, gallery: &Gallery, subject: &str, template: Template<'_>) -> Result<()> {
        let owner = self.owner(gallery, subject).unwrap_or_else(|| {
            let owner = Number::MAX - self.ids.len() as Number;
            self.ids.push(subject.into());
            self.newcomers.insert(subject.into(), owner);
            owner
        });
        self.admitted.extend(&[(owner, template)]).map(drop)
    }

    pub fn forget(&mut self, gallery: &Gallery, subject: &str) {
        self.gone.extend(self.owner(gallery, subject));
    }

    fn owner(&self, gallery: &Gallery, subject: &str) -> Option<Number> {
        let latest = self.newcomers.get(subject).copied().or_else(|| gallery.roster().find(subject));
        latest.filter(|owner| !self.gone.contains(owner))
    }

    /// `subject` is whose template it would be, and is not compared with.
    pub fn inspect(&self, gallery: &Gallery, subject: Option<&str>, template: Template<'_>) -> Result<Inspection> {
        gallery.require_room(2)?;
        let (geometry, workspace) = (gallery.geometry(), &mut Workspace::default());
        let own_number = subject.and_then(|subject| gallery.roster().find(subject));
        let moments = gallery.measure(&[(own_number, template)], workspace)[0];
        let typical = gallery.typical_profile().filter(|_| moments.count >= LAMB_EVIDENCE);
        let valid_bits = geometry.valid_bits(template);
        Ok(Inspection {
            valid_bits,
            enough_data: Policy::DEFAULT.has_enough_data(valid_bits, geometry.bits()),
            duplicate: self.duplicate(
                gallery,
                subject.and_then(|subject| self.owner(gallery, subject)),
                template,
                workspace,
            ),
            lamb: moments.profile().zip(typical).is_some_and(|(profile, typical)| profile.is_lamb(typical)),
            profile: moments.profile(),
        })
    }

    fn duplicate(
        &self,
        gallery: &Gallery,
        own: Option<Number>,
        template: Template<'_>,
        workspace: &mut Workspace,
    ) -> Option<(String, f64)> {
        let (probe, owners) = ([Probe::new(template)], gallery.roster().len() + self.ids.len());
        let mut collectors = gallery.nearest(&probe, search_depth(owners) + self.gone.len() + 1, (0, 1));
        collectors[0].repeats = true;
        Nearest::scan(&mut collectors, &self.admitted, &probe, (0, 1), workspace);

        let enrolled = |number| gallery.roster().get(number);
        let held = |number| enrolled(number).map_or(1, |_| gallery.templates_held(number));
        let ranked = collectors.remove(0).finish(owners, held);
        let ranked = ranked.keeping(|number| Some(number) != own && !self.gone.contains(&number));
        let found = ranked.duplicates(gallery.geometry(), template, ENROLMENT_BOUND).first()?;
        let id = match enrolled(found.number) {
            Some(_) => gallery.roster().id(found.number),
            None => &self.ids[(Number::MAX - found.number) as usize],
        };
        Some((id.to_string(), found.distance))
    }
}

impl Database {
    /// Runs enrolment's checks without enrolling. `subject` is left out, if it is enrolled.
    pub fn inspect(&self, subject: Option<&str>, template: Template<'_>) -> Result<Inspection> {
        self.geometry.check(template)?;
        Screen::new(self.geometry).inspect(&*self.gallery()?, subject, template)
    }
}
