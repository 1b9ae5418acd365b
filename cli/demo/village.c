#include "cli/demo/village.h"

#include "base/embedded.h"
#include "server/world/behaviours.h"

#include <inttypes.h>

/* Properties are written as name=value, with a semicolon between two. */
static const struct demo_template {
    char symbol; /* in the maps below, or 0 */
    const char *name;
    const char *parent;
    const char *properties;
} templates[] = {
    {0, "Ground", NULL, "palette=terrain;color=#8a8a7a;walkable=true;stairs=false;zone=Mossbridge"},
    {'.', "Grass", "Ground", "color=#7fb069"},
    {',', "Path", "Ground", "color=#d9c08c"},
    {'_', "Floor", "Ground", "color=#b98a56"},
    {'=', "Bridge", "Floor", "color=#9c6f3f"},
    {'T', "Trees", "Ground", "color=#5f9552;walkable=false;glyph=🌲"},
    {'~', "River", "Ground", "color=#5b9bd5;walkable=false"},
    {'#', "Wall", "Ground", "color=#6e6259;walkable=false"},
    {'>', "Stairs down", "Ground",
     "color=#3b3442;stairs=down;glyph=▼;description=Cold air comes up from the crypt."},
    {':', "Flagstones", "Ground", "color=#8d8a99;zone=the Old Crypt"},
    {'%', "Rock", "Flagstones", "color=#3f3a48;walkable=false"},
    {'<', "Stairs up", "Flagstones",
     "color=#d8cfa8;stairs=up;glyph=▲;description=Daylight falls from the village."},

    {0, "Monster", NULL, "palette=creature;color=#b0413e;behaviours=monster"},
    {'r', "Rat", "Monster",
     "glyph=🐀;health=8;health_max=8;damage=1;reward=5;description=As large as a cat."},
    {'z', "Zombie", "Monster",
     "glyph=🧟;health=24;health_max=24;damage=3;reward=15;undead=true;description=It was the "
     "miller once."},
    {'k', "Barrow king", "Monster",
     "glyph=💀;health=70;health_max=70;damage=7;reward=60;undead=true;description=His crown has "
     "rusted fast."},
    {'v', "Villager", NULL,
     "palette=creature;color=#e0a458;glyph=🧑‍🌾;"
     "description=“Take a sword from the rack by the well. "
     "The stairs are in the chapel, over the bridge.”"},

    {0, "Sword", NULL,
     "palette=item;color=#c9d3dc;glyph=🗡️;damage=6;behaviours=weapon;description=Plain and "
     "sharp."},
    {'s', "Dawnbringer", "Sword",
     "color=#ffd75e;damage=8;behaviours=pure_heart, undead_slaying;description=It glows near the "
     "undead."},
    {'a', "Apple", NULL, "palette=item;color=#d9534f;glyph=🍎;behaviours=food"},
    {0, "Fixture", NULL, "palette=item;color=#8c7b6b;fixed=true"},
    {'R', "Sword rack", "Fixture",
     "glyph=⚔️;behaviours=rack;gives=Sword;description=Use it, and you get a sword."},
    {'W', "Well", "Fixture", "glyph=⛲;behaviours=spring;description=Its water heals."},

    {0, DEMO_GUEST_TEMPLATE, NULL,
     "palette=character;color=#4f7cac;behaviours=zone;race=Wanderer;level=1;experience=0;health=30;"
     "health_max=30;karma=0;"
     "zone=Mossbridge;home_x=14;home_y=10;home_z=0;home_zone=Mossbridge"},
};

static const char *const village[] = {
    "TTTTTTTTTTTTTTTTTTTTT~~TTTTTTTTTTTTT",
    "TTT......TT........TT~~TT.......TTTT",
    "TT..######....#####..~~...........TT",
    "T...#____#....#___#..~~...#######..T",
    "T...#_a__#....#___#...~~..#_____#..T",
    "T...###_##....##_##...~~..#_____#..T",
    "T......,........,.....~~..#___>_#..T",
    "T......,........,.....~~..#_____#..T",
    "TT.....,,,,,,,,,,,....~~..###_###..T",
    "TT.........,,W,R,,....~~.....,....TT",
    "T,,,,,,,,,,,,,,,,,,,,,==,,,,,,....TT",
    "TT.........,,,,,v,....~~..........TT",
    "T......,,,,,,,,,,,....~~....TT.....T",
    "T......,........,....~~....TTTT..r.T",
    "T...###_##....##_###.~~.....TT.....T",
    "T...#____#....#____#.~~............T",
    "T...#____#....#__a_#.~~..a....TT..TT",
    "TT..######....######.~~......TTTTTTT",
    "TTT........TT.......~~..TT..TTTTTTTT",
    "TTTTTTTTTTTTTTTTTTTT~~TTTTTTTTTTTTTT",
    NULL,
};

