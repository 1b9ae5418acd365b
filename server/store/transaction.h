/* The transaction that a job runs in. Several jobs may share one. Only the store's thread uses it.
 */
#pragma once

#include "db/db.h"
#include "server/store/change.h"

/* A subject's memory of what the earlier jobs of one transaction did. Their changes are not applied
 * yet, so a job that must see them looks here first, and then in the subject's memory. */
struct pending_type {
    size_t size;
    /* Optional. Frees what the state holds, once the changes are applied or the commit failed. */
    void (*end)(void *state, bool committed);
};

struct transaction {
    struct db *db;
    struct instant now; /* the same for all of its jobs */

    /* Private to server/store/. */
    struct arena arena;
    struct buffer data; /* of all changes, one after another */
    ARRAY_OF(struct change_position) changes;
    ARRAY_OF(struct pending_state) pending;
};

/* Starts a change, and returns the buffer to which the caller appends its data. The change ends
 * where the next one starts. */
struct buffer *transaction_add_change(struct transaction *transaction, enum change_kind kind);

/* Returns this transaction's state of that type, which is zeroed at the first call. */
void *transaction_pending(struct transaction *transaction, const struct pending_type *type);

/* The rest is for the store. */

/* Drops every change but the first `count`. */
void transaction_drop_changes(struct transaction *transaction, size_t count);

struct change transaction_change(struct transaction *transaction, size_t index);

/* Ends the pending states, and frees the transaction's memory. */
void transaction_end(struct transaction *transaction, bool committed);
