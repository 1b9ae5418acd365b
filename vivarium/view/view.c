#include "vivarium/view/view.h"

#include "base/embedded.h"
#include "base/os/thread.h"
#include "http/http.h"
#include "vivarium/view/api.h"

#include <stdlib.h>

#define PAGE_FOLDER "vivarium/view/page"

enum {
    DEFAULT_PORT = 8090,
};

struct view {
    struct game *game;
    struct log log;
    struct http *http;
    struct list waiting; /* belongs to the game's thread */

    struct monitor *lock; /* guards the next two */
    struct list arrived;
    bool is_closing;
};

static bool is_loopback_name(struct span host)
{
    struct address address;
    return span_is(host, "localhost") ||
           (address_parse(host, &address) && address_is_loopback(&address));
}

static struct problem admit(void *context UNUSED, struct request *request)
{
    request->body_limit = 4 * MAX_CODE_BYTES;
    request->caller.limit_factor = 1;
    const char *host = request_header(request, "Host");
    const char *origin = request_header(request, "Origin");
    const char *site = request_header(request, "Sec-Fetch-Site");
    const char *type = request_header(request, "Content-Type");
    struct span name = {0};
    if (!host || !address_split_port(span_of(host), &name, &(int32_t){0}) ||
        !is_loopback_name(name))
        return problem_of(PROBLEM_FORBIDDEN,
                          "this page is only at a loopback address, such as 127.0.0.1");
    const bool is_own =
        (!origin || strcmp(origin, arena_format(&request->arena, "http://%s", host)) == 0) &&
        (!site || strcmp(site, "same-origin") == 0 || strcmp(site, "none") == 0);
    if (!is_own && (strcmp(request->path, "/") != 0 || !request_is_read(request)))
        return problem_of(PROBLEM_FORBIDDEN, "another site may not use this page");
    if (!request_is_read(request) &&
        (!type || !span_skip(&(struct span){type, strlen(type)}, "application/json")))
        return problem_of(PROBLEM_UNSUPPORTED_TYPE,
                          "send JSON, with Content-Type: application/json");
    return NO_PROBLEM;
}

static void refuse(void *context UNUSED, struct request *request, const struct problem *problem)
{
    api_refuse(request, problem);
}

static const char *type_of(const char *path)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".js", "text/javascript"},
                                           {".css", "text/css"},
                                           {".svg", "image/svg+xml"}};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (strcmp(strrchr(path, '.'), types[i][0]) == 0)
            return types[i][1];
    return "text/plain; charset=utf-8";
}

/* Files have the paths that they have in the source tree, so that imports between them need no map.
 */
static void send_file(struct request *request)
{
    const char *path =
        strcmp(request->path, "/") == 0 ? PAGE_FOLDER "/index.html" : request->path + 1;
    const struct embedded_file *file = embedded_files;
    while (file->path && strcmp(file->path, path) != 0)
        file++;
    if (!file->path || !request_is_read(request)) {
        const struct problem problem = problem_of(PROBLEM_NOT_FOUND, "there is no such page");
        api_refuse(request, &problem);
        return;
    }
    request->reply.status = 200;
    request_reply_header(request, "Content-Type", type_of(path));
    request_reply_header(request, "Cache-Control", "no-cache");
    request_reply_header(request, "X-Content-Type-Options", "nosniff");
    request_reply_header(
        request, "Content-Security-Policy",
        "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'");
    buffer_add(&request->reply.body, file->content.data, file->content.length);
}

static void refuse_as_closing(struct request *request)
{
    const struct problem problem = problem_of(PROBLEM_UNAVAILABLE, "the game is closing");
    api_refuse(request, &problem);
}

static void answer(void *context, struct request *request)
{
    struct view *view = context;
    if (request->state)
        return;
    if (strncmp(request->path, "/api/", strlen("/api/")) != 0) {
        send_file(request);
        return;
    }
    struct view_call *call = request->state = arena_alloc(&request->arena, 1, sizeof *call);
    *call = (struct view_call){.request = request,
                               .game = view->game,
                               .query = request_query(request),
                               .since = game_now(view->game)};
    monitor_lock(view->lock);
    if (view->is_closing) {
        refuse_as_closing(request);
    } else {
        request_suspend(request);
        list_append(&view->arrived, &call->in_view);
        monitor_wake(view->lock);
    }
    monitor_unlock(view->lock);
}

static const char *name_reply(const struct request *request UNUSED)
{
    return "page";
}

static int64_t limit_factor(void *context UNUSED, const struct address *address UNUSED)
{
    return 1;
}

static void note_cut(void *context UNUSED, const struct address *address UNUSED,
                     const char *setting UNUSED)
{
}

struct problem view_open(struct game *game, const char *listen, struct view **opened)
{
    struct span host = span_of("127.0.0.1");
    int32_t port = DEFAULT_PORT;
    if (listen && (!address_split_port(span_trim(span_of(listen)), &host, &port) || port < 0))
        return problem_of(PROBLEM_INVALID_FIELD,
                          "--listen must be HOST:PORT, such as 127.0.0.1:8090");
    if (!is_loopback_name(host))
        return problem_of(PROBLEM_INVALID_FIELD,
                          "--listen must be a loopback address, such as 127.0.0.1:8090, since "
                          "whoever reaches the page drives the game");
    struct view *view = *opened = memory_alloc(1, sizeof *view);
    view->game = game;
    view->log.stream = stderr;
    view->log.clock = game->clock;
    view->lock = monitor_new();
    struct http_options options = {arena_copy(&game->arena, host.data, host.length), (uint16_t)port,
                                   1, .limits = {.connections = 64}};
    struct problem problem = http_open(&options, &view->log, &view->http);
    options.port = 0;
    if (problem.code && !listen)
        problem = http_open(&options, &view->log, &view->http);
    TRY(problem);
    return http_serve(view->http, &(struct http_handler){view, admit, NULL, answer, refuse,
                                                         name_reply, limit_factor, note_cut});
}

const char *view_url(const struct view *view)
{
    return http_url(view->http);
}

static void take_arrived(struct view *view, bool is_closing)
{
    monitor_lock(view->lock);
    view->is_closing = is_closing;
    while (view->arrived.first)
        list_append(&view->waiting, list_take_first(&view->arrived));
    monitor_unlock(view->lock);
}

static void answer_waiting(struct view *view, bool is_closing)
{
    take_arrived(view, is_closing);
    for (struct link *each = view->waiting.first, *next; each; each = next) {
        next = each->next;
        struct view_call *call = CONTAINER_OF(each, struct view_call, in_view);
        if (!call->is_done && is_closing)
            refuse_as_closing(call->request);
        else if (!call->is_done && !call->is_started)
            api_answer(call);
        if (call->is_done || is_closing) {
            list_remove(&view->waiting, each);
            request_resume(call->request);
        }
    }
}

void view_serve(struct view *view, int64_t patience)
{
    answer_waiting(view, false);
    monitor_lock(view->lock);
    if (patience > 0 && !view->arrived.first)
        monitor_wait(view->lock, patience);
    monitor_unlock(view->lock);
}

void view_close(struct view *view)
{
    if (!view)
        return;
    answer_waiting(view, true);
    http_stop(view->http);
    http_close(view->http);
    monitor_free(view->lock);
    free(view);
}
