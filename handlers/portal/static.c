/* Static files. They never change while the server runs. */
#include "handlers/portal/operations.h"
#include "handlers/portal/page.h"
#include "handlers/portal/portal.h"
#include "handlers/site.h"

struct static_file_query {
    const char *file;
    const char *v;
};

static const struct field file_fields[] = {
    FIELD(struct static_file_query, file, &type_text, REQUIRED | IN_PATH),
    FIELD(struct static_file_query, v, &type_text, OPTIONAL),
    FIELDS_END,
};

static const char *media_type_of(const char *file)
{
    static const char *const types[][2] = {
        {".css", "text/css; charset=utf-8"},
        {".js", "text/javascript; charset=utf-8"},
        {".html", MEDIA_HTML},
        {".svg", MEDIA_SVG},
        {".png", "image/png"},
        {".jpg", "image/jpeg"},
        {".jpeg", "image/jpeg"},
        {".gif", "image/gif"},
        {".webp", "image/webp"},
        {".ico", "image/x-icon"},
        {".woff2", "font/woff2"},
        {".txt", "text/plain; charset=utf-8"},
    };
    const char *extension = strrchr(file, '.');
    for (size_t i = 0; extension && i < COUNT_OF(types); i++)
        if (span_is(span_of(extension), types[i][0]))
            return types[i][1];
    return "application/octet-stream";
}

static struct problem get_file(struct call *call, const void *input, void *output UNUSED)
{
    const struct static_file_query *query = input;
    const struct span *content = assets_find(&call->site->portal->assets,
                                             arena_format(call->arena, "static/%s", query->file));
    if (!content)
        return problem_of(PROBLEM_NOT_FOUND, "there is no file %.200s", query->file);
    buffer_add(&call->request->reply.body, content->data, content->length);
    return NO_PROBLEM;
}

static struct problem decode_request(struct call *call)
{
    return call_decode(call, NULL);
}

static struct cache_key key_of(const struct call *call)
{
    const struct static_file_query *query = call->input;
    return (struct cache_key){~secret_hash_text(&call->app->services.secret, query->file), 0};
}

static void add_headers(struct call *call)
{
    const struct static_file_query *query = call->input;
    const bool stamped = query->v && strcmp(query->v, call->site->portal->assets.stamp) == 0;
    page_add_headers(call->request, media_type_of(query->file));
    request_reply_header(call->request, "Cache-Control",
                         stamped ? "public, max-age=31536000, immutable" : "no-cache");
}

static bool from_cache(struct call *call)
{
    const bool found = cache_serve(call->site->portal->cache, key_of(call), call->request);
    if (found)
        add_headers(call);
    return found;
}

static void encode_reply(struct call *call)
{
    const struct static_file_query *query = call->input;
    add_headers(call);
    cache_store(call->site->portal->cache, key_of(call), media_type_of(query->file), call->request);
}

static const struct protocol file_protocol = {.decode = decode_request,
                                              .from_cache = from_cache,
                                              .encode = encode_reply,
                                              .refuse = page_refuse};

const struct operation static_operations[] = {
    {
        .method = "GET",
        .path = "/static/{file*}",
        .name = "static_file",
        .protocol = &file_protocol,
        .on_worker = true,
        .input = TYPE(OBJECT_OF(struct static_file_query, "query", file_fields)),
        .run = get_file,
    },
    OPERATIONS_END,
};
