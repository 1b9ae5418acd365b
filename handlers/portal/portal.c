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

void portal_close(struct portal *portal)
{
    if (!portal)
        return;
    cache_close(portal->cache);
    assets_free(&portal->assets);
    free(portal);
}
