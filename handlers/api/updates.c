/* What anybody may read: the version check, the list of releases, and the repository's files. */
#include "formats/chunks/block.h"
#include "handlers/api/common.h"
#include "handlers/api/protocol.h"
#include "handlers/api/releases.h"
#include "http/range.h"

#include <inttypes.h>

enum {
    CHECK_SECONDS = 900,
};

static const struct field question_fields[] = {
    FIELD(struct update_question, version, &type_version, REQUIRED, "What the caller runs."),
    FIELD(struct update_question, platform, &type_label, REQUIRED, "Such as linux-x86_64."),
    FIELD(struct update_question, track, &type_label, OPTIONAL, NULL, DEFAULT_TRACK),
    FIELD(struct update_question, install, &type_uuid, OPTIONAL | BY_POINTER,
          "Places the caller in a staged rollout. Not the peer's secret id."),
    FIELDS_END,
};

struct update_answer {
    bool update;
    const char *version;
    const char *url;
    const bool *critical;
    const char *notes;
    int64_t check_in;
    const char *files_url;
};

static const struct field update_fields[] = {
    FIELD(struct update_answer, files_url, &type_text, OMITTED_IF_NULL,
          "Where to fetch files first. It is left out unless `releases.files_url` is set."),
    FIELD(struct update_answer, update, &type_boolean, REQUIRED,
          "If false, only `check_in` and `files_url` come with it."),
    FIELD(struct update_answer, check_in, &type_count, REQUIRED,
          "Seconds until the next check is due."),
    FIELD(struct update_answer, version, &type_text, OMITTED_IF_NULL),
    FIELD(struct update_answer, url, &type_text, OMITTED_IF_NULL, "The signed manifest."),
    FIELD(struct update_answer, critical, &type_boolean, BY_POINTER | OMITTED_IF_NULL,
          "This release is critical, or one that it skips is."),
    FIELD(struct update_answer, notes, &type_text, OMITTED_IF_NULL),
    FIELDS_END,
};

static struct problem check(struct call *call, const void *input, void *output)
{
    struct update_answer *answer = output;
    bool *critical = arena_alloc(call->arena, 1, sizeof *critical);
    const struct release *release = repository_offer(call_repository(call), input, critical);
    answer->check_in = CHECK_SECONDS;
    request_reply_header(call->request, "Cache-Control", "no-cache");
    answer->files_url = app_settings(call->app)->releases.files_url.whole;
    if (!release)
        return NO_PROBLEM;
    answer->update = true;
    answer->version = release->id.version.text;
    answer->url = call_manifest_url(call, release);
    answer->critical = critical;
    answer->notes = release->notes;
    return NO_PROBLEM;
}

struct listed_release {
    struct release release;
    const char *url;
    int64_t peers;
    const char *fallback;
};

struct release_page {
    ARRAY_OF(struct listed_release) releases;
    const int64_t *root_expires;
    const int64_t *targets_expires;
    const char *next;
};

static const struct field offer_fields[] = {
    FIELD_AS("name", struct offer, track, &type_label, REQUIRED),
    FIELD(struct offer, percent, &type_count, REQUIRED,
          "The share of installs that are offered it."),
    FIELDS_END,
};

#define RELEASE_FIELD(name, member, ...) \
    FIELD_AS(name, struct listed_release, release.member, __VA_ARGS__)

static const struct field listed_fields[] = {
    RELEASE_FIELD("version", id.version, &type_spelled_version, REQUIRED),
    RELEASE_FIELD("platform", id.platform, &type_label, REQUIRED),
    RELEASE_FIELD("tracks", offers,
                  TYPE(LIST_OF(TYPE(OBJECT_OF(struct offer, "track", offer_fields)))), REQUIRED),
    RELEASE_FIELD("critical", critical, &type_boolean, REQUIRED),
    RELEASE_FIELD("withdrawn", withdrawn, &type_boolean, REQUIRED,
                  "It is not offered. A recalled or pruned release is withdrawn too."),
    RELEASE_FIELD("recalled", recalled, &type_boolean, REQUIRED),
    FIELD(struct listed_release, fallback, &type_text, OPTIONAL,
          "Where installs of a recalled release go, if no newer one is offered."),
    RELEASE_FIELD("pruned", pruned, &type_boolean, REQUIRED, "Its files have been freed."),
    RELEASE_FIELD("published_at", published_at, &type_time, REQUIRED),
    RELEASE_FIELD("size", size, &type_count, REQUIRED, "Of all its files, in bytes."),
    RELEASE_FIELD("files", files, &type_count, REQUIRED),
    RELEASE_FIELD("sha256", manifest.digest, &type_digest, REQUIRED, "Of the manifest."),
    RELEASE_FIELD("notes", notes, &type_text, REQUIRED),
    FIELD(struct listed_release, url, &type_text, REQUIRED, "The signed manifest."),
    FIELD(struct listed_release, peers, &type_count, REQUIRED,
          "Registered peers that run this version, on any platform. Each platform's row "
          "repeats the count, so do not add them up."),
    FIELDS_END,
};

