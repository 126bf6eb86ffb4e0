//! Runs plans over a tile.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{
    Job, Layout,
    counter::{Counter, Totals, used_digits},
    plan::{Formula, PAIRS, Plan, Whole},
    vector::{Line, Row, Vector, integers_mut},
    walk::Walk,
};

/// The part of a block that every tally takes its turn at, while it is in the nearest cache.
const BAND_BYTES: usize = 24 << 10;

/// The working memory of one probe's scans, and the counts from the last one.
pub struct Scanner {
    pub(super) layout: Layout,
    pub(super) lanes: usize,
    /// A [`Counter`] for each step of each tally, and the chunks that each tally has done.
    counters: Vec<Line>,
    done: [usize; 4],
    /// With no masks and no shifts, a search can sift the digits of the totals as they are. This is
    /// set while the counts are only there.
    pub(super) unread: Option<Whole>,
    digits: Vec<Line>,
    /// A [`Row`] for each shift or, where there are no shifts, for each group.
    pub(super) differing: Vec<Line>,
    pub(super) valid: Vec<Line>,
    /// Rows of the differing and valid bits at each lane's best shift.
    pub(super) best: Vec<Line>,
    pub(super) passed: Vec<(usize, f64)>,
}

impl Scanner {
    pub fn new(layout: Layout) -> Self {
        let (counters, done, digits, differing, valid, best, passed) = Default::default();
        Self { layout, lanes: 0, counters, done, unread: None, digits, differing, valid, best, passed }
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// Compares each probe, in a scanner of its own, with a tile of `lanes` templates at every shift.
    /// `next` is the tile that will be scanned next, and is only prefetched.
    pub fn count(scanners: &mut [Self], plans: &[&Plan], tile: &[Line], lanes: usize, next: &[Line]) {
        let layout = scanners[0].layout;
        let blocks = lanes.div_ceil(layout.lanes());
        assert!(scanners.len() == plans.len() && blocks <= layout.tile_blocks());
        for (scanner, plan) in scanners.iter_mut().zip(plans) {
            // The plan's offsets are followed unchecked.
            assert!(scanner.layout == layout && plan.layout == layout);
            scanner.lanes = lanes;
            scanner.unread = match plan.formula {
                Formula::Whole(whole) if layout.geometry.shift_count() == 1 => Some(whole),
                _ => None,
            };
        }
        layout.kernel.run(Count { scanners, plans, tile: &tile[..blocks * layout.lines()], next });
    }

    /// The totals of each unread group.
    #[inline(always)]
    pub(super) fn unread_totals<'a, V: Vector>(&'a self) -> impl Fn(usize) -> Totals<'a, V> + Copy {
        let (digits, used) = (cast_slice(&self.digits), used_digits(self.layout.geometry.bits()));
        move |group| Totals(&digits[group * used..][..used])
    }

    /// Turns those into differing and valid bits.
    #[inline(always)]
    pub(super) fn read_unread<V: Vector>(&mut self) {
        let Some(whole) = self.unread.take() else { return };
        let (groups, used) = (self.lanes.div_ceil(V::LANES), used_digits(whole.bits as usize));
        let rows = grown::<Row<V>>(&mut self.differing, groups).iter_mut().zip(grown(&mut self.valid, groups));
        for ((differing, valid), digits) in rows.zip(cast_slice(&self.digits).chunks(used)) {
            Totals(digits).read(true, (&[V::splat(0); 32], 0), differing);
            apply(Formula::Whole(whole), differing, valid);
        }
    }

    #[inline(always)]
    fn start<V: Vector>(&mut self, plan: &Plan, block: &[V]) {
        self.done = [0; 4];
        let counters = grown::<Counter<V>>(&mut self.counters, plan.tallies.iter().map(|tally| tally.steps).sum());
        for (index, counter) in counters.iter_mut().enumerate() {
            let from_zeros = matches!(plan.formula, Formula::Whole(_)) && index < plan.tallies[0].steps;
            let digits = counter.clear(used_digits(self.layout.geometry.bits()));
            for (digit, position) in digits.iter_mut().zip(self.layout.zero_count()).filter(|_| from_zeros) {
                *digit = block[self.layout.plane(position) + index % self.layout.abreast()];
            }
        }
    }

    #[inline(always)]
    fn advance<V: Vector>(&mut self, plan: &Plan, walk: &mut Walk, limit: usize) {
        let mut counters = cast_slice_mut::<_, Counter<V>>(&mut self.counters);
        for (tally, done) in plan.tallies.iter().zip(&mut self.done) {
            walk.advance(tally, counters.split_off_mut(..tally.steps).unwrap_or_default(), done, limit);
        }
    }

    /// Takes the counts of one of the tile's blocks out of the counters.
    #[inline(always)]
    fn finish<V: Vector>(&mut self, plan: &Plan, block: usize, blocks: usize) {
        let used = used_digits(self.layout.geometry.bits());
        let rows = self.layout.geometry.shift_count() * self.layout.abreast();
        let mut counters = cast_slice::<_, Counter<V>>(&self.counters);
        if self.unread.is_some() {
            let digits = &mut grown::<V>(&mut self.digits, blocks * rows * used)[block * rows * used..];
            for (group, counter) in counters[..rows].iter().enumerate() {
                digits[group * used..][..used].copy_from_slice(counter.totals(used).0);
            }
            return;
        }
        let sums = [&mut self.differing, &mut self.valid]
            .map(|lines| &mut grown::<Row<V>>(lines, blocks * rows)[block * rows..][..rows]);
        let (halves, zeros) = (matches!(plan.formula, Formula::Whole(_)), [V::splat(0); 32]);
        for tally in &plan.tallies {
            // Each difference was counted one too high.
            let excess = ((tally.chunks.len() * PAIRS) as i32) << u32::from(halves);
            for (step, counter) in counters.split_off(..tally.steps).unwrap_or_default().iter().enumerate() {
                let (earlier, rest) = sums[tally.sum].split_at_mut(step + usize::from(tally.subtracts));
                let base = if tally.subtracts { (&earlier[step], excess) } else { (&zeros, 0) };
                counter.totals(used).read(halves, base, &mut rest[0]);
            }
        }
        let [differing, valid] = sums;
        for (differing, valid) in differing.iter_mut().zip(valid.iter_mut()).take(self.layout.steps()) {
            apply(plan.formula, differing, valid);
        }
        self.layout.unfold(differing);
        self.layout.unfold(valid);
    }
}

