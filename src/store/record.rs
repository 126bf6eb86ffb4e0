//! One subject as bytes. `docs/storage.md` gives the layout.

use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Geometry, Template,
    gallery::{Number, Rank},
    wipe::Wiped,
};

/// The most bytes in a subject's id.
pub const MAX_ID_BYTES: usize = 1024;
pub const MAGIC: &[u8; 8] = b"wolfgate";
/// Records are padded to a multiple of this, so that a vacant one can usually be used again.
const GRAIN: usize = 64;
/// The magic and the checksum, which covers all that follows them.
const SEAL: usize = 16;
/// The seal and eight little-endian words.
const HEADER: usize = SEAL + 32;

/// A record that has passed its checksum.
pub struct Record {
    bytes: Wiped,
    header: Header,
}

#[derive(Clone, Copy)]
pub struct Header {
    pub geometry: Geometry,
    pub number: Number,
    rank: Rank,
    id_bytes: usize,
    templates: usize,
    /// A bit for each template that has a mask.
    masked: u32,
}

impl Header {
    /// Reads a header that may be damaged.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let words = bytes.get(SEAL..HEADER).filter(|_| bytes.starts_with(MAGIC))?.as_chunks().0;
        let [rows, columns, cell, shift, number, rank, sizes, masked] =
            std::array::from_fn(|i| u32::from_le_bytes(words[i]));
        let geometry = Geometry::new(rows, columns, cell, shift).ok()?;
        let (id_bytes, templates) = (sizes as usize & 0xffff, sizes as usize >> 16);
        let header = Self { geometry, number, rank: Rank(rank), id_bytes, templates, masked };
        let has_parts = (1..=MAX_ID_BYTES).contains(&id_bytes) && (1..32).contains(&templates);
        (has_parts && masked >> templates == 0).then_some(header)
    }

    /// The length of the whole record.
    pub fn length(&self) -> usize {
        let parts = self.templates + self.masked.count_ones() as usize;
        (HEADER + self.id_bytes + parts * self.geometry.bytes()).next_multiple_of(GRAIN)
    }
}

impl Record {
    /// Encodes a subject. `place` is given the record's length, and chooses its number.
    pub fn new<E>(
        geometry: Geometry,
        id: &str,
        rank: Rank,
        templates: &[Template<'_>],
        place: impl FnOnce(usize) -> Result<Number, E>,
    ) -> Result<Self, E> {
        let masked = templates.iter().rev().fold(0, |bits, template| bits << 1 | u32::from(template.mask.is_some()));
        let mut header = Header { geometry, number: 0, rank, id_bytes: id.len(), templates: templates.len(), masked };
        header.number = place(header.length())?;
        let [rows, columns, cell, shift] = geometry.to_array();
        let sizes = (templates.len() << 16 | id.len()) as u32;
        let words = [rows, columns, cell, shift, header.number, rank.0, sizes, masked].map(u32::to_le_bytes);
        let parts = templates.iter().flat_map(|template| [Some(template.code), template.mask]).flatten();

        let (mut bytes, mut end) = (Wiped::zeroed(header.length()), SEAL);
        for part in [words.as_flattened(), id.as_bytes()].into_iter().chain(parts) {
            bytes[end..][..part.len()].copy_from_slice(part);
            end += part.len();
        }
        let checksum = xxh3_64(&bytes[SEAL..]).to_le_bytes();
        bytes[..SEAL].copy_from_slice([*MAGIC, checksum].as_flattened());
        Ok(Self { bytes, header })
    }

    /// `None` unless the bytes are exactly one sound record.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let header = Header::parse(bytes).filter(|header| header.length() == bytes.len())?;
        let record = Self { bytes: bytes.into(), header };
        let has_id = str::from_utf8(record.id_bytes()).is_ok();
        (has_id && record.checksum() == xxh3_64(&record.bytes[SEAL..])).then_some(record)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn header(&self) -> Header {
        self.header
    }

    pub fn checksum(&self) -> u64 {
        u64::from_le_bytes(self.bytes.as_chunks().0[1])
    }

    pub fn rank(&self) -> Rank {
        self.header.rank
    }

    fn id_bytes(&self) -> &[u8] {
        &self.bytes[HEADER..][..self.header.id_bytes]
    }

    pub fn id(&self) -> &str {
        str::from_utf8(self.id_bytes()).expect("it was checked")
    }

    pub fn templates(&self) -> impl Iterator<Item = Template<'_>> + Clone {
        let Header { geometry, id_bytes, templates, masked, .. } = self.header;
        let mut parts = self.bytes[HEADER + id_bytes..].chunks(geometry.bytes());
        (0..templates).map_while(move |index| {
            Some(Template { code: parts.next()?, mask: if masked >> index & 1 == 1 { parts.next() } else { None } })
        })
    }
}
