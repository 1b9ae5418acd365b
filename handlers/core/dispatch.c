#include "handlers/core/dispatch.h"

#include "handlers/core/audited.h"
#include "handlers/core/router.h"
#include "handlers/core/traffic.h"
#include "handlers/core/waiter.h"
#include "handlers/wire/decode.h"
#include "server/access/proxy_watch.h"
#include "server/activity/activity.h"
#include "server/rules/limit_factor.h"
#include "server/rules/limit_hits.h"
#include "server/rules/rules.h"

enum stage {
    STAGE_NEW,
    STAGE_AWAITING,
    STAGE_ON_WORKER,
};

/* Work that is handed to another thread. It is allocated only for a call that needs it. */
struct handoff {
    struct completion completion;
    struct task task;
    struct job catching_up;
    struct call *call;
};

struct dispatch {
    struct call call;
    enum stage stage;
    struct handoff *handoff;
    const struct problem *routing; /* set while the admission waits for the store */
};

bool operation_takes_body(const struct operation *operation)
{
    return strcmp(operation->method, "GET") != 0 && strcmp(operation->method, "DELETE") != 0;
}

struct problem call_decode(struct call *call, const struct node *body)
{
    const struct operation *operation = call->operation;
    if (!operation->input)
        return NO_PROBLEM;
    bool reads_query = !body;
    for (const struct field *field = operation->input->fields; field->name; field++)
        reads_query |= (field->flags & IN_QUERY) != 0;
    const struct sources sources = {call->path, reads_query ? request_query(call->request) : NULL,
                                    body};
    call->input = arena_alloc(call->arena, 1, operation->input->size);
    return decode(call->arena, operation->input, &sources, call->input);
}

bool call_does_without_database(const struct call *call)
{
    return store_is_shared(call->app->services.store) && workers_drop_failure(call->reader);
}

static void add_common_headers(const struct call *call)
{
    if (!request_is_read(call->request))
        return;
    request_reply_header(call->request, "X-Content-Type-Options", "nosniff");
    if (!call->operation || call->operation->role == ROLE_ANYONE)
        request_reply_header(call->request, "Access-Control-Allow-Origin", "*");
}

/* Also answers a CORS preflight: scripts of any origin may read, with any headers. */
static void answer_options(struct request *request)
{
    request->reply.status = 204;
    request_reply_header(request, "Access-Control-Allow-Origin", "*");
    request_reply_header(request, "Access-Control-Allow-Methods", "GET, HEAD");
    const char *method = request_header(request, "Access-Control-Request-Method");
    if (method && strcmp(method, "POST") != 0)
        request_reply_header(request, "Access-Control-Allow-Headers", "*");
    request_reply_header(request, "Access-Control-Max-Age", "86400");
}

static void record_refusal(const struct call *call, const struct problem *problem)
{
    call->site->refusals[problem->code]++;
    if (problem->limit)
        limit_hits_add(call->site->limit_hits, call->caller, problem->limit);
    log_write(call->app->services.log, problem->code == PROBLEM_INTERNAL ? LOG_ERROR : LOG_DEBUG,
              "%s %s: %s: %s", call->request->method, call->request->path,
              problem_kind(problem->code)->name, problem->detail);
    /* These two are routine: launchers look for a newer root, and admins open the sign-in page. */
    if (problem->code != PROBLEM_NOT_FOUND && problem->code != PROBLEM_UNAUTHORIZED)
        activity_count_refusal(call->app->activity);
}

static void refuse(void *context, struct request *request, const struct problem *problem)
{
    (void)context;
    struct call *call = request->state;
    const bool has_options =
        problem->code == PROBLEM_METHOD_NOT_ALLOWED ||
        (problem->code == PROBLEM_NOT_FOUND && strcmp(request->path, "*") == 0);
    if (has_options && strcmp(request->method, "OPTIONS") == 0) {
        answer_options(request);
        return;
    }
    const struct problem_kind *kind = problem_kind(problem->code);
    record_refusal(call, problem);
    request->reply.status = kind->status;
    request->reply.body.length = 0;
    if (kind->status == 401)
        request_reply_header(request, "WWW-Authenticate", "Bearer realm=\"Muster\"");
    if (kind->status == 429 || kind->status == 503)
        request_reply_header(request, "Retry-After",
                             arena_format(call->arena, "%d", MAX(problem->retry_after, 1)));
    add_common_headers(call);
    /* What follows the colon is PostgreSQL's reason, which names its host and its user. */
    struct problem shown = *problem;
    char *reason = strstr(shown.detail, ": ");
    if (reason && kind->status == 503 && !call->token && store_is_shared(call->app->services.store))
        *reason = '\0';
    call->protocol->refuse(call, &shown);
}

