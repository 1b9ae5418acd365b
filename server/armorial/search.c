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
struct gathering {
    struct armorial *armorial;
    struct arena *arena;
    const struct object_search *search;
    const struct kind_index *index;
    size_t skip;
    struct object_page listing;
};

typedef bool object_test(const struct gathering *gathering, const struct cached_object *object);

static bool is_full(const struct gathering *gathering)
{
    return gathering->listing.objects.count == gathering->search->limit;
}

static void offer(struct gathering *gathering, const struct cached_object *object)
{
    if (gathering->skip)
        gathering->skip--;
    else if (!is_full(gathering))
        *ARENA_PUSH(gathering->arena, gathering->listing.objects) = view_of_object(
            gathering->armorial, gathering->arena, gathering->search->audience, object);
}

/* Found anew for each stride, because a ranking goes with its last member. */
static const struct rank_index *rank_index_of(const struct gathering *gathering,
                                              const char *property)
{
    static const struct rank_index none;
    if (!property)
        return &gathering->index->by_name;
    const struct property_ranking *ranking =
        rankings_find(gathering->armorial, gathering->index, property);
    return ranking ? &ranking->rank_index : &none;
}

/* Offers a range of a property's ranking, or of the names. A writer may pass between strides. */
static void walk(struct gathering *gathering, const char *property, struct range range,
                 bool backwards, object_test *test)
{
    size_t done = test ? 0 : MIN(gathering->skip, range.end - range.start);
    gathering->skip -= done;
    for (bool first = true; done < range.end - range.start && !is_full(gathering); first = false) {
        if (!first) {
            pthread_rwlock_unlock(&gathering->armorial->lock);
            pthread_rwlock_rdlock(&gathering->armorial->lock);
        }
        struct rank_entry entries[STRIDE];
        const size_t stride = MIN(STRIDE, range.end - range.start - done);
        const size_t count = rank_index_read(
            rank_index_of(gathering, property),
            backwards ? range.end - done - stride : range.start + done, stride, entries);
        for (size_t i = 0; i < count && !is_full(gathering); i++) {
            const struct cached_object *object = object_at(entries[backwards ? count - 1 - i : i]);
            if (!test || test(gathering, object))
                offer(gathering, object);
        }
        done += stride;
    }
}

static bool sort_key(const struct gathering *gathering, const struct cached_object *object,
                     uint64_t *key)
{
    const char *sort = gathering->search->sort;
    return rankings_key(gathering->armorial,
                        (struct property){sort, layer_get(&object->layer, sort)}, key);
}

static bool is_unranked(const struct gathering *gathering, const struct cached_object *object)
{
    uint64_t key;
    return !sort_key(gathering, object, &key);
}

static bool has_prefix(const struct gathering *gathering, const struct cached_object *object)
{
    const char *prefix = gathering->search->prefix;
    return strncmp(object->sort_key.name, prefix, strlen(prefix)) == 0;
}

static void offer_sorted(struct gathering *gathering, struct range names)
{
    struct rank_entry *entries =
        arena_alloc(gathering->arena, names.end - names.start, sizeof *entries);
    const size_t count =
        rank_index_read(&gathering->index->by_name, names.start, names.end - names.start, entries);
    size_t ranked = 0;
    for (size_t i = 0; i < count; i++)
        if (sort_key(gathering, object_at(entries[i]), &entries[i].key))
            entries[ranked++] = entries[i];
    memory_sort(entries, ranked, sizeof *entries, rank_index_order);
    for (size_t i = 0; i < ranked; i++)
        offer(gathering, object_at(entries[gathering->search->descending ? i : ranked - 1 - i]));
}

static struct range names_from(const struct gathering *gathering, const char *prefix)
{
    const struct rank_index *names = &gathering->index->by_name;
    if (!prefix)
        return (struct range){0, names->count};
    /* No UTF-8 holds this byte. */
    struct rank_key after = {arena_format(gathering->arena, "%s\xff", prefix), ""};
    return (struct range){rank_index_place(names, state_name_entry(&(struct rank_key){prefix, ""})),
                          rank_index_place(names, state_name_entry(&after))};
}

static bool is_sortable(const struct armorial *armorial, enum audience audience,
                        const char *property)
{
    return state_shows(armorial, audience, property) && strcmp(property, HOUSEHOLD_PROPERTY) != 0;
}

