#include "formats/tags/tags.h"
#include "base/random.h"
#include "client/lib/muster.h"
#include "tests/support/unit.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_TAGS = 4,
    MAX_VALUES = 5,
    GAME_TEXT_SIZE = 100,
};

static struct value text_value(const char *text)
{
    return (struct value){VALUE_TEXT, .text = text};
}

static const char *random_text(struct arena *arena, struct random *random)
{
    static const char *const pieces[] = {"\"", "\"", "\"", "|", "}",  "{", " ",
                                         "a",  "\\", "\n", "é", "龍", "🐉", "True"};
    const char *text = "";
    for (uint64_t left = random_below(random, 7); left; left--)
        text = arena_format(arena, "%s%s", text, pieces[random_below(random, COUNT_OF(pieces))]);
    return text;
}

static struct value random_value(struct arena *arena, struct random *random)
{
    const uint64_t bits = random_next(random);
    double number;
    memcpy(&number, &bits, sizeof number);
    switch (random_below(random, 6)) {
    case 0:
        return (struct value){VALUE_BOOLEAN, .truth = bits & 1};
    case 1:
        return (struct value){VALUE_INTEGER, .integer = (int64_t)bits >> random_below(random, 64)};
    case 2:
        return value_of_number(isfinite(number) ? number : 0.1);
    default:
        return text_value(random_text(arena, random));
    }
}

static void assert_same_tag(const struct tag *read, const struct tag *written)
{
    assert_string_equal(read->name, written->name);
    assert_string_equal(read->type, written->type);
    assert_int_equal(read->offset, written->offset);
    assert_int_equal(read->count, written->count);
    for (size_t i = 0; i < read->count; i++)
        assert_true(value_equal(read->values[i], written->values[i]));
}

/* Feeds the reader one chunk of `first` bytes, and then chunks of `later` bytes. */
static void assert_reads_back(struct span stream, size_t first, size_t later,
                              const struct tag *tags, size_t count)
{
    struct tag_reader reader = {0};
    size_t seen = 0;
    for (size_t at = 0, step = first; at < stream.length; at += step, step = later) {
        struct span piece = {stream.data + at, MIN(step, stream.length - at)};
        for (const struct tag *tag; (tag = tag_read(&reader, &piece)); seen++) {
            if (seen < count)
                assert_same_tag(tag, &tags[seen]);
        }
    }
    assert_true(tag_reader_finish(&reader));
    assert_int_equal(seen, count);
    tag_reader_free(&reader);
}

TEST(whatever_was_written_reads_back_split_at_any_byte)
{
    struct random random = {5};
    size_t refused = 0;
    size_t accepted = 0;
    for (int round = getenv("SOAK") ? 100000 : 1000; round > 0; round--) {
        struct arena arena = {0};
        struct buffer out = {0};
        struct tag tags[MAX_TAGS] = {0};
        size_t count = 0;
        for (size_t tries = 0; tries < MAX_TAGS; tries++) {
            struct value *values = arena_alloc(&arena, MAX_VALUES, sizeof *values);
            for (size_t i = 0; i < MAX_VALUES; i++)
                values[i] = random_value(&arena, &random);
            tags[count] = (struct tag){"OBJ", random_below(&random, 4) ? "PROP" : "", values,
                                       random_below(&random, MAX_VALUES + 1), out.length};
            if (tag_write(&out, &tags[count])) {
                assert_int_equal(out.length, tags[count].offset);
                refused++;
            } else {
                count++;
            }
            buffer_add_text(&out, random_below(&random, 2) ? "" : "\r\n");
        }
        const struct span stream = {out.data, out.length};
        assert_reads_back(stream, 1, 1, tags, count);
        for (size_t split = 1; split <= stream.length; split++)
            assert_reads_back(stream, split, stream.length, tags, count);
        accepted += count;
        buffer_free(&out);
        arena_free(&arena);
    }
    assert_true(refused > 500 && accepted > 2000);
}

TEST(writer_refuses_only_strings_that_would_not_read_back)
{
    struct random random = {6};
    for (int round = 0; round < 5000; round++) {
        struct arena arena = {0};
        const struct value value = text_value(random_text(&arena, &random));
        struct span stream = span_of(arena_format(&arena, "{MSG|SAY|\"%s\"}", value.text));
        struct tag_reader reader = {0};
        const struct tag *tag = tag_read(&reader, &stream);
        const bool reads_back = tag && tag->count == 1 && value_equal(tag->values[0], value);
        struct buffer out = {0};
        assert_int_equal(!tag_write(&out, &(struct tag){"MSG", "SAY", &value, 1}), reads_back);
        buffer_free(&out);
        tag_reader_free(&reader);
        arena_free(&arena);
    }
}

TEST(writer_refuses_invalid_names_and_values)
{
    const struct value bad[] = {{VALUE_NONE},
                                {VALUE_NUMBER, .number = NAN},
                                {VALUE_NUMBER, .number = INFINITY},
                                text_value(NULL),
                                text_value("\xc3\x28")};
    struct buffer out = {0};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_non_null(tag_write(&out, &(struct tag){"OBJ", "PROP", &bad[i], 1}));
    assert_non_null(tag_write(&out, &(struct tag){"", "PROP"}));
    assert_non_null(tag_write(&out, &(struct tag){"OBJ", "A|B"}));
    assert_non_null(tag_write(&out, &(struct tag){"OBJ", "true"}));
    assert_int_equal(out.length, 0);
    buffer_free(&out);
}

