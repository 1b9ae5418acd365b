/* The in-memory copy of the committed rows, and its indexes. Private to server/armorial/.
 *
 * Only the store's thread changes it, under the write lock, so that thread may read without a lock.
 * Every other caller of these functions holds the read lock. */
#pragma once

#include "base/quota.h"
#include "base/table.h"
#include "server/armorial/map.h"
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
    int64_t revision;
    char names[];
};

/* The objects on one block of the map, or the items that one owner carries. */
struct bucket {
    struct cached_object **objects;
    uint32_t count;
    uint32_t capacity;
    uint64_t key;
    struct map_level *level; /* NULL for an owner's */
    struct link in_level;
};

struct map_level {
    int32_t z;
    size_t objects[2]; /* the visible and the hidden */
    struct list buckets;
};

/* An object's entry in the spatial index. */
struct placement {
    struct bucket *bucket; /* NULL if it is neither on the map nor carried */
    uint32_t slot;
    struct cell cell;
};

/* A block on which something changed, by its north-west cell. */
struct changed_block {
    int64_t revision;
    struct cell corner;
};

struct cached_object {
    struct rank_item item; /* its folded name and its id */
    const char *shown;
    const char *searchable; /* its name, from match_fold() */
    struct layer layer;
    char *storage; /* owns the texts and the packed properties */
    struct placement placement;
    int64_t revision;
    enum object_kind kind;
    bool hidden;         /* from the public, for either reason */
    bool is_kept_hidden; /* as it is stored. Otherwise its id would give a private position away */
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
    bool has_private_positions;

    pthread_mutex_t scans_lock; /* for `scans`; it is never held together with `lock` */
    struct quota scans;         /* by network: see search.c */

    pthread_rwlock_t lock; /* for what follows */
    struct rank_index templates;
    struct table objects;           /* by the hash of the id */
    struct table former_names;      /* from the hash of a key to the hash of an id */
    struct table former_households; /* likewise, or to DELETED_HOUSEHOLD */
    struct kind_index kind_indexes[OBJECT_KINDS][2];
    struct table blocks;       /* buckets, by the hash of the corner */
    struct table inventories;  /* buckets, by the hash of the owner's id */
    struct table levels;       /* by z */
    int64_t revision;          /* of the last batch that is wholly applied */
    int64_t template_revision; /* of the last one that changed a template */
    struct {
        struct changed_block *ring;
        size_t count;      /* ever added */
        int64_t forgotten; /* the ring has every change of a later revision */
    } changed;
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
bool template_descends(const struct cached_template *template,
                       const struct cached_template *ancestor);
struct properties layer_resolve(struct arena *arena, const struct layer *layer);
bool state_is_visible(const struct armorial *armorial, enum audience audience,
                      const char *property);

/* views.c */
struct object views_copy_object(const struct armorial *armorial, struct arena *arena,
                                enum audience audience, const struct cached_object *object);

/* search.c: counts one long scan against the caller's address. Returns 0, or the milliseconds to
 * wait. Call it without the lock. */
int64_t search_charge(struct armorial *armorial, const struct caller *caller);

/* placement.c: the spatial index. */
uint64_t placement_block_key(const struct armorial *armorial, struct cell cell);
/* These take an object that has no entry, and one that may have. */
void placement_add(struct armorial *armorial, struct cached_object *object);
void placement_remove(struct armorial *armorial, struct cached_object *object);
/* Returns the cell on which the object stands, or on which its owner does, or NULL. */
const struct cell *placement_locate(const struct armorial *armorial,
                                    const struct cached_object *object);
/* Notes that the object's block has changed in that revision. */
void placement_note_change(struct armorial *armorial, const struct cached_object *object,
                           int64_t revision);
void placement_free(struct armorial *armorial);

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
