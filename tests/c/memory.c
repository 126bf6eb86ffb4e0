/* Opens people.db, which is large, with ever more memory allowed. */
#include "support.h"

#include <sys/resource.h>
#include <sys/wait.h>

enum { MB = 1 << 20 };

/* Field 0 is the address space, and field 1 what is resident. */
static size_t memory(int field) {
    size_t pages[2];
    FILE *file = fopen("/proc/self/statm", "r");
    REQUIRE(file && fscanf(file, "%zu %zu", &pages[0], &pages[1]) == 2);
    fclose(file);
    return pages[field] * sysconf(_SC_PAGESIZE);
}

static int open_within(size_t more) {
    const struct rlimit limit = {memory(0) + more, memory(0) + more};
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
    wolfgate_db *db;
    const wolfgate_geometry absurd = {1 << 20, 1 << 20, 8, 0};
    REQUIRE(wolfgate_db_create(NULL, &absurd, &db) == WOLFGATE_ERROR_BAD_GEOMETRY);
    return wolfgate_db_open("people.db", 0, &db);
}

int main(void) {
    unsigned refused = 0;
    for (size_t more = MB;; more += 3 * MB / 2, refused++) {
        int status;
        if (fork() == 0) _exit(open_within(more));
        REQUIRE(wait(&status) > 0 && WIFEXITED(status));
        if (WEXITSTATUS(status) == WOLFGATE_OK) break;
        REQUIRE(WEXITSTATUS(status) == WOLFGATE_ERROR_OUT_OF_MEMORY);
    }
    wolfgate_db *db;
    const size_t before = memory(1);
    check(wolfgate_db_open("people.db", 0, &db));
    printf("%u %zu\n", refused, memory(1) - before);
    wolfgate_db_close(db);
    return 0;
}
