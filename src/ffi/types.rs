//! The structs that cross the boundary in both directions.

use bytemuck::Zeroable;
use libc::size_t;

use super::call::{Growing, array, input};
use crate::{Decision, Geometry, Result, Template};

/// The shape that all templates of one database share.
///
/// A template has rows * columns * bits_per_cell bits, 2^20 at most. Bit
/// (row * columns + column) * bits_per_cell + b counts from the most significant bit of the first
/// byte. A comparison turns every row by -max_shift to +max_shift columns; max_shift is less than
/// columns, and bits * (2 * max_shift + 1) is at most 2^25. open-iris is {16, 256, 4, 15}, and a
/// plain string of n bits is {1, n, 1, 0}.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_geometry {
    pub rows: u32,
    pub columns: u32,
    pub bits_per_cell: u32,
    pub max_shift: u32,
}

/// A template, in your memory. Bits that only pad the last byte are ignored.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct wolfgate_template {
    pub code: *const u8,
    /// 1 marks a valid bit. NULL means that all are valid.
    pub mask: *const u8,
    /// The bytes in each: the geometry's bits divided by 8, rounded up.
    pub len: size_t,
}

/// The answer to a claim. Show the person only whether it was accepted or needs a new capture: the
/// numbers would let an impostor climb towards a match.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub struct wolfgate_decision {
    pub size: u32,
    /// 1 exactly when `distance` is strictly closer than `threshold`, and otherwise 0.
    pub accepted: u32,
    /// The normalised distance to the subject (raw under the fixed rule), or your score.
    /// Infinitely far if there is none.
    pub distance: f64,
    /// The closest value that would be denied, in the same units. Infinitely close if the rule declined.
    pub threshold: f64,
    /// A WOLFGATE_REASON_* value.
    pub reason: u32,
    /// The columns that the probe was turned by for its best fit. Templates only.
    pub shift: i32,
    /// The bits valid in both templates at that shift. Templates only.
    pub valid_bits: u64,
    /// The other subjects that had a distance.
    pub cohort_size: u64,
    /// The entropy in bits of the probe's distances, which set the threshold. NaN if there is none.
    pub entropy: f64,
    /// No input opens more than this share of the claimable subjects. It holds by counting. For
    /// scores or a card it holds only if the claimed template is like the cohort's: one encoder, one
    /// score a subject, and nobody filtered out. 1 is no bound.
    pub guaranteed_bound: f64,
    /// Delta. Where it is below the guaranteed bound, it rests on the rule's model of the tail.
    pub modelled_bound: f64,
}

impl Growing for wolfgate_decision {
    const LEAST: usize = std::mem::offset_of!(Self, reason);
}

impl From<Decision> for wolfgate_decision {
    fn from(decision: Decision) -> Self {
        Self {
            size: 0,
            accepted: decision.accepted.into(),
            distance: decision.distance,
            threshold: decision.threshold,
            reason: decision.reason as u32,
            shift: decision.shift,
            valid_bits: decision.valid_bits.into(),
            cohort_size: decision.cohort_size as u64,
            entropy: decision.entropy,
            guaranteed_bound: decision.bounds.guaranteed,
            modelled_bound: decision.bounds.modelled,
        }
    }
}

impl From<Geometry> for wolfgate_geometry {
    fn from(geometry: Geometry) -> Self {
        let [rows, columns, bits_per_cell, max_shift] = geometry.to_array();
        Self { rows, columns, bits_per_cell, max_shift }
    }
}

/// Checks a caller's geometry.
pub(super) unsafe fn read_geometry(geometry: *const wolfgate_geometry) -> Result<Geometry> {
    // SAFETY: the pointer is valid, as the header requires.
    let &wolfgate_geometry { rows, columns, bits_per_cell, max_shift } = unsafe { input(geometry, "geometry") }?;
    Geometry::new(rows, columns, bits_per_cell, max_shift)
}

/// Borrows a caller's template. Its length is checked before any slice is made from it.
pub(super) unsafe fn read_template<'a>(
    template: *const wolfgate_template,
    geometry: Geometry,
    name: &str,
) -> Result<Template<'a>> {
    // SAFETY: the pointers are valid for `len`, as the header requires.
    unsafe {
        let &wolfgate_template { code, mask, len } = input(template, name)?;
        geometry.check_length(len).map_err(|error| error.at(name))?;
        let mask = (!mask.is_null()).then(|| array(mask, len, "mask")).transpose()?;
        Ok(Template { code: array(code, len, "code").map_err(|error| error.at(name))?, mask })
    }
}

/// Borrows an array of a caller's templates.
pub(super) unsafe fn read_templates<'a>(
    templates: *const wolfgate_template,
    count: size_t,
    geometry: Geometry,
    name: &str,
) -> Result<Vec<Template<'a>>> {
    // SAFETY: the pointers are valid, as the header requires.
    unsafe {
        let read =
            |(index, template)| read_template(template, geometry, name).map_err(|e| e.at(format_args!("item {index}")));
        array(templates, count, name)?.iter().map(std::ptr::from_ref).enumerate().map(read).collect()
    }
}
