/* Each key's window is packed into one number. The low 30 bits count the uses, and the bits above
 * hold the window's end in tenths of a second. */
#include "base/quota.h"

#include "base/memory.h"

enum {
    USE_BITS = 30,
    TENTH = 100,
    SWEPT_PER_NEW_KEY = 8,
};

static int64_t end_of(uint64_t window)
{
    return (int64_t)(window >> USE_BITS) * TENTH;
}

static int64_t uses_of(uint64_t window)
{
    return (int64_t)(window & ((UINT64_C(1) << USE_BITS) - 1));
}

int64_t quota_wait(const struct quota *quota, uint64_t key, int64_t limit, int64_t steady)
{
    const uint64_t window = limit ? table_number(&quota->windows, key) : 0;
    return window && uses_of(window) >= MIN(limit, QUOTA_MAX) ? MAX(end_of(window) - steady, 0) : 0;
}

void quota_sweep(struct quota *quota, int64_t steady)
{
    for (size_t i = 0; i < SWEPT_PER_NEW_KEY && quota->windows.count; i++) {
        if (quota->sweep_index >= quota->windows.capacity)
            quota->sweep_index = 0;
        const struct table_slot slot = quota->windows.slots[quota->sweep_index];
        if (slot.number && end_of(slot.number) <= steady)
            table_set_number(&quota->windows, slot.key, 0);
        else
            quota->sweep_index++;
    }
}

void quota_use(struct quota *quota, uint64_t key, int64_t window, int64_t steady)
{
    uint64_t current = table_number(&quota->windows, key);
    if (!current)
        quota_sweep(quota, steady);
    if (end_of(current) <= steady)
        current = (uint64_t)((steady + window) / TENTH) << USE_BITS;
    table_set_number(&quota->windows, key, current + (uses_of(current) < QUOTA_MAX));
}

void quota_free(struct quota *quota)
{
    table_free(&quota->windows);
}
