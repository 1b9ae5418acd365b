/* Bearer tokens. Only their hashes are stored, and all are held in memory, so that a network thread
 * can check one. Any thread may call, but creating and revoking wait for the disk. */
#pragma once

#include "server/access/role.h"
#include "server/store/store.h"

enum {
    TOKEN_SECRET_SIZE = 72,
};

struct tokens;

/* What is known of a token: never its secret. */
struct token {
    int64_t id; /* public, and never used twice */
    enum role role;
    const char *name; /* what it is for; may be empty */
    int64_t created_at;
};

struct token_list {
    struct token *items;
    size_t count;
};

/* Before the store starts. */
struct problem tokens_open(struct store *store, struct tokens **tokens);
void tokens_close(struct tokens *tokens);

/* The token with that secret, copied into the arena, or NULL. */
const struct token *tokens_check(struct tokens *tokens, struct span secret, struct arena *arena);

/* Oldest first. */
struct token_list tokens_list(struct tokens *tokens, struct arena *arena);

struct problem tokens_create(struct tokens *tokens, enum role role, const char *name,
                             char secret[TOKEN_SECRET_SIZE]);

/* Holds from the next request. */
struct problem tokens_revoke(struct tokens *tokens, int64_t id);

/* admin, publisher or game. */
struct problem tokens_parse_role(const char *text, enum role *role);
