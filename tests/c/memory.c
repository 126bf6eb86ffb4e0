/* Opens people.db, which is large, and uses it, with ever more memory allowed. */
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

static void allow(size_t more) {
    const struct rlimit limit = {memory(0) + more, memory(0) + more};
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
}

static int open_within(size_t more) {
    allow(more);
    wolfgate_db *db;
    const wolfgate_geometry absurd = {1 << 20, 1 << 20, 8, 0};
    REQUIRE(wolfgate_db_create(NULL, &absurd, &db) == WOLFGATE_ERROR_BAD_GEOMETRY);
    return wolfgate_db_open("people.db", 0, &db);
}

enum { VERIFY, IDENTIFY, ENROL, LIST, CALLS };

/* The host has taken all the memory but `spare`. */
static int use_within(wolfgate_db *db, int call, size_t spare) {
    static uint8_t noise[4096];
    for (size_t i = 0; i < sizeof noise; i++) noise[i] = (uint8_t)rand();
    wolfgate_info info = WOLFGATE_INFO_INIT;
    check(wolfgate_db_info(db, NULL, &info));
    const wolfgate_geometry shape = info.geometry;
    wolfgate_template probes[20];
    for (int i = 0; i < 20; i++)
        probes[i] = (wolfgate_template){noise + i, noise + 2048 - i, shape.rows * shape.columns * shape.bits_per_cell / 8};
    void *volatile kept = malloc(spare);
    allow(0);
    for (void *volatile taken = kept; taken;) taken = malloc(4096);
    free(kept);

    wolfgate_decision decision = WOLFGATE_DECISION_INIT;
    wolfgate_results *results;
    wolfgate_subjects *subjects;
    switch (call) {
    case VERIFY: return wolfgate_verify(db, NULL, "1", probes, &decision);
    case IDENTIFY: return wolfgate_identify(db, NULL, probes, 20, &results);
    case ENROL: return wolfgate_db_enroll(db, "newcomer", probes, 0);
    default: return wolfgate_db_list(db, 0, &subjects);
    }
}

/* Whether the child had enough memory. */
static int succeeded(void) {
    int status;
    REQUIRE(wait(&status) > 0 && WIFEXITED(status));
    REQUIRE(WEXITSTATUS(status) == WOLFGATE_OK || WEXITSTATUS(status) == WOLFGATE_ERROR_OUT_OF_MEMORY);
    return WEXITSTATUS(status) == WOLFGATE_OK;
}

int main(void) {
    unsigned refused = 0;
    for (size_t more = MB;; more += 3 * MB / 2, refused++) {
        if (fork() == 0) _exit(open_within(more));
        if (succeeded()) break;
    }
    wolfgate_db *db;
    const size_t before = memory(1);
    check(wolfgate_db_open("people.db", 0, &db));
    printf("%u %zu\n", refused, memory(1) - before);
    for (int call = 0; call < CALLS; call++)
        for (size_t spare = 16 << 10;; spare += spare / 4) {
            if (fork() == 0) _exit(use_within(db, call, spare));
            if (!succeeded()) continue;
            REQUIRE(spare > 16 << 10);
            break;
        }
    wolfgate_db_close(db);
    return 0;
}
