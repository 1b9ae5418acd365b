/* Lists of objects. A plain list or a ranking goes straight to its page. A search scans the
 * candidates that the name index gives, until its page is full.
 *
 * A long scan releases the lock between strides, so that writers are not held up. A write in
 * between may shift the list by a few places, as it would between two pages. */
#include "server/armorial/state.h"

enum {
    STRIDE = 256,
    /* Work is counted in entries read. Reading an object costs cache misses, so it counts more. */
    OBJECT_WORK = 32,
    /* Up to this many candidates, the matches are always counted exactly. */
    MAX_EXACT_CANDIDATES = 16384,
    /* With more candidates, counting stops after this much work, and the rest is estimated. */
    MAX_COUNTING_WORK = 131072,
    /* Up to this many matches are sorted on the spot. More are found by scanning the ranking. */
    MAX_SORTED = 4096,
    /* An address may do this much work for each request that it may make in a minute. */
    WORK_PER_REQUEST = 8192 * OBJECT_WORK,
    /* A prime, so that stepping by it visits each stride of a list once, in a scattered order. */
    SCATTERING_STEP = 1000003,
};

/* A page that is being filled, under the read lock. */
struct page_builder {
    struct armorial *armorial;
    struct arena *arena;
    const struct object_search *search;
    const struct kind_index *index;
    struct match_query query;
    struct name_candidates candidates; /* all names, if the query has no words */
    size_t found;                      /* matches so far, in the order of the result */
    size_t work;                       /* not yet charged to the caller */
    int64_t wait;                      /* milliseconds, if the caller has used up its share */
    struct object_page page;
};

/* Moves the entries that belong in the result to the front, and returns their number. */
typedef size_t entry_filter(struct page_builder *builder, struct rank_entry *entries, size_t count);

static void prefetch_objects(struct page_builder *builder, const struct rank_entry *entries,
                             size_t count)
{
    builder->work += count * OBJECT_WORK;
    for (size_t i = 0; i < count; i++)
        memory_prefetch(&object_at(entries[i])->searchable);
    for (size_t i = 0; i < count; i++)
        memory_prefetch(object_at(entries[i])->searchable);
}

static size_t keep_matching_names(struct page_builder *builder, struct rank_entry *entries,
                                  size_t count)
{
    prefetch_objects(builder, entries, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (match_folded(&builder->query, object_at(entries[i])->searchable))
            entries[kept++] = entries[i];
    return kept;
}

static size_t keep_matching_candidates(struct page_builder *builder, struct rank_entry *entries,
                                       size_t count)
{
    if (!builder->query.words.count)
        return count;
    const struct name_candidates candidates = builder->candidates;
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        const enum name_verdict verdict = name_index_test(&candidates, entries[i].key);
        /* Where the key decides, only a name that has the gram twice needs to be read. */
        if (verdict == NAME_MAY_MATCH && candidates.key_decides &&
            !keep_matching_names(builder, &entries[i], 1))
            continue;
        if (verdict != NAME_DIFFERS)
            entries[kept++] = entries[i];
    }
    return candidates.key_decides ? kept : keep_matching_names(builder, entries, kept);
}

/* Sets the entry's keys from the property to sort by. Returns false if its object has no number. */
static bool set_sort_keys(const struct page_builder *builder, struct rank_entry *entry)
{
    const char *sort = builder->search->sort;
    const struct property property = {sort, layer_get(&object_at(*entry)->layer, sort)};
    return rankings_key(builder->armorial, property, entry);
}

static size_t keep_unranked_candidates(struct page_builder *builder, struct rank_entry *entries,
                                       size_t count)
{
    count = keep_matching_candidates(builder, entries, count);
    prefetch_objects(builder, entries, count);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!set_sort_keys(builder, &entries[i]))
            entries[kept++] = entries[i];
    return kept;
}

/* A page is full once one more match is known, which tells that there is a next page. */
static bool is_full(const struct page_builder *builder)
{
    const struct object_search *search = builder->search;
    return builder->found > search->skip && builder->found - search->skip > search->limit;
}

static void add_match(struct page_builder *builder, struct rank_entry entry)
{
    const struct object_search *search = builder->search;
    if (builder->found++ >= search->skip && builder->page.objects.count < search->limit)
        *ARENA_PUSH(builder->arena, builder->page.objects) = views_copy_object(
            builder->armorial, builder->arena, search->audience, object_at(entry));
}

