//! Field statistics and the attempt log.
