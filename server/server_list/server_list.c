/* Keeps the copy of the listings and its indexes. */
#include "base/random.h"
#include "server/server_list/state.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    APPLIED_PER_TICK = 100,
};

struct server_list *server_list_open(const struct services *services, struct peers *peers)
{
    struct server_list *list = memory_alloc(1, sizeof *list);
    list->services = services;
    list->peers = peers;
    pthread_mutex_init(&list->lock, NULL);
    return list;
}

void server_list_close(struct server_list *list)
{
    if (!list)
        return;
    for (enum server_order order = 0; order < SERVER_ORDERS; order++)
        rank_index_free(&list->orders[order]);
    name_index_free(&list->names);
    table_free_with_values(&list->by_handle);
    table_free(&list->changed);
    pthread_mutex_destroy(&list->lock);
    free(list);
}

uint32_t server_sort_value(const struct listed_server *server, enum server_order order)
{
    if (order == SERVERS_BY_PLAYERS)
        return (uint32_t)(MAX_LISTED_PLAYERS - server->listing.players);
    return order == SERVERS_BY_DISTANCE ? MIN(server->place.cell, PLACE_SIDE * PLACE_SIDE) : 0;
}

static uint64_t term_of(const struct server_list *list, char kind, const char *text)
{
    return random_mix(secret_hash_text(&list->services->secret, text) + (uint64_t)kind);
}

struct server_terms server_terms_of(const struct server_list *list, const struct slice *slice,
                                    struct arena *arena)
{
    char line[VERSION_TEXT_SIZE];
    char country[PLACE_COUNTRY_SIZE];
    struct server_terms terms = {0};
    *ARENA_PUSH(arena, terms) = term_of(list, 'a', "");
    if (slice->channel.key)
        *ARENA_PUSH(arena, terms) = term_of(list, 'c', slice->channel.key);
    if (settings_line_key(services_settings(list->services), &slice->version, line))
        *ARENA_PUSH(arena, terms) = term_of(list, 'v', line);
    if (slice->country)
        *ARENA_PUSH(arena, terms) = term_of(list, 'n', place_country_code(slice->country, country));
    return terms;
}

uint64_t server_property_term(const struct server_list *list, struct arena *arena, const char *name,
                              const char *value)
{
    return term_of(list, 'p',
                   arena_format(arena, "%s:%s", name_fold(arena, name), name_fold(arena, value)));
}

/* Lays out a struct and all that it points to in one block. With a NULL block it only measures. */
struct block_writer {
    char *block;
    size_t size;
};

static void *place_bytes(struct block_writer *writer, const void *bytes, size_t size)
{
    if (!bytes)
        return NULL;
    char *copy = writer->block ? memcpy(writer->block + writer->size, bytes, size) : NULL;
    writer->size += (size + 7) / 8 * 8;
    return copy;
}

static const char *place_text(struct block_writer *writer, const char *text)
{
    return place_bytes(writer, text, strlen(text) + 1);
}

static struct name place_name(struct block_writer *writer, struct name name)
{
    name.shown = place_text(writer, name.shown);
    name.key = place_text(writer, name.key);
    return name;
}

static struct listed_server place_server(struct block_writer *writer,
                                         const struct listed_server *from)
{
    struct listed_server to = *from;
    to.key = place_bytes(writer, from->key, sizeof *from->key);
    to.address = place_bytes(writer, from->address, sizeof *from->address);
    to.port = place_bytes(writer, from->port, sizeof *from->port);
    to.channel = place_name(writer, from->channel);
    to.listing.name = place_name(writer, from->listing.name);
    const size_t count = from->listing.properties.count;
    struct listing_property *properties = to.listing.properties.items =
        place_bytes(writer, from->listing.properties.items, count * sizeof *properties);
    for (size_t i = 0; i < count; i++) {
        struct listing_property property = from->listing.properties.items[i];
        property.name = place_text(writer, property.name);
        if (property.value.kind == VALUE_TEXT)
            property.value.text = place_text(writer, property.value.text);
        if (properties)
            properties[i] = property;
    }
    return to;
}

struct listed_server server_copy(const struct indexed_server *indexed, struct arena *arena)
{
    return place_server(&(struct block_writer){arena_alloc(arena, indexed->size, 1)},
                        &indexed->server);
}

static struct indexed_server place_indexed(struct block_writer *writer,
                                           const struct indexed_server *from)
{
    struct indexed_server to = *from;
    to.terms = place_bytes(writer, from->terms, from->term_count * sizeof *from->terms);
    to.folded_name = place_text(writer, from->folded_name);
    to.item.name = to.folded_name;
    to.item.id = place_text(writer, from->item.id);
    to.server = place_server(writer, &from->server);
    to.size = writer->size;
    return to;
}

