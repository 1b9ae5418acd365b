#include "client/launcher/versions.h"

#include "base/os/file.h"

#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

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

struct problem versions_manifest(struct install *install, const struct spelled_version *version,
                                 struct manifest *manifest)
{
    struct span bytes;
    TRY(file_read(&install->arena, versions_manifest_path(install, version), MANIFEST_MAX_BYTES,
                  &bytes));
    return manifest_parse(&install->arena, bytes, manifest);
}

enum mark versions_mark(struct install *install, const struct spelled_version *version)
{
    struct span text;
    if (file_read(&install->arena, mark_path(install, version), 64, &text).code)
        return MARK_UNTRIED;
    enum mark mark = MARK_REFUSED;
    while (mark && !span_is(span_trim(text), mark_names[mark]))
        mark--;
    return mark;
}

static struct problem set_mark(struct install *install, const struct spelled_version *version,
                               enum mark mark)
{
    return file_replace(mark_path(install, version), span_of(mark_names[mark]), 0644);
}

static int order_newest_first(const void *a, const void *b)
{
    return spelled_version_compare(b, a);
}

/* A folder without a manifest is not the launcher's, and is left alone. */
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
    memory_sort(all.items, all.count, sizeof *all.items, order_newest_first);
    return all;
}

/* The newest that was not rolled back, and is older than `limit` unless that is NULL. */
static const struct spelled_version *newest_below(struct install *install,
                                                  const struct spelled_version *limit)
{
    const struct version_list all = versions_list(install);
    for (size_t i = 0; i < all.count; i++)
        if ((!limit || spelled_version_compare(&all.items[i], limit) < 0) &&
            versions_mark(install, &all.items[i]) != MARK_REFUSED)
            return &all.items[i];
    return NULL;
}

static struct problem launch_of(struct install *install, const struct spelled_version *version,
                                struct launch *launch)
{
    struct manifest manifest;
    TRY(versions_manifest(install, version, &manifest));
    *launch = (struct launch){*version, manifest.entry};
    return NO_PROBLEM;
}

struct problem versions_current(struct install *install, struct launch *launch)
{
    if (!install_read_launch(install, launch).code &&
        access(versions_folder(install, &launch->version), F_OK) == 0)
        return NO_PROBLEM;
    *launch = (struct launch){0};
    const struct spelled_version *newest = newest_below(install, NULL);
    if (newest)
        return launch_of(install, newest, launch);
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

/* The link stays while a game runs through it, or that game would see another version's files.
 * Returns whether it now leads to `version`. */
static bool point_link(struct install *install, const struct spelled_version *version)
{
    const char *link = install_path(install, "current");
    const char *draft = install_path(install, ".launcher/current");
    const char *wanted = arena_format(&install->arena, "versions/%s", version->text);
    char target[2 * sizeof version->text] = "";
    if (readlink(link, target, sizeof target - 1) > 0 && strcmp(target, wanted) == 0)
        return true;
    unlink(draft);
    return !is_running(link) && symlink(wanted, draft) == 0 && rename(draft, link) == 0;
}

/* What a step under the lock is given, and gives. */
struct step {
    struct install *install;
    struct launch launch;
    struct launch *to;
    const char *built;
    bool ran_well;
    struct running *running;
};

static struct problem locked(struct problem (*work)(struct step *step), struct step *step)
{
    int lock;
    TRY(file_lock(install_path(step->install, ".launcher"), LOCK_EX, &lock));
    const struct problem problem = work(step);
    close(lock);
    return problem;
}

static struct problem add(struct step *step)
{
    struct install *install = step->install;
    const char *folder = versions_folder(install, &step->launch.version);
    if (rename(step->built, folder) != 0)
        return file_problem("make the folder", folder);
    TRY(file_sync(install_path(install, "versions")));
    TRY(install_write_launch(install, &step->launch));
    point_link(install, &step->launch.version);
    return NO_PROBLEM;
}

struct problem versions_add(struct install *install, const char *built,
                            const struct manifest *manifest, struct span manifest_bytes)
{
    TRY(file_replace(versions_manifest_path(install, &manifest->id.version), manifest_bytes, 0644));
    return locked(add,
                  &(struct step){install, {manifest->id.version, manifest->entry}, .built = built});
}

/* The newest that has run well, and is not newer than `limit`. */
static const struct spelled_version *last_good(struct install *install,
                                               const struct spelled_version *limit)
{
    const struct version_list all = versions_list(install);
    for (size_t i = 0; i < all.count; i++)
        if (spelled_version_compare(&all.items[i], limit) <= 0 &&
            versions_mark(install, &all.items[i]) == MARK_GOOD)
            return &all.items[i];
    return NULL;
}

static bool is_same(const struct spelled_version *version, const struct spelled_version *other)
{
    return other && spelled_version_compare(version, other) == 0;
}

static struct problem move_to_trash(struct step *step)
{
    struct install *install = step->install;
    TRY(versions_current(install, &step->launch));
    const struct spelled_version *current = &step->launch.version;
    const struct spelled_version *previous = newest_below(install, current);
    const struct spelled_version *good = last_good(install, current);
    const struct version_list all = versions_list(install);
    point_link(install, current);
    for (const struct spelled_version *each = all.items; each && each < all.items + all.count;
         each++) {
        const char *folder = versions_folder(install, each);
        if (is_same(each, current) || is_same(each, previous) || is_same(each, good) ||
            is_running(folder))
            continue;
        if (rename(folder, install_path(install, ".launcher/trash/%s", each->text)) != 0)
            return file_problem("remove", folder);
        unlink(versions_manifest_path(install, each));
        if (versions_mark(install, each) != MARK_REFUSED)
            unlink(mark_path(install, each));
    }
    return NO_PROBLEM;
}

/* Goes on after a version that cannot be deleted, and names the last such. */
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
    /* Deleting takes long, so it is done outside the lock, and never to a folder on the shelf. */
    TRY(file_make_folder(install_path(install, ".launcher/trash"), 0777));
    empty_trash(install); /* what a killed launcher has left could be in the way */
    TRY(locked(move_to_trash, &(struct step){install}));
    return empty_trash(install);
}

