/* A paused world whose clock moves only when it is told to. libmuster keeps the real time.
 *
 *     timed_world WORKER DATA SERVER
 *
 * Each line of its input is a number of milliseconds to advance. It answers "done" once the
 * catalogue has replied to all that was then due, and ends with its input. */
#include "base/os/file.h"
#include "vivarium/view/view.h"

#include <poll.h>
#include <sodium.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool awaits_catalogue(const struct game *game)
{
    bool awaits = game->upload.serial != 0;
    for (size_t i = 0; i < CATALOGUE_ANSWERS; i++)
        awaits |= game->answers[i].state == NAME_ASKING;
    return awaits;
}

static void run_until_input_ends(struct game *game, struct view *view, struct manual_clock *clock)
{
    for (bool owes_answer = false;; view_serve(view, 5)) {
        if (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 0) > 0) {
            char line[32];
            if (!fgets(line, sizeof line, stdin))
                return;
            manual_clock_advance(clock, strtoll(line, NULL, 10));
            owes_answer = true;
        }
        game_poll(game);
        if (owes_answer && !awaits_catalogue(game)) {
            puts("done");
            owes_answer = false;
        }
    }
}

int main(int count UNUSED, char **words)
{
    static struct manual_clock clock;
    static struct game game = {.clock = &clock.clock};
    struct view *view = NULL;
    manual_clock_start(&clock, 0);
    if (sodium_init() < 0 || view_open(&game, "127.0.0.1:0", &view).code ||
        storage_open(&game, words[2], words[1], &(bool){0}).code ||
        network_open(&game, words[3], NULL, false).code)
        abort();
    setlinebuf(stdout);
    printf("listening on %s\n", view_url(view));
    run_until_input_ends(&game, view, &clock);
    muster_close(game.muster);
    view_close(view);
    world_free(game.world);
    file_close(game.lock);
    arena_free(&game.arena);
    return 0;
}
