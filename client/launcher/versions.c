#include "client/launcher/versions.h"

#include "base/os/file.h"
#include "base/terminal/options.h"
#include "client/launcher/player_files.h"

/* The text of a mark's file, by enum version_mark. */
static const char *const mark_names[] = {"untried", "failed once", "good", "refused"};

const char *versions_folder(struct install *install, const struct spelled_version *version)
{
    return install_path(install, "versions/%s", version->text);
}

const char *versions_manifest_path(struct install *install, const struct spelled_version *version)
{
    return install_path(install, ".launcher/manifests/%s", version->text);
}

static const char *mark_path(struct install *install, const struct spelled_version *version)
{
    return install_path(install, ".launcher/marks/%s", version->text);
}

struct problem versions_read_manifest(struct install *install,
                                      const struct spelled_version *version,
                                      struct manifest *manifest)
{
    struct span bytes;
    TRY(file_read(&install->arena, versions_manifest_path(install, version), MANIFEST_MAX_BYTES,
                  &bytes));
    return manifest_parse(&install->arena, bytes, manifest);
}

enum version_mark versions_read_mark(struct install *install, const struct spelled_version *version)
{
    struct span text;
    if (file_read(&install->arena, mark_path(install, version), 64, &text).code)
        return MARK_UNTRIED;
    enum version_mark mark = MARK_ROLLED_BACK;
    while (mark && !span_is(span_trim(text), mark_names[mark]))
        mark--;
    return mark;
}

static struct problem write_mark(struct install *install, const struct spelled_version *version,
                                 enum version_mark mark)
{
    return file_replace(mark_path(install, version), span_of(mark_names[mark]), 0644);
}

static int compare_newest_first(const void *a, const void *b)
{
    return spelled_version_compare(b, a);
}

struct version_list versions_list(struct install *install)
{
    struct version_list all = {0};
    struct file_names names;
    file_list(&install->arena, install_path(install, "versions"), &names);
    for (size_t i = 0; i < names.count; i++) {
        struct spelled_version version;
        if (spelled_version_parse(span_of(names.items[i]), &version) &&
            file_exists(versions_manifest_path(install, &version)))
            *ARENA_PUSH(&install->arena, all) = version;
    }
    memory_sort(all.items, all.count, sizeof *all.items, compare_newest_first);
    return all;
}

/* Returns the newest version that was not rolled back and, unless `limit` is NULL, is older than
 * `limit`. Returns NULL if there is none. */
static const struct spelled_version *newest_below(struct install *install,
                                                  const struct spelled_version *limit)
{
    const struct version_list all = versions_list(install);
    for (size_t i = 0; i < all.count; i++)
        if ((!limit || spelled_version_compare(&all.items[i], limit) < 0) &&
            versions_read_mark(install, &all.items[i]) != MARK_ROLLED_BACK)
            return &all.items[i];
    return NULL;
}

static struct problem read_launch_target(struct install *install,
                                         const struct spelled_version *version,
                                         struct launch_target *launch)
{
    struct manifest manifest;
    TRY(versions_read_manifest(install, version, &manifest));
    *launch = (struct launch_target){*version, manifest.entry};
    return NO_PROBLEM;
}

struct problem versions_current(struct install *install, struct launch_target *launch)
{
    if (!install_read_launch(install, launch).code &&
        file_exists(versions_folder(install, &launch->version)))
        return NO_PROBLEM;
    *launch = (struct launch_target){0};
    const struct spelled_version *newest = newest_below(install, NULL);
    if (newest)
        return read_launch_target(install, newest, launch);
    return problem_of(PROBLEM_NOT_FOUND,
                      "no game is installed in %s: run \"muster-launcher install\"",
                      install->folder);
}

static struct problem lock_version(struct install *install, const struct spelled_version *version,
                                   int kind, int *lock)
{
    return file_lock_folder(versions_folder(install, version),
                            install_path(install, ".launcher/locks/%s", version->text), kind, lock);
}

static bool is_running(struct install *install, const struct spelled_version *version)
{
    int lock;
    const struct problem problem =
        lock_version(install, version, FILE_LOCK_EXCLUSIVE | FILE_LOCK_NO_WAIT, &lock);
    file_close(lock);
    return problem.code == PROBLEM_ALREADY_EXISTS;
}

