/* A message to muster-worker is a packed task. Its answer is a struct worker_answer, which a packed
 * verdict follows unless there is a failure. */
#pragma once

#include "sandbox/failure.h"

struct worker_answer {
    uint32_t module; /* that failed: its index plus 1 */
    struct failure failure;
};