static const struct field page_fields[] = {
    FIELD(struct release_page, releases,
          TYPE(LIST_OF(TYPE(OBJECT_OF(struct listed_release, "release", listed_fields)))), REQUIRED,
          "The newest version first."),
    FIELD(struct release_page, root_expires, &type_time, OPTIONAL | BY_POINTER),
    FIELD(struct release_page, targets_expires, &type_time, OPTIONAL | BY_POINTER,
          "Updates stop when either has passed."),
    NEXT_FIELD(struct release_page),
    FIELDS_END,
};

static const int64_t *expiry_of(const struct repository *repository, enum tuf_role role)
{
    const struct signed_file *file = repository_signed_file(repository, role, 0);
    return file ? &file->expires : NULL;
}

static struct problem list(struct call *call, const void *input, void *output)
{
    const struct repository *repository = call_repository(call);
    const struct headcounts headcounts =
        peers_by_version(call->app->peers, &(struct slice){0}, call->caller->now, call->arena);
    struct release_page *page = output;
    struct release_list shown = repository->releases;
    page->next = PAGING_CUT(call->arena, input, shown);
    for (size_t i = 0; i < shown.count; i++) {
        const struct release *release = &shown.items[i];
        const struct listed_release listed = {
            *release, call_manifest_url(call, release), release_uptake(&headcounts, release),
            release->fallback.text[0] ? release->fallback.text : NULL};
        *ARENA_PUSH(call->arena, page->releases) = listed;
    }
    page->root_expires = expiry_of(repository, TUF_ROOT);
    page->targets_expires = expiry_of(repository, TUF_TARGETS);
    return NO_PROBLEM;
}

static struct span path_value(const struct call *call, const char *name)
{
    return node_find(call->path, name)->text;
}

static struct problem nothing_here(const struct call *call)
{
    return problem_of(PROBLEM_NOT_FOUND, "there is nothing at %.300s", call->request->path);
}

/* ROLE.json, or VERSION.ROLE.json */
static struct problem get_metadata(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    /* Also for a 404, by which a client learns that there is no newer root. */
    request_reply_header(call->request, "Cache-Control", "no-cache");
    struct span name = path_value(call, "name");
    int64_t version = 0;
    if (span_take_digits(&name, &version) && (!version || !span_skip(&name, ".")))
        return nothing_here(call);
    const struct repository *repository = call_repository(call);
    for (enum tuf_role role = 0; role < TUF_ROLES; role++) {
        const struct signed_file *file = repository_signed_file(repository, role, version);
        if (file && span_is(name, tuf_roles[role].name)) {
            buffer_add(&call->request->reply.body, file->bytes.data, file->bytes.length);
            return NO_PROBLEM;
        }
    }
    return nothing_here(call);
}

static void send_open_file(struct call *call, int file, int64_t size, const char *tag,
                           bool named_by_hash)
{
    request_reply_header(call->request, "Cache-Control",
                         named_by_hash ? "public, max-age=31536000, immutable" : "no-cache");
    range_reply(call->request, file, size, arena_format(call->arena, "\"%s\"", tag));
}

/* A file that is not in this server's cache yet is left to a thread that may wait for it. */
static struct problem open_file(struct call *call, enum blob_kind kind, const struct digest *name,
                                int *file, int64_t *size)
{
    const struct blob_store *blob_store = releases_blob_store(call->app->releases);
    if (call->reader || !blob_store_must_fetch(blob_store, kind, name))
        return blob_store_open_file(blob_store, kind, name, file, size);
    call->moves_to = releases_fetchers(call->app->releases);
    return problem_of(PROBLEM_UNAVAILABLE, "the file is being fetched");
}

