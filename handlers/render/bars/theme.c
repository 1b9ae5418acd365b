#include "handlers/render/bars/theme.h"

#include "formats/properties/properties.h"
#include "handlers/wire/decode.h"
#include "handlers/wire/parse.h"
#include "handlers/wire/scalars.h"

enum {
    MAX_LINES = 3,
    MAX_GAUGES = 3,
};

static bool parse_colour(struct span text, uint32_t *colour)
{
    if (!span_skip(&text, "#") || (text.length != 3 && text.length != 6 && text.length != 8))
        return false;
    *colour = 0;
    for (size_t i = 0; i < 8; i++) {
        const size_t at = text.length == 3 ? i / 2 : i;
        const int digit = at < text.length ? text_hex_digit(text.data[at]) : 15;
        if (digit < 0)
            return false;
        *colour = *colour << 4 | (uint32_t)digit;
    }
    return true;
}

static SCALAR_READER(read_colour)
{
    struct span word;
    return scalar_word(node, &word) && parse_colour(word, value);
}

static SCALAR_READER(read_fill)
{
    struct fill *fill = value;
    const bool is_pair = node->kind == NODE_LIST && node->count == 2;
    return read_colour(decoder, type, is_pair ? node->first : node, &fill->from) &&
           read_colour(decoder, type, is_pair ? node->last : node, &fill->to);
}

static SCALAR_READER(read_path)
{
    struct span rest;
    if (!scalar_word(node, &rest) || !rest.length || rest.data[0] != 'M')
        return false;
    for (struct path_step step; path_next(&rest, &step);)
        continue;
    return !rest.length && scalar_read_text(decoder, type, node, value);
}

static SCALAR_READER(read_property)
{
    struct span word;
    return scalar_word(node, &word) &&
           (!word.length || !property_name_parse(decoder->arena, word, value));
}

static bool read_piece(struct arena *arena, struct span piece, struct pattern *pattern)
{
    for (struct span before; span_split(&piece, '{', &before);) {
        struct pattern_part *part = ARENA_PUSH(arena, *pattern);
        part->before = arena_copy(arena, before.data, before.length);
        struct span name;
        if (span_split(&piece, '}', &name) &&
            (!piece.data || property_name_parse(arena, name, &part->property)))
            return false;
    }
    return true;
}

static SCALAR_READER(read_pattern)
{
    struct span rest;
    if (!scalar_text(node, &rest))
        return false;
    for (struct span piece; span_split(&rest, '|', &piece);)
        if (!read_piece(decoder->arena, span_trim(piece), value))
            return false;
    return true;
}

#define READ_BY(reader, c_type, what) .size = sizeof(c_type), .read = (reader), .expected = (what)

static const struct type type_colour = {
    READ_BY(read_colour, uint32_t, "a colour: #rgb, #rrggbb or #rrggbbaa")};
static const struct type type_fill = {
    READ_BY(read_fill, struct fill, "a colour such as #1c2b4a, or a list of two")};
static const struct type type_path = {READ_BY(
    read_path, const char *, "SVG path data of M, L, C and Z, with a letter for each step")};
static const struct type type_property = {
    READ_BY(read_property, const char *, "a property's name")};
static const struct type type_pattern = {
    READ_BY(read_pattern, struct pattern, "a text with properties in braces: Level {level}")};
static const struct type type_lines = {LIST_OF(&type_pattern), .max = MAX_LINES};

static const struct field ornament_fields[] = {
    FIELD(struct ornament, path, &type_path, REQUIRED),
    FIELD(struct ornament, fill, &type_fill, OPTIONAL),
    FIELD(struct ornament, stroke, &type_colour, OPTIONAL),
    FIELD(struct ornament, large_only, &type_boolean, OPTIONAL),
    FIELDS_END,
};

static const struct field gauge_fields[] = {
    FIELD(struct gauge_rule, label, &type_text, REQUIRED),
    FIELD(struct gauge_rule, value, &type_property, REQUIRED),
    FIELD(struct gauge_rule, max, &type_property, OPTIONAL),
    FIELDS_END,
};

#define KEY(member, type) FIELD(struct theme, member, type, REQUIRED)

static const struct field theme_fields[] = {
    KEY(background, &type_fill),
    KEY(border, &type_colour),
    KEY(radius, TYPE(NUMBER_FROM(0, 30))),
    KEY(ornaments, TYPE(LIST_OF(TYPE(OBJECT_OF(struct ornament, "ornament", ornament_fields))))),
    KEY(name_colour, &type_colour),
    KEY(text_colour, &type_colour),
    KEY(muted_colour, &type_colour),
    KEY(online_colour, &type_colour),
    KEY(accent, &type_fill),
    KEY(on_accent, &type_colour),
    KEY(track, &type_colour),
    KEY(gauge_fills, TYPE(LIST_OF(&type_fill))),
    KEY(name_font, &type_text),
    KEY(text_font, &type_text),
    KEY(arms, &type_boolean),
    FIELD_AS("small_badge", struct theme, badges[BAR_SMALL], &type_pattern, REQUIRED),
    FIELD_AS("large_badge", struct theme, badges[BAR_LARGE], &type_pattern, REQUIRED),
    FIELD_AS("small_lines", struct theme, lines[BAR_SMALL], &type_lines, REQUIRED),
    FIELD_AS("large_lines", struct theme, lines[BAR_LARGE], &type_lines, REQUIRED),
    KEY(gauges, TYPE(LIST_OF(TYPE(OBJECT_OF(struct gauge_rule, "gauge", gauge_fields))),
                     .max = MAX_GAUGES)),
    FIELD(struct theme, status, &type_property, OPTIONAL),
    KEY(online_text, &type_text),
    KEY(offline_text, &type_text),
    KEY(missing_title, &type_text),
    KEY(missing_text, &type_text),
    FIELDS_END,
};

static const struct type theme_type = {OBJECT_OF(struct theme, "theme", theme_fields)};

static struct problem read_keys(struct arena *arena, struct span json, struct node **keys)
{
    TRY(parse_json(arena, json, keys));
    if ((*keys)->kind != NODE_OBJECT)
        return problem_of(PROBLEM_MALFORMED, "a theme must be a JSON object");
    NODE_EACH (key, *keys) {
        struct nearest nearest = {.wanted = key->name};
        bool known = false;
        for (const struct field *field = theme_fields; field->name && !known; field++) {
            nearest_offer(&nearest, field->name);
            known = strcmp(field->name, key->name) == 0;
        }
        if (!known)
            return problem_of(PROBLEM_MALFORMED, "there is no key \"%.60s\"; the nearest is \"%s\"",
                              key->name, nearest.best);
    }
    return NO_PROBLEM;
}

struct problem theme_read(struct arena *arena, struct span json, struct span defaults,
                          struct theme *theme)
{
    struct node *own;
    struct node *fallback;
    TRY(read_keys(arena, json, &own));
    TRY(read_keys(arena, defaults, &fallback));
    /* The defaults follow the theme's own keys, and the decoder uses the first key of each name. */
    *(own->last ? &own->last->next : &own->first) = fallback->first;
    return decode(arena, &theme_type, &(struct sources){.body = own}, theme);
}
