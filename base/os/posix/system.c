#include "base/os/system.h"

#include "base/os/file.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

static int64_t read_clock(clockid_t source)
{
    struct timespec time;
    clock_gettime(source, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

int64_t system_wall_time(void)
{
    return read_clock(CLOCK_REALTIME);
}

int64_t system_steady_time(void)
{
    return read_clock(CLOCK_BOOTTIME);
}

void system_sleep(int64_t milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    TEMP_FAILURE_RETRY(nanosleep(&left, &left));
}

bool system_random(void *bytes, size_t size)
{
    return getrandom(bytes, size, 0) == (ssize_t)size;
}

void *system_alloc_huge(size_t size)
{
    void *memory;
    if (posix_memalign(&memory, HUGE_PAGE, size) != 0)
        return NULL;
    madvise(memory, size, MADV_HUGEPAGE);
    return memory;
}

const char *system_platform(struct arena *arena)
{
    struct utsname machine = {0};
    uname(&machine);
    return arena_format(arena, "%s-%s", machine.sysname, machine.machine);
}

void *system_enter_c_locale(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void system_leave_c_locale(void *previous)
{
    freelocale(uselocale(previous));
}

const char *environment_get(struct arena *arena, const char *name)
{
    const char *value = getenv(name);
    return value ? arena_text(arena, value) : NULL;
}

void environment_set(const char *name, const char *value)
{
    setenv(name, value, 1);
}

void program_start(int *count, char ***arguments) /* NOLINT(readability-non-const-parameter) */
{
    (void)count;
    (void)arguments;
}

void program_ignore_write_signals(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
}

const char *program_name(void)
{
    return program_invocation_short_name;
}

/* This is the path that was given to exec(), which works in a root without /proc too. */
const char *program_path(struct arena *arena)
{
    const char *path = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    return path ? file_absolute(arena, path) : NULL;
}

bool program_has_terminal(void)
{
    return isatty(STDERR_FILENO);
}