/// Turns two sums into differing and valid bits.
#[inline(always)]
fn apply<V: Vector>(formula: Formula, first: &mut Row<V>, second: &mut Row<V>) {
    let sums = integers_mut(first).iter_mut().zip(integers_mut(second));
    match formula {
        Formula::Masked => {}
        Formula::Plain { ones, valid } => {
            for (first, second) in sums {
                (*first, *second) = (ones.wrapping_add(*first).wrapping_sub(*second), valid);
            }
        }
        Formula::Whole(whole) => {
            for (first, second) in sums {
                (*first, *second) = (whole.differing(*first), whole.bits);
            }
        }
    }
}

/// Makes room for `count` items.
#[inline(always)]
pub(super) fn grown<T: bytemuck::Pod>(lines: &mut Vec<Line>, count: usize) -> &mut [T] {
    let length = (count * size_of::<T>()).div_ceil(size_of::<Line>());
    if lines.len() < length {
        *lines = bytemuck::zeroed_vec(length);
    }
    cast_slice_mut(&mut lines[..length])
}

struct Count<'a> {
    scanners: &'a mut [Scanner],
    plans: &'a [&'a Plan],
    tile: &'a [Line],
    next: &'a [Line],
}

impl Job for Count<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { scanners, plans, tile, next } = self;
        let layout = scanners[0].layout;
        let (mut walk, blocks) = (Walk::new(layout, plans, tile, next), tile.len() / layout.lines());
        let bytes = layout.offset(layout.geometry.bits());
        let bands = (bytes / BAND_BYTES).max(1);
        for (index, block) in tile.chunks_exact(layout.lines()).enumerate() {
            walk.enter::<V>(block);
            for band in 1..=bands {
                for (scanner, plan) in scanners.iter_mut().zip(plans) {
                    if band == 1 {
                        scanner.start::<V>(plan, cast_slice(block));
                    }
                    scanner.advance::<V>(plan, &mut walk, if band == bands { bytes } else { band * BAND_BYTES });
                    if band == bands {
                        scanner.finish::<V>(plan, index, blocks);
                    }
                }
            }
        }
    }
}
