/* Stands between the library and the disk: checks that nothing is acknowledged before it is synced,
 * then fails each write and each sync in turn. */
#include "support.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/syscall.h>

enum { DESCRIPTORS = 256, IMPORTED = 20 };
enum job { ENROL, IMPORT, REMOVE, LOG, JOBS };

static int unsynced[DESCRIPTORS], folder_unsynced, writes, syncs;
/* These count down to the first failure, and stay at 0. Negative is never. */
static int writes_left = -1, syncs_left = -1, folder_sync_failed;

static int fails(int *left, int error) {
    if (*left > 0) --*left;
    if (*left == 0) errno = error;
    return *left == 0;
}

ssize_t pwrite64(int descriptor, const void *bytes, size_t count, off64_t offset) {
    if (fails(&writes_left, ENOSPC)) return -1;
    /* The journal must be safe before the file itself is touched. */
    for (int other = 0; other < DESCRIPTORS; other++) REQUIRE(other == descriptor || !unsynced[other]);
    unsynced[descriptor] = writes_left < 0 && syncs_left < 0, writes++;
    return syscall(SYS_pwrite64, descriptor, bytes, count, offset);
}

int fsync(int descriptor) {
    struct stat status;
    REQUIRE(fstat(descriptor, &status) == 0);
    if (fails(&syncs_left, EIO)) return folder_sync_failed |= S_ISDIR(status.st_mode) && folder_unsynced, -1;
    if (S_ISDIR(status.st_mode)) folder_unsynced = 0;
    unsynced[descriptor] = 0, syncs++;
    return 0;
}

int fdatasync(int descriptor) { return fsync(descriptor); }

/* Deleting the journal is what commits. */
int unlink(const char *path) {
    folder_unsynced = 1;
    return syscall(SYS_unlinkat, -100, path, 0);
}

static wolfgate_db *db;
static wolfgate_log *attempts;
static unsigned first = 0, end = 100;

static wolfgate_status run(enum job job) {
    writes = syncs = folder_unsynced = folder_sync_failed = 0;
    if (job == ENROL) return enroll(db, end);
    if (job == IMPORT) return import_people(db, end, IMPORTED);
    return job == REMOVE ? wolfgate_db_remove(db, id_of(first)) : log_attempt(attempts);
}

/* Whether the job took effect. Memory and the file must agree on that. */
static int took_effect(enum job job, unsigned logged) {
    if (job == LOG) return attempts_in(attempts) - logged;
    const int done = job == REMOVE ? !is_enrolled(db, first) : is_enrolled(db, end);
    if (done) *(job == REMOVE ? &first : &end) += job == IMPORT ? IMPORTED : 1;
    wolfgate_db *fresh;
    check(wolfgate_db_open("people.db", 0, &fresh));
    REQUIRE(subjects_in(db) == end - first && subjects_in(fresh) == end - first && is_enrolled(fresh, end - 1));
    wolfgate_db_close(fresh);
    return done;
}

int main(void) {
    check(wolfgate_db_create("people.db", &EYE_GEOMETRY, &db));
    check(import_people(db, first, end));
    check(wolfgate_log_open("attempts.log", &attempts));

    unsigned refused = 0;
    for (enum job job = 0; job < JOBS; job++) {
        unsigned logged = attempts_in(attempts);
        check(run(job));
        REQUIRE(writes > 0 && syncs > 0 && !folder_unsynced);
        for (int descriptor = 0; descriptor < DESCRIPTORS; descriptor++) REQUIRE(!unsynced[descriptor]);
        REQUIRE(took_effect(job, logged));

        for (int *left = &writes_left; left; left = left == &writes_left ? &syncs_left : NULL) {
            wolfgate_status status = -1;
            for (int nth = 1; status != WOLFGATE_OK; nth++) {
                logged = attempts_in(attempts), *left = nth;
                status = run(job), *left = -1;
                REQUIRE(!status || status == (left == &writes_left ? WOLFGATE_ERROR_DISK_FULL : WOLFGATE_ERROR_IO));
                refused += status != WOLFGATE_OK;
                /* Only the very last sync comes after the commit, and so fails too late to undo it. */
                REQUIRE(took_effect(job, logged) ? !status || folder_sync_failed : status);
            }
        }
    }
    check(wolfgate_db_check("people.db"));
    printf("synced before acknowledged; %u failures refused cleanly\n", refused);
    return 0;
}