static bool is_any_running(struct install *install)
{
    const struct version_list all = versions_list(install);
    for (size_t i = 0; i < all.count; i++)
        if (is_running(install, &all.items[i]))
            return true;
    return false;
}

static bool is_same(const struct spelled_version *version, const struct spelled_version *other)
{
    return other && spelled_version_compare(version, other) == 0;
}

/* Brings the player's files to `current` from every other version that is not running. */
static void gather_player_files(struct install *install, const struct spelled_version *current)
{
    const struct version_list all = versions_list(install);
    options_report(player_files_take_back(install, current));
    for (size_t i = 0; i < all.count; i++)
        if (!is_same(&all.items[i], current) && !is_running(install, &all.items[i]))
            options_report(player_files_move(install, &all.items[i], current));
}

/* Points the link `current` at `version`, and returns whether it now leads there. The link is not
 * changed while a game runs through it, because that game would see another version's files. */
static bool update_current_link(struct install *install, const struct spelled_version *version)
{
    const char *link = install_path(install, "current");
    const char *temporary = install_path(install, ".launcher/current");
    const char *new_target = arena_format(&install->arena, "versions/%s", version->text);
    struct span target = span_of(file_read_link(&install->arena, link));
    struct spelled_version linked;
    if (strcmp(target.data, new_target) == 0)
        return true;
    if (span_skip(&target, "versions/") && spelled_version_parse(target, &linked) &&
        is_running(install, &linked))
        return false;
    file_remove(temporary);
    return !file_make_link(new_target, temporary).code && !file_rename(temporary, link).code;
}

/* The caller holds the lock on .launcher/. */
static struct problem make_current(struct install *install, const struct launch_target *launch)
{
    struct launch_target before;
    const bool had_version = !install_read_launch(install, &before).code;
    TRY(install_write_launch(install, launch));
    update_current_link(install, &launch->version);
    if (had_version)
        options_report(player_files_bring_back(install, &before.version, &launch->version));
    gather_player_files(install, &launch->version);
    return NO_PROBLEM;
}

/* The arguments and results of the *_locked functions. Each uses only the members that it needs. */
struct versions_step {
    struct install *install;
    struct launch_target launch;
    struct launch_target *to;
    const char *staging;
    bool ran_well;
    struct pinned_version *pinned;
};

static struct problem with_versions_lock(struct problem (*work)(struct versions_step *step),
                                         struct versions_step *step)
{
    int lock;
    TRY(install_lock(step->install, INSTALL_LOCK_SWITCH, FILE_LOCK_EXCLUSIVE, &lock));
    const struct problem problem = work(step);
    file_close(lock);
    return problem;
}

static struct problem add_locked(struct versions_step *step)
{
    struct install *install = step->install;
    TRY(file_rename(step->staging, versions_folder(install, &step->launch.version)));
    TRY(file_sync(install_path(install, "versions")));
    return make_current(install, &step->launch);
}

struct problem versions_add(struct install *install, const char *staging,
                            const struct manifest *manifest, struct span manifest_bytes)
{
    TRY(player_files_free_name(install));
    TRY(file_replace(versions_manifest_path(install, &manifest->id.version), manifest_bytes, 0644));
    return with_versions_lock(
        add_locked, &(struct versions_step){
                        install, {manifest->id.version, manifest->entry}, .staging = staging});
}

static struct problem switch_locked(struct versions_step *step)
{
    return make_current(step->install, &step->launch);
}

struct problem versions_switch_to(struct install *install, const struct spelled_version *version)
{
    struct versions_step step = {install};
    TRY(read_launch_target(install, version, &step.launch));
    return with_versions_lock(switch_locked, &step);
}

static struct problem ban_locked(struct versions_step *step)
{
    return write_mark(step->install, &step->launch.version, MARK_ROLLED_BACK);
}

struct problem versions_ban(struct install *install, const struct spelled_version *version)
{
    return with_versions_lock(ban_locked, &(struct versions_step){install, {*version}});
}

/* Returns the newest version that is marked good and is not newer than `limit`, or NULL. */
static const struct spelled_version *newest_good(struct install *install,
                                                 const struct spelled_version *limit)
{
    const struct version_list all = versions_list(install);
    for (size_t i = 0; i < all.count; i++)
        if (spelled_version_compare(&all.items[i], limit) <= 0 &&
            versions_read_mark(install, &all.items[i]) == MARK_GOOD)
            return &all.items[i];
    return NULL;
}

