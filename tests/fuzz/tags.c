/* The input is a stream of tags. It must read the same however it is split into chunks, and each
 * tag must read back the same after it is written. */
#include "formats/tags/tags.h"

#include "tests/fuzz/support/fuzz.h"

#include <inttypes.h>

static void check_reads_back(const struct tag *tag, struct span written)
{
    struct tag_reader reader = {0};
    const struct tag *again = tag_read(&reader, &written);
    EXPECT(again && !written.length && again->count == tag->count);
    EXPECT(strcmp(again->name, tag->name) == 0 && strcmp(again->type, tag->type) == 0);
    for (size_t i = 0; i < tag->count; i++)
        EXPECT(value_equal(again->values[i], tag->values[i]));
    EXPECT(tag_reader_finish(&reader));
    tag_reader_free(&reader);
}

/* Returns each tag with its offset, followed by the error if there is one. */
static struct span transcribe(struct arena *arena, struct span input, size_t piece_size)
{
    struct tag_reader reader = {0};
    struct buffer out = {0};
    for (size_t at = 0; at < input.length; at += piece_size) {
        struct span piece = {input.data + at, MIN(piece_size, input.length - at)};
        for (const struct tag *tag; (tag = tag_read(&reader, &piece));) {
            EXPECT(input.data[tag->offset] == '{');
            const size_t start = out.length;
            EXPECT(tag_write(&out, tag) == NULL);
            if (piece_size == input.length)
                check_reads_back(tag, (struct span){out.data + start, out.length - start});
            buffer_add_integer(&out, (int64_t)tag->offset);
        }
    }
    if (!tag_reader_finish(&reader)) {
        EXPECT(reader.fault.reason && reader.fault.offset <= input.length);
        buffer_format(&out, "%s at %" PRIu64, reader.fault.reason, reader.fault.offset);
    }
    tag_reader_free(&reader);
    return fuzz_keep(arena, &out);
}

void fuzz(struct arena *arena, struct span input)
{
    const struct span whole = transcribe(arena, input, input.length);
    EXPECT(fuzz_same(whole, transcribe(arena, input, 1 + input.length % 5)));
}
