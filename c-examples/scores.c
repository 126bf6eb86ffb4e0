/* Add the adaptive threshold to an SDK that already gives scores. No database is needed. */
#include "example.h"

enum { PEOPLE = 200, OLD_THRESHOLD = 40, WOLF = 1000, STRANGER = 1001, SMUDGE = 1002 };

/* Stands in for your SDK: a made-up integer score, higher for closer, and -1 for a failure. */
static double sdk_score(unsigned probe, unsigned subject) {
    uint64_t state = (uint64_t)probe << 32 | subject;
    int noise = 0;
    for (int draw = 0; draw < 4; draw++) noise += random_byte(&state) % 6;
    if (probe == SMUDGE) return -1;
    if (probe == WOLF) return 25 + 2 * noise;
    return probe == subject ? 80 + noise : noise;
}

static unsigned accepts(const wolfgate_policy *policy, unsigned probe, unsigned claimed) {
    double cohort[PEOPLE];
    size_t count = 0;
    for (unsigned other = 0; other < PEOPLE; other++)
        if (other != claimed) cohort[count++] = sdk_score(probe, other);

    wolfgate_decision decision = WOLFGATE_DECISION_INIT;
    check(wolfgate_verify_scores(policy, sdk_score(probe, claimed), cohort, count, WOLFGATE_ORDER_HIGHER_IS_CLOSER,
                                 &decision));
    return decision.accepted;
}

static void try_everyone(const wolfgate_policy *policy, const char *name, unsigned probe) {
    unsigned before = 0, after = 0;
    for (unsigned claimed = 0; claimed < PEOPLE; claimed++) {
        before += sdk_score(probe, claimed) >= OLD_THRESHOLD;
        after += accepts(policy, probe, claimed);
    }
    printf("%s opened %u of %d, and now opens %u\n", name, before, PEOPLE, after);
}

int main(void) {
    wolfgate_policy *policy;
    check(wolfgate_policy_new(WOLFGATE_RULE_ADAPTIVE, 1e-4, &policy));
    /* Keep the old threshold too, so that nothing it denied is accepted. A tie is always denied. */
    check(wolfgate_policy_set_legacy_threshold(policy, OLD_THRESHOLD - 0.5));

    try_everyone(policy, "an enrolled person", 7);
    try_everyone(policy, "a stranger", STRANGER);
    try_everyone(policy, "a failed capture", SMUDGE);
    try_everyone(policy, "a wolf", WOLF);
    wolfgate_policy_free(policy);
    return 0;
}
