#include "tests/fuzz/support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct arena arena = {0};
    fuzz(&arena, (struct span){length ? (const char *)bytes : "", length});
    arena_free(&arena);
    return 0;
}

void fuzz_fail(const char *file, int line, const char *property)
{
    fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, property);
    abort();
}

bool fuzz_same(struct span a, struct span b)
{
    return a.length == b.length && memcmp(a.data, b.data, a.length) == 0;
}

bool fuzz_holds(struct span text, const char *part)
{
    return memmem(text.data, text.length, part, strlen(part)) != NULL;
}

struct span fuzz_take(struct span *rest, char separator)
{
    struct span part;
    return span_split(rest, separator, &part) ? part : span_of("");
}

struct span fuzz_keep(struct arena *arena, struct buffer *buffer)
{
    const struct span kept = {arena_copy(arena, buffer->data, buffer->length), buffer->length};
    buffer_free(buffer);
    return kept;
}
