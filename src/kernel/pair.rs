//! Compares one pair of templates as they are stored, without slicing them.

use super::{
    Job, Kernel,
    adder::{Two, add_8},
    measure::{Counts, Measure},
    rows::{Rows, leading, padded},
    vector::Vector,
};
use crate::{Geometry, Template, wipe::Wiped};

/// The planes that are added in one go.
const GROUP: usize = 8;

/// A pair's counts at its best shift.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pair {
    pub counts: Counts,
    pub shift: i32,
}

/// A probe, ready to be read at any shift.
///
/// Each row is written out a little more than once round, so a shift is an offset into it. There is
/// a copy for each of the ways that a shift can split a byte.
pub struct TurnedProbe<'a> {
    kernel: Kernel,
    geometry: Geometry,
    probe: Template<'a>,
    /// The code's copies, then the mask's. Empty where there are no shifts.
    words: Wiped<u64>,
    row_words: usize,
    /// The bits between one copy's start and the next one's.
    phase_bits: usize,
}

impl<'a> TurnedProbe<'a> {
    /// The probe must have the geometry's length.
    pub fn new(kernel: Kernel, geometry: Geometry, probe: Template<'a>) -> Self {
        kernel.run(Turn { kernel, geometry, probe })
    }

    /// Compares it with a reference of the same length.
    pub fn compare(&self, reference: Template<'_>, measure: Measure) -> Pair {
        self.kernel.run(Compare { probe: self, reference, measure })
    }
}

/// The bits that a row is carried on by at each end: whole words, which are the quickest to read.
#[inline(always)]
fn reach_bits(geometry: Geometry) -> usize {
    (geometry.shift_count() / 2 * geometry.bits_per_cell()).next_multiple_of(64)
}

struct Turn<'a> {
    kernel: Kernel,
    geometry: Geometry,
    probe: Template<'a>,
}

impl<'a> Job for Turn<'a> {
    type Output = TurnedProbe<'a>;

    #[inline(always)]
    fn run<V: Vector>(self) -> TurnedProbe<'a> {
        let Self { kernel, geometry, probe } = self;
        let (row_bits, cell) = (geometry.row_bits(), geometry.bits_per_cell());
        let (reach, phase_bits) = (reach_bits(geometry), 1 << cell.trailing_zeros().min(3));
        let row_words = (row_bits.next_multiple_of(V::LANES) + 2 * reach) / 64;
        let (copies, copy_words) = (if reach == 0 { 0 } else { 8 / phase_bits }, geometry.rows() * row_words);
        let mut words = Wiped::zeroed(2 * copies * copy_words);
        for (bytes, words) in
            [Some(probe.code), probe.mask].into_iter().zip(words.chunks_mut(copies.max(1) * copy_words))
        {
            let (first, others) = words.split_at_mut(copy_words);
            for (row, words) in first.chunks_mut(row_words).enumerate() {
                Rows { bytes, row_bits }.read(row, -(reach as isize), words);
            }
            for (copy, bits) in others.chunks_mut(copy_words).zip((phase_bits..).step_by(phase_bits)) {
                for ((word, this), next) in copy.iter_mut().zip(&*first).zip(&first[1..]) {
                    *word = (this << bits | next >> (64 - bits)).to_be();
                }
                copy[copy_words - 1] = (first[copy_words - 1] << bits).to_be();
            }
            first.iter_mut().for_each(|word| *word = word.to_be());
        }
        TurnedProbe { kernel, geometry, probe, words, row_words, phase_bits }
    }
}

struct Compare<'a> {
    probe: &'a TurnedProbe<'a>,
    reference: Template<'a>,
    measure: Measure,
}

