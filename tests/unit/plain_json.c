/* plain_json_decode() may decline any body, but a body that it accepts must decode to the same
 * value as through parse_json() and decode(). */
#include "handlers/wire/plain_json.h"

#include "base/random.h"
#include "handlers/wire/decode.h"
#include "handlers/wire/encode.h"
#include "handlers/wire/parse.h"
#include "handlers/wire/scalars.h"
#include "tests/support/unit.h"

#include <stdlib.h>
#include <string.h>

struct sample_entry {
    const char *name;
    int64_t value;
};

struct sample_part {
    const char *t;
    const double *x;
    ARRAY_OF(struct sample_entry) m;
};

struct sample_body {
    int64_t n;
    bool b;
    const struct sample_part *p;
    ARRAY_OF(struct sample_part) l;
};

static const struct field part_fields[] = {
    FIELD(struct sample_part, t, &type_text, REQUIRED),
    FIELD(struct sample_part, x, &type_number, OPTIONAL | BY_POINTER),
    FIELD(struct sample_part, m, TYPE(MAP_OF(struct sample_entry, value, &type_count), .max = 3),
          OPTIONAL),
    FIELDS_END,
};

static const struct type part_type = {OBJECT_OF(struct sample_part, "part", part_fields)};

static const struct field body_fields[] = {
    FIELD(struct sample_body, n, TYPE(INTEGER_FROM(INT64_MIN, INT64_MAX)), OPTIONAL, NULL, "7"),
    FIELD(struct sample_body, b, &type_boolean, OPTIONAL),
    FIELD(struct sample_body, p, &part_type, OPTIONAL | BY_POINTER),
    FIELD(struct sample_body, l, TYPE(LIST_OF(&part_type)), OPTIONAL),
    FIELDS_END,
};

static const struct type body_type = {OBJECT_OF(struct sample_body, "whole", body_fields)};

static const char *const samples[] = {
    "{\"n\": 50000,\r\n\t\"p\": {\"x\": -0.10, \"t\": \"6f1c\"}, \"b\": true}",
    "{\"l\":[{\"t\":\"Grünkäfer "
    "月\",\"m\":{\"a\":0,\"ab\":19,\"\":1}},{\"t\":\"\",\"m\":{}}],\"n\":-0}",
    " {\"n\":999999999999999999,\"b\":false,\"p\":null,\"l\":[]} ",
};

static bool reads_as_jansson_does(struct span text)
{
    struct arena arena = {0};
    const struct sample_body *plain = plain_json_decode(&arena, &body_type, text);
    if (plain) {
        struct node *tree;
        struct sample_body expected = {0};
        assert_int_equal(parse_json(&arena, text, &tree).code, PROBLEM_NONE);
        assert_int_equal(
            decode(&arena, &body_type, &(struct sources){.body = tree}, &expected).code,
            PROBLEM_NONE);
        struct buffer written[2] = {0};
        encode(&written[0], SYNTAX_JSON, &body_type, plain);
        encode(&written[1], SYNTAX_JSON, &body_type, &expected);
        assert_string_equal(buffer_text(&written[0]), buffer_text(&written[1]));
        assert_int_equal(!plain->l.items, !expected.l.items);
        buffer_free(&written[0]);
        buffer_free(&written[1]);
    }
    arena_free(&arena);
    return plain != NULL;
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

TEST(typical_bodies_take_the_fast_path)
{
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        assert_true(reads_as_jansson_does(span_of(samples[i])));
}

TEST(body_that_needs_an_error_or_a_default_is_declined)
{
    static const char *const bodies[] = {
        "{}",
        "{\"n\":null}",
        "{\"n\":1,\"n\":1}",
        "{\"n\":1,}",
        "{\"n\":1,\"p\":{}}",
        "{\"n\":1,\"l\":[null]}",
        "{\"n\":1,\"p\":{\"t\":\"\",\"m\":{\"a\":1,\"a\":1}}}",
        "{\"n\":1,\"p\":{\"t\":\"\",\"m\":{\"a\":1,\"b\":1,\"c\":1,\"d\":1}}}",
        "{\"n\":18446744073709551617}",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        assert_false(reads_as_jansson_does(span_of(bodies[i])));
}

TEST(mutated_body_is_declined_or_read_as_jansson_reads_it)
{
    struct random random = {1};
    const size_t rounds = getenv("SOAK") ? 5000000 : 100000;
    size_t read = 0;
    for (size_t round = 0; round < rounds; round++) {
        char text[128];
        size_t length = strlen(samples[round % COUNT_OF(samples)]);
        memcpy(text, samples[round % COUNT_OF(samples)], length);
        for (uint64_t left = 1 + random_below(&random, 2); left; left--)
            length = mutate(text, length, &random);
        read += reads_as_jansson_does((struct span){text, length});
    }
    assert_in_range(read, rounds / 20, rounds / 2);
}

RUN_TESTS(cmocka_unit_test(typical_bodies_take_the_fast_path),
          cmocka_unit_test(body_that_needs_an_error_or_a_default_is_declined),
          cmocka_unit_test(mutated_body_is_declined_or_read_as_jansson_reads_it))
