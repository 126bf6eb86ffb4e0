//! Templates and their shape.

use std::{fmt, ops::RangeInclusive};

use serde::Serialize;

use crate::{Result, fail, wipe::Wiped};

/// The shape that all templates of one database share.
///
/// Bit `(row * columns + column) * bits_per_cell + b` is counted from the most significant bit of
/// the first byte. A shift turns every row along its columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Geometry {
    rows: u32,
    columns: u32,
    bits_per_cell: u32,
    max_shift: u32,
}

impl Geometry {
    /// open-iris's shape, with its 15 shifts each way.
    pub const OPEN_IRIS: Self = Self { rows: 16, columns: 256, bits_per_cell: 4, max_shift: 15 };
    /// The most bits in a template.
    pub const MAX_BITS: usize = 1 << 20;
    /// The most bits times shifts, which is the work in comparing one pair.
    pub const MAX_WORK: usize = 1 << 25;

    /// Checks a shape against the limits.
    pub fn new(rows: u32, columns: u32, bits_per_cell: u32, max_shift: u32) -> Result<Self> {
        let geometry = Self { rows, columns, bits_per_cell, max_shift };
        let bits = u128::from(rows) * u128::from(columns) * u128::from(bits_per_cell);
        if !(1..=Self::MAX_BITS as u128).contains(&bits) {
            fail!(BadGeometry, "geometry {geometry} has {bits} bits; a template needs 1 to {}", Self::MAX_BITS);
        }
        if max_shift >= columns {
            fail!(BadGeometry, "max_shift {max_shift} must be less than the {columns} columns of the geometry");
        }
        if bits * geometry.shift_count() as u128 > Self::MAX_WORK as u128 {
            fail!(BadGeometry, "geometry {geometry} with max_shift {max_shift}: bits times shifts is past 2^25");
        }
        Ok(geometry)
    }

    /// Rows, columns, bits a cell and the largest shift, as [`Geometry::new`] takes them.
    pub fn to_array(self) -> [u32; 4] {
        [self.rows, self.columns, self.bits_per_cell, self.max_shift]
    }

    /// The number of rows.
    pub fn rows(self) -> usize {
        self.rows as usize
    }

    /// The number of columns.
    pub fn columns(self) -> usize {
        self.columns as usize
    }

    /// The bits in one column of one row.
    pub fn bits_per_cell(self) -> usize {
        self.bits_per_cell as usize
    }

    /// The largest turn that a comparison tries, each way.
    pub fn max_shift(self) -> usize {
        self.max_shift as usize
    }

    /// The bits in a row.
    pub fn row_bits(self) -> usize {
        self.columns() * self.bits_per_cell()
    }

    /// The bits in a code.
    pub fn bits(self) -> usize {
        self.rows() * self.row_bits()
    }

    /// The bytes in a code, and in a mask.
    pub fn bytes(self) -> usize {
        self.bits().div_ceil(8)
    }

    /// The shifts that a comparison tries. Those past half a turn would only repeat others.
    pub fn shifts(self) -> RangeInclusive<i32> {
        let reach = self.max_shift.min(self.columns / 2) as i32;
        -reach..=reach
    }

    /// How many shifts a comparison tries.
    pub fn shift_count(self) -> usize {
        2 * *self.shifts().end() as usize + 1
    }

    /// Checks that a template has this shape's length.
    pub fn check(self, template: Template<'_>) -> Result<()> {
        self.check_length(template.code.len())?;
        template.mask.map_or(Ok(()), |mask| self.check_length(mask.len()))
    }

    /// Checks the length of a code or mask.
    pub fn check_length(self, bytes: usize) -> Result<()> {
        if bytes != self.bytes() {
            fail!(WrongLength, "the template's length is {bytes} bytes, but geometry {self} needs {}", self.bytes());
        }
        Ok(())
    }

    /// How many bits of a template of this shape are valid. Padding is not counted.
    pub fn valid_bits(self, template: Template<'_>) -> usize {
        template.mask.map_or(self.bits(), |mask| self.ones(mask))
    }

    /// How many bits of a code or mask of this shape are set. Padding is not counted.
    pub fn ones(self, packed: &[u8]) -> usize {
        let (words, rest) = packed.as_chunks();
        let set = words.iter().map(|&word| u64::from_ne_bytes(word).count_ones()).sum::<u32>()
            + rest.iter().map(|byte| byte.count_ones()).sum::<u32>();
        let padding = packed.last().map_or(0, |last| last & !(0xff << (self.bytes() * 8 - self.bits())));
        (set - padding.count_ones()) as usize
    }
}

impl fmt::Display for Geometry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}x{}x{}", self.rows, self.columns, self.bits_per_cell)
    }
}

/// A borrowed template.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Template<'a> {
    /// The packed bits.
    pub code: &'a [u8],
    /// Packed like the code, with 1 for a valid bit. With no mask, every bit is valid.
    pub mask: Option<&'a [u8]>,
}

impl Template<'_> {
    /// The bit at `index`, or `None` where it is masked.
    pub fn bit(self, index: usize) -> Option<bool> {
        self.mask.is_none_or(|mask| bit(mask, index)).then(|| bit(self.code, index))
    }
}

/// A template that owns its bytes, and wipes them when dropped.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TemplateBuf {
    /// The packed bits.
    pub code: Wiped,
    /// Packed like the code, with 1 for a valid bit. With no mask, every bit is valid.
    pub mask: Option<Wiped>,
}

impl TemplateBuf {
    /// Builds a masked template bit by bit; `None` is a masked bit.
    pub fn from_fn(geometry: Geometry, mut bit_at: impl FnMut(usize) -> Option<bool>) -> Self {
        let (mut code, mut mask) = (Wiped::zeroed(geometry.bytes()), Wiped::zeroed(geometry.bytes()));
        for index in 0..geometry.bits() {
            let bit = bit_at(index);
            code[index / 8] |= u8::from(bit == Some(true)) << (7 - index % 8);
            mask[index / 8] |= u8::from(bit.is_some()) << (7 - index % 8);
        }
        Self { code, mask: Some(mask) }
    }

    /// Borrows it.
    pub fn view(&self) -> Template<'_> {
        Template { code: &self.code, mask: self.mask.as_deref() }
    }
}

impl From<Template<'_>> for TemplateBuf {
    fn from(template: Template<'_>) -> Self {
        Self { code: template.code.into(), mask: template.mask.map(Wiped::from) }
    }
}

/// The bit at `index` of packed bytes.
pub fn bit(packed: &[u8], index: usize) -> bool {
    packed[index / 8] >> (7 - index % 8) & 1 == 1
}
