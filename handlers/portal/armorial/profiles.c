/* One object's page: a character's with its signature maker, a household's with its members. */
#include "base/text/escape.h"
#include "base/text/utf8.h"
#include "handlers/portal/armorial/common.h"
#include "handlers/portal/bars/bars.h"
#include "handlers/render/bars/layout.h"
#include "handlers/site.h"
#include "handlers/wire/summary.h"

enum {
    MAX_SUGGESTIONS = 6,
    SUGGESTED_BY_CHARACTERS = 3,
};

struct profile_query {
    struct name name;
    struct name id;
    struct bar_style style;
    int64_t page;
};

#define QUERY_FIELDS(key) \
    FIELD(struct profile_query, key, &type_lookup_name, REQUIRED | IN_PATH), \
        BAR_STYLE_FIELDS(struct profile_query, "large"), PAGE_FIELD(struct profile_query), \
        FIELDS_END

static const struct field name_fields[] = {QUERY_FIELDS(name)};
static const struct field id_fields[] = {QUERY_FIELDS(id)};

static void add_properties(struct call *call, struct view view, const struct object *object)
{
    const struct view numbers = view_list(view, "numbers");
    const struct view details = view_list(view, "details");
    for (size_t i = 0; i < object->properties.count; i++) {
        const struct property *property = &object->properties.items[i];
        const bool is_text = property->value.kind == VALUE_TEXT;
        const char *value =
            is_text ? property->value.text : armorial_cell(call->arena, property->value);
        if (strcmp(property->name, "description") == 0) {
            view_text(view, "description", value);
            continue;
        }
        if (!value[0] ||
            (object->kind == KIND_CHARACTER && strcmp(property->name, HOUSEHOLD_PROPERTY) == 0))
            continue;
        const size_t rank = armorial_rank(call->app->armorial, object, property->name);
        const struct view row = view_item(rank ? numbers : details);
        view_text(row, "label", summary_label(call->arena, property->name));
        view_text(row, "value", value);
        view_slug(row, "property", property->name);
        view_count(row, "rank", (int64_t)rank);
    }
    view_flag(view, "has_numbers", numbers.node->count);
    view_flag(view, "has_properties", numbers.node->count || details.node->count);
    view_flag(view, "has_details", details.node->count);
}

static void add_card(struct view view, const struct card *card)
{
    view_text(view, "badge", card->badge);
    view_text(view, "summary", card_summary(view.arena, card));
    const struct view gauges = view_list(view, "gauges");
    for (size_t i = 0; i < card->gauges.count; i++) {
        const struct gauge *gauge = &card->gauges.items[i];
        const struct view item = view_item(gauges);
        view_text(item, "label", gauge->label);
        view_text(item, "amount", gauge->amount);
        view_integer(item, "rule", (int64_t)gauge->rule);
        view_format(item, "percent", "%.1f", gauge->share * 100);
    }
}

static void escape_markdown(struct buffer *out, struct span text)
{
    for (size_t i = 0; i < text.length; i++) {
        if (strchr("\\`*_[]<>&!|~", text.data[i]))
            buffer_add_char(out, '\\');
        buffer_add_char(out, text.data[i]);
    }
}

/* Adds a text that is escaped for use inside a snippet. The template escapes it again to show the
 * snippet. */
static void add_escaped(struct view view, const char *name, const char *text,
                        void (*escape)(struct buffer *out, struct span text))
{
    struct buffer escaped = {0};
    escape(&escaped, span_of(text));
    view_text(view, name, view_take(view.arena, &escaped));
}

static struct problem add_signature(struct call *call, struct view parent,
                                    const struct object *character, const struct bar_style *style)
{
    const struct bars *bars = call->site->bars;
    const struct theme *theme;
    TRY(bars_find_theme(bars, call->arena, style->theme, &theme));
    const struct view view = view_object(parent, "signature");
    const struct scene frame = layout_empty_scene((enum bar_size)style->size);
    view_flag(view, "is_large", style->size == BAR_LARGE);
    view_text(view, "size", type_bar_size.choices[style->size]);
    view_integer(view, "width", frame.width);
    view_integer(view, "height", frame.height);
    view_slug(view, "theme", theme->name);
    add_escaped(view, "name_in_html", character->name.shown, escape_markup);
    add_escaped(view, "name_in_markdown", character->name.shown, escape_markdown);
    const struct view themes = view_list(view, "themes");
    for (size_t i = 0; i < bars->themes.count; i++) {
        const struct view item = view_item(themes);
        view_text(item, "value", bars->themes.items[i].name);
        view_text(item, "label", summary_label(call->arena, bars->themes.items[i].name));
        view_flag(item, "chosen", &bars->themes.items[i] == theme);
    }
    return NO_PROBLEM;
}

