#include "server/releases/latest.h"

static bool is_stable_for_all(const struct release *release)
{
    const struct offer *offer = release_offer(release, &(struct label){"stable"});
    return offer && offer->percent == 100 && !release->withdrawn &&
           !release->id.version.parsed.prerelease[0];
}

bool releases_latest_stable(struct releases *releases, struct version *latest)
{
    const struct repository *repository = releases_hold(releases);
    bool found = false;
    for (size_t i = 0; !found && i < repository->releases.count; i++) {
        found = is_stable_for_all(&repository->releases.items[i]);
        if (found)
            *latest = repository->releases.items[i].id.version.parsed;
    }
    snapshot_release(repository);
    return found;
}
