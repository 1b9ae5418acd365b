/* CHANGE_REPORT is the bytes of the names that it added, its position, time, peer, address and
 * country, the id of its line or 0, and then the packed report, which a leaving lacks.
 * CHANGE_REPORT_MARKS is the two marks. */
#include "server/reports/report_log.h"

#include <assert.h>
#include <stdlib.h>

enum {
    ROW_BYTES = 48, /* about what a stored row takes beside its body */
};

static int64_t position_after(const struct report_row *row, int64_t name_bytes)
{
    return row->position + ROW_BYTES + (int64_t)row->body.length + name_bytes;
}

/* The position after the last row that this transaction appended, or 0. */
static const struct pending_type pending_end_type = {sizeof(int64_t), NULL};

void report_log_append(struct report_log *log, struct transaction *transaction,
                       struct report_row *row, const struct stored_report *report,
                       int64_t name_bytes)
{
    int64_t *pending_end = transaction_pending(transaction, &pending_end_type);
    row->position = MAX(log->end, *pending_end);
    row->at = transaction->now.wall;

    struct buffer *data = transaction_add_change(transaction, CHANGE_REPORT);
    pack_number(data, (uint64_t)name_bytes);
    pack_number(data, (uint64_t)row->position);
    pack_number(data, (uint64_t)row->at);
    pack_hash(data, row->peer);
    buffer_add(data, row->address.bytes, sizeof row->address.bytes);
    pack_number(data, row->country);
    pack_number(data, report && report->line ? (uint64_t)report->line->id : 0);

    struct report_row stored = *row;
    if (report) {
        const size_t start = data->length;
        stored_report_pack(data, report, &log->counters);
        stored.body = (struct span){data->data + start, data->length - start};
    }
    db_reports_add(transaction->db, &stored);
    *pending_end = position_after(&stored, name_bytes);
}

struct report_change {
    struct report_row row;
    int64_t name_bytes;
    int64_t line;
};

static struct report_change unpack_change(const struct change *change)
{
    struct unpacker from = change_unpacker(change);
    struct report_change unpacked = {.name_bytes = (int64_t)unpack_number(&from)};
    struct report_row *row = &unpacked.row;
    row->position = (int64_t)unpack_number(&from);
    row->at = (int64_t)unpack_number(&from);
    row->peer = unpack_hash(&from);
    unpack_bytes(&from, row->address.bytes, sizeof row->address.bytes);
    row->country = (uint16_t)unpack_number(&from);
    unpacked.line = (int64_t)unpack_number(&from);
    assert(!from.damaged);
    if (from.left)
        row->body = (struct span){(const char *)from.next, from.left};
    return unpacked;
}

struct report_row report_log_unpack_change(struct report_log *log, const struct change *change,
                                           struct arena *arena, struct stored_report *report)
{
    const struct report_change unpacked = unpack_change(change);
    if (!unpacked.row.body.data)
        return unpacked.row;
    /* Each of its names was in memory, or came in an earlier change. */
    if (!stored_report_unpack(unpacked.row.body, &log->names, NULL, &log->counters, arena, report))
        abort();
    report->line = unpacked.line ? names_by_id(&log->names, NULL, unpacked.line) : NULL;
    return unpacked.row;
}

static void apply_report(void *context, const struct change *change)
{
    struct report_log *log = context;
    const struct report_change unpacked = unpack_change(change);
    log->end = position_after(&unpacked.row, unpacked.name_bytes);
    log->accepted += unpacked.row.body.data && !change->is_remote;
}

bool report_log_unpack_row(struct report_log *log, struct transaction *transaction,
                           const struct report_row *row, struct arena *arena,
                           struct stored_report *report)
{
    if (!stored_report_unpack(row->body, &log->names, transaction, &log->counters, arena, report)) {
        db_fail_damaged(transaction->db, "report");
        return false;
    }
    report->line = stored_report_line(&log->names, transaction, services_settings(log->services),
                                      &report->version);
    return true;
}

