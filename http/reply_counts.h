/* One network thread's replies, counted by name and status. That thread alone adds, and any thread
 * may read. A zeroed table is empty. */
#pragma once

#include "http/http.h"

enum {
    COUNT_SLOTS = 4096, /* more than there are pairs of a name and a status */
};

struct counts {
    struct count_slot {
        const char *_Atomic name; /* set last */
        unsigned status;
        _Atomic int64_t count;
    } slots[COUNT_SLOTS];
};

void counts_add(struct counts *counts, const char *name, unsigned status);

/* Adds the counts to those in `figures`, and leaves those in order. */
void counts_gather(const struct counts *counts, struct arena *arena, struct http_stats *figures);
