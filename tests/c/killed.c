/* Kills a child in the middle of its work, 200 times, and checks what it left. */
#include "support.h"

#include <signal.h>
#include <sys/wait.h>

enum { ROUNDS = 200, IMPORTED = 5 };
enum job { IMPORT, ENROL, REMOVE, LOG };

/* The people from `first` up to `end` are enrolled. */
static unsigned first = 0, end = 100, attempts = 0;

/* Works for ever, and writes a byte when ready and after each acknowledgement. */
static void work(enum job job, int parent) {
    wolfgate_db *db;
    wolfgate_log *log;
    check(wolfgate_db_open("people.db", 0, &db));
    check(wolfgate_log_open("attempts.log", &log));
    for (unsigned done = 0;; done++) {
        REQUIRE(write(parent, "", 1) == 1);
        if (job == IMPORT) check(import_people(db, end + done * IMPORTED, IMPORTED));
        if (job == ENROL) check(enroll(db, end + done));
        if (job == REMOVE && first + done + 40 == end) pause();
        if (job == REMOVE) check(wolfgate_db_remove(db, id_of(first + done)));
        if (job == LOG) check(log_attempt(log));
    }
}

static unsigned acknowledged_before_kill(enum job job, uint64_t *random) {
    int ends[2], status;
    char byte;
    REQUIRE(pipe(ends) == 0);
    pid_t child = fork();
    if (child == 0) work(job, ends[1]);
    close(ends[1]);
    unsigned bytes = 0, wanted = 1 + random_byte(random) % 2;
    while (bytes < wanted && read(ends[0], &byte, 1) == 1) bytes++;
    usleep(random_byte(random) * (random_byte(random) % 40));
    kill(child, SIGKILL);
    REQUIRE(waitpid(child, &status, 0) == child && WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
    while (read(ends[0], &byte, 1) == 1) bytes++;
    close(ends[0]);
    return bytes - 1;
}

int main(void) {
    wolfgate_db *db;
    wolfgate_log *log;
    check(wolfgate_db_create("people.db", &EYE_GEOMETRY, &db));
    check(import_people(db, first, end));
    check(wolfgate_log_open("attempts.log", &log));

    uint64_t random = 1;
    unsigned mid_write = 0;
    for (unsigned round = 0; round < ROUNDS; round++) {
        const enum job job = round % 4;
        const unsigned acknowledged = acknowledged_before_kill(job, &random);
        mid_write += access("people.db-journal", F_OK) == 0 || access("attempts.log-journal", F_OK) == 0;

        /* The change under way is either whole or absent. This handle was open throughout. */
        const unsigned before = end - first, now = subjects_in(db), step = job == IMPORT ? IMPORTED : 1;
        const unsigned changed = job == LOG ? attempts_in(log) - attempts : job == REMOVE ? before - now : now - before;
        REQUIRE(changed == acknowledged * step || changed == (acknowledged + 1) * step);
        *(job == LOG ? &attempts : job == REMOVE ? &first : &end) += changed;
        REQUIRE(now == end - first && is_enrolled(db, first) && is_enrolled(db, end - 1));
        REQUIRE(!is_enrolled(db, first - 1) && !is_enrolled(db, end));
        check(wolfgate_db_check("people.db"));
    }
    wolfgate_db_close(db);
    check(wolfgate_db_open("people.db", 0, &db));
    for (unsigned person = 0; person < end; person++) REQUIRE(is_enrolled(db, person) == (person >= first));
    REQUIRE(mid_write > 0);
    printf("%d kills, %u in the middle of a write\n", ROUNDS, mid_write);
    wolfgate_db_close(db);
    wolfgate_log_close(log);
    return 0;
}
