#include "cli/demo/characters.h"

#include "base/random.h"
#include "server/armorial/edit.h"

enum {
    BATCH_SIZE = 5000,
    MAX_LEVEL = 60,
};

struct demo_object {
    const char *name;
    const char *description;
};

static const struct demo_object households[] = {
    {"House Ashgrove", "Foresters who keep the northern road open."},
    {"House Valdemar", "Old money, older grudges."},
    {"The Tidewardens", "They light the coast from Saltmere to the cape."},
    {"Clan Stonehand", "Masons, miners and terrible singers."},
    {"The Ninth Lantern", "Scholars of what lives under the barrows."},
    {"House Merrow", "River traders with a boat in every harbour."},
    {"The Grey Company", "Swords for hire, paid in advance."},
    {"Order of the Fern", "Healers sworn to the deep woods."},
};
static const struct demo_object items[] = {
    {"Yew longbow", "Taller than most who carry it."},
    {"Barrow blade", "Cold even in summer."},
    {"Tidewarden's lantern", "Burns under water."},
    {"Mossback shield", "Still growing."},
    {"Ashen staff", "Smells faintly of the last fire."},
    {"Traveller's cloak", "More patch than cloak."},
};
static const struct demo_object creatures[] = {
    {"Marsh troll", "Slow to anger, and slower to stop."},
    {"Barrow wight", "Counts its coins every night."},
    {"Frost wolf", "Never hunts alone."},
    {"Ember drake", "Nests in cold forges."},
    {"Bog hopper", "Harmless, and everywhere."},
};
static const struct demo_object places[] = {
    {"Whispering Wood", "The paths move when nobody looks."},
    {"Saltmere", "A harbour town on stilts."},
    {"The Barrows", "Nine hills, and a door in each."},
    {"Highcairn", "The last inn before the snow."},
    {"Cinder Reach", "Black sand and warm springs."},
};
static const char *const races[] = {"Norvic", "Sylvan", "Dunfolk", "Tidekin"};
static const char *const classes[] = {"Ranger", "Knight", "Mystic", "Rogue", "Bard"};
static const char *const ranks[] = {"Initiate", "Initiate", "Squire", "Squire", "Warden", "Elder"};
static const char *const name_prefixes[] = {"Ald", "Bren", "Cael", "Dor", "El",   "Fen", "Gal",
                                            "Hal", "Is",   "Jor",  "Kes", "Lys",  "Mar", "Nim",
                                            "Or",  "Per",  "Row",  "Syl", "Thal", "Vey", "Wyn"};
static const char *const name_suffixes[] = {"arian", "wen",  "ric", "ora",  "dan", "ith", "mund",
                                            "essa",  "orin", "ara", "wick", "iel", "van", "is",
                                            "eth",   "una",  "gar", "ion",  "ys",  "ella"};
/* These names make the demo show other scripts than Latin. */
static const char *const other_names[] = {"Éowen Brûlé", "Ярослава", "ليلى الصيادة", "龙之影",
                                          "Pip 🦊"};

struct character_generator {
    struct armorial *armorial;
    struct arena arena;
    struct random random;
    struct edits edits;
};

#define PICK(generator, array) ((array)[random_below(&(generator)->random, COUNT_OF(array))])

static int64_t random_between(struct character_generator *generator, int64_t min, int64_t max)
{
    return min + (int64_t)random_below(&generator->random, (uint64_t)(max - min + 1));
}

static struct edit *add_edit(struct character_generator *generator, enum object_kind kind,
                             const char *id, const char *name, const char *template)
{
    struct edit *edit = ARENA_PUSH(&generator->arena, generator->edits);
    *edit = (struct edit){.verb = EDIT_PUT, .id = id, .kind = kind};
    name_parse(&generator->arena, span_of(name), &edit->name);
    if (template)
        name_parse(&generator->arena, span_of(template), &edit->template);
    return edit;
}

/* set_property(), set_text() and set_number() apply to the edit that was added last. */
static void set_property(struct character_generator *generator, const char *name,
                         struct value value)
{
    edit_set(&generator->arena, &generator->edits.items[generator->edits.count - 1], name, value);
}

static void set_text(struct character_generator *generator, const char *name, const char *text)
{
    set_property(generator, name, (struct value){VALUE_TEXT, .text = text});
}

