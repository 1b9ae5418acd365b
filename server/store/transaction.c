#include "server/store/transaction.h"

#include <assert.h>

struct change_position {
    enum change_kind kind;
    size_t start; /* in the transaction's data */
};

struct pending_state {
    const struct pending_type *type;
    void *state;
};

struct buffer *transaction_add_change(struct transaction *transaction, enum change_kind kind)
{
    assert(kind < FIRST_LOCAL_CHANGE);
    *ARENA_PUSH(&transaction->arena, transaction->changes) =
        (struct change_position){kind, transaction->data.length};
    return &transaction->data;
}

void *transaction_pending(struct transaction *transaction, const struct pending_type *type)
{
    for (size_t i = 0; i < transaction->pending.count; i++)
        if (transaction->pending.items[i].type == type)
            return transaction->pending.items[i].state;
    void *state = arena_alloc(&transaction->arena, 1, type->size);
    *ARENA_PUSH(&transaction->arena, transaction->pending) = (struct pending_state){type, state};
    return state;
}

void transaction_drop_changes(struct transaction *transaction, size_t count)
{
    if (count >= transaction->changes.count)
        return;
    transaction->data.length = transaction->changes.items[count].start;
    transaction->changes.count = count;
}

struct change transaction_change(struct transaction *transaction, size_t index)
{
    assert(index < transaction->changes.count);
    const struct change_position *position = &transaction->changes.items[index];
    const size_t end =
        index + 1 < transaction->changes.count ? position[1].start : transaction->data.length;
    const char *data = buffer_text(&transaction->data) + position->start;
    return (struct change){position->kind, {data, end - position->start}, transaction->now};
}

void transaction_end(struct transaction *transaction, bool committed)
{
    for (size_t i = 0; i < transaction->pending.count; i++) {
        const struct pending_state *pending = &transaction->pending.items[i];
        if (pending->type->end)
            pending->type->end(pending->state, committed);
    }
    buffer_free(&transaction->data);
    arena_free(&transaction->arena);
}
