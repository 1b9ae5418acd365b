#include "client/launcher/restore_trust.h"

#include "base/clock.h"
#include "base/os/file.h"
#include "client/launcher/versions.h"
#include "client/net/identity.h"
#include "client/net/trust.h"

#include <stdio.h>

enum {
    RETRIES = 3,
};

/* Brings the metadata in `folder` up to date from the install's server. */
static struct problem refresh(struct install *install, const char *folder)
{
    struct trust trust;
    struct http_client *client;
    TRY(trust_load(&install->arena, folder, &trust));
    TRY(http_client_open(&(struct http_client_options){install->server, NULL, RETRIES}, &client));
    install->server = arena_text(&install->arena, http_client_server(client));
    const struct problem problem = trust_refresh(&trust, client, clock_now(&system_clock).wall);
    http_client_close(client);
    return problem;
}

/* A server that cannot be reached says nothing against the install. */
static bool can_update(struct install *install)
{
    const char *trusted = install_path(install, ".launcher/trusted");
    if (trust_load(&install->arena, trusted, &(struct trust){0}).code)
        return false;
    const enum problem_code code = refresh(install, trusted).code;
    return !code || code == PROBLEM_UNAVAILABLE;
}

static struct problem replace_trust(struct install *install, const struct tuf_metadata *root)
{
    const char *trusted = install_path(install, ".launcher/trusted");
    const char *fresh = install_path(install, ".launcher/trusted.new");
    TRY(file_remove(fresh));
    TRY(file_make_folder(fresh, 0777));
    TRY(file_replace(install_path(install, ".launcher/trusted.new/root.json"), root->bytes, 0644));
    const struct problem problem = refresh(install, fresh);
    TRY(file_remove(problem.code ? fresh : trusted));
    return problem.code ? problem_of(problem.code, "%.600s. Nothing was changed", problem.detail)
                        : file_rename(fresh, trusted);
}

/* The old file may hold lines that the player added, so it is kept beside the new one. */
static struct problem replace_settings(struct install *install)
{
    const char *old = install_path(install, "launcher.conf.old");
    if (!memcmp(&install->id, &(struct uuid){0}, sizeof install->id))
        install->id = identity_random_uuid();
    if (!file_copy(install_path(install, "launcher.conf"), old).code)
        printf("The old settings are in %s.\n", old);
    return install_write_settings(install);
}

static struct problem restore_locked(struct install *install,
                                     const struct first_install_options *first,
                                     const struct tuf_metadata *root)
{
    struct launch_target current;
    struct manifest manifest;
    TRY(versions_current(install, &current));
    if (!versions_read_manifest(install, &current.version, &manifest).code)
        install->platform = manifest.id.platform;
    install->server = NULL;
    const bool has_settings = !install_read_settings(install).code;
    if (has_settings && can_update(install))
        return problem_of(PROBLEM_ALREADY_EXISTS,
                          "version %s is already installed in %s: use \"muster-launcher update\"",
                          current.version.text, install->folder);
    const struct install before = *install;
    install->server = first->server;
    TRY(label_read("--platform", first->platform, &install->platform));
    TRY(label_read("--track", first->track, &install->track));
    TRY(replace_trust(install, root));
    if (!has_settings || strcmp(before.server, install->server) != 0 ||
        !label_equal(&before.platform, &install->platform) ||
        !label_equal(&before.track, &install->track))
        TRY(replace_settings(install));
    printf("Repaired the install of %s.\n", current.version.text);
    return NO_PROBLEM;
}

struct problem restore_trust(struct install *install, const struct first_install_options *first,
                             const struct tuf_metadata *root)
{
    int lock;
    TRY(install_lock(install, INSTALL_LOCK_UPDATE, FILE_LOCK_EXCLUSIVE, &lock));
    const struct problem problem = restore_locked(install, first, root);
    file_close(lock);
    return problem;
}

struct problem restore_trust_advice(struct problem problem)
{
    if (!problem.code)
        return problem;
    return problem_of(PROBLEM_FORBIDDEN,
                      "%.500s. \"muster-launcher install\" with the game's --server and --root "
                      "repairs the install",
                      problem.detail);
}
