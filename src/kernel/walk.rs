//! The inner loop: adds a block's planes, a chunk at a time, with a prefetch running ahead.

use std::ops::Range;

use bytemuck::cast_slice;

use super::{
    Job, Layout,
    adder::{Terms, Two},
    counter::{Counter, SAVED, used_digits},
    moves::Offsets,
    plan::{CHUNK, PAIRS, Plan, Tally},
    vector::{Line, Vector},
};

/// How far the prefetch runs ahead.
const LEAD_BYTES: usize = 48 << 10;
const LINE_BYTES: usize = size_of::<Line>();
/// What each step prefetches, at the least.
const FETCH_BYTES: usize = 8 * LINE_BYTES;

/// The way through one tile.
pub struct Walk {
    layout: Layout,
    digits: usize,
    tile: Range<*const u8>,
    next_tile: *const u8,
    block: *const u8,
    prefetch: Prefetch,
}

#[derive(Clone, Copy)]
enum Prefetch {
    /// Everything, in order: the bytes of the tile that it has passed, and how many more with each step.
    Steady { fetched: usize, pace: usize },
    /// One probe with no shifts reads each plane once at most, so it fetches just those of the next block.
    Echo { next_block: *const u8 },
}

impl Walk {
    pub fn new(layout: Layout, plans: &[&Plan], tile: &[Line], next: &[Line]) -> Self {
        let (tile, next_tile) = (cast_slice::<_, u8>(tile).as_ptr_range(), next.as_ptr().cast());
        let tallies = plans.iter().flat_map(|plan| &plan.tallies);
        let steps: usize = tallies.map(|tally| tally.chunks.len() * tally.steps).sum();
        let pace = (layout.lines() * LINE_BYTES / steps.max(1)).min(CHUNK * LINE_BYTES);
        let prefetch = match (plans.len(), layout.geometry.shift_count()) {
            (1, 1) => Prefetch::Echo { next_block: next_tile },
            _ => Prefetch::Steady { fetched: 0, pace },
        };
        Self { layout, digits: used_digits(layout.geometry.bits()), block: tile.start, tile, next_tile, prefetch }
    }

    /// Moves to one of the tile's blocks.
    #[inline(always)]
    pub fn enter<V: Vector>(&mut self, block: &[Line]) {
        let Range { start, end } = cast_slice::<_, u8>(block).as_ptr_range();
        self.block = start;
        match &mut self.prefetch {
            Prefetch::Steady { fetched, .. } => *fetched = start.addr() - self.tile.start.addr() + LEAD_BYTES,
            Prefetch::Echo { next_block } => {
                *next_block = if end == self.tile.end { self.next_tile } else { end };
                for position in self.layout.zero_count() {
                    V::prefetch(next_block.wrapping_add(self.layout.offset(position)));
                }
            }
        }
    }

    /// Adds the chunks after the first `done` that start within `limit` bytes, to a counter for each step.
    #[inline(always)]
    pub fn advance<V: Vector>(&mut self, tally: &Tally, counters: &mut [Counter<V>], done: &mut usize, limit: usize) {
        let due = tally.chunks[*done..].iter().take_while(|chunk| chunk[0].get()[0] < limit as isize).count();
        let (kernel, chunks) = (self.layout.kernel, *done..*done + due);
        let (walk, counters) = (self, bytemuck::must_cast_slice_mut(counters));
        *done += due;
        match (tally.either, tally.subtracts) {
            _ if due == 0 => {}
            (false, false) => kernel.run(Advance::<false, false> { walk, tally, counters, chunks }),
            (false, true) => kernel.run(Advance::<false, true> { walk, tally, counters, chunks }),
            (true, false) => kernel.run(Advance::<true, false> { walk, tally, counters, chunks }),
            (true, true) => kernel.run(Advance::<true, true> { walk, tally, counters, chunks }),
        }
    }

