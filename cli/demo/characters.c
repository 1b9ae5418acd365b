#include "cli/demo/characters.h"

#include "base/random.h"
#include "server/armorial/edit.h"

enum {
    IN_ONE_BATCH = 5000,
    HIGHEST_LEVEL = 60,
};

struct thing {
    const char *name;
    const char *description;
};

static const struct thing households[] = {
    {"House Ashgrove", "Foresters who keep the northern road open."},
    {"House Valdemar", "Old money, older grudges."},
    {"The Tidewardens", "They light the coast from Saltmere to the cape."},
    {"Clan Stonehand", "Masons, miners and terrible singers."},
    {"The Ninth Lantern", "Scholars of what lives under the barrows."},
    {"House Merrow", "River traders with a boat in every harbour."},
    {"The Grey Company", "Swords for hire, paid in advance."},
    {"Order of the Fern", "Healers sworn to the deep woods."},
};
static const struct thing items[] = {
    {"Yew longbow", "Taller than most who carry it."},
    {"Barrow blade", "Cold even in summer."},
    {"Tidewarden's lantern", "Burns under water."},
    {"Mossback shield", "Still growing."},
    {"Ashen staff", "Smells faintly of the last fire."},
    {"Traveller's cloak", "More patch than cloak."},
};
static const struct thing creatures[] = {
    {"Marsh troll", "Slow to anger, and slower to stop."},
    {"Barrow wight", "Counts its coins every night."},
    {"Frost wolf", "Never hunts alone."},
    {"Ember drake", "Nests in cold forges."},
    {"Bog hopper", "Harmless, and everywhere."},
};
static const struct thing places[] = {
    {"Whispering Wood", "The paths move when nobody looks."},
    {"Saltmere", "A harbour town on stilts."},
    {"The Barrows", "Nine hills, and a door in each."},
    {"Highcairn", "The last inn before the snow."},
    {"Cinder Reach", "Black sand and warm springs."},
};
static const char *const races[] = {"Norvic", "Sylvan", "Dunfolk", "Tidekin"};
static const char *const callings[] = {"Ranger", "Knight", "Mystic", "Rogue", "Bard"};
static const char *const ranks[] = {"Initiate", "Initiate", "Squire", "Squire", "Warden", "Elder"};
static const char *const first_sounds[] = {"Ald", "Bren", "Cael", "Dor", "El",   "Fen", "Gal",
                                           "Hal", "Is",   "Jor",  "Kes", "Lys",  "Mar", "Nim",
                                           "Or",  "Per",  "Row",  "Syl", "Thal", "Vey", "Wyn"};
static const char *const last_sounds[] = {"arian", "wen",  "ric", "ora",  "dan", "ith", "mund",
                                          "essa",  "orin", "ara", "wick", "iel", "van", "is",
                                          "eth",   "una",  "gar", "ion",  "ys",  "ella"};
/* So that the demo shows more than one script. */
static const char *const other_names[] = {"Éowen Brûlé", "Ярослава", "ليلى الصيادة", "龙之影",
                                          "Pip 🦊"};

struct world {
    struct armorial *armorial;
    struct arena arena;
    struct random random;
    struct edits edits;
};

#define PICK(world, array) ((array)[random_below(&(world)->random, COUNT_OF(array))])

static int64_t between(struct world *world, int64_t min, int64_t max)
{
    return min + (int64_t)random_below(&world->random, (uint64_t)(max - min + 1));
}

static struct edit *add(struct world *world, enum object_kind kind, const char *id,
                        const char *name, const char *template)
{
    struct edit *edit = ARENA_PUSH(&world->arena, world->edits);
    *edit = (struct edit){.verb = EDIT_PUT, .id = id, .kind = kind};
    name_parse(&world->arena, span_of(name), &edit->name);
    if (template)
        name_parse(&world->arena, span_of(template), &edit->template);
    return edit;
}

/* These set a property of what was added last. */
static void set(struct world *world, const char *name, struct value value)
{
    struct edit *edit = &world->edits.items[world->edits.count - 1];
    *ARENA_PUSH(&world->arena, edit->changes) = (struct property){name, value};
}

static void set_text(struct world *world, const char *name, const char *text)
{
    set(world, name, (struct value){VALUE_TEXT, .text = text});
}

