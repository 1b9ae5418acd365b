#include "base/os/thread.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

struct thread {
    pthread_t id;
    void (*run)(void *context);
    void *context;
};

static void *run_thread(void *context)
{
    const struct thread *thread = context;
    thread->run(thread->context);
    return NULL;
}

struct problem thread_start(void (*run)(void *context), void *context, struct thread **started)
{
    struct thread *thread = memory_alloc(1, sizeof *thread);
    *thread = (struct thread){.run = run, .context = context};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&thread->id, NULL, run_thread, thread);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (failure) {
        free(thread);
        return problem_of(PROBLEM_UNAVAILABLE, "cannot start a thread: %s", strerror(failure));
    }
    *started = thread;
    return NO_PROBLEM;
}

void thread_join(struct thread *thread)
{
    pthread_join(thread->id, NULL);
    free(thread);
}

struct monitor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

struct monitor *monitor_new(void)
{
    struct monitor *monitor = memory_alloc(1, sizeof *monitor);
    pthread_mutex_init(&monitor->lock, NULL);
    pthread_cond_init(&monitor->changed, NULL);
    return monitor;
}

void monitor_free(struct monitor *monitor)
{
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->lock);
    free(monitor);
}

void monitor_lock(struct monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
}

void monitor_unlock(struct monitor *monitor)
{
    pthread_mutex_unlock(&monitor->lock);
}

void monitor_wait(struct monitor *monitor, int64_t milliseconds)
{
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    const int64_t nanoseconds = until.tv_nsec + milliseconds % 1000 * 1000000;
    until = (struct timespec){until.tv_sec + milliseconds / 1000 + nanoseconds / 1000000000,
                              nanoseconds % 1000000000};
    pthread_cond_clockwait(&monitor->changed, &monitor->lock, CLOCK_MONOTONIC, &until);
}

void monitor_wake(struct monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}
