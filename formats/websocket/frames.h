/* WebSocket frames (RFC 6455) as a client writes and reads them.
 *
 * The server uses wslay. libmuster cannot: Debian has no static build of it, and a game's link line
 * must not need another library. */
#pragma once

#include "base/buffer.h"
#include "base/text/span.h"

enum frame_opcode {
    FRAME_TEXT = 1,
    FRAME_BINARY = 2,
    FRAME_CLOSE = 8,
    FRAME_PING = 9,
    FRAME_PONG = 10,
};

struct frame {
    unsigned opcode;
    bool is_final;
    struct span payload;
};

void frame_write(struct buffer *out, enum frame_opcode opcode, struct span payload,
                 const uint8_t mask[static 4]);

enum frame_result {
    FRAME_READ,
    FRAME_INCOMPLETE,
    FRAME_INVALID, /* masked, as no server's may be, or longer than `limit` */
};

/* Removes the first frame from `bytes`. Its payload points into them. */
enum frame_result frame_read(struct span *bytes, size_t limit, struct frame *frame);
