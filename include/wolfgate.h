// wolfgate: biometric verification with a threshold set for each probe.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// This header is the reference manual. It is generated from src/ffi: edit the comments there.
// These rules hold for every function unless its own comment says otherwise.
//
// Failures   A function that can fail returns WOLFGATE_OK or a WOLFGATE_ERROR_* value, and
//            wolfgate_last_error() names the cause. A failed call changes nothing, sets `accepted`
//            to 0 and sets a handle that it would have returned to NULL. A denial is not a failure.
//            Any function can fail with NULL_ARGUMENT, BAD_ARGUMENT (which covers a handle of the
//            wrong type and a `size` that is too small), OUT_OF_MEMORY or INTERNAL, and any that
//            takes a file's handle with BUSY, IO, DAMAGED or FILE_REPLACED. Each lists the rest.
// Ownership  Inputs are copied or used only during the call. You own each handle that you are
//            given and release it once; releasing NULL does nothing. Pointers must not be NULL,
//            except that an array of no items may be.
// Threads    Any number of threads may use one handle at once. The exceptions are a policy's
//            setters and releasing a handle: nothing else may be using it then. The library starts
//            no thread unless asked, and prints nothing.
// Processes  Several may share a file on a local disk. Handles work in a child after fork(), if no
//            other thread was inside the library at that moment. Do not open() the files yourself
//            while you hold a handle: closing any descriptor drops the process's locks.
// Text       Strings and paths are UTF-8, on Windows too.
// Structs    One that starts with `size` can grow. Start from its WOLFGATE_*_INIT macro: the library
//            reads and writes only the fields that fit, so old programs work with new libraries.

#ifndef WOLFGATE_H
#define WOLFGATE_H

#include <stddef.h>
#include <stdint.h>

#define WOLFGATE_VERSION "0.1.0"

#if defined(__GNUC__)
#define WOLFGATE_CHECK __attribute__((warn_unused_result))
#else
#define WOLFGATE_CHECK
#endif

// A zeroed struct with its `size` set. Use the WOLFGATE_*_INIT macro that follows each such struct.
#ifdef __cplusplus
#define WOLFGATE_SIZED(type) ([] { type sized_{}; sized_.size = sizeof sized_; return sized_; }())
#else
#define WOLFGATE_SIZED(type) {.size = sizeof(type)}
#endif

// Every change through this handle fails with READ_ONLY.
#define WOLFGATE_OPEN_READ_ONLY 1

// Lists the background subjects in place of the claimable ones.
#define WOLFGATE_LIST_BACKGROUND 1

// Skips the checks against other subjects, for a duplicate and for a lamb.
#define WOLFGATE_ENROLL_ALLOW_DUPLICATE 1

// Gives an enrolled subject one more template, up to 16.
#define WOLFGATE_ENROLL_ADD 2

// Makes this an enrolled subject's only template, and erases the others.
#define WOLFGATE_ENROLL_REPLACE 4

// The subject serves in cohorts, and cannot be claimed or identified. Background subjects must be
// real people, through the same encoder: synthetic ones let real impostors in.
#define WOLFGATE_ENROLL_BACKGROUND 8

// Takes a template with under 5% of its bits valid.
#define WOLFGATE_ENROLL_ALLOW_LITTLE_DATA 16

// JSON or JSON Lines with the keys `iris_codes` and `mask_codes`, as open-iris and iris-mpc write them.
#define WOLFGATE_FORMAT_OPEN_IRIS 1

// A table with the columns `id`, `code` and `mask`. It is written in hex, and read in hex or base64.
#define WOLFGATE_FORMAT_CSV 2

// The same, but written in base64.
#define WOLFGATE_FORMAT_CSV_BASE64 3

// Records of one length: `id_bytes` of id, the code, then the mask.
#define WOLFGATE_FORMAT_BINARY 4

// A 1 in a mask marks a valid bit.
#define WOLFGATE_MASKS_VALID 1

// A 1 in a mask marks noise.
#define WOLFGATE_MASKS_NOISE 2

// The file has no masks.
#define WOLFGATE_MASKS_ABSENT 3

// The first bit of a byte is its most significant.
#define WOLFGATE_BIT_ORDER_MSB 1

// The first bit of a byte is its least significant.
#define WOLFGATE_BIT_ORDER_LSB 2

// A record with no id, in `007/left_2.json`, belongs to `007/left_2`.
#define WOLFGATE_IDS_FILE 0

// It belongs to `007`.
#define WOLFGATE_IDS_FOLDER 1

// It belongs to `007/left`.
#define WOLFGATE_IDS_PREFIX 2

// Every subject of the import serves in cohorts, and cannot be claimed.
#define WOLFGATE_IMPORT_BACKGROUND 1

// A subject who is enrolled already gains the templates.
#define WOLFGATE_IMPORT_ADD 2

// Judge the default rule over scores as it runs when it is given no profiles.
#define WOLFGATE_TRIAL_NO_PROFILES 1

// Compared, and let in.
#define WOLFGATE_RESULT_ACCEPTED 1

// Compared, and turned away.
#define WOLFGATE_RESULT_REJECTED 2

// No usable sample was captured, as with WOLFGATE_REASON_RECAPTURE.
#define WOLFGATE_RESULT_NOT_ACQUIRED 3

// An enrolment that worked.
#define WOLFGATE_RESULT_ENROLLED 4

// An enrolment that failed for want of a usable sample.
#define WOLFGATE_RESULT_NOT_ENROLLED 5

// Nobody checked who was there.
#define WOLFGATE_KIND_UNKNOWN 0

// The subject was there, as a clerk or a document showed.
#define WOLFGATE_KIND_GENUINE 1

// Someone else claimed to be the subject, as a test.
#define WOLFGATE_KIND_IMPOSTOR 2

// Gives JSON in place of sentences. docs/field-statistics.md lists its fields.
#define WOLFGATE_REPORT_JSON 1

// Also fits each user's visits, or rows of counts, as clusters.
#define WOLFGATE_REPORT_ROUNDS 2

// Lists every user in the JSON, not only the flagged and the ten poorest.
#define WOLFGATE_REPORT_EVERY_USER 4

// Reads 01/02/2026 in a CSV file as 1 February.
#define WOLFGATE_REPORT_DAY_FIRST 8

// Reads 01/02/2026 in a CSV file as 2 January.
#define WOLFGATE_REPORT_MONTH_FIRST 16

// The default. It alone takes unequal attempts, and is right where users stop at their first success.
#define WOLFGATE_METHOD_MAXIMUM_LIKELIHOOD 0

// From the mean and the second factorial moment.
#define WOLFGATE_METHOD_TWO_MOMENTS 1

// From the mean and the share of users with no failure.
#define WOLFGATE_METHOD_MEAN_AND_ZEROS 2

// From the mean and the ratio of users with one failure to users with none.
#define WOLFGATE_METHOD_MEAN_AND_ONES_TO_ZEROS 3

// Covers with few users, and whether or not they stop at a success.
#define WOLFGATE_INTERVAL_DEFAULT 0

