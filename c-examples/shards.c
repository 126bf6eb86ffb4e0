/* Search a registry that is split among machines.   mpicc shards.c -lwolfgate && mpirun -n 2 ./a.out */
#include <mpi.h>

#include "example.h"

enum { PEOPLE_A_SHARD = 40, SUMMARY_BYTES = 256 * 1024 };

static void report(const char *what, const char *const *summaries, size_t count) {
    wolfgate_results *results;
    if (wolfgate_shard_merge(NULL, summaries, count, &results) != WOLFGATE_OK) {
        printf("%s: error: %s\n", what, wolfgate_last_error());
        return;
    }
    wolfgate_identification found = WOLFGATE_IDENTIFICATION_INIT;
    check(wolfgate_results_get(results, 0, &found));
    printf("%s: %s, among %u\n", what, found.accepted ? found.candidates[0].subject : wolfgate_reason_text(found.reason),
           (unsigned)found.searched);
    wolfgate_results_free(results);
}

/* Rank 0 captures the person and merges the answers. It ignores the last `lost` shards. */
static void search(const wolfgate_db *db, int shard, int shards, const char *what, unsigned person, int lost) {
    eye seen;
    if (shard == 0) capture(&seen, person, 1);
    MPI_Bcast(&seen, sizeof seen, MPI_BYTE, 0, MPI_COMM_WORLD);

    /* A shard that fails sends an empty summary, which the merge refuses. */
    static char mine[SUMMARY_BYTES];
    const wolfgate_template probe = {seen.code, seen.mask, EYE_BYTES};
    wolfgate_text *summary;
    if (wolfgate_shard_search(db, NULL, &probe, shard, shards, &summary) != WOLFGATE_OK)
        fprintf(stderr, "shard %d: %s\n", shard, wolfgate_last_error());
    snprintf(mine, sizeof mine, "%s", wolfgate_text_chars(summary));
    wolfgate_text_free(summary);

    char *all = malloc((size_t)shards * SUMMARY_BYTES);
    const char **summaries = malloc(shards * sizeof *summaries);
    if (!all || !summaries) MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
    MPI_Gather(mine, SUMMARY_BYTES, MPI_CHAR, all, SUMMARY_BYTES, MPI_CHAR, 0, MPI_COMM_WORLD);
    for (int i = 0; i < shards; i++) summaries[i] = all + (size_t)i * SUMMARY_BYTES;
    if (shard == 0) report(what, summaries, shards - lost);
    free(summaries);
    free(all);
}

int main(int argc, char **argv) {
    int shard, shards;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &shard);
    MPI_Comm_size(MPI_COMM_WORLD, &shards);

    wolfgate_db *db;
    check(wolfgate_db_create(NULL, &EYE_GEOMETRY, &db));
    enroll_people(db, shard * PEOPLE_A_SHARD, (shard + 1) * PEOPLE_A_SHARD);

    const unsigned last_person = shards * PEOPLE_A_SHARD - 1;
    search(db, shard, shards, "a person on the last shard", last_person, 0);
    search(db, shard, shards, "a stranger", 1000000, 0);
    search(db, shard, shards, "that person, with the last shard down", last_person, 1);

    wolfgate_db_close(db);
    MPI_Finalize();
    return 0;
}
