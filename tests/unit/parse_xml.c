/* The limits that parse_xml() enforces through libxml2's callbacks. */
#include "base/buffer.h"
#include "handlers/wire/parse.h"
#include "tests/support/unit.h"

#include <libxml/xmlversion.h>

/* Adds a start tag whose attributes are named PREFIX0, PREFIX1 and so on. */
static void add_start_tag(struct buffer *out, const char *prefix, int count)
{
    buffer_add_text(out, "<a");
    for (int i = 0; i < count; i++)
        buffer_format(out, " %s%d='urn:x'", prefix, i);
    buffer_add_char(out, '>');
}

static struct problem parse_and_free(struct buffer *body)
{
    struct arena arena = {0};
    struct node *root;
    parse_xml_init();
    const struct problem problem =
        parse_xml(&arena, (struct span){body->data, body->length}, &root);
    arena_free(&arena);
    buffer_free(body);
    return problem;
}

static const char *const prefixes[] = {"b", "xmlns:b"};

TEST(every_level_may_have_64_attributes_or_namespaces)
{
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        struct buffer body = {0};
        for (int depth = 0; depth < MAX_NESTING; depth++)
            add_start_tag(&body, prefixes[i], 64);
        buffer_format(&body, "%20000s", "text that libxml2 reads in several chunks");
        for (int depth = 0; depth < MAX_NESTING; depth++)
            buffer_add_text(&body, "</a>");
        assert_string_equal(parse_and_free(&body).detail, "");

        add_start_tag(&body, prefixes[i], 65);
        buffer_add_text(&body, "</a>");
        assert_string_equal(parse_and_free(&body).detail, "an element has more than 64 attributes");
    }
}

/* A parser that read the whole tag would report the syntax error at its end. Only libxml2 before
 * 2.12 is slow on such a tag, so only that is stopped early. */
TEST(huge_tag_is_refused_before_its_end_is_read)
{
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        struct buffer body = {0};
        add_start_tag(&body, prefixes[i], 20000);
        body.data[body.length - 1] = '<';
        assert_non_null(strstr(parse_and_free(&body).detail,
                               LIBXML_VERSION < 21200 ? "more than 64" : "not valid XML"));
    }
}

RUN_TESTS(cmocka_unit_test(every_level_may_have_64_attributes_or_namespaces),
          cmocka_unit_test(huge_tag_is_refused_before_its_end_is_read))
