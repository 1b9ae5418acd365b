/* What the Armorial's pages share. They show only what the public may see. */
#pragma once

#include "handlers/portal/page.h"
#include "handlers/render/bars/card.h"

enum {
    ROWS_PER_PAGE = 25,
};

extern const struct operation armorial_list_operations[];
extern const struct operation profile_operations[];

/* page_start(), with what {{>armorial/shield_parts}} needs. */
struct view armorial_start_page(struct call *call, const char *title);

/* Returns the `sort` parameter that puts the best first, such as "-level" or "lap_time". */
const char *armorial_best_first(const struct call *call, const char *property);

/* The object's page, below the portal's base. */
const char *armorial_link(struct arena *arena, const struct object *object);

/* Adds `name`, `link`, `id` (escaped for a link), `arms`, `household`, `status`, `online`, `line`
 * (one of its bar's) and `about` (that, or its description). Gives a character's card in the usual
 * theme, and for other kinds an empty one. */
struct card armorial_add_object(struct call *call, struct view view, const struct object *object);
