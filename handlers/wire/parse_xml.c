/* Builds a tree of nodes from libxml2's SAX events. The limits on a body are enforced in the
 * callbacks. */
#include "base/buffer.h"
#include "base/text/utf8.h"
#include "handlers/wire/parse.h"

#include <assert.h>
#include <libxml/parser.h>

enum {
    MAX_ATTRIBUTES = 64, /* of one element, including its namespace declarations */
    /* libxml2 gives an attribute as its local name, prefix, namespace, and its value's two ends. */
    POINTERS_PER_ATTRIBUTE = 5,
};

#if LIBXML_VERSION >= 21200
typedef const xmlError sax_error;
#else
typedef xmlError sax_error;
#endif

struct xml_reader {
    struct arena *arena;
    xmlParserCtxtPtr parser;
    struct span unread; /* the input that libxml2 has not asked for yet */
    struct node *root;
    struct node *open[MAX_NESTING]; /* the elements that are not closed yet, outermost first */
    size_t depth;
    struct buffer text;     /* the character data since the last start tag */
    struct problem problem; /* the first one */
};

void parse_xml_init(void)
{
    xmlInitParser();
}

static struct problem too_many_attributes(void)
{
    return problem_of(PROBLEM_MALFORMED, "an element has more than %d attributes", MAX_ATTRIBUTES);
}

/* Before version 2.12, libxml2 compares each attribute of a start tag with every other before it
 * calls start_element(), which takes seconds for a tag of 1 MB. Its arrays of attributes and
 * namespaces grow while it reads the tag, so their sizes reveal such a tag early. Neither array
 * gets this large in a document that is within the limits. */
static bool is_reading_huge_tag(const xmlParserCtxt *parser)
{
#if LIBXML_VERSION < 21200
    return parser->maxatts > 4 * POINTERS_PER_ATTRIBUTE * MAX_ATTRIBUTES ||
           parser->nsNr > 2 * (MAX_NESTING + 1) * MAX_ATTRIBUTES;
#else
    (void)parser;
    return false;
#endif
}

/* libxml2 calls this for each few kilobytes of input. The input ends at the first problem, because
 * libxml2 would otherwise parse on after an error without calling the callbacks that hold the
 * limits. */
static int read_input(void *context, char *buffer, int size)
{
    struct xml_reader *reader = context;
    if (!reader->problem.code && reader->parser && is_reading_huge_tag(reader->parser))
        reader->problem = too_many_attributes();
    const size_t length = reader->problem.code ? 0 : MIN(reader->unread.length, (size_t)size);
    memcpy(buffer, reader->unread.data, length);
    reader->unread = (struct span){reader->unread.data + length, reader->unread.length - length};
    return (int)length;
}

static void stop(struct xml_reader *reader, struct problem problem)
{
    if (!reader->problem.code)
        reader->problem = problem;
    xmlStopParser(reader->parser);
}

static void refuse_dtd(void *context, const xmlChar *name, const xmlChar *public_id,
                       const xmlChar *system_id)
{
    (void)name;
    (void)public_id;
    (void)system_id;
    stop(context, problem_of(PROBLEM_MALFORMED, "a DTD (<!DOCTYPE>) is not allowed"));
}

static void record_error(void *context, sax_error *error)
{
    struct xml_reader *reader = context;
    if (error->level != XML_ERR_FATAL || reader->problem.code)
        return;
    const char *message = error->message ? error->message : "";
    /* From version 2.12, libxml2's own message does not say which encoding it expected. */
    if (error->code == XML_ERR_INVALID_ENCODING)
        message = "this is not UTF-8, nor a code page that it declares";
    reader->problem = problem_of(PROBLEM_MALFORMED, "the body is not valid XML: line %d: %.*s",
                                 error->line, (int)strcspn(message, "\n"), message);
}

/* Keeps libxml2 from printing the errors that do not go to record_error(). */
static void ignore_message(void *context, const char *format, ...)
{
    (void)context;
    (void)format;
}

static void add_attributes(struct arena *arena, struct node *element, int count,
                           const xmlChar **attribute)
{
    element->attributes = node_add(arena, NULL, NULL, NODE_OBJECT);
    for (; count > 0; count--, attribute += POINTERS_PER_ATTRIBUTE) {
        const char *name = arena_text(arena, (const char *)attribute[0]);
        const char *value = arena_copy(arena, attribute[3], (size_t)(attribute[4] - attribute[3]));
        node_add_text(arena, element->attributes, name, value);
        bool nil;
        if (strcmp(name, "nil") == 0 && span_to_boolean(span_of(value), &nil) && nil)
            element->kind = NODE_NULL;
    }
}