    /// Prefetches one step's share of what is ahead.
    #[inline(always)]
    fn fetch<V: Vector>(&mut self) {
        let Prefetch::Steady { fetched, pace } = &mut self.prefetch else { return };
        let ahead = match fetched.checked_sub(self.tile.end.addr() - self.tile.start.addr()) {
            Some(into_next) => self.next_tile.wrapping_add(into_next),
            None => self.tile.start.wrapping_add(*fetched),
        };
        for start in (0..*pace).step_by(FETCH_BYTES) {
            for line in (0..FETCH_BYTES).step_by(LINE_BYTES) {
                V::prefetch(ahead.wrapping_add(start + line));
            }
        }
        *fetched += *pace;
    }
}

/// Adds some of a tally's chunks, at every step.
struct Advance<'a, const EITHER: bool, const SUBTRACTS: bool> {
    walk: &'a mut Walk,
    tally: &'a Tally,
    /// A [`Counter`] for each step, in the kernel's vectors.
    counters: &'a mut [u32],
    chunks: Range<usize>,
}

impl<const EITHER: bool, const SUBTRACTS: bool> Job for Advance<'_, EITHER, SUBTRACTS> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { walk, tally, counters, chunks } = self;
        let counters: &mut [Counter<V>] = bytemuck::cast_slice_mut(counters);
        for index in chunks {
            let saved = index % SAVED;
            if tally.moves.is_empty() {
                for (group, counter) in counters.iter_mut().enumerate() {
                    let within = group * size_of::<V>();
                    let (base, offsets) = (walk.block.wrapping_add(within), &tally.chunks[index]);
                    let chunk = Chunk::<EITHER, SUBTRACTS> { base, offsets, echo: None };
                    if let (Prefetch::Echo { next_block }, 0, false) = (walk.prefetch, within % LINE_BYTES, SUBTRACTS) {
                        counter.add_chunk(&Chunk { echo: Some(next_block.wrapping_add(within)), ..chunk }, saved);
                    } else {
                        walk.fetch::<V>();
                        counter.add_chunk(&chunk, saved);
                    }
                }
            } else {
                let (mut offsets, mut moves, mut base) = (tally.chunks[index], &tally.moves[index][..], walk.block);
                let slots = moves.len() / (tally.steps - 1);
                let step_bytes = walk.layout.offset(walk.layout.geometry.bits_per_cell());
                for counter in counters.iter_mut() {
                    walk.fetch::<V>();
                    counter.add_chunk(&Chunk::<EITHER, SUBTRACTS> { base, offsets: &offsets, echo: None }, saved);
                    moves.split_off(..slots).unwrap_or_default().iter().for_each(|planned| planned.apply(&mut offsets));
                    base = base.wrapping_add(step_bytes);
                }
            }
            if saved + 1 == SAVED || index + 1 == tally.chunks.len() {
                for counter in counters.iter_mut() {
                    counter.add_carries(saved + 1, walk.digits);
                }
            }
        }
    }
}

/// One chunk's planes at one step.
struct Chunk<'a, const EITHER: bool, const SUBTRACTS: bool> {
    base: *const u8,
    offsets: &'a [Offsets; PAIRS],
    /// A block in which to prefetch the same planes.
    echo: Option<*const u8>,
}

impl<const EITHER: bool, const SUBTRACTS: bool> Chunk<'_, EITHER, SUBTRACTS> {
    #[inline(always)]
    fn plane<V: Vector>(&self, offset: isize) -> V {
        if let Some(block) = self.echo {
            V::prefetch(block.wrapping_offset(offset));
            if EITHER {
                V::prefetch(block.wrapping_offset(offset).wrapping_add(size_of::<V>()));
            }
        }
        let plane = self.base.wrapping_offset(offset).cast::<V>();
        // SAFETY: the plan's moves keep each offset, plus its step, on a position of the layout, and
        // the block is one of that layout. `EITHER` is set only on a masked position's
        // first plane.
        unsafe { if EITHER { *plane | *plane.add(1) } else { *plane } }
    }
}

impl<V: Vector, const EITHER: bool, const SUBTRACTS: bool> Terms<V> for Chunk<'_, EITHER, SUBTRACTS> {
    #[inline(always)]
    fn two(&self, index: usize) -> V::Two {
        let [first, second] = self.offsets[index].get();
        let (first, second) = (self.plane(first), self.plane(second));
        if SUBTRACTS { V::Two::difference(first, second) } else { V::Two::sum(first, second) }
    }
}
