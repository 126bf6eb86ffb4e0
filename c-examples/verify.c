/* Enrol people in a file, open it again, and verify claims.   Usage: verify [NEW_FILE] */
#include "example.h"

static void claim(const wolfgate_db *db, const char *what, unsigned person) {
    eye seen;
    wolfgate_template probe = capture(&seen, person, 1);
    wolfgate_decision decision = WOLFGATE_DECISION_INIT;
    check(wolfgate_verify(db, NULL, "person-7", &probe, &decision));
    printf("%s: %s (%s)\n", what, decision.accepted ? "accepted" : "denied", wolfgate_reason_text(decision.reason));
}

int main(int argc, char **argv) {
    const char *path = argc > 1 ? argv[1] : "people.db";
    wolfgate_db *db;
    printf("kernel: %s\n", wolfgate_kernel_name());

    check(wolfgate_db_create(path, &EYE_GEOMETRY, &db));
    enroll_people(db, 0, 10);
    claim(db, "person-7, among 10", 7);
    enroll_people(db, 10, 50);
    wolfgate_db_close(db);

    check(wolfgate_db_open(path, 0, &db));
    claim(db, "person-7, among 50", 7);
    claim(db, "a stranger as person-7", 1000);

    wolfgate_info info = WOLFGATE_INFO_INIT;
    check(wolfgate_db_info(db, NULL, &info));
    printf("bounds: guaranteed %g, modelled %g\n", info.guaranteed_bound, info.modelled_bound);

    /* Someone who is enrolled tries again under a second id. */
    eye seen;
    wolfgate_template again = capture(&seen, 7, 2);
    if (wolfgate_db_enroll(db, "newcomer", &again, 0) == WOLFGATE_ERROR_DUPLICATE) {
        wolfgate_inspection inspection = WOLFGATE_INSPECTION_INIT;
        wolfgate_text *whom;
        check(wolfgate_db_inspect(db, NULL, &again, &inspection, &whom));
        printf("newcomer: refused, as a duplicate of %s\n", wolfgate_text_chars(whom));
        wolfgate_text_free(whom);
    }
    wolfgate_db_close(db);
    return 0;
}
