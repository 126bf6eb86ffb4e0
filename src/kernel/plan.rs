//! Compiles a probe into lists of the planes to add.
//!
//! The probe's bit picks the plane that disagrees with it, and its masked bits pick none. From one
//! shift to the next, a sum changes only where the probe changes along a row. So the first shift is
//! counted in full and the others as changes, unless the probe changes so often that this is slower.

use super::{
    Job,
    block::Layout,
    moves::{Move, Offsets, schedule},
    rows::Rows,
    vector::Vector,
};
use crate::{Template, wipe::Wiped};

/// The planes that are added in one go.
pub const CHUNK: usize = 64;
pub const PAIRS: usize = CHUNK / 2;

/// A probe, ready to scan blocks of one layout.
pub struct Plan {
    pub(super) layout: Layout,
    pub(super) tallies: Vec<Tally>,
    pub(super) formula: Formula,
}

/// How the sums give the differing and valid bits.
#[derive(Clone, Copy)]
pub(super) enum Formula {
    /// They are the two sums.
    Masked,
    /// The sums are a template's ones under the probe's zeros, and under its ones.
    Plain { ones: i32, valid: i32 },
    /// The probe has no mask either, so the shorter of those sums will do.
    Whole(Whole),
}

/// Gives the differing bits from one total: a template's zeros, plus twice its sum.
#[derive(Clone, Copy)]
pub(super) struct Whole {
    pub bits: i32,
    pub ones: i32,
    pub under_ones: bool,
}

impl Whole {
    #[inline(always)]
    pub fn differing(self, total: i32) -> i32 {
        let surplus = total.wrapping_sub(self.bits);
        if self.under_ones { self.ones.wrapping_sub(surplus) } else { self.ones.wrapping_add(surplus) }
    }

    /// The total that gives this many differing bits.
    #[inline(always)]
    pub fn total(self, differing: i32) -> i32 {
        self.bits + if self.under_ones { self.ones - differing } else { differing - self.ones }
    }
}

/// A list of planes to add at each of several steps. A step moves every plane on by one column or,
/// where there are no shifts, to the next group abreast.
///
/// A sum is one tally for every shift, or one for the first and one for the change to each later one.
pub(super) struct Tally {
    /// The sum that it is part of.
    pub sum: usize,
    pub steps: usize,
    /// Whether each plane stands for itself or its neighbour: a valid zero or a valid one.
    pub either: bool,
    /// Whether it counts changes, by subtracting the second plane of each pair.
    pub subtracts: bool,
    /// The planes at the first step, in rising order of position, more or less.
    pub chunks: Wiped<[Offsets; PAIRS]>,
    /// For each chunk, the moves before each step but the first. Every step gets as many, so that
    /// the loop over them is predictable.
    pub moves: Vec<Wiped<Move>>,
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
        layout.kernel.run(Compile { layout, probe })
    }

    pub fn layout(&self) -> Layout {
        self.layout
    }
}

/// It uses no vectors, but gains from a kernel's instructions for counting bits.
struct Compile<'a> {
    layout: Layout,
    probe: Template<'a>,
}