static void conclude(struct call *call, struct problem problem)
{
    const struct operation *operation = call->operation;
    /* Callers take every refusal to mean that nothing was stored. */
    call->request->reply.is_withheld = problem.code == PROBLEM_OUTCOME_UNKNOWN;
    if (operation->conclude && problem.code != PROBLEM_MALFORMED) {
        const struct problem concluded = operation->conclude(call, problem, call->output);
        /* An operation may turn a refusal into a result, but may not hide a bug. */
        if (problem.code != PROBLEM_INTERNAL) {
            if (problem.code && !concluded.code)
                record_refusal(call, &problem);
            problem = concluded;
        }
    }
    if (problem.code) {
        refuse(call->site, call->request, &problem);
        return;
    }
    add_common_headers(call);
    call->protocol->encode(call);
}

static struct handoff *hand_off(struct call *call, enum stage stage)
{
    struct dispatch *dispatch = CONTAINER_OF(call, struct dispatch, call);
    dispatch->stage = stage;
    if (!dispatch->handoff)
        dispatch->handoff = arena_alloc(call->arena, 1, sizeof *dispatch->handoff);
    dispatch->handoff->call = call;
    request_suspend(call->request);
    return dispatch->handoff;
}

static void resume(struct completion *completion)
{
    request_resume(CONTAINER_OF(completion, struct handoff, completion)->call->request);
}

struct completion *call_await(struct call *call)
{
    if (call->waiter)
        return waiter_arm(call->waiter);
    struct handoff *handoff = hand_off(call, STAGE_AWAITING);
    handoff->completion.done = resume;
    return &handoff->completion;
}

static struct problem run_audited(void *context)
{
    struct call *call = context;
    if (call->operation->decodes_on_worker)
        TRY(call->protocol->decode(call));
    return audited_run(call, NULL);
}

static void run_on_worker(struct task *task, struct db *reader)
{
    struct call *call = CONTAINER_OF(task, struct handoff, task)->call;
    call->reader = reader;
    const struct problem problem = workers_read(reader, call->app->services.log, run_audited, call);
    call->reader = NULL;
    conclude(call, problem);
    request_resume(call->request);
}

static void submit_to_worker(struct call *call)
{
    struct problem problem = call->moves_to ? NO_PROBLEM : traffic_admit_to_worker(call);
    if (problem.code) {
        conclude(call, problem);
        return;
    }
    struct handoff *handoff = hand_off(call, STAGE_ON_WORKER);
    handoff->task.run = run_on_worker;
    handoff->task.owner = call->token ? 0 : address_network(&call->caller->address);
    problem = workers_submit(call->moves_to ? call->moves_to : call->app->workers, &handoff->task);
    if (problem.code) {
        conclude(call, problem);
        request_resume(call->request);
    }
}

static void start(struct dispatch *dispatch)
{
    struct call *call = &dispatch->call;
    struct problem problem =
        call->operation->decodes_on_worker ? NO_PROBLEM : call->protocol->decode(call);
    const struct operation *operation = call->operation;
    call->request->only_reads = operation->only_reads || request_is_read(call->request);
    if (operation->output)
        call->output = arena_alloc(call->arena, 1, operation->output->size);
    if (operation->status)
        call->request->reply.status = operation->status;
    if (problem.code) {
        conclude(call, problem);
    } else if (call->protocol->from_cache && call->protocol->from_cache(call)) {
        add_common_headers(call);
    } else if (operation->on_worker || audited_covers(call)) {
        submit_to_worker(call);
    } else {
        problem = operation->run(call, call->input, call->output);
        if (call->moves_to)
            submit_to_worker(call);
        else if (dispatch->stage == STAGE_NEW)
            conclude(call, problem);
    }
}

static void answer(void *context, struct request *request)
{
    (void)context;
    struct dispatch *dispatch = request->state;
    if (dispatch->stage == STAGE_NEW)
        start(dispatch);
    else if (dispatch->stage == STAGE_AWAITING)
        conclude(&dispatch->call, dispatch->handoff->completion.problem);
}

static void end_piece(struct request *request, struct problem problem)
{
    request->body.length = 0;
    if (problem.code)
        request_refuse(request, problem);
    request_resume(request);
}

static void take_piece_on_worker(struct task *task, struct db *reader)
{
    (void)reader;
    struct call *call = CONTAINER_OF(task, struct handoff, task)->call;
    const struct buffer *body = &call->request->body;
    end_piece(call->request,
              call->operation->take_piece(call, (struct span){body->data, body->length}));
}

static void take_piece(void *context, struct request *request)
{
    (void)context;
    struct call *call = request->state;
    struct handoff *handoff = hand_off(call, STAGE_NEW);
    handoff->task.run = take_piece_on_worker;
    const struct problem problem = workers_submit(call->app->workers, &handoff->task);
    if (problem.code)
        end_piece(request, problem);
}

