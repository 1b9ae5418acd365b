/* /downloads/{platform} and /downloads/{platform}.zip. */
#include "base/text/escape.h"
#include "formats/starter/starter.h"
#include "handlers/api/releases.h"
#include "handlers/portal/downloads/downloads.h"
#include "handlers/portal/page.h"
#include "http/range.h"

#include <assert.h>
#include <inttypes.h>

struct file_query {
    struct label track;
};

static const struct field query_fields[] = {
    FIELD(struct file_query, track, &type_label, OPTIONAL, NULL, DEFAULT_TRACK),
    FIELDS_END,
};

static struct problem find_offer(struct call *call, const struct file_query *query,
                                 struct download_offer *offer)
{
    struct label platform;
    *offer = (struct download_offer){0};
    if (!label_parse(node_find(call->path, "platform")->text, &platform))
        return problem_of(PROBLEM_NOT_FOUND, "there is nothing at %.200s", call->request->path);
    return downloads_find(call->app->downloads, call_repository(call), &platform, &query->track,
                          offer);
}

/* The name is given twice, as RFC 6266 advises: in ASCII for programs such as curl, and whole. */
static void add_file_headers(struct call *call, const char *name, const char *media_type)
{
    struct buffer value = {0};
    buffer_add_text(&value, "attachment; filename=\"");
    for (const char *letter = name; *letter; letter++) {
        const bool is_plain = *letter >= ' ' && *letter <= '~' && !strchr("\"\\/%;", *letter);
        buffer_add(&value, is_plain ? letter : "_", 1);
    }
    buffer_add_text(&value, "\"; filename*=UTF-8''");
    escape_url(&value, span_of(name));
    request_reply_header(call->request, "Content-Disposition", view_take(call->arena, &value));
    request_reply_header(call->request, "Content-Type", media_type);
}

static struct problem get_starter(struct call *call, const void *input, void *output UNUSED)
{
    struct download_offer offer;
    TRY(find_offer(call, input, &offer));
    if (!offer.starter.content.size) {
        call->request->reply.status = 302;
        request_reply_header(call->request, "Location",
                             arena_format(call->arena, "%s/downloads/%s.zip%s",
                                          app_settings(call->app)->server.public_url.path,
                                          offer.release->id.platform.text,
                                          page_query_of(call, "track")));
        return NO_PROBLEM;
    }
    const struct digest *digest = &offer.starter.content.digest;
    int file;
    int64_t size;
    TRY(blob_store_open_file(releases_blob_store(call->app->releases), BLOB_FILE, digest, &file,
                             &size));
    const char *extension = strrchr(offer.starter.name, '.');
    add_file_headers(call, offer.starter.name,
                     extension && strcmp(extension, ".gz") == 0 ? "application/gzip"
                                                                : "application/octet-stream");
    range_reply(call->request, file, size,
                arena_format(call->arena, "\"%s\"", digest_text(call->arena, digest)));
    return NO_PROBLEM;
}

struct zip_reply {
    struct completion completion;
    struct call *call;
    struct zip_download *download;
};

static void end_piece(struct completion *completion)
{
    struct call *call = CONTAINER_OF(completion, struct zip_reply, completion)->call;
    if (completion->problem.code) {
        log_write(call->app->services.log, LOG_ERROR, "a download of %s was cut short: %s",
                  call->request->path, completion->problem.detail);
        call->request->reply.body.length = 0;
    }
    request_resume(call->request);
}

static void begin_piece(void *context)
{
    struct zip_reply *reply = context;
    struct reply *sent = &reply->call->request->reply;
    zip_download_next(reply->download, sent->stream.offset, &sent->body, &reply->completion);
}

static void close_zip(void *download)
{
    zip_download_close(download);
}

static struct problem get_zip(struct call *call, const void *input, void *output UNUSED)
{
    struct download_offer offer;
    struct zip_reply *reply = arena_alloc(call->arena, 1, sizeof *reply);
    *reply = (struct zip_reply){.completion.done = end_piece, .call = call};
    TRY(find_offer(call, input, &offer));
    assert(offer.release);
    TRY(zip_download_open(call->app->downloads, offer.release, call->caller, &reply->download));
    request_defer(call->request, close_zip, reply->download);
    const char *game = starter_file_name(call->arena, app_settings(call->app)->game.name.shown);
    add_file_headers(
        call,
        arena_format(call->arena, "%s-%s-%s.zip", game, RELEASE_ID_ARGUMENTS(offer.release->id)),
        "application/zip");
    request_reply_header(call->request, "Accept-Ranges", "bytes");
    request_reply_header(call->request, "ETag",
                         arena_format(call->arena, "\"%s-%" PRId64 "-%" PRId64 "\"",
                                      digest_text(call->arena, &offer.release->manifest.digest),
                                      offer.release->published_at, offer.zip_size));
    call->request->reply.stream = (struct reply_stream){offer.zip_size, begin_piece, reply};
    return NO_PROBLEM;
}

static struct problem decode_request(struct call *call)
{
    return call_decode(call, NULL);
}

/* The same address gives another file after each release. */
static void encode_reply(struct call *call)
{
    request_reply_header(call->request, "Cache-Control", "no-cache");
}

/* A person follows these links, so a refusal is a page. */
static const struct protocol file_protocol = {
    .decode = decode_request, .encode = encode_reply, .refuse = page_refuse};

#define DOWNLOAD(route, operation_name) \
    .method = "GET", .path = (route), .name = (operation_name), .protocol = &file_protocol, \
    .on_worker = true, .is_download = true, \
    .input = TYPE(OBJECT_OF(struct file_query, "query", query_fields))

const struct operation download_file_operations[] = {
    {DOWNLOAD("/downloads/{platform}.zip", "download_zip"), .run = get_zip},
    {DOWNLOAD("/downloads/{platform}", "download_starter"), .run = get_starter},
    OPERATIONS_END,
};
