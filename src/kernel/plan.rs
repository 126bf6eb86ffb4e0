//! Compiles a probe into lists of the planes to add.
//!
//! The probe's bit picks the plane that disagrees with it, and its masked bits pick none. From one
//! shift to the next, a sum changes only where the probe changes along a row. So the first shift is
//! counted in full and the others as changes, unless the probe changes so often that this is slower.

use bytemuck::Zeroable;

use super::{rows::Rows, tile::Layout, vector::Plane};
use crate::{Template, wipe::Wiped};

/// The planes that are added in one go.
pub const CHUNK: usize = 64;
const PLANE_BYTES: usize = size_of::<Plane>();

/// A probe, ready to scan tiles of one layout.
pub struct Plan {
    pub(super) layout: Layout,
    pub(super) sums: Vec<Sum>,
    pub(super) formula: Formula,
}

/// How the sums give the differing and valid bits.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    /// They are the two sums.
    Masked,
    /// The sums are a template's ones under the probe's zeros, and under its ones.
    Plain { ones: i32, valid: i32 },
    /// The probe has no mask either, so one of those sums and the template's weight give the other.
    Whole { ones: i32, under_ones: bool },
}

/// One count at every shift.
pub(super) struct Sum {
    /// Counts the first shift, or all of them.
    pub full: Tally,
    /// Counts the change to each later shift, where `full` has only the first.
    pub changes: Option<Tally>,
}

/// A list of planes to add at each of several steps. A step moves every plane on by one column or,
/// where there are no shifts, by one block.
pub(super) struct Tally {
    pub steps: usize,
    /// Whether each plane stands for itself or its neighbour: a valid zero or a valid one.
    pub either: bool,
    /// Whether the second half of each chunk is subtracted.
    pub subtracts: bool,
    /// Byte offsets at the first step, in rising order of position, more or less.
    pub chunks: Wiped<[i32; CHUNK]>,
    /// For each chunk, the moves before each step but the first. Every step gets as many, so that
    /// the loop over them is predictable.
    pub moves: Vec<Wiped<Move>>,
}

/// Sends one of a chunk's planes elsewhere: back to the start of its row, when it reaches the end.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Move {
    pub entry: u32,
    pub by: i32,
}

/// The probe's bits, turned to one shift. Each row is padded to whole words.
struct Turned {
    ones: Wiped<u64>,
    zeros: Wiped<u64>,
}

/// Which planes a sum takes.
#[derive(Clone, Copy, PartialEq)]
enum Pick {
    Disagreeing,
    Valid,
    UnderOnes,
    UnderZeros,
}

impl Plan {
    /// The probe must have the layout's length.
    pub fn new(layout: Layout, probe: Template<'_>) -> Self {
        let geometry = layout.geometry;
        let first_shift = *geometry.shifts().start() as isize;
        let first = Turned::new(layout, probe, first_shift);
        let second = (first_shift < 0).then(|| Turned::new(layout, probe, first_shift + 1));
        let (ones, zeros) = (count(&first.ones) as i32, count(&first.zeros) as i32);
        let (formula, picks): (_, &[_]) = match () {
            () if layout.masked => (Formula::Masked, &[Pick::Disagreeing, Pick::Valid]),
            () if ones + zeros < geometry.bits() as i32 => {
                (Formula::Plain { ones, valid: ones + zeros }, &[Pick::UnderZeros, Pick::UnderOnes])
            }
            () if ones < zeros => (Formula::Whole { ones, under_ones: true }, &[Pick::UnderOnes]),
            () => (Formula::Whole { ones, under_ones: false }, &[Pick::UnderZeros]),
        };
        let sums = picks.iter().map(|&pick| Sum::new(layout, pick, &first, second.as_ref())).collect();
        Self { layout, sums, formula }
    }
}

impl Turned {
    fn new(layout: Layout, probe: Template<'_>, shift: isize) -> Self {
        let (row_bits, start) = (layout.geometry.row_bits(), -shift * layout.geometry.bits_per_cell() as isize);
        let words = row_bits.div_ceil(64);
        let [mut ones, mut zeros] = [Some(probe.code), probe.mask].map(|bytes| {
            let mut turned = Wiped::zeroed(words * layout.geometry.rows());
            for (row, words) in turned.chunks_mut(words).enumerate() {
                Rows { bytes, row_bits }.read_once(row, start, words);
            }
            turned
        });
        for (code, mask) in ones.iter_mut().zip(zeros.iter_mut()) {
            (*code, *mask) = (*code & *mask, !*code & *mask);
        }
        Self { ones, zeros }
    }

    /// For each word, the positions whose first plane is taken, and those whose second is.
    fn picked(&self, pick: Pick) -> Wiped<[u64; 2]> {
        let words = self.ones.iter().zip(self.zeros.iter()).map(|(&ones, &zeros)| match pick {
            Pick::Disagreeing => [ones, zeros],
            Pick::Valid => [ones | zeros, 0],
            Pick::UnderOnes => [ones, 0],
            Pick::UnderZeros => [zeros, 0],
        });
        words.collect::<Vec<_>>().into()
    }
}

