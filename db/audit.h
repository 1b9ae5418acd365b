/* The audit log. */
#pragma once

#include "db/db.h"

struct audit_row {
    int64_t id;
    int64_t at;
    const int64_t *token;   /* NULL for a command on the data folder */
    const char *token_name; /* only when read */
    const char *address;    /* or NULL */
    const char *action;
    const char *detail;
    const char *outcome; /* NULL until the action has ended */
    const char *summary; /* what it did, in words; NULL if the action gave none */
};

struct audit_rows {
    struct audit_row *items;
    size_t count;
};

/* Returns the row's id. */
int64_t db_audit_add(struct db *db, const struct audit_row *row);
void db_audit_set_outcome(struct db *db, int64_t id, const char *outcome);
void db_audit_set_summary(struct db *db, int64_t id, const char *summary);
void db_audit_drop_before(struct db *db, int64_t at);

/* Newest first, from the id `before` down, or with 0 from the newest. */
struct audit_rows db_audit_list(struct db *db, struct arena *arena, int64_t before, int64_t max);
