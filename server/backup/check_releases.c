/* Checks the releases of a data folder: their files, and the signatures of their metadata. */
#include "base/os/file.h"
#include "base/table.h"
#include "server/backup/check.h"
#include "server/releases/blob_store.h"
#include "server/releases/repository.h"

#include <inttypes.h>

static const char *files_of(const struct check *check, struct arena *arena)
{
    return arena_format(arena, "%s/releases/files", check->folder);
}

int check_lock_releases(const char *folder)
{
    struct arena arena = {0};
    int lock;
    const struct problem problem =
        file_lock(arena_format(&arena, "%s/releases/files", folder), FILE_LOCK_SHARED, &lock);
    arena_free(&arena);
    return problem.code ? -1 : lock;
}

void check_release_files(const struct check *check)
{
    struct arena arena = {0};
    const char *folder = files_of(check, &arena);
    struct file_names names;
    struct problem problem = file_list(&arena, folder, &names);
    if (problem.code && problem.code != PROBLEM_NOT_FOUND)
        check_fault(check, "%s", problem.detail);
    for (size_t i = 0; i < names.count; i++) {
        struct digest digest;
        struct content content;
        if (!digest_parse(span_of(names.items[i]), &digest))
            continue;
        problem = content_of_file(arena_format(&arena, "%s/%s", folder, names.items[i]), &content);
        if (problem.code)
            check_fault(check, "%s", problem.detail);
        else if (!digest_equal(&digest, &content.digest))
            check_fault(check, "releases/files/%s does not match its hash", names.items[i]);
    }
    arena_free(&arena);
}

static struct problem read_block_file(const struct check *check, struct arena *arena,
                                      const struct digest *name, struct span *file)
{
    const char *path =
        arena_format(arena, "%s/releases/blocks/%s", check->folder, digest_text(arena, name));
    return file_read(arena, path, MANIFEST_MAX_BYTES, file);
}

/* `checked` holds the keys of the blocks that earlier releases share with this one. */
static void check_blocks(const struct check *check, const char *name,
                         const struct manifest *manifest, struct table *checked)
{
    for (size_t i = 0; i < manifest->blocks.count; i++) {
        const struct block *block = &manifest->blocks.items[i];
        if (table_number(checked, digest_key(&block->index.digest)))
            continue;
        table_set_number(checked, digest_key(&block->index.digest), 1);
        struct arena arena = {0};
        struct span file;
        const struct problem problem = read_block_file(check, &arena, &block->index.digest, &file);
        if (problem.code || !block_file_is_intact(block, file))
            check_fault(check, "%s: releases/blocks/%s is %s", name,
                        digest_text(&arena, &block->index.digest),
                        problem.code == PROBLEM_NOT_FOUND ? "missing" : "damaged");
        arena_free(&arena);
    }
}

/* A manifest need not have a compressed copy. */
static void check_compressed_manifest(const struct check *check, struct arena *arena,
                                      const char *name, const struct content *manifest)
{
    struct span frame;
    const struct problem problem = read_block_file(check, arena, &manifest->digest, &frame);
    if (problem.code == PROBLEM_NOT_FOUND)
        return;
    const size_t size = (size_t)MIN(MAX(manifest->size, 0), MANIFEST_MAX_BYTES);
    char *bytes = arena_alloc(arena, size, 1);
    struct content found = {0};
    if (!problem.code && block_decompress(frame, bytes, size))
        found = content_of_bytes((struct span){bytes, size});
    if (!content_equal(&found, manifest))
        check_fault(check, "%s: releases/blocks/%s is damaged", name,
                    digest_text(arena, &manifest->digest));
}

