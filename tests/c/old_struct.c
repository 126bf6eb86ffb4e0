/* A program from when a decision had only four fields. It declares what it uses, as its header did. */
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    uint32_t size, accepted;
    double distance, threshold;
} wolfgate_decision;

int32_t wolfgate_verify_scores(const void *, double, const double *, size_t, uint32_t, wolfgate_decision *);

int main(void) {
    struct { wolfgate_decision decision; char after[128]; } guarded;
    memset(&guarded, 'x', sizeof guarded);
    guarded.decision.size = sizeof guarded.decision;
    double cohort[100];
    for (int i = 0; i < 100; i++) cohort[i] = i;
    int32_t status = wolfgate_verify_scores(NULL, 1000, cohort, 100, 1, &guarded.decision);
    int untouched = 0;
    while (untouched < 128 && guarded.after[untouched] == 'x') untouched++;
    printf("status %d, size %u, accepted %u, distance %g, %d bytes untouched\n", status, guarded.decision.size,
           guarded.decision.accepted, guarded.decision.distance, untouched);
    return 0;
}
