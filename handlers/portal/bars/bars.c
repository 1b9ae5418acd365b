#include "handlers/portal/bars/bars.h"

#include "handlers/portal/assets.h"
#include "handlers/portal/cache.h"
#include "handlers/render/bars/layout.h"
#include "handlers/wire/decode.h"

#include <stdlib.h>
#include <unistd.h>

#define DEFAULTS_FILE "templates/bars/defaults.json"
#define THEMES_FOLDER "templates/bars/themes/"
#define THEME_ENDING ".json"

enum {
    PAINTER_NICENESS = 10,
    MAX_PAINTERS = 4,
};

const struct type type_bar_size = {ONE_OF("small", "large")};

static SCALAR_READER(read_wanted_name)
{
    struct arena *arena = decoder->arena;
    struct name name;
    if (!name_parse(arena, node->text, &name))
        *(struct name *)value = name;
    return true;
}

const struct type type_lookup_name = {.size = sizeof(struct name),
                                      .read = read_wanted_name,
                                      .json_type = "string",
                                      .expected = "a name"};

static const struct theme *find_theme(const struct bars *bars, const char *name)
{
    for (size_t i = 0; name && i < bars->themes.count; i++)
        if (span_is(span_trim(span_of(name)), bars->themes.items[i].name))
            return &bars->themes.items[i];
    return NULL;
}

const struct theme *bars_theme(const struct bars *bars, const char *name)
{
    const struct theme *theme = find_theme(bars, name);
    return theme ? theme : bars->default_theme;
}

static struct problem choose_default_theme(struct bars *bars, const char *name)
{
    bars->default_theme = find_theme(bars, name);
    if (bars->default_theme)
        return NO_PROBLEM;
    const char *known = bars->themes.items[0].name;
    for (size_t i = 1; i < bars->themes.count; i++)
        known = arena_format(&bars->arena, "%s, %s", known, bars->themes.items[i].name);
    return problem_of(PROBLEM_INVALID_FIELD, "armorial.theme must be one of %s, not \"%.60s\"",
                      known, name ? name : "");
}

static struct problem read_file(struct bars *bars, const struct assets *assets, const char *path,
                                struct theme *theme)
{
    const struct problem problem = theme_read(&bars->arena, *assets_find(assets, path),
                                              *assets_find(assets, DEFAULTS_FILE), theme);
    return problem.code
               ? problem_of(PROBLEM_INVALID_FIELD, "portal.folder: %s: %s", path, problem.detail)
               : problem;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct theme *)a)->name, ((const struct theme *)b)->name);
}

static struct problem read_themes(struct bars *bars, const struct assets *assets)
{
    /* The defaults are read alone first, so that an error in them is not blamed on a theme. */
    TRY(read_file(bars, assets, DEFAULTS_FILE, &(struct theme){0}));
    for (size_t i = 0; i < assets->files.count; i++) {
        const char *path = assets->files.items[i].path;
        const char *ending = strrchr(path, '.');
        struct span name = span_of(path);
        if (!span_skip(&name, THEMES_FOLDER) || !ending || strcasecmp(ending, THEME_ENDING) != 0)
            continue;
        struct theme *theme = ARENA_PUSH(&bars->arena, bars->themes);
        theme->name = arena_copy(&bars->arena, name.data, name.length - strlen(THEME_ENDING));
        TRY(read_file(bars, assets, path, theme));
    }
    memory_sort(bars->themes.items, bars->themes.count, sizeof *bars->themes.items, by_name);
    return NO_PROBLEM;
}

/* The first bar costs far more than the others, because it loads the fonts. */
static void warm_up(struct task *task, struct db *reader UNUSED)
{
    const struct theme *theme = CONTAINER_OF(task, struct bars, warm_up)->default_theme;
    struct arena arena = {0};
    struct painter *painter = painter_open(true);
    const struct card card = card_of(&arena, theme, BAR_SMALL, NULL, NULL);
    layout_bar(&arena, painter, theme, BAR_SMALL, &card);
    painter_close(painter);
    arena_free(&arena);
}

struct problem bars_open(struct app *app, const struct assets *assets, struct bars **opened)
{
    const struct settings *settings = app_settings(app);
    struct bars *bars = *opened = memory_alloc(1, sizeof *bars);
    bars->cache = cache_open((size_t)settings->armorial.cache_size);
    TRY(read_themes(bars, assets));
    TRY(choose_default_theme(bars, settings->armorial.theme));
    for (enum bar_size size = 0; size < BAR_SIZES; size++) {
        const struct scene scene = layout_refusal(&bars->arena, bars->default_theme, size);
        painter_paint_png(NULL, &scene, &bars->refusal_pngs[size]);
    }

    const long half_of_the_cores = sysconf(_SC_NPROCESSORS_ONLN) / 2;
    TRY(workers_open(app->database, (size_t)MAX(MIN(half_of_the_cores, MAX_PAINTERS), 1),
                     PAINTER_NICENESS, &bars->painters));
    bars->warm_up.run = warm_up;
    return armorial_count(app->armorial, KIND_CHARACTER)
               ? workers_submit(bars->painters, &bars->warm_up)
               : NO_PROBLEM;
}

void bars_close(struct bars *bars)
{
    if (!bars)
        return;
    workers_close(bars->painters);
    cache_close(bars->cache);
    for (size_t size = 0; size < BAR_SIZES; size++)
        buffer_free(&bars->refusal_pngs[size]);
    arena_free(&bars->arena);
    free(bars);
}
