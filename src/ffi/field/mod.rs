//! Field statistics: the recorder, its report, and the numbers behind it.

pub mod log;
pub mod report;
pub mod stats;
