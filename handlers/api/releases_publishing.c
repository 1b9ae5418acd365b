/* What `muster keys` and `muster release` call. */
#include "handlers/api/protocol.h"
#include "handlers/api/releases.h"
#include "server/releases/block_store.h"
#include "server/releases/describe.h"

/* The manifest of a release with one empty file, and its hash. */
#define EXAMPLE_MANIFEST \
    "{\"format\": 1, \"version\": \"0.1.0\", \"platform\": \"linux-x86_64\", " \
    "\"entry\": \"game\", \"files\": [{\"path\": \"game\", \"executable\": true, \"size\": 0, " \
    "\"sha256\": \"e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855\"}]}"
#define EXAMPLE_HASH "1db15a36b3a2e500727bbb09a22999e19a88969fbdebeab99e85fc9203867f4f"
#define EMPTY_HASH "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

enum {
    MAX_METADATA_BYTES = 16 * 1024 * 1024,
};

static const struct type type_percent = {INTEGER_FROM(0, 100)};

struct key_list {
    ARRAY_OF(const char *) keys;
};

static const struct field key_list_fields[] = {
    FIELD(struct key_list, keys, TYPE(LIST_OF(&type_text)), REQUIRED,
          "Public Ed25519 keys, in hexadecimal."),
    FIELDS_END,
};
static const struct type key_list_type = {OBJECT_OF(struct key_list, "keys", key_list_fields)};

static void add_key(struct call *call, struct key_list *list, const struct tuf_key *key)
{
    const char *text = hex_text(call->arena, key->bytes, sizeof key->bytes);
    *ARENA_PUSH(call->arena, list->keys) = text;
}

static struct problem list_keys(struct call *call, const void *input UNUSED, void *output)
{
    const struct online_keys *keys = &call_repository(call)->keys;
    for (size_t i = 0; i < keys->count; i++)
        add_key(call, output, &keys->items[i].signer.key);
    return NO_PROBLEM;
}

static struct problem make_key(struct call *call, const void *input UNUSED, void *output)
{
    struct tuf_key key;
    TRY(releases_new_key(call->app->releases, &key));
    add_key(call, output, &key);
    return NO_PROBLEM;
}

struct named_file {
    struct digest sha256;
};

static const struct field named_file_fields[] = {
    FIELD(struct named_file, sha256, &type_digest, REQUIRED | IN_PATH, "The hash of its content."),
    FIELDS_END,
};
static const struct type named_file_type = {
    OBJECT_OF(struct named_file, "file", named_file_fields)};

static void abandon(void *upload)
{
    upload_abandon(upload);
}

static struct problem add_to_upload(struct call *call, struct span piece, bool is_patch)
{
    if (!call->body_state) {
        call->body_state = arena_alloc(call->arena, 1, sizeof(struct upload));
        request_defer(call->request, abandon, call->body_state);
        TRY(upload_begin(releases_blob_store(call->app->releases), call->arena, call->body_state));
    }
    return is_patch ? upload_add_patch(call->body_state, piece)
                    : upload_add(call->body_state, piece);
}

static struct problem take_file_piece(struct call *call, struct span piece)
{
    return add_to_upload(call, piece, false);
}

static struct problem take_patch_piece(struct call *call, struct span piece)
{
    return add_to_upload(call, piece, true);
}

static struct problem finish_upload(struct call *call, const void *input, void *output UNUSED)
{
    const struct buffer *last = &call->request->body;
    TRY(call->operation->take_piece(call, (struct span){last->data, last->length}));
    return upload_finish(call->body_state, &((const struct named_file *)input)->sha256);
}

static struct problem get_index(struct call *call, const void *input, void *output UNUSED)
{
    return block_store_index_file(releases_blob_store(call->app->releases),
                                  &((const struct named_file *)input)->sha256,
                                  &call->request->reply.body);
}

static struct problem read_manifest(struct call *call, const struct named_file *name,
                                    struct manifest *manifest)
{
    return blob_store_read_manifest(releases_blob_store(call->app->releases), call->arena,
                                    &name->sha256, manifest);
}

struct block_progress {
    int64_t remaining;
};

static const struct field block_progress_fields[] = {
    FIELD(struct block_progress, remaining, &type_count, REQUIRED,
          "The bytes that are still to be compressed. Call again until it is 0."),
    FIELDS_END,
};

static struct problem make_blocks(struct call *call, const void *input, void *output)
{
    struct manifest manifest;
    TRY(read_manifest(call, input, &manifest));
    call->audit_summary = arena_format(call->arena, "Prepared the download of %s for %s",
                                       RELEASE_ID_ARGUMENTS(manifest.id));
    return releases_make_blocks(call->app->releases, &manifest,
                                &((struct block_progress *)output)->remaining);
}

struct missing_files {
    struct digests missing;
    struct digests sources;
};