// Profile likelihood: tighter, and sound from about 30 users.
#define WOLFGATE_INTERVAL_PROFILE 1

// Needs no model, but a user's number of attempts must not depend on their results.
#define WOLFGATE_INTERVAL_EXTRA_USER 2

// Wilson's, which takes attempts to be independent. Far too narrow: for comparison only.
#define WOLFGATE_INTERVAL_NAIVE 3

// Both parameters are estimated.
#define WOLFGATE_FIT_INTERIOR 1

// Users differ no more than chance explains: rho is 0, and alpha and beta are infinite.
#define WOLFGATE_FIT_BOUNDARY_RHO_0 2

// Each user always failed or never did: rho is 1.
#define WOLFGATE_FIT_BOUNDARY_RHO_1 3

// Nobody made two attempts.
#define WOLFGATE_FIT_RHO_UNIDENTIFIED 4

// Nobody failed.
#define WOLFGATE_FIT_ALL_ZERO 5

// Nobody succeeded.
#define WOLFGATE_FIT_ALL_FAIL 6

// The method's equations have no solution.
#define WOLFGATE_FIT_NO_SOLUTION 7

// Why a call failed.
typedef enum wolfgate_error {
    // A required pointer is NULL.
    WOLFGATE_ERROR_NULL_ARGUMENT = 1,
    // An argument is outside its range, or arguments contradict each other.
    WOLFGATE_ERROR_BAD_ARGUMENT = 2,
    // A template's length is not the one that the geometry needs.
    WOLFGATE_ERROR_WRONG_LENGTH = 3,
    // The geometry is empty or past the limits.
    WOLFGATE_ERROR_BAD_GEOMETRY = 4,
    // A string is not UTF-8.
    WOLFGATE_ERROR_NOT_UTF8 = 5,
    // No subject that can be claimed has this id.
    WOLFGATE_ERROR_UNKNOWN_SUBJECT = 6,
    // A score is NaN or infinite.
    WOLFGATE_ERROR_BAD_SCORE = 7,
    // The rule is unknown, its value is out of range, or it cannot be used on this input.
    WOLFGATE_ERROR_BAD_POLICY = 8,
    // The id is enrolled already.
    WOLFGATE_ERROR_SUBJECT_EXISTS = 9,
    // The template matches another subject.
    WOLFGATE_ERROR_DUPLICATE = 10,
    // Too few of the template's bits are valid: capture again.
    WOLFGATE_ERROR_TOO_LITTLE_DATA = 11,
    // The template is unusually close to many subjects.
    WOLFGATE_ERROR_LAMB = 12,
    // The input is past a stated limit of size.
    WOLFGATE_ERROR_LIMIT = 13,
    // The file does not exist.
    WOLFGATE_ERROR_FILE_NOT_FOUND = 14,
    // The file exists, and would have been overwritten.
    WOLFGATE_ERROR_FILE_EXISTS = 15,
    // The file is not of the kind that the call opens.
    WOLFGATE_ERROR_FOREIGN_FILE = 16,
    // The file was written by a newer version of wolfgate.
    WOLFGATE_ERROR_NEWER_FORMAT = 17,
    // The file is shorter than it was written.
    WOLFGATE_ERROR_TRUNCATED = 18,
    // The file fails its checksums.
    WOLFGATE_ERROR_DAMAGED = 19,
    // The open file was deleted, moved or replaced: open it again.
    WOLFGATE_ERROR_FILE_REPLACED = 20,
    // The handle or the file is read-only.
    WOLFGATE_ERROR_READ_ONLY = 21,
    // Another writer held the file for longer than five seconds: try again.
    WOLFGATE_ERROR_BUSY = 22,
    // The disk is full.
    WOLFGATE_ERROR_DISK_FULL = 23,
    // The system refused a read or a write.
    WOLFGATE_ERROR_IO = 24,
    // There is not enough memory.
    WOLFGATE_ERROR_OUT_OF_MEMORY = 25,
    // An input file or record cannot be understood.
    WOLFGATE_ERROR_BAD_INPUT = 26,
    // The caller's buffer is too small.
    WOLFGATE_ERROR_BUFFER_TOO_SMALL = 27,
    // The progress callback asked to stop.
    WOLFGATE_ERROR_CANCELLED = 28,
    // A shard's summary is missing, repeated, damaged or from another search.
    WOLFGATE_ERROR_BAD_SHARD = 29,
    // A fault in wolfgate: please report it.
    WOLFGATE_ERROR_INTERNAL = 30,
} wolfgate_error;

// How the threshold is set. The first three take delta, the bound on the share of subjects that
// any one input may open. The last two take the threshold itself.
typedef enum wolfgate_rule {
    // The default: from the entropy of the probe's nearest distances, under the empirical ceiling.
    WOLFGATE_RULE_ADAPTIVE = 0,
    // A rank among the probe's distances. It needs a cohort of 1/delta subjects.
    WOLFGATE_RULE_EMPIRICAL = 1,
    // From the mean and spread of the probe's distances. Real scores exceed its delta.
    WOLFGATE_RULE_GAUSSIAN = 2,
    // One threshold on the normalised distance. Open to wolves; not available over scores.
    WOLFGATE_RULE_DAUGMAN = 3,
    // One threshold on the raw distance or score. Open to wolves.
    WOLFGATE_RULE_FIXED = 4,
} wolfgate_rule;

// Why a decision came out as it did.
typedef enum wolfgate_reason {
    // The call failed, so nothing was decided.
    WOLFGATE_REASON_UNDECIDED = 0,
    // Accepted.
    WOLFGATE_REASON_MATCH = 1,
    // The probe is not close enough.
    WOLFGATE_REASON_NO_MATCH = 2,
    // The probe has too little usable data, or the comparison failed: capture again.
    WOLFGATE_REASON_RECAPTURE = 3,
    // The claim is close, but another subject is as close or closer.
    WOLFGATE_REASON_AMBIGUOUS = 4,
    // There are too few other subjects to set a threshold from.
    WOLFGATE_REASON_COHORT_TOO_SMALL = 5,
    // The cohort's nearest scores are all equal, so they have no spread to measure.
    WOLFGATE_REASON_SCORES_TOO_COARSE = 6,
} wolfgate_reason;

// Which way another matcher's scores run.
typedef enum wolfgate_order {
    // Similarities.
    WOLFGATE_ORDER_HIGHER_IS_CLOSER = 1,
    // Distances.
    WOLFGATE_ORDER_LOWER_IS_CLOSER = 2,
} wolfgate_order;

// A template database.
typedef struct wolfgate_db wolfgate_db;

// Pairs of subjects. Release them with wolfgate_duplicates_free.
typedef struct wolfgate_duplicates wolfgate_duplicates;

// A log of attempts. It holds no templates and no scores, and needs no database.
typedef struct wolfgate_log wolfgate_log;

// A rule and its settings. Wherever one is taken, NULL means WOLFGATE_RULE_ADAPTIVE at delta = 0.0001.
typedef struct wolfgate_policy wolfgate_policy;

// The answers of a search. Release them with wolfgate_results_free.
typedef struct wolfgate_results wolfgate_results;

