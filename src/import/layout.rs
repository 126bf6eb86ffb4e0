//! How a file's bytes become a template. Each fact comes from the user or the format, never a guess.

use crate::{Geometry, Result, TemplateBuf, fail, wipe::Wiped};

/// What a file's masks mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Masks {
    /// 1 marks a valid bit, as in open-iris.
    Valid,
    /// 1 marks noise, as in Masek's encoder.
    Noise,
    /// The file has no masks, so every bit is valid.
    Absent,
}

/// Which bit of a byte comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BitOrder {
    /// The most significant, as in `numpy.packbits`.
    MsbFirst,
    /// The least significant.
    LsbFirst,
}

/// What the user states about a file. A format supplies what it defines of the rest.
#[derive(Clone, Copy, Debug, Default)]
pub struct Layout {
    /// Rows, columns and bits a cell.
    pub shape: Option<[u32; 3]>,
    /// The largest turn to try, each way.
    pub max_shift: Option<u32>,
    /// What the masks mean.
    pub masks: Option<Masks>,
    /// Which bit of a byte comes first.
    pub bit_order: Option<BitOrder>,
    /// The bytes of NUL-padded id that start each binary record.
    pub id_bytes: usize,
}

/// A [`Layout`] with nothing left open.
#[derive(Clone, Copy, Debug)]
pub struct Packing {
    /// The templates' shape.
    pub geometry: Geometry,
    /// What the masks mean.
    pub masks: Masks,
    /// Which bit of a byte comes first.
    pub bit_order: BitOrder,
}

impl Layout {
    /// wolfgate's own polarity and bit order, which are open-iris's.
    pub const NATIVE: Self = Self {
        shape: None,
        max_shift: None,
        masks: Some(Masks::Valid),
        bit_order: Some(BitOrder::MsbFirst),
        id_bytes: 0,
    };

    /// The same layout with this geometry.
    #[must_use]
    pub fn with_geometry(self, geometry: Geometry) -> Self {
        let [rows, columns, bits_per_cell, max_shift] = geometry.to_array();
        Self { shape: Some([rows, columns, bits_per_cell]), max_shift: Some(max_shift), ..self }
    }

    /// Takes whatever is not stated from `format`.
    #[must_use]
    pub fn or(self, format: Self) -> Self {
        Self {
            shape: self.shape.or(format.shape),
            max_shift: self.max_shift.or(format.max_shift),
            masks: self.masks.or(format.masks),
            bit_order: self.bit_order.or(format.bit_order),
            id_bytes: self.id_bytes,
        }
    }

    /// The packing, or an error that lists everything still to be stated.
    pub fn packing(self) -> Result<Packing> {
        let (Some([rows, columns, bits_per_cell]), Some(max_shift), Some(masks), Some(bit_order)) =
            (self.shape, self.max_shift, self.masks, self.bit_order)
        else {
            let facts = [
                (self.shape.is_none(), "the geometry (--geometry ROWSxCOLUMNSxBITS)"),
                (self.max_shift.is_none(), "the largest shift (--max-shift N)"),
                (self.masks.is_none(), "what a 1 in a mask means (--mask valid, noise or absent)"),
                (self.bit_order.is_none(), "the first bit of a byte (--bit-order msb or lsb)"),
            ];
            let open: Vec<&str> = facts.into_iter().filter_map(|(open, fact)| open.then_some(fact)).collect();
            fail!(BadArgument, "the format leaves this to you to state: {}", open.join("; "));
        };
        Ok(Packing { geometry: Geometry::new(rows, columns, bits_per_cell, max_shift)?, masks, bit_order })
    }
}

impl Packing {
    /// A template from a file's bytes.
    pub fn unpack(self, code: Wiped, mask: Option<Wiped>) -> Result<TemplateBuf> {
        match (self.masks, &mask) {
            (Masks::Absent, Some(_)) => fail!(BadInput, "there is a mask, though masks were stated to be absent"),
            (Masks::Valid | Masks::Noise, None) => fail!(BadInput, "there is no mask (if none has one: --mask absent)"),
            _ => {}
        }
        let mut template = TemplateBuf { code, mask };
        self.geometry.check(template.view())?;
        self.reorder(&mut template);
        self.invert_noise(&mut template);
        Ok(template)
    }

    /// The bytes that a file holds for a template.
    pub fn pack(self, mut template: TemplateBuf) -> Result<TemplateBuf> {
        if self.masks != Masks::Absent {
            template.mask.get_or_insert_with(|| self.every_bit().collect::<Vec<u8>>().into());
        } else if self.geometry.valid_bits(template.view()) == self.geometry.bits() {
            template.mask = None;
        } else {
            fail!(BadArgument, "the template has masked bits, which a file without masks would lose");
        }
        self.invert_noise(&mut template);
        self.reorder(&mut template);
        Ok(template)
    }

    fn reorder(self, TemplateBuf { code, mask }: &mut TemplateBuf) {
        if self.bit_order == BitOrder::LsbFirst {
            for part in mask.iter_mut().chain([code]) {
                part.iter_mut().for_each(|byte| *byte = byte.reverse_bits());
            }
        }
    }

    fn invert_noise(self, template: &mut TemplateBuf) {
        if let (Masks::Noise, Some(mask)) = (self.masks, &mut template.mask) {
            mask.iter_mut().zip(self.every_bit()).for_each(|(byte, bits)| *byte ^= bits);
        }
    }

    /// Bytes with a 1 for each bit of a template, and 0 for the padding.
    fn every_bit(self) -> impl Iterator<Item = u8> {
        let (bytes, bits) = (self.geometry.bytes(), self.geometry.bits());
        std::iter::repeat_n(0xff, bytes - 1).chain([0xff << (bytes * 8 - bits)])
    }
}