TEST(reader_accepts_spaces_lower_case_and_a_byte_order_mark)
{
    const struct value values[] = {{VALUE_INTEGER, .integer = 45},
                                   text_value("say \"hi\"| then {go}"),
                                   {VALUE_BOOLEAN, .truth = true},
                                   {VALUE_INTEGER, .integer = INT64_MIN}};
    const struct span stream = span_of("\xef\xbb\xbf\r\n{ obj | Prop | 45.0 | \"say \"hi\"| then "
                                       "{go}\"|TRUE|-9223372036854775808}\t");
    assert_reads_back(stream, 1, 1, &(struct tag){"OBJ", "PROP", values, COUNT_OF(values), 5}, 1);
}

TEST(error_gives_the_offsets_of_the_tag_and_the_byte)
{
    static const struct {
        const char *stream;
        uint64_t tag_offset;
        uint64_t offset;
    } cases[] = {
        {"{A|B} x", 6, 6},
        {"{A|B}{A|B|word}", 5, 10},
        {"{A|B|}", 0, 5},
        {"{A|B|1 {A|B}", 0, 7},
        {" {A|B|\"x\"y}", 1, 6},
        {"{A|B|1", 0, 6},
        {"{A|B|\"a\xc3\x28\"}", 0, 7},
        {"{\"A\"|B}", 0, 1},
        {"{A|B|1e999}", 0, 5},
        {"{A|B}\xef\xbb", 5, 5},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct tag_reader reader = {0};
        struct span stream = span_of(cases[i].stream);
        while (tag_read(&reader, &stream))
            continue;
        assert_false(tag_reader_finish(&reader));
        assert_int_equal(reader.fault.tag_offset, cases[i].tag_offset);
        assert_int_equal(reader.fault.offset, cases[i].offset);
        tag_reader_free(&reader);
    }
}

TEST(endless_tag_is_refused_before_it_fills_the_memory)
{
    static const char *const starts[] = {"{A|B|\"", "{A|B"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        struct tag_reader reader = {0};
        struct span piece = span_of(starts[i]);
        for (size_t fed = 0; fed < TAG_MAX_BYTES; fed += 8, piece = span_of("|1|1|1|1"))
            assert_null(tag_read(&reader, &piece));
        assert_null(tag_read(&reader, &piece));
        assert_non_null(strstr(reader.fault.reason, "at most"));
        tag_reader_free(&reader);
    }
}

TEST(large_whole_number_is_one_value_however_it_is_spelled)
{
    assert_true(value_equal(value_of_word(span_of("9223372036854776.0")),
                            value_of_word(span_of("9223372036854776"))));
    assert_int_equal(value_of_number(0x1p63).kind, VALUE_NUMBER);
}

static void write_again(void *text, const struct muster_tag *tag)
{
    assert_null(muster_tag_write(text, GAME_TEXT_SIZE, tag));
}

TEST(game_reads_and_writes_tags_through_libmuster)
{
    static const char stream[] = "{cmd|say|\"Hi\"|true} {OBJ|PROP|7|\"X\"|-0.5}{MSG|X|oops}";
    char text[GAME_TEXT_SIZE] = "";
    struct muster_tag_reader *reader = muster_tag_reader_new();
    for (const char *byte = stream; *byte; byte++)
        assert_int_equal(muster_tag_reader_feed(reader, byte, 1, write_again, text), byte[1] != 0);
    uint64_t offset;
    assert_false(muster_tag_reader_finish(reader));
    assert_non_null(muster_tag_reader_error(reader, &offset));
    assert_int_equal(offset, strstr(stream, "{MSG") - stream);
    muster_tag_reader_free(reader);

    const struct muster_value odd = {MUSTER_STRING, .string = "6\" tall"};
    assert_non_null(muster_tag_write(text, sizeof text, &(struct muster_tag){"A", "B", &odd, 1}));
    assert_non_null(muster_tag_write(text, strlen(text) + 5, &(struct muster_tag){"A", "B"}));
    assert_string_equal(text, "{CMD|SAY|\"Hi\"|True}{OBJ|PROP|7|\"X\"|-0.5}");
}

RUN_TESTS(cmocka_unit_test(large_whole_number_is_one_value_however_it_is_spelled),
          cmocka_unit_test(game_reads_and_writes_tags_through_libmuster),
          cmocka_unit_test(whatever_was_written_reads_back_split_at_any_byte),
          cmocka_unit_test(writer_refuses_only_strings_that_would_not_read_back),
          cmocka_unit_test(writer_refuses_invalid_names_and_values),
          cmocka_unit_test(reader_accepts_spaces_lower_case_and_a_byte_order_mark),
          cmocka_unit_test(error_gives_the_offsets_of_the_tag_and_the_byte),
          cmocka_unit_test(endless_tag_is_refused_before_it_fills_the_memory))
