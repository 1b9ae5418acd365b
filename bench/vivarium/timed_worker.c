/* A worker without the sandbox's limits, which measures the time that its creatures' own code
 * takes. After each tick it writes the nanoseconds and the turns so far to PROGRAM.PID. */
#include "base/os/file.h"
#include "sandbox/worker/confine.h"
#include "vivarium/worker/answers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int64_t total;
static int64_t turns;

static int64_t nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

/* The first interval is what reading the clock costs. */
static int64_t run_timed(int argument_count, uint64_t seed)
{
    const int64_t before = nanoseconds();
    const int64_t start = nanoseconds();
    const int64_t used = runtime_run(argument_count, seed);
    total += nanoseconds() - start - (start - before);
    turns++;
    return used;
}

static void send_last(struct buffer *answer UNUSED)
{
    abort();
}

int main(int count UNUSED, char **words)
{
    char text[4096];
    int file;
    snprintf(text, sizeof text, "%s.%d", words[0], (int)getpid());
    if (file_open(text, OPEN_TO_UPDATE, &file).code)
        return 1;
    struct buffer in = {0};
    confine_send(
        answer_code(&(struct answers_host){send_last, true, run_timed}, confine_receive(&in)));
    for (;;) {
        struct buffer *answer = answer_tick(confine_receive(&in));
        snprintf(text, sizeof text, "%" PRId64 " %" PRId64, total, turns);
        file_write_at(file, "the times", 0, span_of(text));
        confine_send(answer);
    }
}