static struct indexed_server *new_server(const struct server_list *list, struct arena *arena,
                                         const struct listed_server *server)
{
    const struct slice slice = {
        .channel = server->channel, .version = server->version, .country = server->place.country};
    struct server_terms terms = server_terms_of(list, &slice, arena);
    for (size_t i = 0; i < server->listing.properties.count; i++) {
        const struct listing_property *property = &server->listing.properties.items[i];
        char digits[VALUE_NUMBER_SIZE];
        const uint64_t term = server_property_term(list, arena, property->name,
                                                   value_format(property->value, digits));
        /* "a:b" = "c" and "a" = "b:c" give one term, and an index takes no entry twice. */
        bool is_new = true;
        for (size_t j = 0; j < terms.count; j++)
            is_new &= server_key(terms.items[j], 0) != server_key(term, 0);
        if (is_new)
            *ARENA_PUSH(arena, terms) = term;
    }
    const struct indexed_server draft = {
        .item.id = arena_format(arena, "%016" PRIx64, server->handle),
        .folded_name = match_fold(arena, server->listing.name.shown),
        .term_count = terms.count,
        .terms = terms.items,
        .server = *server};
    struct block_writer measured = {NULL, sizeof draft};
    place_indexed(&measured, &draft);
    struct indexed_server *indexed = memory_alloc(1, measured.size);
    *indexed = place_indexed(&(struct block_writer){(char *)indexed, sizeof draft}, &draft);
    return indexed;
}

static void change_order(struct server_list *list, struct indexed_server *indexed,
                         enum server_order order,
                         void (*change)(struct rank_index *index, struct rank_entry entry))
{
    const uint32_t value = server_sort_value(&indexed->server, order);
    for (size_t i = 0; i < indexed->term_count; i++)
        change(&list->orders[order],
               (struct rank_entry){server_key(indexed->terms[i], value), &indexed->item});
}

static void add_server(struct server_list *list, struct indexed_server *indexed)
{
    for (enum server_order order = 0; order < SERVER_ORDERS; order++)
        change_order(list, indexed, order, rank_index_insert);
    name_index_insert(&list->names, &indexed->item, indexed->folded_name);
    table_set_pointer(&list->by_handle, indexed->server.handle, indexed);
}

static void remove_server(struct server_list *list, struct indexed_server *indexed)
{
    for (enum server_order order = 0; order < SERVER_ORDERS; order++)
        change_order(list, indexed, order, rank_index_remove);
    name_index_remove(&list->names, &indexed->item, indexed->folded_name);
    table_set_pointer(&list->by_handle, indexed->server.handle, NULL);
    free(indexed);
}

static void apply_change(struct server_list *list, uint64_t handle, struct arena *arena)
{
    struct indexed_server *before = table_pointer(&list->by_handle, handle);
    if (before)
        remove_server(list, before);
    struct listed_server server;
    if (peers_find_server(list->peers, handle, arena, &server))
        add_server(list, new_server(list, arena, &server));
}

/* Applies up to `max` of the changes that were taken. Returns whether some may be left. */
static bool apply_taken(struct server_list *list, size_t max)
{
    struct arena arena = {0};
    for (; max && (list->applied = table_next(&list->changed, list->applied)); max--) {
        apply_change(list, list->applied->key, &arena);
        arena_reset(&arena, 64 * 1024);
    }
    arena_free(&arena);
    if (!list->applied)
        table_free(&list->changed);
    return list->applied != NULL;
}

bool server_list_tick(void *context, struct instant now, bool last)
{
    struct server_list *list = context;
    if (last || pthread_mutex_trylock(&list->lock) != 0)
        return false;
    if (!list->changed.count)
        list->changed = peers_take_changed_listings(list->peers, now);
    const bool has_more = apply_taken(list, APPLIED_PER_TICK);
    pthread_mutex_unlock(&list->lock);
    return has_more;
}

void server_list_lock(struct server_list *list, struct instant now)
{
    pthread_mutex_lock(&list->lock);
    apply_taken(list, SIZE_MAX);
    list->changed = peers_take_changed_listings(list->peers, now);
    apply_taken(list, SIZE_MAX);
}

int64_t server_list_count(struct server_list *list, struct instant now)
{
    server_list_lock(list, now);
    const size_t count = list->by_handle.count;
    pthread_mutex_unlock(&list->lock);
    return (int64_t)count;
}
