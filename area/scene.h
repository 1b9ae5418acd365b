/* A task while it is decided: its objects with the changes so far, and the messages for players.
 * Everything lives in the arena. */
#pragma once

#include "formats/area/area.h"

struct thing {
    struct scene_object object; /* its `properties` are as the task had them */
    struct properties changes;
    const char *new_name; /* or NULL */
    bool is_read;
    bool is_changed;
    bool is_new;
    bool is_deleted;
    struct code_place changed_at;
};

struct things {
    struct thing **items;
    size_t count;
};

struct scene {
    struct arena *arena;
    const struct area_task *task;
    struct things things; /* those of the task in its order, and then new ones */
    struct area_verdict verdict;

    struct thing *actor;
    struct thing *place;       /* under the actor, or NULL */
    struct thing *destination; /* of a move */
    const char *direction;     /* of a move, in full */
    struct things named;       /* by the command's arguments */
};

void scene_open(struct scene *scene, struct arena *arena, const struct area_task *task);

/* These count as reading the thing, so the command is decided again if it changes meanwhile. */
struct value thing_get(struct thing *thing, const char *property);
/* Returns the id of whoever carries it, or NULL. */
const char *thing_owner(const struct scene *scene, struct thing *thing);
/* Returns false if it is carried, or has no position. */
bool thing_cell(const struct scene *scene, struct thing *thing, struct cell *cell);

bool thing_is(const struct thing *thing, const char *kind);
const char *thing_name(const struct thing *thing);

/* VALUE_NONE takes the property away. The texts are not copied. */
void thing_set(const struct scene *scene, struct thing *thing, const char *property,
               struct value value);
void thing_set_cell(const struct scene *scene, struct thing *thing, struct cell cell);
/* The item gets that owner, and loses its position. */
void thing_give(const struct scene *scene, struct thing *item, struct value owner);
/* It loses any owner, and stands on the actor's cell. */
void thing_put_down(const struct scene *scene, struct thing *thing);

/* These leave out what is deleted. The lists count as reading nothing. */
struct thing *scene_find(const struct scene *scene, const char *id);
struct things scene_at(const struct scene *scene, struct cell cell);
struct things scene_carried_by(const struct scene *scene, const struct thing *owner);

struct thing *scene_create(struct scene *scene, const char *kind, const char *template,
                           const char *name);

/* `to` is NULL unless the kind is TELL_PLAYER. The text is not copied. */
void scene_add_message(struct scene *scene, enum message_kind kind, const struct thing *to,
                       const char *text);

/* Fills the reads and the writes of `verdict`. */
void scene_conclude(struct scene *scene);
