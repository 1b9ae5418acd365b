/* An SCTP association from usrsctp, used as a reliable stream of bytes between two peers. The
 * caller carries its packets. Both ends open one at the same time, so neither listens.
 *
 * usrsctp's state is global, so all associations of a process share one lock, which these functions
 * take. Any thread may call them, and none waits. */
#pragma once

#include "base/buffer.h"
#include "base/text/span.h"

struct association;

/* Returns NULL if usrsctp fails. No packet is longer than `max_packet`. */
struct association *association_open(size_t max_packet);
/* Drops whatever is unsent, and sends nothing. Accepts NULL. */
void association_close(struct association *association);

/* Runs the timers of all associations. */
void associations_tick(int64_t steady);

void association_receive_packet(struct association *association, struct span packet);

/* Calls `send` for each packet that is ready. */
void association_send_packets(struct association *association,
                              void (*send)(void *context, struct span packet), void *context);

struct association_status {
    bool is_open;
    bool has_ended; /* it was open, or was opening, and has failed */
    bool has_unacknowledged;
};

struct association_status association_status(struct association *association);

/* Both return how many bytes they have moved, which may be 0. */
size_t association_write(struct association *association, struct span bytes);
size_t association_read(struct association *association, void *bytes, size_t size);
