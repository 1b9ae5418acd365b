#include "server/releases/uptake.h"

int64_t release_uptake(const struct headcounts *headcounts, const struct release *release)
{
    int64_t peers = 0;
    for (size_t i = 0; i < headcounts->count; i++)
        if (version_compare(&headcounts->items[i].version, &release->id.version.parsed) == 0)
            peers += headcounts->items[i].peers;
    return peers;
}
