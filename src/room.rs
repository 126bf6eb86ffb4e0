//! Turns a lack of memory into an error, where Rust would abort the host.

use crate::Result;

/// Only the largest things are allocated with a check. Before work that allocates many others, this
/// asks for more than they need, and gives it back untouched.
pub fn require(bytes: usize) -> Result<()> {
    let mut room = Vec::<u8>::new();
    room.try_reserve_exact(bytes)?;
    std::hint::black_box(room);
    Ok(())
}
