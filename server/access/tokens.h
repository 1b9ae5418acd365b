/* Bearer tokens.
 *
 * The database stores only each token's hash. All valid tokens are also held in memory, under a
 * read-write lock, so that a network thread can check one without waiting. Any thread may check and
 * list. Creating and revoking wait for the disk, so they are not for a network thread. */
#pragma once

#include "base/types/cell.h"
#include "server/access/role.h"
#include "server/store/store.h"

enum {
    TOKEN_SECRET_SIZE = 72,
};

struct tokens;

/* A token's public facts. Its secret is never kept. */
struct token {
    int64_t id; /* public, and never used twice */
    enum role role;
    const char *name; /* what it is for; may be empty */
    int64_t created_at;
    const struct rectangle *rectangle; /* to which a builder is limited, or NULL */
};

struct token_list {
    struct token *items;
    size_t count;
};

/* Loads the tokens. Call it before the store starts. */
struct problem tokens_open(struct store *store, struct tokens **tokens);
void tokens_close(struct tokens *tokens);

/* Returns the valid token with that secret, copied into the arena, or NULL. */
const struct token *tokens_check(struct tokens *tokens, struct span secret, struct arena *arena);

/* Returns the valid token with that id, copied into the arena, or NULL. */
const struct token *tokens_find(struct tokens *tokens, int64_t id, struct arena *arena);

/* Returns words such as: publisher token 3, “nightly builds”. */
const char *token_describe(struct arena *arena, const struct token *token);

/* Returns the valid tokens, oldest first, copied into the arena. */
struct token_list tokens_list(struct tokens *tokens, struct arena *arena);

/* Makes a token with the role, the name and the rectangle of `wanted`, and writes its secret into
 * `secret`. */
struct problem tokens_create(struct tokens *tokens, const struct token *wanted,
                             char secret[TOKEN_SECRET_SIZE]);

/* The token is refused from the next request on. */
struct problem tokens_revoke(struct tokens *tokens, int64_t id);

/* Reads the name of a role that a token can have. */
struct problem tokens_parse_role(const char *text, enum role *role);
