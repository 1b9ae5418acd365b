/* Lists of objects. A search by name, and a ranking, go straight to their page. Only a wide prefix
 * together with a ranking, and a ranking's tail of objects without the number, must walk. */
#include "server/armorial/state.h"

enum {
    /* Up to this many matches of a prefix are sorted on the spot. */
    MAX_SORTED = 4096,
    STRIDE = 256,
};

struct range {
    size_t start;
    size_t end;
};

/* A page that is being filled, under the read lock. */
struct page_builder {
    struct armorial *armorial;
    struct arena *arena;
    const struct object_search *search;
    const struct kind_index *index;
    size_t skip;
    struct object_page listing;
};

typedef bool object_test(const struct page_builder *builder, const struct cached_object *object);

static bool is_full(const struct page_builder *builder)
{
    return builder->listing.objects.count == builder->search->limit;
}

static void offer(struct page_builder *builder, const struct cached_object *object)
{
    if (builder->skip)
        builder->skip--;
    else if (!is_full(builder))
        *ARENA_PUSH(builder->arena, builder->listing.objects) =
            views_copy_object(builder->armorial, builder->arena, builder->search->audience, object);
}

/* Found anew for each stride, because a ranking goes with its last member. */
static const struct rank_index *rank_index_of(const struct page_builder *builder,
                                              const char *property)
{
    static const struct rank_index none;
    if (!property)
        return &builder->index->by_name;
    const struct property_ranking *ranking =
        rankings_find(builder->armorial, builder->index, property);
    return ranking ? &ranking->rank_index : &none;
}

/* Offers a range of a property's ranking, or of the names. A writer may pass between strides. */
static void walk(struct page_builder *builder, const char *property, struct range range,
                 bool backwards, object_test *test)
{
    size_t done = test ? 0 : MIN(builder->skip, range.end - range.start);
    builder->skip -= done;
    for (bool first = true; done < range.end - range.start && !is_full(builder); first = false) {
        if (!first) {
            pthread_rwlock_unlock(&builder->armorial->lock);
            pthread_rwlock_rdlock(&builder->armorial->lock);
        }
        struct rank_entry entries[STRIDE];
        const size_t stride = MIN(STRIDE, range.end - range.start - done);
        const size_t count = rank_index_read(
            rank_index_of(builder, property),
            backwards ? range.end - done - stride : range.start + done, stride, entries);
        for (size_t i = 0; i < count && !is_full(builder); i++) {
            const struct cached_object *object = object_at(entries[backwards ? count - 1 - i : i]);
            if (!test || test(builder, object))
                offer(builder, object);
        }
        done += stride;
    }
}

static bool sort_value_key(const struct page_builder *builder, const struct cached_object *object,
                           uint64_t *key)
{
    const char *sort = builder->search->sort;
    return rankings_key(builder->armorial, (struct property){sort, layer_get(&object->layer, sort)},
                        key);
}

static bool is_unranked(const struct page_builder *builder, const struct cached_object *object)
{
    uint64_t key;
    return !sort_value_key(builder, object, &key);
}

static bool has_prefix(const struct page_builder *builder, const struct cached_object *object)
{
    const char *prefix = builder->search->prefix;
    return strncmp(object->item.name, prefix, strlen(prefix)) == 0;
}

static void offer_sorted(struct page_builder *builder, struct range names)
{
    struct rank_entry *entries =
        arena_alloc(builder->arena, names.end - names.start, sizeof *entries);
    const size_t count =
        rank_index_read(&builder->index->by_name, names.start, names.end - names.start, entries);
    size_t ranked = 0;
    for (size_t i = 0; i < count; i++)
        if (sort_value_key(builder, object_at(entries[i]), &entries[i].key))
            entries[ranked++] = entries[i];
    memory_sort(entries, ranked, sizeof *entries, rank_index_order);
    for (size_t i = 0; i < ranked; i++)
        offer(builder, object_at(entries[builder->search->descending ? i : ranked - 1 - i]));
}

static struct range names_from(const struct page_builder *builder, const char *prefix)
{
    const struct rank_index *names = &builder->index->by_name;
    if (!prefix)
        return (struct range){0, names->count};
    /* No UTF-8 holds this byte. */
    struct rank_item after = {arena_format(builder->arena, "%s\xff", prefix), ""};
    return (struct range){
        rank_index_place(names, state_name_entry(&(struct rank_item){prefix, ""})),
        rank_index_place(names, state_name_entry(&after))};
}

static bool is_sortable(const struct armorial *armorial, enum audience audience,
                        const char *property)
{
    return state_is_visible(armorial, audience, property) &&
           strcmp(property, HOUSEHOLD_PROPERTY) != 0;
}

static struct problem refuse_sort(const struct page_builder *builder)
{
    const struct object_search *search = builder->search;
    struct nearest nearest = {.wanted = search->sort};
    nearest_offer(&nearest, "name");
    TABLE_EACH (slot, &builder->index->rankings) {
        const struct property_ranking *ranking = slot->pointer;
        if (is_sortable(builder->armorial, search->audience, ranking->property))
            nearest_offer(&nearest, ranking->property);
    }
    return problem_in("sort", PROBLEM_INVALID_FIELD,
                      "no %s has a number named \"%.100s\" to sort by; the nearest is \"%.100s\"",
                      armorial_words(search->kind)->singular, search->sort, nearest.best);
}

