/* The form in which the registry's changes are written behind. Replaying them in order rebuilds
 * it, since what a change displaces follows from the change. */
#pragma once

#include "base/buffer.h"
#include "base/clock.h"
#include "server/peers/registry.h"

void journal_add_entry(struct buffer *changes, const struct peer *peer, int64_t wall);
void journal_add_leaving(struct buffer *changes, uint64_t handle);

/* Each entry lasts for `lease` from when it was made. Returns false for a damaged batch. */
bool journal_replay(struct registry *registry, struct span changes, int64_t lease,
                    struct instant now);
