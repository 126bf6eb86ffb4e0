/* Parent and child record through one handle at once: 1 attempt before the fork, and 20 each after. */
#define _POSIX_C_SOURCE 200809L
#include <sys/wait.h>
#include <unistd.h>

#include "../../c-examples/example.h"

int main(void) {
    wolfgate_log *log;
    wolfgate_attempt attempt = WOLFGATE_ATTEMPT_INIT;
    attempt.subject = "a";
    attempt.result = WOLFGATE_RESULT_ACCEPTED;
    check(wolfgate_log_open("fork.log", &log));
    check(wolfgate_log_record(log, &attempt));

    pid_t child = fork();
    for (int count = 0; count < 20; count++) check(wolfgate_log_record(log, &attempt));
    wolfgate_log_close(log);
    int status = 0;
    if (child != 0 && waitpid(child, &status, 0) != child) return EXIT_FAILURE;
    return status != 0;
}
