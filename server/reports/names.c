/* CHANGE_NAME_HELD is a name's id, kind, spelling, key and first time. CHANGE_NAMES_RELEASED is a
 * list of ids. */
#include "server/reports/names.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROW_BYTES = 40, /* about what a stored name takes beside its texts */
};

uint64_t names_hash(const struct names *names, enum name_kind kind, const char *key)
{
    return secret_hash_text(names->secret, key) + kind;
}

static struct known_name *add(struct names *names, const struct name_row *row)
{
    const size_t shown_size = strlen(row->name.shown) + 1;
    const size_t key_size = strlen(row->name.key) + 1;
    struct known_name *known = memory_alloc(1, sizeof *known + shown_size + key_size);
    char *texts = (char *)(known + 1);
    known->id = row->id;
    known->first_at = row->first_at;
    known->name.shown = memcpy(texts, row->name.shown, shown_size);
    known->name.key = memcpy(texts + shown_size, row->name.key, key_size);
    known->hash = names_hash(names, row->kind, row->name.key);
    table_set_pointer(&names->by_hash, known->hash, known);
    table_set_pointer(&names->by_id, (uint64_t)known->id, known);
    names->bytes_added += (int64_t)(ROW_BYTES + shown_size + 2 * key_size);
    return known;
}

static void drop(struct names *names, struct known_name *known)
{
    /* A released name may have been deleted, and have come back with a new id. */
    if (table_pointer(&names->by_hash, known->hash) == known)
        table_set_pointer(&names->by_hash, known->hash, NULL);
    table_set_pointer(&names->by_id, (uint64_t)known->id, NULL);
    names->cache[(uint64_t)known->id % NAME_CACHE_SIZE] = NULL;
    free(known);
}

struct uncommitted_names {
    struct names *names;
    struct known_name *first;
};

static void end_uncommitted(void *state, bool committed)
{
    const struct uncommitted_names *uncommitted = state;
    for (struct known_name *known = uncommitted->first, *next; known && !committed; known = next) {
        next = known->next_uncommitted;
        drop(uncommitted->names, known);
    }
}

static const struct pending_type uncommitted_type = {sizeof(struct uncommitted_names),
                                                     end_uncommitted};

/* The name enters memory before the commit, because the job needs its address. No other thread can
 * reach it until a change that refers to it has been applied. */
static struct known_name *add_uncommitted(struct names *names, struct transaction *transaction,
                                          const struct name_row *row)
{
    struct buffer *data = transaction_add_change(transaction, CHANGE_NAME_HELD);
    pack_number(data, (uint64_t)row->id);
    pack_number(data, row->kind);
    pack_text(data, row->name.shown);
    pack_text(data, row->name.key);
    pack_number(data, (uint64_t)row->first_at);

    struct known_name *known = table_pointer(&names->by_id, (uint64_t)row->id);
    if (known && known->is_released)
        return known;
    struct uncommitted_names *uncommitted = transaction_pending(transaction, &uncommitted_type);
    known = add(names, row);
    known->next_uncommitted = uncommitted->first;
    *uncommitted = (struct uncommitted_names){names, known};
    return known;
}

static void apply_held(void *context, const struct change *change)
{
    struct names *names = context;
    struct unpacker from = change_unpacker(change);
    struct name_row row = {.id = (int64_t)unpack_number(&from)};
    row.kind = (enum name_kind)unpack_number(&from);
    row.name.shown = unpack_text(&from);
    row.name.key = unpack_text(&from);
    row.first_at = (int64_t)unpack_number(&from);
    assert(!from.damaged);
    struct known_name *known = table_pointer(&names->by_id, (uint64_t)row.id);
    if (known)
        known->is_released = false;
    else
        add(names, &row);
}

static void apply_released(void *context, const struct change *change)
{
    struct names *names = context;
    for (struct unpacker from = change_unpacker(change); from.left;) {
        struct known_name *known = table_pointer(&names->by_id, unpack_number(&from));
        if (known && change->is_remote)
            known->is_released = true;
        else if (known)
            drop(names, known);
    }
}

static void load_row(void *names, const struct name_row *row)
{
    add(names, row);
}

static struct problem load(void *names, struct transaction *transaction)
{
    db_names_each_held(transaction->db, load_row, names);
    return NO_PROBLEM;
}

struct problem names_open(struct names *names, const struct secret *secret, struct store *store)
{
    names->secret = secret;
    TRY(store_read_here(store, load, names));
    store_subscribe(store, CHANGE_NAME_HELD, apply_held, names);
    store_subscribe(store, CHANGE_NAMES_RELEASED, apply_released, names);
    return NO_PROBLEM;
}

void names_close(struct names *names)
{
    table_free(&names->by_hash);
    table_free_with_values(&names->by_id);
}

struct known_name *names_find(const struct names *names, uint64_t hash)
{
    struct known_name *known = table_pointer(&names->by_hash, hash);
    return known && !known->is_released ? known : NULL;
}

struct known_name *names_intern(struct names *names, struct transaction *transaction,
                                enum name_kind kind, const struct name *name)
{
    struct known_name *known = names_find(names, names_hash(names, kind, name->key));
    if (known)
        return known;
    const struct name_row row = db_names_hold(transaction->db, kind, name, transaction->now.wall);
    return add_uncommitted(names, transaction, row.id ? &row : &(struct name_row){0, kind, *name});
}

struct known_name *names_search_id(struct names *names, struct transaction *transaction, int64_t id)
{
    struct known_name **cached = &names->cache[(uint64_t)id % NAME_CACHE_SIZE];
    *cached = table_pointer(&names->by_id, (uint64_t)id);
    if (*cached || !transaction)
        return *cached;
    const struct name_row row = db_names_hold_id(transaction->db, id);
    return row.id ? add_uncommitted(names, transaction, &row) : NULL;
}

void names_release_unmarked(struct names *names, struct transaction *transaction, int64_t position)
{
    struct buffer *data = transaction_add_change(transaction, CHANGE_NAMES_RELEASED);
    TABLE_EACH (slot, &names->by_id) {
        struct known_name *known = slot->pointer;
        if (!known->marked) {
            db_names_release(transaction->db, known->id, position);
            pack_number(data, (uint64_t)known->id);
        }
        known->marked = false;
    }
}

void names_drop_released(struct names *names)
{
    struct arena arena = {0};
    ARRAY_OF(struct known_name *) unused = {0};
    TABLE_EACH (slot, &names->by_id) {
        struct known_name *known = slot->pointer;
        if (known->is_released && !known->marked)
            *ARENA_PUSH(&arena, unused) = known;
        known->marked = false;
    }
    for (size_t i = 0; i < unused.count; i++)
        drop(names, unused.items[i]);
    arena_free(&arena);
}
