/* How work that ends on another thread says so. */
#pragma once

#include "base/problem.h"

struct completion {
    struct problem problem;
    void (*done)(struct completion *completion);
};

/* Called exactly once. What was lent to the work may be gone when it returns. */
static inline void completion_finish(struct completion *completion, struct problem problem)
{
    completion->problem = problem;
    completion->done(completion);
}
