/* Starts two games that are each other's only contact, and prints the seconds that the first
 * message between them takes. Both are relay only, so that no direct path bypasses the benchmark's
 * proxy.
 *
 *     first_message SERVER CHANNEL */
#include "base/memory.h"
#include "base/os/system.h"
#include "client/lib/muster.h"

#include <stdio.h>

enum {
    /* In milliseconds. */
    SETTLING_TIME = 1000,
    LONGEST_WAIT = 10000,
};

struct game {
    struct muster *muster;
    char handle[32];
    bool has_message;
};

static void on_lease(void *user, const struct muster_lease *lease)
{
    struct game *game = user;
    snprintf(game->handle, sizeof game->handle, "%s", lease->handle);
}

static void on_message(void *user, const struct muster_message *message UNUSED)
{
    ((struct game *)user)->has_message = true;
}

/* Returns the milliseconds until the second game had a message, or else `limit`. */
static int64_t play(struct game games[static 2], int64_t limit)
{
    const int64_t start = system_steady_time();
    while (!games[1].has_message && system_steady_time() - start < limit) {
        system_sleep(1);
        muster_poll(games[0].muster);
        muster_poll(games[1].muster);
    }
    return system_steady_time() - start;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    struct game games[2] = {0};
    const struct muster_link_options links = {sizeof links, true, .on_message = on_message};
    for (struct game *game = games; game < games + 2; game++) {
        const struct muster_options options = {argv[1], "1.0", .channel = argv[2], .user = game,
                                               .on_lease = on_lease};
        game->muster = muster_open_linked(&options, &links, NULL);
    }
    if (!games[0].muster || !games[1].muster)
        return 1;
    play(games, SETTLING_TIME);
    muster_send(games[0].muster, games[1].handle, "hello", sizeof "hello", true);
    printf("%.3f\n", (double)play(games, LONGEST_WAIT) / 1000);
    muster_close(games[0].muster);
    muster_close(games[1].muster);
    return !games[1].has_message;
}
