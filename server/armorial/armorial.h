/* The Armorial: a game's characters, households, items, creatures and places. Each is an object,
 * which has its own properties and inherits others from a template.
 *
 * The database holds the rows, and memory holds a copy of all of them, with indexes for searching,
 * ranking and the map (state.h, map.h). Writes (edit.h) are jobs of the store, whose thread applies
 * them to the copy after the commit. So a reader sees only what is durable.
 *
 * Any thread may call the functions that read. They take the Armorial's read lock, under which
 * nothing else is locked, and copy their results into the caller's arena. Those without an
 * `audience` give only what the public may see. */
#pragma once

#include "base/types/caller.h"
#include "db/armorial.h"
#include "formats/properties/properties.h"
#include "server/rules/rules.h"

/* The property by which an object names its household, or gives that household's id. */
#define HOUSEHOLD_PROPERTY "household"
/* The property by which lists are ranked, unless armorial.rankings names another. */
#define LEVEL_PROPERTY "level"

struct armorial;

enum audience {
    AUDIENCE_PUBLIC, /* sees no hidden object, no mention of one, and no private property */
    AUDIENCE_GAME,
};

struct object {
    enum object_kind kind;
    const char *id;
    struct name name;
    const char *template; /* its name, or NULL */
    bool hidden;
    struct properties properties; /* with those that it inherits */
    struct properties overrides;
    /* NULL for the public if any property is private, since it would show when that changes. */
    const int64_t *revision;
    const struct cell *cell; /* NULL unless it stands on the map, and the audience may know where */
    const char *owner;       /* of an item that is carried, or NULL */
    const char *behaviours;  /* those of its templates and its own, with commas between, or NULL */
};

struct object_template {
    struct name name;
    const char *parent; /* its name, or NULL */
    struct properties properties;
    struct properties overrides;
    const int64_t *revision; /* as an object's */
};

struct kind_words {
    const char *singular;
    const char *plural;
    const char *tag_type; /* Perenthia had none for households and items */
};

/* Returns the English words for a kind, as paths and messages use them. */
const struct kind_words *armorial_words(enum object_kind kind);

/* Loads every row into memory. Call it before the store starts. */
struct problem armorial_open(const struct services *services, struct rules *rules,
                             struct armorial **armorial);
/* Call it after the store has stopped. */
void armorial_close(struct armorial *armorial);

/* Returns the object of any kind that has the id, or NULL. */
const struct object *armorial_get(struct armorial *armorial, struct arena *arena,
                                  enum audience audience, const char *id);

/* Returns the object that has the name, or else the character that last had it, or NULL. */
const struct object *armorial_find(struct armorial *armorial, struct arena *arena,
                                   enum object_kind kind, const struct name *name);

/* Returns the name to show as an object's household, or NULL if it has none, or one that is hidden
 * or deleted. Sets `id` to the household's id, or to NULL for a name that no household has. */
const char *armorial_household(struct armorial *armorial, struct arena *arena,
                               const struct object *object, const char **id);

/* Returns the template that has the name, or NULL. */
const struct object_template *armorial_get_template(struct armorial *armorial, struct arena *arena,
                                                    enum audience audience,
                                                    const struct name *name);

struct template_page {
    ARRAY_OF(struct object_template) templates;
    size_t total;
};

/* Returns a page of the templates, ordered by name. */
struct template_page armorial_list_templates(struct armorial *armorial, struct arena *arena,
                                             enum audience audience, size_t skip, size_t limit);

struct object_search {
    enum object_kind kind;
    enum audience audience;
    bool hidden;      /* lists the hidden objects instead of the others; only for the game */
    const char *text; /* what a user typed to find a name (base/text/match.h), or NULL */
    const char *sort; /* a number property, or NULL for the name. Those without it come last */
    bool descending;
    size_t skip;
    size_t limit;
    const struct caller *caller; /* whose share a long search uses, or NULL for no limit */
};

struct object_page {
    ARRAY_OF(struct object) objects;
    size_t total; /* even an estimate tells correctly whether more follow this page */
    bool total_is_estimate;
};

/* Finds a page of objects. It refuses to sort by a property that no object of the kind has as a
 * number, unless a setting names it. It also refuses a long search of a caller that has used up its
 * share. It may take long, so it is not for a network thread. */
struct problem armorial_search(struct armorial *armorial, struct arena *arena,
                               const struct object_search *search, struct object_page *page);

/* Returns a page of the objects of one kind that belong to a household, ordered by name. */
struct object_page armorial_members(struct armorial *armorial, struct arena *arena,
                                    const struct object *household, enum object_kind kind,
                                    size_t skip, size_t limit);

/* These return how many objects of the kind there are, and how many have the number property. */
size_t armorial_count(struct armorial *armorial, enum object_kind kind);
size_t armorial_count_ranked(struct armorial *armorial, enum object_kind kind,
                             const char *property);

struct property_names {
    const char **items;
    size_t count;
};

/* What a list of one kind offers: the properties that the settings name, or the most used. */
struct offered_rankings {
    enum object_kind kind;
    struct property_names rankings;
    struct property_names columns;
    const char *default_order; /* a property, or NULL for the name */
    bool are_listed;           /* the rankings come from armorial.rankings */
};

struct offered_rankings armorial_rankings(struct armorial *armorial, struct arena *arena,
                                          enum object_kind kind);

/* Returns whether a rank in this property is worth showing. A coordinate's is not. */
bool armorial_is_ranked(struct armorial *armorial, struct arena *arena,
                        const struct offered_rankings *offered, const char *property);

/* Returns false for a property that armorial.less_is_better names. */
bool armorial_more_is_better(const struct armorial *armorial, const char *property);

struct object_standing {
    size_t rank;  /* from 1, and shared by equal values. 0 if the object is not ranked */
    size_t place; /* how many come before the object in the list, which orders equal values too */
};

/* Returns where the object stands among its kind, when they are sorted by the property. */
struct object_standing armorial_standing(struct armorial *armorial, const struct object *object,
                                         const char *property, bool descending);