static void check_release(const struct check *check, const struct release *release,
                          struct table *checked_blocks)
{
    struct arena arena = {0};
    const char *name = arena_format(&arena, "release %s for %s", release->id.version.text,
                                    release->id.platform.text);
    /* A file in incoming/ does not count, because the next start deletes it. */
    const char *files = files_of(check, &arena);
    const struct blob_store blob_store = {.files = files, .incoming = files};
    struct manifest manifest;
    const struct problem problem =
        blob_store_read_manifest(&blob_store, &arena, &release->manifest.digest, &manifest);
    const bool has_files = !problem.code && !release->pruned;
    const struct digests missing =
        has_files ? blob_store_missing(&blob_store, &arena, &manifest) : (struct digests){0};
    if (problem.code)
        check_fault(check, "%s: its manifest releases/files/%s is %s", name,
                    digest_text(&arena, &release->manifest.digest),
                    problem.code == PROBLEM_NOT_FOUND ? "missing" : "unreadable");
    for (size_t i = 0; i < missing.count; i++)
        check_fault(check, "%s: releases/files/%s is missing or has the wrong size", name,
                    digest_text(&arena, &missing.items[i]));
    if (has_files)
        check_blocks(check, name, &manifest, checked_blocks);
    check_compressed_manifest(check, &arena, name, &release->manifest);
    arena_free(&arena);
}

static void check_signed(const struct check *check, struct problem problem, enum tuf_role role)
{
    if (problem.code)
        check_fault(check, "the %s metadata: %s", tuf_roles[role].name, problem.detail);
}

static struct problem follow_roots(const struct repository *repository, struct arena *arena,
                                   struct tuf_metadata *root)
{
    for (size_t i = 0; i < repository->signed_files.count; i++) {
        const struct signed_file *file = &repository->signed_files.items[i];
        if (file->role != TUF_ROOT)
            continue;
        struct tuf_metadata next;
        TRY(tuf_parse(arena, TUF_ROOT, file->bytes, &next));
        TRY(tuf_check_succession(root, &next));
        *root = next;
    }
    return root->version ? NO_PROBLEM : problem_of(PROBLEM_NOT_FOUND, "it is missing");
}

static struct problem verify_role(const struct repository *repository, struct arena *arena,
                                  const struct tuf_metadata *root, enum tuf_role role)
{
    struct tuf_metadata metadata;
    TRY(repository_metadata(repository, arena, role, &metadata));
    if (!metadata.version)
        return problem_of(PROBLEM_NOT_FOUND, "it is missing");
    TRY(tuf_check_signatures(root, &metadata));
    if (role == TUF_TARGETS)
        return NO_PROBLEM;
    if (!repository_signer(repository, root, role))
        return problem_of(PROBLEM_NOT_FOUND, "the server's key for it is missing");
    const struct signed_file *below = repository_signed_file(
        repository, role == TUF_TIMESTAMP ? TUF_SNAPSHOT : TUF_TARGETS, metadata.next_version);
    if (!below || !tuf_refers_to(&metadata, below->version, below->bytes))
        return problem_of(PROBLEM_NOT_FOUND,
                          "the version %" PRId64 " that it names is missing or changed",
                          metadata.next_version);
    return NO_PROBLEM;
}

static void check_metadata(const struct check *check, const struct repository *repository)
{
    struct arena arena = {0};
    struct tuf_metadata root = {0};
    const struct problem problem = follow_roots(repository, &arena, &root);
    check_signed(check, problem, TUF_ROOT);
    for (enum tuf_role role = TUF_TARGETS; role < TUF_ROLES && !problem.code; role++)
        check_signed(check, verify_role(repository, &arena, &root, role), role);
    arena_free(&arena);
}

void check_releases(const struct check *check)
{
    const struct repository *repository = repository_load(check->db);
    if (check_read(check, "releases") &&
        (repository->signed_files.count || repository->releases.count)) {
        check_metadata(check, repository);
        struct table checked_blocks = {0};
        for (size_t i = 0; i < repository->releases.count; i++)
            check_release(check, &repository->releases.items[i], &checked_blocks);
        table_free(&checked_blocks);
    }
    snapshot_release(repository);
}
