#include "base/buffer.h"
#include "base/text/utf8.h"
#include "handlers/wire/parse.h"

#include <libxml/parser.h>
#include <libxml/parserInternals.h>
#include <limits.h>

enum {
    /* libxml2 compares each attribute of an element with every other. */
    MAX_ATTRIBUTES = 64,
};

struct reading {
    struct arena *arena;
    xmlParserCtxtPtr parser;
    struct node *root;
    struct node *open[MAX_NESTING];
    size_t depth;
    struct buffer text; /* since the last tag */
    struct problem problem;
};

void parse_xml_init(void)
{
    xmlInitParser();
}

static void stop(struct reading *reading, struct problem problem)
{
    if (!reading->problem.code)
        reading->problem = problem;
    xmlStopParser(reading->parser);
}

static void refuse_dtd(void *context, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id)
{
    (void)name;
    (void)public_id;
    (void)system_id;
    stop(context, problem_of(PROBLEM_MALFORMED, "a DTD (<!DOCTYPE>) is not allowed"));
}

static void note_error(void *context, xmlErrorPtr error)
{
    struct reading *reading = context;
    if (error->level != XML_ERR_FATAL || reading->problem.code)
        return;
    const char *message = error->message ? error->message : "";
    reading->problem = problem_of(PROBLEM_MALFORMED, "the body is not valid XML: line %d: %.*s",
                                  error->line, (int)strcspn(message, "\n"), message);
}

static void ignore_message(void *context, const char *format, ...)
{
    (void)context;
    (void)format;
}

/* Each attribute is five pointers: its local name, prefix, namespace, and its value's two ends. */
static void add_attributes(struct arena *arena, struct node *element, int count,
                           const xmlChar **attribute)
{
    element->attributes = node_add(arena, NULL, NULL, NODE_OBJECT);
    for (; count > 0; count--, attribute += 5) {
        const char *name = arena_text(arena, (const char *)attribute[0]);
        const char *value = arena_copy(arena, attribute[3], (size_t)(attribute[4] - attribute[3]));
        node_add_text(arena, element->attributes, name, value);
        bool nil;
        if (strcmp(name, "nil") == 0 && span_to_boolean(span_of(value), &nil) && nil)
            element->kind = NODE_NULL;
    }
}

static void open_element(void *context, const xmlChar *name, const xmlChar *prefix,
                         const xmlChar *space, int space_count, const xmlChar **spaces,
                         int attribute_count, int defaulted_count, const xmlChar **attributes)
{
    (void)prefix;
    (void)space_count;
    (void)spaces;
    (void)defaulted_count;
    struct reading *reading = context;
    if (reading->depth == MAX_NESTING) {
        stop(reading,
             problem_of(PROBLEM_MALFORMED, "the body is nested more than %d deep", MAX_NESTING));
        return;
    }
    struct arena *arena = reading->arena;
    struct node *parent = reading->depth ? reading->open[reading->depth - 1] : NULL;
    struct node *element =
        node_add(arena, parent, arena_text(arena, (const char *)name), NODE_ELEMENT);
    /* Only an envelope's namespaces matter, and a long one must not be copied for every element. */
    if (space && reading->depth == 0)
        element->space = arena_text(arena, (const char *)space);
    if (attribute_count)
        add_attributes(arena, element, attribute_count, attributes);
    if (!parent)
        reading->root = element;
    reading->open[reading->depth++] = element;
    reading->text.length = 0;
}

static void close_element(void *context, const xmlChar *name, const xmlChar *prefix,
                          const xmlChar *space)
{
    (void)name;
    (void)prefix;
    (void)space;
    struct reading *reading = context;
    struct node *element = reading->open[--reading->depth];
    const size_t length = element->first ? 0 : reading->text.length;
    element->text = (struct span){arena_copy(reading->arena, reading->text.data, length), length};
}

static void add_text(void *context, const xmlChar *text, int length)
{
    buffer_add(&((struct reading *)context)->text, text, (size_t)length);
}

static bool has_crowded_tag(struct span text)
{
    size_t attributes = 0;
    char quote = '\0';
    bool in_tag = false;
    for (size_t i = 0; i < text.length && attributes <= MAX_ATTRIBUTES; i++) {
        const char byte = text.data[i];
        if (byte == '<') {
            in_tag = i + 1 < text.length && text.data[i + 1] != '!' && text.data[i + 1] != '?';
            attributes = 0;
            quote = '\0';
        } else if (quote) {
            quote = (char)(byte == quote ? '\0' : quote);
        } else if (in_tag && (byte == '"' || byte == '\'')) {
            quote = byte;
            attributes++;
        } else if (byte == '>') {
            in_tag = false;
        }
    }
    return attributes > MAX_ATTRIBUTES;
}

/* Whether the declaration names a code page of single bytes. All else is UTF-8 by now, also where
 * it says utf-16, as .NET programs' bodies often do. */
static bool declares_code_page(struct span text)
{
    char declaration[128] = "";
    const char *end = memchr(text.data, '>', MIN(text.length, sizeof declaration));
    return end && span_skip(&text, "<?xml") &&
           span_copy((struct span){text.data, (size_t)(end - text.data)}, declaration,
                     sizeof declaration) &&
           (strcasestr(declaration, "iso-8859-") || strcasestr(declaration, "windows-125"));
}

static void read_document(struct reading *reading, struct span text, bool code_page)
{
    const xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .internalSubset = refuse_dtd,
        .startElementNs = open_element,
        .endElementNs = close_element,
        .characters = add_text,
        .ignorableWhitespace = add_text,
        .cdataBlock = add_text,
        .serror = note_error,
    };
    reading->parser = xmlCreateMemoryParserCtxt(text.data, (int)text.length);
    if (!reading->parser)
        return;
    /* With no DTD, XML_PARSE_NOENT only has &amp; in an attribute come out as &. */
    xmlCtxtUseOptions(reading->parser,
                      XML_PARSE_NONET | XML_PARSE_NOENT | (code_page ? 0 : XML_PARSE_IGNORE_ENC));
    *reading->parser->sax = handler;
    reading->parser->userData = reading;
    xmlSetGenericErrorFunc(NULL, ignore_message);
    xmlParseDocument(reading->parser);
    if (!reading->parser->wellFormed)
        reading->root = NULL;
    xmlFreeParserCtxt(reading->parser);
}

struct problem parse_xml(struct arena *arena, struct span bytes, struct node **root)
{
    const struct span saved = utf8_from_saved(arena, bytes);
    const struct span text = span_trim(saved);
    const bool code_page = saved.data == bytes.data && declares_code_page(text);
    const size_t valid = code_page ? text.length : utf8_valid_length(text);
    if (valid < text.length)
        return problem_of(PROBLEM_MALFORMED, "the body is not valid XML: byte %zu is not UTF-8",
                          valid + (size_t)(text.data - saved.data));
    if (!text.length || text.data[0] != '<' || text.length > INT_MAX ||
        memchr(text.data, 0, text.length))
        return problem_of(PROBLEM_MALFORMED, "the body is not XML");
    if (has_crowded_tag(text))
        return problem_of(PROBLEM_MALFORMED, "an element has more than %d attributes",
                          MAX_ATTRIBUTES);

    struct reading reading = {.arena = arena};
    read_document(&reading, text, code_page);
    buffer_free(&reading.text);
    *root = reading.root;
    if (!reading.problem.code && !reading.root)
        return problem_of(PROBLEM_MALFORMED, "the body is not valid XML");
    return reading.problem;
}
