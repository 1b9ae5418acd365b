#include "server/settings/settings.h"

#include "server/settings/table.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static struct problem apply(struct settings *settings, const struct setting *setting,
                            const char *value)
{
    struct span text = span_trim(span_of(value));
    text.data = arena_copy(&settings->arena, text.data, text.length);
    settings->written[setting - setting_table] = text.data;
    if (setting->kind->parse(setting->kind, &settings->arena, text,
                             (char *)settings + setting->offset))
        return NO_PROBLEM;
    return problem_in(setting->name, PROBLEM_INVALID_FIELD, "%s must be %s, not \"%s\"",
                      setting->name, setting->kind->expected, text.data);
}

/* Settings from settings_init() never get here, since their owner never releases its hold. */
static void free_from_heap(void *settings)
{
    settings_free(settings);
    free(settings);
}

struct settings *settings_new(void)
{
    struct settings *settings = memory_alloc(1, sizeof *settings);
    settings_init(settings);
    return settings;
}

struct settings *settings_copy(const struct settings *original)
{
    struct settings *settings = settings_new();
    for (size_t i = 0; setting_table[i].name; i++)
        apply(settings, &setting_table[i], original->written[i]);
    return settings;
}

void settings_init(struct settings *settings)
{
    *settings = (struct settings){0};
    snapshot_init(&settings->snapshot, free_from_heap);
    size_t count = 0;
    while (setting_table[count].name)
        count++;
    settings->written = arena_alloc(&settings->arena, count, sizeof *settings->written);
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (apply(settings, setting, setting->fallback).code)
            abort();
}

void settings_free(struct settings *settings)
{
    arena_free(&settings->arena);
}

static const char *nearest_name(const char *name)
{
    struct nearest nearest = {.wanted = name};
    const char *key = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    struct nearest same_key = {.wanted = name};
    for (const struct setting *setting = setting_table; setting->name; setting++) {
        nearest_offer(&nearest, setting->name);
        if (span_is(span_of(key), strchr(setting->name, '.') + 1))
            nearest_offer(&same_key, setting->name);
    }
    return same_key.best ? same_key.best : nearest.best;
}

struct problem settings_set(struct settings *settings, const char *name, const char *value)
{
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (span_is(span_trim(span_of(name)), setting->name))
            return apply(settings, setting, value);
    return problem_in(name, PROBLEM_INVALID_FIELD, "there is no setting %s. Did you mean %s?", name,
                      nearest_name(name));
}

const char *settings_keep_fixed(struct settings *fresh, const struct settings *running)
{
    /* A certificate can be replaced, but a socket cannot start or stop speaking TLS. */
    const bool switches_tls = !fresh->tls.certificate != !running->tls.certificate;
    const char *names = "";
    for (size_t i = 0; setting_table[i].name; i++) {
        const struct setting *setting = &setting_table[i];
        const bool fixed = setting->change != LIVE ||
                           (switches_tls && strncmp(setting->name, "tls.", strlen("tls.")) == 0);
        if (!fixed || strcmp(fresh->written[i], running->written[i]) == 0)
            continue;
        apply(fresh, setting, running->written[i]);
        names = arena_format(&fresh->arena, "%s%s%s", names, *names ? ", " : "", setting->name);
    }
    return names;
}

static bool is_section(struct span name)
{
    for (const struct setting *setting = setting_table; setting->name; setting++)
        if (strncasecmp(setting->name, name.data, name.length) == 0 &&
            setting->name[name.length] == '.')
            return true;
    return false;
}

struct problem settings_read_environment(struct settings *settings, char *const *environment)
{
    for (; *environment; environment++) {
        struct span value = span_of(*environment);
        struct span variable;
        struct span section;
        span_split(&value, '=', &variable);
        struct span key = variable;
        /* Others, such as MUSTER_TOKEN, belong to other commands. */
        if (!value.data || !span_skip(&key, "MUSTER_") || !span_split(&key, '_', &section) ||
            !key.data || !is_section(section))
            continue;
        char *name = arena_format(&settings->arena, "%.*s.%.*s", SPAN_ARGUMENTS(section),
                                  SPAN_ARGUMENTS(key));
        for (char *letter = name; *letter; letter++)
            *letter = (char)tolower((unsigned char)*letter);
        const struct problem problem = settings_set(settings, name, value.data);
        if (problem.code)
            return problem_of(problem.code, "%.*s: %s", SPAN_ARGUMENTS(variable), problem.detail);
    }
    return NO_PROBLEM;
}

/* A report has dozens of short names to compare, for which strcasecmp() is slow to start. */
static bool is_same_name(const char *a, const char *b)
{
    size_t i = 0;
    while (a[i] && a[i] == b[i])
        i++;
    return a[i] == b[i] || ((a[i] ^ b[i]) == ('a' ^ 'A') && strcasecmp(a + i, b + i) == 0);
}

int settings_counter_index(const struct settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->census.counters.count; i++)
        if (is_same_name(settings->census.counters.items[i], name))
            return (int)i;
    return -1;
}

const char *settings_line_key(const struct settings *settings, const struct version *version,
                              char key[VERSION_TEXT_SIZE])
{
    const struct version line = version_line(version, (size_t)settings->peers.version_parts);
    return version->count && line.count ? version_format(&line, key) : NULL;
}