static struct problem fill_page(struct page_builder *builder)
{
    const struct object_search *search = builder->search;
    const struct range names = names_from(builder, search->prefix);
    builder->listing.total = names.end - names.start;
    if (!search->sort || !builder->index->by_name.count) {
        walk(builder, NULL, names, search->descending, NULL);
        return NO_PROBLEM;
    }
    const size_t ranked = rank_index_of(builder, search->sort)->count;
    if (!ranked || !is_sortable(builder->armorial, search->audience, search->sort))
        return refuse_sort(builder);
    if (search->skip >= builder->listing.total)
        return NO_PROBLEM;

    if (search->prefix && builder->listing.total <= MAX_SORTED)
        offer_sorted(builder, names);
    else
        walk(builder, search->sort, (struct range){0, ranked}, !search->descending,
             search->prefix ? has_prefix : NULL);
    if (ranked < builder->index->by_name.count)
        walk(builder, NULL, names, false, is_unranked);
    return NO_PROBLEM;
}

struct problem armorial_search(struct armorial *armorial, struct arena *arena,
                               const struct object_search *search, struct object_page *listing)
{
    if (search->hidden && search->audience != AUDIENCE_GAME)
        return problem_in("hidden", PROBLEM_UNAUTHORIZED,
                          "listing what is hidden needs a game token");
    struct page_builder builder = {armorial, arena, search,
                                   &armorial->kind_indexes[search->kind][search->hidden],
                                   search->skip};
    pthread_rwlock_rdlock(&armorial->lock);
    const struct problem problem = fill_page(&builder);
    pthread_rwlock_unlock(&armorial->lock);
    *listing = builder.listing;
    return problem;
}

static uint64_t member_key(const struct armorial *armorial, const char *given)
{
    uint64_t key = 0;
    rankings_key(armorial, (struct property){HOUSEHOLD_PROPERTY, {VALUE_TEXT, .text = given}},
                 &key);
    return key;
}

static void offer_members(struct page_builder *builder, uint64_t first_key, uint64_t last_key)
{
    const struct rank_index *rank_index = rank_index_of(builder, HOUSEHOLD_PROPERTY);
    const struct range range = {
        rank_index_place(rank_index, (struct rank_entry){first_key, NULL}),
        rank_index_place(rank_index, (struct rank_entry){last_key + 1, NULL})};
    builder->listing.total += range.end - range.start;
    walk(builder, HOUSEHOLD_PROPERTY, range, false, NULL);
}

struct object_page armorial_members(struct armorial *armorial, struct arena *arena,
                                    const struct object *household, size_t skip, size_t limit)
{
    const struct object_search search = {.limit = limit};
    struct page_builder builder = {armorial, arena, &search,
                                   &armorial->kind_indexes[KIND_CHARACTER][false], skip};
    if (state_is_visible(armorial, AUDIENCE_PUBLIC, HOUSEHOLD_PROPERTY)) {
        const uint64_t by_name = member_key(armorial, household->name.shown) & ~SPELLING_BITS;
        const uint64_t by_id = member_key(armorial, household->id);
        pthread_rwlock_rdlock(&armorial->lock);
        offer_members(&builder, by_name, by_name | SPELLING_BITS);
        if ((by_id & ~SPELLING_BITS) != by_name)
            offer_members(&builder, by_id, by_id);
        pthread_rwlock_unlock(&armorial->lock);
    }
    return builder.listing;
}

size_t armorial_count(struct armorial *armorial, enum object_kind kind)
{
    pthread_rwlock_rdlock(&armorial->lock);
    const size_t count = armorial->kind_indexes[kind][false].by_name.count;
    pthread_rwlock_unlock(&armorial->lock);
    return count;
}

struct properties armorial_rankings(struct armorial *armorial, struct arena *arena,
                                    enum object_kind kind)
{
    struct properties all = {0};
    pthread_rwlock_rdlock(&armorial->lock);
    TABLE_EACH (slot, &armorial->kind_indexes[kind][false].rankings) {
        const struct property_ranking *ranking = slot->pointer;
        const struct value count = {VALUE_INTEGER, .integer = (int64_t)ranking->rank_index.count};
        if (is_sortable(armorial, AUDIENCE_PUBLIC, ranking->property))
            properties_set(arena, &all,
                           (struct property){arena_text(arena, ranking->property), count});
    }
    pthread_rwlock_unlock(&armorial->lock);
    return all;
}

size_t armorial_rank(struct armorial *armorial, const struct object *object, const char *property)
{
    struct rank_entry entry = {0};
    const struct property own = {property, properties_get(&object->properties, property)};
    if (!is_sortable(armorial, AUDIENCE_PUBLIC, property) ||
        !rankings_key(armorial, own, &entry.key))
        return 0;
    pthread_rwlock_rdlock(&armorial->lock);
    const struct property_ranking *ranking =
        rankings_find(armorial, &armorial->kind_indexes[object->kind][false], property);
    const size_t rank = ranking ? rank_index_place(&ranking->rank_index, entry) + 1 : 0;
    pthread_rwlock_unlock(&armorial->lock);
    return rank;
}
