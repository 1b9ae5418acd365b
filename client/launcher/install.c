/* An install's paths, and its two configuration files. */
#include "client/launcher/install.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/os/file.h"
#include "base/text/units.h"
#include "base/text/utf8.h"

#include <ini.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_CONF_BYTES = 64 * 1024,
};

struct problem install_open(const char *folder, struct install *install)
{
    char real[PATH_MAX];
    if (!realpath(folder, real))
        return file_problem("find an installed game in", folder);
    install->folder = arena_text(&install->arena, real);
    install->platform = label_of_this_platform();
    install->track = (struct label){DEFAULT_TRACK};
    install->first_check = 30 * SECOND;
    install->check_every = 15 * MINUTE;
    install->trial = 10 * SECOND;
    return NO_PROBLEM;
}

void install_close(struct install *install)
{
    arena_free(&install->arena);
}

const char *install_path(struct install *install, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *tail = arena_vformat(&install->arena, format, arguments);
    va_end(arguments);
    return arena_format(&install->arena, "%s/%s", install->folder, tail);
}

struct conf_parser {
    struct install *install;
    struct launch_target *launch;
    struct span unread;
    char line_end;
    struct span line; /* the last that was read, for the error message */
    size_t line_number;
};

/* These files have no [sections] and no zero bytes. A line that starts with either is an error, but
 * inih would accept it and silently drop any setting on it. */
static bool is_skipped_by_inih(struct span line)
{
    return line.length && (line.data[0] == '[' || line.data[0] == '\0');
}

/* inih's reader: hands over the next line, without its indentation, which inih would take for a
 * continuation of the line above. */
static char *read_line(char *buffer, int size, void *context)
{
    struct conf_parser *parser = context;
    if (!span_split(&parser->unread, parser->line_end, &parser->line))
        return NULL;
    parser->line = span_trim(parser->line);
    parser->line_number++;
    snprintf(buffer, (size_t)size, "%.*s", SPAN_ARGUMENTS(parser->line));
    return is_skipped_by_inih(parser->line) ? NULL : buffer;
}

/* Parses the install's file `name`. `handler` gets `parser` and each key with its value, which is
 * NULL if the line has no "=", and returns whether they are valid. */
static struct problem parse_conf(struct conf_parser *parser, const char *name, ini_handler handler)
{
    struct install *install = parser->install;
    const char *path = install_path(install, "%s", name);
    struct span saved;
    TRY(file_read(&install->arena, path, MAX_CONF_BYTES, &saved));
    parser->unread = utf8_from_saved(&install->arena, saved);
    parser->line_end = memchr(parser->unread.data, '\n', parser->unread.length) ? '\n' : '\r';

    /* Debian's inih takes its options as globals. An entry point may be longer than the default
     * limit of 200 bytes a line, and may contain " ;". */
    ini_max_line = (int)parser->unread.length + 3;
    ini_allow_inline_comments = false;
    ini_allow_no_value = true;
    ini_stop_on_first_error = true;
    if (ini_parse_stream(read_line, parser, handler, parser) == 0 &&
        !is_skipped_by_inih(parser->line))
        return NO_PROBLEM;
    return problem_of(PROBLEM_MALFORMED, "%s, line %zu: cannot understand \"%.*s\"", path,
                      parser->line_number, (int)MIN(parser->line.length, 200), parser->line.data);
}

/* A setting's value ends at a comment, and may be in double quotes. */
static struct span unquoted_value(const char *text)
{
    struct span value = span_trim((struct span){text, strcspn(text, "#;")});
    if (value.length >= 2 && value.data[value.length - 1] == '"' && span_skip(&value, "\""))
        value.length--;
    return value;
}

static int handle_setting(void *context, const char *section, const char *name, const char *text)
{
    (void)section;
    struct install *install = ((struct conf_parser *)context)->install;
    const struct span key = span_of(name);
    const struct span value = unquoted_value(text ? text : "");
    if (span_is(key, "server"))
        install->server = arena_copy(&install->arena, value.data, value.length);
    return span_is(key, "server") ||
           (span_is(key, "platform") && label_parse(value, &install->platform)) ||
           (span_is(key, "track") && label_parse(value, &install->track)) ||
           (span_is(key, "install") && uuid_parse(value, &install->id)) ||
           (span_is(key, "first_check") && units_parse_duration(value, &install->first_check)) ||
           (span_is(key, "check_every") && units_parse_duration(value, &install->check_every)) ||
           (span_is(key, "trial") && units_parse_duration(value, &install->trial));
}

struct problem install_read_settings(struct install *install)
{
    TRY(parse_conf(&(struct conf_parser){install}, "launcher.conf", handle_setting));
    return install->server
               ? NO_PROBLEM
               : problem_of(PROBLEM_MALFORMED, "%s/launcher.conf names no server", install->folder);
}

struct problem install_write_settings(struct install *install)
{
    char id[UUID_TEXT_SIZE];
    const char *text = arena_format(
        &install->arena, "server = %s\nplatform = %s\ntrack = %s\ninstall = %s\n", install->server,
        install->platform.text, install->track.text, uuid_format(&install->id, id));
    return file_replace(install_path(install, "launcher.conf"), span_of(text), 0644);
}

/* Values in launch.conf are literal, because a file's name may contain #, ; or quotes. */
static int handle_launch(void *context, const char *section, const char *name, const char *text)
{
    (void)section;
    const struct conf_parser *parser = context;
    struct launch_target *launch = parser->launch;
    const struct span key = span_of(name);
    const struct span value = span_of(text ? text : "");
    if (span_is(key, "entry"))
        launch->entry = arena_text(&parser->install->arena, value.data);
    return span_is(key, "entry") ||
           (span_is(key, "version") && spelled_version_parse(value, &launch->version));
}

struct problem install_read_launch(struct install *install, struct launch_target *launch)
{
    *launch = (struct launch_target){0};
    TRY(parse_conf(&(struct conf_parser){install, launch}, "launch.conf", handle_launch));
    if (launch->version.text[0] && launch->entry)
        return NO_PROBLEM;
    return problem_of(PROBLEM_MALFORMED, "%s/launch.conf is incomplete", install->folder);
}

struct problem install_write_launch(struct install *install, const struct launch_target *launch)
{
    const char *text = arena_format(&install->arena, "version = %s\nentry = %s\n",
                                    launch->version.text, launch->entry);
    return file_replace(install_path(install, "launch.conf"), span_of(text), 0644);
}
