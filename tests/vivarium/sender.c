/* Teleports one creature to a random contact, whatever its code and state, and prints the outcome.
 *
 *     sender SERVER NAME CODE STATE */
#include "base/memory.h"
#include "base/os/system.h"

#include <muster.h>
#include <stdio.h>

struct sender {
    const char *state;
    bool is_done;
};

static bool on_departure(void *user, struct muster_departure *departure)
{
    departure->state = ((struct sender *)user)->state;
    departure->state_length = strlen(departure->state);
    return true;
}

static void on_outcome(void *user, const struct muster_outcome *outcome)
{
    static const char *const names[] = {"", "delivered", "not delivered", "unknown"};
    printf("%s%s\n", names[outcome->delivery], outcome->state ? ", and back" : "");
    ((struct sender *)user)->is_done = true;
}

int main(int count UNUSED, char **words)
{
    struct sender sender = {words[4]};
    const struct muster_link_options links = {sizeof links, .on_departure = on_departure,
                                              .on_outcome = on_outcome};
    const struct muster_creature creature = {sizeof creature, NULL, words[2], words[3],
                                             strlen(words[3])};
    struct muster *muster = muster_open_linked(
        &(struct muster_options){words[1], "1.0.0", .user = &sender}, &links, NULL);
    if (!muster || muster_teleport(muster, &creature) != MUSTER_OK)
        return 1;
    for (; !sender.is_done; system_sleep(5))
        muster_poll(muster);
    muster_close(muster);
    return 0;
}
