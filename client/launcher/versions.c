#include "client/launcher/versions.h"

#include "base/os/file.h"

#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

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
            access(versions_manifest_path(install, &version), F_OK) == 0)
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
        access(versions_folder(install, &launch->version), F_OK) == 0)
        return NO_PROBLEM;
    *launch = (struct launch_target){0};
    const struct spelled_version *newest = newest_below(install, NULL);
    if (newest)
        return read_launch_target(install, newest, launch);
    return problem_of(PROBLEM_NOT_FOUND,
                      "no game is installed in %s: run \"muster-launcher install\"",
                      install->folder);
}

static bool is_running(const char *folder)
{
    int lock;
    const struct problem problem = file_lock(folder, LOCK_EX | LOCK_NB, &lock);
    if (!problem.code)
        close(lock);
    return problem.code == PROBLEM_ALREADY_EXISTS;
}

/* Points the link `current` at `version`, and returns whether it now leads there. The link is not
 * changed while a game runs through it, because that game would see another version's files. */
static bool update_current_link(struct install *install, const struct spelled_version *version)
{
    const char *link = install_path(install, "current");
    const char *temporary = install_path(install, ".launcher/current");
    const char *new_target = arena_format(&install->arena, "versions/%s", version->text);
    char target[2 * sizeof version->text] = "";
    if (readlink(link, target, sizeof target - 1) > 0 && strcmp(target, new_target) == 0)
        return true;
    unlink(temporary);
    return !is_running(link) && symlink(new_target, temporary) == 0 && rename(temporary, link) == 0;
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
    TRY(file_lock(install_path(step->install, ".launcher"), LOCK_EX, &lock));
    const struct problem problem = work(step);
    close(lock);
    return problem;
}

static struct problem add_locked(struct versions_step *step)
{
    struct install *install = step->install;
    const char *folder = versions_folder(install, &step->launch.version);
    if (rename(step->staging, folder) != 0)
        return file_problem("make the folder", folder);
    TRY(file_sync(install_path(install, "versions")));
    TRY(install_write_launch(install, &step->launch));
    update_current_link(install, &step->launch.version);
    return NO_PROBLEM;
}

struct problem versions_add(struct install *install, const char *staging,
                            const struct manifest *manifest, struct span manifest_bytes)
{
    TRY(file_replace(versions_manifest_path(install, &manifest->id.version), manifest_bytes, 0644));
    return with_versions_lock(
        add_locked, &(struct versions_step){
                        install, {manifest->id.version, manifest->entry}, .staging = staging});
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

static bool is_same(const struct spelled_version *version, const struct spelled_version *other)
{
    return other && spelled_version_compare(version, other) == 0;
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
    for (const struct spelled_version *version = all.items;
         version && version < all.items + all.count; version++) {
        const char *folder = versions_folder(install, version);
        if (is_same(version, current) || is_same(version, previous) || is_same(version, good) ||
            is_running(folder))
            continue;
        if (rename(folder, install_path(install, ".launcher/trash/%s", version->text)) != 0)
            return file_problem("remove", folder);
        unlink(versions_manifest_path(install, version));
        if (versions_read_mark(install, version) != MARK_ROLLED_BACK)
            unlink(mark_path(install, version));
    }
    return NO_PROBLEM;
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
    TRY(with_versions_lock(move_to_trash_locked, &(struct versions_step){install}));
    return empty_trash(install);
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
    TRY(install_write_launch(install, &to));
    update_current_link(install, previous);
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

static struct problem pin_locked(struct versions_step *step)
{
    struct install *install = step->install;
    struct pinned_version *pinned = step->pinned;
    TRY(versions_current(install, &pinned->launch));
    const char *folder = versions_folder(install, &pinned->launch.version);
    pinned->program = update_current_link(install, &pinned->launch.version)
                          ? install_path(install, "current/%s", pinned->launch.entry)
                          : arena_format(&install->arena, "%s/%s", folder, pinned->launch.entry);
    const struct problem problem = file_lock(folder, LOCK_SH, &pinned->lock);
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
    /* A version can be marked as rolled back and still be current, if a launcher was killed in the
     * middle of the rollback. Another failure then completes the rollback. */
    if (mark == MARK_GOOD || (mark == MARK_ROLLED_BACK && (step->ran_well || !is_current)))
        return NO_PROBLEM;
    if (step->ran_well || mark == MARK_UNTRIED)
        return write_mark(install, version, step->ran_well ? MARK_GOOD : MARK_FAILED_ONCE);
    return is_current && newest_below(install, version) ? roll_back_locked(step) : NO_PROBLEM;
}

struct problem versions_record_run(struct install *install, const struct spelled_version *version,
                                   bool ran_well, struct launch_target *to)
{
    *to = (struct launch_target){0};
    return with_versions_lock(
        record_run_locked, &(struct versions_step){install, {*version}, to, .ran_well = ran_well});
}