static void start_element(void *context, const xmlChar *name, const xmlChar *prefix,
                          const xmlChar *uri, int namespace_count, const xmlChar **namespaces,
                          int attribute_count, int defaulted_count, const xmlChar **attributes)
{
    (void)prefix;
    (void)namespaces;
    (void)defaulted_count;
    struct xml_reader *reader = context;
    if (attribute_count + namespace_count > MAX_ATTRIBUTES) {
        stop(reader, too_many_attributes());
        return;
    }
    if (reader->depth == MAX_NESTING) {
        stop(reader,
             problem_of(PROBLEM_MALFORMED, "the body is nested more than %d deep", MAX_NESTING));
        return;
    }
    struct arena *arena = reader->arena;
    struct node *parent = reader->depth ? reader->open[reader->depth - 1] : NULL;
    struct node *element =
        node_add(arena, parent, arena_text(arena, (const char *)name), NODE_ELEMENT);
    /* Only the namespace of a SOAP envelope is ever read. Copying a long one for every element
     * would let a small body use much memory. */
    if (uri && !parent)
        element->space = arena_text(arena, (const char *)uri);
    if (attribute_count)
        add_attributes(arena, element, attribute_count, attributes);
    if (!parent)
        reader->root = element;
    reader->open[reader->depth++] = element;
    reader->text.length = 0;
}

static void end_element(void *context, const xmlChar *name, const xmlChar *prefix,
                        const xmlChar *uri)
{
    (void)name;
    (void)prefix;
    (void)uri;
    struct xml_reader *reader = context;
    assert(reader->depth > 0);
    struct node *element = reader->open[--reader->depth];
    const size_t length = element->first ? 0 : reader->text.length;
    element->text = (struct span){arena_copy(reader->arena, reader->text.data, length), length};
}

static void add_text(void *context, const xmlChar *text, int length)
{
    buffer_add(&((struct xml_reader *)context)->text, text, (size_t)length);
}

/* Returns whether the XML declaration names a single-byte code page. libxml2 is told to ignore any
 * other declared encoding, because .NET programs often send UTF-8 that declares utf-16. */
static bool declares_code_page(struct span text)
{
    char declaration[128] = "";
    const char *end = memchr(text.data, '>', MIN(text.length, sizeof declaration));
    return end && span_skip(&text, "<?xml") &&
           span_copy((struct span){text.data, (size_t)(end - text.data)}, declaration,
                     sizeof declaration) &&
           (strcasestr(declaration, "iso-8859-") || strcasestr(declaration, "windows-125"));
}

/* Returns whether the document is well-formed. */
static bool run_parser(struct xml_reader *reader, int options)
{
    xmlSAXHandler handler = {
        .initialized = XML_SAX2_MAGIC,
        .internalSubset = refuse_dtd,
        .startElementNs = start_element,
        .endElementNs = end_element,
        .characters = add_text,
        .ignorableWhitespace = add_text,
        .cdataBlock = add_text,
        .serror = record_error,
    };
    xmlSetGenericErrorFunc(NULL, ignore_message);
    reader->parser =
        xmlCreateIOParserCtxt(&handler, reader, read_input, NULL, reader, XML_CHAR_ENCODING_NONE);
    if (!reader->parser)
        return false;
    /* A DTD is refused, so all that XML_PARSE_NOENT does is turn &amp; in an attribute into &. */
    xmlCtxtUseOptions(reader->parser, XML_PARSE_NONET | XML_PARSE_NOENT | options);
    const bool well_formed = xmlParseDocument(reader->parser) == 0;
    xmlFreeParserCtxt(reader->parser);
    return well_formed;
}

/* XML may be UTF-16 without a byte order mark, since its first "<" gives the byte order (XML 1.0,
 * appendix F). libxml2 recognises that only in a document that has an XML declaration. */
static struct span decode_text(struct arena *arena, struct span bytes)
{
    if (bytes.length >= 2 && memcmp(bytes.data, "<\0", 2) == 0)
        return utf8_from_utf16(arena, bytes, UTF16_LITTLE_ENDIAN);
    if (bytes.length >= 2 && memcmp(bytes.data, "\0<", 2) == 0)
        return utf8_from_utf16(arena, bytes, UTF16_BIG_ENDIAN);
    return utf8_from_saved(arena, bytes);
}

struct problem parse_xml(struct arena *arena, struct span bytes, struct node **root)
{
    const struct span decoded = decode_text(arena, bytes);
    /* libxml2 refuses white space before the declaration, and takes a zero byte after the root
     * element for the end of the input. */
    const struct span text = span_trim(decoded);
    if (!text.length || text.data[0] != '<' || memchr(text.data, 0, text.length))
        return problem_of(PROBLEM_MALFORMED, "the body is not XML");

    const bool code_page = decoded.data == bytes.data && declares_code_page(text);
    struct xml_reader reader = {.arena = arena, .unread = text};
    const bool well_formed = run_parser(&reader, code_page ? 0 : XML_PARSE_IGNORE_ENC);
    buffer_free(&reader.text);
    *root = reader.root;
    /* libxml2 2.12 does not report an unclosed element after an error that is not fatal, such as an
     * undeclared prefix. */
    if (!reader.problem.code && (!well_formed || !reader.root || reader.depth))
        return problem_of(PROBLEM_MALFORMED, "the body is not valid XML");
    return reader.problem;
}
