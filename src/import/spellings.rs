//! Catches one id typed in two ways, which would split a subject in silence.

use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Result, fail};

/// For each id with its spacing evened out, how it was first spelt. Both are kept as hashes.
#[derive(Default)]
pub(crate) struct Spellings(HashMap<u64, u64>);

impl Spellings {
    pub fn check(&mut self, id: &str) -> Result<()> {
        let (even, exact) = (id.split_whitespace().collect::<Vec<_>>().join(" "), xxh3_64(id.as_bytes()));
        self.0.try_reserve(1)?;
        if *self.0.entry(xxh3_64(even.as_bytes())).or_insert(exact) != exact {
            fail!(BadInput, "the id {id:?} differs from an earlier one only in its spaces: spell them alike");
        }
        Ok(())
    }
}
