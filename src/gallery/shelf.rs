//! Templates packed without gaps, each with its owner.

use std::{ops::Range, sync::Arc};

use once_cell::sync::OnceCell;

use super::{Number, rack::Rack};
use crate::{
    Geometry, Result, Template, TemplateBuf,
    kernel::{Kernel, Layout, Measure, Plan, Scanner},
};

/// Plain templates and masked ones are sliced differently, so there is one of most things for each.
pub const KINDS: [usize; 2] = [0, 1];

/// The most probes that take turns at each part of a block.
const TOGETHER: usize = 16;

/// A template's place on a shelf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(u32);

impl Slot {
    const NONE: Self = Self(u32::MAX);

    fn new(kind: usize, index: usize) -> Self {
        Self((index << 1 | kind) as u32)
    }

    pub fn kind(self) -> usize {
        self.0 as usize & 1
    }

    pub fn index(self) -> usize {
        self.0 as usize >> 1
    }
}

#[derive(Clone)]
pub struct Label<T> {
    pub owner: Number,
    /// The owner's next template.
    next: Slot,
    pub note: T,
}

#[derive(Clone)]
pub struct Shelf<T> {
    racks: [Rack; 2],
    labels: [Arc<Vec<Label<T>>>; 2],
}

/// A probe, compiled for each layout that it meets: one for each kind, folded or not.
pub struct Probe<'a> {
    template: Template<'a>,
    plans: [OnceCell<Plan>; 4],
}

impl<'a> Probe<'a> {
    pub fn new(template: Template<'a>) -> Self {
        Self { template, plans: Default::default() }
    }

    fn plan(&self, layout: Layout) -> &Plan {
        let mut plans = self.plans.iter().map(|plan| plan.get_or_init(|| Plan::new(layout, self.template)));
        plans.find(|plan| plan.layout() == layout).expect("there are only so many shelves")
    }
}

/// One thread's working memory for scans of one geometry.
#[derive(Default)]
pub struct Workspace([Vec<Scanner>; 2]);

impl<T: Clone + Default> Shelf<T> {
    pub fn new(geometry: Geometry) -> Self {
        Self {
            racks: KINDS.map(|kind| Rack::new(Layout::new(Kernel::best(), geometry, kind == 1))),
            labels: Default::default(),
        }
    }

    pub fn geometry(&self) -> Geometry {
        self.racks[0].layout.geometry
    }

    pub fn len(&self) -> usize {
        self.labels.iter().map(|labels| labels.len()).sum()
    }

    pub fn labels(&self, kind: usize) -> &[Label<T>] {
        &self.labels[kind]
    }

    pub fn labels_mut(&mut self, kind: usize) -> &mut Vec<Label<T>> {
        Arc::make_mut(&mut self.labels[kind])
    }

    pub fn label(&self, slot: Slot) -> &Label<T> {
        &self.labels[slot.kind()][slot.index()]
    }

    pub fn label_mut(&mut self, slot: Slot) -> &mut Label<T> {
        &mut self.labels_mut(slot.kind())[slot.index()]
    }

    pub fn slots(&self) -> impl Iterator<Item = (Slot, &Label<T>)> {
        KINDS.into_iter().flat_map(|kind| (0..).map(move |index| Slot::new(kind, index)).zip(self.labels(kind)))
    }

    /// An owner's slots, from its first.
    pub fn chain(&self, first: Slot) -> impl Iterator<Item = Slot> {
        std::iter::successors(Some(first), |&slot| Some(self.label(slot).next).filter(|&next| next != Slot::NONE))
    }

    pub fn read(&self, slot: Slot) -> TemplateBuf {
        self.racks[slot.kind()].read(slot.index())
    }

