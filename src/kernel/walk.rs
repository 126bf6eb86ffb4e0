//! The inner loop: adds a tile's planes, a chunk at a time, with a prefetch running ahead.

use super::{
    adder::{Terms, Two},
    counter::{Counter, SAVED, used_digits},
    plan::{CHUNK, Plan, Sum, Tally},
    vector::{Plane, Vector},
};

/// How far the prefetch runs ahead.
const LEAD_BYTES: usize = 128 << 10;
const LINE_BYTES: usize = 64;

/// A tally under way.
pub struct Running<'a> {
    pub tally: &'a Tally,
    pub counters: &'a mut [Counter],
    pub done: usize,
}

/// The way through one tile.
pub struct Walk {
    tile: *const u8,
    next: *const u8,
    bytes: usize,
    step_bytes: usize,
    interleaved: bool,
    digits: usize,
    /// How far the prefetch has come, and how far it goes with each step.
    fetched: usize,
    fetch_bytes: usize,
}

impl Walk {
    pub fn new(plan: &Plan, tile: &[Plane], next: &[Plane]) -> Self {
        let (layout, bytes) = (plan.layout, size_of_val(tile));
        let interleaved = layout.blocks > 1;
        let step = if interleaved { layout.plane(0, 1) } else { layout.plane(layout.geometry.bits_per_cell(), 0) };
        let steps: usize = plan.sums.iter().flat_map(Sum::tallies).map(|tally| tally.chunks.len() * tally.steps).sum();
        Self {
            tile: tile.as_ptr().cast(),
            next: next.as_ptr().cast(),
            bytes,
            step_bytes: step * size_of::<Plane>(),
            interleaved,
            digits: used_digits(layout.geometry.bits()),
            fetched: LEAD_BYTES.min(bytes),
            fetch_bytes: (bytes / steps.max(1)).min(CHUNK * LINE_BYTES),
        }
    }

    /// Adds the tally's chunks that start before the byte `end`.
    #[inline(always)]
    pub fn advance<V: Vector, const EITHER: bool, const SUBTRACTS: bool>(
        &mut self,
        running: &mut Running<'_>,
        end: usize,
    ) {
        let Running { tally, counters, done } = running;
        while let Some(&(mut offsets)) = tally.chunks.get(*done).filter(|offsets| (offsets[0] as usize) < end) {
            let moves = tally.moves.get(*done).map_or(&[][..], |moves| moves);
            let mut moves = moves.chunks_exact((moves.len() / (tally.steps - 1).max(1)).max(1));
            let (coming_tile, coming) = match tally.chunks.get(*done + 1) {
                Some(coming) => (self.tile, coming),
                None => (self.next, &tally.chunks[0]),
            };
            let (saved, steps) = (*done % SAVED, counters.len());
            let mut coming = coming.chunks(CHUNK.div_ceil(steps));
            for (step, counter) in counters.iter_mut().enumerate() {
                if self.interleaved {
                    self.prefetch_runs::<V>(coming_tile, coming.next().unwrap_or_default(), steps);
                } else {
                    self.prefetch_ahead::<V>();
                }
                let base = self.tile.wrapping_add(step * self.step_bytes);
                counter.add_chunk::<V>(&Chunk::<EITHER, SUBTRACTS> { base, offsets: &offsets }, saved);
                for planned in moves.next().unwrap_or_default() {
                    let offset = &mut offsets[planned.entry as usize % CHUNK];
                    *offset = offset.wrapping_add(planned.by);
                }
            }
            *done += 1;
            if saved + 1 == SAVED || *done == tally.chunks.len() {
                for counter in counters.iter_mut() {
                    counter.add_carries::<V>(saved + 1, self.digits);
                }
            }
        }
    }

    /// Shifts use nearly all of a tile, so it is fetched in order, at an even pace.
    #[inline(always)]
    fn prefetch_ahead<V: Vector>(&mut self) {
        let start = match self.fetched.checked_sub(self.bytes) {
            Some(into_next) => self.next.wrapping_add(into_next),
            None => self.tile.wrapping_add(self.fetched),
        };
        for line in 0..self.fetch_bytes.div_ceil(LINE_BYTES) {
            V::prefetch(start.wrapping_add(line * LINE_BYTES));
        }
        self.fetched += self.fetch_bytes;
    }

    /// With no shifts, only the runs that the next chunk names are fetched.
    #[inline(always)]
    fn prefetch_runs<V: Vector>(&self, tile: *const u8, offsets: &[i32], steps: usize) {
        for &offset in offsets {
            for line in 0..(steps * self.step_bytes).div_ceil(LINE_BYTES) {
                V::prefetch(tile.wrapping_add(offset as usize + line * LINE_BYTES));
            }
        }
    }
}

/// One chunk's planes at one step.
struct Chunk<'a, const EITHER: bool, const SUBTRACTS: bool> {
    base: *const u8,
    offsets: &'a [i32; CHUNK],
}

impl<const EITHER: bool, const SUBTRACTS: bool> Chunk<'_, EITHER, SUBTRACTS> {
    #[inline(always)]
    fn plane<V: Vector>(&self, entry: usize) -> V {
        let plane = self.base.wrapping_offset(self.offsets[entry] as isize).cast::<Plane>();
        // SAFETY: the plan's moves keep each offset, plus its step, on a position of the layout, and
        // `count` checked the tile against that layout. `EITHER` is set only on a masked position's
        // first plane.
        unsafe { if EITHER { V::load(&*plane) | V::load(&*plane.add(1)) } else { V::load(&*plane) } }
    }
}

impl<V: Vector, const EITHER: bool, const SUBTRACTS: bool> Terms<V> for Chunk<'_, EITHER, SUBTRACTS> {
    #[inline(always)]
    fn two(&self, index: usize) -> Two<V> {
        let (first, second) = (self.plane(index), self.plane(index + CHUNK / 2));
        if SUBTRACTS { Two::difference(first, second) } else { Two::sum(first, second) }
    }
}
