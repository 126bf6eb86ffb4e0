//! Import, export, evaluation and audit.
