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
    struct cached_template *parent; /* or NULL */
};

/* A template. */
struct cached_template {
    struct rank_key sort_key; /* its key; no id */
    const char *shown;
    struct layer layer;
    char *storage; /* of the packed properties */
    size_t instances;
    char names[];
};

/* An object. */
struct cached_object {
    struct rank_key sort_key; /* its folded name and its id */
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
struct property_ranking {
    struct rank_index rank_index;
    char property[];
};

/* The visible or the hidden objects of one kind. */
struct kind_index {
    struct rank_index by_name;
    struct table rankings; /* by the hash of the property; none is empty */
};

struct armorial {
    const struct services *services;
    struct rules *rules;
    struct arena arena;
    struct properties private; /* the names alone count */

    pthread_rwlock_t lock; /* for what follows */
    struct rank_index templates;
    struct table objects;      /* by the hash of the id */
    struct table former_names; /* from the hash of a key to the hash of an id */
    struct kind_index kind_indexes[OBJECT_KINDS][2];
};

static inline uint64_t state_hash(const struct armorial *armorial, const char *text)
{
    return secret_hash_text(&armorial->services->secret, text);
}

static inline struct cached_object *object_at(struct rank_entry entry)
{
    return CONTAINER_OF(entry.sort_key, struct cached_object, sort_key);
}

static inline struct cached_template *template_at(struct rank_entry entry)
{
    return CONTAINER_OF(entry.sort_key, struct cached_template, sort_key);
}

/* state.c: looking things up. Each gives NULL where there is none. */
struct rank_entry state_name_entry(struct rank_key *sort_key);
struct cached_template *state_template(const struct armorial *armorial, const char *key);
struct cached_object *state_object(const struct armorial *armorial, const char *id);
struct cached_object *state_named(const struct kind_index *index, const char *key);
struct value layer_get(const struct layer *layer, const char *name);
struct properties layer_resolve(struct arena *arena, const struct layer *layer);
bool state_shows(const struct armorial *armorial, enum audience audience, const char *property);

/* views.c */
struct object view_of_object(const struct armorial *armorial, struct arena *arena,
                             enum audience audience, const struct cached_object *object);

/* rankings.c */
struct property_ranking *rankings_find(const struct armorial *armorial,
                                       const struct kind_index *index, const char *property);
/* False for a value that has no place in the property's ranking. */
bool rankings_key(const struct armorial *armorial, struct property property, uint64_t *key);
/* Moves a record from the places of one list of properties to those of the other. */
void rankings_move(struct armorial *armorial, struct cached_object *object,
                   const struct properties *before, const struct properties *after);
/* At the start, from a shelf's names. */
void rankings_build(struct armorial *armorial, struct kind_index *index);
/* Gives a mould its new layer, and its instances their new places. It takes the lock itself, and
 * only once the new rankings are ready. */
void rankings_update_template(struct armorial *armorial, struct cached_template *template,
                              struct layer layer);
void rankings_free(struct kind_index *index);

/* apply.c: applies CHANGE_ARMORIAL. */
change_subscriber armorial_apply;
/* For the start: these put nothing on a shelf, and give a mould no parent. */
struct cached_object *state_add_object(struct armorial *armorial, const struct object_row *row);
struct cached_template *state_add_template(struct armorial *armorial,
                                           const struct template_row *row);