impl Job for Compare<'_> {
    type Output = Pair;

    #[inline(always)]
    fn run<V: Vector>(self) -> Pair {
        let TurnedProbe { geometry, probe, ref words, row_words, phase_bits, .. } = *self.probe;
        if words.is_empty() {
            return Pair { counts: count_in_place(geometry.bits(), probe, self.reference), shift: 0 };
        }
        let row_bits = geometry.row_bits();
        let row_planes = row_bits.div_ceil(V::LANES);
        let planes = (geometry.rows() * row_planes).next_multiple_of(GROUP);
        let [code, mask] = [Some(self.reference.code), self.reference.mask].map(|bytes| {
            let mut padded = Wiped::<V>::zeroed(planes);
            if let Some(bytes) = bytes.filter(|_| row_bits.is_multiple_of(8)) {
                for (row, planes) in bytes.chunks(row_bits / 8).zip(padded.chunks_mut(row_planes)) {
                    bytemuck::cast_slice_mut(planes)[..row.len()].copy_from_slice(row);
                }
                return padded;
            }
            for (row, planes) in padded.chunks_mut(row_planes).take(geometry.rows()).enumerate() {
                let words = bytemuck::cast_slice_mut(planes);
                Rows { bytes, row_bits }.read_once(row, 0, words);
                words.iter_mut().for_each(|word| *word = word.to_be());
            }
            padded
        });
        // Where each of those planes starts in a copy of the probe. Padding is masked, so can be anywhere.
        let mut offsets = Vec::with_capacity(planes);
        for row in 0..geometry.rows() {
            offsets.extend((0..row_planes).map(|plane| row * row_words * 8 + plane * size_of::<V>()));
        }
        let span = offsets[offsets.len() - 1] + size_of::<V>();
        offsets.resize(planes, 0);

        let (codes, masks) = bytemuck::cast_slice::<_, u8>(words).split_at(words.len() * 4);
        let mut best = Pair::default();
        for shift in geometry.shifts() {
            let bit = reach_bits(geometry).wrapping_add_signed(-shift as isize * geometry.bits_per_cell() as isize);
            let start = (bit % 8 / phase_bits) * geometry.rows() * row_words * 8 + bit / 8;
            let (probe_code, probe_mask) = (&codes[start..start + span], &masks[start..start + span]);
            let (mut differing, mut valid) = (Total::<V>::new(), Total::<V>::new());
            let groups = code.as_chunks::<GROUP>().0.iter().zip(mask.as_chunks::<GROUP>().0);
            for ((code, mask), offsets) in groups.zip(offsets.as_chunks::<GROUP>().0) {
                let (mut both, mut differ) = ([V::splat(0); GROUP], [V::splat(0); GROUP]);
                for plane in 0..GROUP {
                    // SAFETY: `span` is a plane past the largest offset, and both slices are that long.
                    let (probe_code, probe_mask) = unsafe {
                        let (code, mask) = (probe_code.as_ptr(), probe_mask.as_ptr());
                        (
                            code.add(offsets[plane]).cast::<V>().read_unaligned(),
                            mask.add(offsets[plane]).cast::<V>().read_unaligned(),
                        )
                    };
                    both[plane] = mask[plane] & probe_mask;
                    differ[plane] = (code[plane] ^ probe_code) & both[plane];
                }
                differing.add(&differ);
                valid.add(&both);
            }
            let counts = Counts { differing: differing.sum(), valid: valid.sum() };
            if self.measure.is_closer(counts, best.counts) {
                best = Pair { counts, shift };
            }
        }
        best
    }
}

/// With no shifts, nothing needs copying.
#[inline(always)]
fn count_in_place(bits: usize, a: Template<'_>, b: Template<'_>) -> Counts {
    let mut counts = Counts::default();
    for word in 0..bits.div_ceil(64) {
        let read = |bytes: &[u8]| u64::from_be_bytes(padded(bytes, word * 8));
        let both = a.mask.map_or(!0, read) & b.mask.map_or(!0, read) & leading((bits - word * 64).min(64));
        counts.differing += ((read(a.code) ^ read(b.code)) & both).count_ones() as i32;
        counts.valid += both.count_ones() as i32;
    }
    counts
}

/// A running count of set bits.
struct Total<V> {
    digits: [V; 3],
    eights: V,
}

impl<V: Vector> Total<V> {
    #[inline(always)]
    fn new() -> Self {
        Self { digits: [V::splat(0); 3], eights: V::splat(0) }
    }

    #[inline(always)]
    fn add(&mut self, planes: &[V; GROUP]) {
        let carry = add_8(&planes[..], 0, &mut self.digits).add_to(&mut self.digits[2]);
        self.eights = self.eights.add(carry.count_ones());
    }

    #[inline(always)]
    fn sum(self) -> i32 {
        let mut total = self.eights;
        for digit in self.digits.into_iter().rev() {
            total = total.shift_left(1).add(digit.count_ones());
        }
        total.words().iter().sum::<u32>() as i32
    }
}
