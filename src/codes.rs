//! The numbered names that Rust and C share. The numbers are part of the ABI.

use serde::Serialize;

/// Why a call failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[repr(C)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A required pointer is NULL.
    NullArgument = 1,
    /// An argument is outside its range, or arguments contradict each other.
    BadArgument = 2,
    /// A template's length is not the one that the geometry needs.
    WrongLength = 3,
    /// The geometry is empty or past the limits.
    BadGeometry = 4,
    /// A string is not UTF-8.
    NotUtf8 = 5,
    /// No subject that can be claimed has this id.
    UnknownSubject = 6,
    /// A score is NaN or infinite.
    BadScore = 7,
    /// The rule is unknown, its value is out of range, or it cannot be used on this input.
    BadPolicy = 8,
    /// The id is enrolled already.
    SubjectExists = 9,
    /// The template matches another subject.
    Duplicate = 10,
    /// Too few of the template's bits are valid: capture again.
    TooLittleData = 11,
    /// The template is unusually close to many subjects.
    Lamb = 12,
    /// The input is past a stated limit of size.
    Limit = 13,
    /// The file does not exist.
    FileNotFound = 14,
    /// The file exists, and would have been overwritten.
    FileExists = 15,
    /// The file is not of the kind that the call opens.
    ForeignFile = 16,
    /// The file was written by a newer version of wolfgate.
    NewerFormat = 17,
    /// The file is shorter than it was written.
    Truncated = 18,
    /// The file fails its checksums.
    Damaged = 19,
    /// The open file was deleted, moved or replaced: open it again.
    FileReplaced = 20,
    /// The handle or the file is read-only.
    ReadOnly = 21,
    /// Another writer held the file for longer than five seconds: try again.
    Busy = 22,
    /// The disk is full.
    DiskFull = 23,
    /// The system refused a read or a write.
    Io = 24,
    /// There is not enough memory.
    OutOfMemory = 25,
    /// An input file or record cannot be understood.
    BadInput = 26,
    /// The caller's buffer is too small.
    BufferTooSmall = 27,
    /// The progress callback asked to stop.
    Cancelled = 28,
    /// A shard's summary is missing, repeated, damaged or from another search.
    BadShard = 29,
    /// A fault in wolfgate: please report it.
    Internal = 30,
}

/// How the threshold is set. The first three take delta, the bound on the share of subjects that
/// any one input may open. The last two take the threshold itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[repr(C)]
pub enum Rule {
    /// The default: from the entropy of the probe's nearest distances, under the empirical ceiling.
    Adaptive = 0,
    /// A rank among the probe's distances. It needs a cohort of 1/delta subjects.
    Empirical = 1,
    /// From the mean and spread of the probe's distances. Real scores exceed its delta.
    Gaussian = 2,
    /// One threshold on the normalised distance. Open to wolves; not available over scores.
    Daugman = 3,
    /// One threshold on the raw distance or score. Open to wolves.
    Fixed = 4,
}

/// Why a decision came out as it did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[repr(C)]
pub enum Reason {
    /// The call failed, so nothing was decided.
    Undecided = 0,
    /// Accepted.
    Match = 1,
    /// The probe is not close enough.
    NoMatch = 2,
    /// The probe has too little usable data, or the comparison failed: capture again.
    Recapture = 3,
    /// The claim is close, but another subject is as close or closer.
    Ambiguous = 4,
    /// There are too few other subjects to set a threshold from.
    CohortTooSmall = 5,
    /// The cohort's nearest scores are all equal, so they have no spread to measure.
    ScoresTooCoarse = 6,
}

/// Which way another matcher's scores run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[repr(C)]
pub enum Order {
    /// Similarities.
    HigherIsCloser = 1,
    /// Distances.
    LowerIsCloser = 2,
}