static void add_members(struct call *call, struct view parent, const struct object *household,
                        int64_t page)
{
    struct armorial *armorial = call->app->armorial;
    const struct view view = view_object(parent, "members");
    const size_t total = armorial_members(armorial, call->arena, household, 0, 0).total;
    const size_t skip = page_add_pager(call, view, page, total, ROWS_PER_PAGE);
    const struct object_page members =
        armorial_members(armorial, call->arena, household, skip, ROWS_PER_PAGE);
    view_amount(view, "count", (int64_t)total, "member", "members");
    view_flag(view, "has_rows", members.objects.count);
    const struct view rows = view_list(view, "rows");
    for (size_t i = 0; i < members.objects.count; i++) {
        const struct object *member = &members.objects.items[i];
        const struct view row = view_item(rows);
        armorial_add_object(call, row, member);
        view_text(row, "rank",
                  card_format_value(call->arena, properties_get(&member->properties, "rank")));
        view_text(row, "level",
                  armorial_cell(call->arena, properties_get(&member->properties, "level")));
    }
}

static struct problem show_object(struct call *call, const struct object *object)
{
    const struct profile_query *query = call->input;
    const struct view view = armorial_start_page(call, object->name.shown);
    const struct card card = armorial_add_object(call, view, object);
    const char *plural = armorial_words(object->kind)->plural;
    view_text(view, "plural", plural);
    view_text(view, "kind", summary_label(call->arena, plural));
    add_card(view, &card);
    add_properties(call, view, object);
    if (object->kind == KIND_CHARACTER)
        TRY(add_signature(call, view, object, &query->style));
    if (object->kind == KIND_HOUSEHOLD)
        add_members(call, view, object, query->page);
    return page_render(call, "armorial/profile", view);
}

static struct problem show_missing(struct call *call, enum object_kind kind,
                                   const struct name *name)
{
    const struct problem problem = problem_of(PROBLEM_NOT_FOUND, "there is no %s of that name",
                                              armorial_words(kind)->singular);
    if (!name->key)
        return problem;
    size_t length = 0;
    for (int i = 0; i < SUGGESTED_BY_CHARACTERS && name->key[length]; i++)
        length += utf8_next(span_of(name->key + length), &(uint32_t){0});
    const struct object_search search = {kind, .prefix = arena_copy(call->arena, name->key, length),
                                         .limit = MAX_SUGGESTIONS};
    struct object_page near;
    TRY(armorial_search(call->app->armorial, call->arena, &search, &near));

    const struct view view = page_start_error(call, &problem);
    view_flag(view, "has_suggestions", near.objects.count);
    const struct view suggestions = view_list(view, "suggestions");
    for (size_t i = 0; i < near.objects.count; i++) {
        const struct view item = view_item(suggestions);
        view_text(item, "name", near.objects.items[i].name.shown);
        view_text(item, "link", armorial_link(call->arena, &near.objects.items[i]));
    }
    return page_render(call, "armorial/unknown", view);
}

static struct problem show_named(struct call *call, enum object_kind kind)
{
    const struct name *name = &((const struct profile_query *)call->input)->name;
    const struct object *object =
        name->key ? armorial_find(call->app->armorial, call->arena, kind, name) : NULL;
    return object ? show_object(call, object) : show_missing(call, kind, name);
}

static struct problem show_character(struct call *call, const void *input UNUSED,
                                     void *output UNUSED)
{
    return show_named(call, KIND_CHARACTER);
}

static struct problem show_household(struct call *call, const void *input UNUSED,
                                     void *output UNUSED)
{
    return show_named(call, KIND_HOUSEHOLD);
}

static struct problem show_by_id(struct call *call, const void *input, void *output UNUSED)
{
    const struct name *id = &((const struct profile_query *)input)->id;
    const struct object *object =
        id->key ? armorial_get(call->app->armorial, call->arena, AUDIENCE_PUBLIC, id->shown) : NULL;
    return object ? show_object(call, object)
                  : problem_of(PROBLEM_NOT_FOUND, "nothing in the Armorial has that id");
}

#define QUERY(fields) TYPE(OBJECT_OF(struct profile_query, "query", fields))

const struct operation profile_operations[] = {
    {PAGE("/armorial/characters/{name}", "character_page"), .input = QUERY(name_fields),
     .run = show_character},
    {PAGE("/armorial/households/{name}", "household_page"), .input = QUERY(name_fields),
     .run = show_household},
    {PAGE("/armorial/id/{id}", "object_page"), .input = QUERY(id_fields), .run = show_by_id},
    OPERATIONS_END,
};