static struct problem roll_back(struct step *step)
{
    struct install *install = step->install;
    TRY(versions_current(install, &step->launch));
    const struct spelled_version *previous = newest_below(install, &step->launch.version);
    if (!previous)
        return problem_of(PROBLEM_NOT_FOUND, "there is no version before %s to go back to",
                          step->launch.version.text);
    struct launch to;
    TRY(launch_of(install, previous, &to));
    TRY(set_mark(install, &step->launch.version, MARK_REFUSED));
    TRY(install_write_launch(install, &to));
    point_link(install, previous);
    *step->to = to;
    return NO_PROBLEM;
}

struct problem versions_roll_back(struct install *install, struct launch *from, struct launch *to)
{
    struct step step = {install, .to = to};
    const struct problem problem = locked(roll_back, &step);
    *from = step.launch;
    return problem;
}

static struct problem take(struct step *step)
{
    struct install *install = step->install;
    struct running *running = step->running;
    TRY(versions_current(install, &running->launch));
    const char *folder = versions_folder(install, &running->launch.version);
    running->program = point_link(install, &running->launch.version)
                           ? install_path(install, "current/%s", running->launch.entry)
                           : arena_format(&install->arena, "%s/%s", folder, running->launch.entry);
    const struct problem problem = file_lock(folder, LOCK_SH, &running->lock);
    return problem.code ? problem_of(problem.code, "%s. \"muster-launcher verify\" restores it",
                                     problem.detail)
                        : NO_PROBLEM;
}

struct problem versions_take(struct install *install, struct running *running)
{
    TRY(versions_current(install, &running->launch));
    return locked(take, &(struct step){install, .running = running});
}

static struct problem judge(struct step *step)
{
    struct install *install = step->install;
    const struct spelled_version *version = &step->launch.version;
    const enum mark mark = versions_mark(install, version);
    struct launch current;
    TRY(versions_current(install, &current));
    const bool is_current = is_same(&current.version, version);
    /* A version that is refused and still current was being left when its launcher was killed. */
    if (mark == MARK_GOOD || (mark == MARK_REFUSED && (step->ran_well || !is_current)))
        return NO_PROBLEM;
    if (step->ran_well || mark == MARK_UNTRIED)
        return set_mark(install, version, step->ran_well ? MARK_GOOD : MARK_FAILED_ONCE);
    return is_current && newest_below(install, version) ? roll_back(step) : NO_PROBLEM;
}

struct problem versions_judge(struct install *install, const struct spelled_version *version,
                              bool ran_well, struct launch *to)
{
    *to = (struct launch){0};
    return locked(judge, &(struct step){install, {*version}, to, .ran_well = ran_well});
}
