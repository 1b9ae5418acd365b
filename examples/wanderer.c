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

static void print_message(void *user, const struct muster_tag *tag)
{
    (void)user;
    if (strcmp(tag->name, "MSG") != 0)
        return;
    for (size_t i = 0; i < tag->count; i++)
        printf("%s%s", tag->values[i].string, i + 1 < tag->count ? ": " : "\n");
    fflush(stdout);
}

static void note_end(void *is_over, const struct muster_error *error)
{
    printf("%s\n", error->detail);
    *(bool *)is_over = true;
}

int main(int count, char **arguments)
{
    static const char *const ways[] = {"east", "south", "west", "north"};
    bool is_over = false;
    char error[MUSTER_ERROR_SIZE];
    const struct muster_world_options options = {.size = sizeof options,
                                                 .server = count > 1 ? arguments[1] : NULL,
                                                 .ticket = count > 2 ? arguments[2] : NULL,
                                                 .user = &is_over,
                                                 .on_tag = print_message,
                                                 .on_close = note_end};
    struct muster_world *world = muster_world_open(&options, error);
    if (!world) {
        fprintf(stderr, "%s\n", error);
        return 2;
    }
    muster_world_command(world, "SAY", "Hello! I am 6'2\" tall.", NULL);
    for (unsigned frame = 1; !is_over; frame++) {
        muster_world_poll(world);
        if (frame % 25 == 0)
            muster_world_command(world, "MOVE", ways[frame / 25 % 4], NULL);
        sleep_milliseconds(20);
    }
    muster_world_close(world);
    return 0;
}
