/* Tilesets in XML, as Tiled saves them by default. */
#include "base/types/value.h"
#include "formats/tiled/parts.h"

#include <libxml/parser.h>

static bool is_element(const xmlNode *node, const char *name)
{
    return node->type == XML_ELEMENT_NODE && strcmp((const char *)node->name, name) == 0;
}

static json_t *take_text(xmlChar *text)
{
    json_t *string = text ? json_string((const char *)text) : NULL;
    xmlFree(text);
    return string;
}

static json_t *attribute(const xmlNode *node, const char *name)
{
    return take_text(xmlGetProp(node, (const xmlChar *)name));
}

/* Takes the string over. */
static json_t *to_number_or_boolean(json_t *string)
{
    const struct value value = value_of_word(span_of(string ? json_string_value(string) : ""));
    json_decref(string);
    return value.kind == VALUE_INTEGER  ? json_integer(value.integer)
           : value.kind == VALUE_NUMBER ? json_real(value.number)
           : value.kind                 ? json_boolean(value.truth)
                                        : NULL;
}

static json_t *read_properties(const xmlNode *list)
{
    json_t *properties = json_array();
    for (const xmlNode *each = list->children; each; each = each->next) {
        if (!is_element(each, "property"))
            continue;
        json_t *property =
            json_pack("{so*so*}", "name", attribute(each, "name"), "type", attribute(each, "type"));
        const struct span type = document_text(property, "type");
        json_t *value = attribute(each, "value");
        value = value ? value : take_text(xmlNodeGetContent(each));
        const bool is_plain = span_is(type, "int") || span_is(type, "float") ||
                              span_is(type, "bool") || span_is(type, "object");
        json_object_set_new(property, "value", is_plain ? to_number_or_boolean(value) : value);
        if (span_is(type, "class"))
            json_decref(property);
        else
            json_array_append_new(properties, property);
    }
    return properties;
}

/* A tileset and a tile have the same parts, as far as they matter here. */
static json_t *read_element(const xmlNode *element, bool is_tileset)
{
    static const char *const texts[] = {"name", "type", "class", "objectalignment"};
    static const char *const numbers[] = {"id",     "tilewidth", "tileheight", "spacing",
                                          "margin", "columns",   "tilecount"};
    json_t *tree = json_pack("{s[]}", "tiles");
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        json_object_set_new(tree, texts[i], attribute(element, texts[i]));
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        json_object_set_new(tree, numbers[i], to_number_or_boolean(attribute(element, numbers[i])));
    for (const xmlNode *child = element->children; child; child = child->next) {
        if (is_element(child, "image")) {
            json_object_set_new(tree, "image", attribute(child, "source"));
            json_object_set_new(tree, "imagewidth",
                                to_number_or_boolean(attribute(child, "width")));
        } else if (is_element(child, "properties")) {
            json_object_set_new(tree, "properties", read_properties(child));
        } else if (is_element(child, "tile") && is_tileset) {
            json_array_append_new(json_object_get(tree, "tiles"), read_element(child, false));
        }
    }
    return tree;
}

struct problem tiled_parse_tsx(struct span bytes, json_t **tree)
{
    xmlDoc *document = xmlReadMemory(bytes.data, (int)bytes.length, NULL, NULL,
                                     XML_PARSE_NONET | XML_PARSE_NOERROR | XML_PARSE_NOWARNING);
    const xmlError *error = xmlGetLastError();
    if (!document)
        return TILED_REFUSE("it is not valid XML: line %d", error ? error->line : 0);
    const xmlNode *root = xmlDocGetRootElement(document);
    /* Old versions of Tiled name a DTD, but none defines entities. */
    const bool has_entities = document->intSubset && document->intSubset->entities;
    *tree = root && is_element(root, "tileset") && !has_entities ? read_element(root, true) : NULL;
    xmlFreeDoc(document);
    return *tree ? NO_PROBLEM : TILED_REFUSE("it is no tileset of Tiled's");
}
