/* Calls the function in the README. */
#include "../../c-examples/example.h"

int is_subject(const char *id, const uint8_t *code, const uint8_t *mask, size_t len);

int main(void) {
    wolfgate_db *db;
    check(wolfgate_db_create("site.db", &EYE_GEOMETRY, &db));
    enroll_people(db, 0, 40);
    wolfgate_db_close(db);
    eye owner, stranger;
    capture(&owner, 7, 1), capture(&stranger, 99, 1);
    printf("owner %d, ", is_subject("person-7", owner.code, owner.mask, EYE_BYTES));
    printf("stranger %d\n", is_subject("person-7", stranger.code, stranger.mask, EYE_BYTES));
    return 0;
}
