/* The reader of plain JSON may give up on anything, but what it reads must be what Jansson reads.
 */
#include "handlers/wire/plain_json.h"

#include "base/random.h"
#include "tests/support/unit.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static const char *const samples[] = {
    "{\"id\": \"6f1c\", \"port\": 50000,\r\n\t\"location\": {\"lat\": 51.5, \"lon\": -0.10}}",
    "{\"species\":[{\"name\":\"Grünkäfer 月\",\"a\":0,\"b\":{}},[],true,false,null,-7]}",
    "[999999999999999999, -0, 0.000000000000000001, \"\"]",
    " 10 ",
};

static void assert_same(const struct node *node, const json_t *json)
{
    assert_non_null(json);
    size_t index = 0;
    NODE_EACH (child, node)
        assert_same(child, node->kind == NODE_LIST ? json_array_get(json, index++)
                                                   : json_object_get(json, child->name));
    assert_int_equal(node->count, json_array_size(json) + json_object_size(json));
    switch (node->kind) {
    case NODE_TEXT:
        assert_string_equal(node->text.data, json_string_value(json));
        assert_int_equal(node->text.length, json_string_length(json));
        break;
    case NODE_INTEGER:
        assert_true(json_is_integer(json) && json_integer_value(json) == node->integer);
        break;
    case NODE_NUMBER:
        assert_true(json_is_real(json) && json_real_value(json) == node->number);
        break;
    case NODE_BOOLEAN:
        assert_int_equal(json_typeof(json), node->truth ? JSON_TRUE : JSON_FALSE);
        break;
    default:
        assert_int_equal(json_typeof(json), node->kind == NODE_NULL   ? JSON_NULL
                                            : node->kind == NODE_LIST ? JSON_ARRAY
                                                                      : JSON_OBJECT);
    }
}

static bool reads_as_jansson_does(struct span text)
{
    struct arena arena = {0};
    const struct node *root = plain_json_read(&arena, text);
    if (root) {
        json_t *json =
            json_loadb(text.data, text.length, JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, NULL);
        assert_same(root, json);
        json_decref(json);
    }
    arena_free(&arena);
    return root != NULL;
}

static size_t mutate(char *text, size_t length, struct random *random)
{
    static const char bytes[] = "{}[],:\"\\ \n\f-+.e0019abtn\x7f\x80\xc0\xed\xff";
    const size_t at = random_below(random, length);
    const uint64_t how = random_below(random, 3);
    if (how == 0) {
        memmove(text + at, text + at + 1, length - at - 1);
        return length - 1;
    }
    if (how == 1)
        memmove(text + at + 1, text + at, length++ - at);
    text[at] = bytes[random_below(random, sizeof bytes)]; /* or the terminating zero */
    return length;
}

TEST(usual_bodies_are_plain)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_true(reads_as_jansson_does(span_of(samples[i])));
}

TEST(damaged_body_is_left_alone_or_read_as_jansson_reads_it)
{
    struct random random = {1};
    const size_t rounds = getenv("SOAK") ? 5000000 : 100000;
    size_t read = 0;
    for (size_t round = 0; round < rounds; round++) {
        char text[128];
        size_t length = strlen(samples[round % COUNT_OF(samples)]);
        memcpy(text, samples[round % COUNT_OF(samples)], length);
        for (uint64_t left = 1 + random_below(&random, 3); left; left--)
            length = mutate(text, length, &random);
        read += reads_as_jansson_does((struct span){text, length});
    }
    assert_in_range(read, rounds / 20, rounds / 2);
}

RUN_TESTS(cmocka_unit_test(usual_bodies_are_plain),
          cmocka_unit_test(damaged_body_is_left_alone_or_read_as_jansson_reads_it))
