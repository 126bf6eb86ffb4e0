/* A million calls, of kinds that work and kinds that fail, leave the heap as it was. */
#include "support.h"

#include <malloc.h>

static size_t allocated(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }

static unsigned round_of_calls(wolfgate_db *db, unsigned round) {
    static double cohort[40];
    for (int i = 0; i < 40; i++) cohort[i] = i;
    eye seen;
    const wolfgate_template probe = capture(&seen, round % 40, 1);
    wolfgate_decision decision = WOLFGATE_DECISION_INIT;
    wolfgate_policy *policy;
    wolfgate_subjects *subjects;
    check(wolfgate_policy_new(WOLFGATE_RULE_FIXED, 0.3, &policy));
    check(wolfgate_verify(db, policy, id_of(round % 40), &probe, &decision));
    check(wolfgate_verify_scores(NULL, 99, cohort, 40, 1, &decision));
    REQUIRE(wolfgate_verify(db, NULL, "nobody", &probe, &decision) == WOLFGATE_ERROR_UNKNOWN_SUBJECT);
    REQUIRE(wolfgate_verify_scores(NULL, 99, cohort, 40, 0, &decision) == WOLFGATE_ERROR_BAD_ARGUMENT);
    wolfgate_policy_free(policy);
    if (round % 16) return 6;

    wolfgate_results *results;
    check(wolfgate_verify(db, NULL, id_of(round % 40), &probe, &decision));
    check(wolfgate_identify(db, NULL, &probe, 1, &results));
    check(wolfgate_db_list(db, 0, &subjects));
    wolfgate_results_free(results);
    wolfgate_subjects_free(subjects);
    if (round % 256) return 11;

    check(enroll(db, 1000 + round));
    check(wolfgate_db_remove(db, id_of(1000 + round)));
    return 13;
}

int main(void) {
    wolfgate_db *db;
    check(wolfgate_db_create(NULL, &EYE_GEOMETRY, &db));
    enroll_people(db, 0, 40);
    unsigned round = 0, calls = 0;
    while (round < 4096) round_of_calls(db, round++);
    const size_t before = allocated();
    while (calls < 1000000) calls += round_of_calls(db, round++);
    /* The rarest call is made 600 times, so the least leak in it would pass this. */
    REQUIRE(allocated() < before + 600 * 32);
    printf("a million calls\n");
    wolfgate_db_close(db);
    return 0;
}
