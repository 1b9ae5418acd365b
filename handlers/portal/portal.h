/* What all pages share. */
#pragma once

#include "handlers/portal/assets.h"
#include "handlers/portal/cache.h"
#include "handlers/render/countries.h"
#include "server/services.h"

struct portal {
    struct assets assets;
    struct countries countries;
    struct cache *cache;
};

/* On a problem too, `portal` is set and must be closed. */
struct problem portal_open(const struct settings *settings, struct portal **portal);
/* Makes every change that a page could show invalidate the cached pages. Call it after the subjects
 * have subscribed, so that their memory is up to date by then. */
void portal_subscribe(struct portal *portal, struct store *store);
void portal_close(struct portal *portal);
