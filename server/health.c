#include "server/health.h"

#include "base/product.h"
#include "server/access/proxy_watch.h"
#include "server/store/disk_usage.h"

#define LOW_DISK_BYTES (INT64_C(1) << 30)

static void check_disk(const struct app *app, struct arena *arena, struct health *health)
{
    const struct problem failure = store_health(app->services.store);
    health->can_store = !failure.code;
    if (failure.code)
        *ARENA_PUSH(arena, health->warnings) = arena_text(arena, failure.detail);

    const struct disk_usage usage = disk_usage_measure(arena, app->services.store, app->database,
                                                       app_settings(app)->server.data);
    health->database_bytes = usage.database_bytes;
    if (usage.free_bytes < 0)
        return;
    health->free_bytes = usage.free_bytes;
    if (usage.free_bytes < LOW_DISK_BYTES)
        *ARENA_PUSH(arena, health->warnings) = "the disk has less than 1 GiB free";
}

/* Returns when the role's metadata expires, or NULL if there is none. */
static const int64_t *check_expiry(const struct repository *repository, enum tuf_role role,
                                   int64_t wall, struct arena *arena, struct health *health)
{
    const struct signed_file *file = repository_signed_file(repository, role, 0);
    if (!file)
        return NULL;
    const int64_t left = file->expires - wall;
    if (left < EXPIRY_WARNING)
        *ARENA_PUSH(arena, health->warnings) = arena_format(
            arena, "the releases' %s %s, which stops updates: run \"muster keys renew\"",
            tuf_roles[role].name,
            left < 0 ? "has expired"
                     : arena_format(arena, "expires in %d days", (int)(left / DAY)));
    return ARENA_CLONE(arena, &file->expires);
}

struct health health_check(struct app *app, struct db *reader, struct instant now,
                           struct arena *arena)
{
    struct health health = {
        .version = MUSTER_VERSION,
        .peers = peers_count(app->peers, &(struct slice){.country = 0}, now),
        .reporters = census_reporters(app->census),
        .links = rendezvous_stats(app->rendezvous),
        .listed_servers = server_list_count(app->server_list, now),
    };
    if (health.links.warning)
        *ARENA_PUSH(arena, health.warnings) = health.links.warning;
    struct report_row oldest;
    if (db_reports_first(reader, 0, &oldest))
        health.reports_since = ARENA_CLONE(arena, &oldest.at);
    check_disk(app, arena, &health);
    const char *proxy_warning = proxy_watch_warning(app->proxy_watch, now, arena);
    if (proxy_warning)
        *ARENA_PUSH(arena, health.warnings) = proxy_warning;

    const struct repository *repository = releases_hold(app->releases);
    health.root_expires = check_expiry(repository, TUF_ROOT, now.wall, arena, &health);
    health.targets_expires = check_expiry(repository, TUF_TARGETS, now.wall, arena, &health);
    snapshot_release(repository);
    return health;
}
