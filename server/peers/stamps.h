/* Orders the calls of one peer that went to different servers. Each server answers from memory and
 * writes behind, so the log may have a leaving before the registration that it ends. Every call
 * therefore gets a stamp, and a server ignores one that is older than what it has applied for that
 * peer. All servers then end in the same state, whatever the order in which they learn of the
 * calls.
 *
 * A stamp is the wall time, a counter that makes it higher than the peer's last one whatever the
 * clocks say, and random bits against ties. Only recent stamps are kept. One thread at a time. */
#pragma once

#include "base/clock.h"
#include "base/random.h"
#include "base/table.h"
#include "server/peers/registry.h"

/* A zeroed one is empty, and needs only a seed for `random`. */
struct stamps {
    struct table recent; /* by handle and address family */
    struct table earlier;
    struct random random;
};

/* Returns a stamp for a call that this server answers, and notes it. An entry without a version
 * group is a leaving. */
uint64_t stamps_issue(struct stamps *stamps, const struct registry *registry,
                      const struct registry_entry *entry, int64_t wall);

/* Applies a stamped entry, as far as no later call has overtaken it. */
void stamps_apply(struct stamps *stamps, struct registry *registry,
                  const struct registry_entry *entry);

/* Forgets the stamps from before the last time that this was called. */
void stamps_age(struct stamps *stamps);

void stamps_free(struct stamps *stamps);
