#include "client/launcher/update.h"

#include "base/os/file.h"
#include "base/terminal/options.h"
#include "client/launcher/assemble.h"
#include "client/launcher/mend.h"
#include "client/launcher/player_files.h"
#include "client/net/identity.h"
#include "client/net/trust.h"
#include "client/net/version_check.h"

#include <stdio.h>

enum {
    RETRIES = 3,
    MIN_FREE_BYTES = 16 * 1024 * 1024,
};

struct launcher_update {
    struct install *install;
    bool background;
    struct http_client *client;
    struct trust trust;
    struct launch_target current;
};

static struct problem make_folders(struct install *install)
{
    static const char *const names[] = {"versions", ".launcher/trusted", ".launcher/manifests",
                                        ".launcher/marks"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        TRY(file_make_folder(install_path(install, "%s", names[i]), 0777));
    return NO_PROBLEM;
}

static struct problem prepare(struct launcher_update *update)
{
    struct install *install = update->install;
    TRY(install_read_settings(install));
    TRY(make_folders(install));
    TRY(http_client_open(&(struct http_client_options){install->server, NULL, RETRIES},
                         &update->client));
    return mend_advice(
        trust_load(&install->arena, install_path(install, ".launcher/trusted"), &update->trust));
}

static struct problem with_update_lock(struct problem (*work)(struct launcher_update *update),
                                       struct launcher_update *update)
{
    int lock;
    TRY(install_lock(update->install, INSTALL_LOCK_UPDATE,
                     FILE_LOCK_EXCLUSIVE | (update->background ? FILE_LOCK_NO_WAIT : 0), &lock));
    struct problem problem = prepare(update);
    if (!problem.code)
        problem = work(update);
    http_client_close(update->client);
    file_close(lock);
    return problem;
}

static struct problem refresh_metadata(struct launcher_update *update)
{
    return trust_refresh(&update->trust, update->client, clock_now(&system_clock).wall);
}

static struct problem find_signed_release(struct launcher_update *update,
                                          const struct spelled_version *version,
                                          const struct tuf_target **target)
{
    const struct release_id id = {*version, update->install->platform};
    *target = tuf_find_target(&update->trust.roles[TUF_TARGETS], &id);
    return *target ? NO_PROBLEM
                   : problem_of(PROBLEM_FORBIDDEN,
                                "version %s is not a signed release for the platform %s",
                                RELEASE_ID_ARGUMENTS(id));
}

/* A release is built in a folder named after its manifest's hash, so an interrupted update can
 * resume. What is left of any other release is deleted. */
static struct problem choose_staging(struct install *install, const struct tuf_target *target,
                                     const char **staging)
{
    *staging = install_path(install, ".launcher/staging/%s",
                            digest_text(&install->arena, &target->manifest.digest));
    return file_exists(*staging) ? NO_PROBLEM
                                 : file_remove(install_path(install, ".launcher/staging"));
}

static struct problem install_release(struct launcher_update *update,
                                      const struct tuf_target *target)
{
    struct install *install = update->install;
    struct span bytes;
    struct manifest manifest;
    const char *staging;
    struct assembly_result result;
    TRY(trust_fetch_manifest(update->client, &install->arena, target, &bytes));
    TRY(manifest_parse(&install->arena, bytes, &manifest));
    TRY(manifest_check_id(&manifest, &target->id));
    TRY(choose_staging(install, target, &staging));
    TRY(assemble_folder(install, update->client, &manifest, staging, !update->background, &result));
    TRY(versions_add(install, staging, &manifest, bytes));
    char downloaded[SIZE_TEXT_SIZE];
    char size[SIZE_TEXT_SIZE];
    if (update->background)
        fprintf(stderr, "muster-launcher: version %s is ready for the next start\n",
                manifest.id.version.text);
    else
        printf("Installed %s. Downloaded %s of %s.\n", manifest.id.version.text,
               size_format(result.downloaded, downloaded),
               size_format(manifest_size(&manifest), size));
    return NO_PROBLEM;
}

static struct problem install_offered(struct launcher_update *update,
                                      const struct spelled_version *offered)
{
    struct install *install = update->install;
    const struct spelled_version *current = &update->current.version;
    const struct tuf_target *target;
    TRY(find_signed_release(update, offered, &target));
    if (!tuf_on_track(target, &install->track))
        return problem_of(PROBLEM_FORBIDDEN, "version %s is not signed for the track %s",
                          offered->text, install->track.text);
    if (current->text[0] && spelled_version_compare(offered, current) <= 0)
        return problem_of(PROBLEM_FORBIDDEN, "the server offers %s, which is older or the same",
                          offered->text);
    if (versions_read_mark(install, &target->id.version) != MARK_ROLLED_BACK) {
        TRY(install_release(update, target));
        options_report(versions_prune(install));
    } else if (!current->text[0]) {
        return problem_of(PROBLEM_NOT_FOUND,
                          "%s was rolled back here, and is skipped. \"muster-launcher verify\" "
                          "restores the version before it",
                          offered->text);
    } else if (!update->background) {
        printf("%s is up to date: %s was rolled back here, and is skipped. \"update --retry\" "
               "tries it again.\n",
               current->text, offered->text);
    }
    return NO_PROBLEM;
}

static struct problem check_and_install(struct launcher_update *update)
{
    struct install *install = update->install;
    struct version_check check = {{.platform = install->platform}, install->track, &install->id};
    const bool installed = !versions_current(install, &update->current).code;
    spelled_version_parse(span_of(installed ? update->current.version.text : NO_VERSION),
                          &check.installed.version);
    if (installed && !file_exists(install_path(install, "launch.conf")))
        TRY(install_write_launch(install, &update->current));
    if (installed)
        options_report(versions_prune(install)); /* a failure does not stop the update */
    /* The check comes before the metadata is fetched. Otherwise a release published between the two
     * would be offered without being in the metadata. */
    struct version_check_answer answer;
    TRY(version_check_send(update->client, &check, &install->arena, &answer));
    TRY(refresh_metadata(update));
    if (answer.update)
        return install_offered(update, &answer.version);
    if (!installed)
        return problem_of(PROBLEM_NOT_FOUND,
                          "%s offers no release for the platform %s on the track %s",
                          install->server, install->platform.text, install->track.text);
    if (!update->background)
        printf("%s is up to date.\n", update->current.version.text);
    return NO_PROBLEM;
}

static struct problem update_and_clean_up(struct launcher_update *update)
{
    struct install *install = update->install;
    const struct problem problem = check_and_install(update);
    /* A partial update is kept so that it can resume, unless the disk is full: the player needs the
     * space for saved games. */
    const bool full =
        problem.code == PROBLEM_UNAVAILABLE && file_free_space(install->folder) < MIN_FREE_BYTES;
    if (!problem.code || full) {
        file_remove(install_path(install, ".launcher/staging"));
        file_remove(install_path(install, ".launcher/downloads"));
    }
    if (!problem.code)
        return problem;
    const char *current = update->current.version.text;
    return problem_of(problem.code == PROBLEM_UNAVAILABLE ? problem.code : PROBLEM_FORBIDDEN,
                      "%s%.480s. %s%s", full ? "the disk is full: " : "", problem.detail,
                      current[0] ? "Keeping version " : "Nothing was installed", current);
}

struct problem update_now(struct install *install, bool background)
{
    return with_update_lock(update_and_clean_up, &(struct launcher_update){install, background});
}

void update_prune(struct install *install)
{
    int lock;
    if (versions_list(install).count <= 2 ||
        install_lock(install, INSTALL_LOCK_UPDATE, FILE_LOCK_EXCLUSIVE | FILE_LOCK_NO_WAIT, &lock)
            .code)
        return;
    options_report(versions_prune(install));
    file_close(lock);
}

static struct problem read_first_install_options(struct install *install,
                                                 const struct first_install_options *first,
                                                 struct tuf_metadata *root)
{
    struct http_client *client;
    TRY(http_client_open(&(struct http_client_options){first->server}, &client));
    install->server = arena_text(&install->arena, http_client_server(client));
    http_client_close(client);
    TRY(label_read("--platform", first->platform, &install->platform));
    TRY(label_read("--track", first->track, &install->track));
    TRY(trust_read_file(&install->arena, first->root, TUF_ROOT, root));
    return tuf_check_signatures(root, root);
}

struct problem update_first_install(struct install *install, const char *folder,
                                    const struct first_install_options *first)
{
    struct tuf_metadata root;
    /* Check the options first, so that a mistake leaves no folder behind. */
    TRY(read_first_install_options(install, first, &root));
    TRY(file_make_folder(folder, 0777));
    TRY(install_open(folder, install));
    struct launch_target current;
    if (!versions_current(install, &current).code) {
        TRY(mend_install(install, first, &root));
        return update_now(install, false);
    }
    /* Read them again, because install_open() has set the defaults. */
    TRY(read_first_install_options(install, first, &root));
    install->id = identity_random_uuid();
    TRY(file_remove(install_path(install, ".launcher/trusted")));
    TRY(make_folders(install));
    TRY(file_replace(install_path(install, ".launcher/trusted/root.json"), root.bytes, 0644));
    TRY(install_write_settings(install));
    return update_now(install, false);
}

/* Reads the current version's saved manifest if it matches the saved metadata, and otherwise
 * fetches it again. */
static struct problem load_verified_manifest(struct launcher_update *update, struct span *bytes)
{
    struct install *install = update->install;
    const char *path = versions_manifest_path(install, &update->current.version);
    const struct tuf_target *target;
    if (!find_signed_release(update, &update->current.version, &target).code &&
        !file_read(&install->arena, path, MANIFEST_MAX_BYTES, bytes).code) {
        const struct content content = content_of_bytes(*bytes);
        if (content_equal(&content, &target->manifest))
            return NO_PROBLEM;
    }
    TRY(refresh_metadata(update));
    TRY(find_signed_release(update, &update->current.version, &target));
    TRY(trust_fetch_manifest(update->client, &install->arena, target, bytes));
    return file_replace(path, *bytes, 0644);
}

static struct problem repair(struct launcher_update *update)
{
    struct install *install = update->install;
    struct span bytes;
    struct manifest manifest;
    struct assembly_result result;
    if (install_read_launch(install, &update->current).code)
        TRY(versions_current(install, &update->current));
    TRY(load_verified_manifest(update, &bytes));
    TRY(manifest_parse(&install->arena, bytes, &manifest));
    TRY(player_files_make_way(install, &manifest));
    TRY(assemble_folder(install, update->client, &manifest,
                        versions_folder(install, &update->current.version), true, &result));
    for (size_t i = 0; i < result.changed.count; i++)
        printf("Repaired %s\n", result.changed.items[i]);
    player_files_report(install, &update->current.version);
    printf("%s is whole.\n", update->current.version.text);
    return NO_PROBLEM;
}

struct problem update_verify(struct install *install)
{
    return with_update_lock(repair, &(struct launcher_update){install});
}
