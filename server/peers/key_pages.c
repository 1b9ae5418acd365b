#include "server/peers/key_pages.h"

#include <stdlib.h>

void key_pages_set(struct key_pages *keys, uint32_t number, const struct public_key *key)
{
    const size_t page = number / KEYS_PER_PAGE;
    while (keys->page_count <= page) {
        keys->pages = memory_resize(keys->pages, keys->page_count + 1, sizeof *keys->pages);
        keys->pages[keys->page_count++] = NULL;
    }
    if (!keys->pages[page])
        keys->pages[page] = memory_alloc_scattered(KEYS_PER_PAGE, sizeof *key);
    keys->pages[page][number % KEYS_PER_PAGE] = *key;
}

void key_pages_free(struct key_pages *keys)
{
    for (size_t i = 0; i < keys->page_count; i++)
        free(keys->pages[i]);
    free(keys->pages);
}
