/* What a builder who is limited to a rectangle may change. Private to server/armorial/.
 *
 * The rows are looked at before a batch and after it, inside its job, so neither the order of the
 * edits nor another writer opens a way around these rules:
 *
 *   - An object stands in the rectangle, or its owner does, both before and after.
 *   - No instance of a template is elsewhere, and the template does not place its instances.
 *   - `behaviours` and `linked` stay as they are, whether set or inherited. Something new may
 *     inherit them.
 */
#pragma once

#include "server/armorial/edit.h"

struct bounds_check {
    struct armorial *armorial;
    struct db *db;
    struct arena *arena;
    struct edits *edits;
    struct bounded_row *before; /* one for each edit */
};

struct problem bounds_test_before(struct bounds_check *check);
struct problem bounds_test_after(struct bounds_check *check);
