/* Columns that outlive their row, for the files of db/ alone. */
#pragma once

#include "db/query.h"

/* A NULL text stays NULL. */
static inline const char *column_copy(struct query *query, int column, struct arena *arena)
{
    const char *text = query_text(query, column);
    return text ? arena_text(arena, text) : NULL;
}