/* Without its manifest, the player's files cannot be told from the release's, so then the whole
 * version is set aside. */
static struct problem move_to_trash(struct install *install, const struct spelled_version *version,
                                    const struct spelled_version *current)
{
    if (versions_read_manifest(install, version, &(struct manifest){0}).code == PROBLEM_MALFORMED) {
        const char *aside = install_path(install, "set-aside/%s (damaged)", version->text);
        TRY(file_make_folder(install_path(install, "set-aside"), 0777));
        TRY(file_rename(versions_folder(install, version), aside));
        options_report(problem_of(PROBLEM_MALFORMED,
                                  "version %s was set aside as %s, because its manifest is damaged",
                                  version->text, file_native_path(&install->arena, aside)));
    } else {
        TRY(player_files_move(install, version, current));
        TRY(file_rename(versions_folder(install, version),
                        install_path(install, ".launcher/trash/%s", version->text)));
    }
    file_remove(versions_manifest_path(install, version));
    file_remove(install_path(install, ".launcher/locks/%s", version->text));
    return versions_read_mark(install, version) == MARK_ROLLED_BACK
               ? NO_PROBLEM
               : file_remove(mark_path(install, version));
}

static struct problem move_to_trash_locked(struct versions_step *step)
{
    struct install *install = step->install;
    TRY(versions_current(install, &step->launch));
    const struct spelled_version *current = &step->launch.version;
    const struct spelled_version *previous = newest_below(install, current);
    const struct spelled_version *good = newest_good(install, current);
    const struct version_list all = versions_list(install);
    update_current_link(install, current);
    struct problem problem = NO_PROBLEM;
    for (size_t i = 0; i < all.count; i++) {
        const struct spelled_version *version = &all.items[i];
        if (is_same(version, current) || is_same(version, previous) || is_same(version, good) ||
            is_running(install, version))
            continue;
        const struct problem moved = move_to_trash(install, version, current);
        if (moved.code)
            problem = moved;
    }
    return problem;
}

/* Continues past a version that cannot be deleted, and returns the last such problem. */
static struct problem empty_trash(struct install *install)
{
    struct problem problem = NO_PROBLEM;
    struct file_names names;
    file_list(&install->arena, install_path(install, ".launcher/trash"), &names);
    for (size_t i = 0; i < names.count; i++) {
        const struct problem removal =
            file_remove(install_path(install, ".launcher/trash/%s", names.items[i]));
        if (removal.code)
            problem = removal;
    }
    return problem;
}

struct problem versions_prune(struct install *install)
{
    /* Deleting is slow and can be interrupted. So a version is renamed into the trash under the
     * lock, and deleted from there without it. */
    TRY(file_make_folder(install_path(install, ".launcher/trash"), 0777));
    empty_trash(install); /* a killed launcher's leftovers could block the rename */
    const struct problem problem =
        with_versions_lock(move_to_trash_locked, &(struct versions_step){install});
    TRY(empty_trash(install));
    return problem;
}

static struct problem remove_all_locked(struct versions_step *step)
{
    struct install *install = step->install;
    const struct spelled_version *current = &step->launch.version;
    const struct version_list all = versions_list(install);
    if (is_any_running(install))
        return problem_of(PROBLEM_ALREADY_EXISTS, "the game is running: close it, and try again");
    if (!all.count)
        return NO_PROBLEM;
    if (versions_current(install, &step->launch).code)
        TRY(read_launch_target(install, &all.items[0], &step->launch));
    TRY(file_make_folder(install_path(install, ".launcher/trash"), 0777));
    TRY(empty_trash(install));
    for (size_t i = 0; i < all.count; i++)
        if (!is_same(&all.items[i], current))
            TRY(move_to_trash(install, &all.items[i], current));
    return player_files_leave(install, current);
}

struct problem versions_remove_all(struct install *install)
{
    return with_versions_lock(remove_all_locked, &(struct versions_step){install});
}

