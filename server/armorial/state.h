/* The in-memory copy of the committed rows, and its indexes. Private to server/armorial/.
 *
 * Only the store's thread changes it, under the write lock, so that thread may read without a lock.
 * Every other caller of these functions holds the read lock. */
#pragma once

#include "base/quota.h"
#include "base/table.h"
#include "server/armorial/armorial.h"
#include "server/index/name_index.h"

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
    const char *searchable; /* its name, from match_fold() */
    struct layer layer;
    char *storage; /* owns the texts and the packed properties */
    enum object_kind kind;
    bool hidden;
};

/* The objects that have a number property, largest first. The household property has a ranking too,
 * which puts each household's members side by side: its key is a hash of the folded value, and its
 * subkey a hash of the exact spelling, because an id is case-sensitive. */
struct property_ranking {
    struct rank_index rank_index;
    char property[];
};

/* The visible or the hidden objects of one kind. */
struct kind_index {
    struct rank_index by_name;
    struct name_index by_gram;
    struct table rankings; /* by the hash of the property; none is empty */
};

#define DELETED_HOUSEHOLD UINT64_MAX

struct armorial {
    const struct services *services;
    struct rules *rules;
    struct arena arena;
    /* The properties that the settings of these names list. The value is the place in the list. */
    struct properties private;
    struct properties rankings;
    struct properties columns;
    struct properties less_is_better;

    pthread_mutex_t scans_lock; /* for `scans`; it is never held together with `lock` */
    struct quota scans;         /* by network: see search.c */

    pthread_rwlock_t lock; /* for what follows */
    struct rank_index templates;
    struct table objects;           /* by the hash of the id */
    struct table former_names;      /* from the hash of a key to the hash of an id */
    struct table former_households; /* likewise, or to DELETED_HOUSEHOLD */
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

/* households.c: returns whether a `household` value refers to a hidden or a deleted household. */
bool households_is_withheld(const struct armorial *armorial, struct arena *arena,
                            struct value value);

/* rankings.c */
struct property_ranking *rankings_find(const struct armorial *armorial,
                                       const struct kind_index *index, const char *property);
/* Returns the property's ranking, which is empty if no object has the property. */
const struct rank_index *rankings_list(const struct armorial *armorial,
                                       const struct kind_index *index, const char *property);
/* Sets the entry's key and subkey from the value. Returns false if the value cannot be ranked. */
bool rankings_key(const struct armorial *armorial, struct property property,
                  struct rank_entry *entry);
/* Returns whether the audience may sort by the property. */
bool rankings_is_sortable(const struct armorial *armorial, enum audience audience,
                          const char *property);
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
/* `id` is NULL for a deleted household. */
void state_set_former_household(struct armorial *armorial, const char *key, const char *id);
