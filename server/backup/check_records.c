/* Reads every packed or parsed record with the code that the server reads it with. */
#include "base/text/timestamp.h"
#include "db/armorial.h"
#include "db/check.h"
#include "db/leases.h"
#include "db/reports.h"
#include "db/rules.h"
#include "db/species.h"
#include "db/world.h"
#include "formats/properties/properties.h"
#include "server/backup/check.h"
#include "server/history/points.h"
#include "server/peers/lease_journal.h"
#include "server/reports/stored_report.h"
#include "server/rules/rule_set.h"

#include <inttypes.h>

static void check_leases(void *context, int64_t lease, struct span changes)
{
    const struct secret secret = {0};
    struct registry registry = {0};
    registry_init(&registry, &secret, 0);
    struct stamps stamps = {0};
    if (!lease_journal_replay(&registry, &stamps, changes, MIN(lease, DAY), (struct instant){0}))
        check_fault(context, "a batch of leases is damaged");
    stamps_free(&stamps);
    registry_free(&registry);
}

struct report_check {
    const struct check *check;
    struct table names; /* the ids that were found */
};

static bool has_name(struct report_check *reports, const struct known_name *name)
{
    if (name->id > 0 && table_number(&reports->names, (uint64_t)name->id))
        return true;
    if (name->id <= 0 || !db_check_name(reports->check->db, name->id))
        return false;
    table_set_number(&reports->names, (uint64_t)name->id, 1);
    return true;
}

static bool check_report(void *context, const struct report_row *row)
{
    struct report_check *reports = context;
    if (!row->body.data)
        return true;
    struct arena arena = {0};
    struct stored_report stored;
    const bool whole =
        stored_report_unpack(row->body, NULL, NULL, &(struct counter_ids){0}, &arena, &stored);
    bool named = whole && has_name(reports, stored.channel);
    for (size_t i = 0; named && i < stored.species.count; i++)
        named = has_name(reports, stored.species.items[i].species);
    if (!named)
        check_fault(reports->check, "the report at position %" PRId64 " %s", row->position,
                    whole ? "uses a name that is missing" : "is damaged");
    arena_free(&arena);
    return true;
}

static void check_block(void *context, const struct block_key *key)
{
    const struct check *check = context;
    const struct series_row series = {
        .id = key->series, .first_at = key->start, .last_at = key->start};
    const struct buckets all = {(enum tier)key->tier, key->start, key->step * POINTS_PER_BLOCK, 1,
                                &(struct figures){0}};
    points_read(check->db, &(struct counter_ids){0}, &series, &all);
    char start[TIMESTAMP_SIZE];
    if (db_take_failure(check->db).code)
        check_fault(check, "the history of series %" PRId64 " from %s is damaged", key->series,
                    timestamp_format(key->start, start));
}

static void check_template(void *context, const struct template_row *row)
{
    if (!properties_are_intact(row->properties))
        check_fault(context, "the properties of the template %s are damaged", row->name.shown);
}

static void check_object(void *context, const struct object_row *row)
{
    if (!properties_are_intact(row->properties))
        check_fault(context, "the properties of the object %s are damaged", row->id);
}

/* Reading these fails at the first row that cannot be parsed. */
static void check_lists(const struct check *check)
{
    struct arena arena = {0};
    snapshot_release(rule_set_load(check->db, &(struct secret){0}, db_rules_edition(check->db)));
    check_read(check, "rules");
    db_species_list(check->db, &arena, NULL);
    check_read(check, "species");
    db_backgrounds_list(check->db, &arena);
    check_read(check, "backgrounds");
    db_areas_list(check->db, &arena);
    check_read(check, "areas");
    arena_free(&arena);
}

void check_records(struct check *check)
{
    db_leases_each(check->db, check_leases, check);
    check_read(check, "leases");
    struct report_check reports = {check};
    db_reports_each(check->db, 0, check_report, &reports);
    table_free(&reports.names);
    check_read(check, "reports");
    db_check_blocks(check->db, check_block, check);
    check_read(check, "history");
    db_templates_each(check->db, check_template, check);
    db_objects_each(check->db, check_object, check);
    check_read(check, "the Armorial");
    check_lists(check);
}
