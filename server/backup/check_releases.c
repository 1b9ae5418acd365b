/* Checks the releases of a data folder: their files, and the signatures of their metadata. */
#include "base/os/file.h"
#include "server/backup/check.h"
#include "server/releases/blob_store.h"
#include "server/releases/repository.h"

#include <inttypes.h>

static const char *files_of(const struct check *check, struct arena *arena)
{
    return arena_format(arena, "%s/releases/files", check->folder);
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

static void check_release(const struct check *check, const struct release *release)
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
    const struct digests missing =
        problem.code ? (struct digests){0} : blob_store_missing(&blob_store, &arena, &manifest);
    if (problem.code)
        check_fault(check, "%s: its manifest releases/files/%s is %s", name,
                    digest_text(&arena, &release->manifest.digest),
                    problem.code == PROBLEM_NOT_FOUND ? "missing" : "unreadable");
    for (size_t i = 0; i < missing.count; i++)
        check_fault(check, "%s: releases/files/%s is missing or has the wrong size", name,
                    digest_text(&arena, &missing.items[i]));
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
    const struct content content = below ? content_of_bytes(below->bytes) : (struct content){0};
    if (!content_equal(&content, &metadata.next))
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
        for (size_t i = 0; i < repository->releases.count; i++)
            check_release(check, &repository->releases.items[i]);
    }
    snapshot_release(repository);
}
