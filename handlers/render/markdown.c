#include "handlers/render/markdown.h"

#include "base/text/span.h"

#include <cmark.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEADING_SHIFT = 2,
    MAX_HEADING_LEVEL = 6,
};

static cmark_node *new_text(const char *text)
{
    cmark_node *node = cmark_node_new(CMARK_NODE_TEXT);
    cmark_node_set_literal(node, text);
    return node;
}

static cmark_node *new_paragraph(struct arena *arena, const char *text)
{
    cmark_node *paragraph = cmark_node_new(CMARK_NODE_PARAGRAPH);
    struct span rest = span_trim(span_of(text));
    for (struct span line; span_split(&rest, '\n', &line);) {
        cmark_node_append_child(paragraph, new_text(arena_copy(arena, line.data, line.length)));
        if (rest.data)
            cmark_node_append_child(paragraph, cmark_node_new(CMARK_NODE_LINEBREAK));
    }
    return paragraph;
}

/* The portal's Content-Security-Policy blocks pictures from other sites. */
static cmark_node *new_link_to(cmark_node *image)
{
    cmark_node *link = cmark_node_new(CMARK_NODE_LINK);
    cmark_node_set_url(link, cmark_node_get_url(image));
    if (!cmark_node_first_child(image))
        cmark_node_append_child(link, new_text(cmark_node_get_url(image)));
    for (cmark_node *child; (child = cmark_node_first_child(image));)
        cmark_node_append_child(link, child);
    return link;
}

/* Returns what should stand in the node's place, or NULL. An iterator allows a change only to a
 * leaf, or to a node that it is leaving. cmark itself would drop HTML, and with it text such as
 * "Press <Enter>". */
static cmark_node *replacement_of(struct arena *arena, cmark_node *node, cmark_event_type event)
{
    const cmark_node_type type = cmark_node_get_type(node);
    if (type == CMARK_NODE_HTML_INLINE)
        return new_text(cmark_node_get_literal(node));
    if (type == CMARK_NODE_HTML_BLOCK)
        return new_paragraph(arena, cmark_node_get_literal(node));
    return type == CMARK_NODE_IMAGE && event == CMARK_EVENT_EXIT ? new_link_to(node) : NULL;
}

const char *markdown_to_html(struct arena *arena, const char *text)
{
    cmark_node *document = cmark_parse_document(text, strlen(text), CMARK_OPT_VALIDATE_UTF8);
    cmark_iter *walk = cmark_iter_new(document);
    for (cmark_event_type event; (event = cmark_iter_next(walk)) != CMARK_EVENT_DONE;) {
        cmark_node *node = cmark_iter_get_node(walk);
        if (cmark_node_get_type(node) == CMARK_NODE_HEADING && event == CMARK_EVENT_EXIT)
            cmark_node_set_heading_level(
                node, MIN(cmark_node_get_heading_level(node) + HEADING_SHIFT, MAX_HEADING_LEVEL));
        cmark_node *replacement = replacement_of(arena, node, event);
        if (replacement) {
            cmark_node_replace(node, replacement);
            cmark_node_free(node);
        }
    }
    cmark_iter_free(walk);
    /* Without CMARK_OPT_UNSAFE, cmark also empties links such as javascript: ones. */
    char *html = cmark_render_html(document, CMARK_OPT_HARDBREAKS);
    const char *kept = arena_text(arena, html);
    free(html);
    cmark_node_free(document);
    return kept;
}