static struct problem refuse_sort(const struct gathering *gathering)
{
    const struct object_search *search = gathering->search;
    struct nearest nearest = {.wanted = search->sort};
    nearest_offer(&nearest, "name");
    TABLE_EACH (slot, &gathering->index->rankings) {
        const struct property_ranking *ranking = slot->pointer;
        if (is_sortable(gathering->armorial, search->audience, ranking->property))
            nearest_offer(&nearest, ranking->property);
    }
    return problem_in("sort", PROBLEM_INVALID_FIELD,
                      "no %s has a number named \"%.100s\" to sort by; the nearest is \"%.100s\"",
                      armorial_words(search->kind)->singular, search->sort, nearest.best);
}

static struct problem gather(struct gathering *gathering)
{
    const struct object_search *search = gathering->search;
    const struct range names = names_from(gathering, search->prefix);
    gathering->listing.total = names.end - names.start;
    if (!search->sort || !gathering->index->by_name.count) {
        walk(gathering, NULL, names, search->descending, NULL);
        return NO_PROBLEM;
    }
    const size_t ranked = rank_index_of(gathering, search->sort)->count;
    if (!ranked || !is_sortable(gathering->armorial, search->audience, search->sort))
        return refuse_sort(gathering);
    if (search->skip >= gathering->listing.total)
        return NO_PROBLEM;

    if (search->prefix && gathering->listing.total <= MAX_SORTED)
        offer_sorted(gathering, names);
    else
        walk(gathering, search->sort, (struct range){0, ranked}, !search->descending,
             search->prefix ? has_prefix : NULL);
    if (ranked < gathering->index->by_name.count)
        walk(gathering, NULL, names, false, is_unranked);
    return NO_PROBLEM;
}

struct problem armorial_search(struct armorial *armorial, struct arena *arena,
                               const struct object_search *search, struct object_page *listing)
{
    if (search->hidden && search->audience != AUDIENCE_GAME)
        return problem_in("hidden", PROBLEM_UNAUTHORIZED,
                          "listing what is hidden needs a game token");
    struct gathering gathering = {armorial, arena, search,
                                  &armorial->kind_indexes[search->kind][search->hidden],
                                  search->skip};
    pthread_rwlock_rdlock(&armorial->lock);
    const struct problem problem = gather(&gathering);
    pthread_rwlock_unlock(&armorial->lock);
    *listing = gathering.listing;
    return problem;
}

static uint64_t member_key(const struct armorial *armorial, const char *given)
{
    uint64_t key = 0;
    rankings_key(armorial, (struct property){HOUSEHOLD_PROPERTY, {VALUE_TEXT, .text = given}},
                 &key);
    return key;
}

static void offer_members(struct gathering *gathering, uint64_t first_key, uint64_t last_key)
{
    const struct rank_index *rank_index = rank_index_of(gathering, HOUSEHOLD_PROPERTY);
    const struct range range = {
        rank_index_place(rank_index, (struct rank_entry){first_key, NULL}),
        rank_index_place(rank_index, (struct rank_entry){last_key + 1, NULL})};
    gathering->listing.total += range.end - range.start;
    walk(gathering, HOUSEHOLD_PROPERTY, range, false, NULL);
}

struct object_page armorial_members(struct armorial *armorial, struct arena *arena,
                                    const struct object *household, size_t skip, size_t limit)
{
    const struct object_search search = {.limit = limit};
    struct gathering gathering = {armorial, arena, &search,
                                  &armorial->kind_indexes[KIND_CHARACTER][false], skip};
    if (state_shows(armorial, AUDIENCE_PUBLIC, HOUSEHOLD_PROPERTY)) {
        const uint64_t by_name = member_key(armorial, household->name.shown) & ~SPELLING_BITS;
        const uint64_t by_id = member_key(armorial, household->id);
        pthread_rwlock_rdlock(&armorial->lock);
        offer_members(&gathering, by_name, by_name | SPELLING_BITS);
        if ((by_id & ~SPELLING_BITS) != by_name)
            offer_members(&gathering, by_id, by_id);
        pthread_rwlock_unlock(&armorial->lock);
    }
    return gathering.listing;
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
