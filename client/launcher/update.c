#include "client/launcher/update.h"

#include "base/os/file.h"
#include "base/terminal/options.h"
#include "client/launcher/assemble.h"
#include "client/launcher/player_files.h"
#include "client/launcher/restore_trust.h"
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
    FILE *output;
    struct http_client *client;
    struct trust trust;
    struct launch_target current;
    const char *files_url; /* from the version check, or NULL before that */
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
    return restore_trust_advice(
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

/* Returns whether the install's copy of the release's manifest is the signed one. */
static bool read_saved_manifest(struct install *install, const struct tuf_target *target,
                                struct span *bytes)
{
    if (file_read(&install->arena, versions_manifest_path(install, &target->id.version),
                  MANIFEST_MAX_BYTES, bytes)
            .code)
        return false;
    const struct content content = content_of_bytes(*bytes);
    return content_equal(&content, &target->manifest);
}

static struct problem install_release(struct launcher_update *update,
                                      const struct tuf_target *target)
{
    struct install *install = update->install;
    struct span bytes;
    struct manifest manifest;
    const char *staging;
    struct assembly_result result = {0};
    /* A version that was rolled back stays for as long as it runs. */
    const bool is_here = file_exists(versions_folder(install, &target->id.version)) &&
                         read_saved_manifest(install, target, &bytes);
    if (!is_here)
        TRY(trust_fetch_manifest(update->client, &install->arena, target, &bytes));
    TRY(manifest_parse(&install->arena, bytes, &manifest));
    TRY(manifest_check_id(&manifest, &target->id));
    if (is_here) {
        TRY(versions_switch_to(install, &target->id.version));
    } else {
        TRY(choose_staging(install, target, &staging));
        TRY(assemble_folder(install, &(struct download_hosts){update->client, update->files_url},
                            &manifest, staging, !update->background, &result));
        TRY(versions_add(install, staging, &manifest, bytes));
    }
    char downloaded[SIZE_TEXT_SIZE];
    char size[SIZE_TEXT_SIZE];
    if (update->background)
        fprintf(stderr, "muster-launcher: version %s is ready for the next start\n",
                manifest.id.version.text);
    else
        fprintf(update->output, "Installed %s. Downloaded %s of %s.\n", manifest.id.version.text,
                size_format(result.downloaded, downloaded),
                size_format(manifest_size(&manifest), size));
    return NO_PROBLEM;
}

static bool is_banned(struct launcher_update *update, const struct tuf_target *target)
{
    return versions_read_mark(update->install, &target->id.version) == MARK_ROLLED_BACK;
}

/* The server's answer is not signed, so the signed targets must bear it out. */
static struct problem verify_offer(struct launcher_update *update,
                                   const struct spelled_version *offered,
                                   const struct tuf_target **target)
{
    const struct label *track = &update->install->track;
    const struct spelled_version *current = &update->current.version;
    TRY(find_signed_release(update, offered, target));
    if (!tuf_on_track(*target, track))
        return problem_of(PROBLEM_FORBIDDEN, "version %s is not signed for the track %s",
                          offered->text, track->text);
    if (current->text[0] && spelled_version_compare(offered, current) <= 0)
        return problem_of(PROBLEM_FORBIDDEN, "the server offers %s, which is older or the same",
                          offered->text);
    return NO_PROBLEM;
}

static const char *urgent_path(struct install *install)
{
    return install_path(install, ".launcher/urgent");
}

static struct problem mark_urgent(struct install *install)
{
    return update_is_urgent(install) ? NO_PROBLEM
                                     : file_replace(urgent_path(install), span_of(""), 0644);
}

bool update_is_urgent(struct install *install)
{
    return file_exists(urgent_path(install));
}

/* Returns the target of a version if the signed targets recall it, and otherwise NULL. */
static const struct tuf_target *find_recall(struct launcher_update *update,
                                            const struct spelled_version *version)
{
    const struct tuf_target *target;
    return version->text[0] && !find_signed_release(update, version, &target).code &&
                   target->recalled
               ? target
               : NULL;
}

static struct problem ban_recalled_versions(struct launcher_update *update)
{
    const struct version_list all = versions_list(update->install);
    for (size_t i = 0; i < all.count; i++)
        if (find_recall(update, &all.items[i]) &&
            versions_read_mark(update->install, &all.items[i]) != MARK_ROLLED_BACK)
            TRY(versions_ban(update->install, &all.items[i]));
    return NO_PROBLEM;
}

static void announce_recall(const struct launcher_update *update, const char *outcome,
                            const struct spelled_version *version)
{
    fprintf(update->output, "%s%s was recalled. %s%s.\n",
            update->background ? "muster-launcher: " : "", update->current.version.text, outcome,
            version ? version->text : "");
}

/* This is the only way in which a server can make an install go back, and it needs the offline
 * key's signature. */
static struct problem fall_back(struct launcher_update *update, const struct tuf_target *recalled)
{
    struct install *install = update->install;
    const struct tuf_target *fallback =
        tuf_find_fallback(&update->trust.roles[TUF_TARGETS], recalled);
    if (!fallback) {
        announce_recall(update, "It stays until there is another release", NULL);
        return NO_PROBLEM;
    }
    /* If the fallback has failed on this machine, an earlier version that is here is better. */
    struct launch_target from;
    struct launch_target to = {fallback->id.version};
    if (!is_banned(update, fallback) || versions_roll_back(install, &from, &to).code) {
        to.version = fallback->id.version;
        TRY(file_exists(versions_folder(install, &to.version))
                ? versions_switch_to(install, &to.version)
                : install_release(update, fallback));
    }
    announce_recall(update, "The next start runs ", &to.version);
    options_report(versions_prune(install));
    return NO_PROBLEM;
}

/* `skipped` is the offered release that was rolled back here, or NULL. */
static struct problem report_no_update(const struct launcher_update *update,
                                       const struct tuf_target *skipped)
{
    const struct install *install = update->install;
    const char *current = update->current.version.text;
    if (!current[0] && skipped)
        return problem_of(PROBLEM_NOT_FOUND,
                          "%s was rolled back here, and is skipped. \"muster-launcher verify\" "
                          "restores the version before it",
                          skipped->id.version.text);
    if (!current[0])
        return problem_of(PROBLEM_NOT_FOUND,
                          "%s offers no release for the platform %s on the track %s",
                          install->server, install->platform.text, install->track.text);
    if (!update->background && skipped)
        fprintf(update->output,
                "%s is up to date: %s was rolled back here, and is skipped. \"update --retry\" "
                "tries it again.\n",
                current, skipped->id.version.text);
    else if (!update->background)
        fprintf(update->output, "%s is up to date.\n", current);
    return NO_PROBLEM;
}

static struct problem follow_answer(struct launcher_update *update,
                                    const struct version_check_answer *answer)
{
    const struct tuf_target *recalled = find_recall(update, &update->current.version);
    const struct tuf_target *offered = NULL;
    if (recalled)
        TRY(mark_urgent(update->install));
    TRY(ban_recalled_versions(update));
    struct problem refusal =
        answer->update ? verify_offer(update, &answer->version, &offered) : NO_PROBLEM;
    if (!refusal.code && offered && offered->recalled)
        refusal = problem_of(PROBLEM_FORBIDDEN, "the server offers %s, which was recalled",
                             answer->version.text);
    if (!refusal.code && offered && !is_banned(update, offered)) {
        TRY(install_release(update, offered));
        options_report(versions_prune(update->install));
        return NO_PROBLEM;
    }
    /* A false offer must not keep an install on a recalled version. */
    if (recalled)
        return fall_back(update, recalled);
    return refusal.code ? refusal : report_no_update(update, offered);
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
    update->files_url = answer.files_url;
    if (installed && answer.update && answer.critical)
        TRY(mark_urgent(install));
    TRY(refresh_metadata(update));
    TRY(follow_answer(update, &answer));
    return file_remove(urgent_path(install));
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
    return with_update_lock(
        update_and_clean_up,
        &(struct launcher_update){install, background, background ? stderr : stdout});
}

struct problem update_before_start(struct install *install)
{
    return with_update_lock(update_and_clean_up, &(struct launcher_update){install, false, stderr});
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
        TRY(restore_trust(install, first, &root));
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
        read_saved_manifest(install, target, bytes))
        return NO_PROBLEM;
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
    const struct problem problem =
        assemble_folder(install, &(struct download_hosts){update->client}, &manifest,
                        versions_folder(install, &update->current.version), true, &result);
    if (problem.code == PROBLEM_NOT_FOUND)
        return problem_of(problem.code,
                          "%.400s. If the server no longer keeps %s, \"muster-launcher update\" "
                          "installs a newer version once there is one",
                          problem.detail, update->current.version.text);
    TRY(problem);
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
