#include "base/os/thread.h"

#include <errno.h>
#include <process.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

struct thread {
    HANDLE handle;
    void (*run)(void *context);
    void *context;
};

static unsigned WINAPI run_thread(void *context)
{
    const struct thread *thread = context;
    thread->run(thread->context);
    return 0;
}

struct problem thread_start(void (*run)(void *context), void *context, struct thread **started)
{
    struct thread *thread = memory_alloc(1, sizeof *thread);
    *thread = (struct thread){.run = run, .context = context};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    thread->handle = (HANDLE)_beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
    if (!thread->handle) {
        free(thread);
        return problem_of(PROBLEM_UNAVAILABLE, "cannot start a thread: %s", strerror(errno));
    }
    *started = thread;
    return NO_PROBLEM;
}

void thread_join(struct thread *thread)
{
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
    free(thread);
}

/* Both members are ready for use when zeroed. */
struct monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
};

struct monitor *monitor_new(void)
{
    return memory_alloc(1, sizeof(struct monitor));
}

void monitor_free(struct monitor *monitor)
{
    free(monitor);
}

void monitor_lock(struct monitor *monitor)
{
    AcquireSRWLockExclusive(&monitor->lock);
}

void monitor_unlock(struct monitor *monitor)
{
    ReleaseSRWLockExclusive(&monitor->lock);
}

void monitor_wait(struct monitor *monitor, int64_t milliseconds)
{
    SleepConditionVariableSRW(&monitor->changed, &monitor->lock,
                              (DWORD)MIN(milliseconds, INT32_MAX), 0);
}

void monitor_wake(struct monitor *monitor)
{
    WakeAllConditionVariable(&monitor->changed);
}
