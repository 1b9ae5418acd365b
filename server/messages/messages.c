#include "server/messages/messages.h"

struct messages messages_read(const struct services *services, struct db *db, struct arena *arena)
{
    struct messages messages = db_messages_get(db, arena);
    if (!messages.welcome)
        messages.welcome =
            arena_format(arena, "Welcome to %s!", services->settings->game.name.shown);
    if (!messages.of_the_day)
        messages.of_the_day = "";
    return messages;
}

struct change {
    const struct services *services;
    struct messages *messages;
    struct arena *arena;
};

static struct problem write_change(void *context, struct db *db, struct instant now)
{
    (void)now;
    const struct change *change = context;
    db_messages_set(db, change->messages);
    *change->messages = messages_read(change->services, db, change->arena);
    return NO_PROBLEM;
}

struct problem messages_write(const struct services *services, struct messages *messages,
                              struct arena *arena)
{
    return store_run(services->store, write_change, NULL,
                     &(struct change){services, messages, arena});
}
