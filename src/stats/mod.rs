//! The beta-binomial distribution, its fits and its intervals.
