/* One object's page: a character's with its signature maker, a household's with its members. */
#include "base/text/escape.h"
#include "base/text/utf8.h"
#include "handlers/portal/armorial/common.h"
#include "handlers/portal/bars/bars.h"
#include "handlers/render/bars/layout.h"
#include "handlers/site.h"
#include "handlers/wire/summary.h"

#include <inttypes.h>

enum {
    MAX_SUGGESTIONS = 6,
    SUGGESTED_BY_CHARACTERS = 3,
};

struct profile_query {
    struct name name;
    struct name id;
    struct bar_style style;
    int64_t kind; /* on a household's page: the list that `page` applies to */
    int64_t page;
};

/* In the order of enum object_kind. */
static const struct type type_kind = {
    ONE_OF("characters", "households", "items", "creatures", "places")};

#define QUERY_FIELDS(key) \
    FIELD(struct profile_query, key, &type_lookup_name, REQUIRED | IN_PATH), \
        BAR_STYLE_FIELDS(struct profile_query, "large"), \
        FIELD(struct profile_query, kind, &type_kind, OPTIONAL), PAGE_FIELD(struct profile_query), \
        FIELDS_END

static const struct field name_fields[] = {QUERY_FIELDS(name)};
static const struct field id_fields[] = {QUERY_FIELDS(id)};

/* Adds the object's rank, and the query of the ranking's page that holds the object. */
static void add_standing(struct call *call, struct view row, const char *property,
                         struct object_standing standing)
{
    view_count(row, "rank", (int64_t)standing.rank);
    view_slug(row, "sort", armorial_best_first(call, property));
    view_integer(row, "page", (int64_t)(standing.place / ROWS_PER_PAGE + 1));
}

