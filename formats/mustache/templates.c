/* The set of templates, each nested into a tree. */
#include "formats/mustache/piece.h"

enum {
    MAX_NESTING = 64,
};

static bool has_inside(const struct piece *piece)
{
    return piece->kind == PIECE_SECTION || piece->kind == PIECE_INVERTED ||
           piece->kind == PIECE_PARENT || piece->kind == PIECE_BLOCK;
}

/* Moves pieces from `rest` to `end`, up to the tag that closes `opener`, which is NULL at the top.
 */
static struct problem nest(struct piece **rest, const struct piece *opener, struct piece **end,
                           int depth)
{
    while (*rest) {
        struct piece *piece = *rest;
        *rest = piece->next;
        piece->next = NULL;
        if (piece->kind == PIECE_CLOSE && !opener)
            return problem_of(PROBLEM_MALFORMED, "%d: {{/%s}} closes nothing", piece->line,
                              piece->text.data);
        if (piece->kind == PIECE_CLOSE && strcmp(piece->text.data, opener->text.data) != 0)
            return problem_of(PROBLEM_MALFORMED, "%d: {{/%s}} does not close \"%s\" of line %d",
                              piece->line, piece->text.data, opener->text.data, opener->line);
        if (piece->kind == PIECE_CLOSE)
            return NO_PROBLEM;
        if (piece->kind == PIECE_COMMENT)
            continue;
        *end = piece;
        end = &piece->next;
        if (has_inside(piece) && depth == MAX_NESTING)
            return problem_of(PROBLEM_MALFORMED, "%d: nested too deeply", piece->line);
        if (has_inside(piece))
            TRY(nest(rest, piece, &piece->inside, depth + 1));
        /* A block on a line of its own is as indented as its content. */
        if (piece->kind == PIECE_BLOCK && piece->standalone && piece->inside)
            piece->indent =
                piece->inside->kind == PIECE_LINE ? piece->inside->text : piece->inside->indent;
    }
    return opener ? problem_of(PROBLEM_MALFORMED, "%d: \"%s\" is never closed", opener->line,
                               opener->text.data)
                  : NO_PROBLEM;
}

static size_t index_of(const struct mustache_set *templates, const char *name)
{
    size_t index = 0;
    while (index < templates->all.count && strcmp(templates->all.items[index].name, name) != 0)
        index++;
    return index;
}

const struct mustache_template *mustache_find(const struct mustache_set *templates,
                                              const char *name)
{
    const size_t index = index_of(templates, name);
    return index < templates->all.count ? &templates->all.items[index] : NULL;
}

struct problem mustache_add(struct mustache_set *templates, const char *name, const char *file,
                            struct span source)
{
    struct piece *flat;
    struct piece *tree = NULL;
    struct problem problem = mustache_scan(&templates->arena, source, &flat);
    if (!problem.code)
        problem = nest(&flat, NULL, &tree, 0);
    if (problem.code)
        return problem_of(problem.code, "%s:%s", file, problem.detail);

    const size_t index = index_of(templates, name);
    if (index == templates->all.count)
        (void)ARENA_PUSH(&templates->arena, templates->all);
    templates->all.items[index] = (struct mustache_template){name, file, tree};
    return NO_PROBLEM;
}

static struct problem check_pieces(const struct mustache_set *templates, const char *file,
                                   const struct piece *piece)
{
    for (; piece; piece = piece->next) {
        if ((piece->kind == PIECE_PARTIAL || piece->kind == PIECE_PARENT) &&
            !mustache_find(templates, piece->text.data)) {
            struct nearest nearest = {.wanted = piece->text.data};
            for (size_t i = 0; i < templates->all.count; i++)
                nearest_offer(&nearest, templates->all.items[i].name);
            return problem_of(PROBLEM_MALFORMED, "%s:%d: there is no template %s. Did you mean %s?",
                              file, piece->line, piece->text.data, nearest.best);
        }
        TRY(check_pieces(templates, file, piece->inside));
    }
    return NO_PROBLEM;
}

struct problem mustache_check(const struct mustache_set *templates)
{
    for (size_t i = 0; i < templates->all.count; i++)
        TRY(check_pieces(templates, templates->all.items[i].file, templates->all.items[i].pieces));
    return NO_PROBLEM;
}

void mustache_free(struct mustache_set *templates)
{
    arena_free(&templates->arena);
    *templates = (struct mustache_set){0};
}
