/* A key is up to eight bytes of text, with the first in the highest bits and zeros after the last.
 * The key of a word's start is a space, followed by the word's first one or two bytes. */
#include "server/index/name_index.h"

#include "base/buffer.h"
#include "base/random.h"

#include <assert.h>

enum {
    GRAM_BYTES = MATCH_SHORT_BYTES,
    KEY_BYTES = sizeof(uint64_t),
    /* How many times more a candidate costs if its key covers less than it could of the query. */
    PARTIAL_KEY_COST = 8,
};

static uint64_t key_of(const char *text, size_t length)
{
    uint64_t key = 0;
    for (size_t i = 0; i < MIN(length, KEY_BYTES); i++)
        key |= (uint64_t)(uint8_t)text[i] << 8 * (KEY_BYTES - 1 - i);
    return key;
}

static uint64_t word_start_key(const char *word, size_t length)
{
    assert(length < GRAM_BYTES);
    return key_of(" ", 1) | key_of(word, length) >> 8;
}

static uint64_t gram_of(uint64_t key)
{
    return key & ~NAME_CONTEXT_BITS;
}

static size_t shard_of(uint64_t key)
{
    return random_mix(gram_of(key)) % NAME_INDEX_SHARDS;
}

static bool starts_character(char byte)
{
    return ((uint8_t)byte & 0xc0) != 0x80;
}

struct gram_keys {
    uint64_t *items;
    size_t count;
};

static void add_key(struct gram_keys *keys, uint64_t key)
{
    for (size_t i = 0; i < keys->count; i++)
        if (gram_of(keys->items[i]) == gram_of(key)) {
            if (keys->items[i] != key)
                keys->items[i] |= NAME_CONTEXT_BITS;
            return;
        }
    keys->items[keys->count++] = key;
}

/* Returns a name's keys, which are in `scratch` until its next use. */
static struct gram_keys keys_of(struct buffer *scratch, const char *folded)
{
    /* Each byte starts at most one trigram, and two grams of a word's start. */
    void *space = buffer_reserve(scratch, strlen(folded) * GRAM_BYTES * sizeof(uint64_t));
    struct gram_keys keys = {space, 0};
    for (const char *at = folded; *at; at++) {
        if (!starts_character(*at))
            continue;
        const size_t left = strcspn(at, " \n");
        if (left >= GRAM_BYTES)
            add_key(&keys, key_of(at, left));
        for (size_t length = 1; length < GRAM_BYTES && length <= left; length++)
            if (match_starts_word(folded, at) && starts_character(at[length]))
                add_key(&keys, word_start_key(at, length));
    }
    return keys;
}

static void change_entries(struct name_index *index, struct rank_item *item, const char *folded,
                           void (*change)(struct rank_index *rank_index, struct rank_entry entry))
{
    struct buffer scratch = {0};
    const struct gram_keys keys = keys_of(&scratch, folded);
    for (size_t i = 0; i < keys.count; i++) {
        struct rank_index *shard = &index->shards[shard_of(keys.items[i])];
        shard->payload_bits = NAME_CONTEXT_BITS;
        change(shard, (struct rank_entry){keys.items[i], item});
    }
    buffer_free(&scratch);
}

void name_index_insert(struct name_index *index, struct rank_item *item, const char *folded)
{
    change_entries(index, item, folded, rank_index_insert);
}

void name_index_remove(struct name_index *index, struct rank_item *item, const char *folded)
{
    change_entries(index, item, folded, rank_index_remove);
}

void name_index_fill(struct name_index *index, const struct rank_index *by_name,
                     const char *(*folded_of)(struct rank_item *item))
{
    struct buffer shards[NAME_INDEX_SHARDS] = {0};
    struct buffer scratch = {0};
    struct rank_entry entry;
    for (size_t place = 0; rank_index_read(by_name, place, 1, &entry); place++) {
        const struct gram_keys keys = keys_of(&scratch, folded_of(entry.item));
        for (size_t i = 0; i < keys.count; i++) {
            entry.key = keys.items[i];
            buffer_add(&shards[shard_of(entry.key)], &entry, sizeof entry);
        }
    }
    buffer_free(&scratch);
    for (size_t i = 0; i < NAME_INDEX_SHARDS; i++) {
        index->shards[i].payload_bits = NAME_CONTEXT_BITS;
        rank_index_fill(&index->shards[i], (struct rank_entry *)shards[i].data,
                        shards[i].length / sizeof entry);
        buffer_free(&shards[i]);
    }
}

void name_index_free(struct name_index *index)
{
    for (size_t i = 0; i < NAME_INDEX_SHARDS; i++)
        rank_index_free(&index->shards[i]);
}

/* The cheapest candidates so far. */
struct gram_choice {
    const struct name_index *index;
    struct name_candidates best;
    size_t cost;
};

/* `length` is how many bytes of the key count. */
static void consider(struct gram_choice *choice, uint64_t key, size_t length, bool key_decides)
{
    const struct rank_index *list = &choice->index->shards[shard_of(key)];
    /* All subkeys are 0, so a subkey of 1 comes after the gram's last entry. */
    const struct rank_range range = {rank_index_place(list, (struct rank_entry){key, NULL, 0}),
                                     rank_index_place(list, (struct rank_entry){key, NULL, 1})};
    const size_t cost =
        rank_range_size(range) * (key_decides || length >= KEY_BYTES ? 1 : PARTIAL_KEY_COST);
    if (cost >= choice->cost)
        return;
    const uint64_t mask = UINT64_MAX << 8 * (KEY_BYTES - MIN(length, KEY_BYTES));
    choice->best = (struct name_candidates){list, range, key, mask, key_decides};
    choice->cost = cost;
}

struct name_candidates name_index_find(const struct name_index *index,
                                       const struct match_query *query)
{
    assert(query->words.count && query->short_words_at_start);
    struct gram_choice choice = {index, .cost = SIZE_MAX};
    const bool is_one_word = query->words.count == 1;
    for (size_t i = 0; i < query->words.count; i++) {
        const char *word = query->words.items[i];
        const size_t length = strlen(word);
        /* The first word of a phrase may be the end of a name's word, as "r" is in "sir g". */
        if (length < GRAM_BYTES && (is_one_word || i > 0))
            consider(&choice, word_start_key(word, length), GRAM_BYTES, is_one_word);
        for (size_t at = 0; at + GRAM_BYTES <= length; at++)
            if (starts_character(word[at]))
                consider(&choice, key_of(word + at, length - at), length - at,
                         is_one_word && at == 0 && length <= KEY_BYTES);
    }
    return choice.best;
}
