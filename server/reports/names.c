#include "server/reports/names.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROW_BYTES = 40,
};

uint64_t names_hash(const struct names *names, enum name_kind kind, const char *key)
{
    return secret_hash_text(names->secret, key) + kind;
}

static struct known_name *remember(struct names *names, const struct name_row *row)
{
    const size_t shown_size = strlen(row->name.shown) + 1;
    const size_t key_size = strlen(row->name.key) + 1;
    struct known_name *known = memory_alloc(1, sizeof *known + shown_size + key_size);
    char *texts = (char *)(known + 1);
    known->id = row->id;
    known->name.shown = memcpy(texts, row->name.shown, shown_size);
    known->name.key = memcpy(texts + shown_size, row->name.key, key_size);
    known->hash = names_hash(names, row->kind, row->name.key);
    known->next_uncommitted = names->uncommitted;
    names->uncommitted = known;
    table_set_pointer(&names->by_hash, known->hash, known);
    table_set_pointer(&names->by_id, (uint64_t)known->id, known);
    names->bytes_added += (int64_t)(ROW_BYTES + shown_size + 2 * key_size);
    return known;
}

static void forget(struct names *names, struct known_name *known)
{
    table_set_pointer(&names->by_hash, known->hash, NULL);
    table_set_pointer(&names->by_id, (uint64_t)known->id, NULL);
    names->lately[(uint64_t)known->id % LATELY_FOUND] = NULL;
    free(known);
}

static void load_row(void *names, const struct name_row *row)
{
    remember(names, row);
}

void names_load(struct names *names, const struct secret *secret, struct db *db)
{
    *names = (struct names){.secret = secret};
    db_names_each_held(db, load_row, names);
}

void names_free(struct names *names)
{
    table_free_with_values(&names->by_hash);
    table_free(&names->by_id);
}

struct known_name *names_find(const struct names *names, uint64_t hash)
{
    return table_pointer(&names->by_hash, hash);
}

struct known_name *names_intern(struct names *names, struct db *db, enum name_kind kind,
                                const struct name *name)
{
    struct known_name *known = names_find(names, names_hash(names, kind, name->key));
    if (known)
        return known;
    const struct name_row row = db_names_hold(db, kind, name);
    return remember(names, row.id ? &row : &(struct name_row){0, kind, *name});
}

struct known_name *names_search_id(struct names *names, struct db *db, int64_t id)
{
    struct known_name **lately = &names->lately[(uint64_t)id % LATELY_FOUND];
    *lately = table_pointer(&names->by_id, (uint64_t)id);
    if (*lately)
        return *lately;
    const struct name_row row = db_names_hold_id(db, id);
    return row.id ? remember(names, &row) : NULL;
}

void names_settle(struct names *names, bool committed)
{
    while (!committed && names->uncommitted) {
        struct known_name *known = names->uncommitted;
        names->uncommitted = known->next_uncommitted;
        forget(names, known);
    }
    names->uncommitted = NULL;
}

void names_release_unmarked(const struct names *names, struct db *db, int64_t position)
{
    TABLE_EACH (slot, &names->by_hash) {
        const struct known_name *known = slot->pointer;
        if (!known->marked)
            db_names_release(db, known->id, position);
    }
}

void names_sweep(struct names *names, bool committed)
{
    names_settle(names, committed);
    struct arena arena = {0};
    ARRAY_OF(void *) released = {0};
    TABLE_EACH (slot, &names->by_hash) {
        struct known_name *known = slot->pointer;
        if (committed && !known->marked)
            *ARENA_PUSH(&arena, released) = known;
        known->marked = false;
    }
    for (size_t i = 0; i < released.count; i++)
        forget(names, released.items[i]);
    arena_free(&arena);
}
