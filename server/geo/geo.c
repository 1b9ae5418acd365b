#include "server/geo/geo.h"

#include "base/os/socket_address.h"

#include <errno.h>
#include <maxminddb.h>
#include <stdlib.h>
#include <string.h>

struct geo {
    const struct settings *settings;
    ARRAY_OF(MMDB_s) files;
};

struct field_paths {
    const char *latitude[3];
    const char *longitude[3];
    const char *country[3];
};

static const struct field_paths layouts[] = {
    /* DB-IP's data as packaged for npm */
    {{"latitude"}, {"longitude"}, {"country_code"}},
    /* MaxMind's files, and those from DB-IP itself */
    {{"location", "latitude"}, {"location", "longitude"}, {"country", "iso_code"}},
};

struct problem geo_open(const struct settings *settings, struct geo **opened)
{
    struct geo *geo = memory_alloc(1, sizeof *geo);
    geo->settings = settings;
    geo->files.items = memory_alloc(settings->geo.databases.count, sizeof *geo->files.items);
    for (; geo->files.count < settings->geo.databases.count; geo->files.count++) {
        const char *path = settings->geo.databases.items[geo->files.count];
        const int status = MMDB_open(path, MMDB_MODE_MMAP, &geo->files.items[geo->files.count]);
        if (status != MMDB_SUCCESS) {
            const char *reason =
                status == MMDB_FILE_OPEN_ERROR ? strerror(errno) : "it is not an MMDB file";
            geo_close(geo);
            return problem_of(PROBLEM_INVALID_FIELD, "geo.database: cannot read %s: %s", path,
                              reason);
        }
    }
    *opened = geo;
    return NO_PROBLEM;
}

void geo_close(struct geo *geo)
{
    if (!geo)
        return;
    for (size_t i = 0; i < geo->files.count; i++)
        MMDB_close(&geo->files.items[i]);
    free(geo->files.items);
    free(geo);
}

static bool read_value(MMDB_entry_s *entry, const char *const *path, MMDB_entry_data_s *value)
{
    return MMDB_aget_value(entry, value, path) == MMDB_SUCCESS && value->has_data;
}

static bool read_degrees(MMDB_entry_s *entry, const char *const *path, double *degrees)
{
    MMDB_entry_data_s value;
    if (!read_value(entry, path, &value))
        return false;
    *degrees = value.type == MMDB_DATA_TYPE_FLOAT ? value.float_value : value.double_value;
    return value.type == MMDB_DATA_TYPE_FLOAT || value.type == MMDB_DATA_TYPE_DOUBLE;
}

/* Fills what `place` still lacks. */
static void read_place(MMDB_entry_s *entry, const struct field_paths *layout, struct place *place)
{
    struct position position;
    if (place->cell == PLACE_NOWHERE && read_degrees(entry, layout->latitude, &position.lat) &&
        read_degrees(entry, layout->longitude, &position.lon))
        place->cell = place_cell(&position);
    MMDB_entry_data_s code;
    if (!place->country && read_value(entry, layout->country, &code) &&
        code.type == MMDB_DATA_TYPE_UTF8_STRING)
        place->country = place_country((struct span){code.utf8_string, code.data_size});
}

static MMDB_lookup_result_s look_up(const MMDB_s *file, const struct address *address)
{
    const struct socket_address socket = address_to_socket(address, 0);
    int status;
    return MMDB_lookup_sockaddr(file, &socket.any, &status);
}

struct place geo_locate(const struct geo *geo, const struct address *address)
{
    const struct geo_override *narrowest = NULL;
    for (size_t i = 0; i < geo->settings->geo.overrides.count; i++) {
        const struct geo_override *override = &geo->settings->geo.overrides.items[i];
        if ((!narrowest || override->range.bits > narrowest->range.bits) &&
            address_in_range(address, &override->range))
            narrowest = override;
    }
    if (narrowest)
        return narrowest->place;

    struct place place = {0};
    for (size_t i = 0; i < geo->files.count && (!place.cell || !place.country); i++) {
        MMDB_lookup_result_s result = look_up(&geo->files.items[i], address);
        for (size_t j = 0; result.found_entry && j < COUNT_OF(layouts); j++)
            read_place(&result.entry, &layouts[j], &place);
    }
    return place;
}

bool geo_uses_dbip(const struct geo *geo)
{
    for (size_t i = 0; i < geo->files.count; i++)
        if (strcasestr(geo->files.items[i].filename, "dbip") ||
            strcasestr(geo->files.items[i].metadata.database_type, "dbip"))
            return true;
    return false;
}
