/* Lowers the scheduling priority of background threads, so that they yield to more urgent ones. */
#pragma once

#include <sys/resource.h>

/* Adds to the calling thread's nice value. On Linux, other threads keep theirs. */
static inline void priority_lower(int steps)
{
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + steps);
}