const struct token *call_bearer_token(const struct call *call)
{
    const char *header = request_header(call->request, "Authorization");
    struct span secret = span_trim(span_of(header ? header : ""));
    return span_skip(&secret, "Bearer ") ? tokens_check(call->app->tokens, secret, call->arena)
                                         : NULL;
}

/* An invalid token counts as none, so a public route still answers. */
static void identify(struct call *call)
{
    call->token =
        call->protocol->identify ? call->protocol->identify(call) : call_bearer_token(call);
    call->role = call->token ? call->token->role : ROLE_ANYONE;
}

static struct problem authorize(const struct call *call)
{
    const enum role needed = call->operation->role;
    if (role_allows(call->role, needed))
        return NO_PROBLEM;
    if (call->token)
        return problem_of(PROBLEM_FORBIDDEN, "this needs a token of the role %s, not %s",
                          role_name(needed), role_name(call->role));
    if (request_header(call->request, "Authorization"))
        return problem_of(PROBLEM_UNAUTHORIZED,
                          "the token is not valid: it is mistyped, revoked or another server's");
    return problem_of(PROBLEM_UNAUTHORIZED,
                      "this needs a token of the role %s, sent as Authorization: Bearer TOKEN",
                      role_name(needed));
}

static int64_t limit_factor_of(void *context, const struct address *address)
{
    const struct site *site = context;
    return limit_factor(site->app->rules, app_settings(site->app), address);
}

static bool must_catch_up(const struct call *call)
{
    struct store *store = call->app->services.store;
    if (!store_is_shared(store) || !call->operation)
        return false;
    const bool is_privileged =
        call->role != ROLE_GAME &&
        (request_header(call->request, "Authorization") ||
         (call->protocol->identify && request_header(call->request, "Cookie")));
    const bool is_sign_in = call->protocol->identify && !request_is_read(call->request);
    return (is_privileged || is_sign_in || call->operation->reads_latest) &&
           !store_health(store).code;
}

/* Routes a new request, and suspends it if it must wait for the store. */
static struct problem begin_call(struct site *site, struct request *request)
{
    struct dispatch *dispatch = arena_alloc(&request->arena, 1, sizeof *dispatch);
    struct call *call = &dispatch->call;
    *call = (struct call){.site = site,
                          .app = site->app,
                          .request = request,
                          .arena = &request->arena,
                          .caller = &request->caller};
    request->state = dispatch;
    proxy_watch_note(site->app->proxy_watch, call->caller, request->is_relayed);
    const struct problem routing = router_find(site->routes, call);
    identify(call);
    if (must_catch_up(call)) {
        dispatch->routing = ARENA_CLONE(call->arena, &routing);
        struct handoff *handoff = hand_off(call, STAGE_NEW);
        handoff->completion.done = resume;
        handoff->catching_up.completion = &handoff->completion;
        store_catch_up(site->app->services.store, &handoff->catching_up);
    }
    return routing;
}

static struct problem admit(void *context, struct request *request)
{
    struct site *site = context;
    const struct dispatch *resumed = request->state;
    request->caller.limit_factor = limit_factor_of(site, &request->caller.address);
    const struct problem routing = resumed ? *resumed->routing : begin_call(site, request);
    struct dispatch *dispatch = request->state;
    struct call *call = &dispatch->call;
    if (resumed)
        identify(call);
    else if (dispatch->routing)
        return NO_PROBLEM;
    request->has_token = call->token != NULL;
    const bool admits_later =
        !routing.code && call->protocol->admits_later && operation_takes_body(call->operation);
    /* Admins are exempt, so that one who has banned their own address can end the ban. */
    if (call->role != ROLE_ADMIN && !admits_later)
        TRY(rules_admit(site->app->rules, call->caller));
    TRY(traffic_admit(call));
    TRY(routing);
    TRY(authorize(call));
    request->in_pieces = call->operation->take_piece != NULL;
    const int64_t max_body = app_settings(site->app)->limits.max_body;
    request->body_limit_setting = call->operation->body_limit ? NULL : "limits.max_body";
    request->body_limit = call->operation->body_limit ? call->operation->body_limit
                          : max_body                  ? (size_t)max_body
                                                      : SIZE_MAX;
    return NO_PROBLEM;
}

static const char *name_of(const struct request *request)
{
    const struct call *call = request->state;
    return call->operation ? call->operation->name : "none";
}

static void note_cut(void *context, const struct address *address, const char *setting)
{
    const struct site *site = context;
    const struct caller caller = {*address, clock_now(site->app->services.clock)};
    limit_hits_add(site->limit_hits, &caller, setting);
}

struct http_handler dispatch_handler(struct site *site)
{
    return (struct http_handler){.context = site,
                                 .admit = admit,
                                 .take_piece = take_piece,
                                 .answer = answer,
                                 .refuse = refuse,
                                 .name = name_of,
                                 .limit_factor = limit_factor_of,
                                 .note_cut = note_cut};
}
