//! Attempt logs, and the report that an operator reads from them.
