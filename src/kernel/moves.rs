//! Rows are circles. As a plan's planes step along one, each that reaches its end moves back to its start.

use bytemuck::Zeroable;

use super::{
    block::Layout,
    plan::{CHUNK, PAIRS, count},
};
use crate::wipe::Wiped;

/// The byte offsets of two planes. Loads are what limits a scan, so one load fetches both.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Offsets(u64);

impl Offsets {
    /// Is added to each, so that a move back never borrows from the other.
    const BIAS: i32 = 1 << 30;

    #[inline(always)]
    pub fn new(first: i32, second: i32) -> Self {
        Self(u64::from((second + Self::BIAS) as u32) << 32 | u64::from((first + Self::BIAS) as u32))
    }

    #[inline(always)]
    pub fn get(self) -> [isize; 2] {
        [self.0 as u32, (self.0 >> 32) as u32].map(|biased| biased as isize - Self::BIAS as isize)
    }
}

/// Changes the offset of one of a chunk's planes.
#[derive(Clone, Copy, Zeroable)]
pub(super) struct Move {
    entry: u32,
    by: i32,
}

impl Move {
    #[inline(always)]
    pub fn apply(self, chunk: &mut [Offsets; PAIRS]) {
        let (pair, shift) = (&mut chunk[self.entry as usize / 2 % PAIRS].0, self.entry % 2 * 32);
        *pair = pair.wrapping_add_signed(i64::from(self.by) << shift);
    }
}

/// An entry that reaches the end of its row, and the step at which it does.
#[derive(Clone, Copy, Zeroable)]
struct Exit {
    entry: u32,
    step: u32,
}

/// The entries of a list that reach the end of their row within the steps, in order.
fn exits(layout: Layout, steps: usize, list: &[[u64; 2]]) -> (Wiped<Exit>, usize) {
    let (row_bits, cell) = (layout.geometry.row_bits(), layout.geometry.bits_per_cell());
    let first_to_exit = row_bits.saturating_sub((steps - 1) * cell);
    let mut exits = Wiped::zeroed(layout.geometry.rows() * (row_bits - first_to_exit));
    let (mut found, mut entry) = (0, 0);
    for words in list.chunks(row_bits.div_ceil(64)) {
        entry += count(words[..first_to_exit / 64].as_flattened()) as u32;
        for (word, &[first, second]) in words.iter().enumerate().skip(first_to_exit / 64) {
            let mut left = (first | second).reverse_bits();
            while left != 0 {
                let along = word * 64 + left.trailing_zeros() as usize;
                if along >= first_to_exit {
                    exits[found] = Exit { entry, step: ((row_bits - along) as u32).div_ceil(cell as u32) };
                    found += 1;
                }
                (entry, left) = (entry + 1, left & (left - 1));
            }
        }
    }
    (exits, found)
}

/// Lays out each chunk's moves, with as many slots for each step but the first.
pub(super) fn schedule(layout: Layout, steps: usize, lists: &[&[[u64; 2]]], length: usize) -> Vec<Wiped<Move>> {
    let (geometry, share) = (layout.geometry, CHUNK / lists.len());
    let (row_back, step_back) =
        (-(layout.offset(geometry.row_bits()) as i32), -(layout.offset(geometry.bits_per_cell()) as i32));
    let exits: Vec<_> = lists.iter().map(|list| exits(layout, steps, list)).collect();
    let mut exits: Vec<&[Exit]> = exits.iter().map(|(exits, found)| &exits[..*found]).collect();
    let (mut due, mut taken) = (Wiped::<(u32, Move)>::zeroed(CHUNK), Wiped::<u8>::zeroed(steps));
    let chunk_moves = |start: usize| {
        let mut count = 0;
        for (part, exits) in exits.iter_mut().enumerate() {
            let here = exits.iter().take_while(|exit| (exit.entry as usize) < start + share).count();
            for &Exit { entry, step } in exits.split_off(..here).unwrap_or_default() {
                due[count] =
                    (step, Move { entry: ((entry as usize - start) * lists.len() + part) as u32, by: row_back });
                taken[step as usize] += 1;
                count += 1;
            }
        }
        // A sum's padding is moved back at every step, so that it stays on the zero position.
        let padding = if lists.len() == 1 { (length - start).min(CHUNK)..CHUNK } else { 0..0 };
        let busiest = due[..count].iter().map(|&(step, _)| usize::from(taken[step as usize])).max().unwrap_or(0);
        let slots = busiest + padding.len();
        let mut moves = Wiped::zeroed(slots * (steps - 1));
        for &(step, planned) in &due[..count] {
            taken[step as usize] -= 1;
            moves[(step as usize - 1) * slots + usize::from(taken[step as usize])] = planned;
        }
        for (slot, entry) in (busiest..).zip(padding) {
            moves[slot..]
                .iter_mut()
                .step_by(slots)
                .for_each(|planned| *planned = Move { entry: entry as u32, by: step_back });
        }
        moves
    };
    (0..length).step_by(share).map(chunk_moves).collect()
}
