/* The admin's rules. Each change makes a new edition, and recent editions can still be read. */
#pragma once

#include "db/db.h"

struct rule_row {
    int64_t id;
    const char *kind;
    const char *scope;
    const char *value;
    const char *reason; /* may be empty */
    int64_t created_at;
    int64_t expires_at; /* or 0 */
    int64_t refusals;
};

int64_t db_rules_edition(struct db *db);

/* Returns how many rules an edition has. */
int64_t db_rules_count(struct db *db, int64_t edition);

/* The rules of one edition, oldest first. */
void db_rules_each(struct db *db, int64_t edition,
                   void (*visit)(void *context, const struct rule_row *row), void *context);

/* Each of these three makes a new edition. No id is used twice. */
int64_t db_rules_add(struct db *db, const struct rule_row *row);
/* False, and no change, if no such rule is in force. */
bool db_rules_end(struct db *db, int64_t id, int64_t wall);
void db_rules_end_expired(struct db *db, int64_t wall);

void db_rules_add_refusals(struct db *db, int64_t id, int64_t refusals);
void db_rules_drop_ended_before(struct db *db, int64_t wall);
