/* A guest who greets the live world, walks in a square, and prints what is said.
 *
 *     cc wanderer.c $(pkg-config --cflags --libs muster) -o wanderer
 *     ./wanderer http://127.0.0.1:8080 [TICKET] */
#include <muster.h>

#include <stdio.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#define sleep_milliseconds(count) Sleep(count)
#else
#include <poll.h>
#define sleep_milliseconds(count) poll(NULL, 0, count)
#endif

struct game {
    bool has_entered;
    bool is_over;
};

/* A message before the first object is the refusal of the ticket. */
static void take_tag(void *user, const struct muster_tag *tag)
{
    struct game *game = user;
    game->has_entered |= strcmp(tag->name, "OBJ") == 0;
    if (strcmp(tag->name, "MSG") != 0 || game->is_over)
        return;
    for (size_t i = 0; i < tag->count; i++)
        printf("%s%s", tag->values[i].string, i + 1 < tag->count ? ": " : "\n");
    fflush(stdout);
    game->is_over = !game->has_entered;
}

static void note_end(void *user, const struct muster_error *error)
{
    printf("%s\n", error->detail);
    ((struct game *)user)->is_over = true;
}

int main(int count, char **arguments)
{
    static const char *const ways[] = {"east", "south", "west", "north"};
    struct game game = {false, false};
    char error[MUSTER_ERROR_SIZE];
    const struct muster_world_options options = {.size = sizeof options,
                                                 .server = count > 1 ? arguments[1] : NULL,
                                                 .ticket = count > 2 ? arguments[2] : NULL,
                                                 .user = &game,
                                                 .on_tag = take_tag,
                                                 .on_close = note_end};
    struct muster_world *world = muster_world_open(&options, error);
    if (!world) {
        fprintf(stderr, "%s\n", error);
        return 2;
    }
    muster_world_command(world, "SAY", "Hello! I am 6'2\" tall.", NULL);
    for (unsigned frame = 1; !game.is_over; frame++) {
        muster_world_poll(world);
        if (frame % 25 == 0)
            muster_world_command(world, "MOVE", ways[frame / 25 % 4], NULL);
        sleep_milliseconds(20);
    }
    muster_world_close(world);
    return 0;
}