    /// Adds templates, each owner's together, and returns each owner's first slot.
    pub fn extend(&mut self, templates: &[(Number, Template<'_>)]) -> Result<Vec<Slot>> {
        let (mut firsts, mut writes) = (Vec::new(), [Vec::new(), Vec::new()]);
        for owned in templates.chunk_by(|a, b| a.0 == b.0) {
            let mut previous = None;
            for &(owner, template) in owned {
                let kind = usize::from(template.mask.is_some());
                let slot = Slot::new(kind, self.labels[kind].len());
                self.labels_mut(kind).try_reserve(1)?;
                self.labels_mut(kind).push(Label { owner, next: Slot::NONE, note: T::default() });
                writes[kind].push((slot.index(), Some(template)));
                match previous.replace(slot) {
                    Some(previous) => self.label_mut(previous).next = slot,
                    None => firsts.push(slot),
                }
            }
        }
        KINDS.into_iter().try_for_each(|kind| self.racks[kind].write(&writes[kind]))?;
        Ok(firsts)
    }

    /// Erases whole chains of slots, and fills the gaps from the end. `first` gives an owner's
    /// first slot, and is told where that has moved.
    pub fn remove(&mut self, mut slots: Vec<Slot>, mut first: impl FnMut(Number, Option<Slot>) -> Slot) -> Result<()> {
        slots.sort_unstable();
        for kind in KINDS {
            let gaps: Vec<usize> = slots.iter().filter(|slot| slot.kind() == kind).map(|slot| slot.index()).collect();
            if gaps.is_empty() {
                continue;
            }
            let (end, kept) = (self.labels[kind].len(), self.labels[kind].len() - gaps.len());
            let stranded = (kept..end).filter(|index| gaps.binary_search(index).is_err());
            let moves: Vec<(usize, usize)> = stranded.zip(gaps.iter().copied()).collect();
            for moves in moves.chunks(Kernel::best().lanes()) {
                let templates: Vec<_> = moves.iter().map(|&(from, _)| self.racks[kind].read(from)).collect();
                let writes: Vec<_> = moves.iter().zip(&templates).map(|(&(_, to), t)| (to, Some(t.view()))).collect();
                self.racks[kind].write(&writes)?;
            }
            for (from, to) in moves {
                let (from, to) = (Slot::new(kind, from), Slot::new(kind, to));
                let label = self.label(from).clone();
                let before = self.chain(first(label.owner, None)).take_while(|&slot| slot != from).last();
                match before {
                    Some(before) => self.label_mut(before).next = to,
                    None => _ = first(label.owner, Some(to)),
                }
                *self.label_mut(to) = label;
            }
            self.racks[kind].write(&(kept..end).map(|index| (index, None)).collect::<Vec<_>>())?;
            self.racks[kind].shrink(kept);
            self.labels_mut(kind).truncate(kept);
        }
        Ok(())
    }

    /// A copy for scanning alone, where so few templates can be scanned faster.
    pub fn folded(&self) -> Option<Self> {
        let mut folded = Self { labels: self.labels.clone(), ..Self::new(self.geometry()) };
        for kind in KINDS.into_iter().filter(|&kind| !self.labels[kind].is_empty()) {
            folded.racks[kind] = self.racks[kind].folded(self.labels[kind].len())?;
        }
        Some(folded)
    }

    /// Scans the `part`-th of `parts` equal runs of tiles. All probes share each pass over a tile.
    /// `visit` gets the probe's index, the kind, the tile's indices and the counts.
    pub fn scan(
        &self,
        probes: &[Probe<'_>],
        (part, parts): (usize, usize),
        workspace: &mut Workspace,
        mut visit: impl FnMut(usize, usize, Range<usize>, &mut Scanner),
    ) {
        for (kind, (rack, scanners)) in self.racks.iter().zip(&mut workspace.0).enumerate() {
            let (layout, count) = (rack.layout, self.labels[kind].len());
            let lanes = layout.lanes() * layout.tile_blocks();
            let tiles = count.div_ceil(lanes);
            // With shifts, one probe's counters fill the nearest cache.
            let together = if layout.geometry.shift_count() > 1 { 1 } else { TOGETHER };
            scanners.retain(|scanner| scanner.layout() == layout);
            for tile in tiles * part / parts..tiles * (part + 1) / parts {
                let indices = tile * lanes..count.min((tile + 1) * lanes);
                for (first, group) in (0..).step_by(together).zip(probes.chunks(together)) {
                    let plans: Vec<_> = group.iter().map(|probe| probe.plan(layout)).collect();
                    let next = if first + group.len() == probes.len() { (tile + 1).min(tiles - 1) } else { tile };
                    scanners.resize_with(group.len().max(scanners.len()), || Scanner::new(layout));
                    let scanners = &mut scanners[..group.len()];
                    Scanner::count(scanners, &plans, rack.tile(tile), indices.len(), rack.tile(next));
                    (first..).zip(scanners).for_each(|(probe, scanner)| visit(probe, kind, indices.clone(), scanner));
                }
            }
        }
    }

    /// For each probe and then each measure, the distances to the templates of each kind.
    pub fn distances(
        &self,
        probes: &[Probe<'_>],
        measures: &[Measure],
        workspace: &mut Workspace,
    ) -> Vec<[Vec<f64>; 2]> {
        let blank = || KINDS.map(|kind| vec![0.0; self.labels[kind].len()]);
        let mut distances: Vec<_> = std::iter::repeat_with(blank).take(probes.len() * measures.len()).collect();
        self.scan(probes, (0, 1), workspace, |probe, kind, indices, scanner| {
            for (&measure, distances) in measures.iter().zip(&mut distances[probe * measures.len()..]) {
                scanner.distances(measure, &mut distances[kind][indices.clone()]);
            }
        });
        distances
    }
}
