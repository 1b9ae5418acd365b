/* The input is what a player sends. It must give the same commands however it is split into chunks,
 * and any text must stay one string when the server passes it on. */
#include "formats/tags/commands.h"

#include "base/text/utf8.h"
#include "tests/fuzz/support/fuzz.h"

static struct span transcribe(struct arena *arena, struct span input, size_t piece_size)
{
    struct command_reader reader = {0};
    struct buffer out = {0};
    struct command_result result = {0};
    for (size_t at = 0; at < input.length && !result.is_fatal; at += piece_size)
        for (struct span piece = {input.data + at, MIN(piece_size, input.length - at)};
             piece.length && !result.is_fatal;) {
            result = command_read(&reader, &piece);
            if (!result.tag)
                continue;
            EXPECT(result.tag->type[0] && result.tag->count <= COMMAND_MAX_VALUES);
            EXPECT(tag_write(&out, result.tag) == NULL);
        }
    command_reader_end(&reader);
    command_reader_free(&reader);
    return fuzz_keep(arena, &out);
}

static void check_stays_text(struct arena *arena, const char *text)
{
    const char *carried = tag_carriable(arena, text);
    struct span written = span_of(arena_format(arena, "{MSG|CHAT|\"%s\"|1}", carried));
    struct tag_reader reader = {0};
    const struct tag *tag = tag_read(&reader, &written);
    EXPECT(tag && !written.length && tag->count == 2 && strcmp(tag->values[0].text, carried) == 0);
    tag_reader_free(&reader);
}

void fuzz(struct arena *arena, struct span input)
{
    /* A longer command may be refused with or without an end to the stream. */
    const struct span start = {input.data, MIN(input.length, COMMAND_MAX_BYTES / 2)};
    transcribe(arena, input, input.length);
    EXPECT(fuzz_same(transcribe(arena, start, start.length),
                     transcribe(arena, start, 1 + input.length % 5)));
    check_stays_text(arena, arena_copy(arena, start.data, utf8_valid_length(start)));
}
