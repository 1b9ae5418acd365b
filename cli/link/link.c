/* The options of `muster link`, and the loop that both of its sides run. */
#include "cli/link/link.h"

#include "base/os/system.h"
#include "cli/commands.h"
#include "cli/shared/option_values.h"

#include <signal.h>
#include <stdio.h>

enum {
    POLL_MILLISECONDS = 5,
};

struct link_options {
    const char *server;
    const char *receive;
    const char *send;
    const char *channel;
    const char *port;
    const char *version;
    bool relay_only;
    const char *list;
    const char *to;
};

#define AT(member) offsetof(struct link_options, member)

static const struct option_row option_rows[] = {
    {"--server", "URL", AT(server), OPTION_REQUIRED, "The server to check"},
    {"--receive", "DIR", AT(receive), 0, "Store each file that a contact sends, until Ctrl-C"},
    {"--send", "FILE", AT(send), 0, "Send a file of up to 16 MiB to a contact"},
    {"--channel", "NAME", AT(channel), 0, "The channel of both sides (default: link-check)"},
    {"--port", "N", AT(port), 0, "This side's UDP port (default: any free one)"},
    {"--game-version", "VERSION", AT(version), 0, "The version of both sides (default: 1.0.0)"},
    {"--relay-only", NULL, AT(relay_only), 0, "Show this side's address to no other peer"},
    {"--list", "NAME", AT(list), 0, "With --receive: appear in the server list"},
    {"--to", "HANDLE", AT(to), 0, "With --send: the contact or the listed server to send to"},
    {0},
};

static void on_error(void *user, const struct muster_error *error)
{
    struct link_check *check = user;
    const bool may_pass = strcmp(error->code, "unavailable") == 0 ||
                          strcmp(error->code, "rate_limited") == 0 ||
                          strcmp(error->code, "udp_blocked") == 0;
    if (may_pass && !check->gives_up)
        fprintf(stderr, "muster: %s. Still trying\n", error->detail);
    else if (!check->failure.code)
        check->failure = problem_of(
            strcmp(error->code, "invalid_field") == 0 ? PROBLEM_INVALID_FIELD : PROBLEM_UNAVAILABLE,
            "cannot %s: %s", error->doing, error->detail);
}

struct problem link_check_run(struct link_check *check, struct muster_options options,
                              const struct muster_link_options *link_options,
                              void (*step)(struct link_check *check, int64_t steady))
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);

    char error[MUSTER_ERROR_SIZE];
    options.user = check;
    options.on_error = on_error;
    check->muster = muster_open_linked(&options, link_options, error);
    if (!check->muster)
        return problem_of(PROBLEM_INVALID_FIELD, "%s", error);
    const struct timespec pause = {0, POLL_MILLISECONDS * 1000000L};
    do {
        muster_poll(check->muster);
        step(check, system_steady_time());
        fflush(stdout);
    } while (!check->is_done && !check->failure.code && sigtimedwait(&signals, NULL, &pause) < 0);
    muster_close(check->muster);
    return check->is_done ? NO_PROBLEM : check->failure;
}

static struct problem check_link(const struct link_options *given)
{
    int64_t port = 0;
    TRY(option_parse_number("--port", given->port, 0, UINT16_MAX, &port));
    if (!given->receive == !given->send)
        return problem_of(PROBLEM_MALFORMED, "give either --receive DIR or --send FILE");
    if (given->send ? given->list : given->to)
        return problem_of(PROBLEM_MALFORMED, "--list goes with --receive, and --to with --send");
    /* The default channel is not the game's, so that no player gets this as a contact. */
    const struct muster_options options = {
        .server = given->server,
        .version = given->version ? given->version : "1.0.0",
        .port = (uint16_t)port,
        .channel = given->channel ? given->channel : "link-check",
    };
    return given->send ? link_send(options, given->relay_only, given->send, given->to)
                       : link_receive(options, given->relay_only, given->receive, given->list);
}

static int run(const void *options)
{
    return options_report(check_link(options));
}

const struct command link_command = {
    .name = "link",
    .summary = "Check that two peers can reach each other, by sending a file",
    .options = option_rows,
    .size = sizeof(struct link_options),
    .examples = "  muster link --server https://game.example --receive inbox\n"
                "  muster link --server https://game.example --send photo.jpg\n",
    .run = run,
};
