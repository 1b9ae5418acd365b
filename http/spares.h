/* The memory of finished requests, which one network thread keeps for its next ones. That saves a
 * request a dozen calls of malloc() and free(), and gives it memory that is still in the CPU's
 * cache. Private to http/. */
#pragma once

#include "http/request.h"

enum {
    MAX_SPARES = 64,
};

struct request_memory {
    struct arena arena;
    struct buffer body;
    struct buffer reply_body;
};

/* A zeroed struct is empty. */
struct spares {
    size_t count;
    struct request_memory items[MAX_SPARES];
};

/* Returns an empty arena and empty buffers. */
struct request_memory spares_take(struct spares *spares);
/* Takes over the memory, and keeps or frees it. */
void spares_put(struct spares *spares, struct request_memory memory);
void spares_free(struct spares *spares);
