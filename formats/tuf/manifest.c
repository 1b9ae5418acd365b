/* Reads and writes manifests as JSON. */
#include "formats/tuf/manifest.h"

#include "formats/json/document.h"

#include <inttypes.h>

#define MAX_RELEASE_BYTES (INT64_C(1) << 50)
#define MAX_STARTER_NAME_BYTES 255

static const char *const list_names[ITEM_KINDS] = {"folders", "files", "links"};

struct manifest_parser {
    struct arena *arena;
    struct manifest *manifest;
};

static const char *copy_text(struct arena *arena, const json_t *object, const char *name)
{
    return arena_text(arena, document_text(object, name).data);
}

static bool read_content(const json_t *entry, struct content *content)
{
    content->size = document_count(entry, "size");
    return content->size >= 0 && digest_parse(document_text(entry, "sha256"), &content->digest);
}

static bool read_launcher(const json_t *entry, struct manifest_launcher *launcher)
{
    return !entry || (read_content(entry, &launcher->content) && launcher->content.size &&
                      spelled_version_parse(document_text(entry, "version"), &launcher->version) &&
                      digest_parse(document_text(entry, "build"), &launcher->build));
}

static bool read_starters(struct arena *arena, const json_t *list, struct manifest *manifest)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        struct manifest_starter *starter = ARENA_PUSH(arena, manifest->starters);
        starter->name = copy_text(arena, entry, "name");
        if (i == MANIFEST_MAX_STARTERS || !read_content(entry, &starter->content) ||
            !label_parse(document_text(entry, "track"), &starter->track) || !starter->name[0] ||
            strlen(starter->name) > MAX_STARTER_NAME_BYTES)
            return false;
    }
    return true;
}

static bool read_blocks(struct arena *arena, const json_t *list, struct manifest *manifest)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        struct block *block = ARENA_PUSH(arena, manifest->blocks);
        block->size = document_count(entry, "size");
        if (!read_content(json_object_get(entry, "index"), &block->index) || !block_is_valid(block))
            return false;
    }
    return true;
}

static bool read_item(struct arena *arena, const json_t *entry, struct manifest_item *item)
{
    item->path = copy_text(arena, entry, "path");
    if (item->kind == ITEM_LINK)
        item->target = copy_text(arena, entry, "target");
    if (item->kind != ITEM_FILE)
        return true;
    item->executable = json_is_true(json_object_get(entry, "executable"));
    return read_content(entry, &item->content);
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
    if (!read_launcher(json_object_get(document, "launcher"), &manifest->launcher))
        return "has a wrong entry for its launcher";
    if (!read_starters(arena, json_object_get(document, "starters"), manifest))
        return "has a wrong entry for a starter";
    if (!read_blocks(arena, json_object_get(document, "blocks"), manifest))
        return "has a wrong entry for a block";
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

static void write_content(struct buffer *out, const char *before, const struct content *content)
{
    char digest[DIGEST_TEXT_SIZE];
    buffer_format(out, "%s{\"size\":%" PRId64 ",\"sha256\":\"%s\"", before, content->size,
                  digest_format(&content->digest, digest));
}

static void write_launcher_and_starters(struct buffer *out, const struct manifest *manifest)
{
    char build[DIGEST_TEXT_SIZE];
    if (manifest->launcher.content.size) {
        write_content(out, ",\n\"launcher\":", &manifest->launcher.content);
        document_add_text(out, ",\"version\":", manifest->launcher.version.text);
        buffer_format(out, ",\"build\":\"%s\"}", digest_format(&manifest->launcher.build, build));
    }
    for (size_t i = 0; i < manifest->starters.count; i++) {
        const struct manifest_starter *starter = &manifest->starters.items[i];
        write_content(out, i ? "," : ",\n\"starters\":[", &starter->content);
        document_add_text(out, ",\"track\":", starter->track.text);
        document_add_text(out, ",\"name\":", starter->name);
        buffer_add_text(out, i + 1 < manifest->starters.count ? "}" : "}]");
    }
}

static void write_blocks(struct buffer *out, const struct manifest *manifest)
{
    for (size_t i = 0; i < manifest->blocks.count; i++) {
        buffer_format(out, "%s\n{\"size\":%" PRId64, i ? "," : ",\n\"blocks\":[",
                      manifest->blocks.items[i].size);
        write_content(out, ",\"index\":", &manifest->blocks.items[i].index);
        buffer_add_text(out, i + 1 < manifest->blocks.count ? "}}" : "}}]");
    }
}

void manifest_write(struct buffer *out, const struct manifest *manifest)
{
    document_add_text(out, "{\"format\":1,\n\"version\":", manifest->id.version.text);
    document_add_text(out, ",\n\"platform\":", manifest->id.platform.text);
    document_add_text(out, ",\n\"entry\":", manifest->entry);
    document_add_text(out, ",\n\"notes\":", manifest->notes);
    buffer_format(out, ",\n\"critical\":%s", manifest->critical ? "true" : "false");
    write_launcher_and_starters(out, manifest);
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
    write_blocks(out, manifest);
    buffer_add_text(out, "}\n");
}

size_t manifest_extras(const struct manifest *manifest,
                       const struct content *extras[MANIFEST_MAX_EXTRAS])
{
    size_t count = 0;
    if (manifest->launcher.content.size)
        extras[count++] = &manifest->launcher.content;
    for (size_t i = 0; i < manifest->starters.count; i++)
        extras[count++] = &manifest->starters.items[i].content;
    return count;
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
