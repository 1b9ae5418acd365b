/* Threads and monitors, for code that also runs on Windows. */
#pragma once

#include "base/problem.h"

struct thread;

/* Runs `run(context)` on a new thread, which receives no signals. */
struct problem thread_start(void (*run)(void *context), void *context, struct thread **thread);
/* Waits for the thread to end, and frees it. */
void thread_join(struct thread *thread);

/* A lock, which is not recursive, with a condition that its holder can wait for. */
struct monitor;

struct monitor *monitor_new(void);
void monitor_free(struct monitor *monitor);
void monitor_lock(struct monitor *monitor);
void monitor_unlock(struct monitor *monitor);
/* Releases the lock until monitor_wake() is called or `milliseconds` have passed, and takes it
 * again. It may return early. Time during which the machine is suspended may not count. */
void monitor_wait(struct monitor *monitor, int64_t milliseconds);
/* Wakes every thread that waits. */
void monitor_wake(struct monitor *monitor);