static const struct field missing_fields[] = {
    FIELD(struct missing_files, missing, TYPE(LIST_OF(&type_digest)), REQUIRED),
    FIELD(struct missing_files, sources, TYPE(LIST_OF(&type_digest)), REQUIRED,
          "Stored files that the manifest replaces, for patches to copy from."),
    FIELDS_END,
};

static struct problem list_missing(struct call *call, const void *input, void *output)
{
    struct releases *releases = call->app->releases;
    struct missing_files *files = output;
    struct manifest manifest;
    TRY(read_manifest(call, input, &manifest));
    files->missing = blob_store_missing(releases_blob_store(releases), call->arena, &manifest);
    files->sources = releases_patch_sources(releases, call->arena, &manifest);
    return NO_PROBLEM;
}

static const struct field metadata_fields[] = {
    FIELD(struct signed_metadata, roots, TYPE(LIST_OF(&type_text), .max = TUF_MAX_ROOTS), OPTIONAL,
          "Root files, in order. Those that the server has are only compared."),
    FIELD(struct signed_metadata, targets, &type_text, REQUIRED, "The targets file."),
    FIELD(struct signed_metadata, percent, &type_percent, OPTIONAL | BY_POINTER,
          "The rollout of what is new on a track. By default its widest so far, or 100."),
    FIELD(struct signed_metadata, restoring, &type_boolean, OPTIONAL,
          "Releases whose files the server lacks stay hidden, and are not refused."),
    FIELDS_END,
};

static struct problem accept_metadata(struct call *call, const void *input, void *output UNUSED)
{
    const struct repository *before = call_repository(call);
    TRY(releases_accept(call->app->releases, input));
    call->audit_summary = repository_describe_change(call->arena, before, call_repository(call));
    return NO_PROBLEM;
}

struct offer_request {
    struct release_selection selection;
    int64_t percent;
};

#define SELECTION_FIELDS \
    FIELD_AS("version", struct offer_request, selection.id.version, &type_spelled_version, \
             REQUIRED), \
        FIELD_AS("platform", struct offer_request, selection.id.platform, &type_label, OPTIONAL, \
                 "By default, all.")

static const struct field withdrawal_fields[] = {SELECTION_FIELDS, FIELDS_END};
static const struct field rollout_fields[] = {
    SELECTION_FIELDS,
    FIELD_AS("track", struct offer_request, selection.track, &type_label, OPTIONAL,
             "By default, all."),
    FIELD(struct offer_request, percent, &type_percent, REQUIRED),
    FIELDS_END,
};

struct release_count {
    int64_t releases;
};

static const struct field release_count_fields[] = {
    FIELD(struct release_count, releases, &type_count, REQUIRED, "How many it applied to."),
    FIELDS_END,
};
static const struct type release_count_type = {
    OBJECT_OF(struct release_count, "outcome", release_count_fields)};

static struct problem roll_out(struct call *call, const void *input, void *output)
{
    const struct offer_request *request = input;
    TRY(releases_roll_out(call->app->releases, &request->selection, request->percent,
                          &((struct release_count *)output)->releases));
    call->audit_summary =
        arena_format(call->arena, "Set the rollout of %s to %d%%",
                     selection_describe(call->arena, &request->selection), (int)request->percent);
    return NO_PROBLEM;
}

static struct problem withdraw(struct call *call, const void *input, void *output)
{
    const struct release_selection *selection = &((const struct offer_request *)input)->selection;
    TRY(releases_withdraw(call->app->releases, selection,
                          &((struct release_count *)output)->releases));
    call->audit_summary =
        arena_format(call->arena, "Withdrew %s", selection_describe(call->arena, selection));
    return NO_PROBLEM;
}

static const struct field prune_fields[] = {
    FIELD(struct prune_request, keep, TYPE(INTEGER_FROM(1, 1000000)), REQUIRED,
          "The newest releases to keep, on each track of each platform."),
    FIELD(struct prune_request, preview, &type_boolean, OPTIONAL, "Change nothing."),
    FIELDS_END,
};

static const struct field release_id_fields[] = {
    FIELD(struct release_id, version, &type_spelled_version, REQUIRED),
    FIELD(struct release_id, platform, &type_label, REQUIRED),
    FIELDS_END,
};

static const struct field pruned_fields[] = {
    FIELD(struct prune_result, releases,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct release_id, "release", release_id_fields)))),
          REQUIRED),
    FIELD(struct prune_result, files, &type_count, REQUIRED, "How many are deleted."),
    FIELD(struct prune_result, bytes, &type_count, REQUIRED, "Their size."),
    FIELDS_END,
};

static struct problem prune(struct call *call, const void *input, void *output)
{
    return releases_prune(call->app->releases, input, call->arena, output);
}

#define FOR_PUBLISHERS .protocol = &api_protocol, .role = ROLE_PUBLISHER, .on_worker = true

