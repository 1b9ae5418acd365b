/* What the server itself knows about a call. None of it comes from the body. */
#pragma once

#include "base/clock.h"
#include "base/types/address.h"

struct caller {
    struct address address; /* from the socket, or from a trusted proxy */
    struct instant now;
    int64_t limit_factor; /* above 1 where a rule says that many players share the address */
};

/* Returns a limit on one address as it applies to this caller. A limit of 0, which is off, stays 0.
 */
static inline int64_t caller_limit(const struct caller *caller, int64_t limit)
{
    const int64_t factor = caller->limit_factor > 1 ? caller->limit_factor : 1;
    return factor > 1 && limit > INT64_MAX / factor ? INT64_MAX : limit * factor;
}
