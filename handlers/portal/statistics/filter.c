#include "handlers/portal/statistics/filter.h"

#include "base/text/escape.h"
#include "base/text/timestamp.h"
#include "handlers/portal/portal.h"
#include "handlers/site.h"
#include "handlers/wire/summary.h"
#include "server/species/catalog.h"

#include <stdlib.h>

#define ALL_TIME (1000 * (365 * DAY))
#define TIME_NAMES "range,from,to"
#define FILTER_NAMES "channel,version,country," TIME_NAMES

enum {
    CHART_POINTS = 400,
    MAX_CHANNEL_CHARACTERS = 24, /* in a sentence */
    MAX_OPTIONS = 250,
    /* With more channels or lines than this, the form has a box to type in, with suggestions. */
    MAX_SLICE_OPTIONS = 50,
};

/* In the order of type_range. */
static const struct {
    const char *label;
    const char *period;
    int64_t span;
} ranges[] = {
    {"Day", "the last day", DAY},
    {"Week", "the last week", 7 * DAY},
    {"Month", "the last 30 days", 30 * DAY},
    {"Year", "the last year", 365 * DAY},
    {"All", "all time", ALL_TIME},
};

const struct type type_range = {ONE_OF("day", "week", "month", "year", "all")};

struct only_filter {
    struct filter filter;
};

static const struct field filter_fields[] = {FILTER_FIELDS(struct only_filter), FIELDS_END};
const struct type filter_type = {OBJECT_OF(struct only_filter, "query", filter_fields)};

bool filter_is_live(const struct call *call, const struct filter *filter)
{
    return !filter->to || *filter->to > call->caller->now.wall;
}

/* Returns the step of a chart in seconds. A long range uses whole hours or days, because the hourly
 * and daily tiers have far fewer points to read. */
static int64_t step_for(int64_t span)
{
    const int64_t unit = span <= 2 * DAY ? SECOND : span <= 50 * DAY ? HOUR : DAY;
    return clock_floor(MAX(span, 0) / (CHART_POINTS - 2) + unit - 1, unit) / SECOND;
}

struct problem filter_timeline(struct call *call, const struct filter *filter,
                               enum series_kind kind, struct timeline *timeline)
{
    if (filter->from && filter->to && *filter->from >= *filter->to)
        return problem_in("from", PROBLEM_INVALID_FIELD, "from must be before to");
    const int64_t now = call->caller->now.wall;
    const int64_t end = filter_is_live(call, filter) ? now : *filter->to;
    const int64_t span = filter->to ? ALL_TIME : ranges[filter->range].span;
    int64_t from = filter->from ? *filter->from : end - span;
    if (!filter->from) {
        /* If the history is shorter than the range, the chart starts at the first sample. */
        const int64_t first_at = timeline_first_sample(call->reader, call->arena, kind);
        from = MIN(MAX(from, first_at ? first_at : end), end);
    }
    *timeline = (struct timeline){
        .db = call->reader, .settings = app_settings(call->app), .arena = call->arena};
    const struct timeline_range range = {&from, filter->to, step_for(end - from)};
    return timeline_open(timeline, kind, &filter->slice, &range, now, CHART_POINTS);
}

const char *filter_period(struct arena *arena, const struct filter *filter)
{
    if (!filter->from && !filter->to)
        return ranges[filter->range].period;
    const char *to = filter->to ? view_date(arena, *filter->to - 1, "%-d %b %Y") : "now";
    if (!filter->from)
        return arena_format(arena, "the time up to %s (UTC)", to);
    const char *from = view_date(arena, *filter->from, "%-d %b %Y");
    return strcmp(from, to) == 0 ? arena_format(arena, "the day %s (UTC)", to)
                                 : arena_format(arena, "%s to %s (UTC)", from, to);
}

const char *filter_scope(struct call *call, const struct slice *slice)
{
    const size_t parts = (size_t)app_settings(call->app)->peers.version_parts;
    const struct version line = version_line(&slice->version, parts);
    char text[VERSION_TEXT_SIZE];
    struct buffer words = {0};
    if (slice->channel.key)
        buffer_format(&words, " in channel %s",
                      summary_of_text(call->arena, slice->channel.shown, MAX_CHANNEL_CHARACTERS));
    if (slice->version.count && parts)
        buffer_format(&words, " on version %s", version_format(&line, text));
    if (slice->country)
        buffer_format(&words, " in %s",
                      countries_name(&call->site->portal->countries, call->arena, slice->country));
    return words.length ? view_take(call->arena, &words) + 1 : NULL;
}

const char *filter_query(struct call *call)
{
    return page_query_of(call, FILTER_NAMES);
}

struct menu_option {
    const char *label;
    const char *value;
};

struct menu_options {
    size_t max;
    bool incomplete;
    struct menu_option *items;
    size_t count;
};

static void offer(struct arena *arena, struct menu_options *choices, const char *value,
                  const char *label)
{
    if (!value || choices->incomplete)
        return;
    for (size_t i = 0; i < choices->count; i++)
        if (strcasecmp(choices->items[i].value, value) == 0)
            return;
    choices->incomplete = choices->count == choices->max;
    if (!choices->incomplete)
        *ARENA_PUSH(arena, *choices) = (struct menu_option){
            arena_text(arena, label ? label : value), arena_text(arena, value)};
}

static int by_label(const void *first, const void *second)
{
    return strverscmp(((const struct menu_option *)first)->label,
                      ((const struct menu_option *)second)->label);
}

/* What the form offers: whatever is live or has a history. The chosen one comes first. */
struct menus {
    struct menu_options channels;
    struct menu_options lines;
    struct menu_options countries;
};

