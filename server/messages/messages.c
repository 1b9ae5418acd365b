#include "server/messages/messages.h"

struct messages messages_read(const struct services *services, struct db *db, struct arena *arena)
{
    struct messages messages = db_messages_get(db, arena);
    if (!messages.welcome)
        messages.welcome =
            arena_format(arena, "Welcome to %s!", services_settings(services)->game.name.shown);
    if (!messages.of_the_day)
        messages.of_the_day = "";
    return messages;
}

struct messages_job {
    const struct services *services;
    struct messages *messages;
    struct arena *arena;
};

static struct problem write_messages(void *context, struct transaction *transaction)
{
    const struct messages_job *job = context;
    db_messages_set(transaction->db, job->messages);
    transaction_add_change(transaction, CHANGE_MESSAGES);
    *job->messages = messages_read(job->services, transaction->db, job->arena);
    return NO_PROBLEM;
}

struct problem messages_write(const struct services *services, struct messages *messages,
                              struct arena *arena)
{
    return store_run(services->store, write_messages,
                     &(struct messages_job){services, messages, arena});
}