static void add_properties(struct call *call, struct view view, const struct object *object)
{
    struct armorial *armorial = call->app->armorial;
    const struct offered_rankings offered = armorial_rankings(armorial, call->arena, object->kind);
    const struct view numbers = view_list(view, "numbers");
    const struct view details = view_list(view, "details");
    for (size_t i = 0; i < object->properties.count; i++) {
        const char *name = object->properties.items[i].name;
        const struct value value = object->properties.items[i].value;
        const char *text =
            value.kind == VALUE_TEXT ? value.text : card_format_value(call->arena, value);
        if (strcmp(name, "description") == 0) {
            view_text(view, "description", text);
            continue;
        }
        if (!text[0] || strcmp(name, HOUSEHOLD_PROPERTY) == 0)
            continue;
        const struct object_standing standing =
            armorial_is_ranked(armorial, call->arena, &offered, name)
                ? armorial_standing(armorial, object, name, armorial_more_is_better(armorial, name))
                : (struct object_standing){0};
        const struct view row = view_item(standing.rank ? numbers : details);
        view_text(row, "label", summary_label(call->arena, name));
        view_text(row, "value", text);
        view_slug(row, "property", name);
        add_standing(call, row, name, standing);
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
        view_integer(item, "rule", (int64_t)gauge->theme_index);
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

static void add_signature(struct call *call, struct view parent, const struct object *character,
                          const struct bar_style *style)
{
    const struct bars *bars = call->site->bars;
    const struct theme *theme = bars_theme(bars, style->theme);
    const struct view view = view_object(parent, "signature");
    const struct scene frame = layout_empty_scene((enum bar_size)style->size);
    view_flag(view, "is_large", style->size == BAR_LARGE);
    view_text(view, "size", type_bar_size.choices[style->size]);
    view_integer(view, "width", frame.width);
    view_integer(view, "height", frame.height);
    view_format(view, "radius", "%g", layout_radius(theme, (enum bar_size)style->size));
    view_slug(view, "theme", theme->name);
    add_escaped(view, "name_in_html", character->name.shown, escape_markup);
    add_escaped(view, "name_in_markdown", character->name.shown, escape_markdown);
    const struct view themes = view_list(view, "themes");
    for (size_t i = 0; i < bars->themes.count; i++) {
        const struct view item = view_item(themes);
        view_text(item, "value", bars->themes.items[i].name);
        view_text(item, "label", summary_label(call->arena, bars->themes.items[i].name));
        view_format(item, "small_radius", "%g", layout_radius(&bars->themes.items[i], BAR_SMALL));
        view_format(item, "large_radius", "%g", layout_radius(&bars->themes.items[i], BAR_LARGE));
        view_flag(item, "chosen", &bars->themes.items[i] == theme);
    }
}

/* Returns whether the object has the property. */
static bool add_value(struct view row, const char *name, const struct object *object,
                      const char *property)
{
    const char *text = card_format_value(row.arena, properties_get(&object->properties, property));
    view_text(row, name, text);
    return text != NULL;
}

/* Adds a page of what belongs to the household. A query that names a kind shows that kind alone,
 * and pages through it. Otherwise `page` applies to the characters. */
static void add_member_rows(struct call *call, struct view view, const struct object *household,
                            enum object_kind kind, size_t total)
{
    const struct profile_query *query = call->input;
    const bool is_paged = query->kind == kind;
    view_flag(view, "is_shown", is_paged || query->kind == KIND_CHARACTER);
    const size_t skip =
        page_add_pager(call, view, is_paged ? query->page : 1, is_paged ? total : 0, ROWS_PER_PAGE);
    const struct object_page members =
        armorial_members(call->app->armorial, call->arena, household, kind, skip, ROWS_PER_PAGE);
    view_flag(view, "has_rows", members.objects.count);
    view_text(view, "more",
              !is_paged && total > ROWS_PER_PAGE
                  ? arena_format(call->arena, "?kind=%s&page=2", armorial_words(kind)->plural)
                  : NULL);
    const struct view rows = view_list(view, "rows");
    const struct property_names columns =
        armorial_rankings(call->app->armorial, call->arena, kind).columns;
    const char *figure = columns.count ? columns.items[0] : LEVEL_PROPERTY;
    bool has_ranks = false;
    bool has_figures = false;
    for (size_t i = 0; i < members.objects.count; i++) {
        const struct object *member = &members.objects.items[i];
        const struct view row = view_item(rows);
        armorial_add_object(call, row, member);
        has_ranks |= add_value(row, "rank", member, "rank");
        has_figures |= add_value(row, "figure", member, figure);
        add_value(row, "level", member, LEVEL_PROPERTY);
    }
    view_flag(view, "has_ranks", has_ranks);
    view_text(view, "figure_label", has_figures ? summary_label(call->arena, figure) : NULL);
}

/* Adds the characters as `members`, and a list in `belongings` for each other kind that has any. */
static void add_members(struct call *call, struct view parent, const struct object *household)
{
    const struct view belongings = view_list(parent, "belongings");
    for (enum object_kind kind = 0; kind < OBJECT_KINDS; kind++) {
        const size_t total =
            armorial_members(call->app->armorial, call->arena, household, kind, 0, 0).total;
        if (kind != KIND_CHARACTER && !total)
            continue;
        const struct kind_words *words = kind == KIND_CHARACTER
                                             ? &(struct kind_words){"member", "members"}
                                             : armorial_words(kind);
        const struct view view =
            kind == KIND_CHARACTER ? view_object(parent, "members") : view_item(belongings);
        view_text(view, "section", words->plural);
        view_amount(view, "count", (int64_t)total, words->singular, words->plural);
        add_member_rows(call, view, household, kind, total);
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
    if (object->cell)
        view_format(view, "map_link", "/world?x=%" PRId32 "&y=%" PRId32 "&z=%" PRId32,
                    object->cell->x, object->cell->y, object->cell->z);
    add_properties(call, view, object);
    if (object->kind == KIND_CHARACTER)
        add_signature(call, view, object, &query->style);
    if (object->kind == KIND_HOUSEHOLD)
        add_members(call, view, object);
    return page_render(call, "armorial/profile", view);
}

/* Searches for the name, and if that finds nothing, for its first few characters. */
static struct problem find_similar(struct call *call, enum object_kind kind,
                                   const struct name *name, struct object_page *near)
{
    struct object_search search = {kind, .text = name->shown, .limit = MAX_SUGGESTIONS,
                                   .caller = call->caller};
    TRY(armorial_search(call->app->armorial, call->arena, &search, near));
    if (near->objects.count)
        return NO_PROBLEM;
    size_t length = 0;
    for (int i = 0; i < SUGGESTED_BY_CHARACTERS && name->key[length]; i++)
        length += utf8_next(span_of(name->key + length), &(uint32_t){0});
    search.text = arena_copy(call->arena, name->key, length);
    return armorial_search(call->app->armorial, call->arena, &search, near);
}

static struct problem show_missing(struct call *call, enum object_kind kind,
                                   const struct name *name)
{
    const struct problem problem = problem_of(PROBLEM_NOT_FOUND, "there is no %s of that name",
                                              armorial_words(kind)->singular);
    if (!name->key)
        return problem;
    struct object_page near;
    TRY(find_similar(call, kind, name, &near));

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
