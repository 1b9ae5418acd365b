/* Parses each kind of setting. */
#include "server/settings/values.h"

#include "base/log.h"
#include "base/text/units.h"
#include "base/types/version.h"
#include "server/settings/settings.h"

#include <ctype.h>
#include <string.h>

#define PARSER(function) \
    static bool function(const struct setting_kind *kind __attribute__((unused)), \
                         struct arena *arena __attribute__((unused)), struct span text, \
                         void *value)

/* Returns whether the text is one of the words that turn a limit off. */
static bool is_off(struct span text)
{
    return span_is(text, "off") || span_is(text, "none") || span_is(text, "any");
}

PARSER(parse_count)
{
    int64_t *number = value;
    *number = 0;
    return is_off(text) || (span_to_integer(text, number) && *number >= 0 && *number <= kind->max);
}

const struct setting_kind setting_count = {.expected =
                                               "a whole number such as 600, or 0 for no limit",
                                           .parse = parse_count,
                                           .max = INT64_MAX / 1000};
const struct setting_kind setting_threads = {
    .expected = "a whole number from 0 to 256", .parse = parse_count, .max = 256};
const struct setting_kind setting_version_parts = {
    .expected = "a whole number from 0 to 4", .parse = parse_count, .max = VERSION_PARTS};
const struct setting_kind setting_species_count = {
    .expected = "a whole number from 0 to 1000", .parse = parse_count, .max = MAX_REPORTED_SPECIES};
const struct setting_kind setting_sight = {
    .expected = "a whole number from 0 to 32", .parse = parse_count, .max = 32};
const struct setting_kind setting_port = {
    .expected = "a port from 1 to 65535, or any", .parse = parse_count, .max = UINT16_MAX};

PARSER(parse_size)
{
    return units_parse_size(is_off(text) ? span_of("0") : text, value);
}

const struct setting_kind setting_size = {
    .expected = "a size such as 64K, 1M or 4G, or 0 for no limit", .parse = parse_size};

PARSER(parse_duration)
{
    int64_t *duration = value;
    return units_parse_duration(is_off(text) ? span_of("0") : text, duration) &&
           *duration >= kind->min && (!kind->min || *duration % kind->min == 0);
}

const struct setting_kind setting_duration = {
    .expected = "a duration such as 90s, 15m, 48h or 14d, or 0 for no limit",
    .parse = parse_duration};
const struct setting_kind setting_period = {
    .expected = "a duration of whole seconds such as 90s, 15m or 48h, and at least 1s",
    .parse = parse_duration,
    .min = SECOND};

PARSER(parse_choice)
{
    for (int64_t i = 0; kind->choices[i]; i++)
        if (span_is(text, kind->choices[i])) {
            *(int64_t *)value = i;
            return true;
        }
    return false;
}

const struct setting_kind setting_log_level = {
    .expected = "error, warning, info or debug", .parse = parse_choice, .choices = log_level_names};
const struct setting_kind setting_log_format = {
    .expected = "text or json", .parse = parse_choice, .choices = log_format_names};

PARSER(parse_boolean)
{
    return span_to_boolean(text, value);
}

const struct setting_kind setting_boolean = {.expected = "yes or no", .parse = parse_boolean};

PARSER(parse_text)
{
    *(const char **)value = text.length ? text.data : NULL;
    return (int64_t)text.length >= kind->min;
}

const struct setting_kind setting_text = {.expected = "text", .parse = parse_text};
const struct setting_kind setting_folder = {.expected = "a path", .parse = parse_text, .min = 1};

PARSER(parse_name)
{
    return name_parse(arena, text, value) == NULL;
}

const struct setting_kind setting_name = {.expected = "a name of 1 to 100 characters",
                                          .parse = parse_name};

PARSER(parse_optional_name)
{
    *(struct name *)value = (struct name){0};
    return !text.length || parse_name(kind, arena, text, value);
}
const struct setting_kind setting_optional_name = {.expected = "a name of up to 100 characters",
                                                   .parse = parse_optional_name};

PARSER(parse_cell)
{
    struct span piece;
    for (size_t axis = 0; axis < COUNT_OF(cell_axis_names); axis++) {
        int64_t number;
        if (!span_split(&text, ',', &piece) || !span_to_integer(span_trim(piece), &number) ||
            !cell_is_coordinate(number))
            return false;
        *cell_axis(value, axis) = (int32_t)number;
    }
    return !text.data;
}
const struct setting_kind setting_cell = {.expected = "X,Y,Z in whole numbers, such as 12,8,0",
                                          .parse = parse_cell};

/* Returns whether the text can go into a header or an HTML attribute without escaping. */
static bool is_plain_url(struct span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (!isalnum((unsigned char)text.data[i]) && !strchr("-._~:/[]%@+", text.data[i]))
            return false;
    return true;
}

static struct span trim_trailing_slashes(struct span text)
{
    while (text.length && text.data[text.length - 1] == '/')
        text.length--;
    return text;
}

PARSER(parse_url_path)
{
    text = trim_trailing_slashes(text);
    span_skip(&text, "/");
    *(const char **)value = text.length ? arena_format(arena, "/%.*s", SPAN_ARGUMENTS(text)) : "";
    return is_plain_url(text);
}

const struct setting_kind setting_url_path = {.expected = "a path such as /Terrarium",
                                              .parse = parse_url_path};