// A list of subjects' ids. Release it with wolfgate_subjects_free.
typedef struct wolfgate_subjects wolfgate_subjects;

// Text that the library made for you, such as a report. Release it with wolfgate_text_free.
typedef struct wolfgate_text wolfgate_text;

// WOLFGATE_OK, or a WOLFGATE_ERROR_* value.
typedef int32_t wolfgate_status;

// The shape that all templates of one database share.
//
// A template has rows * columns * bits_per_cell bits, 2^20 at most. Bit
// (row * columns + column) * bits_per_cell + b counts from the most significant bit of the first
// byte. A comparison turns every row by -max_shift to +max_shift columns; max_shift is less than
// columns, and bits * (2 * max_shift + 1) is at most 2^25. open-iris is {16, 256, 4, 15}, and a
// plain string of n bits is {1, n, 1, 0}.
typedef struct wolfgate_geometry {
    uint32_t rows;
    uint32_t columns;
    uint32_t bits_per_cell;
    uint32_t max_shift;
} wolfgate_geometry;

// What a database holds, and what it can promise today.
typedef struct wolfgate_info {
    uint32_t size;
    // 1 if the policy has the cohort it needs. If 0, claims get WOLFGATE_REASON_COHORT_TOO_SMALL.
    uint32_t ready;
    struct wolfgate_geometry geometry;
    // The subjects that can be claimed.
    uint64_t subjects;
    uint64_t background_subjects;
    // The templates of both.
    uint64_t templates;
    uint64_t cohort_cap;
    // The subjects in a claim's cohort.
    uint64_t cohort_size;
    // As a decision would report them; 1 if the policy is not ready.
    double guaranteed_bound;
    double modelled_bound;
} wolfgate_info;
#define WOLFGATE_INFO_INIT WOLFGATE_SIZED(wolfgate_info)

// A template, in your memory. Bits that only pad the last byte are ignored.
typedef struct wolfgate_template {
    const uint8_t *code;
    // 1 marks a valid bit. NULL means that all are valid.
    const uint8_t *mask;
    // The bytes in each: the geometry's bits divided by 8, rounded up.
    size_t len;
} wolfgate_template;

// One item of a batch: the arguments of wolfgate_db_enroll.
typedef struct wolfgate_enrollment {
    const char *subject;
    struct wolfgate_template item;
    uint32_t flags;
} wolfgate_enrollment;

// What enrolment's checks make of a template.
typedef struct wolfgate_inspection {
    uint32_t size;
    // 1 if at least 5% of its bits are valid.
    uint32_t enough_data;
    // 1 if it matches another subject.
    uint32_t duplicate;
    // 1 if it is unusually close to many subjects. It takes 100 subjects to tell.
    uint32_t lamb;
    uint64_t valid_bits;
    // The normalised distance to the subject that it matches, or NaN.
    double duplicate_distance;
    // Of its normalised distances to other subjects; NaN until there are 30.
    double impostor_mean;
    double impostor_spread;
} wolfgate_inspection;
#define WOLFGATE_INSPECTION_INIT WOLFGATE_SIZED(wolfgate_inspection)

// The answer to a claim. Show the person only whether it was accepted or needs a new capture: the
// numbers would let an impostor climb towards a match.
typedef struct wolfgate_decision {
    uint32_t size;
    // 1 exactly when `distance` is strictly closer than `threshold`, and otherwise 0.
    uint32_t accepted;
    // The normalised distance to the subject (raw under the fixed rule), or your score.
    // Infinitely far if there is none.
    double distance;
    // The closest value that would be denied, in the same units. Infinitely close if the rule declined.
    double threshold;
    // A WOLFGATE_REASON_* value.
    uint32_t reason;
    // The columns that the probe was turned by for its best fit. Templates only.
    int32_t shift;
    // The bits valid in both templates at that shift. Templates only.
    uint64_t valid_bits;
    // The other subjects that had a distance.
    uint64_t cohort_size;
    // The entropy in bits of the probe's distances, which set the threshold. NaN if there is none.
    double entropy;
    // No input opens more than this share of the claimable subjects. It holds by counting. For
    // scores or a card it holds only if the claimed template is like the cohort's: one encoder, one
    // score a subject, and nobody filtered out. 1 is no bound.
    double guaranteed_bound;
    // Delta. Where it is below the guaranteed bound, it rests on the rule's model of the tail.
    double modelled_bound;
} wolfgate_decision;
#define WOLFGATE_DECISION_INIT WOLFGATE_SIZED(wolfgate_decision)

// The mean and standard deviation of one enrolled template's scores against other people.
typedef struct wolfgate_profile {
    double mean;
    double spread;
} wolfgate_profile;

// What one probe scored against the claimed subject and a whole cohort.
typedef struct wolfgate_scores {
    uint32_t size;
    // A WOLFGATE_ORDER_* value.
    uint32_t order;
    double claimed;
    const double *cohort;
    size_t count;
    // The claimed template's profile, and one for each score in the cohort; or both NULL.
    const struct wolfgate_profile *claimed_profile;
    const struct wolfgate_profile *cohort_profiles;
} wolfgate_scores;
#define WOLFGATE_SCORES_INIT WOLFGATE_SIZED(wolfgate_scores)

// How to search. A field left at 0 takes its default, and NULL in place of the struct takes them all.
typedef struct wolfgate_search {
    uint32_t size;
    // Up to 256. By default the caller's alone. They end before the call returns, and results do not
    // depend on their number.
    uint32_t threads;
    // The chance that a person who is not enrolled matches anyone at all: 0.0001 by default. It is
    // modelled, never guaranteed.
    double bound;
    // The nearest subjects to list, up to 1000: 10 by default.
    uint64_t candidates;
} wolfgate_search;
#define WOLFGATE_SEARCH_INIT WOLFGATE_SIZED(wolfgate_search)

// One of the subjects nearest to a probe.
typedef struct wolfgate_candidate {
    const char *subject;
    // The normalised distance.
    double distance;
    // 1 if it matches.
    uint32_t matched;
} wolfgate_candidate;

// The answer for one probe.
typedef struct wolfgate_identification {
    uint32_t size;
    // 1 if exactly one subject matches, which is then the first candidate.
    uint32_t accepted;
    // WOLFGATE_REASON_MATCH; WOLFGATE_REASON_AMBIGUOUS if several match; WOLFGATE_REASON_NO_MATCH,
    // the only reason that means "not enrolled"; or why there is no answer.
    uint32_t reason;
    uint32_t candidate_count;
    // Closest first and then by id, less any background subjects. Valid until the results are released.
    const struct wolfgate_candidate *candidates;
    // The distance that the matches are within, or that the nearest subject was not.
    double threshold;
    // The subjects that had a distance, background ones included.
    uint64_t searched;
    double modelled_bound;
} wolfgate_identification;
#define WOLFGATE_IDENTIFICATION_INIT WOLFGATE_SIZED(wolfgate_identification)

// Told how much of a long job is done, on the calling thread. Return 0 to go on, or anything else
// to cancel. It must not throw or longjmp.
typedef int32_t (*wolfgate_progress)(void *context, uint64_t done, uint64_t total);

