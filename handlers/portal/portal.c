#include "handlers/portal/portal.h"

#include <stdlib.h>

struct problem portal_open(const struct settings *settings, struct portal **opened)
{
    struct portal *portal = *opened = memory_alloc(1, sizeof *portal);
    portal->cache = cache_open((size_t)settings->portal.cache_size);
    TRY(assets_load(&portal->assets, settings->portal.folder));
    portal->countries = countries_read(&portal->assets.arena,
                                       *assets_find(&portal->assets, "static/countries.tsv"));
    return NO_PROBLEM;
}

static void invalidate_pages(void *cache, const struct change *change)
{
    (void)change;
    cache_invalidate(cache);
}

void portal_subscribe(struct portal *portal, struct store *store)
{
    static const enum change_kind shown[] = {
        CHANGE_RULES,    CHANGE_RELEASES,   CHANGE_LEASES,  CHANGE_REPORT,   CHANGE_SAMPLE,
        CHANGE_HISTORY,  CHANGE_RETRACTION, CHANGE_SPECIES, CHANGE_MESSAGES, CHANGE_ARMORIAL,
        CHANGE_SETTINGS, CHANGE_PEER_COUNT, CHANGE_TOTALS,
    };
    for (size_t i = 0; i < COUNT_OF(shown); i++)
        store_subscribe(store, shown[i], invalidate_pages, portal->cache);
}

void portal_close(struct portal *portal)
{
    if (!portal)
        return;
    cache_close(portal->cache);
    assets_free(&portal->assets);
    free(portal);
}
