/* A callback for work that finishes on another thread. The caller embeds a completion in its own
 * struct and sets `done`, which runs on the thread that finishes the work. */
#pragma once

#include "base/problem.h"

struct completion {
    struct problem problem;
    void (*done)(struct completion *completion);
};

/* Stores the result and calls `done`. The work must call this exactly once. Afterwards it must not
 * touch the completion or anything else that it borrowed, because `done` may have freed them. */
static inline void completion_finish(struct completion *completion, struct problem problem)
{
    completion->problem = problem;
    completion->done(completion);
}