int64_t search_charge(struct armorial *armorial, const struct caller *caller)
{
    const int64_t limit =
        caller_limit(caller, services_settings(armorial->services)->limits.requests_per_minute);
    const uint64_t network = address_network(&caller->address);
    pthread_mutex_lock(&armorial->scans_lock);
    const int64_t wait = quota_wait(&armorial->scans, network, limit, caller->now.steady);
    if (limit && !wait)
        quota_use(&armorial->scans, network, MINUTE, caller->now.steady);
    pthread_mutex_unlock(&armorial->scans_lock);
    return wait;
}

/* Charges the work so far to the caller's address, so that it cannot keep the workers busy. */
static void charge(struct page_builder *builder)
{
    builder->wait = search_charge(builder->armorial, builder->search->caller);
    builder->work = 0;
}

/* Lets a waiting writer pass. No pointer to an object may be kept across this call. */
static void pause_scan(struct page_builder *builder)
{
    pthread_rwlock_unlock(&builder->armorial->lock);
    if (builder->search->caller && builder->work >= WORK_PER_REQUEST)
        charge(builder);
    pthread_rwlock_rdlock(&builder->armorial->lock);
}

/* A list to scan, as a property's ranking or, with no property, as the candidates. A ranking is
 * looked up for each stride, because it is freed with its last entry. */
struct list_scan {
    const char *property;
    bool backwards;
    entry_filter *filter; /* or NULL to keep every entry */
};

static void scan(struct page_builder *builder, struct list_scan how)
{
    const struct rank_range range =
        how.property
            ? (struct rank_range){0, rankings_list(builder->armorial, builder->index, how.property)
                                         ->count}
            : builder->candidates.range;
    const size_t size = rank_range_size(range);
    size_t done = 0;
    if (!how.filter && builder->search->skip > builder->found) {
        done = MIN(builder->search->skip - builder->found, size);
        builder->found += done;
    }
    while (done < size && !is_full(builder) && !builder->wait) {
        const struct rank_index *list =
            how.property ? rankings_list(builder->armorial, builder->index, how.property)
                         : builder->candidates.list;
        struct rank_entry entries[STRIDE];
        const size_t stride = MIN(STRIDE, size - done);
        size_t count = rank_index_read(
            list, how.backwards ? range.end - done - stride : range.start + done, stride, entries);
        builder->work += count;
        count = how.filter ? how.filter(builder, entries, count) : count;
        for (size_t i = 0; i < count && !is_full(builder); i++)
            add_match(builder, entries[how.backwards ? count - 1 - i : i]);
        done += stride;
        if (done < size && !is_full(builder))
            pause_scan(builder);
    }
}

/* Returns whether every candidate is a match, as for a query of one gram. */
static bool all_candidates_match(const struct page_builder *builder)
{
    return !builder->query.words.count ||
           (builder->candidates.key_decides && !(builder->candidates.mask & NAME_CONTEXT_BITS));
}

/* Reads one stride of the candidates, and keeps the matches. */
static size_t read_matches(struct page_builder *builder, size_t offset,
                           struct rank_entry entries[STRIDE])
{
    const struct rank_range range = builder->candidates.range;
    const size_t count = rank_index_read(builder->candidates.list, range.start + offset,
                                         MIN(STRIDE, rank_range_size(range) - offset), entries);
    builder->work += count;
    return keep_matching_candidates(builder, entries, count);
}

/* Sets the page's total. The game, which is trusted, always gets an exact count. */
static void count_matches(struct page_builder *builder)
{
    const size_t size = rank_range_size(builder->candidates.range);
    builder->page.total = size;
    if (!size || all_candidates_match(builder))
        return;
    const bool must_be_exact =
        size <= MAX_EXACT_CANDIDATES || builder->search->audience == AUDIENCE_GAME;
    const size_t strides = (size + STRIDE - 1) / STRIDE;
    const size_t work_before = builder->work;
    size_t tested = 0;
    size_t matches = 0;
    for (size_t i = 0;
         i < strides && (must_be_exact || builder->work - work_before < MAX_COUNTING_WORK); i++) {
        struct rank_entry entries[STRIDE];
        const size_t offset = i * SCATTERING_STEP % strides * STRIDE;
        matches += read_matches(builder, offset, entries);
        tested += MIN(STRIDE, size - offset);
        if (builder->search->audience == AUDIENCE_GAME)
            pause_scan(builder);
    }
    builder->page.total_is_estimate = tested < size;
    builder->page.total = matches * size / MAX(tested, 1);
}

