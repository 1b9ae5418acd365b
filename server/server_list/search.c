/* Finds a page of servers, by one of two ways that give the same order: it reads the range of the
 * rarest term in the wanted order, or it takes the few whose names may match and sorts them. */
#include "server/server_list/state.h"

enum {
    READ_AT_ONCE = 32,
    SORT_COST = 3, /* of a server that is sorted, beside one that is only tested */
};

struct server_search {
    const struct server_list *list;
    struct arena *arena;
    struct server_terms terms;
    struct match_query words;
    enum server_order order;
    struct position from; /* for SERVERS_BY_DISTANCE */
    uint64_t rarest_term;
    size_t skip;
    size_t max;
    struct server_page *page;
};

static bool matches(const struct server_search *search, const struct indexed_server *server)
{
    for (size_t i = 1; i < search->terms.count; i++) {
        bool has_term = false;
        for (size_t j = 0; j < server->term_count; j++)
            has_term |= server->terms[j] == search->terms.items[i];
        if (!has_term)
            return false;
    }
    return match_folded(&search->words, server->folded_name);
}

/* Takes the next server that matches. */
static void take(struct server_search *search, const struct indexed_server *server)
{
    struct server_page *page = search->page;
    if (search->skip)
        search->skip--;
    else if (page->servers.count == search->max)
        page->has_more = true;
    else
        page->servers.items[page->servers.count++] = server_copy(server, search->arena);
}

static void take_range(struct server_search *search, const struct rank_index *index,
                       struct rank_range range)
{
    if (search->terms.count <= 2 && !search->words.words.count) {
        const size_t skipped = MIN(search->skip, rank_range_size(range));
        range.start += skipped;
        search->skip -= skipped;
    }
    struct rank_entry entries[READ_AT_ONCE];
    while (range.start < range.end && !search->page->has_more) {
        const size_t count =
            rank_index_read(index, range.start, MIN(rank_range_size(range), READ_AT_ONCE), entries);
        range.start += count;
        for (size_t i = 0; i < count; i++)
            memory_prefetch_all(entries[i].item, sizeof(struct indexed_server) + 2 * CACHE_LINE);
        for (size_t i = 0; i < count && !search->page->has_more; i++)
            if (matches(search, server_of_entry(&entries[i])))
                take(search, server_of_entry(&entries[i]));
    }
}

static size_t place_of(const struct server_search *search, uint64_t term, uint32_t sort_value)
{
    return rank_index_place(&search->list->orders[search->order],
                            (struct rank_entry){server_key(term, sort_value)});
}

/* Sorts by distance and then by cell. A square of several cells comes before any of them. */
static uint64_t distance_key(const struct server_search *search, uint32_t first, uint32_t side)
{
    if (first == PLACE_NOWHERE)
        return UINT64_MAX;
    const uint64_t distance = (uint64_t)(place_distance(&search->from, first, side) * 0x1p32);
    return distance << SORT_VALUE_BITS | (side == 1 ? first : 0);
}

/* A square of cells, with the servers in it. */
struct cell_square {
    uint64_t key;
    uint32_t first;
    uint32_t side;
    struct rank_range range;
};

/* The squares that are still to be visited, with the nearest last. */
struct square_queue {
    struct cell_square *items;
    size_t count;
    size_t capacity;
};

static uint32_t cell_at(const struct server_search *search, size_t place)
{
    struct rank_entry entry;
    rank_index_read(&search->list->orders[SERVERS_BY_DISTANCE], place, 1, &entry);
    return entry.key & SORT_VALUE_MASK;
}

static void add_square(const struct server_search *search, struct square_queue *queue,
                       struct cell_square square)
{
    if (!rank_range_size(square.range))
        return;
    const uint32_t cell = cell_at(search, square.range.start);
    if (cell == cell_at(search, square.range.end - 1))
        square = (struct cell_square){.first = cell, .side = 1, .range = square.range};
    square.key = distance_key(search, square.first, square.side);
    if (queue->count == queue->capacity)
        queue->items = arena_grow(search->arena, queue->items, queue->capacity++, sizeof square);
    size_t at = queue->count++;
    for (; at && queue->items[at - 1].key < square.key; at--)
        queue->items[at] = queue->items[at - 1];
    queue->items[at] = square;
}

/* A best-first search of the quadtree that the cells' numbers form. */
static void take_nearest(struct server_search *search, struct rank_range all)
{
    const size_t placed = place_of(search, search->rarest_term, PLACE_NOWHERE + 1);
    struct square_queue queue = {0};
    add_square(search, &queue, (struct cell_square){.range = {all.start, placed}});
    add_square(search, &queue, (struct cell_square){0, 1, PLACE_SIDE, {placed, all.end}});
    while (queue.count && !search->page->has_more) {
        const struct cell_square square = queue.items[--queue.count];
        if (square.side == 1) {
            take_range(search, &search->list->orders[SERVERS_BY_DISTANCE], square.range);
            continue;
        }
        const uint32_t side = square.side / 2;
        size_t start = square.range.start;
        for (uint32_t quarter = 0; quarter < 4; quarter++) {
            const uint32_t first = square.first + quarter * side * side;
            const size_t end = quarter == 3
                                   ? square.range.end
                                   : place_of(search, search->rarest_term, first + side * side);
            add_square(search, &queue, (struct cell_square){0, first, side, {start, end}});
            start = end;
        }
    }
}