impl Job for Compile<'_> {
    type Output = Plan;

    #[inline(always)]
    fn run<V: Vector>(self) -> Plan {
        let Self { layout, probe } = self;
        let geometry = layout.geometry;
        let first_shift = *geometry.shifts().start() as isize;
        let first = Turned::new(layout, probe, first_shift);
        let second = (first_shift < 0).then(|| Turned::new(layout, probe, first_shift + 1));
        let (bits, ones, zeros) = (geometry.bits() as i32, count(&first.ones) as i32, count(&first.zeros) as i32);
        let (formula, picks): (_, &[_]) = match () {
            () if layout.masked => (Formula::Masked, &[Pick::Disagreeing, Pick::Valid]),
            () if ones + zeros < bits => {
                (Formula::Plain { ones, valid: ones + zeros }, &[Pick::UnderZeros, Pick::UnderOnes])
            }
            () if ones < zeros => (Formula::Whole(Whole { bits, ones, under_ones: true }), &[Pick::UnderOnes]),
            () => (Formula::Whole(Whole { bits, ones, under_ones: false }), &[Pick::UnderZeros]),
        };
        let mut tallies = Vec::new();
        for (sum, &pick) in picks.iter().enumerate() {
            tallies.extend(tally(layout, sum, pick, &first, second.as_ref()).into_iter().flatten());
        }
        Plan { layout, tallies, formula }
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

#[inline(always)]
pub(super) fn count(words: &[u64]) -> usize {
    words.iter().map(|word| word.count_ones() as usize).sum()
}

fn without(these: &[[u64; 2]], those: &[[u64; 2]]) -> Wiped<[u64; 2]> {
    these.iter().zip(those).map(|(a, b)| [a[0] & !b[0], a[1] & !b[1]]).collect::<Vec<_>>().into()
}

/// The tallies of one sum.
#[inline(always)]
fn tally(layout: Layout, sum: usize, pick: Pick, first: &Turned, second: Option<&Turned>) -> [Option<Tally>; 2] {
    let (picked, mut steps, either) = (first.picked(pick), layout.steps(), pick == Pick::Valid);
    let mut changes = None;
    if let Some(next) = second.map(|second| second.picked(pick)) {
        let (gained, lost) = (without(&next, &picked), without(&picked, &next));
        if 2 * count(gained.as_flattened()) < count(picked.as_flattened()) {
            (changes, steps) = (Some(Tally::new(layout, sum, steps - 1, either, &[&gained, &lost])), 1);
        }
    }
    [Some(Tally::new(layout, sum, steps, either, &[&picked])), changes]
}

impl Tally {
    /// Takes one list to add, or one to add and one as long to subtract.
    #[inline(always)]
    fn new(layout: Layout, sum: usize, steps: usize, either: bool, lists: &[&[[u64; 2]]]) -> Self {
        let (length, share) = (count(lists[0].as_flattened()), CHUNK / lists.len());
        let mut chunks = Wiped::<[Offsets; PAIRS]>::zeroed(length.div_ceil(share));
        let part_length = chunks.len() * share + 8;
        let mut offsets = Wiped::zeroed(part_length * lists.len());
        for (list, offsets) in lists.iter().zip(offsets.chunks_mut(part_length)) {
            list_offsets(layout, list, offsets);
            // A difference is padded with the first position on both sides, and a sum with the zero position.
            offsets[length..].fill(layout.offset(if lists.len() == 2 { 0 } else { layout.geometry.bits() }) as i32);
        }
        let (firsts, seconds) = offsets.split_at(part_length);
        let pairs = chunks.as_flattened_mut().iter_mut();
        if lists.len() == 2 {
            pairs.zip(firsts.iter().zip(seconds)).for_each(|(pair, (&plus, &minus))| *pair = Offsets::new(plus, minus));
        } else {
            pairs.zip(firsts.as_chunks().0).for_each(|(pair, &[first, second])| *pair = Offsets::new(first, second));
        }
        let moves = if steps > layout.abreast() { schedule(layout, steps, lists, length) } else { Vec::new() };
        Self { sum, steps, either, subtracts: lists.len() == 2, chunks, moves }
    }
}

/// For each byte, where its ones are: as places from the most significant bit, and as masks.
static ONES: [[[i32; 8]; 2]; 256] = {
    let (mut ones, mut index) = ([[[0; 8]; 2]; 256], 0_usize);
    while index < 256 * 8 {
        let (byte, place) = (index / 8, index % 8);
        if byte & 0x80 >> place != 0 {
            let rank = (byte >> (8 - place)).count_ones() as usize;
            (ones[byte][0][rank], ones[byte][1][rank]) = (place as i32, 0x80 >> place);
        }
        index += 1;
    }
    ones
};

/// Writes the offset of each picked plane, in order, and up to eight more that mean nothing.
#[inline(always)]
fn list_offsets(layout: Layout, list: &[[u64; 2]], offsets: &mut [i32]) {
    let (row_bits, position_bytes, mut end) = (layout.geometry.row_bits(), layout.offset(1) as i32, 0);
    for (row, words) in list.chunks(row_bits.div_ceil(64)).enumerate() {
        let mut start = layout.offset(row * row_bits) as i32;
        for &[first, second] in words {
            for shift in (0..64).step_by(8).rev() {
                let (picked, second) = (((first | second) >> shift) as u8, (second >> shift) as i32);
                let ([places, masks], mut eight) = (&ONES[usize::from(picked)], [0; 8]);
                for rank in 0..8 {
                    let plane = if second & masks[rank] == 0 { 0 } else { layout.plane_bytes() as i32 };
                    eight[rank] = start + places[rank] * position_bytes + plane;
                }
                offsets[end..end + 8].copy_from_slice(&eight);
                (start, end) = (start + 8 * position_bytes, end + picked.count_ones() as usize);
            }
        }
    }
}
