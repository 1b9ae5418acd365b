/* Which rankings the public is offered, and where an object stands in one. */
#include "server/armorial/state.h"

enum {
    MAX_CHOSEN_RANKINGS = 12,
    MAX_CHOSEN_COLUMNS = 3,
};

#define WORD_SEPARATORS "_.- "

/* Returns whether the name marks a position, a limit or an id, as "pos_x" and "health_max" do. */
static bool is_technical(const char *property)
{
    static const char *const words[] = {"x",   "y",   "z",   "posx",     "posy",      "posz", "pos",
                                        "lat", "lon", "lng", "latitude", "longitude", "max",  "id"};
    const char *last_word = property + strlen(property);
    while (last_word > property && !strchr(WORD_SEPARATORS, last_word[-1]))
        last_word--;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcmp(last_word, words[i]) == 0)
            return true;
    return false;
}

/* Returns "health" for "max_health" or "healthmax", or NULL. Such a name is a limit only if that
 * other property exists too: "max_combo" alone is a score. */
static const char *limited_by(struct arena *arena, const char *property)
{
    static const char max[] = "max";
    struct span rest = span_of(property);
    if (span_skip(&rest, max))
        return rest.data + strspn(rest.data, WORD_SEPARATORS);
    const size_t length = rest.length - MIN(rest.length, strlen(max));
    return strcmp(property + length, max) == 0 ? arena_copy(arena, property, length) : NULL;
}

/* Returns whether a ranking is worth offering without a setting. The caller holds the read lock. */
static bool is_achievement(const struct armorial *armorial, struct arena *arena,
                           enum object_kind kind, const char *property)
{
    const char *limited = limited_by(arena, property);
    return !is_technical(property) &&
           !(limited && rankings_find(armorial, &armorial->kind_indexes[kind][false], limited));
}

struct candidate_ranking {
    const char *property;
    int64_t listed_at; /* its place in the setting */
    size_t holders;
    bool varies; /* not all holders have the same value */
};

static int by_use(const void *a, const void *b)
{
    const struct candidate_ranking *first = a;
    const struct candidate_ranking *second = b;
    const bool first_is_level = strcmp(first->property, LEVEL_PROPERTY) == 0;
    const bool second_is_level = strcmp(second->property, LEVEL_PROPERTY) == 0;
    const int orders[] = {
        ORDER(first->listed_at, second->listed_at), ORDER(second_is_level, first_is_level),
        ORDER(second->varies, first->varies), ORDER(second->holders, first->holders)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return strcmp(first->property, second->property);
}

static bool varies(const struct rank_index *list)
{
    struct rank_entry first;
    struct rank_entry last;
    return rank_index_read(list, 0, 1, &first) &&
           rank_index_read(list, list->count - 1, 1, &last) &&
           (first.key != last.key || first.subkey != last.subkey);
}

/* Returns the kind's rankings that a setting lists, or with no `listed` the most used ones. */
static struct property_names choose(const struct armorial *armorial, struct arena *arena,
                                    enum object_kind kind, const struct properties *listed)
{
    ARRAY_OF(struct candidate_ranking) candidates = {0};
    TABLE_EACH (slot, &armorial->kind_indexes[kind][false].rankings) {
        const struct property_ranking *ranking = slot->pointer;
        const struct value place =
            listed ? properties_get(listed, ranking->property) : (struct value){VALUE_NONE};
        if (rankings_is_sortable(armorial, AUDIENCE_PUBLIC, ranking->property) &&
            (listed ? place.kind != VALUE_NONE
                    : is_achievement(armorial, arena, kind, ranking->property)))
            *ARENA_PUSH(arena, candidates) =
                (struct candidate_ranking){ranking->property, place.kind ? place.integer : 0,
                                           ranking->rank_index.count, varies(&ranking->rank_index)};
    }
    memory_sort(candidates.items, candidates.count, sizeof *candidates.items, by_use);
    struct property_names names = {0};
    for (size_t i = 0; i < candidates.count && (listed || i < MAX_CHOSEN_RANKINGS); i++)
        *ARENA_PUSH(arena, names) = arena_text(arena, candidates.items[i].property);
    return names;
}

struct offered_rankings armorial_rankings(struct armorial *armorial, struct arena *arena,
                                          enum object_kind kind)
{
    pthread_rwlock_rdlock(&armorial->lock);
    struct offered_rankings offered = {kind, choose(armorial, arena, kind, &armorial->rankings),
                                       choose(armorial, arena, kind, &armorial->columns)};
    offered.are_listed = offered.rankings.count > 0;
    if (!offered.are_listed)
        offered.rankings = choose(armorial, arena, kind, NULL);
    pthread_rwlock_unlock(&armorial->lock);

    if (!offered.columns.count)
        for (size_t i = 0; i < MIN(offered.rankings.count, MAX_CHOSEN_COLUMNS); i++)
            *ARENA_PUSH(arena, offered.columns) = offered.rankings.items[i];
    if (offered.rankings.count &&
        (offered.are_listed || strcmp(offered.rankings.items[0], LEVEL_PROPERTY) == 0))
        offered.default_order = offered.rankings.items[0];
    return offered;
}

bool armorial_is_ranked(struct armorial *armorial, struct arena *arena,
                        const struct offered_rankings *offered, const char *property)
{
    if (offered->are_listed)
        return properties_get(&armorial->rankings, property).kind != VALUE_NONE;
    pthread_rwlock_rdlock(&armorial->lock);
    const bool is_ranked = is_achievement(armorial, arena, offered->kind, property);
    pthread_rwlock_unlock(&armorial->lock);
    return is_ranked;
}

bool armorial_more_is_better(const struct armorial *armorial, const char *property)
{
    return !properties_get(&armorial->less_is_better, property).kind;
}

size_t armorial_count_ranked(struct armorial *armorial, enum object_kind kind, const char *property)
{
    if (!rankings_is_sortable(armorial, AUDIENCE_PUBLIC, property))
        return 0;
    pthread_rwlock_rdlock(&armorial->lock);
    const size_t count =
        rankings_list(armorial, &armorial->kind_indexes[kind][false], property)->count;
    pthread_rwlock_unlock(&armorial->lock);
    return count;
}

struct object_standing armorial_standing(struct armorial *armorial, const struct object *object,
                                         const char *property, bool descending)
{
    struct rank_entry entry = {0, &(struct rank_item){object->name.key, object->id}};
    const struct property own = {property, properties_get(&object->properties, property)};
    if (!rankings_is_sortable(armorial, AUDIENCE_PUBLIC, property) ||
        !rankings_key(armorial, own, &entry))
        return (struct object_standing){0};

    const struct rank_entry before_ties = {entry.key, NULL, entry.subkey};
    const struct rank_entry after_ties = {entry.key, NULL, (uint16_t)(entry.subkey + 1)};
    pthread_rwlock_rdlock(&armorial->lock);
    const struct rank_index *list =
        rankings_list(armorial, &armorial->kind_indexes[object->kind][false], property);
    const size_t place = rank_index_place(list, entry);
    const struct object_standing standing =
        descending ? (struct object_standing){rank_index_place(list, before_ties) + 1, place}
                   : (struct object_standing){list->count - rank_index_place(list, after_ties) + 1,
                                              list->count - MIN(place + 1, list->count)};
    pthread_rwlock_unlock(&armorial->lock);
    return standing;
}
