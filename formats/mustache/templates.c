/* The set of templates, and the nesting of a template's tokens into a tree. */
#include "formats/mustache/token.h"

enum {
    MAX_NESTING = 64,
};

static bool has_children(const struct mustache_token *token)
{
    return token->kind == TOKEN_SECTION || token->kind == TOKEN_INVERTED ||
           token->kind == TOKEN_PARENT || token->kind == TOKEN_BLOCK;
}

/* Moves tokens from `rest` to `end`, up to the tag that closes `opener`, which is NULL at the top.
 */
static struct problem nest(struct mustache_token **rest, const struct mustache_token *opener,
                           struct mustache_token **end, int depth)
{
    while (*rest) {
        struct mustache_token *token = *rest;
        *rest = token->next;
        token->next = NULL;
        if (token->kind == TOKEN_CLOSE && !opener)
            return problem_of(PROBLEM_MALFORMED, "%d: {{/%s}} closes nothing", token->line,
                              token->text.data);
        if (token->kind == TOKEN_CLOSE && strcmp(token->text.data, opener->text.data) != 0)
            return problem_of(PROBLEM_MALFORMED, "%d: {{/%s}} does not close \"%s\" of line %d",
                              token->line, token->text.data, opener->text.data, opener->line);
        if (token->kind == TOKEN_CLOSE)
            return NO_PROBLEM;
        if (token->kind == TOKEN_COMMENT)
            continue;
        *end = token;
        end = &token->next;
        if (has_children(token) && depth == MAX_NESTING)
            return problem_of(PROBLEM_MALFORMED, "%d: nested too deeply", token->line);
        if (has_children(token))
            TRY(nest(rest, token, &token->children, depth + 1));
        /* A block on a line of its own is as indented as its content. */
        if (token->kind == TOKEN_BLOCK && token->standalone && token->children)
            token->indent = token->children->kind == TOKEN_LINE ? token->children->text
                                                                : token->children->indent;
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
    struct mustache_token *flat;
    struct mustache_token *tree = NULL;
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

static struct problem check_tokens(const struct mustache_set *templates, const char *file,
                                   const struct mustache_token *token)
{
    for (; token; token = token->next) {
        if ((token->kind == TOKEN_PARTIAL || token->kind == TOKEN_PARENT) &&
            !mustache_find(templates, token->text.data)) {
            struct nearest nearest = {.wanted = token->text.data};
            for (size_t i = 0; i < templates->all.count; i++)
                nearest_offer(&nearest, templates->all.items[i].name);
            return problem_of(PROBLEM_MALFORMED, "%s:%d: there is no template %s. Did you mean %s?",
                              file, token->line, token->text.data, nearest.best);
        }
        TRY(check_tokens(templates, file, token->children));
    }
    return NO_PROBLEM;
}

struct problem mustache_check(const struct mustache_set *templates)
{
    for (size_t i = 0; i < templates->all.count; i++)
        TRY(check_tokens(templates, templates->all.items[i].file, templates->all.items[i].tokens));
    return NO_PROBLEM;
}

void mustache_free(struct mustache_set *templates)
{
    arena_free(&templates->arena);
    *templates = (struct mustache_set){0};
}
