/* Checks the paths in a manifest. Two rules keep everything inside the release's folder. The parent
 * of every item must be a folder in the manifest, not a link. A link's target may have ".." only at
 * its start, and must not go above the release's folder. */
#include "base/text/utf8.h"
#include "formats/tuf/manifest.h"

#include <stdlib.h>

enum {
    MAX_PATH_BYTES = 1024,
    MAX_NAME_BYTES = 255,
};

static int compare_items(const void *a, const void *b)
{
    return strcmp(((const struct manifest_item *)a)->path, ((const struct manifest_item *)b)->path);
}

const struct manifest_item *manifest_find(const struct manifest *manifest, const char *path)
{
    if (!manifest->items.count)
        return NULL;
    return bsearch(&(struct manifest_item){.path = path}, manifest->items.items,
                   manifest->items.count, sizeof *manifest->items.items, compare_items);
}

bool manifest_name_is_device(const char *name)
{
    struct span stem = span_trim((struct span){name, strcspn(name, ".")});
    if (span_is(stem, "con") || span_is(stem, "prn") || span_is(stem, "aux") ||
        span_is(stem, "nul"))
        return true;
    return (span_skip(&stem, "com") || span_skip(&stem, "lpt")) && stem.length == 1 &&
           stem.data[0] >= '1' && stem.data[0] <= '9';
}

static const char *text_error(const char *text)
{
    struct span rest = span_of(text);
    if (!rest.length || rest.length > MAX_PATH_BYTES)
        return "is empty or longer than 1,024 bytes";
    if (text[0] == '/')
        return "leaves the folder";
    while (rest.length) {
        uint32_t character;
        const size_t length = utf8_next(rest, &character);
        if (!length)
            return "is not UTF-8";
        if (utf8_is_control(character) || character == '\\')
            return "holds a control character or a backslash";
        rest = (struct span){rest.data + length, rest.length - length};
    }
    return NULL;
}

static const char *path_error(const struct manifest *manifest, const char *path)
{
    const char *error = text_error(path);
    struct span rest = span_of(path);
    for (struct span name; !error && span_split(&rest, '/', &name);)
        if (span_is(name, ".."))
            error = "leaves the folder";
        else if (!name.length || name.length > MAX_NAME_BYTES || span_is(name, "."))
            error = "has a part that is empty, a dot or too long";
    const char *slash = strrchr(path, '/');
    char parent_path[MAX_PATH_BYTES + 1];
    if (error || !slash)
        return error;
    span_copy((struct span){path, (size_t)(slash - path)}, parent_path, sizeof parent_path);
    const struct manifest_item *parent = manifest_find(manifest, parent_path);
    return parent && parent->kind == ITEM_FOLDER ? NULL : "is not in a folder of the release";
}

static const char *link_error(const struct manifest_item *link)
{
    const char *error = text_error(link->target);
    int64_t depth = 0;
    for (const char *letter = link->path; *letter; letter++)
        depth += *letter == '/';
    bool descended = false;
    struct span rest = span_of(link->target);
    for (struct span name; !error && span_split(&rest, '/', &name);)
        if (!span_is(name, ".."))
            descended |= name.length && !span_is(name, ".");
        else if (descended)
            error = "could leave the folder: \"..\" may only come first";
        else if (--depth < 0)
            error = "leaves the folder";
    return error;
}

struct problem manifest_check(struct manifest *manifest)
{
    struct manifest_item *items = manifest->items.items;
    memory_sort(items, manifest->items.count, sizeof *items, compare_items);
    for (size_t i = 0; i < manifest->items.count; i++) {
        const char *error = i && compare_items(&items[i - 1], &items[i]) == 0
                                ? "is there twice"
                                : path_error(manifest, items[i].path);
        if (error)
            return problem_of(PROBLEM_MALFORMED, "the path \"%.400s\" %s", items[i].path, error);
        if (items[i].kind == ITEM_LINK && (error = link_error(&items[i])))
            return problem_of(PROBLEM_MALFORMED, "the link \"%.250s\" to \"%.250s\" %s",
                              items[i].path, items[i].target, error);
    }
    const struct manifest_item *entry = manifest_find(manifest, manifest->entry);
    if (!entry || !entry->executable)
        return problem_of(PROBLEM_MALFORMED,
                          "the entry point \"%.400s\" is not an executable file of the release",
                          manifest->entry);
    if (strlen(manifest->notes) > MANIFEST_MAX_NOTES)
        return problem_of(PROBLEM_MALFORMED, "the notes are longer than %d bytes",
                          MANIFEST_MAX_NOTES);
    return NO_PROBLEM;
}

struct problem manifest_check_id(const struct manifest *manifest, const struct release_id *id)
{
    if (release_id_equal(&manifest->id, id))
        return NO_PROBLEM;
    return problem_of(PROBLEM_FORBIDDEN, "the manifest is that of %s for %s, not of %s for %s",
                      RELEASE_ID_ARGUMENTS(manifest->id), RELEASE_ID_ARGUMENTS(*id));
}
