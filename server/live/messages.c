/* CHANGE_MESSAGES_TO_PLAYERS is a list. Each item is a character's id, or "" and a cell, and then
 * the tag. */
#include "server/live/state.h"

enum {
    MAX_RELAYED_BYTES = 1024 * 1024, /* that wait for the database. More chat is dropped */
};

void messages_tell(struct player *player, const char *text)
{
    struct buffer *tag = &player->live->text;
    tag->length = 0;
    tag_text_message(tag, NULL, text);
    player_send(player, tag);
}

/* Sends `live->text` to that character, or with "" to all who see the cell. Returns whether nobody
 * else needs it. */
static bool send_here(struct live *live, const char *to, struct cell cell)
{
    const struct entity *entity = to[0] ? sight_find(live, to) : NULL;
    if (entity && entity->player) {
        player_send(entity->player, &live->text);
        return true;
    }
    const struct block *block = to[0] ? NULL : sight_block(live, cell);
    for (size_t i = 0; block && i < COUNT_IN(struct player *, block->watchers); i++) {
        struct player *viewer = ITEMS_OF(struct player *, block->watchers)[i];
        if (rectangle_holds(&viewer->sight, cell))
            player_send(viewer, &live->text);
    }
    return false;
}

void messages_deliver(struct player *actor, const struct area_verdict *verdict)
{
    struct live *live = actor->live;
    const struct entity *entity = actor->entity;
    for (size_t i = 0; entity && i < verdict->messages.count; i++) {
        const struct verdict_message *message = &verdict->messages.items[i];
        if (message->kind == LOG_LINE) {
            log_write(live->services->log, LOG_INFO, "a behaviour printed: %s", message->text);
            continue;
        }
        live->text.length = 0;
        tag_text_message(&live->text,
                         message->kind == SAY_IN_SIGHT ? entity->appearance.packed.data : NULL,
                         message->text);
        /* Nothing may give a hidden character away. */
        const char *to = message->kind == TELL_PLAYER ? message->to
                         : entity->is_visible         ? ""
                                                      : entity->id;
        if (send_here(live, to, entity->cell) || !store_is_shared(live->services->store) ||
            live->relayed.length > MAX_RELAYED_BYTES)
            continue;
        pack_text(&live->relayed, to);
        struct cell cell = entity->cell;
        for (size_t axis = 0; !to[0] && axis < COUNT_OF(cell_axis_names); axis++)
            pack_number(&live->relayed, (uint32_t)*cell_axis(&cell, axis));
        pack_text(&live->relayed, buffer_text(&live->text));
    }
}

void messages_receive_relayed(struct live *live, struct span data)
{
    for (struct unpacker from = {span_bytes(data), data.length, false}; from.left;) {
        const char *to = unpack_text(&from);
        struct cell cell = {0};
        for (size_t axis = 0; !to[0] && axis < COUNT_OF(cell_axis_names); axis++)
            *cell_axis(&cell, axis) = (int32_t)unpack_number(&from);
        live->text.length = 0;
        buffer_add_text(&live->text, unpack_text(&from));
        send_here(live, to, cell);
    }
}

struct relay_job {
    struct live_job job;
    struct span data;
};

static struct problem write_messages(void *context, struct transaction *transaction)
{
    const struct relay_job *relay = context;
    buffer_add(transaction_add_change(transaction, CHANGE_MESSAGES_TO_PLAYERS), relay->data.data,
               relay->data.length);
    return NO_PROBLEM;
}

static void finish_relay(struct live_job *job, struct problem problem UNUSED)
{
    job->live->is_relaying = false;
}

void messages_relay(struct live *live)
{
    if (!live->relayed.length || live->is_relaying)
        return;
    struct relay_job *relay = live_new_job(live, sizeof *relay, finish_relay);
    relay->data =
        (struct span){arena_copy(&relay->job.arena, live->relayed.data, live->relayed.length),
                      live->relayed.length};
    live->relayed.length = 0;
    live->is_relaying = true;
    live_submit(&relay->job, write_messages, relay);
}
