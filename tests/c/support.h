/* What the C tests share. */
#define _GNU_SOURCE
#include <string.h>
#include <unistd.h>

#include "../../c-examples/example.h"

#define REQUIRE(condition)                                                                               \
    do {                                                                                                 \
        if (!(condition)) {                                                                              \
            fprintf(stderr, "line %d: %s (last error: %s)\n", __LINE__, #condition, wolfgate_last_error()); \
            _exit(EXIT_FAILURE);                                                                         \
        }                                                                                                \
    } while (0)

static inline wolfgate_status enroll(wolfgate_db *db, unsigned person) {
    eye seen;
    wolfgate_template item = capture(&seen, person, 0);
    return wolfgate_db_enroll(db, id_of(person), &item, 0);
}

/* 1 if the person is accepted as themselves, and 0 if they are not enrolled. */
static inline int is_enrolled(const wolfgate_db *db, unsigned person) {
    eye seen;
    wolfgate_template probe = capture(&seen, person, 1);
    wolfgate_decision decision = WOLFGATE_DECISION_INIT;
    wolfgate_status status = wolfgate_verify(db, NULL, id_of(person), &probe, &decision);
    REQUIRE(status == WOLFGATE_ERROR_UNKNOWN_SUBJECT || (status == WOLFGATE_OK && decision.accepted));
    return status == WOLFGATE_OK;
}

/* Imports `count` people from a file of binary records. */
static inline wolfgate_status import_people(wolfgate_db *db, unsigned first, unsigned count) {
    FILE *file = fopen("batch.bin", "wb");
    REQUIRE(file);
    for (unsigned person = first; person < first + count; person++) {
        struct { char id[32]; eye seen; } record = {{0}, {{0}, {0}}};
        strcpy(record.id, id_of(person));
        capture(&record.seen, person, 0);
        REQUIRE(fwrite(&record, sizeof record, 1, file) == 1);
    }
    REQUIRE(fclose(file) == 0);
    wolfgate_layout layout = WOLFGATE_LAYOUT_INIT;
    layout.masks = WOLFGATE_MASKS_VALID, layout.bit_order = WOLFGATE_BIT_ORDER_MSB, layout.id_bytes = 32;
    wolfgate_imported imported = WOLFGATE_IMPORTED_INIT;
    return wolfgate_db_import(db, "batch.bin", &layout, 0, NULL, NULL, &imported, NULL);
}

static inline wolfgate_status log_attempt(wolfgate_log *log) {
    wolfgate_attempt attempt = WOLFGATE_ATTEMPT_INIT;
    attempt.result = WOLFGATE_RESULT_ACCEPTED, attempt.subject = "someone";
    return wolfgate_log_record(log, &attempt);
}

static inline unsigned attempts_in(const wolfgate_log *log) {
    uint64_t written;
    check(wolfgate_log_export(log, "attempts.csv", &written));
    REQUIRE(remove("attempts.csv") == 0);
    return (unsigned)written;
}

static inline unsigned subjects_in(const wolfgate_db *db) {
    wolfgate_info info = WOLFGATE_INFO_INIT;
    check(wolfgate_db_info(db, NULL, &info));
    return (unsigned)info.subjects;
}