void report_log_set_marks(struct transaction *transaction, const struct report_marks *marks)
{
    db_reports_set_marks(transaction->db, marks);
    struct buffer *data = transaction_add_change(transaction, CHANGE_REPORT_MARKS);
    pack_number(data, (uint64_t)marks->replay_from);
    pack_number(data, (uint64_t)marks->unsampled_from);
}

static void apply_marks(void *context, const struct change *change)
{
    struct report_log *log = context;
    struct unpacker from = change_unpacker(change);
    log->marks.replay_from = (int64_t)unpack_number(&from);
    const int64_t unsampled_from = (int64_t)unpack_number(&from);
    if (unsampled_from != log->marks.unsampled_from)
        log->unsampled_at = 0;
    log->marks.unsampled_from = unsampled_from;
    log->end = MAX(log->end, unsampled_from);
}

struct trim_search {
    int64_t needed_from;
    int64_t over_size_before; /* a position, by census.keep_bytes */
    int64_t too_old_before;   /* a time, by census.keep_reports */
    int64_t max_rows;

    int64_t rows;      /* that are to go */
    int64_t kept_from; /* the position after the last of them */
    int64_t last_at;
};

static bool extend_trim(void *context, const struct report_row *row)
{
    struct trim_search *search = context;
    if (row->position >= search->needed_from ||
        (row->position >= search->over_size_before && row->at >= search->too_old_before))
        return false;
    search->kept_from = row->position + 1;
    search->last_at = row->at;
    return ++search->rows < search->max_rows;
}

bool report_log_trim(const struct report_log *log, struct db *db, int64_t needed_from, int64_t wall,
                     int64_t max)
{
    const int64_t bytes = services_settings(log->services)->census.keep_bytes;
    const int64_t time = services_settings(log->services)->census.keep_reports;
    struct trim_search search = {.needed_from = needed_from,
                                 .over_size_before = bytes ? log->end - bytes : 0,
                                 .too_old_before = time ? wall - time : INT64_MIN,
                                 .max_rows = max};
    db_reports_each(db, 0, extend_trim, &search);
    if (search.rows)
        db_reports_drop_before(db, search.kept_from, search.last_at);
    return search.rows == max;
}

bool report_log_forget_names(const struct report_log *log, struct db *db, int64_t max)
{
    struct report_row oldest;
    const int64_t oldest_kept = db_reports_first(db, 0, &oldest) ? oldest.position : log->end;
    return db_names_forget(db, oldest_kept, max) == max;
}

static struct problem load(void *context, struct transaction *transaction)
{
    struct report_log *log = context;
    const struct settings *settings = services_settings(log->services);
    log->counters.count = settings->census.counters.count;
    for (size_t i = 0; i < log->counters.count; i++) {
        const char *name = settings->census.counters.items[i];
        log->counters.ids[i] =
            names_intern(&log->names, transaction, NAME_COUNTER, &(struct name){name, name})->id;
    }

    log->marks = db_reports_marks(transaction->db);
    log->end = log->marks.unsampled_from;
    struct report_row newest;
    if (db_reports_newest(transaction->db, &newest) && newest.position >= log->end) {
        log->end = position_after(&newest, 0);
        log->unsampled_at = newest.at;
    }
    return NO_PROBLEM;
}

struct problem report_log_open(const struct services *services, struct report_log **opened)
{
    struct report_log *log = *opened = memory_alloc(1, sizeof *log);
    log->services = services;
    TRY(names_open(&log->names, &services->secret, services->store));
    TRY(store_run_here(services->store, load, log));
    store_subscribe(services->store, CHANGE_REPORT, apply_report, log);
    store_subscribe(services->store, CHANGE_REPORT_MARKS, apply_marks, log);
    return NO_PROBLEM;
}

void report_log_close(struct report_log *log)
{
    if (!log)
        return;
    names_close(&log->names);
    free(log);
}