fn count(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

fn without(these: &[[u64; 2]], those: &[[u64; 2]]) -> Wiped<[u64; 2]> {
    these.iter().zip(those).map(|(a, b)| [a[0] & !b[0], a[1] & !b[1]]).collect::<Vec<_>>().into()
}

impl Sum {
    fn new(layout: Layout, pick: Pick, first: &Turned, second: Option<&Turned>) -> Self {
        let (picked, shifts, either) = (first.picked(pick), layout.geometry.shift_count(), pick == Pick::Valid);
        if let Some(next) = second.map(|second| second.picked(pick)) {
            let (gained, lost) = (without(&next, &picked), without(&picked, &next));
            if 2 * count(gained.as_flattened()) < count(picked.as_flattened()) {
                let changes = Some(Tally::new(layout, shifts - 1, either, &[&gained, &lost]));
                return Self { full: Tally::new(layout, 1, either, &[&picked]), changes };
            }
        }
        Self { full: Tally::new(layout, shifts.max(layout.blocks), either, &[&picked]), changes: None }
    }
}

impl Tally {
    /// Takes one list to add, or one to add and one as long to subtract.
    fn new(layout: Layout, steps: usize, either: bool, lists: &[&[[u64; 2]]]) -> Self {
        let (geometry, share) = (layout.geometry, CHUNK / lists.len());
        let (row_bits, cell) = (geometry.row_bits(), geometry.bits_per_cell());
        let position_bytes = layout.plane(1, 0) * PLANE_BYTES;
        let length = count(lists[0].as_flattened());
        let mut chunks = Wiped::<[i32; CHUNK]>::zeroed(length.div_ceil(share));
        // The last step is this many bits along the row from the first.
        let travel = if layout.blocks == 1 { (steps - 1) * cell } else { 0 };
        // For each entry, the step at which it leaves its row; 0 for never.
        let mut exits = Wiped::<[u16; CHUNK]>::zeroed(if travel > 0 { chunks.len() } else { 0 });
        for (part, list) in lists.iter().enumerate() {
            let mut taken = 0;
            let (shift, offsets, exits) = (share.ilog2(), chunks.as_flattened_mut(), exits.as_flattened_mut());
            for (row, words) in list.chunks(row_bits.div_ceil(64)).enumerate() {
                for (word, &[first, second]) in words.iter().enumerate() {
                    let (mut left, second) = ((first | second).reverse_bits(), second.reverse_bits());
                    while left != 0 {
                        let bit = left.trailing_zeros() as usize;
                        let along = word * 64 + bit;
                        let entry = (taken >> shift) * CHUNK + part * share + (taken & (share - 1));
                        let plane_offset = (second >> bit & 1) as usize * PLANE_BYTES;
                        offsets[entry] = ((row * row_bits + along) * position_bytes + plane_offset) as i32;
                        if along + travel >= row_bits {
                            exits[entry] = ((row_bits - along) as u32).div_ceil(cell as u32) as u16;
                        }
                        taken += 1;
                        left &= left - 1;
                    }
                }
            }
        }
        let is_padding = |chunk: usize, entry: usize| chunk * share + entry % share >= length;
        if let Some(last) = chunks.len().checked_sub(1) {
            for entry in (0..CHUNK).filter(|&entry| is_padding(last, entry)) {
                chunks[last][entry] = (geometry.bits() * position_bytes) as i32;
            }
        }
        let (row_back, step_back) = (-((row_bits * position_bytes) as i32), -((cell * position_bytes) as i32));
        let moves = exits.iter().enumerate().map(|(chunk, exits)| {
            schedule(steps, |plan_move| {
                for (entry, &exit) in exits.iter().enumerate().filter(|&(_, &exit)| exit > 0) {
                    plan_move(exit.into(), Move { entry: entry as u32, by: row_back });
                }
                // Padding stays on the zero position.
                for entry in (0..CHUNK).filter(|&entry| chunk + 1 == chunks.len() && is_padding(chunk, entry)) {
                    (1..steps).for_each(|step| plan_move(step, Move { entry: entry as u32, by: step_back }));
                }
            })
        });
        Self { steps, either, subtracts: lists.len() == 2, moves: moves.collect(), chunks }
    }
}

/// Lays out the moves that `list` reports, with as many slots for each step but the first.
fn schedule(steps: usize, list: impl Fn(&mut dyn FnMut(usize, Move))) -> Wiped<Move> {
    let mut taken = Wiped::<u8>::zeroed(steps);
    list(&mut |step, _| taken[step] += 1);
    let slots = usize::from(taken.iter().copied().max().unwrap_or(0));
    let mut moves = Wiped::zeroed(slots * (steps - 1));
    list(&mut |step, planned| {
        taken[step] -= 1;
        moves[(step - 1) * slots + usize::from(taken[step])] = planned;
    });
    moves
}
