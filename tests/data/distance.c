// Usage: distance FOLDER SUBJECT PROBE
// Imports a folder of open-iris files, and prints a probe's raw distance to one subject.

#include <stdio.h>

#include "wolfgate.h"

int main(int argc, char **argv) {
    const wolfgate_geometry geometry = {16, 256, 4, 15};
    uint8_t code[2048], mask[2048];
    const wolfgate_template probe = {code, mask, sizeof code};
    wolfgate_imported imported = WOLFGATE_IMPORTED_INIT;
    wolfgate_decision decision = WOLFGATE_DECISION_INIT;
    wolfgate_db *db = NULL;
    wolfgate_policy *policy = NULL;

    int failed = argc != 4 || wolfgate_db_create(NULL, &geometry, &db) ||
                 wolfgate_db_import(db, argv[1], NULL, 0, NULL, NULL, &imported, NULL) ||
                 wolfgate_template_read(argv[3], NULL, &geometry, code, mask, sizeof code) ||
                 wolfgate_policy_new(WOLFGATE_RULE_FIXED, 0.3, &policy) ||
                 wolfgate_verify(db, policy, argv[2], &probe, &decision);
    if (failed) {
        fprintf(stderr, "%s\n", wolfgate_last_error());
    } else {
        printf("%.12f\n", decision.distance);
    }
    wolfgate_policy_free(policy);
    wolfgate_db_close(db);
    return failed;
}
