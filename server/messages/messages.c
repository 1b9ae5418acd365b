#include "server/messages/messages.h"

struct messages messages_read(const struct parts *parts, struct db *db, struct arena *arena)
{
    struct messages messages = db_messages_get(db, arena);
    if (!messages.welcome)
        messages.welcome = arena_format(arena, "Welcome to %s!", parts->settings->game.name.shown);
    if (!messages.of_the_day)
        messages.of_the_day = "";
    return messages;
}

struct change {
    const struct parts *parts;
    struct messages *messages;
    struct arena *arena;
};

static struct problem write_change(void *context, struct db *db, struct instant now)
{
    (void)now;
    const struct change *change = context;
    db_messages_set(db, change->messages);
    *change->messages = messages_read(change->parts, db, change->arena);
    return NO_PROBLEM;
}

struct problem messages_write(const struct parts *parts, struct messages *messages,
                              struct arena *arena)
{
    return store_run(parts->store, write_change, NULL, &(struct change){parts, messages, arena});
}
