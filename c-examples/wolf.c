/* A wolf claims to be everyone, under a fixed threshold and under the default rule. */
#include "example.h"

enum { PEOPLE = 100 };

static void try_everyone(const wolfgate_db *db, const char *name, uint32_t rule, double value) {
    wolfgate_policy *policy;
    check(wolfgate_policy_new(rule, value, &policy));
    /* Many matchers have no floor on valid bits. Ours is off too, so only the rules differ. */
    check(wolfgate_policy_set_min_valid_share(policy, 0));

    /* The wolf shows two bits. At one shift or another, they agree with nearly any eye. */
    const eye shown = {{0}, {0xc0}};
    const wolfgate_template wolf = {shown.code, shown.mask, EYE_BYTES};

    unsigned welcomed = 0, opened = 0;
    for (unsigned person = 0; person < PEOPLE; person++) {
        eye seen;
        wolfgate_template own = capture(&seen, person, 1);
        wolfgate_decision decision = WOLFGATE_DECISION_INIT;
        check(wolfgate_verify(db, policy, id_of(person), &own, &decision));
        welcomed += decision.accepted;
        check(wolfgate_verify(db, policy, id_of(person), &wolf, &decision));
        opened += decision.accepted;
    }
    printf("%s: %u of %d owners get in, and the wolf opens %u\n", name, welcomed, PEOPLE, opened);
    wolfgate_policy_free(policy);
}

int main(void) {
    wolfgate_db *db;
    check(wolfgate_db_create(NULL, &EYE_GEOMETRY, &db));
    enroll_people(db, 0, PEOPLE);
    try_everyone(db, "fixed threshold", WOLFGATE_RULE_FIXED, 0.33);
    try_everyone(db, "default rule", WOLFGATE_RULE_ADAPTIVE, 1e-4);
    wolfgate_db_close(db);
    return 0;
}
