/* Loads the Armorial into memory, and frees it. */
#include "server/armorial/state.h"

#include <stdlib.h>

const struct kind_words *armorial_words(enum object_kind kind)
{
    static const struct kind_words words[OBJECT_KINDS] = {
        {"character", "characters", "PLAYER"},
        {"household", "households", "HOUSEHOLD"},
        {"item", "items", "ITEM"},
        {"creature", "creatures", "ACTOR"},
        {"place", "places", "PLACE"},
    };
    return &words[kind];
}

struct armorial_loader {
    struct armorial *armorial;
    struct db *db;
    struct buffer names[OBJECT_KINDS][2]; /* arrays of struct rank_entry */
};

static void load_template(void *context, const struct template_row *row)
{
    struct armorial_loader *loader = context;
    if (!properties_are_intact(row->properties))
        db_fail_damaged(loader->db, "template");
    state_add_template(loader->armorial, row);
}

static void link_template(void *context, const struct template_row *row)
{
    const struct armorial *armorial = context;
    state_find_template(armorial, row->name.key)->layer.parent =
        state_find_template(armorial, row->parent);
}

static void load_object(void *context, const struct object_row *row)
{
    struct armorial_loader *loader = context;
    if (row->kind >= OBJECT_KINDS || !properties_are_intact(row->properties)) {
        db_fail_damaged(loader->db, "object");
        return;
    }
    struct cached_object *object = state_add_object(loader->armorial, row);
    const struct rank_entry entry = state_name_entry(&object->item);
    buffer_add(&loader->names[row->kind][object->hidden], &entry, sizeof entry);
}

static void load_former_name(void *context, const char *key, const char *id)
{
    struct armorial *armorial = context;
    table_set_number(&armorial->former_names, state_hash(armorial, key), state_hash(armorial, id));
}

static void load_former_household(void *armorial, const char *key, const char *id)
{
    state_set_former_household(armorial, key, id);
}

static const char *searchable_of(struct rank_item *item)
{
    return CONTAINER_OF(item, struct cached_object, item)->searchable;
}

static void fill_index(struct armorial *armorial, struct kind_index *index, struct buffer *names)
{
    struct rank_entry *entries = (struct rank_entry *)(void *)names->data;
    const size_t count = names->length / sizeof *entries;
    memory_sort(entries, count, sizeof *entries, rank_index_order);
    rank_index_fill(&index->by_name, entries, count);
    buffer_free(names);
    name_index_fill(&index->by_gram, &index->by_name, searchable_of);
    rankings_build(armorial, index);
}

static struct problem load(void *context, struct transaction *transaction)
{
    struct armorial *armorial = context;
    struct armorial_loader loader = {armorial, transaction->db};
    armorial->revision = armorial->template_revision = armorial->changed.forgotten =
        db_armorial_revision(loader.db);
    db_templates_each(loader.db, load_template, &loader);
    db_templates_each(loader.db, link_template, armorial);
    db_objects_each(loader.db, load_object, &loader);
    db_former_names_each(loader.db, load_former_name, armorial);
    db_former_households_each(loader.db, load_former_household, armorial);
    for (size_t kind = 0; kind < OBJECT_KINDS; kind++)
        for (size_t hidden = 0; hidden < 2; hidden++)
            fill_index(armorial, &armorial->kind_indexes[kind][hidden],
                       &loader.names[kind][hidden]);
    return NO_PROBLEM;
}

static struct problem read_names(struct arena *arena, const char *setting, const char *const *names,
                                 size_t count, struct properties *properties)
{
    for (size_t i = 0; i < count; i++) {
        struct property property = {.value = {VALUE_INTEGER, .integer = (int64_t)i}};
        const char *error = property_name_parse(arena, span_of(names[i]), &property.name);
        if (error)
            return problem_of(PROBLEM_INVALID_FIELD, "armorial.%s has a name that %s", setting,
                              error);
        properties_set(arena, properties, property);
    }
    return NO_PROBLEM;
}

static struct problem read_settings(struct armorial *armorial)
{
    const struct settings *settings = services_settings(armorial->services);
#define READ_NAMES(name) \
    read_names(&armorial->arena, #name, settings->armorial.name.items, \
               settings->armorial.name.count, &armorial->name)
    TRY(READ_NAMES(private));
    for (size_t i = 0; i < COUNT_OF(cell_axis_names); i++)
        armorial->has_private_positions |=
            !state_is_visible(armorial, AUDIENCE_PUBLIC, cell_axis_names[i]);
    TRY(READ_NAMES(rankings));
    TRY(READ_NAMES(columns));
    return READ_NAMES(less_is_better);
}

struct problem armorial_open(const struct services *services, struct rules *rules,
                             struct armorial **opened)
{
    struct armorial *armorial = memory_alloc(1, sizeof *armorial);
    armorial->services = services;
    armorial->rules = rules;
    /* Otherwise a stream of readers would starve the store's thread, and with it every report. */
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
    pthread_rwlock_init(&armorial->lock, &attributes);
    pthread_rwlockattr_destroy(&attributes);
    pthread_mutex_init(&armorial->scans_lock, NULL);

    struct problem problem = read_settings(armorial);
    if (!problem.code)
        problem = store_read_here(services->store, load, armorial);
    if (problem.code) {
        armorial_close(armorial);
        return problem;
    }
    store_subscribe(services->store, CHANGE_ARMORIAL, armorial_apply, armorial);
    *opened = armorial;
    return NO_PROBLEM;
}

void armorial_close(struct armorial *armorial)
{
    if (!armorial)
        return;
    for (size_t kind = 0; kind < OBJECT_KINDS; kind++)
        for (size_t hidden = 0; hidden < 2; hidden++) {
            rank_index_free(&armorial->kind_indexes[kind][hidden].by_name);
            name_index_free(&armorial->kind_indexes[kind][hidden].by_gram);
            rankings_free(&armorial->kind_indexes[kind][hidden]);
        }
    TABLE_EACH (slot, &armorial->objects)
        free(((struct cached_object *)slot->pointer)->storage);
    table_free_with_values(&armorial->objects);
    placement_free(armorial);
    table_free(&armorial->former_names);
    table_free(&armorial->former_households);
    quota_free(&armorial->scans);
    pthread_mutex_destroy(&armorial->scans_lock);
    struct rank_entry entry;
    for (size_t i = 0; rank_index_read(&armorial->templates, i, 1, &entry); i++) {
        free(template_at(entry)->storage);
        free(template_at(entry));
    }
    rank_index_free(&armorial->templates);
    pthread_rwlock_destroy(&armorial->lock);
    arena_free(&armorial->arena);
    free(armorial);
}
