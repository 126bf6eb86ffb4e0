//! Wolves built from a database, and tried against it.
