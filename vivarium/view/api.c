#include "vivarium/view/api.h"

#include "base/text/utf8.h"
#include "vivarium/world/species.h"

#include <stdlib.h>

/* A request for the next tick is answered after this long, also in a pause. */
#define LONGEST_WAIT (SECOND / 2)

static void add_json_headers(struct request *request, unsigned status)
{
    request->reply.status = status;
    request_reply_header(request, "Content-Type", "application/json");
    request_reply_header(request, "Cache-Control", "no-store");
    request_reply_header(request, "X-Content-Type-Options", "nosniff");
}

/* Takes the reference to `reply`. */
static void send_json(struct request *request, unsigned status, json_t *reply)
{
    add_json_headers(request, status);
    char *text = json_dumps(reply, JSON_COMPACT);
    buffer_add_text(&request->reply.body, text ? text : "{}");
    free(text);
    json_decref(reply);
}

void api_refuse(struct request *request, const struct problem *problem)
{
    char *detail = arena_text(&request->arena, problem->detail);
    sandbox_clean_text(detail, strlen(detail));
    send_json(request, problem_kind(problem->code)->status, json_pack("{ss}", "detail", detail));
}

static struct problem finish(struct view_call *call, json_t *reply)
{
    send_json(call->request, 200, reply);
    call->is_done = true;
    return NO_PROBLEM;
}

static void fail(struct view_call *call, struct problem problem)
{
    api_refuse(call->request, &problem);
    call->is_done = true;
}

/* Returns "" if the query lacks it. */
static const char *query_text(const struct view_call *call, const char *name)
{
    const struct node *found = node_find(call->query, name);
    return found && utf8_valid_length(found->text) == found->text.length ? found->text.data : "";
}

static struct problem get_map(struct view_call *call, const json_t *input UNUSED)
{
    return finish(call, snapshot_of_map(call->game->world));
}

static struct problem get_state(struct view_call *call, const json_t *input UNUSED)
{
    int64_t after;
    int64_t chosen = 0;
    const bool waits = span_to_integer(span_of(query_text(call, "after")), &after) &&
                       after == call->game->world->tick;
    span_to_integer(span_of(query_text(call, "creature")), &chosen);
    call->is_done = !waits || game_now(call->game) - call->since >= LONGEST_WAIT;
    if (call->is_done) {
        add_json_headers(call->request, 200);
        snapshot_write(&call->request->reply.body, call->game, (uint32_t)chosen);
    }
    return NO_PROBLEM;
}

static struct problem introduce_code(struct view_call *call, struct span code, enum origin origin)
{
    struct introduced introduced = {0};
    TRY(game_introduce(call->game, code, NULL, origin, &introduced));
    return finish(call, json_pack("{ss sb}", "name", introduced.species->definition.name.shown,
                                  "released", introduced.gets_founders));
}

static struct problem introduce(struct view_call *call, const json_t *input)
{
    const json_t *code = json_object_get(input, "code");
    if (!json_is_string(code))
        return problem_of(PROBLEM_INVALID_FIELD, "code must be a creature's file, as a string");
    const struct span text = {json_string_value(code), json_string_length(code)};
    return introduce_code(call, definition_normalize(&call->request->arena, text),
                          json_is_true(json_object_get(input, "trial")) ? ORIGIN_TRIAL
                                                                        : ORIGIN_EDITOR);
}

static struct problem add_samples(struct view_call *call, const json_t *input UNUSED)
{
    TRY(game_introduce_samples(call->game));
    return finish(call, json_object());
}

static struct problem set_speed(struct view_call *call, const json_t *input)
{
    const json_t *speed = json_object_get(input, "speed");
    if (!json_is_integer(speed) || json_integer_value(speed) < 0 ||
        json_integer_value(speed) > MAX_SPEED)
        return problem_of(PROBLEM_INVALID_FIELD, "speed must be a whole number from 0 to %d",
                          MAX_SPEED);
    call->game->speed = (int)json_integer_value(speed);
    return finish(call, json_object());
}

static struct problem quit(struct view_call *call, const json_t *input UNUSED)
{
    call->game->is_quitting = true;
    return finish(call, json_object());
}

/* Takes the result of a function of muster.h, whose callback then finishes the call. */
static struct problem wait_for(struct view_call *call, enum muster_status status)
{
    call->is_started = status == MUSTER_OK;
    return call->is_started ? NO_PROBLEM
                            : problem_of(PROBLEM_UNAVAILABLE, "%s", muster_status_text(status));
}

