/* Finds paths that are valid and distinct on Linux, but collide or are invalid on Windows or
 * macOS. */
#include "base/table.h"
#include "formats/tuf/manifest.h"

#include <stdlib.h>
#include <utf8proc.h>

/* Returns the same key for paths that differ only in case, in how accents are composed, or in
 * trailing dots and spaces, which Windows drops. Only the end of the path needs trimming, because
 * each parent folder is an item that is checked too. */
static uint64_t collision_key(const char *path)
{
    size_t length = strlen(path);
    while (length && (path[length - 1] == '.' || path[length - 1] == ' '))
        length--;
    uint8_t *folded;
    const ssize_t folded_length = utf8proc_map((const uint8_t *)path, (ssize_t)length, &folded,
                                               UTF8PROC_CASEFOLD | UTF8PROC_DECOMPOSE);
    if (folded_length < 0)
        abort(); /* a checked path is UTF-8, so memory has run out */
    const struct digest digest = digest_of((struct span){(char *)folded, (size_t)folded_length});
    free(folded);
    return digest_key(&digest);
}

static struct problem check_item(struct table *seen, struct manifest_item *item, bool for_windows)
{
    const char *slash = strrchr(item->path, '/');
    if (manifest_name_is_device(slash ? slash + 1 : item->path))
        return problem_of(PROBLEM_MALFORMED, "the path \"%.400s\" is a device's name on Windows",
                          item->path);
    if (for_windows && strpbrk(item->path, "<>:\"|?*"))
        return problem_of(PROBLEM_MALFORMED,
                          "the path \"%.400s\" holds a character that Windows forbids", item->path);
    const uint64_t key = collision_key(item->path);
    const struct manifest_item *other = table_pointer(seen, key);
    if (other)
        return problem_of(PROBLEM_MALFORMED,
                          "the paths \"%.250s\" and \"%.250s\" would collide on Windows or macOS",
                          other->path, item->path);
    table_set_pointer(seen, key, item);
    return NO_PROBLEM;
}

struct problem manifest_check_portable(const struct manifest *manifest)
{
    struct span platform = span_of(manifest->id.platform.text);
    const bool for_windows = span_skip(&platform, "win");
    struct table seen = {0};
    struct problem problem = NO_PROBLEM;
    for (size_t i = 0; i < manifest->items.count && !problem.code; i++)
        problem = check_item(&seen, &manifest->items.items[i], for_windows);
    table_free(&seen);
    return problem;
}