// Two subjects that match each other.
typedef struct wolfgate_duplicate {
    // The id that sorts first.
    const char *first;
    const char *second;
    // The normalised distance.
    double distance;
} wolfgate_duplicate;

// What a salvage rescued.
typedef struct wolfgate_salvage {
    uint32_t size;
    // 1 if the old file's total was readable. If 0, more than `lost` may be lost.
    uint32_t lost_is_exact;
    // Subjects, background ones included.
    uint64_t recovered;
    uint64_t lost;
} wolfgate_salvage;
#define WOLFGATE_SALVAGE_INIT WOLFGATE_SIZED(wolfgate_salvage)

// What you state about a file. A field left at zero comes from the format; where the format does not
// define it either, the call fails with BAD_ARGUMENT and names it. Nothing is guessed. A NULL layout
// states nothing. docs/formats.md describes the formats.
typedef struct wolfgate_layout {
    uint32_t size;
    // A WOLFGATE_FORMAT_* value. Zero goes by each file's name: .json, .jsonl, .ndjson, .csv, .tsv or .bin.
    uint32_t format;
    // A WOLFGATE_MASKS_* value.
    uint32_t masks;
    // A WOLFGATE_BIT_ORDER_* value.
    uint32_t bit_order;
    // A WOLFGATE_IDS_* value.
    uint32_t ids;
    // The bytes of NUL-padded id that start each binary record.
    uint32_t id_bytes;
    // With a database, NULL is the database's.
    const struct wolfgate_geometry *geometry;
    // For an export in open-iris's format: this label on each record, or NULL for none.
    const char *iris_code_version;
} wolfgate_layout;
#define WOLFGATE_LAYOUT_INIT WOLFGATE_SIZED(wolfgate_layout)

// What an import did.
typedef struct wolfgate_imported {
    uint32_t size;
    // Always 0: run wolfgate_db_find_duplicates afterwards.
    uint32_t checked_for_duplicates;
    // New subjects and new templates.
    uint64_t subjects;
    uint64_t templates;
    // Captures that failed or have under 5% of their bits valid. They were not enrolled.
    uint64_t failed_captures;
    // Files in the folder that are not about templates.
    uint64_t other_files;
} wolfgate_imported;
#define WOLFGATE_IMPORTED_INIT WOLFGATE_SIZED(wolfgate_imported)

// The settings of an evaluation or an audit. Zero or NULL is the default for each, and NULL in place
// of the struct is all the defaults. docs/evaluation.md gives the method and the reports' keys.
typedef struct wolfgate_trial {
    uint32_t size;
    // WOLFGATE_TRIAL_* values.
    uint32_t flags;
    // The false match rates to ask each rule for: up to 16, or one in an audit. The defaults are
    // 0.01, 0.001 and 0.0001, and in an audit 0.0001.
    const double *rates;
    size_t rate_count;
    // Your own fixed threshold, as a raw distance or a score. By default one is tuned.
    const double *threshold;
    // The least and the greatest score that is not a failure, as in wolfgate_policy_set_score_range.
    const double *score_range;
    // A WOLFGATE_ORDER_* value. By default the labels show it.
    uint32_t order;
    // The least bits that the fixed rule needs valid in both templates. The default is a tenth of them.
    uint32_t floor;
    // An audit's steps of hill climbing against each rule. The default is 500.
    uint32_t steps;
    // The same seed gives an audit the same wolves.
    uint32_t seed;
    // Told how each stage is going.
    wolfgate_progress progress;
    void *context;
} wolfgate_trial;
#define WOLFGATE_TRIAL_INIT WOLFGATE_SIZED(wolfgate_trial)

// One try at a device. Each name is at most 1024 bytes, and NULL or "" if it is not known.
typedef struct wolfgate_attempt {
    uint32_t size;
    // A WOLFGATE_RESULT_* value.
    uint32_t result;
    // Seconds since 1970, UTC, or 0 for now. A wrong clock never loses or repeats an attempt.
    int64_t time;
    // The identity claimed.
    const char *subject;
    // The same for all tries in one stay at the device, such as a ticket number. It may recur on
    // another day or for another subject.
    const char *visit;
    // The reader or kiosk.
    const char *device;
    // A WOLFGATE_KIND_* value.
    uint32_t kind;
    // Leave it 0.
    uint32_t reserved;
} wolfgate_attempt;
#define WOLFGATE_ATTEMPT_INIT WOLFGATE_SIZED(wolfgate_attempt)

// What to report. A field left at 0 takes its default. Rates are shares: 0.001 is 0.1%.
typedef struct wolfgate_report_options {
    uint32_t size;
    // WOLFGATE_REPORT_* values, joined with |.
    uint32_t flags;
    // The first second to count, since 1970 in UTC. By default, the start.
    int64_t since;
    // The first second not to count. By default, none.
    int64_t until;
    // The vendor's false rejection rate, to be judged.
    double claimed_frr;
    // The vendor's false acceptance rate, to be judged.
    double claimed_far;
    // Of every interval. By default 0.95.
    double confidence;
    // The chance allowed of flagging any user by mistake, and likewise any device. By default 0.05.
    double false_alarm;
    // Flags the users whose rate is shown to be above this. By default, those who stand out.
    double tolerable_rate;
    // For the share of people who fail this many tries in a row: at most 100, and by default 3.
    uint32_t tries;
    // A WOLFGATE_INTERVAL_* value other than NAIVE.
    uint32_t interval;
    // A WOLFGATE_METHOD_* value.
    uint32_t method;
    // Leave it 0.
    uint32_t reserved;
} wolfgate_report_options;
#define WOLFGATE_REPORT_OPTIONS_INIT WOLFGATE_SIZED(wolfgate_report_options)

// Users' counts: three arrays of `rows` items, with at most 10^15 attempts in all.
typedef struct wolfgate_counts {
    const uint64_t *failures;
    const uint64_t *attempts;
    // How many users had each row's counts. NULL means one each.
    const uint64_t *users;
    size_t rows;
} wolfgate_counts;

// A beta-binomial fit: each user fails at their own rate, drawn from Beta(alpha, beta). A figure that the
// data leave undefined is NaN.
typedef struct wolfgate_fit {
    uint32_t size;
    // A WOLFGATE_FIT_* value.
    uint32_t status;
    // The mean of users' rates.
    double mu;
    // The correlation between two attempts of one user: 1 / (1 + alpha + beta).
    double rho;
    double alpha;
    double beta;
    // Standard errors. They make poor intervals: use wolfgate_counts_interval.
    double mu_error;
    double rho_error;
    double alpha_error;
    double beta_error;
    // The log-likelihood, with the binomial coefficients.
    double loglik;
    // The same for the best binomial.
    double loglik_binomial;
    // The likelihood-ratio test against the binomial, whatever the method.
    double lr_statistic;
    double lr_p_value;
} wolfgate_fit;
#define WOLFGATE_FIT_INIT WOLFGATE_SIZED(wolfgate_fit)

