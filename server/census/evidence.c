#include "server/census/evidence.h"

#include "db/reports.h"
#include "server/reports/stored_report.h"

void evidence_add_names(struct attempt *attempt, const struct settings *settings, struct db *db,
                        struct arena *arena)
{
    const struct report *report = attempt->report;
    const char *channel = attempt->target.channel;
    if (strcmp(channel, settings->peers.default_channel.key) != 0 &&
        !db_names_find(db, NAME_CHANNEL, channel).id)
        *ARENA_PUSH(arena, attempt->names) = (struct new_name){"channel", report->channel};
    for (size_t i = 0; i < report->species.count; i++)
        if (!db_names_find(db, NAME_SPECIES, report->species.items[i].name.key).id)
            *ARENA_PUSH(arena, attempt->names) = (struct new_name){
                arena_format(arena, "species[%zu].name", i), report->species.items[i].name};
}

void evidence_add_last_report(struct attempt *attempt, const struct counter_ids *counters,
                              int64_t position, struct db *db, struct arena *arena)
{
    struct report_row row;
    struct stored_report last;
    if (!db_reports_first(db, position, &row) || row.position != position || !row.body.data ||
        !stored_report_unpack(row.body, NULL, NULL, counters, arena, &last))
        return;
    struct table by_id = {0};
    for (size_t i = 0; i < last.species.count; i++)
        table_set_number(&by_id, (uint64_t)last.species.items[i].species->id,
                         last.species.items[i].population);

    const struct report *report = attempt->report;
    int64_t *populations = arena_alloc(arena, report->species.count, sizeof *populations);
    for (size_t i = 0; i < report->species.count; i++) {
        const int64_t id = db_names_find(db, NAME_SPECIES, report->species.items[i].name.key).id;
        populations[i] = (int64_t)table_number(&by_id, (uint64_t)id);
    }
    attempt->last_populations = populations;
    table_free(&by_id);
}
