#include "area/built_in.h"

#include <stdlib.h>

enum {
    MAX_CARRIED = 200,
};

#define NOT_SEEN "You see no such thing."

static const struct direction {
    const char *name;
    const char *letters;
    struct cell step;
} directions[] = {
    {"north", "n", {0, -1, 0}},      {"south", "s", {0, 1, 0}},
    {"east", "e", {1, 0, 0}},        {"west", "w", {-1, 0, 0}},
    {"northeast", "ne", {1, -1, 0}}, {"northwest", "nw", {-1, -1, 0}},
    {"southeast", "se", {1, 1, 0}},  {"southwest", "sw", {-1, 1, 0}},
    {"up", "u", {0, 0, 1}},          {"down", "d", {0, 0, -1}},
};

static bool is_boolean(struct thing *thing, const char *property, bool truth)
{
    return value_equal(thing_get(thing, property), (struct value){VALUE_BOOLEAN, .truth = truth});
}

static bool is_visible_place(const struct thing *thing)
{
    return thing_is(thing, "place") && !thing->object.hidden;
}

struct thing *built_in_place_at(const struct scene *scene, struct cell cell)
{
    const struct things there = scene_at(scene, cell);
    for (size_t i = 0; i < there.count; i++)
        if (is_visible_place(there.items[i]))
            return there.items[i];
    return NULL;
}

/* Of two places on a cell, either can forbid. */
static bool place_forbids(const struct scene *scene, struct cell cell, const char *property)
{
    const struct things there = scene_at(scene, cell);
    for (size_t i = 0; i < there.count; i++)
        if (is_visible_place(there.items[i]) && is_boolean(there.items[i], property, false))
            return true;
    return false;
}

static bool stairs_lead_only(struct thing *place, const char *way)
{
    const struct value stairs = place ? thing_get(place, "stairs") : (struct value){VALUE_NONE};
    return stairs.kind == VALUE_TEXT && span_is(span_of(stairs.text), way);
}

static struct cell actor_cell(const struct scene *scene)
{
    struct cell cell = {0};
    thing_cell(scene, scene->actor, &cell);
    return cell;
}

/* Returns the command's one argument as a text, or NULL. */
static const char *only_text(const struct scene *scene)
{
    char digits[VALUE_NUMBER_SIZE];
    return scene->task->arguments.count == 1
               ? arena_text(scene->arena,
                            value_format(scene->task->arguments.items[0].value, digits))
               : NULL;
}

static const char *test_move(struct scene *scene)
{
    const char *text = only_text(scene);
    const struct span word = span_trim(span_of(text ? text : ""));
    const struct direction *way = directions;
    while (way < directions + COUNT_OF(directions) && !span_is(word, way->name) &&
           !span_is(word, way->letters))
        way++;
    if (way == directions + COUNT_OF(directions))
        return "Move where? Give north, south, east, west, one between them, up or down.";
    const struct cell from = actor_cell(scene);
    const struct cell to = {from.x + way->step.x, from.y + way->step.y, from.z + way->step.z};
    scene->direction = way->name;
    scene->destination = built_in_place_at(scene, to);
    /* A diagonal step may not slip between two walls. */
    const bool is_squeezed =
        way->step.x && way->step.y &&
        place_forbids(scene, (struct cell){to.x, from.y, from.z}, "walkable") &&
        place_forbids(scene, (struct cell){from.x, to.y, from.z}, "walkable");
    if (!scene->destination || is_squeezed || place_forbids(scene, to, "walkable") ||
        (way->step.z &&
         (place_forbids(scene, from, "stairs") || place_forbids(scene, to, "stairs") ||
          stairs_lead_only(scene->place, way->step.z > 0 ? "down" : "up"))))
        return "You cannot go that way.";
    return NULL;
}

static void move(struct scene *scene)
{
    struct cell cell;
    if (thing_cell(scene, scene->destination, &cell))
        thing_set_cell(scene, scene->actor, cell);
}

static const char *test_say(struct scene *scene)
{
    const char *text = only_text(scene);
    if (!text || !span_trim(span_of(text)).length)
        return "Say what? Give one text.";
    return strlen(text) > AREA_MAX_TEXT_BYTES ? "That is too long to say." : NULL;
}

static void say(struct scene *scene)
{
    scene_add_message(scene, SAY_IN_SIGHT, NULL, only_text(scene));
}

static bool is_carried(const struct scene *scene, struct thing *thing)
{
    const char *owner = thing_owner(scene, thing);
    return owner && strcmp(owner, scene->actor->object.id) == 0;
}

static const char *test_reach(struct scene *scene, struct thing *thing, int64_t reach)
{
    if (is_carried(scene, thing))
        return NULL;
    const struct cell here = actor_cell(scene);
    struct cell there;
    if (!thing_cell(scene, thing, &there))
        return NOT_SEEN;
    const bool is_near = there.z == here.z && llabs((int64_t)there.x - here.x) <= reach &&
                         llabs((int64_t)there.y - here.y) <= reach;
    return is_near ? NULL : arena_format(scene->arena, "%s is out of reach.", thing_name(thing));
}

/* A carried item, such as a bow, may give a longer reach to what is named after it. */
static const char *test_named(struct scene *scene)
{
    int64_t reach = 1;
    for (size_t i = 0; i < scene->named.count; i++) {
        struct thing *thing = scene->named.items[i];
        const char *refusal = test_reach(scene, thing, reach);
        if (refusal)
            return refusal;
        const struct value longer = thing_get(thing, "reach");
        if (i == 0 && is_carried(scene, thing) && longer.kind == VALUE_INTEGER)
            reach = longer.integer;
    }
    return NULL;
}

static const char *test_count(const struct scene *scene, size_t most, const char *question)
{
    const size_t count = scene->task->arguments.count;
    return !count || count > most ? question : scene->named.count < count ? NOT_SEEN : NULL;
}

static const char *test_take(struct scene *scene)
{
    const char *refusal = test_count(scene, 1, "Take what? Give one id or name.");
    if (refusal)
        return refusal;
    struct thing *item = scene->named.items[0];
    if (is_carried(scene, item))
        return "You have that already.";
    if (!thing_is(item, "item") || is_boolean(item, "fixed", true))
        return "You cannot take that.";
    if (scene_carried_by(scene, scene->actor).count >= MAX_CARRIED)
        return "You cannot carry more.";
    return test_reach(scene, item, 0);
}

static void take(struct scene *scene)
{
    thing_give(scene, scene->named.items[0],
               (struct value){VALUE_TEXT, .text = scene->actor->object.id});
}

static const char *test_drop(struct scene *scene)
{
    if (scene->task->arguments.count != 1)
        return "Drop what? Give one id or name.";
    return scene->named.count && is_carried(scene, scene->named.items[0]) ? NULL
                                                                          : "You do not have that.";
}

static void drop(struct scene *scene)
{
    thing_put_down(scene, scene->named.items[0]);
}

static const char *test_use(struct scene *scene)
{
    const char *refusal =
        test_count(scene, 2, "Use what? Give an id or a name, and another to use it on.");
    return refusal ? refusal : test_named(scene);
}

const struct built_in *built_in_find(const char *verb)
{
    static const struct built_in commands[] = {
        {"move", test_move, move}, {"say", test_say, say},  {"take", test_take, take},
        {"drop", test_drop, drop}, {"use", test_use, NULL}, {NULL, test_named, NULL},
    };
    const struct built_in *command = commands;
    while (command->verb && strcmp(command->verb, verb) != 0)
        command++;
    return command;
}
