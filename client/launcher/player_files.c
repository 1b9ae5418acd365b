#include "client/launcher/player_files.h"

#include "base/os/file.h"
#include "base/terminal/options.h"
#include "client/launcher/links.h"
#include "client/launcher/versions.h"

#define UNINSTALLED_NOTE "versions/uninstalled.txt"

/* The folder in versions/ to which the files that an uninstall has left move first. */
static const struct spelled_version uninstalled = {"uninstalled"};

/* A version's folder, and which of the paths in it are the release's. */
struct release_folder {
    struct install *install;
    const struct spelled_version *version;
    struct manifest listed;
    struct manifest expanded; /* with the copies that may stand in for links */
};

static struct problem open_release(struct install *install, const struct spelled_version *version,
                                   struct release_folder *release)
{
    *release = (struct release_folder){install, version};
    TRY(versions_read_manifest(install, version, &release->listed));
    release->expanded = release->listed;
    links_expand(&install->arena, &release->expanded); /* if it fails, so did making the copies */
    return NO_PROBLEM;
}

static const char *full_path(struct install *install, const struct spelled_version *version,
                             const char *path)
{
    return install_path(install, "versions/%s/%s", version->text, path);
}

static const struct manifest_item *find_item(const struct release_folder *release, const char *path)
{
    const struct manifest_item *item = manifest_find(&release->expanded, path);
    return item ? item : manifest_find(&release->listed, path);
}

/* Adds the player's paths below `prefix`, which is empty or ends with a slash. A folder of the
 * player's is one path. Unless `owned` is NULL, it gets the release's paths that hold nothing of
 * the player's, each folder after its content. */
static struct problem list_files(const struct release_folder *release, const char *prefix,
                                 struct file_names *found, struct file_names *owned)
{
    struct install *install = release->install;
    struct file_names names;
    TRY(file_list(&install->arena, full_path(install, release->version, prefix), &names));
    for (size_t i = 0; i < names.count; i++) {
        const char *path = arena_format(&install->arena, "%s%s", prefix, names.items[i]);
        const struct manifest_item *item = find_item(release, path);
        const enum path_kind kind = file_status(full_path(install, release->version, path)).kind;
        const struct manifest_item *listed = manifest_find(&release->listed, path);
        const size_t before = found->count;
        if (item && kind == PATH_FOLDER && item->kind == ITEM_FOLDER)
            TRY(list_files(release, arena_format(&install->arena, "%s/", path), found, owned));
        else if (kind == PATH_LINK ? !listed || listed->kind != ITEM_LINK
                                   : !item || kind != PATH_FILE || item->kind != ITEM_FILE)
            *ARENA_PUSH(&install->arena, *found) = path;
        if (owned && found->count == before)
            *ARENA_PUSH(&install->arena, *owned) = path;
    }
    return NO_PROBLEM;
}

static const char *parent_of(struct install *install, const char *path)
{
    return arena_copy(&install->arena, path, (size_t)(strrchr(path, '/') - path));
}

static struct problem move(struct install *install, const char *from, const char *to)
{
    TRY(file_make_folder(parent_of(install, to), 0777));
    return file_rename(from, to);
}

/* Returns whether `path` is free below `top`, and nothing but folders are on the way to it. */
static bool is_free(struct install *install, const char *top, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        const enum path_kind kind =
            file_status(arena_format(&install->arena, "%s/%.*s", top, (int)(slash - path), path))
                .kind;
        if (kind != PATH_FOLDER)
            return kind == PATH_MISSING;
    }
    return file_status(arena_format(&install->arena, "%s/%s", top, path)).kind == PATH_MISSING;
}

static struct problem set_aside(struct install *install, const struct spelled_version *version,
                                const char *path)
{
    const char *top = install_path(install, "set-aside/%s", version->text);
    for (int number = 2; !is_free(install, top, path); number++)
        top = install_path(install, "set-aside/%s (%d)", version->text, number);
    const char *aside = arena_format(&install->arena, "%s/%s", top, path);
    TRY(move(install, full_path(install, version, path), aside));
    options_report(problem_of(PROBLEM_ALREADY_EXISTS,
                              "your %.150s was set aside, because its name is taken. It is now %s",
                              path, file_native_path(&install->arena, aside)));
    return NO_PROBLEM;
}

