/* The public keys of peers, by the peers' numbers. A struct peer fills its cache line, so the keys
 * lie apart, in pages that are made when they get their first key. One thread at a time. */
#pragma once

#include "base/memory.h"
#include "base/types/public_key.h"

enum {
    KEYS_PER_PAGE = HUGE_PAGE / sizeof(struct public_key),
};

struct key_page {
    struct public_key *keys;
    uint16_t *rendezvous; /* see struct registry_entry. NULL while all are 0 */
};

/* A zeroed one is empty. */
struct key_pages {
    struct key_page *pages;
    size_t page_count;
    size_t count; /* the owner's count of the keys that are in use */
};

void key_pages_set(struct key_pages *keys, uint32_t number, const struct public_key *key);

/* The key must have been set. */
static inline const struct public_key *key_pages_get(const struct key_pages *keys, uint32_t number)
{
    return &keys->pages[number / KEYS_PER_PAGE].keys[number % KEYS_PER_PAGE];
}

/* For these two as well. */
void key_pages_set_rendezvous(struct key_pages *keys, uint32_t number, uint16_t rendezvous);

static inline uint16_t key_pages_rendezvous(const struct key_pages *keys, uint32_t number)
{
    const uint16_t *page = keys->pages[number / KEYS_PER_PAGE].rendezvous;
    return page ? page[number % KEYS_PER_PAGE] : 0;
}

void key_pages_free(struct key_pages *keys);
