/* The reporters as a job sees them: those in memory, with the reports and leavings that earlier
 * jobs of the same transaction wrote. So a peer's second report in one batch is tested against its
 * first. Private to server/census/. */
#pragma once

#include "server/census/reporters.h"

struct pending_reporters;

struct pending_reporters *pending_reporters_of(struct transaction *transaction,
                                               const struct reporters *committed);

/* Returns NULL if the peer is not in memory, and has written nothing in this transaction. */
const struct reporter_state *pending_reporters_latest(const struct pending_reporters *pending,
                                                      uint64_t handle);

/* Returns how many of the network's reporters hold a slot. */
int64_t pending_reporters_on_network(const struct pending_reporters *pending, uint64_t network);

/* Replaces `before`, which is what pending_reporters_latest() gave. `after` is not copied, and must
 * last until the transaction ends. */
void pending_reporters_set(struct pending_reporters *pending, uint64_t handle,
                           const struct reporter_state *before, struct reporter_state *after);