PARSER(parse_url)
{
    struct public_url *url = value;
    *url = (struct public_url){.path = ""};
    if (!text.length)
        return true;
    text = trim_trailing_slashes(text);
    url->whole = arena_copy(arena, text.data, text.length);
    struct span rest = span_of(url->whole);
    if (!is_plain_url(rest) || (!span_skip(&rest, "http://") && !span_skip(&rest, "https://")))
        return false;
    url->path = strchrnul(rest.data, '/');
    return url->path > rest.data && !strstr(url->path, "//");
}

const struct setting_kind setting_url = {
    .expected = "an address such as https://example.org/muster", .parse = parse_url};

PARSER(parse_listen)
{
    struct span host;
    int32_t port;
    if (!address_split_port(text, &host, &port) || port < 0)
        return false;
    *(struct listen_address *)value = (struct listen_address){
        host.length ? arena_copy(arena, host.data, host.length) : "::", (uint16_t)port};
    return true;
}

const struct setting_kind setting_listen = {
    .expected = "HOST:PORT, such as 127.0.0.1:8080 or [::]:8080", .parse = parse_listen};

PARSER(parse_links_listen)
{
    struct links_listen *listen = value;
    bool is_on = true;
    const bool is_switch = span_to_boolean(text, &is_on);
    *listen = (struct links_listen){.is_off = (is_switch && !is_on) || span_is(text, "none")};
    return !text.length || is_switch || listen->is_off ||
           parse_listen(kind, arena, text, &listen->address);
}

const struct setting_kind setting_links_listen = {
    .expected = "HOST:PORT, such as [::]:8080, or off", .parse = parse_links_listen};

/* It has no address to fall back on, so "yes" would leave it off. */
PARSER(parse_world_listen)
{
    const struct links_listen *listen = value;
    return parse_links_listen(kind, arena, text, value) &&
           (!text.length || listen->is_off || listen->address.host);
}

const struct setting_kind setting_world_listen = {
    .expected = "HOST:PORT, such as [::]:4000, or off", .parse = parse_world_listen};

PARSER(parse_public_address)
{
    struct listen_address *address = value;
    *address = (struct listen_address){0};
    struct span host;
    int32_t port;
    struct address literal;
    if (!text.length)
        return true;
    if (!address_split_port(text, &host, &port) || !port || !host.length || span_is(text, "off"))
        return false;
    *address =
        (struct listen_address){arena_copy(arena, host.data, host.length), (uint16_t)MAX(port, 0)};
    return address_parse(host, &literal) ? address_is_unicast(&literal)
                                         : is_plain_url(host) && !strpbrk(address->host, ":/[]@%");
}

const struct setting_kind setting_public_address = {
    .expected = "HOST:PORT, such as game.example:8080", .parse = parse_public_address};

PARSER(parse_counter)
{
    char *name = arena_copy(arena, text.data, text.length);
    for (char *letter = name; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    *(const char **)value = name;
    return text.length <= 40 &&
           strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_-.") == text.length;
}

PARSER(parse_range)
{
    return address_parse_range(text, value);
}

PARSER(parse_override)
{
    struct geo_override *override = value;
    struct span range;
    struct span latitude;
    struct span longitude;
    struct position position;
    if (!span_split(&text, '=', &range) || !span_split(&text, '/', &latitude) ||
        !span_split(&text, '/', &longitude) ||
        !address_parse_range(span_trim(range), &override->range) ||
        !span_to_number(span_trim(latitude), &position.lat) ||
        !span_to_number(span_trim(longitude), &position.lon))
        return false;
    override->place = (struct place){place_cell(&position), place_country(span_trim(text))};
    return override->place.cell != PLACE_NOWHERE && override->place.country;
}

PARSER(parse_list)
{
    ARRAY_OF(char) list = {0};
    if (span_is(text, "none"))
        text.length = 0;
    for (struct span item; span_split(&text, ',', &item);) {
        item = span_trim(item);
        if (!item.length)
            continue;
        item.data = arena_copy(arena, item.data, item.length);
        list.items = arena_grow(arena, list.items, list.count, kind->item_size);
        if (!kind->item->parse(kind->item, arena, item,
                               list.items + list.count++ * kind->item_size))
            return false;
    }
    memcpy(value, &list, sizeof list);
    return true;
}

PARSER(parse_counters)
{
    ARRAY_OF(const char *) names;
    if (!parse_list(kind, arena, text, &names) || names.count > MAX_COUNTERS)
        return false;
    for (size_t i = 0; i < names.count; i++)
        for (size_t j = 0; j < i; j++)
            if (strcmp(names.items[i], names.items[j]) == 0)
                return false;
    memcpy(value, &names, sizeof names);
    return true;
}

const struct setting_kind setting_paths = {.expected = "paths, by commas",
                                           .parse = parse_list,
                                           .item = &setting_folder,
                                           .item_size = sizeof(const char *)};
const struct setting_kind setting_properties = {.expected = "names of properties, by commas",
                                                .parse = parse_list,
                                                .item = &setting_text,
                                                .item_size = sizeof(const char *)};
const struct setting_kind setting_counters = {
    .expected = "up to 32 different names of letters, digits, _, - and dots, by commas",
    .parse = parse_counters,
    .item = &(const struct setting_kind){.parse = parse_counter},
    .item_size = sizeof(const char *)};
const struct setting_kind setting_ranges = {
    .expected = "addresses or ranges such as 10.0.0.0/8, by commas",
    .parse = parse_list,
    .item = &(const struct setting_kind){.parse = parse_range},
    .item_size = sizeof(struct address_range)};
const struct setting_kind setting_overrides = {
    .expected = "entries such as 10.0.0.0/8=51.5/-0.1/GB, by commas",
    .parse = parse_list,
    .item = &(const struct setting_kind){.parse = parse_override},
    .item_size = sizeof(struct geo_override)};
