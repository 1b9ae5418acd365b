/* The input is parsed as the TUF metadata of each role, and as a release's manifest. */
#include "formats/chunks/layout.h"
#include "formats/tuf/manifest.h"
#include "formats/tuf/metadata.h"
#include "tests/fuzz/support/fuzz.h"

static void check_same_targets(const struct tuf_metadata *a, const struct tuf_metadata *b)
{
    EXPECT(a->targets.count == b->targets.count);
    for (size_t i = 0; i < a->targets.count; i++) {
        const struct tuf_target *target = &a->targets.items[i];
        const struct tuf_target *fallback = tuf_find_fallback(a, target);
        EXPECT(tuf_find_target(b, &target->id));
        EXPECT(!fallback || !fallback->recalled);
    }
}

/* Parsed metadata must parse the same after it is signed, and must verify only against the key that
 * signed it. */
static void check_metadata(struct arena *arena, const struct tuf_metadata *read)
{
    const struct tuf_signer signer = tuf_signer_from((uint8_t[TUF_SEED_SIZE]){1});
    struct tuf_metadata root = {.role = TUF_ROOT, .version = 1};
    root.role_keys[read->role] = (struct tuf_role_keys){{signer.key}, 1, 1};
    tuf_sign(arena, &root, 0, &signer, 1);
    EXPECT(tuf_check_signatures(&root, read).code == PROBLEM_FORBIDDEN);

    struct tuf_metadata written = *read;
    struct tuf_metadata again;
    tuf_sign(arena, &written, 0, &signer, 1);
    EXPECT(!tuf_parse(arena, read->role, written.bytes, &again).code);
    EXPECT(fuzz_same(again.canonical, written.canonical));
    EXPECT(!tuf_check_signatures(&root, &again).code);
    EXPECT(again.version == read->version && again.next_version == read->next_version);
    for (size_t role = 0; role < TUF_ROLES; role++)
        EXPECT(tuf_same_keys(&again.role_keys[role], &read->role_keys[role]));
    check_same_targets(read, &again);
}

static void check_stays_inside(const char *path)
{
    struct span rest = span_of(path);
    for (struct span part; span_split(&rest, '/', &part);)
        EXPECT(part.length && !span_is(part, ".") && !span_is(part, ".."));
}

static struct span write_manifest(struct arena *arena, const struct manifest *manifest)
{
    struct buffer out = {0};
    manifest_write(&out, manifest);
    return fuzz_keep(arena, &out);
}

static void check_layout(struct arena *arena, const struct manifest *manifest)
{
    struct layout layout;
    if (layout_of(arena, manifest, &layout).code)
        return;
    for (size_t i = 0; i < manifest->blocks.count; i++) {
        int64_t filled = 0;
        for (size_t j = 0; j < layout.pieces[i].count; j++) {
            const struct block_piece *piece = &layout.pieces[i].items[j];
            EXPECT(piece->block_offset == filled && piece->size > 0 && piece->file_offset >= 0);
            EXPECT(piece->size <=
                   layout.files.items[piece->file]->content.size - piece->file_offset);
            filled += piece->size;
        }
        EXPECT(filled == manifest->blocks.items[i].size);
    }
}

static void check_manifest(struct arena *arena, const struct manifest *manifest)
{
    check_stays_inside(manifest->entry);
    for (size_t i = 0; i < manifest->items.count; i++) {
        const struct manifest_item *item = &manifest->items.items[i];
        check_stays_inside(item->path);
        EXPECT(item->kind != ITEM_LINK || item->target[0] != '/');
    }
    check_layout(arena, manifest);
    const struct problem unportable = manifest_check_portable(manifest);
    EXPECT(!unportable.code || unportable.detail[0]);

    const struct span written = write_manifest(arena, manifest);
    struct manifest again;
    EXPECT(!manifest_parse(arena, written, &again).code);
    EXPECT(again.items.count == manifest->items.count);
    EXPECT(fuzz_same(written, write_manifest(arena, &again)));
}

void fuzz(struct arena *arena, struct span input)
{
    for (enum tuf_role role = 0; role < TUF_ROLES; role++) {
        struct tuf_metadata metadata;
        const struct problem problem = tuf_parse(arena, role, input, &metadata);
        EXPECT(!problem.code || problem.code == PROBLEM_MALFORMED);
        if (!problem.code)
            check_metadata(arena, &metadata);
    }
    struct manifest manifest;
    if (!manifest_parse(arena, input, &manifest).code)
        check_manifest(arena, &manifest);
}
