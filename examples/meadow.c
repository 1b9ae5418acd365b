/* Meadow: a minimal game, with ferns as its only species, that registers, reports and hears of
 * updates.
 *
 *     meadow [PORT [SERVER VERSION]]
 *
 * Under muster-launcher, SERVER and VERSION default to the launcher's. */
#include <muster.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <windows.h>
#define sleep_milliseconds(count) Sleep(count)
#else
#include <poll.h>
#define sleep_milliseconds(count) poll(NULL, 0, count)
#endif

struct meadow {
    int64_t ferns;
    int64_t births; /* since the last report */
};

static volatile sig_atomic_t stopping;

static void on_signal(int number)
{
    stopping = number;
}

static void on_lease(void *user, const struct muster_lease *lease)
{
    (void)user;
    printf("%lld playing\n", (long long)lease->peers);
    for (size_t i = 0; i < lease->contact_count; i++)
        printf("  a neighbour at %s port %d\n", lease->contacts[i].address,
               lease->contacts[i].port);
}

static void on_report(void *user, struct muster_report *report)
{
    struct meadow *meadow = (struct meadow *)user;
    muster_report_species(report, "Fern", meadow->ferns);
    muster_report_counter(report, "births", meadow->births);
    meadow->births = 0;
}

static void on_update(void *user, const struct muster_update *update)
{
    (void)user;
    printf("version %s is out%s: %s\n", update->version, update->critical ? " (critical)" : "",
           update->notes);
}

static void on_error(void *user, const struct muster_error *error)
{
    (void)user;
    printf("cannot %s, next try in %.0f s: %s\n", error->doing, error->retry_in, error->detail);
}

int main(int argc, char **argv)
{
    static struct meadow meadow = {10, 0};
    static struct muster_options options; /* static, so that it is zeroed in both C and C++ */
    options.port = (uint16_t)(argc > 1 ? strtol(argv[1], NULL, 10) : 50000);
    options.server = argc > 2 ? argv[2] : NULL;
    options.version = argc > 3 ? argv[3] : NULL;
    options.user = &meadow;
    options.on_lease = on_lease;
    options.on_report = on_report;
    options.on_update = on_update;
    options.on_error = on_error;

    char error[MUSTER_ERROR_SIZE];
    struct muster *muster = muster_open(&options, error);
    if (!muster) {
        fprintf(stderr, "meadow: %s\n", error);
        return 1;
    }
    signal(SIGINT, on_signal);
    signal(SIGTERM, on_signal);
    puts("Welcome to Meadow");

    for (long frame = 1; !stopping; frame++) {
        if (frame % 50 == 0 && meadow.ferns < 500) {
            meadow.ferns++;
            meadow.births++;
        }
        muster_poll(muster);
        fflush(stdout);
        sleep_milliseconds(20);
    }
    muster_close(muster);
    return 0;
}
