/* Reads open-iris templates from standard input: an eye, its two mates, and then other eyes. Enrols
 * the eye among every fifth of those, and claims it with all the rest. */
#include "../../c-examples/example.h"

enum { BYTES = 2048, MOST = 4096 };

int main(void) {
    static uint8_t records[MOST][2][BYTES];
    const size_t count = fread(records, sizeof records[0], MOST, stdin);
    const wolfgate_geometry geometry = {16, 256, 4, 15};
    wolfgate_db *db;
    check(wolfgate_db_create(NULL, &geometry, &db));
    for (size_t i = 0; i < count; i += i == 0 ? 3 : 5) {
        const wolfgate_template item = {records[i][0], records[i][1], BYTES};
        check(wolfgate_db_enroll(db, id_of(i), &item, 0));
    }
    unsigned accepted[2] = {0, 0};
    for (size_t i = 1; i < count; i++) {
        const wolfgate_template probe = {records[i][0], records[i][1], BYTES};
        wolfgate_decision decision = WOLFGATE_DECISION_INIT;
        check(wolfgate_verify(db, NULL, id_of(0), &probe, &decision));
        accepted[i > 2] += decision.accepted;
    }
    printf("%s: %u of 2 mates, %u of %zu impostors\n", wolfgate_kernel_name(), accepted[0], accepted[1], count - 3);
    wolfgate_db_close(db);
    return 0;
}
