/* A parsed template, for the engine's own files. */
#pragma once

#include "formats/mustache/mustache.h"

enum piece_kind {
    PIECE_LINE, /* the start of a line of the template. `text` is its indentation */
    PIECE_TEXT, /* within one line, or up to its end */
    PIECE_ESCAPED,
    PIECE_RAW,
    PIECE_SECTION,
    PIECE_INVERTED,
    PIECE_PARTIAL,
    PIECE_PARENT,
    PIECE_BLOCK,
    PIECE_CLOSE, /* these two are gone once the tree is built */
    PIECE_COMMENT,
};

struct piece {
    enum piece_kind kind;
    struct span text; /* a tag's name, which is terminated */
    int line;
    bool standalone;    /* alone on its line, which then leaves no trace */
    struct span indent; /* of a partial, a parent or a block */
    struct piece *inside;
    struct piece *next;
};

/* Gives the template's pieces in one flat list. A problem's detail starts with the line. */
struct problem mustache_scan(struct arena *arena, struct span source, struct piece **first);
