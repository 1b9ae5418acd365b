/* The tokens of a parsed template. Only the files in this folder include this header. */
#pragma once

#include "formats/mustache/mustache.h"

enum token_kind {
    TOKEN_LINE, /* the start of a line of the template. `text` is its indentation */
    TOKEN_TEXT, /* within one line, or up to its end */
    TOKEN_ESCAPED,
    TOKEN_RAW,
    TOKEN_SECTION,
    TOKEN_INVERTED,
    TOKEN_PARTIAL,
    TOKEN_PARENT,
    TOKEN_BLOCK,
    TOKEN_CLOSE, /* this and TOKEN_COMMENT are dropped when the tree is built */
    TOKEN_COMMENT,
};

struct mustache_token {
    enum token_kind kind;
    struct span text; /* literal text, or a tag's zero-terminated name */
    int line;
    bool standalone;    /* the tag is alone on its line, so the line is not output */
    struct span indent; /* of a partial, a parent or a block */
    struct mustache_token *children;
    struct mustache_token *next;
};

/* Splits a template into a flat list of tokens in the arena. A problem's detail starts with the
 * line number. */
struct problem mustache_scan(struct arena *arena, struct span source,
                             struct mustache_token **first);