static void set_number(struct world *world, const char *name, int64_t number)
{
    set(world, name, (struct value){VALUE_INTEGER, .integer = number});
}

static void add_things(struct world *world, enum object_kind kind, const struct thing *things,
                       size_t count, const char *measure)
{
    for (size_t i = 0; i < count; i++) {
        const char *id =
            arena_format(&world->arena, "%s-%zu", armorial_words(kind)->singular, i + 1);
        add(world, kind, id, things[i].name, NULL);
        set_text(world, "description", things[i].description);
        set_number(world, measure, between(world, 20, 900));
        if (kind != KIND_HOUSEHOLD)
            set_number(world, "level", between(world, 1, HIGHEST_LEVEL));
    }
}

static void add_templates(struct world *world)
{
    add(world, 0, NULL, "humanoid", NULL);
    set_number(world, "health_max", 30);
    set_number(world, "willpower_max", 20);
    for (size_t i = 0; i < COUNT_OF(races); i++) {
        add(world, 0, NULL, races[i], "humanoid");
        set_text(world, "race", races[i]);
        set_number(world, "willpower_max", 20 + 10 * (int64_t)i);
    }
}

static const char *name_of(struct world *world, size_t number)
{
    const size_t firsts = COUNT_OF(first_sounds);
    const size_t plain = firsts * COUNT_OF(last_sounds);
    if (number && number <= COUNT_OF(other_names))
        return other_names[number - 1];
    const char *name = arena_format(&world->arena, "%s%s", first_sounds[number % firsts],
                                    last_sounds[number % plain / firsts]);
    return number < plain ? name : arena_format(&world->arena, "%s %zu", name, number / plain + 1);
}

static void add_character(struct world *world, size_t number)
{
    const char *calling = PICK(world, callings);
    const char *zone = PICK(world, places).name;
    const int64_t level = between(world, 1, between(world, 5, HIGHEST_LEVEL));
    const int64_t health_max = 24 + 6 * level;
    add(world, KIND_CHARACTER, arena_format(&world->arena, "%zu", 3756 + number),
        name_of(world, number), PICK(world, races));
    set_text(
        world, "description",
        arena_format(&world->arena, "%s, last seen in %s. A simulated character.", calling, zone));
    set_text(world, "class", calling);
    set_text(world, "gender", between(world, 0, 1) ? "Female" : "Male");
    set_text(world, "zone", zone);
    set_number(world, "level", level);
    set_number(world, "experience", level * level * 100 + between(world, 0, level * 200));
    set_number(world, "gold", between(world, 0, level * 400));
    set_number(world, "health", between(world, health_max / 4, health_max));
    set_number(world, "health_max", health_max);
    set_number(world, "willpower", between(world, 4, 20));
    set_number(world, "x", between(world, -200, 200));
    set_number(world, "y", between(world, -200, 200));
    set_number(world, "z", between(world, 0, 9));
    set(world, "online", (struct value){VALUE_BOOLEAN, .truth = !number || !between(world, 0, 3)});
    if (!number || between(world, 0, 4)) {
        set_text(world, HOUSEHOLD_PROPERTY, PICK(world, households).name);
        set_text(world, "rank", PICK(world, ranks));
    }
}

static struct problem store(struct world *world)
{
    const struct problem problem = armorial_edit_now(world->armorial, &world->arena, &world->edits);
    arena_free(&world->arena);
    world->edits = (struct edits){0};
    return problem;
}

struct problem demo_characters_add(struct armorial *armorial, uint64_t seed, size_t count)
{
    struct world world = {armorial, .random = {seed}};
    add_templates(&world);
    add_things(&world, KIND_HOUSEHOLD, households, COUNT_OF(households), "renown");
    add_things(&world, KIND_ITEM, items, COUNT_OF(items), "price");
    add_things(&world, KIND_CREATURE, creatures, COUNT_OF(creatures), "health");
    add_things(&world, KIND_PLACE, places, COUNT_OF(places), "visitors");
    for (size_t number = 0; number < count; number++) {
        add_character(&world, number);
        if (world.edits.count == IN_ONE_BATCH)
            TRY(store(&world));
    }
    return store(&world);
}
