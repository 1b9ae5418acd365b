/* The Armorial's memory, for the files of this folder alone. It is a copy of what is committed.
 * Only the store's thread changes it, under the write lock, so that thread may read without one. */
#pragma once

#include "base/table.h"
#include "server/armorial/armorial.h"
#include "server/armorial/rank_index.h"

#include <pthread.h>

/* What an object or a template itself sets, over what its template does. */
struct layer {
    struct span packed;
    struct mould *beneath; /* or NULL */
};

/* A template. */
struct mould {
    struct climber climber; /* its key; no id */
    const char *shown;
    struct layer layer;
    char *storage; /* of the packed properties */
    size_t instances;
    char names[];
};

/* An object. */
struct record {
    struct climber climber; /* its folded name and its id */
    const char *shown;
    struct layer layer;
    char *storage; /* of all the above */
    enum object_kind kind;
    bool hidden;
};

/* Of a key in the household property's ranking. The other bits come from the folded name. So those
 * who give a name in any spelling are one range, and those who give an id exactly are another. */
#define SPELLING_BITS UINT64_C(0xffff)

/* The objects that have a number property, largest first. The household property's ranking is
 * instead ordered by a hash of its value, which puts each household's members side by side. */
struct ranking {
    struct ladder ladder;
    char property[];
};

/* The visible or the hidden objects of one kind. */
struct shelf {
    struct ladder by_name;
    struct table rankings; /* by the hash of the property; none is empty */
};

struct armorial {
    const struct parts *parts;
    struct arena arena;
    struct properties private; /* the names alone count */

    pthread_rwlock_t lock; /* for what follows */
    struct ladder moulds;
    struct table records;      /* by the hash of the id */
    struct table former_names; /* from the hash of a key to the hash of an id */
    struct shelf shelves[OBJECT_KINDS][2];
};

static inline uint64_t state_hash(const struct armorial *armorial, const char *text)
{
    return secret_hash_text(&armorial->parts->secret, text);
}

static inline struct record *record_at(struct rung rung)
{
    return CONTAINER_OF(rung.climber, struct record, climber);
}

static inline struct mould *mould_at(struct rung rung)
{
    return CONTAINER_OF(rung.climber, struct mould, climber);
}

/* state.c: looking things up. Each gives NULL where there is none. */
struct rung state_name_rung(struct climber *climber);
struct mould *state_mould(const struct armorial *armorial, const char *key);
struct record *state_record(const struct armorial *armorial, const char *id);
struct record *state_named(const struct shelf *shelf, const char *key);
struct value layer_get(const struct layer *layer, const char *name);
struct properties layer_resolve(struct arena *arena, const struct layer *layer);
bool state_shows(const struct armorial *armorial, enum audience audience, const char *property);

/* views.c */
struct object view_of_record(const struct armorial *armorial, struct arena *arena,
                             enum audience audience, const struct record *record);

/* rankings.c */
struct ranking *rankings_find(const struct armorial *armorial, const struct shelf *shelf,
                              const char *property);
/* False for a value that has no place in the property's ranking. */
bool rankings_key(const struct armorial *armorial, struct property property, uint64_t *key);
/* Moves a record from the places of one list of properties to those of the other. */
void rankings_move(struct armorial *armorial, struct record *record,
                   const struct properties *before, const struct properties *after);
/* At the start, from a shelf's names. */
void rankings_build(struct armorial *armorial, struct shelf *shelf);
/* Gives a mould its new layer, and its instances their new places. It takes the lock itself, and
 * only once the new rankings are ready. */
void rankings_recast(struct armorial *armorial, struct mould *mould, struct layer layer);
void rankings_free(struct shelf *shelf);

/* publish.c: a committed change enters the memory. */
struct change {
    enum {
        CHANGE_OBJECT,
        CHANGE_OBJECT_GONE,
        CHANGE_TEMPLATE,
        CHANGE_TEMPLATE_GONE,
        CHANGE_FORMER_NAME, /* the object's name and its id, which is NULL to forget the name */
    } kind;
    struct object_row object;
    struct template_row template;
};

void publish_changes(struct armorial *armorial, const struct change *changes, size_t count);
/* For the start: these put nothing on a shelf, and give a mould no parent. */
struct record *publish_new_record(struct armorial *armorial, const struct object_row *row);
struct mould *publish_new_mould(struct armorial *armorial, const struct template_row *row);
