/* Tokens, known by their hashes. */
#pragma once

#include "db/db.h"

enum {
    TOKEN_HASH_SIZE = 32,
};

struct token_row {
    int64_t id;
    uint8_t hash[TOKEN_HASH_SIZE];
    int64_t role;
    const char *name;
    int64_t created_at;
    const char *rectangle; /* or NULL */
};

/* Returns the new id. No id is used twice. */
int64_t db_tokens_add(struct db *db, const struct token_row *row);

/* False if there is no such token, or it was revoked before. */
bool db_tokens_revoke(struct db *db, int64_t id, int64_t wall);

/* Visits the tokens that are not revoked, oldest first. */
void db_tokens_each(struct db *db, void (*visit)(void *context, const struct token_row *row),
                    void *context);
