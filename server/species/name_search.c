#include "server/species/name_search.h"

#include "base/random.h"

enum {
    TRIGRAM = 3,
    FILTER_BITS = 4096,
};

struct name_block {
    uint64_t filter[FILTER_BITS / 64];
    uint32_t offsets[NAMES_PER_BLOCK]; /* in the search's text */
};

static struct name_block *block_at(const struct name_search *search, size_t index)
{
    return (struct name_block *)(void *)search->blocks.data + index;
}

static size_t bit_of(const char *trigram)
{
    uint32_t bytes = 0;
    memcpy(&bytes, trigram, TRIGRAM);
    return random_mix(bytes) % FILTER_BITS;
}

void name_search_add(struct name_search *search, const char *name)
{
    if (search->count % NAMES_PER_BLOCK == 0)
        buffer_add(&search->blocks, &(struct name_block){0}, sizeof(struct name_block));
    struct name_block *block = block_at(search, search->count / NAMES_PER_BLOCK);
    block->offsets[search->count++ % NAMES_PER_BLOCK] = (uint32_t)search->text.length;

    struct arena scratch = {0};
    const struct span folded = span_of(match_fold(&scratch, name));
    buffer_add(&search->text, folded.data, folded.length + 1);
    for (size_t at = 0; at + TRIGRAM <= folded.length; at++) {
        const size_t bit = bit_of(folded.data + at);
        block->filter[bit / 64] |= UINT64_C(1) << bit % 64;
    }
    arena_free(&scratch);
}

static bool may_match(const struct name_block *block, const struct match_query *query)
{
    for (size_t i = 0; i < query->words.count; i++)
        for (const char *at = query->words.items[i]; at[0] && at[1] && at[2]; at++) {
            const size_t bit = bit_of(at);
            if (!(block->filter[bit / 64] >> bit % 64 & 1))
                return false;
        }
    return true;
}

static uint64_t search_block(const struct name_search *search, size_t index,
                             const struct match_query *query)
{
    const struct name_block *block = block_at(search, index);
    if (!may_match(block, query))
        return 0;
    uint64_t matches = 0;
    for (size_t i = 0; i < MIN(NAMES_PER_BLOCK, search->count - index * NAMES_PER_BLOCK); i++)
        matches |= (uint64_t)match_folded(query, search->text.data + block->offsets[i]) << i;
    return matches;
}

const uint64_t *name_search_run(struct name_search *search, const struct match_query *query)
{
    if (strcmp(buffer_text(&search->phrase), query->phrase) != 0) {
        search->phrase.length = search->searched = 0;
        buffer_add_text(&search->phrase, query->phrase);
    }
    size_t index = search->searched / NAMES_PER_BLOCK;
    search->matches.length = index * sizeof(uint64_t);
    for (; index * NAMES_PER_BLOCK < search->count; index++)
        buffer_add(&search->matches, &(uint64_t){search_block(search, index, query)},
                   sizeof(uint64_t));
    search->searched = search->count;
    return (const void *)search->matches.data;
}

void name_search_free(struct name_search *search)
{
    buffer_free(&search->text);
    buffer_free(&search->blocks);
    buffer_free(&search->phrase);
    buffer_free(&search->matches);
}