// The distribution of one user's failures, at one count.
typedef struct wolfgate_distribution {
    uint32_t size;
    uint32_t reserved;
    // The probability of exactly that count.
    double pmf;
    // Its logarithm, which holds values too small for `pmf`.
    double ln_pmf;
    // Of that count or fewer.
    double cdf;
    // Of more.
    double upper_tail;
    double mean;
    double variance;
} wolfgate_distribution;
#define WOLFGATE_DISTRIBUTION_INIT WOLFGATE_SIZED(wolfgate_distribution)

// The size of a test.
typedef struct wolfgate_plan {
    uint32_t size;
    uint32_t reserved;
    // The users with whom the default interval is expected to meet the margin.
    uint64_t users;
    // Their attempts in all.
    uint64_t attempts;
    // The users by the normal approximation, which the profile interval approaches.
    uint64_t users_normal;
    // The users who are expected to give 30 independent errors, for Doddington's rule.
    uint64_t users_rule_of_30;
    // How many times more users are needed than if attempts were independent.
    double design_effect;
} wolfgate_plan;
#define WOLFGATE_PLAN_INIT WOLFGATE_SIZED(wolfgate_plan)

// The call worked. A denial is a call that worked.
#define WOLFGATE_OK 0

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// The linked library's version, such as "1.2.3". WOLFGATE_VERSION is the header's. Static text.
const char *wolfgate_version(void);

// The instructions that scans use on this processor: "avx512", "avx2", "neon" or "portable". All give the
// same results. Static text.
const char *wolfgate_kernel_name(void);

// A few words for a WOLFGATE_REASON_* value, for the operator. Static text, never NULL.
const char *wolfgate_reason_text(uint32_t reason);

// What went wrong in this thread's last call that returned a status, or "" if nothing did. Never
// NULL. The text is yours to read until this thread's next such call, and holds no template data.
const char *wolfgate_last_error(void);

// A few words for any status. Static text, never NULL.
const char *wolfgate_status_text(wolfgate_status status);

// The characters, valid until `text` is released; "" if `text` is NULL.
const char *wolfgate_text_chars(const struct wolfgate_text *text);

// Releases text.
void wolfgate_text_free(struct wolfgate_text *text);

// Makes a policy from a WOLFGATE_RULE_* value. `value` is delta, strictly between 0 and 1, or the
// threshold for WOLFGATE_RULE_DAUGMAN and WOLFGATE_RULE_FIXED.
//
// Fails with BAD_POLICY, as each setter does for a value out of range.
WOLFGATE_CHECK wolfgate_status wolfgate_policy_new(uint32_t rule, double value, struct wolfgate_policy **out);

// Releases a policy.
void wolfgate_policy_free(struct wolfgate_policy *policy);

// Makes delta, and the bounds that a decision reports, cover a whole visit of up to `tries` (1 to
// 1000; the default is 1). Each try is then held to delta / tries. You enforce the limit.
WOLFGATE_CHECK wolfgate_status wolfgate_policy_set_tries(struct wolfgate_policy *policy, uint32_t tries);

// Also requires the product's old threshold, so that nothing it denied is accepted. The claimed
// score, or over templates the raw distance, must be strictly closer than it: if the product accepts
// integer scores of 40 and up, pass 39.5. Where probes are fused, each must pass.
WOLFGATE_CHECK wolfgate_status wolfgate_policy_set_legacy_threshold(struct wolfgate_policy *policy, double threshold);

// Sets the share of a probe's bits that must be valid, from 0 to 1 (the default is 0.05). A probe
// with fewer, or with none, gets WOLFGATE_REASON_RECAPTURE under every rule.
WOLFGATE_CHECK wolfgate_status wolfgate_policy_set_min_valid_share(struct wolfgate_policy *policy, double share);

// Makes raw distances skip any shift where fewer than `bits` are valid in both templates (the
// default is 1). Normalised distances allow for the overlap already.
WOLFGATE_CHECK wolfgate_status wolfgate_policy_set_min_overlap(struct wolfgate_policy *policy, uint32_t bits);

// Says which scores are real: `least` to `most`, ends included, either of which may be infinite.
// Any other is a failed comparison. By default that is any negative score where lower is closer,
// and -1 where higher is.
WOLFGATE_CHECK
wolfgate_status wolfgate_policy_set_score_range(struct wolfgate_policy *policy,
                                                double least,
                                                double most);

// Creates a database file that only its owner can read, or one in memory if `path` is NULL.
//
// Fails with FILE_EXISTS (it never overwrites), FILE_NOT_FOUND (no such folder), BAD_GEOMETRY,
// NOT_UTF8 or DISK_FULL.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_create(const char *path,
                                   const struct wolfgate_geometry *geometry,
                                   struct wolfgate_db **out);

// Opens a database file, checks every record and loads it. `flags` is 0 or WOLFGATE_OPEN_READ_ONLY.
// Each later call first takes in what other handles and processes have committed.
//
// Fails with FILE_NOT_FOUND, FOREIGN_FILE, NEWER_FORMAT, TRUNCATED, DAMAGED or NOT_UTF8.
WOLFGATE_CHECK wolfgate_status wolfgate_db_open(const char *path, uint32_t flags, struct wolfgate_db **out);

// Releases a database, and wipes its templates from memory. Changes were saved as they were made.
void wolfgate_db_close(struct wolfgate_db *db);

// Counts the subjects, and gives the bounds that `policy` would have.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_info(const struct wolfgate_db *db,
                                 const struct wolfgate_policy *policy,
                                 struct wolfgate_info *info);

// Sets the most subjects in a cohort (30 or more; the default is 10,000) and stores it in the file.
// Past the cap the cohort is a secret random sample. A verification takes time in proportion to the
// cap, and delta is guaranteed only from a cohort of 1/delta.
//
// Fails with READ_ONLY or DISK_FULL.
WOLFGATE_CHECK wolfgate_status wolfgate_db_set_cohort_cap(struct wolfgate_db *db, size_t cap);

// Lists the subjects as of now, in byte order. `flags` is 0 or WOLFGATE_LIST_BACKGROUND.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_list(const struct wolfgate_db *db,
                                 uint32_t flags,
                                 struct wolfgate_subjects **out);

// The id at `index`, valid until the list is released. NULL past the end, or if `subjects` is NULL.
const char *wolfgate_subjects_get(const struct wolfgate_subjects *subjects, size_t index);

// Releases a list.
void wolfgate_subjects_free(struct wolfgate_subjects *subjects);

// Counts one subject's templates.
//
// Fails with UNKNOWN_SUBJECT or NOT_UTF8.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_count_templates(const struct wolfgate_db *db,
                                            const char *subject,
                                            size_t *count);

// Copies a subject's template, counting from the oldest as 0, into two buffers of `len` bytes. The
// bytes are those that were enrolled; a template with no mask gets one of all ones.
//
// Fails with UNKNOWN_SUBJECT, NOT_UTF8 or BUFFER_TOO_SMALL.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_read_template(const struct wolfgate_db *db,
                                          const char *subject,
                                          size_t index,
                                          uint8_t *code,
                                          uint8_t *mask,
                                          size_t len);

