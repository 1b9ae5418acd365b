/* The history of populations and of registered peers. */
#include "server/history/timeline.h"

#include "base/text/escape.h"
#include "base/text/timestamp.h"
#include "handlers/api/common.h"
#include "handlers/api/operations.h"
#include "handlers/api/protocol.h"

#include <math.h>

enum {
    MAX_SPECIES_ASKED = 20,
};

struct history_query {
    ARRAY_OF(struct name) species;
    struct slice slice;
    struct timeline_range range;
    const int64_t *versions;
};

struct history_reply {
    int64_t step;
    struct series_list series;
};

#define RANGE_FIELDS \
    SLICE_FIELDS(struct history_query), \
        FIELD_AS("from", struct history_query, range.from, &type_time, OPTIONAL | BY_POINTER, \
                 "A day before `to`, unless given."), \
        FIELD_AS("to", struct history_query, range.to, &type_time, OPTIONAL | BY_POINTER, \
                 "Not included. Now, unless given."), \
        FIELD_AS("step", struct history_query, range.step, TYPE(INTEGER_FROM(0, INT32_MAX)), \
                 OPTIONAL, \
                 "Seconds. Raised to a multiple of a stored resolution that gives at most " \
                 "5,000 points.")

static const struct field population_query_fields[] = {
    FIELD(struct history_query, species, TYPE(LIST_OF(&type_name), .max = MAX_SPECIES_ASKED),
          OPTIONAL, "May repeat. Without it, the one series is the total."),
    RANGE_FIELDS,
    FIELDS_END,
};

static const struct field peers_query_fields[] = {
    RANGE_FIELDS,
    FIELD(struct history_query, versions, TYPE(INTEGER_FROM(0, MAX_VERSIONS)),
          OPTIONAL | BY_POINTER,
          "Only this many of the most used versions, and then the series `others`. With 0, the one "
          "series is `total`."),
    FIELDS_END,
};

static const struct field point_fields[] = {
    FIELD(struct point, at, &type_time, REQUIRED, "The start of the step."),
    FIELD(struct point, population, &type_number, OPTIONAL, "The mean, or null in a gap."),
    FIELD(struct point, peers, &type_number, OPTIONAL, "The mean."),
    FIELD(struct point, min, &type_number, OPTIONAL),
    FIELD(struct point, max, &type_number, OPTIONAL),
    FIELD(struct point, rank, &type_number, OPTIONAL, "Its place by size, at the step's end."),
    FIELD(struct point, counters, &type_counters, REQUIRED, "What was reported in the step."),
    FIELDS_END,
};

static const struct field series_fields[] = {
    FIELD(struct series, name, &type_text, REQUIRED),
    FIELD(struct series, points,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct point, "point", point_fields)))), REQUIRED),
    FIELDS_END,
};

static const struct field history_fields[] = {
    FIELD(struct history_reply, step, &type_count, REQUIRED, "Seconds."),
    FIELD(struct history_reply, series,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct series, "series", series_fields)))), REQUIRED),
    FIELDS_END,
};

static const struct type history_type = {
    OBJECT_OF(struct history_reply, "history", history_fields)};

static struct problem open_timeline(struct call *call, enum series_kind kind,
                                    struct timeline *timeline, struct history_reply *history)
{
    const struct history_query *query = call->input;
    if (node_find(request_query(call->request), "country"))
        return problem_in("country", PROBLEM_INVALID_FIELD,
                          "country filters only live figures: history is not kept by country");
    *timeline = (struct timeline){
        .db = call->reader, .settings = app_settings(call->app), .arena = call->arena};
    TRY(timeline_open(timeline, kind, &query->slice, &query->range, call->caller->now.wall,
                      MAX_POINTS));
    history->step = timeline->buckets.width / SECOND;
    return NO_PROBLEM;
}

static struct problem get_population_history(struct call *call, const void *input, void *output)
{
    const struct history_query *query = input;
    struct history_reply *history = output;
    struct timeline timeline;
    TRY(open_timeline(call, SERIES_POPULATION, &timeline, history));
    for (size_t i = 0; i < MAX(query->species.count, 1); i++) {
        const struct series_row row =
            timeline_find(&timeline, query->species.count ? &query->species.items[i] : NULL);
        *ARENA_PUSH(call->arena, history->series) = timeline_read(&timeline, &row);
    }
    return NO_PROBLEM;
}

static struct problem get_peers_history(struct call *call, const void *input, void *output)
{
    const struct history_query *query = input;
    struct history_reply *history = output;
    struct timeline timeline;
    TRY(open_timeline(call, SERIES_PEERS, &timeline, history));
    if (query->versions) {
        history->series = timeline_read_largest(&timeline, (size_t)*query->versions);
        return NO_PROBLEM;
    }
    const struct series_rows versions = timeline_subjects(&timeline, MAX_VERSIONS);
    for (size_t i = 0; i < versions.count; i++)
        *ARENA_PUSH(call->arena, history->series) = timeline_read(&timeline, &versions.items[i]);
    return NO_PROBLEM;
}

/* A gap's cells are empty. */
static void write_figure(struct buffer *out, double figure)
{
    buffer_add_char(out, ',');
    if (!isnan(figure))
        buffer_add_decimal(out, figure, 3);
}

static void write_rows(struct buffer *out, const struct history_reply *history, bool of_species,
                       size_t counters)
{
    for (size_t i = 0; i < history->series.count; i++) {
        const struct series *series = &history->series.items[i];
        for (size_t j = 0; j < series->points.count; j++) {
            const struct point *point = &series->points.items[j];
            char at[TIMESTAMP_SIZE];
            buffer_format(out, "%s,", timestamp_format(point->at, at));
            escape_csv(out, span_of(series->name));
            if (of_species)
                write_figure(out, point->population);
            write_figure(out, point->peers);
            write_figure(out, point->min);
            write_figure(out, point->max);
            if (of_species)
                write_figure(out, point->rank);
            for (size_t k = 0; k < counters; k++)
                write_figure(out,
                             point->counters.count ? (double)point->counters.items[k].value : NAN);
            buffer_add_text(out, "\r\n");
        }
    }
}

static void write_population_csv(struct buffer *out, const struct call *call, const void *output)
{
    const struct settings *settings = app_settings(call->app);
    buffer_add_text(out, "at,species,population,peers,min,max,rank");
    for (size_t i = 0; i < settings->census.counters.count; i++)
        buffer_format(out, ",%s", settings->census.counters.items[i]);
    buffer_add_text(out, "\r\n");
    write_rows(out, output, true, settings->census.counters.count);
}

static void write_peers_csv(struct buffer *out, const struct call *call UNUSED, const void *output)
{
    buffer_add_text(out, "at,version,peers,min,max\r\n");
    write_rows(out, output, false, 0);
}

const struct operation history_operations[] = {
    {
        .method = "GET",
        .path = "/api/v1/population/history",
        .name = "population_history",
        .summary = "Get the history of species, or of the total",
        .example = "/api/v1/population/history?species=Mossback&step=3600",
        .protocol = &api_protocol,
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct history_query, "query", population_query_fields)),
        .output = &history_type,
        .run = get_population_history,
        .write_csv = write_population_csv,
    },
    {
        .method = "GET",
        .path = "/api/v1/peers/history",
        .name = "peers_history",
        .summary = "Get the history of registered peers, with a series for each exact version",
        .example = "/api/v1/peers/history?step=3600&format=csv",
        .protocol = &api_protocol,
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct history_query, "query", peers_query_fields)),
        .output = &history_type,
        .run = get_peers_history,
        .write_csv = write_peers_csv,
    },
    OPERATIONS_END,
};
