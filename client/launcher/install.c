/* An install's paths, and its two configuration files. */
#include "client/launcher/install.h"

#include "base/buffer.h"
#include "base/clock.h"
#include "base/os/file.h"
#include "base/text/units.h"
#include "base/text/utf8.h"

#include <stdarg.h>

enum {
    MAX_CONF_BYTES = 64 * 1024,
};

struct problem install_open(const char *folder, struct install *install)
{
    install->folder = file_absolute(&install->arena, folder);
    if (!install->folder)
        return file_problem("find an installed game in", folder);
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

struct problem install_lock(struct install *install, enum install_lock which, int kind, int *lock)
{
    const bool is_update = which == INSTALL_LOCK_UPDATE;
    return file_lock_folder(
        is_update ? install->folder : install_path(install, ".launcher"),
        install_path(install, ".launcher/locks/%s", is_update ? "update" : "switch"), kind, lock);
}

/* Returns whether the key and its value are valid. */
typedef bool conf_handler(struct install *install, void *context, struct span key,
                          const char *value);

/* Parses the install's file `name`, which has comments and lines of "key = value". The settings of
 * the server are read by inih, but that is not linked into what players get. */
static struct problem parse_conf(struct install *install, const char *name, conf_handler *handle,
                                 void *context)
{
    const char *path = install_path(install, "%s", name);
    struct span rest;
    TRY(file_read(&install->arena, path, MAX_CONF_BYTES, &rest));
    rest = utf8_from_saved(&install->arena, rest);
    const char line_end = memchr(rest.data, '\n', rest.length) ? '\n' : '\r';
    struct span line;
    for (size_t number = 1; span_split(&rest, line_end, &line); number++) {
        line = span_trim(line);
        const char *text = arena_copy(&install->arena, line.data, line.length);
        if (!line.length || text[0] == '#' || text[0] == ';')
            continue;
        const size_t key_length = strcspn(text, "=:");
        const char *value = span_trim(span_of(text + key_length + (text[key_length] != '\0'))).data;
        if (strlen(text) != line.length ||
            !handle(install, context, span_trim((struct span){text, key_length}), value))
            return problem_of(PROBLEM_MALFORMED, "%s, line %zu: cannot understand \"%.200s\"", path,
                              number, text);
    }
    return NO_PROBLEM;
}

/* A setting's value ends at a comment, and may be in double quotes. */
static struct span unquoted_value(const char *text)
{
    struct span value = span_trim((struct span){text, strcspn(text, "#;")});
    if (value.length >= 2 && value.data[value.length - 1] == '"' && span_skip(&value, "\""))
        value.length--;
    return value;
}

static bool handle_setting(struct install *install, void *context, struct span key,
                           const char *text)
{
    (void)context;
    const struct span value = unquoted_value(text);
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
    TRY(parse_conf(install, "launcher.conf", handle_setting, NULL));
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
static bool handle_launch(struct install *install, void *context, struct span key,
                          const char *value)
{
    (void)install;
    struct launch_target *launch = context;
    if (span_is(key, "entry"))
        launch->entry = value;
    return span_is(key, "entry") ||
           (span_is(key, "version") && spelled_version_parse(span_of(value), &launch->version));
}

struct problem install_read_launch(struct install *install, struct launch_target *launch)
{
    *launch = (struct launch_target){0};
    TRY(parse_conf(install, "launch.conf", handle_launch, launch));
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
