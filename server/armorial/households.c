/* Which household an object belongs to, and what belongs to a household. */
#include "server/armorial/state.h"

/* Returns the household that has the id, or else the one that has the name, hidden or not. */
static const struct cached_object *find_household(const struct armorial *armorial,
                                                  const struct name *given)
{
    const struct cached_object *household = state_find_object(armorial, given->shown);
    if (household && household->kind == KIND_HOUSEHOLD)
        return household;
    const struct kind_index *indexes = armorial->kind_indexes[KIND_HOUSEHOLD];
    household = state_find_name(&indexes[false], given->key);
    return household ? household : state_find_name(&indexes[true], given->key);
}

static bool is_withheld(const struct armorial *armorial, const struct name *given)
{
    const struct cached_object *household = find_household(armorial, given);
    if (household)
        return household->hidden;
    const uint64_t former =
        table_number(&armorial->former_households, state_hash(armorial, given->key));
    household = table_pointer(&armorial->objects, former);
    return former && (!household || household->hidden);
}

bool households_is_withheld(const struct armorial *armorial, struct arena *arena,
                            struct value value)
{
    const bool may_be = armorial->kind_indexes[KIND_HOUSEHOLD][true].by_name.count ||
                        armorial->former_households.count;
    struct name given;
    return may_be && property_to_name(arena, value, &given) && is_withheld(armorial, &given);
}

const char *armorial_household(struct armorial *armorial, struct arena *arena,
                               const struct object *object, const char **id)
{
    const struct value value = properties_get(&object->properties, HOUSEHOLD_PROPERTY);
    struct name given;
    *id = NULL;
    if (!property_to_name(arena, value, &given))
        return NULL;

    /* A text that no household has is shown as a name. A number, also in quotes, is an id. */
    const bool is_name = value.kind == VALUE_TEXT && !name_is_blank(&given) &&
                         given.key[strspn(given.key, "0123456789")];
    const char *shown = is_name ? given.shown : NULL;
    pthread_rwlock_rdlock(&armorial->lock);
    const struct cached_object *household = find_household(armorial, &given);
    if (household && !household->hidden) {
        shown = arena_text(arena, household->shown);
        *id = arena_text(arena, household->item.id);
    } else if (is_withheld(armorial, &given)) {
        shown = NULL;
    }
    pthread_rwlock_unlock(&armorial->lock);
    return shown;
}

/* The entries of those who write their household in exactly the same way, ordered by name. */
struct spelling {
    struct rank_entry first;
    struct rank_range range;
};

struct membership {
    struct armorial *armorial;
    struct arena *arena;
    const struct rank_index *list; /* the ranking of the household property */
    const struct cached_object *household;
    ARRAY_OF(struct spelling) spellings;
};

static bool is_member(const struct membership *membership, const struct cached_object *object)
{
    struct name given;
    return property_to_name(membership->arena, layer_get(&object->layer, HOUSEHOLD_PROPERTY),
                            &given) &&
           find_household(membership->armorial, &given) == membership->household;
}

static uint64_t key_of(const struct armorial *armorial, const char *text)
{
    struct rank_entry entry = {0};
    rankings_key(armorial, (struct property){HOUSEHOLD_PROPERTY, {VALUE_TEXT, .text = text}},
                 &entry);
    return entry.key;
}

/* Adds the spellings that have this key, and that refer to the household. */
static void add_spellings(struct membership *membership, uint64_t key)
{
    const struct rank_index *list = membership->list;
    size_t start = rank_index_place(list, (struct rank_entry){key, NULL, 0});
    for (struct rank_entry first; rank_index_read(list, start, 1, &first) && first.key == key;) {
        const size_t end =
            rank_index_place(list, (struct rank_entry){key, NULL, (uint16_t)(first.subkey + 1)});
        if (is_member(membership, object_at(first)))
            *ARENA_PUSH(membership->arena, membership->spellings) =
                (struct spelling){first, {start, end}};
        start = end;
    }
}

/* Returns how many members of all spellings come before the item. */
static size_t count_before(const struct membership *membership, struct rank_item *item)
{
    size_t count = 0;
    for (size_t i = 0; i < membership->spellings.count; i++) {
        const struct spelling *spelling = &membership->spellings.items[i];
        const struct rank_entry entry = {spelling->first.key, item, spelling->first.subkey};
        count += rank_index_place(membership->list, entry) - spelling->range.start;
    }
    return count;
}

/* Returns the position of the range's first entry that is not among the first `skip` members. */
static size_t first_after(const struct membership *membership, struct rank_range range, size_t skip)
{
    range.end = MIN(range.end, range.start + skip);
    while (range.start < range.end) {
        const size_t middle = (range.start + range.end) / 2;
        struct rank_entry entry;
        rank_index_read(membership->list, middle, 1, &entry);
        if (count_before(membership, entry.item) < skip)
            range.start = middle + 1;
        else
            range.end = middle;
    }
    return range.start;
}

/* Merges the spellings into one list that is ordered by name, and copies a page of it. */
static struct object_page read_page(const struct membership *membership, size_t skip, size_t limit)
{
    struct object_page page = {0};
    struct rank_entry *entries =
        arena_alloc(membership->arena, membership->spellings.count * limit, sizeof *entries);
    size_t count = 0;
    for (size_t i = 0; i < membership->spellings.count; i++) {
        const struct rank_range range = membership->spellings.items[i].range;
        const size_t first = first_after(membership, range, skip);
        count += rank_index_read(membership->list, first, MIN(limit, range.end - first),
                                 entries + count);
        page.total += rank_range_size(range);
    }
    memory_sort(entries, count, sizeof *entries, rank_index_order_items);
    for (size_t i = 0; i < MIN(count, limit); i++)
        *ARENA_PUSH(membership->arena, page.objects) = views_copy_object(
            membership->armorial, membership->arena, AUDIENCE_PUBLIC, object_at(entries[i]));
    return page;
}

struct object_page armorial_members(struct armorial *armorial, struct arena *arena,
                                    const struct object *household, enum object_kind kind,
                                    size_t skip, size_t limit)
{
    if (!state_is_visible(armorial, AUDIENCE_PUBLIC, HOUSEHOLD_PROPERTY))
        return (struct object_page){0};
    const uint64_t name_key = key_of(armorial, household->name.shown);
    const uint64_t id_key = key_of(armorial, household->id);
    pthread_rwlock_rdlock(&armorial->lock);
    struct membership membership = {
        armorial, arena,
        rankings_list(armorial, &armorial->kind_indexes[kind][false], HOUSEHOLD_PROPERTY),
        state_find_object(armorial, household->id)};
    if (membership.household)
        add_spellings(&membership, name_key);
    if (membership.household && id_key != name_key)
        add_spellings(&membership, id_key);
    const struct object_page page = read_page(&membership, skip, limit);
    pthread_rwlock_unlock(&armorial->lock);
    return page;
}
