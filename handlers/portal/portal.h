/* What all pages share. */
#pragma once

#include "handlers/portal/assets.h"
#include "handlers/portal/cache.h"
#include "handlers/render/countries.h"
#include "server/settings/settings.h"

struct portal {
    struct assets assets;
    struct countries countries;
    struct cache *cache;
};

/* On a problem too, `portal` is set and must be closed. */
struct problem portal_open(const struct settings *settings, struct portal **portal);
void portal_close(struct portal *portal);
