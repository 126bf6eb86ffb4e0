/* A host with its own SQLite keeps it, and neither copy disturbs the other. */
#include "support.h"

#include <sqlite3.h>

int main(void) {
    wolfgate_db *db;
    check(wolfgate_db_create("hosted.db", &EYE_GEOMETRY, &db));
    /* SQLite refuses this once it is in use, so the library cannot be using this copy. */
    REQUIRE(sqlite3_config(SQLITE_CONFIG_SERIALIZED) == SQLITE_OK);
    REQUIRE(strcmp(sqlite3_libversion(), SQLITE_VERSION) == 0);

    sqlite3 *own;
    REQUIRE(sqlite3_open("host.db", &own) == SQLITE_OK);
    REQUIRE(sqlite3_exec(own, "BEGIN; CREATE TABLE visits (time)", NULL, NULL, NULL) == SQLITE_OK);
    enroll_people(db, 0, 40);
    REQUIRE(sqlite3_exec(own, "COMMIT", NULL, NULL, NULL) == SQLITE_OK);
    REQUIRE(sqlite3_close(own) == SQLITE_OK && sqlite3_shutdown() == SQLITE_OK);
    REQUIRE(is_enrolled(db, 7));
    wolfgate_db_close(db);
    printf("the host kept SQLite %s\n", sqlite3_libversion());
    return 0;
}