// Enrols a template under an id of 1 to 1024 bytes. `flags` is 0, or WOLFGATE_ENROLL_* values ORed
// together. When it returns WOLFGATE_OK, the change is on the disk.
//
// Fails with SUBJECT_EXISTS; TOO_LITTLE_DATA; DUPLICATE or LAMB, which wolfgate_db_inspect
// explains; UNKNOWN_SUBJECT, if adding or replacing; WRONG_LENGTH, NOT_UTF8, LIMIT, READ_ONLY or
// DISK_FULL.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_enroll(struct wolfgate_db *db,
                                   const char *subject,
                                   const struct wolfgate_template *item,
                                   uint32_t flags);

// Enrols all of the items in order, in one transaction, or none of them. The duplicate check also
// sees the earlier items that passed it. Unless it is NULL, `*failed` gets the index of the item
// that failed, or `count` if none did.
//
// Fails as wolfgate_db_enroll does.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_enroll_batch(struct wolfgate_db *db,
                                         const struct wolfgate_enrollment *items,
                                         size_t count,
                                         size_t *failed);

// Removes a subject, claimable or background, and overwrites its id and templates in the file.
// Every process stops accepting it from its next call.
//
// Fails with UNKNOWN_SUBJECT, NOT_UTF8, READ_ONLY or DISK_FULL.
WOLFGATE_CHECK wolfgate_status wolfgate_db_remove(struct wolfgate_db *db, const char *subject);

// Runs enrolment's checks without enrolling. `subject` is whose template it would be, and is not
// compared with; it may be NULL. Unless `whom` is NULL, `*whom` gets the id of the subject that the
// template matches, or NULL if there is none. That id is for the operator, not the person enrolling.
//
// Fails with WRONG_LENGTH or NOT_UTF8.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_inspect(const struct wolfgate_db *db,
                                    const char *subject,
                                    const struct wolfgate_template *item,
                                    struct wolfgate_inspection *inspection,
                                    struct wolfgate_text **whom);

// Decides whether `probe` is the claimed subject, with a threshold set for that probe from its
// distances to the other subjects. It waits for no scan, and for a writer only to take in a commit.
//
// Fails with UNKNOWN_SUBJECT, WRONG_LENGTH or NOT_UTF8.
WOLFGATE_CHECK
wolfgate_status wolfgate_verify(const struct wolfgate_db *db,
                                const struct wolfgate_policy *policy,
                                const char *subject,
                                const struct wolfgate_template *probe,
                                struct wolfgate_decision *decision);

// Decides from 1 to 10 eyes or fingers at once, under one bound. Enrol each as a template of the
// one subject; every probe is compared with all of them, and every probe needs enough usable data.
// With several, `distance` and `threshold` are sums of standard units, for which lower is closer.
//
// Fails as wolfgate_verify does, or with BAD_POLICY for several probes under a fixed threshold.
WOLFGATE_CHECK
wolfgate_status wolfgate_verify_fused(const struct wolfgate_db *db,
                                      const struct wolfgate_policy *policy,
                                      const char *subject,
                                      const struct wolfgate_template *probes,
                                      size_t count,
                                      struct wolfgate_decision *decision);

// Decides against a reference that is not enrolled, such as an ID card's, with the database as the
// cohort. If the holder is enrolled too, that subject is left out: by id if `holder` is one, and
// otherwise (it may be NULL) by searching the cohort for the reference, which doubles the time.
// Authenticate the card yourself: whoever can write a reference can match it.
//
// Fails with WRONG_LENGTH or NOT_UTF8.
WOLFGATE_CHECK
wolfgate_status wolfgate_verify_reference(const struct wolfgate_db *db,
                                          const struct wolfgate_policy *policy,
                                          const struct wolfgate_template *reference,
                                          const char *holder,
                                          const struct wolfgate_template *probe,
                                          struct wolfgate_decision *decision);

// Gives a probe's threshold and entropy with no claim: those that a claim on its nearest subject
// would get, with `distance` to that subject. `accepted` is always 0, and `reason` is
// WOLFGATE_REASON_NO_MATCH unless the rule declines. It scans every subject.
//
// Fails with WRONG_LENGTH.
WOLFGATE_CHECK
wolfgate_status wolfgate_threshold(const struct wolfgate_db *db,
                                   const struct wolfgate_policy *policy,
                                   const struct wolfgate_template *probe,
                                   struct wolfgate_decision *decision);

// Compares one pair with no database, under WOLFGATE_RULE_FIXED for the raw distance or
// WOLFGATE_RULE_DAUGMAN for the normalised one. With no cohort there is no bound on wolves.
//
// Fails with BAD_POLICY for any other rule, BAD_GEOMETRY or WRONG_LENGTH.
WOLFGATE_CHECK
wolfgate_status wolfgate_compare(const struct wolfgate_geometry *geometry,
                                 const struct wolfgate_policy *policy,
                                 const struct wolfgate_template *reference,
                                 const struct wolfgate_template *probe,
                                 struct wolfgate_decision *decision);

// Decides a claim from your own matcher's scores for one probe: `claimed` against the claimed
// subject, and `cohort` against at least 30 others, one score each, in any order and with nobody
// filtered out. `order` is a WOLFGATE_ORDER_* value. `distance` and `threshold` come back as scores.
//
// A failed comparison (see wolfgate_policy_set_score_range) drops out of the cohort; as the claim
// it gets WOLFGATE_REASON_RECAPTURE. A tie with the threshold is denied.
//
// Fails with BAD_SCORE for NaN or infinity, or BAD_POLICY for WOLFGATE_RULE_DAUGMAN.
WOLFGATE_CHECK
wolfgate_status wolfgate_verify_scores(const struct wolfgate_policy *policy,
                                       double claimed,
                                       const double *cohort,
                                       size_t count,
                                       uint32_t order,
                                       struct wolfgate_decision *decision);

// The same from a candidate list: the `count` closest of the `searched` other subjects. Neither
// includes the claimed one. A list as long as wolfgate_candidates_needed says gives exactly the
// whole cohort's decision. The default rule takes one as short as 17, and fits a shorter tail.
//
// Fails as wolfgate_verify_scores does, or with BAD_ARGUMENT for a list too short for the rule.
WOLFGATE_CHECK
wolfgate_status wolfgate_verify_candidates(const struct wolfgate_policy *policy,
                                           double claimed,
                                           const double *candidates,
                                           size_t count,
                                           size_t searched,
                                           uint32_t order,
                                           struct wolfgate_decision *decision);

// Gives the length of candidate list that stands for all `searched` other subjects: about the square
// root of that under the default rule, and all of them under the Gaussian one.
WOLFGATE_CHECK
wolfgate_status wolfgate_candidates_needed(const struct wolfgate_policy *policy,
                                           size_t searched,
                                           size_t *count);

