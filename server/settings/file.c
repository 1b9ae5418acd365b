/* Reads a settings file with inih, as people really save one. */
#include "base/os/file.h"
#include "base/text/utf8.h"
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

static bool is_comment_or_nothing(struct span text)
{
    text = span_trim(text);
    return !text.length || strchr("#;", text.data[0]);
}

/* inih would skip whatever follows a heading. */
static bool has_more_than_heading(struct span line)
{
    struct span heading;
    return span_skip(&line, "[") && span_split(&line, ']', &heading) && line.data &&
           !is_comment_or_nothing(line);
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
    if (has_more_than_heading(line)) {
        reading->problem = problem_of(PROBLEM_MALFORMED, "a [section] needs a line of its own");
        return NULL;
    }
    const size_t key_length = MIN(strcspn(line.data, "=:") + 1, line.length);
    reading->value = span_trim((struct span){line.data + key_length, line.length - key_length});
    line.length = MIN(key_length, (size_t)size - 1);
    span_copy(line, buffer, (size_t)size);
    return buffer;
}

/* Gives the value without its quotes, or without a comment after it. */
static struct problem bare_value(struct span value, struct span *bare)
{
    static const char *const quotes[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}, {"\u201e", "\u201c"}};
    for (size_t i = 0; i < COUNT_OF(quotes); i++) {
        struct span inside = value;
        if (!span_skip(&inside, quotes[i][0]))
            continue;
        for (size_t length = 0; length < inside.length; length++) {
            struct span after = {inside.data + length, inside.length - length};
            if (span_skip(&after, quotes[i][1]) && is_comment_or_nothing(after)) {
                *bare = (struct span){inside.data, length};
                return NO_PROBLEM;
            }
        }
        /* A text may well start with an apostrophe, or with a quoted word. */
        if (value.data[0] == '"' && !memchr(inside.data, '"', inside.length))
            return problem_of(PROBLEM_MALFORMED, "the value's closing quote is missing");
    }
    *bare = value;
    for (size_t i = value.length; i-- > 0;)
        if (strchr("#;", value.data[i]) && (i == 0 || strchr(" \t", value.data[i - 1])))
            bare->length = i;
    return NO_PROBLEM;
}

static int take_setting(void *context, const char *section, const char *key, const char *empty)
{
    (void)empty;
    struct reading *reading = context;
    const struct span heading = span_trim(span_of(section));
    const char *name = heading.length
                           ? arena_format(&reading->arena, "%.*s.%s", SPAN_ARGUMENTS(heading), key)
                           : key;
    struct span value = {0};
    reading->problem = bare_value(reading->value, &value);
    if (!reading->problem.code)
        reading->problem = settings_set(reading->settings, name,
                                        arena_copy(&reading->arena, value.data, value.length));
    return !reading->problem.code;
}

/* Text that was copied from a web page, or joined from two files, has characters that nobody sees.
 */
static struct span without_unseen(struct arena *arena, struct span text)
{
    char *plain = arena_alloc(arena, text.length + 1, 1);
    size_t length = 0;
    while (text.length) {
        if (span_skip(&text, "\u00a0") || span_skip(&text, "\u202f")) {
            plain[length++] = ' ';
        } else if (!span_skip(&text, "\ufeff") && !span_skip(&text, "\u200b")) {
            plain[length++] = *text.data++;
            text.length--;
        }
    }
    return (struct span){plain, length};
}

static struct problem read_file(struct reading *reading, const char *path)
{
    struct span saved;
    TRY(file_read(&reading->arena, path, LARGEST_FILE, &saved));
    reading->rest = without_unseen(&reading->arena, utf8_from_saved(&reading->arena, saved));

    const size_t valid = MIN(utf8_valid_length(reading->rest), strlen(reading->rest.data));
    if (valid < reading->rest.length) {
        int line = 1;
        for (size_t i = 0; i < valid; i++)
            line += reading->rest.data[i] == '\n' ||
                    (reading->rest.data[i] == '\r' && reading->rest.data[i + 1] != '\n');
        return problem_of(PROBLEM_MALFORMED, "%s:%d: this is not UTF-8. Save the file as UTF-8",
                          path, line);
    }

    const int bad_line = ini_parse_stream(next_line, reading, take_setting, reading);
    if (bad_line && (bad_line < reading->line || !reading->problem.code))
        return problem_of(PROBLEM_MALFORMED, "%s:%d: expected [section] or key = value", path,
                          bad_line);
    if (reading->problem.code)
        return problem_of(PROBLEM_MALFORMED, "%s:%d: %s", path, reading->line,
                          reading->problem.detail);
    return NO_PROBLEM;
}

struct problem settings_read_file(struct settings *settings, const char *path)
{
    struct reading reading = {.settings = settings};
    const struct problem problem = read_file(&reading, path);
    arena_free(&reading.arena);
    return problem;
}