static struct problem move_path(const struct spelled_version *from, const struct release_folder *to,
                                const char *path);

static struct problem merge_folder(const struct spelled_version *from,
                                   const struct release_folder *to, const char *path)
{
    struct install *install = to->install;
    struct file_names names;
    TRY(file_list(&install->arena, full_path(install, from, path), &names));
    for (size_t i = 0; i < names.count; i++)
        TRY(move_path(from, to, arena_format(&install->arena, "%s/%s", path, names.items[i])));
    return file_remove(full_path(install, from, path));
}

/* Windows and FAT ignore case, so there a path can exist and be the release's under another
 * spelling. It is the player's only if its folder lists it exactly. */
static bool is_players(const struct release_folder *release, const char *path)
{
    struct install *install = release->install;
    const char *whole = full_path(install, release->version, path);
    struct file_names names;
    if (find_item(release, path) ||
        file_list(&install->arena, parent_of(install, whole), &names).code)
        return false;
    for (size_t i = 0; i < release->expanded.items.count; i++)
        if (span_is(span_of(path), release->expanded.items.items[i].path))
            return false;
    for (size_t i = 0; i < names.count; i++)
        if (strcmp(names.items[i], strrchr(whole, '/') + 1) == 0)
            return true;
    return false;
}

static struct problem move_path(const struct spelled_version *from, const struct release_folder *to,
                                const char *path)
{
    struct install *install = to->install;
    const char *source = full_path(install, from, path);
    const char *target = full_path(install, to->version, path);
    if (!find_item(to, path) && is_free(install, versions_folder(install, to->version), path))
        return move(install, source, target);
    const struct file_status moving = file_status(source);
    const struct file_status there = file_status(target);
    if (moving.kind == PATH_FOLDER && there.kind == PATH_FOLDER)
        return merge_folder(from, to, path);
    if (moving.kind != PATH_FILE || there.kind != PATH_FILE || moving.modified <= there.modified ||
        !is_players(to, path))
        return set_aside(install, from, path);
    TRY(set_aside(install, to->version, path));
    return move(install, source, target);
}

struct problem player_files_move(struct install *install, const struct spelled_version *from,
                                 const struct spelled_version *to)
{
    struct release_folder source;
    struct release_folder target;
    struct file_names paths = {0};
    TRY(open_release(install, from, &source));
    TRY(list_files(&source, "", &paths, NULL));
    if (!paths.count)
        return NO_PROBLEM;
    TRY(open_release(install, to, &target));
    struct problem problem = NO_PROBLEM;
    for (size_t i = 0; i < paths.count; i++) {
        const struct problem moved = move_path(from, &target, paths.items[i]);
        if (moved.code)
            problem = problem_of(moved.code, "your %.150s stays in version %s: %.400s",
                                 paths.items[i], from->text, moved.detail);
    }
    return problem;
}

bool player_files_exist(struct install *install, const struct spelled_version *version)
{
    struct release_folder release;
    struct file_names paths = {0};
    return !open_release(install, version, &release).code &&
           !list_files(&release, "", &paths, NULL).code && paths.count;
}

/* `top` is one of the folders in set-aside/, and `prefix` is empty or ends with a slash. */
static struct problem bring_back_below(const struct release_folder *from,
                                       const struct release_folder *to, const char *top,
                                       const char *prefix)
{
    struct install *install = to->install;
    struct file_names names;
    TRY(file_list(&install->arena, arena_format(&install->arena, "%s/%s", top, prefix), &names));
    for (size_t i = 0; i < names.count; i++) {
        const char *path = arena_format(&install->arena, "%s%s", prefix, names.items[i]);
        const char *aside = arena_format(&install->arena, "%s/%s", top, path);
        const struct manifest_item *taker = find_item(from, path);
        if (taker && taker->kind == ITEM_FOLDER && file_status(aside).kind == PATH_FOLDER)
            TRY(bring_back_below(from, to, top, arena_format(&install->arena, "%s/", path)));
        else if (taker && !find_item(to, path) &&
                 is_free(install, versions_folder(install, to->version), path))
            TRY(move(install, aside, full_path(install, to->version, path)));
    }
    return NO_PROBLEM;
}

