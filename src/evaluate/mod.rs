//! The five rules compared on labelled data.
