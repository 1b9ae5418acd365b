/* A packed listing is its name, its players and its most players, and then the name and the value
 * of each property. */
#include "server/peers/server_listing.h"

#include "formats/pack/value.h"

static size_t json_length(struct value value)
{
    char digits[VALUE_NUMBER_SIZE];
    return strlen(value_format(value, digits)) + (value.kind == VALUE_TEXT ? 2 : 0);
}

static size_t count_length(int64_t count)
{
    return json_length((struct value){VALUE_INTEGER, .integer = count});
}

static size_t size_of(const struct server_listing *listing)
{
    size_t size = strlen("{'name':'','players':,'max_players':,'properties':{}}") +
                  strlen(listing->name.shown) + count_length(listing->players) +
                  count_length(listing->max_players);
    for (size_t i = 0; i < listing->properties.count; i++) {
        const struct listing_property *property = &listing->properties.items[i];
        if (property->value.kind)
            size +=
                strlen(i ? ",'':" : "'':") + strlen(property->name) + json_length(property->value);
    }
    return size;
}

static struct problem check_property(struct arena *arena, const struct listing_property *property,
                                     struct new_names *names)
{
    const char *field = arena_format(arena, "listing.properties.%.100s", property->name);
    struct name name;
    const char *error = name_parse_new(arena, span_of(property->name), &name);
    if (error)
        return problem_in("listing.properties", PROBLEM_INVALID_FIELD,
                          "the property name \"%.60s\" %s", property->name, error);
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i].name.shown && strcmp(names->items[i].name.key, name.key) == 0)
            return problem_in(field, PROBLEM_INVALID_FIELD,
                              "the property \"%s\" is given twice: its name ignores case",
                              property->name);
    *ARENA_PUSH(arena, *names) = (struct new_name){field, name};
    if (property->value.kind == VALUE_TEXT)
        *ARENA_PUSH(arena, *names) =
            (struct new_name){field, {.key = name_fold(arena, property->value.text)}};
    return NO_PROBLEM;
}

struct problem server_listing_check(struct arena *arena, const struct server_listing *listing,
                                    struct new_names *names)
{
    const size_t size = size_of(listing);
    if (size > MAX_LISTING_BYTES)
        return problem_in("listing", PROBLEM_INVALID_FIELD,
                          "listing has %zu bytes as JSON, and may have %d", size,
                          MAX_LISTING_BYTES);
    for (size_t i = 0; i < listing->properties.count; i++)
        if (listing->properties.items[i].value.kind)
            TRY(check_property(arena, &listing->properties.items[i], names));
    *ARENA_PUSH(arena, *names) = (struct new_name){"listing.name", listing->name};
    return NO_PROBLEM;
}

struct span server_listing_pack(struct arena *arena, const struct server_listing *listing)
{
    struct buffer out = {0};
    pack_text(&out, listing->name.shown);
    pack_number(&out, (uint64_t)listing->players);
    pack_number(&out, (uint64_t)listing->max_players);
    for (size_t i = 0; i < listing->properties.count; i++)
        if (listing->properties.items[i].value.kind) {
            pack_text(&out, listing->properties.items[i].name);
            pack_value(&out, listing->properties.items[i].value);
        }
    const struct span packed = {arena_copy(arena, out.data, out.length), out.length};
    buffer_free(&out);
    return packed;
}

bool server_listing_unpack(struct arena *arena, struct span packed, struct server_listing *listing)
{
    struct unpacker from = {span_bytes(packed), packed.length};
    *listing = (struct server_listing){0};
    if (name_parse(arena, span_of(unpack_text(&from)), &listing->name))
        return false;
    const uint64_t players = unpack_number(&from);
    const uint64_t max_players = unpack_number(&from);
    listing->players = (int64_t)MIN(players, MAX_LISTED_PLAYERS);
    listing->max_players = (int64_t)MIN(max_players, MAX_LISTED_PLAYERS);
    while (from.left) {
        struct listing_property *property = ARENA_PUSH(arena, listing->properties);
        property->name = unpack_text(&from);
        property->value = unpack_value(&from);
    }
    return !from.damaged;
}

const struct server_listing *server_listing_copy(struct arena *arena,
                                                 const struct server_listing *listing)
{
    struct server_listing *copy = arena_alloc(arena, 1, sizeof *copy);
    server_listing_unpack(arena, server_listing_pack(arena, listing), copy);
    return copy;
}
