/* The Armorial: a game's characters, households, items, creatures and places. Each is an object,
 * which has its own properties and inherits others from a template.
 *
 * The database holds the rows, and memory holds a copy of all of them, with indexes for searching
 * and ranking (state.h). Writes (edit.h) are jobs of the store, whose thread applies them to the
 * copy after the commit. So a reader sees only what is durable.
 *
 * Any thread may call the functions that read. They take the Armorial's read lock, under which
 * nothing else is locked, and copy their results into the caller's arena. Those without an
 * `audience` give only what the public may see. */
#pragma once

#include "db/armorial.h"
#include "server/armorial/properties.h"
#include "server/rules/rules.h"

/* The property by which a character names its household, or gives that household's id. */
#define HOUSEHOLD_PROPERTY "household"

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
};

struct object_template {
    struct name name;
    const char *parent; /* its name, or NULL */
    struct properties properties;
    struct properties overrides;
};

struct kind_words {
    const char *singular;
    const char *plural;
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

/* Returns the name to show as an object's household, or NULL. Sets `id` to the household's id, or
 * to NULL if no household has that name. */
const char *armorial_household(struct armorial *armorial, struct arena *arena,
                               const struct object *character, const char **id);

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
    bool hidden;        /* the hidden objects instead of the others: for the game alone */
    const char *prefix; /* of a folded name, or NULL */
    const char *sort;   /* a number property, or NULL for the name. Those without it come last */
    bool descending;
    size_t skip;
    size_t limit;
};

struct object_page {
    ARRAY_OF(struct object) objects;
    size_t total;
};

/* Refuses a property that none of the kind has as a number. With `sort` it may take long, so it is
 * not for a network thread. */
struct problem armorial_search(struct armorial *armorial, struct arena *arena,
                               const struct object_search *search, struct object_page *listing);

/* For the public. Those who spell their household alike come together, in the order of names. */
struct object_page armorial_members(struct armorial *armorial, struct arena *arena,
                                    const struct object *household, size_t skip, size_t limit);

/* Returns how many objects of the kind there are. */
size_t armorial_count(struct armorial *armorial, enum object_kind kind);

/* For the public: each property that the kind can be sorted by, with how many have it. */
struct properties armorial_rankings(struct armorial *armorial, struct arena *arena,
                                    enum object_kind kind);

/* For the public: 1 more than how many of its kind have a larger number. 0 if it is not ranked. */
size_t armorial_rank(struct armorial *armorial, const struct object *object, const char *property);
