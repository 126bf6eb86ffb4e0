//! Adds planes lane by lane, into a counter whose binary digits are planes too.

use super::vector::Vector;

/// Two bits of one weight in each lane.
pub trait Two<V>: Copy {
    fn sum(a: V, b: V) -> Self;
    /// `plus - minus + 1`.
    fn difference(plus: V, minus: V) -> Self;
    /// Adds four bits to a digit, and returns the two carries.
    fn add_with(self, other: Self, digit: &mut V) -> Self;
    /// Adds the two bits to a digit, and returns the carry.
    fn add_to(self, digit: &mut V) -> V;
}

/// Two bits, as one of them and whether the other is equal. In that form two full adders take eight
/// two-input operations in place of ten (the MDFA of Demenkov, Kojevnikov, Kulikov and Yaroslavtsev),
/// and a difference costs no more than a sum.
#[derive(Clone, Copy)]
pub struct Compared<V> {
    first: V,
    equal: V,
}

impl<V: Vector> Two<V> for Compared<V> {
    #[inline(always)]
    fn sum(a: V, b: V) -> Self {
        Self::difference(a, b.not())
    }

    #[inline(always)]
    fn difference(plus: V, minus: V) -> Self {
        Self { first: plus, equal: plus ^ minus }
    }

    #[inline(always)]
    fn add_with(self, other: Self, digit: &mut V) -> Self {
        let first_moves = self.equal.and_not(self.first ^ *digit);
        let between = self.equal ^ *digit;
        let second_moves = other.equal.and_not(other.first ^ between);
        *digit = between ^ other.equal;
        Self { first: first_moves ^ between, equal: first_moves ^ second_moves }
    }

    #[inline(always)]
    fn add_to(self, digit: &mut V) -> V {
        let carry = (self.first & self.equal) | digit.and_not(self.equal);
        *digit = (*digit ^ self.equal).not();
        carry
    }
}

/// Bits to add, two at a time.
pub trait Terms<V: Vector> {
    fn two(&self, index: usize) -> V::Two;
}

impl<V: Vector> Terms<V> for [V] {
    #[inline(always)]
    fn two(&self, index: usize) -> V::Two {
        V::Two::sum(self[2 * index], self[2 * index + 1])
    }
}

/// Defines a function that adds twice as many terms as `$half` does, into one digit more.
macro_rules! tree {
    ($name:ident, $half:ident, $digit:literal) => {
        /// Adds that many bits, from the two at `start`, and returns the carries out of the last digit.
        #[inline(always)]
        pub fn $name<V: Vector>(terms: &(impl Terms<V> + ?Sized), start: usize, digits: &mut [V]) -> V::Two {
            let first = $half(terms, start, digits);
            let second = $half(terms, start + (1 << $digit), digits);
            first.add_with(second, &mut digits[$digit])
        }
    };
}

#[inline(always)]
fn add_2<V: Vector>(terms: &(impl Terms<V> + ?Sized), start: usize, _: &mut [V]) -> V::Two {
    terms.two(start)
}

tree!(add_4, add_2, 0);
tree!(add_8, add_4, 1);
tree!(add_16, add_8, 2);
tree!(add_32, add_16, 3);
tree!(add_64, add_32, 4);
