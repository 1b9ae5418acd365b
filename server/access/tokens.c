#include "server/access/tokens.h"

#include "db/tokens.h"

#include <inttypes.h>
#include <pthread.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

/* Lets people and secret scanners tell what has leaked. */
#define PREFIX "muster_"

enum {
    RANDOM_BYTES = 32,
};

struct entry {
    struct link link;
    struct token_row row;
    char name[];
};

struct tokens {
    struct store *store;
    pthread_rwlock_t lock;
    struct list entries;
};

/* A secret is 256 random bits, so a fast hash protects it as well as a slow one would. */
static void hash_secret(struct span secret, uint8_t hash[TOKEN_HASH_SIZE])
{
    crypto_hash_sha256(hash, (const uint8_t *)secret.data, secret.length);
}

static void remember(void *context, const struct token_row *row)
{
    struct tokens *tokens = context;
    const size_t size = strlen(row->name) + 1;
    struct entry *entry = memory_alloc(1, sizeof *entry + size);
    entry->row = *row;
    entry->row.name = memcpy(entry->name, row->name, size);
    pthread_rwlock_wrlock(&tokens->lock);
    list_append(&tokens->entries, &entry->link);
    pthread_rwlock_unlock(&tokens->lock);
}

struct problem tokens_open(struct store *store, struct tokens **opened)
{
    struct tokens *tokens = *opened = memory_alloc(1, sizeof *tokens);
    tokens->store = store;
    pthread_rwlock_init(&tokens->lock, NULL);
    db_tokens_each(store_begin(store), remember, tokens);
    return store_commit(store);
}

void tokens_close(struct tokens *tokens)
{
    if (!tokens)
        return;
    for (struct link *link = tokens->entries.first, *next; link; link = next) {
        next = link->next;
        free(CONTAINER_OF(link, struct entry, link));
    }
    pthread_rwlock_destroy(&tokens->lock);
    free(tokens);
}

static struct token token_of(const struct token_row *row, struct arena *arena)
{
    return (struct token){row->id, (enum role)row->role, arena_text(arena, row->name),
                          row->created_at};
}

const struct token *tokens_check(struct tokens *tokens, struct span secret, struct arena *arena)
{
    uint8_t hash[TOKEN_HASH_SIZE];
    hash_secret(span_trim(secret), hash);
    struct token *token = NULL;
    pthread_rwlock_rdlock(&tokens->lock);
    LIST_EACH (link, &tokens->entries) {
        const struct token_row *row = &CONTAINER_OF(link, struct entry, link)->row;
        if (sodium_memcmp(row->hash, hash, sizeof hash) == 0) {
            token = arena_alloc(arena, 1, sizeof *token);
            *token = token_of(row, arena);
        }
    }
    pthread_rwlock_unlock(&tokens->lock);
    return token;
}

struct token_list tokens_list(struct tokens *tokens, struct arena *arena)
{
    struct token_list list = {0};
    pthread_rwlock_rdlock(&tokens->lock);
    LIST_EACH (link, &tokens->entries) {
        const struct token token = token_of(&CONTAINER_OF(link, struct entry, link)->row, arena);
        *ARENA_PUSH(arena, list) = token;
    }
    pthread_rwlock_unlock(&tokens->lock);
    return list;
}

struct change {
    struct tokens *tokens;
    struct token_row row;
};

static struct problem write_new(void *context, struct db *db, struct instant now)
{
    struct change *change = context;
    change->row.created_at = now.wall;
    change->row.id = db_tokens_add(db, &change->row);
    return NO_PROBLEM;
}

static void finish_new(void *context, bool committed)
{
    struct change *change = context;
    if (committed)
        remember(change->tokens, &change->row);
}

struct problem tokens_create(struct tokens *tokens, enum role role, const char *name,
                             char secret[TOKEN_SECRET_SIZE])
{
    uint8_t bytes[RANDOM_BYTES];
    char digits[2 * RANDOM_BYTES + 1];
    randombytes_buf(bytes, sizeof bytes);
    snprintf(secret, TOKEN_SECRET_SIZE, PREFIX "%s",
             sodium_bin2hex(digits, sizeof digits, bytes, sizeof bytes));
    struct change change = {tokens, {.role = role, .name = name}};
    hash_secret(span_of(secret), change.row.hash);
    return store_run(tokens->store, write_new, finish_new, &change);
}

static struct problem write_revocation(void *context, struct db *db, struct instant now)
{
    const struct change *change = context;
    if (db_tokens_revoke(db, change->row.id, now.wall))
        return NO_PROBLEM;
    return problem_of(PROBLEM_NOT_FOUND, "there is no token %" PRId64 ". See \"muster token list\"",
                      change->row.id);
}

static void finish_revocation(void *context, bool committed)
{
    const struct change *change = context;
    struct tokens *tokens = change->tokens;
    pthread_rwlock_wrlock(&tokens->lock);
    LIST_EACH (link, &tokens->entries) {
        struct entry *entry = CONTAINER_OF(link, struct entry, link);
        if (committed && entry->row.id == change->row.id) {
            list_remove(&tokens->entries, link);
            free(entry);
            break;
        }
    }
    pthread_rwlock_unlock(&tokens->lock);
}

struct problem tokens_revoke(struct tokens *tokens, int64_t id)
{
    struct change change = {tokens, {.id = id}};
    return store_run(tokens->store, write_revocation, finish_revocation, &change);
}

struct problem tokens_parse_role(const char *text, enum role *role)
{
    struct nearest nearest = {.wanted = text};
    for (*role = ROLE_GAME; *role <= ROLE_ADMIN; ++*role) {
        if (span_is(span_trim(span_of(text)), role_name(*role)))
            return NO_PROBLEM;
        nearest_offer(&nearest, role_name(*role));
    }
    return problem_in("role", PROBLEM_INVALID_FIELD,
                      "the role must be admin, publisher or game, not \"%.60s\". Did you mean %s?",
                      text, nearest.best);
}
