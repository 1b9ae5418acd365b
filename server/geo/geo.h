/* Locates addresses, by geo.override and then by the MMDB files of geo.database. The files are
 * mapped at the start and never change, so any thread may call without a lock. */
#pragma once

#include "server/settings/settings.h"

struct geo;

struct problem geo_open(const struct settings *settings, struct geo **geo);
void geo_close(struct geo *geo);

/* Returns where the address is. The cell, the country or both may be unknown. */
struct place geo_locate(const struct geo *geo, const struct address *address);

/* Whether a file is DB-IP's, whose licence asks pages for a link. */
bool geo_uses_dbip(const struct geo *geo);