static void set_number(struct character_generator *generator, const char *name, int64_t number)
{
    set_property(generator, name, (struct value){VALUE_INTEGER, .integer = number});
}

static void add_objects(struct character_generator *generator, enum object_kind kind,
                        const struct demo_object *objects, size_t count,
                        const char *number_property)
{
    for (size_t i = 0; i < count; i++) {
        const char *id =
            arena_format(&generator->arena, "%s-%zu", armorial_words(kind)->singular, i + 1);
        add_edit(generator, kind, id, objects[i].name, NULL);
        set_text(generator, "description", objects[i].description);
        set_number(generator, number_property, random_between(generator, 20, 900));
        if (kind != KIND_HOUSEHOLD)
            set_number(generator, "level", random_between(generator, 1, MAX_LEVEL));
    }
}

static void add_templates(struct character_generator *generator)
{
    add_edit(generator, 0, NULL, "humanoid", NULL);
    set_number(generator, "health_max", 30);
    set_number(generator, "willpower_max", 20);
    for (size_t i = 0; i < COUNT_OF(races); i++) {
        add_edit(generator, 0, NULL, races[i], "humanoid");
        set_text(generator, "race", races[i]);
        set_number(generator, "willpower_max", 20 + 10 * (int64_t)i);
    }
}

static const char *name_of(struct character_generator *generator, size_t number)
{
    const size_t prefixes = COUNT_OF(name_prefixes);
    const size_t combinations = prefixes * COUNT_OF(name_suffixes);
    if (number && number <= COUNT_OF(other_names))
        return other_names[number - 1];
    const char *name = arena_format(&generator->arena, "%s%s", name_prefixes[number % prefixes],
                                    name_suffixes[number % combinations / prefixes]);
    return number < combinations
               ? name
               : arena_format(&generator->arena, "%s %zu", name, number / combinations + 1);
}

static void add_character(struct character_generator *generator, size_t number)
{
    const char *class_name = PICK(generator, classes);
    const char *zone = PICK(generator, places).name;
    const int64_t level = random_between(generator, 1, random_between(generator, 5, MAX_LEVEL));
    const int64_t health_max = 24 + 6 * level;
    add_edit(generator, KIND_CHARACTER, arena_format(&generator->arena, "%zu", 3756 + number),
             name_of(generator, number), PICK(generator, races));
    set_text(generator, "description",
             arena_format(&generator->arena, "%s, last seen in %s. A simulated character.",
                          class_name, zone));
    set_text(generator, "class", class_name);
    set_text(generator, "gender", random_between(generator, 0, 1) ? "Female" : "Male");
    set_text(generator, "zone", zone);
    set_number(generator, "level", level);
    set_number(generator, "experience",
               level * level * 100 + random_between(generator, 0, level * 200));
    set_number(generator, "gold", random_between(generator, 0, level * 400));
    set_number(generator, "health", random_between(generator, health_max / 4, health_max));
    set_number(generator, "health_max", health_max);
    set_number(generator, "willpower", random_between(generator, 4, 20));
    set_property(
        generator, "online",
        (struct value){VALUE_BOOLEAN, .truth = !number || !random_between(generator, 0, 3)});
    if (!number || random_between(generator, 0, 4)) {
        set_text(generator, HOUSEHOLD_PROPERTY, PICK(generator, households).name);
        set_text(generator, "rank", PICK(generator, ranks));
    }
}

static struct problem store_edits(struct character_generator *generator)
{
    const struct problem problem =
        armorial_edit_now(generator->armorial, &generator->arena, &generator->edits);
    arena_free(&generator->arena);
    generator->edits = (struct edits){0};
    return problem;
}

struct problem demo_characters_add(struct armorial *armorial, uint64_t seed, size_t count)
{
    struct character_generator generator = {armorial, .random = {seed}};
    add_templates(&generator);
    add_objects(&generator, KIND_HOUSEHOLD, households, COUNT_OF(households), "renown");
    add_objects(&generator, KIND_ITEM, items, COUNT_OF(items), "price");
    add_objects(&generator, KIND_CREATURE, creatures, COUNT_OF(creatures), "health");
    add_objects(&generator, KIND_PLACE, places, COUNT_OF(places), "visitors");
    for (size_t number = 0; number < count; number++) {
        add_character(&generator, number);
        if (generator.edits.count == BATCH_SIZE)
            TRY(store_edits(&generator));
    }
    return store_edits(&generator);
}