static const char *const crypt[] = {
    "",
    "",
    "    %%%%%%%%%%%",
    "    %:::::::::%   %%%%%%%  %%%%%%%",
    "    %:%:::::%:%   %:::::%  %:::::%",
    "    %:::::::::%%%%%::z::%%%%:::::%",
    "    %s::k:::::::::::::::::::::<::%",
    "    %:::::::::%%%%%:::::%%%%:r:::%",
    "    %:%:::::%:%   %:::::%  %:::::%",
    "    %:::::::::%   %%%:%%%  %%%:%%%",
    "    %%%%%%%%%%%     %:%      %:%",
    "                  %%%:%%%%%%%%:%%%",
    "                  %::::::::::::::%",
    "                  %:z::%%::%%::r:%",
    "                  %:::::::z::::::%",
    "                  %%%%%%%%%%%%%%%%",
    NULL,
};

static struct edit *add_put(struct arena *arena, struct edits *edits, const char *name,
                            const char *template)
{
    struct edit *edit = ARENA_PUSH(arena, *edits);
    name_parse(arena, span_of(name), &edit->name);
    if (template)
        name_parse(arena, span_of(template), &edit->template);
    return edit;
}

static void add_template(struct arena *arena, struct edits *edits,
                         const struct demo_template *template)
{
    struct edit *edit = add_put(arena, edits, template->name, template->parent);
    struct span name;
    for (struct span rest = span_of(template->properties), text;
         span_split(&rest, ';', &text) && span_split(&text, '=', &name);) {
        const struct value value = value_of_word(text);
        edit_set(arena, edit, arena_copy(arena, name.data, name.length),
                 value.kind ? value
                            : (struct value){VALUE_TEXT,
                                             .text = arena_copy(arena, text.data, text.length)});
    }
}

static void add_object(struct arena *arena, struct edits *edits, enum object_kind kind, char symbol,
                       struct cell cell)
{
    const struct demo_template *template = templates;
    while (template->symbol != symbol)
        template ++;
    struct edit *edit = add_put(arena, edits, template->name, template->name);
    edit->kind = kind;
    edit->id = arena_format(arena, "%s_%" PRId32 "_%" PRId32 "_%" PRId32,
                            armorial_words(kind)->singular, cell.x, cell.y, cell.z);
    edit_set_cell(arena, edit, cell);
}

/* What is not a terrain stands on the terrain to its west. */
static void add_level(struct arena *arena, struct edits *edits, const char *const *rows, int32_t z)
{
    for (int32_t y = 0; rows[y]; y++)
        for (int32_t x = 0; rows[y][x]; x++) {
            const char symbol = rows[y][x];
            const bool is_creature = strchr("rzkv", symbol);
            const bool is_terrain = !is_creature && !strchr("saRW", symbol);
            if (symbol == ' ')
                continue;
            const char *terrain = is_terrain ? &symbol : z ? ":" : &rows[y][x - 1];
            add_object(arena, edits, KIND_PLACE, *terrain, (struct cell){x, y, z});
            if (!is_terrain)
                add_object(arena, edits, is_creature ? KIND_CREATURE : KIND_ITEM, symbol,
                           (struct cell){x, y, z});
        }
}

static struct problem add_all(struct app *app, struct arena *arena)
{
    for (const struct embedded_file *file = embedded_files; file->path; file++) {
        struct span name = span_of(file->path);
        if (span_skip(&name, "examples/behaviours/"))
            TRY(behaviours_edit(
                app->world, arena,
                &(struct behaviour){arena_copy(arena, name.data, strcspn(name.data, ".")),
                                    .source = file->content.data},
                NULL));
    }
    struct edits edits = {0};
    for (size_t i = 0; i < COUNT_OF(templates); i++)
        add_template(arena, &edits, &templates[i]);
    add_level(arena, &edits, village, 0);
    add_level(arena, &edits, crypt, -1);
    return armorial_edit_now(app->armorial, arena, &edits);
}

struct problem demo_village_add(struct app *app)
{
    struct arena arena = {0};
    const struct problem problem = add_all(app, &arena);
    arena_free(&arena);
    return problem;
}
