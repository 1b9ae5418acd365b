/* `muster area`: an area server. It answers the tasks of one or more servers (area/decider.h). Each
 * server has a thread of its own, so one that is down or slow holds up no other. */
#include "area/decider.h"
#include "base/log.h"
#include "base/os/system.h"
#include "base/os/thread.h"
#include "cli/commands.h"
#include "cli/shared/remote.h"
#include "client/net/websocket.h"
#include "server/world/world.h"

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#define RETRY_INTERVAL (SECOND / 2)

struct area_options {
    struct option_list servers;
    const char *name;
    bool is_built_in;
};

struct area_link {
    struct websocket_options options;
    struct websocket *websocket;
    struct decider decider;
    struct buffer verdict;
    struct problem fatal;
    atomic_bool *is_stopping;
    struct thread *thread;
};

static void answer(void *context, struct span task)
{
    struct area_link *link = context;
    link->verdict.length = 0;
    const struct problem problem = decider_answer(&link->decider, task, &link->verdict);
    if (problem.code)
        link->fatal = problem;
    else
        websocket_send(link->websocket, (struct span){link->verdict.data, link->verdict.length},
                       true);
    /* The server takes a long silence for a loss, so a verdict must not wait behind slow tasks. */
    if (link->decider.sandbox)
        websocket_flush(link->websocket);
}

/* Returns why the connection has ended. */
static struct problem serve_connection(struct area_link *link)
{
    struct problem problem = NO_PROBLEM;
    while (!problem.code && !link->fatal.code && !*link->is_stopping) {
        websocket_wait(link->websocket, 100);
        problem = websocket_run(link->websocket);
    }
    websocket_close(link->websocket);
    decider_free(&link->decider);
    link->decider = (struct decider){0};
    buffer_free(&link->verdict);
    return problem;
}

/* Tries again for as long as the server is only out of reach. */
static void serve_server(void *context)
{
    struct area_link *link = context;
    const struct log log = {stderr, &system_clock, LOG_INFO};
    for (bool has_warned = false; !link->fatal.code && !*link->is_stopping;) {
        struct problem problem = websocket_open(&link->options, &link->websocket);
        if (!problem.code) {
            printf("connected to %s\n", link->options.server);
            fflush(stdout);
            has_warned = false;
            problem = serve_connection(link);
        }
        if (problem.code && problem.code != PROBLEM_UNAVAILABLE &&
            problem.code != PROBLEM_RATE_LIMITED)
            link->fatal = remote_explain(problem, "an area token");
        if (link->fatal.code || *link->is_stopping)
            break;
        if (!has_warned)
            log_write(&log, LOG_WARNING, "%s: %s. Trying again", link->options.server,
                      problem.detail);
        has_warned = true;
        system_sleep(RETRY_INTERVAL);
    }
    *link->is_stopping = true;
}

static struct problem serve_all(const struct area_options *options, struct arena *arena)
{
    const char *name;
    const char *error =
        options->name ? world_parse_name(arena, span_of(options->name), &name) : NULL;
    if (!options->name || !options->servers.count)
        return problem_of(PROBLEM_MALFORMED, "--server and --name are needed");
    if (error)
        return problem_of(PROBLEM_INVALID_FIELD, "--name %s", error);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGTERM);
    sigaddset(&signals, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    atomic_bool is_stopping = false;
    struct area_link *links = arena_alloc(arena, options->servers.count, sizeof *links);
    struct problem problem = NO_PROBLEM;
    for (size_t i = 0; i < options->servers.count && !problem.code; i++) {
        links[i].options =
            (struct websocket_options){options->servers.items[i],
                                       arena_format(arena, "/world/area?name=%s", name),
                                       remote_token(arena),
                                       -1,
                                       AREA_MAX_MESSAGE_BYTES,
                                       answer,
                                       &links[i],
                                       &is_stopping};
        links[i].is_stopping = &is_stopping;
        problem = thread_start(serve_server, &links[i], &links[i].thread);
    }
    while (!problem.code && !is_stopping &&
           sigtimedwait(&signals, NULL, &(struct timespec){0, 100000000}) < 0)
        continue;
    is_stopping = true;
    for (size_t i = 0; i < options->servers.count && links[i].thread; i++) {
        thread_join(links[i].thread);
        problem = problem.code ? problem : links[i].fatal;
    }
    return problem;
}

/* It ends when the server closes its end, also by crashing. */
static struct problem serve_parent(void)
{
    prctl(PR_SET_NAME, "muster-area");
    atomic_bool is_stopping = false;
    struct area_link link = {.is_stopping = &is_stopping};
    link.options = (struct websocket_options){.socket = STDIN_FILENO,
                                              .max_message = AREA_MAX_MESSAGE_BYTES,
                                              .on_message = answer,
                                              .context = &link};
    TRY(websocket_open(&link.options, &link.websocket));
    serve_connection(&link);
    return link.fatal;
}

static int run(const void *parsed)
{
    const struct area_options *options = parsed;
    struct arena arena = {0};
    const int status =
        options_report(options->is_built_in ? serve_parent() : serve_all(options, &arena));
    arena_free(&arena);
    return status;
}

#define AT(member) offsetof(struct area_options, member)

const struct command area_command = {
    .name = "area",
    .summary = "Decide the commands in one area of the live world",
    .options =
        (const struct option_row[]){
            {"--server", "URL", AT(servers), OPTION_REPEATS,
             "The server, or in turn each server of a cluster"},
            {"--name", "NAME", AT(name), 0, "The area, whose rectangle an admin sets"},
            {"--built-in", NULL, AT(is_built_in), 0,
             "Only for `muster serve`, which starts one itself"},
            {0},
        },
    .size = sizeof(struct area_options),
    .examples = "  export MUSTER_TOKEN=$(muster token create --data data --role area)\n"
                "  muster area --server https://game.example --name dungeon\n",
    .run = run,
};
