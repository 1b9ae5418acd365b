/* Reads a settings file. inih parses the sections, the keys and the comment lines. This file adds
 * what inih lacks: UTF-16, lines that end in CR alone, and quoted values. */
#include "base/os/file.h"
#include "base/text/utf8.h"
#include "server/settings/settings.h"

#include <assert.h>
#include <ini.h>
#include <string.h>

enum {
    MAX_FILE_BYTES = 1024 * 1024,
};

struct settings_file {
    struct settings *settings;
    struct arena arena;
    struct span unread; /* zero-terminated */
    int line;           /* the number of the last line that inih asked for */
    struct problem problem;
};

static bool is_comment_or_blank(struct span text)
{
    text = span_trim(text);
    return !text.length || strchr("#;", text.data[0]);
}

/* inih would silently ignore the setting in "[peers] lease = 20m". */
static bool has_text_after_section(struct span line)
{
    struct span section;
    return span_skip(&line, "[") && span_split(&line, ']', &section) && line.data &&
           !is_comment_or_blank(line);
}

/* inih calls this in place of fgets(). */
static char *read_line(char *buffer, int size, void *context)
{
    struct settings_file *file = context;
    if (!file->unread.length)
        return NULL;
    file->line++;
    const struct span line = {file->unread.data, strcspn(file->unread.data, "\r\n")};
    file->unread = (struct span){line.data + line.length, file->unread.length - line.length};
    const bool has_zero_byte = file->unread.length && !file->unread.data[0];
    span_skip(&file->unread, "\r");
    span_skip(&file->unread, "\n");

    if (has_zero_byte || utf8_valid_length(line) < line.length)
        file->problem = problem_of(PROBLEM_MALFORMED, "this is not UTF-8. Save the file as UTF-8");
    else if (has_text_after_section(span_trim(line)))
        file->problem = problem_of(PROBLEM_MALFORMED, "a [section] needs a line of its own");
    assert(line.length < (size_t)size);
    return !file->problem.code && span_copy(line, buffer, (size_t)size) ? buffer : NULL;
}

/* Sets `bare` to the value without its quotes, and without the comment that may follow it. */
static struct problem unquote(struct span value, struct span *bare)
{
    static const char *const quotes[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}, {"\u201e", "\u201c"}};
    for (size_t i = 0; i < COUNT_OF(quotes); i++) {
        struct span inside = value;
        if (!span_skip(&inside, quotes[i][0]))
            continue;
        for (size_t length = 0; length < inside.length; length++) {
            struct span after = {inside.data + length, inside.length - length};
            if (span_skip(&after, quotes[i][1]) && is_comment_or_blank(after)) {
                *bare = (struct span){inside.data, length};
                return NO_PROBLEM;
            }
        }
        /* An unquoted value may start with an apostrophe or with a quoted word, so only a lone
         * double quote is an error. */
        if (value.data[0] == '"' && !memchr(inside.data, '"', inside.length))
            return problem_of(PROBLEM_MALFORMED, "the value's closing quote is missing");
    }
    *bare = value;
    for (size_t i = value.length; i-- > 0;)
        if (strchr("#;", value.data[i]) && (i == 0 || strchr(" \t", value.data[i - 1])))
            bare->length = i;
    return NO_PROBLEM;
}

/* inih calls this for each "key = value", and stops if it returns 0. */
static int set_value(void *context, const char *section, const char *key, const char *value)
{
    struct settings_file *file = context;
    const struct span prefix = span_trim(span_of(section));
    const char *name =
        prefix.length ? arena_format(&file->arena, "%.*s.%s", SPAN_ARGUMENTS(prefix), key) : key;
    struct span bare = {0};
    file->problem = unquote(span_of(value), &bare);
    if (!file->problem.code)
        file->problem =
            settings_set(file->settings, name, arena_copy(&file->arena, bare.data, bare.length));
    return !file->problem.code;
}

/* Turns no-break spaces into spaces, and drops zero-width spaces and byte order marks. They come
 * with text that was copied from a web page or joined from two files. */
static struct span remove_invisible(struct arena *arena, struct span text)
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

/* The options are global variables in Debian's build of inih, so only one thread at a time may read
 * a settings file. */
static void configure_inih(void)
{
    ini_use_stack = false;
    ini_max_line = ini_initial_alloc = 2 * MAX_FILE_BYTES; /* UTF-16 can grow by half as UTF-8 */
    ini_allow_multiline = false;       /* an indented line does not continue the one above */
    ini_allow_inline_comments = false; /* inih would also cut a quoted value at a semicolon */
    ini_stop_on_first_error = true;
}

static struct problem read_file(struct settings_file *file, const char *path)
{
    struct span bytes;
    TRY(file_read(&file->arena, path, MAX_FILE_BYTES, &bytes));
    file->unread = remove_invisible(&file->arena, utf8_from_saved(&file->arena, bytes));

    configure_inih();
    if (ini_parse_stream(read_line, file, set_value, file) == 0 && !file->problem.code)
        return NO_PROBLEM;
    return problem_of(PROBLEM_MALFORMED, "%s:%d: %s", path, file->line,
                      file->problem.code ? file->problem.detail
                                         : "expected [section] or key = value");
}

struct problem settings_read_file(struct settings *settings, const char *path)
{
    struct settings_file file = {.settings = settings};
    const struct problem problem = read_file(&file, path);
    arena_free(&file.arena);
    return problem;
}
