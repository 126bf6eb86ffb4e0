//! A few templates would leave most lanes idle. A *folded* block fills them with copies, each turned
//! further round, so that every step of a scan counts several shifts.

use bytemuck::{cast_slice, cast_slice_mut};

use super::{
    Job, Layout,
    vector::{Line, Row, Vector, integers, integers_mut},
};

impl Layout {
    /// The layout that scans this many templates in the fewest steps.
    pub fn folded(self, count: usize) -> Self {
        let fitting = self.kernel.lanes() / count.max(1).next_multiple_of(self.words());
        Self { copies: fitting.min(self.geometry.shift_count() / 2).max(1), ..self }
    }

    /// The shifts that each copy is scanned at or, where there are none, the groups abreast.
    #[inline(always)]
    pub(super) fn steps(self) -> usize {
        self.geometry.shift_count().div_ceil(self.copies) * self.abreast()
    }

    /// The columns that a copy is turned by. The last ones overlap, so that none passes the last shift.
    #[inline(always)]
    fn turn(self, copy: usize) -> usize {
        (copy * self.steps()).min(self.geometry.shift_count() - self.steps())
    }

    /// Fills a block of this folded layout from an unfolded one, whose other lanes must be empty.
    pub fn fold(self, unfolded: &[Line], block: &mut [Line]) {
        self.kernel.run(Fold { layout: self, unfolded, block });
    }

    /// From a row of counts for each step, to one for each shift.
    #[inline(always)]
    pub(super) fn unfold<V: Vector>(self, rows: &mut [Row<V>]) {
        let (counted, later) = rows.split_at_mut(self.steps());
        for (shift, row) in (self.steps()..).zip(later) {
            let copy = shift / self.steps();
            integers_mut(row)[..self.lanes()]
                .copy_from_slice(&integers(&counted[shift - self.turn(copy)])[copy * self.lanes()..][..self.lanes()]);
        }
    }
}

struct Fold<'a> {
    layout: Layout,
    unfolded: &'a [Line],
    block: &'a mut [Line],
}

impl Job for Fold<'_> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let (layout, unfolded, block): (_, &[V], &mut [V]) =
            (self.layout, cast_slice(self.unfolded), cast_slice_mut(self.block));
        let (row, body) = (layout.plane(layout.geometry.row_bits()), layout.plane(layout.geometry.bits()));
        for (start, planes) in (0..).step_by(row).zip(block.chunks_mut(row)) {
            planes.fill(V::splat(0));
            for copy in 0..layout.copies {
                // The planes after the last row do not turn.
                let turn =
                    if start < body { layout.plane(layout.turn(copy) * layout.geometry.bits_per_cell()) } else { 0 };
                let (before, after) = unfolded[start..][..planes.len()].split_at(turn % row);
                for (plane, source) in planes.iter_mut().zip(after.iter().chain(before)) {
                    *plane = *plane | source.shift_left((copy * layout.lanes() / V::WORDS) as u32);
                }
            }
        }
    }
}
