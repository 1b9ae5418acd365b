/* What the catalogue adds to other pages. */
#pragma once

#include "handlers/portal/page.h"

extern const struct operation author_operations[];

/* Adds `credit` for {{>parts/credit}}: a species' `kind`, its author and its dates. It is null for
 * a species that is not in the catalogue. */
void authors_show_credit(struct call *call, struct view view, const struct name *species);

/* Adds `kinds` for {{>parts/champions}}: the largest living species of each kind. */
void authors_show_champions(struct call *call, struct view view);
