#include "client/launcher/install.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/os/file.h"
#include "base/text/units.h"
#include "base/text/utf8.h"

#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>

enum {
    LARGEST_CONF = 64 * 1024,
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

/* Gives each KEY = VALUE line to `take`, which returns whether it is valid. */
static struct problem read_conf(struct install *install, const char *name,
                                bool (*take)(void *context, struct span key, struct span value),
                                void *context)
{
    const char *path = install_path(install, "%s", name);
    struct span rest;
    TRY(file_read(&install->arena, path, LARGEST_CONF, &rest));
    rest = utf8_from_saved(&install->arena, rest);
    const char ending = memchr(rest.data, '\n', rest.length) ? '\n' : '\r';
    size_t number = 1;
    for (struct span line, key; span_split(&rest, ending, &line); number++) {
        struct span value = line = span_trim(line);
        if (!line.length || line.data[0] == '#' || line.data[0] == ';')
            continue;
        span_split(&value, '=', &key);
        value = value.data ? span_trim(value) : span_of("");
        if (!take(context, span_trim(key),
                  span_of(arena_copy(&install->arena, value.data, value.length))))
            return problem_of(PROBLEM_MALFORMED, "%s, line %zu: cannot understand \"%.*s\"", path,
                              number, (int)MIN(line.length, 200), line.data);
    }
    return NO_PROBLEM;
}

static bool take_setting(void *context, struct span key, struct span value)
{
    struct install *install = context;
    value = span_trim((struct span){value.data, strcspn(value.data, "#;")}); /* less a comment */
    if (value.length >= 2 && value.data[value.length - 1] == '"' && span_skip(&value, "\""))
        value.length--;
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
    TRY(read_conf(install, "launcher.conf", take_setting, install));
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

static bool take_launch(void *context, struct span key, struct span value)
{
    struct launch *launch = context;
    if (span_is(key, "entry"))
        launch->entry = value.data;
    return span_is(key, "entry") ||
           (span_is(key, "version") && spelled_version_parse(value, &launch->version));
}

struct problem install_read_launch(struct install *install, struct launch *launch)
{
    *launch = (struct launch){0};
    TRY(read_conf(install, "launch.conf", take_launch, launch));
    if (launch->version.text[0] && launch->entry)
        return NO_PROBLEM;
    return problem_of(PROBLEM_MALFORMED, "%s/launch.conf is incomplete", install->folder);
}

struct problem install_write_launch(struct install *install, const struct launch *launch)
{
    const char *text = arena_format(&install->arena, "version = %s\nentry = %s\n",
                                    launch->version.text, launch->entry);
    return file_replace(install_path(install, "launch.conf"), span_of(text), 0644);
}
