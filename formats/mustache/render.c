#include "base/text/escape.h"
#include "formats/mustache/piece.h"

enum {
    MAX_DEPTH = 100,
};

/* Three chains that live on the stack, each with its innermost link first. */
struct context {
    const struct context *outer;
    const struct node *node;
};

struct overrides {
    const struct overrides *outer;
    const struct piece *parent;
};

struct indent {
    const struct indent *outer;
    struct span text;
};

struct scope {
    const struct context *context;
    const struct overrides *overrides;
    const struct indent *indent; /* what each line gains */
    size_t dedent;               /* what each line loses */
    int depth;
};

struct renderer {
    const struct mustache_set *templates;
    struct buffer *out;
    bool line_is_new;
    bool endless;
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
static const struct node *look_up(const struct context *context, struct span name)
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

static void write_indent(struct buffer *out, const struct indent *indent)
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
    if (renderer->line_is_new)
        write_indent(renderer->out, scope->indent);
    renderer->line_is_new = false;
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

static void render(struct renderer *renderer, const struct piece *piece, struct scope scope);

static void render_section(struct renderer *renderer, const struct piece *section,
                           struct scope scope)
{
    const struct node *node = look_up(scope.context, section->text);
    if (!is_true(node))
        return;
    struct context inner = {scope.context, node};
    scope.context = &inner;
    if (node->kind != NODE_LIST) {
        render(renderer, section->inside, scope);
        return;
    }
    NODE_EACH (item, node) {
        inner.node = item;
        render(renderer, section->inside, scope);
    }
}

static void render_include(struct renderer *renderer, const struct piece *include,
                           struct scope scope)
{
    const struct mustache_template *included =
        mustache_find(renderer->templates, include->text.data);
    const struct indent indent = {scope.indent, dedented(&scope, include->indent)};
    const struct overrides overrides = {scope.overrides, include};
    if (included)
        render(renderer, included->pieces,
               (struct scope){scope.context, &overrides, &indent, 0, scope.depth});
}

/* The outermost override wins. */
static void render_block(struct renderer *renderer, const struct piece *block, struct scope scope)
{
    const struct piece *chosen = NULL;
    for (const struct overrides *each = scope.overrides; each; each = each->outer)
        for (const struct piece *piece = each->parent->inside; piece; piece = piece->next)
            if (piece->kind == PIECE_BLOCK && strcmp(piece->text.data, block->text.data) == 0)
                chosen = piece;
    const struct indent indent = {scope.indent, dedented(&scope, block->indent)};
    if (chosen && chosen != block) {
        scope.indent = &indent;
        scope.dedent = chosen->indent.length;
    }
    render(renderer, chosen ? chosen->inside : block->inside, scope);
}

static void render(struct renderer *renderer, const struct piece *piece, struct scope scope)
{
    renderer->endless |= ++scope.depth > MAX_DEPTH;
    for (; piece && !renderer->endless; piece = piece->next) {
        if (piece->kind <= PIECE_RAW)
            begin_output(renderer, &scope);
        switch (piece->kind) {
        case PIECE_LINE: {
            const struct span indent = dedented(&scope, piece->text);
            buffer_add(renderer->out, indent.data, indent.length);
            break;
        }
        case PIECE_TEXT:
            buffer_add(renderer->out, piece->text.data, piece->text.length);
            renderer->line_is_new = piece->text.data[piece->text.length - 1] == '\n';
            break;
        case PIECE_ESCAPED:
        case PIECE_RAW:
            write_value(renderer->out, look_up(scope.context, piece->text),
                        piece->kind == PIECE_ESCAPED);
            break;
        case PIECE_SECTION:
            render_section(renderer, piece, scope);
            break;
        case PIECE_INVERTED:
            if (!is_true(look_up(scope.context, piece->text)))
                render(renderer, piece->inside, scope);
            break;
        case PIECE_BLOCK:
            render_block(renderer, piece, scope);
            break;
        default:
            render_include(renderer, piece, scope);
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
    render(&renderer, template->pieces, (struct scope){.context = &(struct context){NULL, view}});
    if (renderer.endless)
        return problem_of(PROBLEM_UNAVAILABLE, "the template %s includes others without end", name);
    return NO_PROBLEM;
}
