/* Children verify and enrol through a handle that was opened before they were forked. */
#include "support.h"

#include <sys/wait.h>

enum { CHILDREN = 4, EACH = 10 };

int main(void) {
    wolfgate_db *db, *in_memory;
    check(wolfgate_db_create("people.db", &EYE_GEOMETRY, &db));
    check(wolfgate_db_create(NULL, &EYE_GEOMETRY, &in_memory));
    check(import_people(db, 0, 50));
    check(import_people(in_memory, 0, 50));

    for (unsigned child = 0; child < CHILDREN; child++) {
        if (fork() != 0) continue;
        for (unsigned person = 100 + child * EACH; person < 100 + (child + 1) * EACH; person++) {
            REQUIRE(is_enrolled(db, 10 + child) && is_enrolled(in_memory, 10 + child));
            check(enroll(db, person));
            REQUIRE(is_enrolled(db, person));
        }
        check(wolfgate_db_remove(db, id_of(child)));
        wolfgate_db_close(db);
        _exit(0);
    }
    for (int status, running = CHILDREN; running > 0;) {
        REQUIRE(is_enrolled(db, 20));
        if (waitpid(-1, &status, WNOHANG) > 0) {
            REQUIRE(status == 0);
            running--;
        }
    }
    for (unsigned person = 0; person < CHILDREN; person++) REQUIRE(!is_enrolled(db, person));
    for (unsigned person = 100; person < 100 + CHILDREN * EACH; person++) REQUIRE(is_enrolled(db, person));
    check(wolfgate_db_check("people.db"));
    printf("%u subjects\n", subjects_in(db));
    wolfgate_db_close(db);
    wolfgate_db_close(in_memory);
    return 0;
}
