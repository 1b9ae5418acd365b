/* The server's side of a STUN binding (RFC 8489), without authentication. Any thread may call. */
#pragma once

#include "base/types/address.h"

enum {
    STUN_MAX_REPLY_BYTES = 44,
};

/* Whether a datagram starts as a STUN message does, and as no packet of the link protocol. */
static inline bool stun_is_message(struct span datagram)
{
    return datagram.length && span_bytes(datagram)[0] < 0x40;
}

/* Writes the reply to a binding request that came from `from`, and returns its length. Returns 0
 * for anything else, which gets no reply. */
size_t stun_reply(struct span request, const struct endpoint *from,
                  uint8_t reply[static STUN_MAX_REPLY_BYTES]);
