/* The part of report_log.h with which workers read the kept reports. */
#include "db/samples.h"
#include "server/reports/report_log.h"

struct time_search {
    int64_t wall;
    int64_t position;
};

static bool is_earlier(void *context, const struct report_row *row)
{
    struct time_search *search = context;
    if (row->at >= search->wall)
        return false;
    search->position = row->position + 1;
    return true;
}

/* Returns the position from which reports came at `wall` or later. Each sample records where the
 * log ended, so this reads the rows of one sample at most. */
static int64_t position_at(struct db *reader, int64_t wall)
{
    struct time_search search = {wall, db_samples_position_before(reader, wall)};
    db_reports_each(reader, search.position, is_earlier, &search);
    return search.position;
}

struct report_positions report_log_positions(struct db *reader, const struct report_filter *filter)
{
    struct report_row row;
    if (!db_reports_first(reader, 0, &row))
        return (struct report_positions){0, 0};
    struct report_positions positions = {row.position, 0};
    if (filter->from)
        positions.from = MAX(positions.from, db_samples_position_before(reader, *filter->from));
    db_reports_newest(reader, &row);
    positions.to =
        filter->to && *filter->to <= row.at ? position_at(reader, *filter->to) : row.position + 1;
    return positions;
}

bool report_filter_matches(const struct report_filter *filter, const struct report_row *row)
{
    return (!filter->from || row->at >= *filter->from) && (!filter->to || row->at < *filter->to) &&
           (!filter->peer || row->peer == *filter->peer) &&
           (!filter->range || address_in_range(&row->address, filter->range));
}

struct log_reading {
    const struct report_log *log;
    const struct report_filter *filter;
    int64_t end;
    report_visitor *visit;
    void *context;
};

static bool read_row(void *context, const struct report_row *row)
{
    const struct log_reading *reading = context;
    if (row->position >= reading->end)
        return false;
    if (!report_filter_matches(reading->filter, row))
        return true;
    struct arena arena = {0};
    struct stored_report report;
    if (!row->body.data)
        reading->visit(reading->context, row, NULL);
    else if (stored_report_unpack(row->body, NULL, NULL, &reading->log->counters, &arena, &report))
        reading->visit(reading->context, row, &report);
    arena_free(&arena);
    return true;
}

void report_log_read(const struct report_log *log, struct db *reader,
                     const struct report_filter *filter, struct report_positions positions,
                     report_visitor *visit, void *context)
{
    db_reports_each(reader, positions.from, read_row,
                    &(struct log_reading){log, filter, positions.to, visit, context});
}

int64_t report_log_name_id(struct db *reader, enum name_kind kind, const char *key)
{
    const int64_t id = key ? db_names_find(reader, kind, key).id : 0;
    return key && !id ? -1 : id;
}

struct name report_log_name(struct db *reader, int64_t id, struct arena *arena)
{
    const struct name_row row = db_names_get(reader, id);
    if (!row.id)
        return (struct name){"", ""};
    return (struct name){arena_text(arena, row.name.shown), arena_text(arena, row.name.key)};
}