const struct operation publishing_operations[] = {
    {
        FOR_PUBLISHERS,
        .method = "GET",
        .path = "/api/v1/releases/keys",
        .name = "list_server_keys",
        .summary = "List the keys that the server can sign with",
        .output = &key_list_type,
        .run = list_keys,
    },
    {
        FOR_PUBLISHERS,
        .method = "POST",
        .path = "/api/v1/releases/keys",
        .name = "make_server_key",
        .summary = "Have the server make a key for the next root to name",
        .status = 201,
        .output = &key_list_type,
        .run = make_key,
    },
    {
        FOR_PUBLISHERS,
        .method = "PUT",
        .path = "/api/v1/releases/files/{sha256}",
        .name = "upload_release_file",
        .summary = "Upload a manifest, or a file of a release",
        .example = "/api/v1/releases/files/" EXAMPLE_HASH " " EXAMPLE_MANIFEST,
        .status = 204,
        .body_limit = SIZE_MAX,
        .body_type = "application/octet-stream",
        .input = &named_file_type,
        .take_piece = take_file_piece,
        .run = finish_upload,
    },
    {
        FOR_PUBLISHERS,
        .method = "PUT",
        .path = "/api/v1/releases/patches/{sha256}",
        .name = "upload_release_patch",
        .summary = "Upload a file of a release as a patch on stored files",
        .example = "/api/v1/releases/patches/" EMPTY_HASH, /* a patch with no steps */
        .status = 204,
        .body_limit = SIZE_MAX,
        .body_type = "application/octet-stream",
        .input = &named_file_type,
        .take_piece = take_patch_piece,
        .run = finish_upload,
    },
    {
        FOR_PUBLISHERS,
        .method = "GET",
        .path = "/api/v1/releases/chunks/{sha256}",
        .name = "list_chunks",
        .summary = "Get the chunk index of a stored file",
        .example = "/api/v1/releases/chunks/" EXAMPLE_HASH,
        .input = &named_file_type,
        .media_type = "application/octet-stream",
        .run = get_index,
    },
    {
        FOR_PUBLISHERS,
        .method = "POST",
        .path = "/api/v1/releases/blocks/{sha256}",
        .name = "make_blocks",
        .summary = "Compress the next blocks of a manifest whose files are uploaded",
        .example = "/api/v1/releases/blocks/" EXAMPLE_HASH,
        .input = &named_file_type,
        .output = TYPE(OBJECT_OF(struct block_progress, "blocks", block_progress_fields)),
        .run = make_blocks,
    },
    {
        FOR_PUBLISHERS,
        .method = "GET",
        .path = "/api/v1/releases/missing/{sha256}",
        .name = "list_missing_files",
        .summary = "List the files of an uploaded manifest that the server lacks",
        .example = "/api/v1/releases/missing/" EXAMPLE_HASH,
        .input = &named_file_type,
        .output = TYPE(OBJECT_OF(struct missing_files, "files", missing_fields)),
        .run = list_missing,
    },
    {
        FOR_PUBLISHERS,
        .method = "POST",
        .path = "/api/v1/releases/metadata",
        .name = "hand_over_metadata",
        .summary = "Hand over signed roots and targets, which publishes what they add",
        .example = "{\"targets\": \"THE TEXT OF targets.json\"}",
        .status = 204,
        .body_limit = MAX_METADATA_BYTES,
        .input = TYPE(OBJECT_OF(struct signed_metadata, "metadata", metadata_fields)),
        .run = accept_metadata,
    },
    {
        FOR_PUBLISHERS,
        .method = "POST",
        .path = "/api/v1/releases/rollout",
        .name = "roll_out",
        .summary = "Set the share of installs that are offered a version",
        .example = "{\"version\": \"1.5.0\", \"percent\": 50}",
        .input = TYPE(OBJECT_OF(struct offer_request, "rollout", rollout_fields)),
        .output = &release_count_type,
        .run = roll_out,
    },
    {
        FOR_PUBLISHERS,
        .method = "POST",
        .path = "/api/v1/releases/withdraw",
        .name = "withdraw",
        .summary = "Stop offering a version, for good",
        .example = "{\"version\": \"1.5.0\"}",
        .input = TYPE(OBJECT_OF(struct offer_request, "withdrawal", withdrawal_fields)),
        .output = &release_count_type,
        .run = withdraw,
    },
    {
        FOR_PUBLISHERS,
        .method = "POST",
        .path = "/api/v1/releases/prune",
        .name = "prune_releases",
        .summary = "Free the files that only withdrawn and old releases use",
        .example = "{\"keep\": 3, \"preview\": true}",
        .input = TYPE(OBJECT_OF(struct prune_request, "pruning", prune_fields)),
        .output = TYPE(OBJECT_OF(struct prune_result, "pruned", pruned_fields)),
        .run = prune,
    },
    OPERATIONS_END,
};