static struct problem need_server(const struct view_call *call)
{
    return call->game->muster
               ? NO_PROBLEM
               : problem_of(PROBLEM_NOT_FOUND, "this world plays alone, with no server");
}

static bool has_failed(struct view_call *call, const struct muster_error *error)
{
    if (error)
        fail(call, problem_of(PROBLEM_RULE_FAILED, "%s", error->detail));
    return error != NULL;
}

static void take_catalogue(void *call, const struct muster_error *error,
                           const struct muster_catalogue *catalogue)
{
    if (has_failed(call, error))
        return;
    json_t *list = json_array();
    for (size_t i = 0; i < catalogue->count; i++) {
        const struct muster_species *each = catalogue->items[i];
        json_array_append_new(list, json_pack("{ss ss ss sI sI sb}", "name", each->name, "kind",
                                              each->kind, "author", each->author, "population",
                                              (json_int_t)each->population, "worlds",
                                              (json_int_t)each->peers, "extinct", each->extinct));
    }
    finish(call, json_pack("{so ss?}", "species", list, "next", catalogue->next));
}

static struct problem get_catalogue(struct view_call *call, const json_t *input UNUSED)
{
    TRY(need_server(call));
    const char *cursor = query_text(call, "cursor");
    const struct muster_species_query query = {sizeof query, .cursor = cursor[0] ? cursor : NULL};
    return wait_for(call, muster_list_species(call->game->muster, &query, take_catalogue, call));
}

/* Lua takes any bytes, and JSON only UTF-8. */
static void show_code(void *context, const struct muster_error *error, const void *code,
                      size_t length)
{
    struct view_call *call = context;
    if (has_failed(call, error))
        return;
    length = MIN(length, MAX_CODE_BYTES);
    char *text = arena_copy(&call->request->arena, code, length);
    for (size_t at = 0; (at += utf8_valid_length((struct span){text + at, length - at})) < length;)
        text[at] = '?';
    finish(call, json_pack("{ss%}", "code", text, length));
}

static struct problem get_code(struct view_call *call, const json_t *input UNUSED)
{
    const char *name = query_text(call, "name");
    const struct species *species = strcmp(query_text(call, "trial"), "true") == 0
                                        ? species_find_trial(call->game->world)
                                        : species_find(call->game->world, name);
    if (species) {
        show_code(call, NULL, species->definition.code.data, species->definition.code.length);
        return NO_PROBLEM;
    }
    TRY(need_server(call));
    return wait_for(call, muster_get_code(call->game->muster, name, show_code, call));
}

static void take_extinct(void *call, const struct muster_error *error, const void *code,
                         size_t length)
{
    const struct problem problem =
        has_failed(call, error) ? NO_PROBLEM
                                : introduce_code(call, span_of_bytes(code, length), ORIGIN_PROVEN);
    if (problem.code)
        fail(call, problem);
}

static struct problem reintroduce(struct view_call *call, const json_t *input)
{
    TRY(need_server(call));
    const char *name = json_string_value(json_object_get(input, "name"));
    if (!name)
        return problem_of(PROBLEM_INVALID_FIELD, "name must be a species' name, as a string");
    return wait_for(call, muster_reintroduce_species(call->game->muster, name, take_extinct, call));
}

void api_answer(struct view_call *call)
{
    static const struct {
        const char *method;
        const char *path;
        struct problem (*run)(struct view_call *call, const json_t *input);
    } routes[] = {
        {"GET", "/api/map", get_map},
        {"GET", "/api/state", get_state},
        {"GET", "/api/catalogue", get_catalogue},
        {"GET", "/api/code", get_code},
        {"POST", "/api/introduce", introduce},
        {"POST", "/api/reintroduce", reintroduce},
        {"POST", "/api/samples", add_samples},
        {"POST", "/api/speed", set_speed},
        {"POST", "/api/quit", quit},
    };
    const struct request *request = call->request;
    json_t *input =
        request->body.length ? json_loadb(request->body.data, request->body.length, 0, NULL) : NULL;
    struct problem problem = problem_of(PROBLEM_NOT_FOUND, "there is no such request");
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(request->method, routes[i].method) == 0 &&
            strcmp(request->path, routes[i].path) == 0)
            problem = request->body.length && !input
                          ? problem_of(PROBLEM_MALFORMED, "the body is not JSON")
                          : routes[i].run(call, input);
    json_decref(input);
    if (problem.code)
        fail(call, problem);
}
