//! The subjects nearest to a probe, out of everyone.

use foldhash::{HashMap, HashSet};

use super::{Gallery, Number, Probe, Shelf, Workspace, shelf::Label};
use crate::kernel::Scanner;

/// A subject at a normalised distance.
#[derive(Clone, Copy, Debug)]
pub struct Found {
    pub distance: f64,
    pub number: Number,
}

/// Collects the `depth` nearest subjects, and any that tie with the last of them.
pub struct Nearest {
    depth: usize,
    /// Whether a subject can be found more than once.
    pub repeats: bool,
    found: Vec<Found>,
    /// Nothing farther than this can be among them.
    bound: f64,
    /// The length at which the list is next cut back.
    room: usize,
    /// The groups of templates seen so far.
    groups: usize,
    /// The owner of each template that had no distance.
    unmatched: Vec<Number>,
}

/// What a search of a gallery found.
pub struct Ranked {
    /// Closest first. Subjects at one distance are in no set order.
    pub found: Vec<Found>,
    /// The subjects that had a distance.
    pub subjects: usize,
}

impl Nearest {
    pub fn new(depth: usize, repeats: bool) -> Self {
        let (room, unmatched) = (2 * depth, Vec::new());
        Self { depth, repeats, found: Vec::with_capacity(room), bound: f64::INFINITY, room, groups: 0, unmatched }
    }

    /// Scans a part of a shelf, for one collector a probe.
    pub fn scan<T: Clone + Default>(
        collectors: &mut [Self],
        shelf: &Shelf<T>,
        probes: &[Probe<'_>],
        part: (usize, usize),
        workspace: &mut Workspace,
    ) {
        shelf.scan(probes, part, workspace, |probe, kind, indices, scanner| {
            collectors[probe].collect(scanner, &shelf.labels(kind)[indices]);
        });
    }

    fn collect<T>(&mut self, scanner: &mut Scanner, labels: &[Label<T>]) {
        // A tile with more templates than all before it has the tighter bound by itself.
        let groups = labels.len().div_ceil(scanner.layout().kernel.lanes());
        if groups > self.groups && !self.repeats {
            self.bound = self.bound.min(scanner.bound_on_nearest(self.depth));
        }
        let mut start = 0;
        while start < groups {
            // Sifting no more at once than has been seen lets the bound tighten on the way.
            let count = self.groups.clamp(1, groups - start);
            for &(lane, distance) in scanner.sift(start..start + count, self.bound) {
                self.offer(Found { distance, number: labels[lane].owner });
            }
            (start, self.groups) = (start + count, self.groups + count);
        }
    }

    #[inline]
    fn offer(&mut self, found: Found) {
        if found.distance.is_infinite() {
            self.unmatched.push(found.number);
        } else if found.distance <= self.bound {
            self.found.push(found);
            if self.found.len() >= self.room {
                self.cut_back();
            }
        }
    }

    fn cut_back(&mut self) {
        let by_distance = |a: &Found, b: &Found| a.distance.total_cmp(&b.distance);
        if self.repeats {
            let mut seen = HashSet::default();
            self.found.sort_unstable_by(by_distance);
            self.found.retain(|found| seen.insert(found.number));
        }
        if self.found.len() >= self.depth {
            self.bound = self.found.select_nth_unstable_by(self.depth - 1, by_distance).1.distance;
            self.found.retain(|found| found.distance <= self.bound);
        }
        self.room = 2 * self.found.len().max(self.depth);
    }

    /// Joins what two parts of one search found, probe by probe.
    pub fn merge(mut these: Vec<Self>, those: Vec<Self>) -> Vec<Self> {
        for (nearest, other) in these.iter_mut().zip(those) {
            other.found.into_iter().for_each(|found| nearest.offer(found));
            nearest.unmatched.extend(other.unmatched);
        }
        these
    }

    /// `templates` gives the number that a subject has, out of `subjects` in all.
    pub fn finish(mut self, subjects: usize, templates: impl Fn(Number) -> usize) -> Ranked {
        self.cut_back();
        self.found.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
        let mut missed = HashMap::<Number, usize>::default();
        self.unmatched.iter().for_each(|&number| *missed.entry(number).or_default() += 1);
        let absent = missed.into_iter().filter(|&(number, missed)| missed >= templates(number)).count();
        Ranked { found: self.found, subjects: subjects - absent }
    }
}

impl Gallery {
    /// Scans the `part`-th of `parts` of the gallery.
    pub fn nearest(&self, probes: &[Probe<'_>], depth: usize, part: (usize, usize)) -> Vec<Nearest> {
        let (repeats, workspace) = (self.template_count() > self.roster.len(), &mut Workspace::default());
        let mut collectors: Vec<_> = probes.iter().map(|_| Nearest::new(depth, repeats)).collect();
        Nearest::scan(&mut collectors, &self.sample_shelf, probes, part, workspace);
        Nearest::scan(&mut collectors, &self.other_shelf, probes, part, workspace);
        collectors
    }

    /// Finishes a search of this gallery alone.
    pub fn rank(&self, nearest: Nearest) -> Ranked {
        nearest.finish(self.roster.len(), |number| self.templates_held(number))
    }
}
