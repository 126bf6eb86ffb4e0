/* Uses a template and a probe in every way, and then searches this process's memory for them. */
#include "support.h"

#include <malloc.h>

enum { PIECE = 16 };

/* Pieces of the secrets, kept inverted so that the search does not find its own list. */
static uint8_t sought[6][PIECE];

static unsigned copies_in_heap(void) {
    unsigned copies = 0;
    char line[512], permissions[5];
    FILE *maps = fopen("/proc/self/maps", "r");
    for (size_t start, end; fgets(line, sizeof line, maps);) {
        REQUIRE(sscanf(line, "%zx-%zx %4s", &start, &end, permissions) == 3);
        if (permissions[1] != 'w' || strstr(line, "[stack]")) continue;
        for (const uint8_t *at = (const uint8_t *)start; at + PIECE <= (const uint8_t *)end; at++)
            for (int piece = 0; piece < 6; piece++) {
                int same = 0;
                while (same < PIECE && (at[same] ^ sought[piece][same]) == 0xff) same++;
                copies += same == PIECE;
            }
    }
    fclose(maps);
    return copies;
}

static void use(const char *path, const wolfgate_template *item, const wolfgate_template *probe) {
    wolfgate_db *db;
    check(wolfgate_db_create(path, &EYE_GEOMETRY, &db));
    check(wolfgate_db_enroll(db, "secret", item, 0));
    enroll_people(db, 0, 40);
    if (path) {
        wolfgate_db_close(db);
        check(wolfgate_db_open(path, 0, &db));
        check(wolfgate_db_backup(db, "backup.db"));
    } else {
        REQUIRE(copies_in_heap() > 0);
    }
    wolfgate_decision decision = WOLFGATE_DECISION_INIT;
    wolfgate_results *results;
    size_t count;
    check(wolfgate_verify(db, NULL, "secret", probe, &decision));
    REQUIRE(decision.accepted);
    check(wolfgate_verify_reference(db, NULL, item, NULL, probe, &decision));
    check(wolfgate_identify(db, NULL, probe, 1, &results));
    check(wolfgate_db_count_templates(db, "secret", &count));
    REQUIRE(wolfgate_db_enroll(db, "again", probe, 0) == WOLFGATE_ERROR_DUPLICATE);
    check(wolfgate_db_enroll(db, "secret", probe, WOLFGATE_ENROLL_ADD));
    wolfgate_results_free(results);
    wolfgate_db_close(db);
}

int main(void) {
    /* Freed memory stays in the heap, where it can be searched. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    eye enrolled, presented;
    const wolfgate_template item = capture(&enrolled, 777, 0), probe = capture(&presented, 777, 1);
    const uint8_t *secrets[6] = {item.code, item.code + 100, item.mask + 200, probe.code, probe.code + 100, probe.mask + 200};
    for (int piece = 0; piece < 6; piece++)
        for (int byte = 0; byte < PIECE; byte++) sought[piece][byte] = (uint8_t)~secrets[piece][byte];
    use(NULL, &item, &probe);
    use("people.db", &item, &probe);
    printf("%u copies left\n", copies_in_heap());
    return 0;
}