// Gives a probe's threshold and entropy with no claim, as wolfgate_threshold does, from its scores
// against the `count` closest of `searched` subjects.
//
// Fails as wolfgate_verify_candidates does.
WOLFGATE_CHECK
wolfgate_status wolfgate_threshold_scores(const struct wolfgate_policy *policy,
                                          const double *scores,
                                          size_t count,
                                          size_t searched,
                                          uint32_t order,
                                          struct wolfgate_decision *decision);

// Measures an enrolled template from its scores against at least 30 other people; a few hundred are
// better. Store the profile with the template. It must not depend on who claims it later.
//
// Fails with BAD_SCORE.
WOLFGATE_CHECK
wolfgate_status wolfgate_profile_from_scores(const struct wolfgate_policy *policy,
                                             const double *scores,
                                             size_t count,
                                             uint32_t order,
                                             struct wolfgate_profile *profile);

// Decides from the scores of 1 to 10 eyes or fingers, under one bound, with profiles if you have
// them. Under the default rule, profiles protect templates that many probes match, and turn fewer
// genuine users away. `sets` is an array of `count` pointers.
//
// With several sets, the cohorts list the same subjects in the same order, and may be from
// different matchers. A subject with a failed comparison in any set drops out, and `distance` and
// `threshold` are sums of standard units, for which lower is closer.
//
// Fails as wolfgate_verify_scores does, or with BAD_POLICY for several sets under a fixed threshold.
WOLFGATE_CHECK
wolfgate_status wolfgate_verify_score_sets(const struct wolfgate_policy *policy,
                                           const struct wolfgate_scores *const *sets,
                                           size_t count,
                                           struct wolfgate_decision *decision);

// Searches every subject for each of `count` probes. A batch shares each pass over memory. The
// search sees the database as of its start, and holds up neither verifiers nor writers.
//
// Fails with WRONG_LENGTH, or BAD_POLICY for a bound outside 0 to 1.
WOLFGATE_CHECK
wolfgate_status wolfgate_identify(const struct wolfgate_db *db,
                                  const struct wolfgate_search *search,
                                  const struct wolfgate_template *probes,
                                  size_t count,
                                  struct wolfgate_results **out);

// Reads the answer for the probe at `index`.
WOLFGATE_CHECK
wolfgate_status wolfgate_results_get(const struct wolfgate_results *results,
                                     size_t index,
                                     struct wolfgate_identification *identification);

// Releases the answers of a search.
void wolfgate_results_free(struct wolfgate_results *results);

// Searches this database as shard number `shard` (from 0) of `shards`, which hold different
// subjects. The summary is text of up to about 100 kB, with ids and distances and no template.
//
// Fails as wolfgate_identify does.
WOLFGATE_CHECK
wolfgate_status wolfgate_shard_search(const struct wolfgate_db *db,
                                      const struct wolfgate_search *search,
                                      const struct wolfgate_template *probe,
                                      uint32_t shard,
                                      uint32_t shards,
                                      struct wolfgate_text **summary);

// Merges every shard's summary, in any order, into one result: exactly that of one database with
// all their subjects. Summaries carry a checksum, not a signature, so move them by a trusted route.
//
// Fails with BAD_SHARD if one is missing, NULL, repeated, damaged or from another search.
WOLFGATE_CHECK
wolfgate_status wolfgate_shard_merge(const struct wolfgate_search *search,
                                     const char *const *summaries,
                                     size_t count,
                                     struct wolfgate_results **out);

// Searches for every subject's templates among all the other subjects, background ones included.
// The bound applies to each of those searches, and the time grows as the square of the subjects.
// `progress` may be NULL.
//
// Fails with CANCELLED, or BAD_POLICY for a bound outside 0 to 1.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_find_duplicates(const struct wolfgate_db *db,
                                            const struct wolfgate_search *search,
                                            wolfgate_progress progress,
                                            void *context,
                                            struct wolfgate_duplicates **out);

// The pair at `index`, closest first, valid until the pairs are released. NULL past the end, or if
// `duplicates` is NULL.
const struct wolfgate_duplicate *wolfgate_duplicates_get(const struct wolfgate_duplicates *duplicates, size_t index);

// Releases pairs.
void wolfgate_duplicates_free(struct wolfgate_duplicates *duplicates);

// Checks every page and record of a database file, in little memory. It may be in use.
//
// Fails as wolfgate_db_open does, with a message that names the damage.
WOLFGATE_CHECK wolfgate_status wolfgate_db_check(const char *path);

// Copies the database as of one moment to a new file that only its owner can read, and checks the
// copy. Verifiers carry on meanwhile; writers wait, and may get BUSY.
//
// Fails with FILE_EXISTS, FILE_NOT_FOUND (no such folder), NOT_UTF8 or DISK_FULL.
WOLFGATE_CHECK wolfgate_status wolfgate_db_backup(const struct wolfgate_db *db, const char *path);

// Writes every sound record of a damaged or truncated file to a new database. The damage costs only
// the subjects whose bytes it touched.
//
// Fails with FILE_NOT_FOUND, FILE_EXISTS, FOREIGN_FILE (nothing to rescue), NOT_UTF8 or DISK_FULL.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_salvage(const char *damaged_path,
                                    const char *new_path,
                                    struct wolfgate_salvage *salvage);

// Enrols every template of a file or folder in one transaction, or on any failure none. Records with
// one id make one subject. The duplicate check is skipped. `progress` may be NULL; it counts bytes,
// and must not use `db`. Unless `details` is NULL it receives JSON that names what was left out.
//
// Fails with BAD_INPUT or WRONG_LENGTH (the message names the file and line), FOREIGN_FILE,
// FILE_NOT_FOUND, SUBJECT_EXISTS, TOO_LITTLE_DATA (no capture is usable), BAD_GEOMETRY, NOT_UTF8,
// LIMIT, CANCELLED, READ_ONLY or DISK_FULL.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_import(struct wolfgate_db *db,
                                   const char *path,
                                   const struct wolfgate_layout *layout,
                                   uint32_t flags,
                                   wolfgate_progress progress,
                                   void *context,
                                   struct wolfgate_imported *imported,
                                   struct wolfgate_text **details);

// Writes every template as of one moment to a new file that only its owner can read. The format is
// open-iris's, and the polarity and bit order are wolfgate's own, unless `layout` states others.
// `progress` may be NULL; it counts templates, and must not use `db`.
//
// Fails with FILE_EXISTS (it never overwrites), FILE_NOT_FOUND (no such folder), NOT_UTF8, CANCELLED
// or DISK_FULL, and with BAD_ARGUMENT where the layout would lose a mask, cut an id short or make a
// background subject claimable.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_export(const struct wolfgate_db *db,
                                   const char *path,
                                   const struct wolfgate_layout *layout,
                                   wolfgate_progress progress,
                                   void *context);

// Reads a file of one template, such as a probe, into two buffers of `capacity` bytes each, in
// wolfgate's own polarity and bit order. A template with no mask is given one of all ones.
//
// Fails as wolfgate_db_import does, and with BUFFER_TOO_SMALL.
WOLFGATE_CHECK
wolfgate_status wolfgate_template_read(const char *path,
                                       const struct wolfgate_layout *layout,
                                       const struct wolfgate_geometry *geometry,
                                       uint8_t *code,
                                       uint8_t *mask,
                                       size_t capacity);

