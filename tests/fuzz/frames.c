/* The input is what a server sends on a WebSocket. A frame lies inside it and within the limit, and
 * is incomplete without its last byte. */
#include "formats/websocket/frames.h"

#include "tests/fuzz/support/fuzz.h"

enum {
    LIMIT = 1000,
};

void fuzz(struct arena *arena UNUSED, struct span input)
{
    struct frame frame;
    for (struct span rest = input; frame_read(&rest, LIMIT, &frame) == FRAME_READ; input = rest) {
        EXPECT(frame.payload.length <= LIMIT && rest.length + 2 <= input.length);
        EXPECT(frame.payload.data + frame.payload.length == rest.data);
        struct span cut = {input.data, input.length - rest.length - 1};
        EXPECT(frame_read(&cut, LIMIT, &frame) == FRAME_INCOMPLETE);
    }
}
