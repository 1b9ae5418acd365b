/* Warren: a game whose rabbits hop to other players' warrens, through any NAT.
 *
 *     warren SERVER RABBITS
 *
 * A real game would write its world to disk where this one says "save". */
#include <muster.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#define sleep_milliseconds(count) Sleep(count)
#else
#include <poll.h>
#define sleep_milliseconds(count) poll(NULL, 0, count)
#endif

enum {
    MAX_RABBITS = 1000
};

static const char code[] = "hop(); nibble()"; /* the one species that this game knows */
static long hops[MAX_RABBITS];                /* each rabbit's state */
static int rabbits;
static bool is_offered; /* one rabbit at a time, so there is always room to take it back */

static enum muster_answer on_offer(void *user, const struct muster_arrival *arrival)
{
    char known[MUSTER_HASH_SIZE];
    (void)user;
    muster_hash(code, sizeof code, known);
    return strcmp(arrival->code_hash, known) == 0 ? MUSTER_HAVE_CODE : MUSTER_REFUSE;
}

static bool on_arrival(void *user, const struct muster_arrival *arrival)
{
    const long count = strtol((const char *)arrival->state, NULL, 10);
    (void)user;
    if (rabbits >= MAX_RABBITS - 1 || count < 0 || count > 1000000)
        return false;
    hops[rabbits++] = count + 1; /* and save */
    printf("a rabbit arrives from %s on its hop %ld: %d here\n", arrival->from, count + 1, rabbits);
    return true;
}

static bool on_departure(void *user, struct muster_departure *departure)
{
    static char state[24];
    (void)user;
    departure->state = state;
    departure->state_length = (size_t)snprintf(state, sizeof state, "%ld", hops[--rabbits]);
    return true; /* after a save without it */
}

static void on_outcome(void *user, const struct muster_outcome *outcome)
{
    (void)user;
    is_offered = false;
    if (outcome->state) /* it left, and was not delivered */
        hops[rabbits++] = strtol((const char *)outcome->state, NULL, 10);
    if (outcome->delivery == MUSTER_DELIVERED)
        printf("a rabbit has hopped to %s: %d here\n", outcome->to, rabbits);
    else
        printf("no hop: %s\n", outcome->reason);
}

int main(int argc, char **argv)
{
    const struct muster_options options = {.server = argc > 1 ? argv[1] : NULL, .version = "1.0"};
    const struct muster_link_options links = {
        sizeof links, .on_offer = on_offer, .on_arrival = on_arrival, .on_departure = on_departure,
        .on_outcome = on_outcome};
    const struct muster_creature rabbit = {sizeof rabbit, NULL, "Rabbit", code, sizeof code, 0};
    char error[MUSTER_ERROR_SIZE];
    struct muster *muster = muster_open_linked(&options, &links, error);
    if (!muster) {
        fprintf(stderr, "warren: %s\n", error);
        return 1;
    }
    rabbits = argc > 2 ? (int)(strtoul(argv[2], NULL, 10) % MAX_RABBITS) : 3;
    for (long frame = 0;; frame++) {
        if (frame % 50 == 0 && rabbits > 0 && !is_offered)
            is_offered = muster_teleport(muster, &rabbit) == MUSTER_OK; /* to a random contact */
        muster_poll(muster);
        fflush(stdout);
        sleep_milliseconds(20);
    }
}
