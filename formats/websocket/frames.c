#include "formats/websocket/frames.h"

enum {
    FINAL = 0x80,
    RESERVED = 0x70,
    MASKED = 0x80,
    TWO_BYTES_FOLLOW = 126,
    EIGHT_BYTES_FOLLOW = 127,
};

void frame_write(struct buffer *out, enum frame_opcode opcode, struct span payload,
                 const uint8_t mask[static 4])
{
    const uint64_t length = payload.length;
    const size_t length_bytes = length < TWO_BYTES_FOLLOW ? 0 : length <= UINT16_MAX ? 2 : 8;
    buffer_add_char(out, (char)(FINAL | (unsigned)opcode));
    buffer_add_char(out, (char)(MASKED | (!length_bytes       ? length
                                          : length_bytes == 2 ? TWO_BYTES_FOLLOW
                                                              : EIGHT_BYTES_FOLLOW)));
    for (size_t i = length_bytes; i--;)
        buffer_add_char(out, (char)(length >> 8 * i));
    buffer_add(out, mask, 4);
    char *masked = buffer_reserve(out, payload.length);
    for (size_t i = 0; i < payload.length; i++)
        masked[i] = (char)(span_bytes(payload)[i] ^ mask[i % 4]);
    out->length += payload.length;
}

enum frame_result frame_read(struct span *bytes, size_t limit, struct frame *frame)
{
    const uint8_t *head = span_bytes(*bytes);
    if (bytes->length < 2)
        return FRAME_INCOMPLETE;
    const size_t head_length = head[1] == TWO_BYTES_FOLLOW     ? 4
                               : head[1] == EIGHT_BYTES_FOLLOW ? 10
                                                               : 2;
    if (bytes->length < head_length)
        return FRAME_INCOMPLETE;
    uint64_t length = head_length == 2 ? head[1] : 0;
    for (size_t i = 2; i < head_length; i++)
        length = length << 8 | head[i];
    if (head[0] & RESERVED || head[1] & MASKED || length > limit)
        return FRAME_INVALID;
    if (bytes->length - head_length < length)
        return FRAME_INCOMPLETE;
    *frame = (struct frame){head[0] & 0x0fU, head[0] & FINAL, {bytes->data + head_length, length}};
    *bytes =
        (struct span){bytes->data + head_length + length, bytes->length - head_length - length};
    return FRAME_READ;
}
