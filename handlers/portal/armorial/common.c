#include "handlers/portal/armorial/common.h"

#include "handlers/portal/bars/bars.h"
#include "handlers/render/bars/arms.h"
#include "handlers/render/bars/markup.h"
#include "handlers/site.h"

struct view armorial_start_page(struct call *call, const char *title)
{
    const struct view view = page_start(call, "armorial", title);
    view_text(view, "shield", SHIELD_PATH);
    return view;
}

const char *armorial_best_first(const struct call *call, const char *property)
{
    return armorial_more_is_better(call->app->armorial, property)
               ? arena_format(call->arena, "-%s", property)
               : property;
}

const char *armorial_link(struct arena *arena, const struct object *object)
{
    const bool by_name = object->kind <= KIND_HOUSEHOLD;
    return arena_format(arena, "/armorial/%s/%s",
                        by_name ? armorial_words(object->kind)->plural : "id",
                        view_segment(arena, by_name ? object->name.shown : object->id));
}

static void add_household(struct call *call, struct view parent, const char *name, const char *id)
{
    if (!name) {
        view_text(parent, "household", NULL);
        return;
    }
    const struct view view = view_object(parent, "household");
    const struct object household = {KIND_HOUSEHOLD, id, {name}};
    view_text(view, "name", name);
    view_text(view, "link", id ? armorial_link(call->arena, &household) : NULL);
}

/* Returns the card's first line that does not name the household, which pages show separately. */
static const char *first_line(struct arena *arena, const struct card *card, const char *household)
{
    for (size_t i = 0; i < card->lines.count; i++) {
        const char *line = card_line_text(arena, &card->lines.items[i]);
        if (!household || !strstr(line, household))
            return line;
    }
    return NULL;
}

struct card armorial_add_object(struct call *call, struct view view, const struct object *object)
{
    const bool is_character = object->kind == KIND_CHARACTER;
    const char *household_id = NULL;
    const char *household =
        armorial_household(call->app->armorial, call->arena, object, &household_id);
    view_text(view, "name", object->name.shown);
    view_text(view, "link", armorial_link(call->arena, object));
    view_slug(view, "id", object->id);
    add_household(call, view, household, household_id);
    if (object->kind <= KIND_HOUSEHOLD)
        markup_add_arms(view, card_arms_name(object, is_character ? household : NULL));
    else
        view_text(view, "arms", NULL);

    const struct card card = is_character ? card_of(call->arena, call->site->bars->default_theme,
                                                    BAR_LARGE, object, household)
                                          : (struct card){0};
    const char *line = first_line(call->arena, &card, household);
    view_text(view, "line", line);
    view_text(
        view, "about",
        line ? line
             : card_format_value(call->arena, properties_get(&object->properties, "description")));
    view_text(view, "status", card.status);
    view_flag(view, "online", card.online);
    return card;
}
