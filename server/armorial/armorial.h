/* The Armorial: a game's characters, households, items, creatures and places, as instances of
 * templates. Reads come from memory, on any thread, and copy what they give into the caller's
 * arena. Writes are in edit.h. */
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

const struct kind_words *armorial_words(enum object_kind kind);

struct problem armorial_open(const struct services *services, struct rules *rules,
                             struct armorial **armorial);
/* Once the store has stopped. */
void armorial_close(struct armorial *armorial);

/* The object of any kind with that id, or NULL. */
const struct object *armorial_get(struct armorial *armorial, struct arena *arena,
                                  enum audience audience, const char *id);

/* For the public: the object of that name, else the character that last had it, else NULL. */
const struct object *armorial_find(struct armorial *armorial, struct arena *arena,
                                   enum object_kind kind, const struct name *name);

/* For the public: what to show as a character's household, or NULL. `id` gets the household's own,
 * or NULL where it is only a name. */
const char *armorial_household(struct armorial *armorial, struct arena *arena,
                               const struct object *character, const char **id);

const struct object_template *armorial_get_template(struct armorial *armorial, struct arena *arena,
                                                    enum audience audience,
                                                    const struct name *name);

struct template_page {
    ARRAY_OF(struct object_template) templates;
    size_t total;
};

/* In the order of their names. */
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

/* For the public. */
size_t armorial_count(struct armorial *armorial, enum object_kind kind);

/* For the public: each property that the kind can be sorted by, with how many have it. */
struct properties armorial_rankings(struct armorial *armorial, struct arena *arena,
                                    enum object_kind kind);

/* For the public: 1 more than how many of its kind have a larger number. 0 if it is not ranked. */
size_t armorial_rank(struct armorial *armorial, const struct object *object, const char *property);