// Compares the rules on a file or folder of labelled templates, or on a table of another matcher's
// labelled scores. `report` receives JSON.
//
// Fails as wolfgate_db_import does, and with BAD_INPUT where there are no genuine or no impostor pairs.
WOLFGATE_CHECK
wolfgate_status wolfgate_evaluate(const char *path,
                                  const struct wolfgate_layout *layout,
                                  const struct wolfgate_trial *trial,
                                  struct wolfgate_text **report);

// The same for `subjects` * `subjects` scores in memory, row by row. A row is a probe, the diagonal is
// genuine, and NaN is a missing score.
//
// Fails with BAD_INPUT, LIMIT (past 50 million scores) or CANCELLED.
WOLFGATE_CHECK
wolfgate_status wolfgate_evaluate_matrix(const double *scores,
                                         size_t subjects,
                                         const struct wolfgate_trial *trial,
                                         struct wolfgate_text **report);

// Builds wolves from some of a database's subjects, and tries them on the others under each rule. It
// works on a copy, takes seconds, and changes nothing. `report` receives JSON. The callback must not
// use `db`.
//
// Fails with BAD_INPUT (under 62 subjects), BAD_POLICY, LIMIT or CANCELLED.
WOLFGATE_CHECK
wolfgate_status wolfgate_db_audit(const struct wolfgate_db *db,
                                  const struct wolfgate_trial *trial,
                                  struct wolfgate_text **report);

// Opens a log, or creates one that only its owner can read if there is no such file.
//
// Fails with FILE_NOT_FOUND (no such folder), FOREIGN_FILE, NEWER_FORMAT, TRUNCATED, DAMAGED, DISK_FULL
// or NOT_UTF8.
WOLFGATE_CHECK wolfgate_status wolfgate_log_open(const char *path, struct wolfgate_log **out);

// Releases a log. Attempts were saved as they were recorded.
void wolfgate_log_close(struct wolfgate_log *log);

// Records an attempt. It is on the disk when the call returns.
//
// Fails with LIMIT (a name is too long), NOT_UTF8, READ_ONLY or DISK_FULL.
WOLFGATE_CHECK wolfgate_status wolfgate_log_record(struct wolfgate_log *log, const struct wolfgate_attempt *attempt);

// Adds the attempts that the log at `path` has and `log` lacks. Merging again, or merging a copy, adds
// nothing. An attempt that was erased from either log ends up erased from `log`. `added` may be NULL.
//
// Fails with FILE_NOT_FOUND, FOREIGN_FILE, NEWER_FORMAT, TRUNCATED, NOT_UTF8, READ_ONLY or DISK_FULL.
// Repeat a failed call: it may have erased attempts and not yet cleared their bytes.
WOLFGATE_CHECK wolfgate_status wolfgate_log_merge(struct wolfgate_log *log, const char *path, uint64_t *added);

// Erases every attempt of a subject, and rebuilds the file so that none of their bytes remain. That
// takes memory and disk space of the file's size. `erased` may be NULL; a subject with no attempts is
// no failure. The log keeps no trace of the name, so erase it from each kiosk's log: attempts that this
// log has never held would still come in with a merge.
//
// Fails with NOT_UTF8, READ_ONLY or DISK_FULL. Repeat a failed call: it may have erased the attempts
// and not yet cleared their bytes.
WOLFGATE_CHECK wolfgate_status wolfgate_log_erase(struct wolfgate_log *log, const char *subject, uint64_t *erased);

// Writes the attempts to a new CSV file that only its owner can read. `written` may be NULL.
//
// Fails with FILE_EXISTS (it never overwrites), FILE_NOT_FOUND (no such folder), NOT_UTF8 or DISK_FULL.
WOLFGATE_CHECK wolfgate_status wolfgate_log_export(const struct wolfgate_log *log, const char *path, uint64_t *written);

// Reports on a log: its rates with intervals that count users, and the users and devices to look at.
// The text names users, so it is for the operator. Others can go on recording meanwhile, and an empty
// log is no failure. `options` may be NULL.
//
// Fails with LIMIT, or BAD_INPUT if the method needs equal attempts.
WOLFGATE_CHECK
wolfgate_status wolfgate_log_report(const struct wolfgate_log *log,
                                    const struct wolfgate_report_options *options,
                                    struct wolfgate_text **out);

// The same for logs, CSV files of attempts and CSV files of counts, taken together. An attempt that is
// in several logs counts once. `options` may be NULL.
//
// Fails with BAD_INPUT (the message names the file and line), FILE_NOT_FOUND, FOREIGN_FILE, NEWER_FORMAT,
// TRUNCATED, DAMAGED, BUSY, IO, LIMIT or NOT_UTF8.
WOLFGATE_CHECK
wolfgate_status wolfgate_report_files(const char *const *paths,
                                      size_t count,
                                      const struct wolfgate_report_options *options,
                                      struct wolfgate_text **out);

// Fits the beta-binomial by a WOLFGATE_METHOD_*.
//
// Fails with LIMIT, or BAD_INPUT: no attempts, more failures than attempts, or unequal attempts for a
// method that needs equal ones.
WOLFGATE_CHECK
wolfgate_status wolfgate_counts_fit(const struct wolfgate_counts *counts,
                                    uint32_t method,
                                    struct wolfgate_fit *out);

// A two-sided WOLFGATE_INTERVAL_* for the mean of users' rates, at a confidence such as 0.95. After a
// failure the limits are NaN.
//
// Fails with LIMIT, or BAD_INPUT: no attempts, or more failures than attempts.
WOLFGATE_CHECK
wolfgate_status wolfgate_counts_interval(const struct wolfgate_counts *counts,
                                         uint32_t interval,
                                         double confidence,
                                         double *low,
                                         double *high);

// The beta-binomial distribution, for alpha and beta from 1e-100 to 1e100. With `failures` equal to
// `attempts`, `pmf` is the share of people who fail that many tries in a row.
//
// Fails with LIMIT above 10^15 attempts.
WOLFGATE_CHECK
wolfgate_status wolfgate_beta_binomial(double alpha,
                                       double beta,
                                       uint64_t attempts,
                                       uint64_t failures,
                                       struct wolfgate_distribution *out);

// The same from the mean rate and rho, each from 0 to 1. With rho 0 it is the binomial.
WOLFGATE_CHECK
wolfgate_status wolfgate_beta_binomial_from_mean(double mu,
                                                 double rho,
                                                 uint64_t attempts,
                                                 uint64_t failures,
                                                 struct wolfgate_distribution *out);

// The smallest test whose interval is expected to be no wider than twice `margin`, given the rate and rho
// that you expect and the attempts that each user will make. `confidence` is such as 0.95.
//
// Fails with LIMIT if that takes more than 10^15 attempts.
WOLFGATE_CHECK
wolfgate_status wolfgate_plan_test(double rate,
                                   double rho,
                                   uint64_t attempts_each,
                                   double margin,
                                   double confidence,
                                   struct wolfgate_plan *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* WOLFGATE_H */
