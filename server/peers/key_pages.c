#include "server/peers/key_pages.h"

#include <stdlib.h>

void key_pages_set(struct key_pages *keys, uint32_t number, const struct public_key *key)
{
    const size_t page = number / KEYS_PER_PAGE;
    while (keys->page_count <= page) {
        keys->pages = memory_resize(keys->pages, keys->page_count + 1, sizeof *keys->pages);
        keys->pages[keys->page_count++] = (struct key_page){0};
    }
    if (!keys->pages[page].keys)
        keys->pages[page].keys = memory_alloc_scattered(KEYS_PER_PAGE, sizeof *key);
    keys->pages[page].keys[number % KEYS_PER_PAGE] = *key;
}

void key_pages_set_rendezvous(struct key_pages *keys, uint32_t number, uint16_t rendezvous)
{
    struct key_page *page = &keys->pages[number / KEYS_PER_PAGE];
    if (!page->rendezvous && rendezvous)
        page->rendezvous = memory_alloc(KEYS_PER_PAGE, sizeof rendezvous);
    if (page->rendezvous)
        page->rendezvous[number % KEYS_PER_PAGE] = rendezvous;
}

void key_pages_free(struct key_pages *keys)
{
    for (size_t i = 0; i < keys->page_count; i++) {
        free(keys->pages[i].keys);
        free(keys->pages[i].rendezvous);
    }
    free(keys->pages);
}
