/* A service-centre kiosk: it enrols, verifies with a limit on retries, logs every attempt and prints the
 * day's report. The people and their captures are made up. */
#include <string.h>
#include <time.h>

#include "example.h"

enum { PEOPLE = 60, VISITS_EACH = 4, MOST_TRIES = 3, DAY = 86400 };
enum { BADLY_ENROLLED = 17, CANNOT_ENROL = 42 };

typedef struct {
    wolfgate_db *db;
    wolfgate_policy *policy;
    wolfgate_log *log;
    unsigned ticket;
    int has_display;
} kiosk;

/* Stands in for the camera. Now and then the person blinks, or looks away and gives a useless image. */
static wolfgate_template photograph(eye *into, unsigned person) {
    static unsigned shots;
    uint64_t luck = ++shots;
    int blinks = person == CANNOT_ENROL || random_byte(&luck) < 8;
    int looks_away = shots > 2 * PEOPLE && random_byte(&luck) < 20;
    wolfgate_template item = capture(into, looks_away ? PEOPLE + shots : person, shots);
    if (blinks) memset(into->mask, 0, sizeof into->mask);
    return item;
}

/* The person sees what to do next and never a score, which would let an impostor climb towards a match. */
static void show(const kiosk *at, const char *message) {
    if (at->has_display) printf("[ticket %u] %s\n", at->ticket, message);
}

static void record(const kiosk *at, unsigned claimed, uint32_t result, uint32_t kind) {
    char visit[16];
    snprintf(visit, sizeof visit, "%u", at->ticket);
    wolfgate_attempt attempt = WOLFGATE_ATTEMPT_INIT;
    attempt.subject = id_of(claimed);
    attempt.visit = visit;
    attempt.device = "counter-1";
    attempt.result = result;
    attempt.kind = kind;
    check(wolfgate_log_record(at->log, &attempt));
}

static void enrol(kiosk *at, unsigned person) {
    at->ticket++;
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        eye seen;
        /* One person's enrolment catches the wrong eye. The report should find them. */
        wolfgate_template item = photograph(&seen, person == BADLY_ENROLLED ? PEOPLE : person);
        wolfgate_status status = wolfgate_db_enroll(at->db, id_of(person), &item, 0);
        if (status != WOLFGATE_ERROR_TOO_LITTLE_DATA) {
            check(status);
            record(at, person, WOLFGATE_RESULT_ENROLLED, WOLFGATE_KIND_GENUINE);
            return;
        }
        record(at, person, WOLFGATE_RESULT_NOT_ENROLLED, WOLFGATE_KIND_GENUINE);
    }
}

/* A clerk checks documents here, so the kind is known. An unattended kiosk logs WOLFGATE_KIND_UNKNOWN. */
static void serve(kiosk *at, unsigned person, unsigned claimed, uint32_t kind) {
    at->ticket++;
    for (int tries = 1; tries <= MOST_TRIES; tries++) {
        eye seen;
        wolfgate_template probe = photograph(&seen, person);
        wolfgate_decision decision = WOLFGATE_DECISION_INIT;
        check(wolfgate_verify(at->db, at->policy, id_of(claimed), &probe, &decision));
        if (decision.accepted) {
            record(at, claimed, WOLFGATE_RESULT_ACCEPTED, kind);
            show(at, "Welcome.");
            return;
        }
        int unusable = decision.reason == WOLFGATE_REASON_RECAPTURE;
        record(at, claimed, unusable ? WOLFGATE_RESULT_NOT_ACQUIRED : WOLFGATE_RESULT_REJECTED, kind);
        if (tries < MOST_TRIES) show(at, unusable ? "Please open your eye wide." : "Please try again.");
    }
    show(at, "Please see the clerk.");
}

static void print_report(const kiosk *at, int64_t since) {
    wolfgate_report_options options = WOLFGATE_REPORT_OPTIONS_INIT;
    options.since = since;
    options.claimed_frr = 0.001;
    options.tries = MOST_TRIES;
    wolfgate_text *report;
    check(wolfgate_log_report(at->log, &options, &report));
    printf("\nThe day's report, on made-up people:\n%s", wolfgate_text_chars(report));
    wolfgate_text_free(report);
}

int main(void) {
    int64_t midnight = (int64_t)time(NULL) / DAY * DAY;
    kiosk at = {0};
    check(wolfgate_db_create(NULL, &EYE_GEOMETRY, &at.db));
    /* The bound covers a whole visit, so retries give an impostor nothing. */
    check(wolfgate_policy_new(WOLFGATE_RULE_ADAPTIVE, 1e-4, &at.policy));
    check(wolfgate_policy_set_tries(at.policy, MOST_TRIES));
    check(wolfgate_log_open("kiosk.log", &at.log));

    for (unsigned person = 0; person < PEOPLE; person++) enrol(&at, person);
    for (unsigned visit = 0; visit < VISITS_EACH * PEOPLE; visit++) {
        unsigned person = visit % PEOPLE;
        at.has_display = visit + 2 >= BADLY_ENROLLED && visit <= BADLY_ENROLLED; /* Three visits are enough to see. */
        if (person != CANNOT_ENROL) serve(&at, person, person, WOLFGATE_KIND_GENUINE);
    }
    for (unsigned tester = 0; tester < 10; tester++) serve(&at, tester, tester + 20, WOLFGATE_KIND_IMPOSTOR);

    print_report(&at, midnight);
    wolfgate_log_close(at.log);
    wolfgate_policy_free(at.policy);
    wolfgate_db_close(at.db);
    return 0;
}
