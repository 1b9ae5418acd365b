/* A library for LD_PRELOAD that adds SHIFTED_CLOCK_MS milliseconds to the wall clock of a process
 * and its children. The steady clocks and the times of files stay as they are. So does a deadline
 * that the kernel compares with the wall clock, as in sem_timedwait(): wait on CLOCK_MONOTONIC.
 *
 * libfaketime does the same, but Chromium hangs under it. */
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static const int64_t NANOSECONDS_PER_SECOND = 1000000000;

/* In nanoseconds. It is written once, before main(). */
static int64_t shift;

__attribute__((constructor)) static void read_shift(void)
{
    const char *milliseconds = getenv("SHIFTED_CLOCK_MS");
    shift = milliseconds ? strtoll(milliseconds, NULL, 10) * 1000000 : 0;
}

/* The C library declares these functions with reserved names for their parameters, and the last
 * one's own name is AddressSanitizer's. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* It asks the kernel, because allocators read the clock before dlsym() can be called. */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    if (syscall(SYS_clock_gettime, clock, now) != 0)
        return -1;
    if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) {
        const int64_t shifted = now->tv_sec * NANOSECONDS_PER_SECOND + now->tv_nsec + shift;
        now->tv_sec = shifted / NANOSECONDS_PER_SECOND;
        now->tv_nsec = shifted % NANOSECONDS_PER_SECOND;
    }
    return 0;
}

int gettimeofday(struct timeval *restrict now, void *restrict zone)
{
    struct timespec exact;
    if (zone)
        *(struct timezone *)zone = (struct timezone){0};
    if (clock_gettime(CLOCK_REALTIME, &exact) != 0)
        return -1;
    *now = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return 0;
}

time_t time(time_t *copy)
{
    struct timespec exact;
    if (clock_gettime(CLOCK_REALTIME, &exact) != 0)
        return -1;
    if (copy)
        *copy = exact.tv_sec;
    return exact.tv_sec;
}

/* Without this option, AddressSanitizer refuses to start behind a preloaded library. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
    return "verify_asan_link_order=0";
}

/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
