//! Memory that is cleared before it is freed.

use std::{
    fmt,
    ops::{Deref, DerefMut},
};

use bytemuck::Zeroable;

/// A buffer for biometric data. Its length is fixed, because growing would leave a copy behind.
#[derive(Clone, PartialEq, Eq)]
pub struct Wiped<T: Zeroable + Copy = u8>(Vec<T>);

impl<T: Zeroable + Copy> Wiped<T> {
    /// A buffer of `len` zeros.
    pub fn zeroed(len: usize) -> Self {
        Self(bytemuck::zeroed_vec(len))
    }
}

impl<T: Zeroable + Copy> From<&[T]> for Wiped<T> {
    fn from(items: &[T]) -> Self {
        Self(items.to_vec())
    }
}

impl<T: Zeroable + Copy> From<Vec<T>> for Wiped<T> {
    fn from(items: Vec<T>) -> Self {
        Self(items)
    }
}

impl<T: Zeroable + Copy> Default for Wiped<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Zeroable + Copy> Deref for Wiped<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}

impl<T: Zeroable + Copy> DerefMut for Wiped<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.0
    }
}

impl<T: Zeroable + Copy> fmt::Debug for Wiped<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "[{} hidden]", self.0.len())
    }
}

impl<T: Zeroable + Copy> Drop for Wiped<T> {
    fn drop(&mut self) {
        wipe(&mut self.0);
    }
}

/// Zeroes memory in a way that the optimiser keeps, even just before it is freed.
pub fn wipe<T: Zeroable + Copy>(items: &mut [T]) {
    bytemuck::fill_zeroes(items);
    std::hint::black_box(items);
}
