/* The in-memory copy of the committed rows, and its indexes. Private to server/armorial/.
 *
 * Only the store's thread changes it, under the write lock, so that thread may read without a lock.
 * Every other caller of these functions holds the read lock. */
#pragma once

#include "base/table.h"
#include "server/armorial/armorial.h"
#include "server/armorial/rank_index.h"

#include <pthread.h>

/* The properties that an object or a template sets itself, and the template that it inherits the
 * rest from. */
struct layer {
    struct span packed;
    struct cached_template *parent; /* or NULL */
};

struct cached_template {
    struct rank_item item; /* its folded name, and an empty id */
    const char *shown;
    struct layer layer;
    char *storage; /* owns the packed properties */
    size_t instances;
    char names[];
};

struct cached_object {
    struct rank_item item; /* its folded name and its id */
    const char *shown;
    struct layer layer;
    char *storage; /* owns the texts and the packed properties */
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
    return CONTAINER_OF(entry.item, struct cached_object, item);
}

static inline struct cached_template *template_at(struct rank_entry entry)
{
    return CONTAINER_OF(entry.item, struct cached_template, item);
}

/* state.c: look-ups. Those that find something return NULL if there is none. */
struct rank_entry state_name_entry(struct rank_item *item);
struct cached_template *state_find_template(const struct armorial *armorial, const char *key);
struct cached_object *state_find_object(const struct armorial *armorial, const char *id);
struct cached_object *state_find_name(const struct kind_index *index, const char *key);
struct value layer_get(const struct layer *layer, const char *name);
struct properties layer_resolve(struct arena *arena, const struct layer *layer);
bool state_is_visible(const struct armorial *armorial, enum audience audience,
                      const char *property);

/* views.c */
struct object views_copy_object(const struct armorial *armorial, struct arena *arena,
                                enum audience audience, const struct cached_object *object);

/* rankings.c */
struct property_ranking *rankings_find(const struct armorial *armorial,
                                       const struct kind_index *index, const char *property);
/* Computes the key by which a value is ordered. Returns false if the value cannot be ranked. */
bool rankings_key(const struct armorial *armorial, struct property property, uint64_t *key);
/* Updates the rankings for an object whose properties change from `before` to `after`. */
void rankings_move(struct armorial *armorial, struct cached_object *object,
                   const struct properties *before, const struct properties *after);
/* Builds all rankings at startup, from the index of names. */
void rankings_build(struct armorial *armorial, struct kind_index *index);
/* Replaces a template's layer, and rebuilds the rankings that it affects. Call it without the lock:
 * it takes the write lock only once the new rankings are ready. */
void rankings_update_template(struct armorial *armorial, struct cached_template *template,
                              struct layer layer);
void rankings_free(struct kind_index *index);

/* apply.c: applies CHANGE_ARMORIAL. */
change_subscriber armorial_apply;
/* These add a row to memory. The caller indexes the object, or sets the template's parent. */
struct cached_object *state_add_object(struct armorial *armorial, const struct object_row *row);
struct cached_template *state_add_template(struct armorial *armorial,
                                           const struct template_row *row);