static void offer_country(struct call *call, struct menus *menus, uint16_t country)
{
    char code[PLACE_COUNTRY_SIZE];
    if (country)
        offer(call->arena, &menus->countries, place_country_code(country, code),
              countries_name(&call->site->portal->countries, call->arena, country));
}

static void offer_slice(struct call *call, struct menus *menus, const struct slice *slice)
{
    const size_t parts = (size_t)app_settings(call->app)->peers.version_parts;
    const struct version line = version_line(&slice->version, parts);
    char text[VERSION_TEXT_SIZE];
    offer(call->arena, &menus->channels, slice->channel.shown, NULL);
    if (slice->version.count && parts)
        offer(call->arena, &menus->lines, version_format(&line, text), NULL);
    offer_country(call, menus, slice->country);
}

static void fill_menus(struct call *call, struct menus *menus)
{
    struct arena *arena = call->arena;
    const struct instant now = call->caller->now;
    const struct ranking_slices reported = ranking_slices(
        species_catalog_ranking(call->app->catalog), call->reader, arena, MAX_SLICE_OPTIONS + 1);
    for (size_t i = 0; i < reported.channels.count; i++)
        offer(arena, &menus->channels, reported.channels.items[i], NULL);
    for (size_t i = 0; i < reported.lines.count; i++)
        offer(arena, &menus->lines, reported.lines.items[i], NULL);
    for (size_t i = 0; i < reported.countries.count; i++)
        offer_country(call, menus, reported.countries.items[i]);

    const char *channels[MAX_SLICE_OPTIONS + 1];
    const size_t count = peers_channels(call->app->peers, now, arena, channels, COUNT_OF(channels));
    for (size_t i = 0; i < count; i++)
        offer(arena, &menus->channels, channels[i], NULL);
    const struct headcounts peers =
        peers_by_version(call->app->peers, &(struct slice){0}, now, arena);
    for (const struct headcount *one = peers.items; one < peers.items + peers.count; one++)
        offer_slice(call, menus, &(struct slice){.version = one->version, one->country});
}

static void show_menu(struct view list, const char *name, const char *label,
                      struct menu_options *choices, bool is_set)
{
    const struct view menu = view_item(list);
    const char *chosen = is_set && choices->count ? choices->items[0].value : NULL;
    view_text(menu, "name", name);
    view_text(menu, "label", label);
    view_flag(menu, "incomplete", choices->incomplete);
    view_text(menu, "chosen", chosen ? choices->items[0].label : NULL);
    memory_sort(choices->items, choices->count, sizeof *choices->items, by_label);
    const struct view options = view_list(menu, "options");
    for (size_t i = 0; i < choices->count; i++) {
        const struct view option = view_item(options);
        view_text(option, "value", choices->items[i].value);
        view_text(option, "text", choices->items[i].label);
        view_flag(option, "selected", choices->items[i].value == chosen);
    }
}

void filter_show(struct call *call, struct view view, const struct filter *filter)
{
    const struct view shown = view_object(view, "filter");
    const bool dated = filter->from || filter->to;
    view_text(shown, "query", filter_query(call));
    view_text(shown, "period", filter_period(call->arena, filter));
    view_flag(shown, "past", !filter_is_live(call, filter));
    view_text(shown, "end",
              filter->to ? view_date(call->arena, *filter->to - 1, "%-d %b %Y") : NULL);
    view_flag(shown, "by_country", filter->slice.country);
    view_text(shown, "scope", filter_scope(call, &filter->slice));
    view_text(shown, "history_query", page_query_of(call, "channel,version," TIME_NAMES));
    view_text(shown, "live_query", page_query_of(call, "channel,version,country"));
    view_flag(shown, "dated", dated);
    view_text(shown, "from", filter->from ? view_date(call->arena, *filter->from, "%F") : NULL);
    view_text(shown, "to", filter->to ? view_date(call->arena, *filter->to - 1, "%F") : NULL);
    view_text(shown, "cleared", page_query(call, "page," FILTER_NAMES, NULL, NULL));
    page_add_hidden(call, shown, "page,channel,version,country,from,to");

    const struct view tabs = view_list(shown, "ranges");
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        const struct view tab = view_item(tabs);
        view_text(tab, "label", ranges[i].label);
        view_text(tab, "link",
                  page_query(call, "page," TIME_NAMES, "range", type_range.choices[i]));
        view_flag(tab, "current", !dated && filter->range == (int64_t)i);
    }

    struct menus menus = {{MAX_SLICE_OPTIONS}, {MAX_SLICE_OPTIONS}, {MAX_OPTIONS}};
    offer_slice(call, &menus, &filter->slice);
    fill_menus(call, &menus);
    const struct view list = view_list(shown, "menus");
    show_menu(list, "channel", "Channel", &menus.channels, filter->slice.channel.key);
    show_menu(list, "version", "Version", &menus.lines, filter->slice.version.count);
    show_menu(list, "country", "Country", &menus.countries, filter->slice.country);
}

const char *filter_data_link(struct call *call, const struct filter *filter,
                             const struct timeline *timeline, const struct name *species,
                             size_t species_count)
{
    const char *slice = page_query_of(call, "channel,version");
    char time[TIMESTAMP_SIZE];
    struct buffer link = {0};
    buffer_format(&link, "/api/v1/%s/history%s%cstep=%d&from=%s",
                  timeline->slice.kind == SERIES_PEERS ? "peers" : "population", slice,
                  slice[0] ? '&' : '?', (int)(timeline->buckets.width / SECOND),
                  timestamp_format(timeline->buckets.from, time));
    if (!filter_is_live(call, filter))
        buffer_format(&link, "&to=%s", timestamp_format(*filter->to, time));
    for (size_t i = 0; i < species_count; i++) {
        buffer_add_text(&link, "&species=");
        escape_url(&link, span_of(species[i].shown));
    }
    return view_take(call->arena, &link);
}
