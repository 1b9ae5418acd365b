/* `vivarium`: runs the world in real time, until it is told to stop. */
#include "base/os/file.h"
#include "base/os/system.h"
#include "vivarium/commands.h"
#include "vivarium/view/view.h"

#include <signal.h>
#include <sodium.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A game that has fallen further behind, as in a suspended laptop, does not make up for it. */
#define MAX_CATCHING_UP (2 * SECOND)

enum {
    POLL_MILLISECONDS = 20,
};

struct play_options {
    const char *server;
    const char *data;
    const char *listen;
    struct option_list files;
    const char *channel;
    const char *speed;
    bool relay_only;
    bool open;
};

#define AT(member) offsetof(struct play_options, member)

static const struct option_row option_rows[] = {
    {"--server", "URL", AT(server), 0, "The Muster server. Without one, it plays alone"},
    {"--data", "DIR", AT(data), 0, "Where the world is saved (default: ~/.local/share/vivarium)"},
    {"--listen", "HOST:PORT", AT(listen), 0,
     "The page's loopback address (default: 127.0.0.1:8090, or any free port)"},
    {"--introduce", "FILE", AT(files), OPTION_REPEATS,
     "Release a species, unless it lives here already"},
    {"--channel", "NAME", AT(channel), 0, "Meet only the worlds of this channel"},
    {"--speed", "N", AT(speed), 0, "Ticks in a second, or 0 to start in a pause (default: 5)"},
    {"--relay-only", NULL, AT(relay_only), 0, "Show this machine's address to no other player"},
    {"--open", NULL, AT(open), 0, "Open the page in the browser, as it does under the launcher"},
    {0},
};

static struct problem find_folder(struct arena *arena, const char **folder)
{
    const char *shared = environment_get(arena, "XDG_DATA_HOME");
    const char *home = environment_get(arena, "HOME");
    if (!*folder && shared && shared[0])
        *folder = arena_format(arena, "%s/vivarium", shared);
    if (!*folder && home && home[0])
        *folder = arena_format(arena, "%s/.local/share/vivarium", home);
    return *folder ? NO_PROBLEM
                   : problem_of(PROBLEM_INVALID_FIELD, "HOME is not set, so give --data DIR");
}

/* Without a desktop nothing opens, and the address is printed all the same. */
static void open_browser(struct arena *arena, const char *url)
{
    char *const arguments[] = {arena_text(arena, "xdg-open"), arena_text(arena, url), NULL};
    posix_spawnp(&(pid_t){0}, arguments[0], NULL, NULL, arguments, environ);
}

static volatile sig_atomic_t has_stop_signal;

static void note_stop_signal(int signal UNUSED)
{
    has_stop_signal = true;
}

static void run_until_stopped(struct game *game, struct view *view)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i],
                  &(struct sigaction){.sa_handler = note_stop_signal, .sa_flags = SA_RESTART},
                  NULL);
    printf("listening on %s\n", view_url(view));
    fflush(stdout);
    for (int64_t due = game_now(game); !game->is_quitting && !has_stop_signal;) {
        game_poll(game);
        const int64_t now = game_now(game);
        if (!game->speed || now - due > MAX_CATCHING_UP)
            due = now;
        if (game->speed && now >= due) {
            game_tick(game);
            due += SECOND / game->speed;
        }
        view_serve(view,
                   game->speed ? MIN(due - game_now(game), POLL_MILLISECONDS) : POLL_MILLISECONDS);
    }
}

static struct problem play(struct game *game, const struct play_options *options,
                           struct view **view)
{
    struct arena *arena = &game->arena;
    const char *launcher_server = environment_get(arena, "MUSTER_LAUNCH_SERVER");
    const char *server = options->server ? options->server : launcher_server;
    const char *folder = options->data;
    const char *worker = NULL;
    int64_t speed = DEFAULT_SPEED;
    bool is_new = false;
    if (sodium_init() < 0)
        return problem_of(PROBLEM_UNAVAILABLE, "libsodium cannot start");
    TRY(command_parse_number("--speed", options->speed, 0, MAX_SPEED, &speed));
    game->speed = (int)speed;
    TRY(find_folder(arena, &folder));
    TRY(command_find_worker(arena, &worker));
    TRY(view_open(game, options->listen, view));
    TRY(storage_open(game, folder, worker, &is_new));
    for (size_t i = 0; i < options->files.count; i++) {
        struct span code;
        TRY(command_read_code(arena, options->files.items[i], &code));
        const struct problem problem = game_introduce(game, code, options->files.items[i],
                                                      ORIGIN_FILE, &(struct introduced){0});
        /* What became of a species in an earlier run must not keep the world from going on. */
        if (problem.code == PROBLEM_DENIED)
            world_notice(game->world, NULL, "%s", problem.detail);
        else
            TRY(problem);
    }
    if (is_new && !server && !options->files.count)
        TRY(game_introduce_samples(game));
    if (server)
        TRY(network_open(game, server, options->channel, options->relay_only));
    if (options->open || launcher_server)
        open_browser(arena, view_url(*view));
    run_until_stopped(game, *view);
    return storage_save(game) ? NO_PROBLEM
                              : problem_of(PROBLEM_UNAVAILABLE, "the world could not be saved");
}

static int run(const void *options)
{
    struct game *game = memory_alloc(1, sizeof *game);
    game->clock = &system_clock;
    game->lock = -1;
    struct view *view = NULL;
    const struct problem problem = play(game, options, &view);
    muster_close(game->muster);
    view_close(view);
    world_free(game->world);
    file_close(game->lock);
    arena_free(&game->arena);
    free(game->departing);
    free(game);
    return options_report(problem);
}

const struct command play_command = {
    .name = "play",
    .summary = "Run a world, and show it on a page for the browser",
    .options = option_rows,
    .size = sizeof(struct play_options),
    .examples = "  vivarium\n  vivarium --server https://game.example --introduce hare.lua\n",
    .run = run,
};
