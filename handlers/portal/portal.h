/* The portal: the public website. This is the state that all its pages share.
 *
 * A network thread answers a request from the cache (cache.h) if it can. Otherwise a worker runs
 * the page's operation (page.h), which reads from the subjects and renders a template (assets.h).
 * The assets and the countries never change after portal_open(), and the cache has its own lock. */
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

/* Sets `portal` even if there is a problem, and the caller must close it. */
struct problem portal_open(const struct settings *settings, struct portal **portal);
/* Makes every change that a page could show invalidate the cached pages. Call it after the subjects
 * have subscribed, so that their memory is up to date by then. */
void portal_subscribe(struct portal *portal, struct store *store);
void portal_close(struct portal *portal);
