/* Meadow: a world of ferns and nothing else, with all that a game needs from libmuster.
 *
 *     meadow [PORT [SERVER VERSION]]      under muster-launcher, the last two are known */
#include <muster.h>

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

struct meadow {
    int64_t ferns;
    int64_t births; /* since the last report */
};

static volatile sig_atomic_t stopping;

static void stop(int number)
{
    stopping = number;
}

static void meet(void *user, const struct muster_lease *lease)
{
    (void)user;
    printf("%lld playing\n", (long long)lease->peers);
    for (size_t i = 0; i < lease->contact_count; i++)
        printf("  a neighbour at %s port %d\n", lease->contacts[i].address,
               lease->contacts[i].port);
}

static void count(void *user, struct muster_report *report)
{
    struct meadow *meadow = (struct meadow *)user;
    muster_report_species(report, "Fern", meadow->ferns);
    muster_report_counter(report, "births", meadow->births);
    meadow->births = 0;
}

static void announce(void *user, const struct muster_update *update)
{
    (void)user;
    printf("version %s is out%s: %s\n", update->version, update->critical ? " (critical)" : "",
           update->notes);
}

static void complain(void *user, const struct muster_error *error)
{
    (void)user;
    printf("cannot %s, next try in %.0f s: %s\n", error->doing, error->retry_in, error->detail);
}

int main(int words, char **word)
{
    static struct meadow meadow = {10, 0};
    static struct muster_options options; /* zeroed, in C and in C++ */
    options.port = (uint16_t)(words > 1 ? strtol(word[1], NULL, 10) : 50000);
    options.server = words > 2 ? word[2] : NULL;
    options.version = words > 3 ? word[3] : NULL;
    options.user = &meadow;
    options.on_lease = meet;
    options.on_report = count;
    options.on_update = announce;
    options.on_error = complain;

    char error[MUSTER_ERROR_SIZE];
    struct muster *muster = muster_open(&options, error);
    if (!muster) {
        fprintf(stderr, "meadow: %s\n", error);
        return 1;
    }
    signal(SIGINT, stop);
    signal(SIGTERM, stop);
    puts("Welcome to Meadow");

    for (long frame = 1; !stopping; frame++) {
        if (frame % 50 == 0 && meadow.ferns < 500) {
            meadow.ferns++;
            meadow.births++;
        }
        muster_poll(muster);
        fflush(stdout);
        poll(NULL, 0, 20);
    }
    muster_close(muster);
    return 0;
}
