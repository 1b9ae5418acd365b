#include "client/launcher/links.h"

#include "base/os/file.h"

enum {
    MAX_HOPS = 40, /* the links that one path may pass through, as on Linux */
    MAX_COPIES = 1000000,
};

struct expansion {
    struct arena *arena;
    const struct manifest *source;
    struct manifest result;
};

/* The folders that are being copied, from the innermost outwards. */
struct folder_chain {
    const char *path;
    const struct folder_chain *outer;
};

static const char *parent_of(struct arena *arena, const char *path)
{
    const char *slash = strrchr(path, '/');
    return arena_copy(arena, path, slash ? (size_t)(slash - path) : 0);
}

/* Returns the path of the file or folder that a link leads to, "" for the release's own folder, or
 * NULL. */
static const char *follow(struct expansion *expansion, const struct manifest_item *link, int *hops)
{
    struct arena *arena = expansion->arena;
    const char *path = ++*hops > MAX_HOPS ? NULL : parent_of(arena, link->path);
    struct span rest = span_of(link->target);
    for (struct span name; path && span_split(&rest, '/', &name);)
        if (span_is(name, "..")) {
            path = parent_of(arena, path);
        } else if (name.length && !span_is(name, ".")) {
            const struct manifest_item *item = manifest_find(
                expansion->source,
                arena_format(arena, "%s%s%.*s", path, path[0] ? "/" : "", SPAN_ARGUMENTS(name)));
            path = !item                     ? NULL
                   : item->kind == ITEM_LINK ? follow(expansion, item, hops)
                                             : item->path;
        }
    return path;
}

static bool is_inside(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && path[length] == '/';
}

/* Adds the item under `path`. A link that leads to a folder brings all that is in that folder. */
static struct problem add_item(struct expansion *expansion, const struct manifest_item *item,
                               const char *path, const struct folder_chain *chain)
{
    const struct manifest *source = expansion->source;
    const struct manifest_item *real = item;
    if (item->kind == ITEM_LINK) {
        const char *target = follow(expansion, item, &(int){0});
        real = target ? manifest_find(source, target) : NULL;
        for (const struct folder_chain *each = chain; real && each; each = each->outer)
            if (strcmp(each->path, real->path) == 0)
                real = NULL;
        if (!real || is_inside(item->path, real->path))
            return NO_PROBLEM;
    }
    if (expansion->result.items.count >= source->items.count + MAX_COPIES)
        return problem_of(PROBLEM_TOO_LARGE,
                          "this drive has no symbolic links, and those of the release stand for "
                          "more than %d files",
                          MAX_COPIES);
    struct manifest_item *copy = ARENA_PUSH(expansion->arena, expansion->result.items);
    *copy = *real;
    copy->path = path;
    if (item->kind != ITEM_LINK || real->kind != ITEM_FOLDER)
        return NO_PROBLEM;
    const size_t length = strlen(real->path);
    const struct manifest_item *end = source->items.items + source->items.count;
    for (const struct manifest_item *each = real + 1;
         each < end && strncmp(each->path, real->path, length) == 0; each++)
        if (is_inside(each->path, real->path))
            TRY(add_item(expansion, each,
                         arena_format(expansion->arena, "%s%s", path, each->path + length),
                         &(struct folder_chain){real->path, chain}));
    return NO_PROBLEM;
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(((const struct manifest_item *)a)->path, ((const struct manifest_item *)b)->path);
}

static bool has_link(const struct manifest *manifest)
{
    for (size_t i = 0; i < manifest->items.count; i++)
        if (manifest->items.items[i].kind == ITEM_LINK)
            return true;
    return false;
}

struct problem links_expand(struct arena *arena, struct manifest *manifest)
{
    if (!has_link(manifest))
        return NO_PROBLEM;
    struct expansion expansion = {arena, manifest, *manifest};
    expansion.result.items.items = NULL;
    expansion.result.items.count = 0;
    for (size_t i = 0; i < manifest->items.count; i++)
        TRY(add_item(&expansion, &manifest->items.items[i], manifest->items.items[i].path, NULL));
    *manifest = expansion.result;
    memory_sort(manifest->items.items, manifest->items.count, sizeof *manifest->items.items,
                compare_paths);
    return NO_PROBLEM;
}

struct problem links_fit_to_drive(struct install *install, struct manifest *manifest)
{
    if (!has_link(manifest))
        return NO_PROBLEM;
    const char *probe = install_path(install, ".launcher/link");
    file_remove(probe);
    const bool unsupported = file_make_link(".", probe).code == PROBLEM_UNSUPPORTED_TYPE;
    file_remove(probe);
    return unsupported ? links_expand(&install->arena, manifest) : NO_PROBLEM;
}
