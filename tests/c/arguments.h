/* A sound argument for every parameter of the C API, for the calls that tests/holding_up/nulls.rs writes. */
#include "support.h"

#include <sys/wait.h>

static wolfgate_db *db, *db_out;
static wolfgate_log *log_, *log_out;
static wolfgate_policy *policy, *fixed, *policy_out;
static wolfgate_text *text, *text_out;
static wolfgate_subjects *subjects, *subjects_out;
static wolfgate_results *results, *results_out;
static wolfgate_duplicates *duplicates, *duplicates_out;
static wolfgate_template template_, stranger;
static wolfgate_enrollment enrollment;
static wolfgate_profile profile;
static const wolfgate_scores *sets[1];
static const char *summaries[1], *paths[1] = {"attempts.log"};
static double numbers[40 * 40], number;
static uint8_t bytes[2][EYE_BYTES];
static uint64_t integer, tallies[1] = {3};
static size_t length;
static const wolfgate_counts counts = {tallies, tallies, NULL, 1};
static const wolfgate_geometry geometry = {8, 128, 2, 7};

#define SIZED(name) static wolfgate_##name name = WOLFGATE_SIZED(wolfgate_##name)
SIZED(info); SIZED(inspection); SIZED(decision); SIZED(scores); SIZED(search); SIZED(identification); SIZED(salvage);
SIZED(layout); SIZED(imported); SIZED(trial); SIZED(attempt); SIZED(report_options); SIZED(fit); SIZED(distribution);
SIZED(plan);

static int32_t progress(void *context, uint64_t done, uint64_t total) { return (void)context, done > total; }

static void write_records(const char *path, unsigned first, unsigned people, unsigned captures) {
    FILE *file = fopen(path, "wb");
    for (unsigned record = 0; record < people * captures; record++) {
        struct { char id[16]; eye seen; } item = {{0}, {{0}, {0}}};
        strcpy(item.id, id_of(first + record / captures));
        capture(&item.seen, first + record / captures, record % captures);
        REQUIRE(fwrite(&item, sizeof item, 1, file) == 1);
    }
    fclose(file);
}

static void set_up(void) {
    static eye seen[2];
    template_ = capture(&seen[0], 0, 1), stranger = capture(&seen[1], 999, 0);
    enrollment = (wolfgate_enrollment){"new", stranger, 0};
    for (int i = 0; i < 40 * 40; i++) numbers[i] = i % 41 ? i % 37 : 99;
    scores.order = 1, scores.cohort = numbers, scores.count = 40, sets[0] = &scores;
    layout.masks = WOLFGATE_MASKS_VALID, layout.bit_order = WOLFGATE_BIT_ORDER_MSB, layout.id_bytes = 16;
    layout.geometry = &geometry, trial.steps = 1;
    attempt.result = WOLFGATE_RESULT_ACCEPTED, attempt.subject = "person-0";
    write_records("many.bin", 100, 4, 2);
    write_records("one.bin", 200, 1, 1);

    check(wolfgate_db_create("people.db", &geometry, &db));
    wolfgate_db_close(db);
    check(wolfgate_db_create(NULL, &geometry, &db));
    enroll_people(db, 0, 64);
    check(wolfgate_log_open("other.log", &log_));
    wolfgate_log_close(log_);
    check(wolfgate_log_open("attempts.log", &log_));
    check(wolfgate_log_record(log_, &attempt));
    check(wolfgate_policy_new(WOLFGATE_RULE_ADAPTIVE, 0.01, &policy));
    check(wolfgate_policy_new(WOLFGATE_RULE_FIXED, 0.3, &fixed));
    check(wolfgate_shard_search(db, NULL, &template_, 0, 1, &text));
    summaries[0] = wolfgate_text_chars(text);
    check(wolfgate_db_list(db, 0, &subjects));
    check(wolfgate_identify(db, NULL, &template_, 1, &results));
    check(wolfgate_db_find_duplicates(db, NULL, NULL, NULL, &duplicates));
}

/* Makes the call in a child, so that it changes nothing for the next, and prints its status. */
#define TRY(name, status_of_call)                                             \
    do {                                                                      \
        int status;                                                           \
        remove("new.bin");                                                    \
        if (fork() == 0) _exit(status_of_call);                               \
        REQUIRE(wait(&status) > 0);                                           \
        printf("%s %d\n", name, WIFEXITED(status) ? WEXITSTATUS(status) : -1); \
    } while (0)
