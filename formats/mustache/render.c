/* Renders a parsed template. */
#include "base/text/escape.h"
#include "formats/mustache/token.h"

enum {
    MAX_DEPTH = 100,
};

/* These three stacks are linked lists on the C stack, innermost entry first. They hold the data of
 * the open sections, the includes whose blocks override others, and the indentation. */
struct context_stack {
    const struct context_stack *outer;
    const struct node *node;
};

struct override_stack {
    const struct override_stack *outer;
    const struct mustache_token *parent;
};

struct indent_stack {
    const struct indent_stack *outer;
    struct span text;
};

struct scope {
    const struct context_stack *context;
    const struct override_stack *overrides;
    const struct indent_stack *indent; /* added to each line */
    size_t dedent;                     /* bytes of indentation removed from each line */
    int depth;
};

struct renderer {
    const struct mustache_set *templates;
    struct buffer *out;
    bool at_line_start;
    bool too_deep;
};

static const struct node *child_of(const struct node *node, struct span name)
{
    if (node->kind == NODE_OBJECT)
        NODE_EACH (child, node)
            if (strncmp(child->name, name.data, name.length) == 0 &&
                strlen(child->name) == name.length)
                return child;
    return NULL;
}

/* Only the first part of a dotted name is looked for in the outer contexts. */
static const struct node *look_up(const struct context_stack *context, struct span name)
{
    if (name.length == 1 && name.data[0] == '.')
        return context->node;
    struct span part;
    span_split(&name, '.', &part);
    const struct node *node = NULL;
    for (; context && !node; context = context->outer)
        node = child_of(context->node, part);
    while (node && span_split(&name, '.', &part))
        node = child_of(node, part);
    return node;
}

static bool is_true(const struct node *node)
{
    switch (node ? node->kind : NODE_NULL) {
    case NODE_NULL:
        return false;
    case NODE_BOOLEAN:
        return node->truth;
    case NODE_INTEGER:
        return node->integer != 0;
    case NODE_NUMBER:
        return node->number != 0;
    case NODE_TEXT:
        return node->text.length > 0;
    default:
        return node->kind != NODE_LIST || node->first;
    }
}

static void write_indent(struct buffer *out, const struct indent_stack *indent)
{
    if (!indent)
        return;
    write_indent(out, indent->outer);
    buffer_add(out, indent->text.data, indent->text.length);
}

static struct span dedented(const struct scope *scope, struct span indent)
{
    return indent.length > scope->dedent
               ? (struct span){indent.data + scope->dedent, indent.length - scope->dedent}
               : span_of("");
}

static void begin_output(struct renderer *renderer, const struct scope *scope)
{
    if (renderer->at_line_start)
        write_indent(renderer->out, scope->indent);
    renderer->at_line_start = false;
}

static void write_value(struct buffer *out, const struct node *node, bool escaped)
{
    if (!node)
        return;
    if (node->kind == NODE_TEXT && escaped)
        escape_markup(out, node->text);
    else if (node->kind == NODE_TEXT)
        buffer_add(out, node->text.data, node->text.length);
    else if (node->kind == NODE_INTEGER)
        buffer_add_integer(out, node->integer);
    else if (node->kind == NODE_NUMBER)
        buffer_format(out, "%.15g", node->number);
    else if (node->kind == NODE_BOOLEAN)
        buffer_add_text(out, node->truth ? "true" : "false");
}

static void render(struct renderer *renderer, const struct mustache_token *token,
                   struct scope scope);

static void render_section(struct renderer *renderer, const struct mustache_token *section,
                           struct scope scope)
{
    const struct node *node = look_up(scope.context, section->text);
    if (!is_true(node))
        return;
    struct context_stack inner = {scope.context, node};
    scope.context = &inner;
    if (node->kind != NODE_LIST) {
        render(renderer, section->children, scope);
        return;
    }
    NODE_EACH (item, node) {
        inner.node = item;
        render(renderer, section->children, scope);
    }
}

static void render_include(struct renderer *renderer, const struct mustache_token *include,
                           struct scope scope)
{
    const struct mustache_template *included =
        mustache_find(renderer->templates, include->text.data);
    const struct indent_stack indent = {scope.indent, dedented(&scope, include->indent)};
    const struct override_stack overrides = {scope.overrides, include};
    if (included)
        render(renderer, included->tokens,
               (struct scope){scope.context, &overrides, &indent, 0, scope.depth});
}

/* The outermost override wins. */
static void render_block(struct renderer *renderer, const struct mustache_token *block,
                         struct scope scope)
{
    const struct mustache_token *chosen = NULL;
    for (const struct override_stack *each = scope.overrides; each; each = each->outer)
        for (const struct mustache_token *token = each->parent->children; token;
             token = token->next)
            if (token->kind == TOKEN_BLOCK && strcmp(token->text.data, block->text.data) == 0)
                chosen = token;
    const struct indent_stack indent = {scope.indent, dedented(&scope, block->indent)};
    if (chosen && chosen != block) {
        scope.indent = &indent;
        scope.dedent = chosen->indent.length;
    }
    render(renderer, chosen ? chosen->children : block->children, scope);
}

static void render(struct renderer *renderer, const struct mustache_token *token,
                   struct scope scope)
{
    renderer->too_deep |= ++scope.depth > MAX_DEPTH;
    for (; token && !renderer->too_deep; token = token->next) {
        if (token->kind <= TOKEN_RAW)
            begin_output(renderer, &scope);
        switch (token->kind) {
        case TOKEN_LINE: {
            const struct span indent = dedented(&scope, token->text);
            buffer_add(renderer->out, indent.data, indent.length);
            break;
        }
        case TOKEN_TEXT:
            buffer_add(renderer->out, token->text.data, token->text.length);
            renderer->at_line_start = token->text.data[token->text.length - 1] == '\n';
            break;
        case TOKEN_ESCAPED:
        case TOKEN_RAW:
            write_value(renderer->out, look_up(scope.context, token->text),
                        token->kind == TOKEN_ESCAPED);
            break;
        case TOKEN_SECTION:
            render_section(renderer, token, scope);
            break;
        case TOKEN_INVERTED:
            if (!is_true(look_up(scope.context, token->text)))
                render(renderer, token->children, scope);
            break;
        case TOKEN_BLOCK:
            render_block(renderer, token, scope);
            break;
        default:
            render_include(renderer, token, scope);
        }
    }
}

struct problem mustache_render(const struct mustache_set *templates, const char *name,
                               const struct node *view, struct buffer *out)
{
    const struct mustache_template *template = mustache_find(templates, name);
    if (!template)
        return problem_of(PROBLEM_NOT_FOUND, "there is no template %s", name);
    struct renderer renderer = {templates, out, true, false};
    render(&renderer, template->tokens,
           (struct scope){.context = &(struct context_stack){NULL, view}});
    if (renderer.too_deep)
        return problem_of(PROBLEM_INTERNAL, "the template %s includes others without end", name);
    return NO_PROBLEM;
}
