/* Parses a request body into a tree of nodes in the arena. A problem is PROBLEM_MALFORMED, and
 * gives the line of a syntax error. Any thread may parse. */
#pragma once

#include "base/problem.h"
#include "base/types/node.h"

enum {
    MAX_NESTING = 32,
};

/* Accepts UTF-8, and UTF-16 that starts with a byte order mark. */
struct problem parse_json(struct arena *arena, struct span bytes, struct node **root);

/* Accepts UTF-8, UTF-16, and the ISO-8859 or Windows code page that the declaration names. Elements
 * and attributes get their local names. An element with xsi:nil becomes a NODE_NULL. A DTD is
 * refused, so a body cannot define entities. */
struct problem parse_xml(struct arena *arena, struct span bytes, struct node **root);

/* Call this once, before any thread starts. */
void parse_xml_init(void);