static struct problem roll_back_locked(struct versions_step *step)
{
    struct install *install = step->install;
    TRY(versions_current(install, &step->launch));
    const struct spelled_version *previous = newest_below(install, &step->launch.version);
    if (!previous)
        return problem_of(PROBLEM_NOT_FOUND, "there is no version before %s to go back to",
                          step->launch.version.text);
    struct launch_target to;
    TRY(read_launch_target(install, previous, &to));
    TRY(write_mark(install, &step->launch.version, MARK_ROLLED_BACK));
    TRY(make_current(install, &to));
    *step->to = to;
    return NO_PROBLEM;
}

struct problem versions_roll_back(struct install *install, struct launch_target *from,
                                  struct launch_target *to)
{
    struct versions_step step = {install, .to = to};
    const struct problem problem = with_versions_lock(roll_back_locked, &step);
    *from = step.launch;
    return problem;
}

static struct problem lift_bans_locked(struct versions_step *step)
{
    struct install *install = step->install;
    struct file_names names;
    file_list(&install->arena, install_path(install, ".launcher/marks"), &names);
    for (size_t i = 0; i < names.count; i++) {
        struct spelled_version version;
        if (spelled_version_parse(span_of(names.items[i]), &version) &&
            versions_read_mark(install, &version) == MARK_ROLLED_BACK)
            TRY(file_remove(mark_path(install, &version)));
    }
    return NO_PROBLEM;
}

struct problem versions_lift_bans(struct install *install)
{
    return with_versions_lock(lift_bans_locked, &(struct versions_step){install});
}

/* The player's files cannot leave a version while it runs. A second start uses that version too,
 * since any other would begin without the saved games, and then make new ones that displace them.
 */
static void prefer_running_version(struct install *install, struct launch_target *launch)
{
    const struct version_list all = versions_list(install);
    for (size_t i = 0; i < all.count; i++) {
        const struct spelled_version *version = &all.items[i];
        struct launch_target running;
        if (!is_same(version, &launch->version) && is_running(install, version) &&
            player_files_exist(install, version) &&
            !read_launch_target(install, version, &running).code) {
            *launch = running;
            return;
        }
    }
}

static struct problem pin_locked(struct versions_step *step)
{
    struct install *install = step->install;
    struct pinned_version *pinned = step->pinned;
    TRY(versions_current(install, &pinned->launch));
    prefer_running_version(install, &pinned->launch);
    const char *folder = versions_folder(install, &pinned->launch.version);
    pinned->program = update_current_link(install, &pinned->launch.version)
                          ? install_path(install, "current/%s", pinned->launch.entry)
                          : arena_format(&install->arena, "%s/%s", folder, pinned->launch.entry);
    pinned->alone = !is_any_running(install);
    gather_player_files(install, &pinned->launch.version);
    const struct problem problem =
        lock_version(install, &pinned->launch.version, FILE_LOCK_SHARED, &pinned->lock);
    return problem.code ? problem_of(problem.code, "%s. \"muster-launcher verify\" restores it",
                                     problem.detail)
                        : NO_PROBLEM;
}

struct problem versions_pin_current(struct install *install, struct pinned_version *pinned)
{
    TRY(versions_current(install, &pinned->launch));
    return with_versions_lock(pin_locked, &(struct versions_step){install, .pinned = pinned});
}

static struct problem record_run_locked(struct versions_step *step)
{
    struct install *install = step->install;
    const struct spelled_version *version = &step->launch.version;
    const enum version_mark mark = versions_read_mark(install, version);
    struct launch_target current;
    TRY(versions_current(install, &current));
    const bool is_current = is_same(&current.version, version);
    const bool ran_well = step->ran_well;
    if (!ran_well && is_any_running(install))
        return NO_PROBLEM;
    /* A version can be marked as rolled back and still be current, if a launcher was killed in the
     * middle of the rollback. Another failure then completes the rollback. */
    if (mark == MARK_GOOD || (mark == MARK_ROLLED_BACK && (ran_well || !is_current)))
        return NO_PROBLEM;
    if (ran_well || mark == MARK_UNTRIED)
        return write_mark(install, version, ran_well ? MARK_GOOD : MARK_FAILED_ONCE);
    return is_current && newest_below(install, version) ? roll_back_locked(step) : NO_PROBLEM;
}

struct problem versions_record_run(struct install *install, const struct spelled_version *version,
                                   bool ran_well, struct launch_target *to)
{
    *to = (struct launch_target){0};
    return with_versions_lock(
        record_run_locked, &(struct versions_step){install, {*version}, to, .ran_well = ran_well});
}