struct problem player_files_bring_back(struct install *install, const struct spelled_version *from,
                                       const struct spelled_version *to)
{
    struct file_names folders;
    struct release_folder source;
    struct release_folder target;
    if (file_list(&install->arena, install_path(install, "set-aside"), &folders).code ||
        open_release(install, from, &source).code)
        return NO_PROBLEM;
    TRY(open_release(install, to, &target));
    /* Other names are those of a whole damaged version, or of a second copy. */
    for (size_t i = 0; i < folders.count; i++)
        if (spelled_version_parse(span_of(folders.items[i]), &(struct spelled_version){0}))
            TRY(bring_back_below(&source, &target,
                                 install_path(install, "set-aside/%s", folders.items[i]), ""));
    return NO_PROBLEM;
}

struct problem player_files_make_way(struct install *install, const struct manifest *manifest)
{
    static const enum path_kind kinds[] = {
        [ITEM_FILE] = PATH_FILE, [ITEM_FOLDER] = PATH_FOLDER, [ITEM_LINK] = PATH_LINK};
    const struct spelled_version *version = &manifest->id.version;
    struct manifest fitted = *manifest;
    TRY(links_fit_to_drive(install, &fitted));
    for (size_t i = 0; i < fitted.items.count; i++) {
        const struct manifest_item *item = &fitted.items.items[i];
        const enum path_kind kind = file_status(full_path(install, version, item->path)).kind;
        if (kind != PATH_MISSING && kind != kinds[item->kind])
            TRY(set_aside(install, version, item->path));
    }
    return NO_PROBLEM;
}

struct problem player_files_leave(struct install *install, const struct spelled_version *version)
{
    struct release_folder release;
    struct file_names paths = {0};
    struct file_names owned = {0};
    const struct problem problem = open_release(install, version, &release);
    if (problem.code)
        return problem_of(problem.code,
                          "the game's files cannot be told from yours: %.400s. \"muster-launcher "
                          "verify\" restores their list",
                          problem.detail);
    TRY(list_files(&release, "", &paths, &owned));
    if (paths.count)
        TRY(file_replace(install_path(install, UNINSTALLED_NOTE), span_of(version->text), 0644));
    for (size_t i = 0; i < owned.count; i++)
        if (strcmp(owned.items[i], release.listed.entry) == 0)
            TRY(file_remove(full_path(install, version, owned.items[i])));
    for (size_t i = 0; i < owned.count; i++)
        TRY(file_remove(full_path(install, version, owned.items[i])));
    return paths.count ? NO_PROBLEM : file_remove(versions_folder(install, version));
}

struct problem player_files_free_name(struct install *install)
{
    const char *note = install_path(install, UNINSTALLED_NOTE);
    struct spelled_version version;
    struct span text;
    if (file_read(&install->arena, note, sizeof version.text, &text).code ||
        !spelled_version_parse(text, &version))
        return NO_PROBLEM;
    /* A version that still has its manifest is in use: its uninstall was interrupted. */
    const char *folder = versions_folder(install, &version);
    if (file_exists(folder) && !file_exists(versions_manifest_path(install, &version)))
        TRY(file_rename(folder, versions_folder(install, &uninstalled)));
    return file_remove(note);
}

struct problem player_files_take_back(struct install *install, const struct spelled_version *to)
{
    const char *folder = versions_folder(install, &uninstalled);
    struct release_folder target;
    struct file_names names;
    if (file_list(&install->arena, folder, &names).code)
        return NO_PROBLEM;
    TRY(open_release(install, to, &target));
    for (size_t i = 0; i < names.count; i++)
        TRY(move_path(&uninstalled, &target, names.items[i]));
    return file_remove(folder);
}

void player_files_report(struct install *install, const struct spelled_version *version)
{
    struct release_folder release;
    struct file_names paths = {0};
    if (!open_release(install, version, &release).code)
        list_files(&release, "", &paths, NULL);
    for (size_t i = 0; i < paths.count; i++)
        options_report(problem_of(PROBLEM_FORBIDDEN,
                                  "%s is not part of the release, and was left alone",
                                  paths.items[i]));
}
