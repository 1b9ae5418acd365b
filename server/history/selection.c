#include "server/history/selection.h"

#include <stdlib.h>
#include <string.h>

int selection_order_slices(const struct series_key *a, const struct series_key *b)
{
    return a->kind != b->kind         ? ORDER(a->kind, b->kind)
           : a->channel != b->channel ? ORDER(a->channel, b->channel)
                                      : ORDER(a->line, b->line);
}

/* Ties go to the widest slice and then to the oldest name, so that the choice is stable. */
static int order_by_support(const struct series_sum *a, const struct series_sum *b)
{
    if (a->support != b->support)
        return ORDER(b->support, a->support);
    const int slices = selection_order_slices(&a->key, &b->key);
    return slices ? slices : ORDER(a->key.subject, b->key.subject);
}

static int by_support(const void *first, const void *second)
{
    return order_by_support(*(struct series_sum *const *)first,
                            *(struct series_sum *const *)second);
}

void selection_finish(struct selection *selection)
{
    if (!selection->max || selection->count <= selection->max)
        return;
    memory_sort(selection->sums, selection->count, sizeof(struct series_sum *), by_support);
    while (selection->count > selection->max) {
        struct series_sum *last = selection->sums[--selection->count];
        selection->left_out[last->key.kind] = true;
        free(last);
    }
    selection->is_full = true;
}

void selection_offer(struct selection *selection, const struct series_sum *sum)
{
    if (selection->is_full && order_by_support(sum, selection->sums[selection->max - 1]) > 0) {
        selection->left_out[sum->key.kind] = true;
        return;
    }
    if (selection->count == selection->capacity) {
        selection->capacity = 2 * selection->capacity + 1;
        selection->sums =
            memory_resize(selection->sums, selection->capacity, sizeof(struct series_sum *));
    }
    selection->sums[selection->count++] =
        memcpy(memory_alloc(1, selection->sum_size), sum, selection->sum_size);
    if (selection->count == 2 * selection->max)
        selection_finish(selection);
}

void selection_free(struct selection *selection)
{
    for (size_t i = 0; i < selection->count; i++)
        free(selection->sums[i]);
    free(selection->sums);
}
