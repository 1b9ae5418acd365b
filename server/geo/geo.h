/* Places addresses, by geo.override and then by the MMDB files of geo.database. Any thread. */
#pragma once

#include "server/settings/settings.h"

struct geo;

struct problem geo_open(const struct settings *settings, struct geo **geo);
void geo_close(struct geo *geo);

/* The cell, the country or both may be unknown. */
struct place geo_locate(const struct geo *geo, const struct address *address);

/* Whether a file is DB-IP's, whose licence asks pages for a link. */
bool geo_uses_dbip(const struct geo *geo);