/* Adds the matches that have the property, by sorting them. It holds the lock throughout. */
static void add_sorted(struct page_builder *builder)
{
    ARRAY_OF(struct rank_entry) ranked = {0};
    for (size_t offset = 0; offset < rank_range_size(builder->candidates.range); offset += STRIDE) {
        struct rank_entry entries[STRIDE];
        const size_t count = read_matches(builder, offset, entries);
        prefetch_objects(builder, entries, count);
        for (size_t i = 0; i < count; i++)
            if (set_sort_keys(builder, &entries[i]))
                *ARENA_PUSH(builder->arena, ranked) = entries[i];
    }
    memory_sort(ranked.items, ranked.count, sizeof *ranked.items, rank_index_order);
    for (size_t i = 0; i < ranked.count && !is_full(builder); i++)
        add_match(builder, ranked.items[builder->search->descending ? i : ranked.count - 1 - i]);
}

static struct problem refuse_sort(const struct page_builder *builder)
{
    const struct object_search *search = builder->search;
    struct nearest nearest = {.wanted = search->sort};
    nearest_offer(&nearest, "name");
    TABLE_EACH (slot, &builder->index->rankings) {
        const struct property_ranking *ranking = slot->pointer;
        if (rankings_is_sortable(builder->armorial, search->audience, ranking->property))
            nearest_offer(&nearest, ranking->property);
    }
    return problem_in("sort", PROBLEM_INVALID_FIELD,
                      "no %s has a number named \"%.100s\" to sort by; the nearest is \"%.100s\"",
                      armorial_words(search->kind)->singular, search->sort, nearest.best);
}

/* A ranking that the settings name exists even while nobody is in it, as at a season's start. */
static bool is_named_by_settings(const struct armorial *armorial, const char *property)
{
    return properties_get(&armorial->rankings, property).kind ||
           properties_get(&armorial->columns, property).kind ||
           properties_get(&armorial->less_is_better, property).kind;
}

static void fill_by_name(struct page_builder *builder)
{
    scan(builder,
         (struct list_scan){NULL, builder->search->descending,
                            all_candidates_match(builder) ? NULL : keep_matching_candidates});
    if (is_full(builder))
        count_matches(builder);
}

static struct problem fill_by_property(struct page_builder *builder)
{
    const struct object_search *search = builder->search;
    const size_t ranked = rankings_list(builder->armorial, builder->index, search->sort)->count;
    if ((!ranked && !is_named_by_settings(builder->armorial, search->sort)) ||
        !rankings_is_sortable(builder->armorial, search->audience, search->sort))
        return refuse_sort(builder);
    count_matches(builder);
    const bool is_exact = !builder->page.total_is_estimate;
    if (is_exact && search->skip >= builder->page.total) {
        builder->found = builder->page.total;
        return NO_PROBLEM;
    }
    if (!builder->query.words.count)
        scan(builder, (struct list_scan){search->sort, !search->descending, NULL});
    else if (is_exact && builder->page.total <= MAX_SORTED)
        add_sorted(builder);
    else
        scan(builder, (struct list_scan){search->sort, !search->descending, keep_matching_names});
    if (ranked < builder->index->by_name.count)
        scan(builder, (struct list_scan){NULL, false, keep_unranked_candidates});
    return NO_PROBLEM;
}

static struct problem fill_page(struct page_builder *builder)
{
    const struct rank_index *names = &builder->index->by_name;
    builder->candidates = builder->query.words.count
                              ? name_index_find(&builder->index->by_gram, &builder->query)
                              : (struct name_candidates){names, {0, names->count}};
    if (builder->search->sort && names->count)
        TRY(fill_by_property(builder));
    else
        fill_by_name(builder);
    if (builder->wait)
        return problem_at_limit(
            "limits.requests_per_minute",
            problem_for(
                builder->wait, PROBLEM_RATE_LIMITED,
                "this address has made too many long searches for limits.requests_per_minute:"
                " give more of the name, or ask for an earlier page"));
    /* A scan that reached the end has seen every match. */
    struct object_page *page = &builder->page;
    page->total_is_estimate &= is_full(builder);
    page->total = is_full(builder) ? MAX(page->total, builder->found) : builder->found;
    return NO_PROBLEM;
}

struct problem armorial_search(struct armorial *armorial, struct arena *arena,
                               const struct object_search *search, struct object_page *page)
{
    if (search->hidden && search->audience != AUDIENCE_GAME)
        return problem_in("hidden", PROBLEM_UNAUTHORIZED,
                          "listing what is hidden needs a game token");
    struct page_builder builder = {armorial, arena, search,
                                   &armorial->kind_indexes[search->kind][search->hidden],
                                   match_parse(arena, search->text)};
    builder.query.short_words_at_start = true;
    pthread_rwlock_rdlock(&armorial->lock);
    const struct problem problem = fill_page(&builder);
    pthread_rwlock_unlock(&armorial->lock);
    *page = builder.page;
    return problem;
}
