/* Reads a settings file with inih, as people really save one. */
#include "base/file.h"
#include "base/utf8.h"
#include "server/settings/settings.h"

#include <ini.h>
#include <string.h>

enum {
    LARGEST_FILE = 1024 * 1024,
};

struct reading {
    struct settings *settings;
    struct arena arena;
    struct span rest;
    int line;
    struct span value; /* of the current line */
    struct problem problem;
};

static struct span take_line(struct span *rest)
{
    const struct span line = {rest->data, strcspn(rest->data, "\r\n")};
    *rest = (struct span){line.data + line.length, rest->length - line.length};
    span_skip(rest, "\r");
    span_skip(rest, "\n");
    return span_trim(line);
}

/* Hands inih the next line up to its = or :, and keeps the value back. inih would cut a long value
 * short, take a ; inside quotes for a comment, and join an indented line to the one above. */
static char *next_line(char *buffer, int size, void *context)
{
    struct reading *reading = context;
    if (!reading->rest.length || reading->problem.code)
        return NULL;
    reading->line++;
    struct span line = take_line(&reading->rest);
    const size_t key_length = MIN(strcspn(line.data, "=:") + 1, line.length);
    reading->value = span_trim((struct span){line.data + key_length, line.length - key_length});
    line.length = MIN(key_length, (size_t)size - 1);
    span_copy(line, buffer, (size_t)size);
    return buffer;
}

/* Without its quotes, or without a comment after it. */
static struct span bare_value(struct span value)
{
    static const char *const quotes[][2] = {{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}};
    for (size_t i = 0; i < COUNT_OF(quotes); i++) {
        struct span inside = value;
        if (!span_skip(&inside, quotes[i][0]))
            continue;
        const char *end = memmem(inside.data, inside.length, quotes[i][1], strlen(quotes[i][1]));
        if (!end)
            break;
        const char *after = end + strlen(quotes[i][1]);
        const struct span tail =
            span_trim((struct span){after, (size_t)(value.data + value.length - after)});
        if (!tail.length || strchr("#;", tail.data[0]))
            return (struct span){inside.data, (size_t)(end - inside.data)};
    }
    for (size_t i = 0; i < value.length; i++)
        if (strchr("#;", value.data[i]) && (i == 0 || strchr(" \t", value.data[i - 1])))
            return (struct span){value.data, i};
    return value;
}

static int take_setting(void *context, const char *section, const char *key, const char *empty)
{
    (void)empty;
    struct reading *reading = context;
    const struct span heading = span_trim(span_of(section));
    const char *name = heading.length
                           ? arena_format(&reading->arena, "%.*s.%s", SPAN_ARGUMENTS(heading), key)
                           : key;
    const struct span value = bare_value(reading->value);
    reading->problem = settings_set(reading->settings, name,
                                    arena_copy(&reading->arena, value.data, value.length));
    return !reading->problem.code;
}

static struct problem read_file(struct reading *reading, const char *path)
{
    struct span saved;
    TRY(file_read(&reading->arena, path, LARGEST_FILE, &saved));
    reading->rest = utf8_from_saved(&reading->arena, saved);

    const size_t valid = MIN(utf8_valid_length(reading->rest), strlen(reading->rest.data));
    if (valid < reading->rest.length) {
        int line = 1;
        for (size_t i = 0; i < valid; i++)
            line += reading->rest.data[i] == '\n';
        return problem_of(PROBLEM_MALFORMED, "%s:%d: this is not UTF-8. Save the file as UTF-8",
                          path, line);
    }

    const int bad_line = ini_parse_stream(next_line, reading, take_setting, reading);
    if (!bad_line)
        return NO_PROBLEM;
    const bool refused = reading->problem.code && bad_line == reading->line;
    return problem_of(PROBLEM_MALFORMED, "%s:%d: %s", path, bad_line,
                      refused ? reading->problem.detail : "expected [section] or key = value");
}

struct problem settings_read_file(struct settings *settings, const char *path)
{
    struct reading reading = {.settings = settings};
    const struct problem problem = read_file(&reading, path);
    arena_free(&reading.arena);
    return problem;
}
