//! The five rules. They see numbers only, so templates and other matchers' scores share them.

mod decision;
mod field;
mod policy;
mod profile;
mod ranking;
mod rules;
mod scores;
mod search;

pub use decision::{Bounds, Decision};
pub(crate) use decision::{Claim, Population, decide};
pub(crate) use field::Field;
pub use field::MAX_FUSED;
pub use policy::Policy;
pub use profile::Profile;
pub(crate) use profile::{LOOSEST, Moments, Scale, typical_spread};
pub use ranking::Ranking;
pub use rules::MIN_COHORT;
pub(crate) use rules::ceiling_rank;
pub use scores::{Profiles, Scores, candidates_needed, scores_threshold, verify_scores};
pub(crate) use search::{SEARCH_DEPTH, TESTED, search, search_depth};
