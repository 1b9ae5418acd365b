/* Reads and writes manifests as JSON. */
#include "formats/tuf/manifest.h"

#include "formats/json/document.h"

#include <inttypes.h>

#define MAX_RELEASE_BYTES (INT64_C(1) << 50)

static const char *const list_names[ITEM_KINDS] = {"folders", "files", "links"};

struct manifest_parser {
    struct arena *arena;
    struct manifest *manifest;
};

static const char *copy_text(struct arena *arena, const json_t *object, const char *name)
{
    return arena_text(arena, document_text(object, name).data);
}

static bool read_item(struct arena *arena, const json_t *entry, struct manifest_item *item)
{
    item->path = copy_text(arena, entry, "path");
    if (item->kind == ITEM_LINK)
        item->target = copy_text(arena, entry, "target");
    if (item->kind != ITEM_FILE)
        return true;
    item->executable = json_is_true(json_object_get(entry, "executable"));
    item->content.size = document_count(entry, "size");
    return item->content.size >= 0 &&
           digest_parse(document_text(entry, "sha256"), &item->content.digest);
}

static const char *read_manifest(json_t *document, void *context)
{
    struct arena *arena = ((struct manifest_parser *)context)->arena;
    struct manifest *manifest = ((struct manifest_parser *)context)->manifest;
    if (document_count(document, "format") != 1)
        return "has a format that this program does not know";
    if (!spelled_version_parse(document_text(document, "version"), &manifest->id.version) ||
        !label_parse(document_text(document, "platform"), &manifest->id.platform))
        return "lacks its version or its platform";
    manifest->entry = copy_text(arena, document, "entry");
    manifest->notes = copy_text(arena, document, "notes");
    manifest->critical = json_is_true(json_object_get(document, "critical"));
    int64_t size = 0;
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++) {
        const json_t *list = json_object_get(document, list_names[kind]);
        for (size_t i = 0; i < json_array_size(list); i++) {
            struct manifest_item *item = ARENA_PUSH(arena, manifest->items);
            item->kind = kind;
            if (!read_item(arena, json_array_get(list, i), item) ||
                (size += item->content.size) > MAX_RELEASE_BYTES)
                return arena_format(arena, "has a wrong size or hash for %.200s", item->path);
        }
    }
    return NULL;
}

struct problem manifest_parse(struct arena *arena, struct span bytes, struct manifest *manifest)
{
    *manifest = (struct manifest){0};
    TRY(document_read(bytes, "the manifest", read_manifest,
                      &(struct manifest_parser){arena, manifest}));
    return manifest_check(manifest);
}

static void write_item(struct buffer *out, const struct manifest_item *item)
{
    document_add_text(out, "\n{\"path\":", item->path);
    char digest[DIGEST_TEXT_SIZE];
    if (item->kind == ITEM_FILE)
        buffer_format(out, ",\"size\":%" PRId64 ",\"sha256\":\"%s\",\"executable\":%s",
                      item->content.size, digest_format(&item->content.digest, digest),
                      item->executable ? "true" : "false");
    if (item->kind == ITEM_LINK)
        document_add_text(out, ",\"target\":", item->target);
    buffer_add_char(out, '}');
}

void manifest_write(struct buffer *out, const struct manifest *manifest)
{
    document_add_text(out, "{\"format\":1,\n\"version\":", manifest->id.version.text);
    document_add_text(out, ",\n\"platform\":", manifest->id.platform.text);
    document_add_text(out, ",\n\"entry\":", manifest->entry);
    document_add_text(out, ",\n\"notes\":", manifest->notes);
    buffer_format(out, ",\n\"critical\":%s", manifest->critical ? "true" : "false");
    for (enum item_kind kind = 0; kind < ITEM_KINDS; kind++) {
        buffer_format(out, ",\n\"%s\":[", list_names[kind]);
        size_t written = 0;
        for (size_t i = 0; i < manifest->items.count; i++)
            if (manifest->items.items[i].kind == kind) {
                buffer_add_text(out, written++ ? "," : "");
                write_item(out, &manifest->items.items[i]);
            }
        buffer_add_char(out, ']');
    }
    buffer_add_text(out, "}\n");
}

int64_t manifest_size(const struct manifest *manifest)
{
    int64_t size = 0;
    for (size_t i = 0; i < manifest->items.count; i++)
        size += manifest->items.items[i].content.size;
    return size;
}

int64_t manifest_file_count(const struct manifest *manifest)
{
    int64_t count = 0;
    for (size_t i = 0; i < manifest->items.count; i++)
        count += manifest->items.items[i].kind == ITEM_FILE;
    return count;
}
