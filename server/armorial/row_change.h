/* CHANGE_ARMORIAL is a list of these: what one batch of edits did to the rows, in order. */
#pragma once

#include "base/types/cell.h"
#include "db/armorial.h"
#include "formats/pack/pack.h"

enum row_change_kind {
    ROW_PUT_OBJECT,
    ROW_DELETE_OBJECT,
    ROW_PUT_TEMPLATE,
    ROW_DELETE_TEMPLATE,
    ROW_SET_FORMER_NAME, /* uses the object's name and its id, which is NULL to forget the name */
    ROW_SET_FORMER_HOUSEHOLD, /* the same, but a NULL id means that the household is deleted */
};

struct row_change {
    enum row_change_kind kind;
    struct object_row object;
    struct template_row template;
    /* The axes that an edit has set, even to what they were. For a player, whose stored position
     * lags, those replace the live ones. */
    unsigned given_axes;
    struct cell cell; /* their values */
};

void row_change_pack(struct buffer *out, const struct row_change *change);

/* The result's texts and properties point into the packed bytes. */
struct row_change row_change_unpack(struct unpacker *from);
