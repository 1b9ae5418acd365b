/* Request bodies as trees in an arena. A problem is PROBLEM_MALFORMED, and says where. */
#pragma once

#include "base/problem.h"
#include "base/types/node.h"

enum {
    MAX_NESTING = 32,
};

/* Both take UTF-8 or UTF-16, with or without a byte order mark. */
struct problem parse_json(struct arena *arena, struct span bytes, struct node **root);

/* Elements and attributes go by their local names. One with xsi:nil is a NODE_NULL. A DTD is
 * refused, so there are no entities. */
struct problem parse_xml(struct arena *arena, struct span bytes, struct node **root);

/* Once, before any thread starts. */
void parse_xml_init(void);
