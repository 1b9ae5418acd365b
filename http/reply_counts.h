/* One network thread's replies, counted by name and status. That thread alone adds, and any thread
 * may read. A zeroed table is empty. */
#pragma once

#include "http/http.h"

enum {
    REPLY_COUNT_SLOTS = 4096, /* more than there are pairs of a name and a status */
};

struct reply_counts {
    struct count_slot {
        const char *_Atomic name; /* set last */
        unsigned status;
        _Atomic int64_t count;
    } slots[REPLY_COUNT_SLOTS];
};

void reply_counts_add(struct reply_counts *counts, const char *name, unsigned status);

/* Adds the counts to those in `stats`, and sorts the result. */
void reply_counts_gather(const struct reply_counts *counts, struct arena *arena,
                         struct http_stats *stats);
