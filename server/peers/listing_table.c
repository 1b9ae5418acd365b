#include "server/peers/listing_table.h"

#include <stdlib.h>

/* Each property and each letter of the name has entries in the server list's indexes. */
static size_t estimated_bytes(const struct stored_listing *listing)
{
    return listing ? 1536 + 32 * (size_t)listing->length : 0;
}

const struct stored_listing *listing_table_find(const struct listing_table *table, uint64_t handle)
{
    return table_pointer(&table->by_handle, handle);
}

static void replace(struct listing_table *table, uint64_t handle, struct stored_listing *listing)
{
    struct stored_listing *before = table_pointer(&table->by_handle, handle);
    table->bytes += estimated_bytes(listing) - estimated_bytes(before);
    free(before);
    table_set_pointer(&table->by_handle, handle, listing);
    table_set_number(&table->changed, handle, 1);
    table->revision++;
}

void listing_table_put(struct listing_table *table, uint64_t handle, uint32_t peer,
                       struct span packed)
{
    const struct stored_listing *before = listing_table_find(table, handle);
    if (before && before->peer == peer && before->length == packed.length &&
        memcmp(before->bytes, packed.data, packed.length) == 0)
        return;
    struct stored_listing *listing = memory_alloc(1, sizeof *listing + packed.length);
    *listing = (struct stored_listing){peer, (uint32_t)packed.length};
    memcpy(listing->bytes, packed.data, packed.length);
    replace(table, handle, listing);
}

void listing_table_remove(struct listing_table *table, uint64_t handle)
{
    replace(table, handle, NULL);
}

void listing_table_free(struct listing_table *table)
{
    table_free_with_values(&table->by_handle);
    table_free(&table->changed);
}