static void take_candidates(struct server_search *search, const struct name_candidates *candidates)
{
    const size_t total = rank_range_size(candidates->range);
    const size_t wanted =
        search->order == SERVERS_BY_NAME ? search->skip + search->max + 1 : SIZE_MAX;
    struct rank_entry *entries = arena_alloc(search->arena, total, sizeof *entries);
    rank_index_read(candidates->list, candidates->range.start, total, entries);
    size_t count = 0;
    for (size_t i = 0; i < total && count < wanted; i++) {
        const struct indexed_server *server = server_of_entry(&entries[i]);
        if (name_index_test(candidates, entries[i].key) == NAME_DIFFERS || !matches(search, server))
            continue;
        const uint32_t value = server_sort_value(&server->server, search->order);
        const bool by_distance = search->order == SERVERS_BY_DISTANCE;
        /* The candidates are in the order of their names, which the subkey keeps cheaply. */
        entries[count] = (struct rank_entry){by_distance ? distance_key(search, value, 1) : value,
                                             entries[i].item, (uint16_t)MIN(count, UINT16_MAX)};
        count++;
    }
    memory_sort(entries, count, sizeof *entries, rank_index_order);
    for (size_t i = 0; i < count && !search->page->has_more; i++)
        take(search, server_of_entry(&entries[i]));
}

static void fill_page(struct server_search *search)
{
    struct rank_range rarest = {0, SIZE_MAX};
    for (size_t i = 0; i < search->terms.count; i++) {
        const uint64_t term = search->terms.items[i];
        const struct rank_range range = {place_of(search, term, 0),
                                         place_of(search, term, SORT_VALUE_MASK)};
        if (rank_range_size(range) <= rank_range_size(rarest)) {
            rarest = range;
            search->rarest_term = term;
        }
    }
    if (search->words.words.count) {
        /* Reading in order tests about all / candidates servers for each one that it finds. */
        const struct name_candidates candidates =
            name_index_find(&search->list->names, &search->words);
        const size_t count = rank_range_size(candidates.range);
        const size_t all = search->list->by_handle.count;
        const size_t tested = (MIN(search->skip, all) + search->max) * all / (count + 1);
        if (count * SORT_COST <= MIN(tested, rank_range_size(rarest))) {
            take_candidates(search, &candidates);
            return;
        }
    }
    if (search->order == SERVERS_BY_DISTANCE)
        take_nearest(search, rarest);
    else
        take_range(search, &search->list->orders[search->order], rarest);
}

static struct problem add_property_term(struct server_search *search, const char *filter)
{
    const char *colon = strchr(filter, ':');
    if (!colon)
        return problem_in("property", PROBLEM_INVALID_FIELD,
                          "property must be a name, a colon and a value, such as map:dm17, not "
                          "\"%.60s\"",
                          filter);
    const char *name = arena_copy(search->arena, filter, (size_t)(colon - filter));
    const uint64_t term = server_property_term(search->list, search->arena, name, colon + 1);
    *ARENA_PUSH(search->arena, search->terms) = term;
    return NO_PROBLEM;
}

struct problem server_list_search(struct server_list *list, const struct server_query *query,
                                  const struct caller *caller, size_t skip, size_t max,
                                  struct arena *arena, struct server_page *page)
{
    struct server_search search = {.list = list,
                                   .arena = arena,
                                   .terms = server_terms_of(list, &query->slice, arena),
                                   .words = match_parse(arena, query->words),
                                   .order = (enum server_order)query->order,
                                   .skip = skip,
                                   .max = max,
                                   .page = page};
    search.words.short_words_at_start = true;
    for (size_t i = 0; i < query->properties.count; i++)
        TRY(add_property_term(&search, query->properties.items[i]));
    if (search.order == SERVERS_BY_DISTANCE) {
        const uint32_t cell = geo_locate(list->services->geo, &caller->address).cell;
        if (cell == PLACE_NOWHERE)
            search.order = SERVERS_BY_PLAYERS;
        else
            search.from = place_position(cell);
    }
    *page =
        (struct server_page){.servers.items = arena_alloc(arena, max, sizeof *page->servers.items)};
    server_list_lock(list, caller->now);
    page->listed = (int64_t)list->by_handle.count;
    fill_page(&search);
    pthread_mutex_unlock(&list->lock);
    page->matched = (int64_t)(skip - search.skip + page->servers.count);
    return NO_PROBLEM;
}
