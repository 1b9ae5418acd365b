/* CHANGE_TOKEN_CREATED holds a token's id, hash, role, name, time of creation, and rectangle or "".
 * CHANGE_TOKEN_REVOKED holds its id. */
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

struct token_entry {
    struct link link;
    struct token_row row;
    struct rectangle rectangle; /* its width is 0 if there is none */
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

static void add_entry(void *context, const struct token_row *row)
{
    struct tokens *tokens = context;
    const size_t size = strlen(row->name) + 1;
    struct token_entry *entry = memory_alloc(1, sizeof *entry + size);
    entry->row = *row;
    entry->row.name = memcpy(entry->name, row->name, size);
    entry->row.rectangle = NULL;
    if (row->rectangle && row->rectangle[0] &&
        rectangle_parse(span_of(row->rectangle), &entry->rectangle))
        entry->row.role = ROLE_ANYONE; /* a damaged limit must not become no limit */
    pthread_rwlock_wrlock(&tokens->lock);
    list_append(&tokens->entries, &entry->link);
    pthread_rwlock_unlock(&tokens->lock);
}

static void apply_created(void *tokens, const struct change *change)
{
    struct unpacker from = change_unpacker(change);
    struct token_row row = {.id = (int64_t)unpack_number(&from)};
    unpack_bytes(&from, row.hash, sizeof row.hash);
    row.role = (int64_t)unpack_number(&from);
    row.name = unpack_text(&from);
    row.created_at = (int64_t)unpack_number(&from);
    row.rectangle = unpack_text(&from);
    add_entry(tokens, &row);
}

static void apply_revoked(void *context, const struct change *change)
{
    struct tokens *tokens = context;
    struct unpacker from = change_unpacker(change);
    const int64_t id = (int64_t)unpack_number(&from);
    pthread_rwlock_wrlock(&tokens->lock);
    LIST_EACH (link, &tokens->entries) {
        struct token_entry *entry = CONTAINER_OF(link, struct token_entry, link);
        if (entry->row.id == id) {
            list_remove(&tokens->entries, link);
            free(entry);
            break;
        }
    }
    pthread_rwlock_unlock(&tokens->lock);
}

static struct problem load(void *tokens, struct transaction *transaction)
{
    db_tokens_each(transaction->db, add_entry, tokens);
    return NO_PROBLEM;
}

struct problem tokens_open(struct store *store, struct tokens **opened)
{
    struct tokens *tokens = *opened = memory_alloc(1, sizeof *tokens);
    tokens->store = store;
    pthread_rwlock_init(&tokens->lock, NULL);
    TRY(store_read_here(store, load, tokens));
    store_subscribe(store, CHANGE_TOKEN_CREATED, apply_created, tokens);
    store_subscribe(store, CHANGE_TOKEN_REVOKED, apply_revoked, tokens);
    return NO_PROBLEM;
}

void tokens_close(struct tokens *tokens)
{
    if (!tokens)
        return;
    for (struct link *link = tokens->entries.first, *next; link; link = next) {
        next = link->next;
        free(CONTAINER_OF(link, struct token_entry, link));
    }
    pthread_rwlock_destroy(&tokens->lock);
    free(tokens);
}

static struct token token_of(const struct token_entry *entry, struct arena *arena)
{
    const struct token_row *row = &entry->row;
    return (struct token){row->id, (enum role)row->role, arena_text(arena, row->name),
                          row->created_at,
                          entry->rectangle.width ? ARENA_CLONE(arena, &entry->rectangle) : NULL};
}

const struct token *tokens_check(struct tokens *tokens, struct span secret, struct arena *arena)
{
    uint8_t hash[TOKEN_HASH_SIZE];
    hash_secret(span_trim(secret), hash);
    struct token *token = NULL;
    pthread_rwlock_rdlock(&tokens->lock);
    LIST_EACH (link, &tokens->entries) {
        const struct token_entry *entry = CONTAINER_OF(link, struct token_entry, link);
        if (sodium_memcmp(entry->row.hash, hash, sizeof hash) == 0) {
            token = arena_alloc(arena, 1, sizeof *token);
            *token = token_of(entry, arena);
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
        const struct token token = token_of(CONTAINER_OF(link, struct token_entry, link), arena);
        *ARENA_PUSH(arena, list) = token;
    }
    pthread_rwlock_unlock(&tokens->lock);
    return list;
}

const struct token *tokens_find(struct tokens *tokens, int64_t id, struct arena *arena)
{
    const struct token_list all = tokens_list(tokens, arena);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].id == id)
            return &all.items[i];
    return NULL;
}

const char *token_describe(struct arena *arena, const struct token *token)
{
    const char *text = arena_format(arena, "%s token %" PRId64, role_name(token->role), token->id);
    return token->name[0] ? arena_format(arena, "%s, “%s”", text, token->name) : text;
}

static struct problem write_token(void *context, struct transaction *transaction)
{
    struct token_row *row = context;
    row->created_at = transaction->now.wall;
    row->id = db_tokens_add(transaction->db, row);

    struct buffer *data = transaction_add_change(transaction, CHANGE_TOKEN_CREATED);
    pack_number(data, (uint64_t)row->id);
    buffer_add(data, row->hash, sizeof row->hash);
    pack_number(data, (uint64_t)row->role);
    pack_text(data, row->name);
    pack_number(data, (uint64_t)row->created_at);
    pack_text(data, row->rectangle ? row->rectangle : "");
    return NO_PROBLEM;
}

struct problem tokens_create(struct tokens *tokens, const struct token *wanted,
                             char secret[TOKEN_SECRET_SIZE])
{
    if (wanted->rectangle && wanted->role != ROLE_BUILDER)
        return problem_in("rectangle", PROBLEM_INVALID_FIELD,
                          "only a builder's token can have a rectangle");
    uint8_t bytes[RANDOM_BYTES];
    char digits[2 * RANDOM_BYTES + 1];
    randombytes_buf(bytes, sizeof bytes);
    snprintf(secret, TOKEN_SECRET_SIZE, PREFIX "%s",
             sodium_bin2hex(digits, sizeof digits, bytes, sizeof bytes));
    struct arena arena = {0};
    struct token_row row = {
        .role = wanted->role,
        .name = wanted->name,
        .rectangle = wanted->rectangle ? rectangle_format(&arena, wanted->rectangle) : NULL};
    hash_secret(span_of(secret), row.hash);
    const struct problem problem = store_run(tokens->store, write_token, &row);
    arena_free(&arena);
    return problem;
}

static struct problem write_revocation(void *context, struct transaction *transaction)
{
    const int64_t *id = context;
    if (!db_tokens_revoke(transaction->db, *id, transaction->now.wall))
        return problem_of(PROBLEM_NOT_FOUND,
                          "there is no token %" PRId64 ". See \"muster token list\"", *id);
    pack_number(transaction_add_change(transaction, CHANGE_TOKEN_REVOKED), (uint64_t)*id);
    return NO_PROBLEM;
}

struct problem tokens_revoke(struct tokens *tokens, int64_t id)
{
    return store_run(tokens->store, write_revocation, &id);
}

struct problem tokens_parse_role(const char *text, enum role *role)
{
    struct nearest nearest = {.wanted = text};
    for (*role = ROLE_GAME; *role < ROLES; ++*role) {
        if (span_is(span_trim(span_of(text)), role_name(*role)))
            return NO_PROBLEM;
        nearest_offer(&nearest, role_name(*role));
    }
    return problem_in(
        "role", PROBLEM_INVALID_FIELD,
        "the role must be admin, publisher, game, builder or area, not \"%.60s\". Did you mean %s?",
        text, nearest.best);
}
