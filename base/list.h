/* An intrusive doubly linked list: each member embeds a struct link, and CONTAINER_OF() leads back
 * to the member. A zeroed list is empty, and a zeroed link is in no list. Only one thread at a time
 * may use a list. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct link {
    struct link *previous;
    struct link *next;
};

struct list {
    struct link *first;
    struct link *last;
};

#define LIST_EACH(each, list) for (struct link *each = (list)->first; each; each = each->next)

/* Returns whether the link is in the list. It must not be in a different list. */
static inline bool list_holds(const struct list *list, const struct link *link)
{
    return link->previous || list->first == link;
}

/* Removes the link. Does nothing if the link is in no list. */
static inline void list_remove(struct list *list, struct link *link)
{
    if (!list_holds(list, link))
        return;
    *(link->previous ? &link->previous->next : &list->first) = link->next;
    *(link->next ? &link->next->previous : &list->last) = link->previous;
    *link = (struct link){0};
}

/* Removes and returns the first link of a list that is not empty. */
static inline struct link *list_take_first(struct list *list)
{
    struct link *link = list->first;
    list->first = link->next;
    *(link->next ? &link->next->previous : &list->last) = NULL;
    *link = (struct link){0};
    return link;
}

/* Adds the link at the end, or moves it there. */
static inline void list_append(struct list *list, struct link *link)
{
    list_remove(list, link);
    link->previous = list->last;
    *(list->last ? &list->last->next : &list->first) = link;
    list->last = link;
}
