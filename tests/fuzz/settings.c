/* The input is a settings file. An error must name a line of it, and saving it as UTF-16 with CRLF
 * must not change the result. */
#include "server/settings/settings.h"

#include "base/os/file.h"
#include "base/text/utf8.h"
#include "tests/fuzz/support/fuzz.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

/* Returns the error message, or the values of several settings of different kinds. */
static const char *outcome_of(struct arena *arena, struct span content)
{
    const int file = memfd_create("settings", 0);
    const char *path = arena_format(arena, "/proc/self/fd/%d", file);
    EXPECT(file >= 0 && !file_write(file, path, content).code);
    struct settings settings;
    settings_init(&settings);
    const struct problem problem = settings_read_file(&settings, path);
    close(file);

    struct span detail = span_of(problem.detail);
    int64_t line;
    if (problem.code) {
        EXPECT(span_skip(&detail, path) && span_skip(&detail, ":"));
        EXPECT(span_take_digits(&detail, &line) && line >= 1 && (size_t)line <= content.length);
    }
    EXPECT(problem.code || (settings.peers.lease > 0 && settings.limits.max_body >= 0));
    const char *outcome =
        problem.code
            ? arena_text(arena, problem.detail + strlen(path))
            : arena_format(arena, "%s|%s|%s|%" PRId64 "|%" PRId64 "|%zu", settings.game.name.shown,
                           settings.server.data, settings.server.listen.host, settings.peers.lease,
                           settings.limits.max_body, settings.census.counters.count);
    settings_free(&settings);
    return outcome;
}

static void add_unit(struct buffer *out, uint32_t unit)
{
    buffer_add(out, (uint8_t[]){(uint8_t)unit, (uint8_t)(unit >> 8)}, 2);
}

/* Converts the text to UTF-16 with a byte order mark and CRLF. */
static struct span as_notepad_saves(struct arena *arena, struct span text)
{
    struct buffer out = {0};
    add_unit(&out, 0xfeff);
    for (size_t at = 0; at < text.length;) {
        uint32_t character;
        at += utf8_next((struct span){text.data + at, text.length - at}, &character);
        if (character == '\n')
            add_unit(&out, '\r');
        if (character > 0xffff)
            add_unit(&out, 0xd800 + ((character - 0x10000) >> 10));
        add_unit(&out, character > 0xffff ? 0xdc00 + (character & 0x3ff) : character);
    }
    return fuzz_keep(arena, &out);
}

void fuzz(struct arena *arena, struct span input)
{
    const char *outcome = outcome_of(arena, input);
    const bool is_clean = utf8_valid_length(input) == input.length &&
                          !memchr(input.data, 0, input.length) && !fuzz_holds(input, "\r") &&
                          !fuzz_holds(input, "\ufeff");
    if (is_clean)
        EXPECT(strcmp(outcome, outcome_of(arena, as_notepad_saves(arena, input))) == 0);
}
