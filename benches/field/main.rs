//! Speed of the field statistics.

fn main() {}