static struct problem send_file(struct call *call, const struct digest *digest, bool named_by_hash)
{
    int file = -1;
    int64_t size = 0;
    TRY(open_file(call, BLOB_FILE, digest, &file, &size));
    send_open_file(call, file, size, digest_text(call->arena, digest), named_by_hash);
    return NO_PROBLEM;
}

/* A block's name does not fix its compressed bytes, so its tag has the size too. */
static struct problem send_block(struct call *call, const struct digest *name, bool named_by_hash)
{
    int file = -1;
    int64_t size = 0;
    TRY(open_file(call, BLOB_BLOCK, name, &file, &size));
    send_open_file(call, file, size,
                   arena_format(call->arena, "%s-%" PRId64, digest_text(call->arena, name), size),
                   named_by_hash);
    return NO_PROBLEM;
}

/* Stands in for the manifest's own row, for its media type. The reply is counted under `name`. */
static const struct operation compressed_manifest = {
    .method = "GET", .name = "get_manifest", .media_type = "application/zstd"};

/* manifest.json, or SHA256.manifest.json. With ?compression=zstd, the reply may be a zstd frame. */
static struct problem get_manifest(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    struct release_id id;
    if (!spelled_version_parse(path_value(call, "version"), &id.version) ||
        !label_parse(path_value(call, "platform"), &id.platform))
        return nothing_here(call);
    const struct release *release = repository_find(call_repository(call), &id);
    if (!release)
        return nothing_here(call);
    const struct digest *digest = &release->manifest.digest;
    struct span name = path_value(call, "name");
    const bool named_by_hash =
        span_skip(&name, arena_format(call->arena, "%s.", digest_text(call->arena, digest)));
    if (!span_is(name, "manifest.json"))
        return nothing_here(call);
    const struct node *compression = node_find(request_query(call->request), "compression");
    if (compression && span_is(compression->text, "zstd") &&
        release->manifest.size >= BLOCK_MIN_COMPRESSED_MANIFEST) {
        const struct problem problem = send_block(call, digest, named_by_hash);
        if (!problem.code)
            call->operation = &compressed_manifest;
        if (!problem.code || (call->moves_to && !call->reader))
            return problem;
    }
    return send_file(call, digest, named_by_hash);
}

static struct problem get_block(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    struct digest name;
    return digest_parse(path_value(call, "sha256"), &name) ? send_block(call, &name, true)
                                                           : nothing_here(call);
}

static struct problem get_file(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    struct digest digest;
    return digest_parse(path_value(call, "sha256"), &digest) ? send_file(call, &digest, true)
                                                             : nothing_here(call);
}

const struct operation update_operations[] = {
    {
        .method = "GET",
        .path = "/api/v1/updates",
        .name = "check_for_update",
        .summary = "Ask whether there is a newer release for this install",
        .example = "/api/v1/updates?version=1.4.0&platform=linux-x86_64",
        .protocol = &api_protocol,
        .input = TYPE(OBJECT_OF(struct update_question, "query", question_fields)),
        .output = TYPE(OBJECT_OF(struct update_answer, "update", update_fields)),
        .run = check,
    },
    {
        .method = "GET",
        .path = "/api/v1/releases",
        .name = "list_releases",
        .summary = "List the releases",
        .example = "/api/v1/releases",
        .protocol = &api_protocol,
        .on_worker = true,
        .input = &type_paging,
        .output = TYPE(OBJECT_OF(struct release_page, "releases", page_fields)),
        .run = list,
    },
    {
        .method = "GET",
        .path = "/updates/metadata/{name}.json",
        .name = "get_metadata",
        .protocol = &api_protocol,
        .is_download = true,
        .media_type = "application/json",
        .reads_latest = true,
        .run = get_metadata,
    },
    {
        .method = "GET",
        .path = "/updates/targets/releases/{version}/{platform}/{name}",
        .name = "get_manifest",
        .protocol = &api_protocol,
        .is_download = true,
        .media_type = "application/json",
        .reads_latest = true,
        .run = get_manifest,
    },
    {
        .method = "GET",
        .path = "/updates/files/{sha256}",
        .name = "get_release_file",
        .protocol = &api_protocol,
        .is_download = true,
        .media_type = "application/octet-stream",
        .run = get_file,
    },
    {
        .method = "GET",
        .path = "/updates/blocks/{sha256}",
        .name = "get_release_block",
        .protocol = &api_protocol,
        .is_download = true,
        .media_type = "application/octet-stream",
        .run = get_block,
    },
    OPERATIONS_END,
};
