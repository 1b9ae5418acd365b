/* Many POSTs to one server at once, from one thread. */
#pragma once

#include "base/problem.h"
#include "base/types/address.h"

#include <jansson.h>

struct calls;

struct answer {
    void *context;
    long status;         /* 0 if none came */
    int64_t retry_after; /* seconds, or 0 */
    const json_t *body;  /* or NULL */
    const char *failure; /* why the status is not 2xx, or NULL */
};

/* `url` may lack its scheme, and may have a path. */
struct problem calls_open(const char *url, struct calls **calls);
/* Drops those under way. */
void calls_close(struct calls *calls);

bool calls_have_room(const struct calls *calls);
bool calls_are_idle(const struct calls *calls);

/* There must be room. Takes over `body`. The call comes from the address `from` if the server is on
 * IPv4 loopback. */
void calls_post(struct calls *calls, const char *path, char *body, const struct address *from,
                void *context);

/* Waits up to `longest` milliseconds for answers or for the descriptor `wake`, and passes on each
 * answer that came. */
void calls_wait(struct calls *calls, int longest, int wake,
                void (*take)(void *owner, const struct answer *answer), void *owner);
