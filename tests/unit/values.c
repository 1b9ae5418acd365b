/* The small parsers of base/. */
#include "base/clock.h"
#include "base/text/escape.h"
#include "base/text/timestamp.h"
#include "base/text/units.h"
#include "base/text/utf8.h"
#include "base/types/address.h"
#include "base/types/name.h"
#include "base/types/version.h"
#include "tests/support/unit.h"

#include <inttypes.h>
#include <stdio.h>
#include <time.h>

static struct version version_of(const char *text)
{
    struct version version;
    assert_true(version_parse(span_of(text), &version));
    return version;
}

TEST(versions_compare_by_number_with_a_prerelease_first)
{
    static const char *const rising[] = {
        "0.9", "1.0-2", "1.0-10", "1.0-alpha", "1.0-alpha.1", "1.0-beta",
        "1",   "1.9",   "1.10",   "1.10.0.1",  "2018.0418.1", "20260105120000"};
    for (size_t i = 0; i < COUNT_OF(rising); i++)
        for (size_t j = 0; j < COUNT_OF(rising); j++) {
            const struct version a = version_of(rising[i]);
            const struct version b = version_of(rising[j]);
            assert_int_equal(version_compare(&a, &b), ORDER(i, j));
        }
    char text[VERSION_TEXT_SIZE];
    const struct version spelled = version_of("V01.4-rc.1+build-7");
    assert_string_equal(version_format(&spelled, text), "1.4-rc.1");
    assert_string_equal(version_key(&spelled, text), "1.4.0.0-rc.1");
}

TEST(names_are_trimmed_and_folded)
{
    static const char *const pairs[][2] = {
        {"\u00a0Fern\u3000\r\n", "fern"}, {"STRA\u1e9eE", "strasse"},
        {"Cafe\u0301", "caf\u00e9"},      {"\ufb01r", "fir"},
        {"Fe\u200brn", "fern"},           {"\u039f\u03c2", "\u03bf\u03c3"},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct name name;
        assert_null(name_parse(&arena, span_of(pairs[i][0]), &name));
        assert_string_equal(name.key, pairs[i][1]);
    }
    static const char *const broken[] = {"\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80",
                                         "a\xe2\x82"};
    for (size_t i = 0; i < COUNT_OF(broken); i++)
        assert_string_equal(name_parse(&arena, span_of(broken[i]), &(struct name){0}),
                            "is not valid UTF-8");
    arena_free(&arena);
}

static const char *key_of_long_name(struct arena *arena, const char *last)
{
    const char *text = last;
    for (int i = 0; i < 99; i++)
        text = arena_format(arena, "\ufdfa%s", text);
    struct name name;
    assert_null(name_parse(arena, span_of(text), &name));
    assert_in_range(strlen(name.key), 1, 400);
    return name.key;
}

TEST(name_that_folds_into_thousands_of_bytes_gets_a_short_key)
{
    struct arena arena = {0};
    assert_string_equal(key_of_long_name(&arena, "a"), key_of_long_name(&arena, "A"));
    assert_string_not_equal(key_of_long_name(&arena, "a"), key_of_long_name(&arena, "b"));
    arena_free(&arena);
}

TEST(times_are_read_with_offsets_and_written_in_utc)
{
    static const char *const noon[] = {
        "2024-02-29T12:00:00Z",      "2024-02-29t12:00:00.000123z", "2024-02-29 12:00",
        "2024-03-01T01:00:00+13:00", "2024-02-29T13:00:00 01:00",   "2024-02-29T06:30:00-0530",
    };
    int64_t wall;
    char text[TIMESTAMP_SIZE];
    for (size_t i = 0; i < COUNT_OF(noon); i++) {
        assert_true(timestamp_parse(span_of(noon[i]), &wall));
        assert_int_equal(wall, 1709208000 * SECOND);
    }
    assert_string_equal(timestamp_format(wall + 999, text), noon[0]);
    static const char *const wrong[] = {"2023-02-29",        "2024-00-10",  "2024-1-5",
                                        "01/02/2024",        "2024-01-05T", "2024-01-05T24:00",
                                        "2024-01-05T12:00Zx"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(timestamp_parse(span_of(wrong[i]), &wall));
}

TEST(times_are_written_as_the_c_library_writes_them)
{
    for (time_t seconds = -62167219200; seconds < 253402300800; seconds += 37 * 86400 + 3671) {
        struct tm fields;
        char expected[80];
        char text[TIMESTAMP_SIZE];
        gmtime_r(&seconds, &fields);
        snprintf(expected, sizeof expected, "%04d-%02d-%02dT%02d:%02d:%02dZ", fields.tm_year + 1900,
                 fields.tm_mon + 1, fields.tm_mday, fields.tm_hour, fields.tm_min, fields.tm_sec);
        assert_string_equal(timestamp_format(seconds * SECOND + 999, text), expected);
    }
}

TEST(ranges_hold_exactly_their_addresses)
{
    static const struct {
        const char *range;
        const char *address;
        bool inside;
    } cases[] = {
        {"10.0.0.0/9", "10.127.255.255", true},     {"10.0.0.0/9", "10.128.0.0", false},
        {"10.1.2.3", "::ffff:10.1.2.3", true},      {"::ffff:10.0.0.0/104", "10.9.9.9", true},
        {"0.0.0.0/0", "2001:db8::1", false},        {"::/0", "10.0.0.1", false},
        {"2001:db8::/33", "2001:db8:7fff::", true}, {"2001:db8::/33", "2001:db8:8000::", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct address_range range;
        struct address address;
        assert_true(address_parse_range(span_of(cases[i].range), &range));
        assert_true(address_parse(span_of(cases[i].address), &address));
        assert_int_equal(address_in_range(&address, &range), cases[i].inside);
    }
}

TEST(durations_and_sizes_take_their_usual_spellings)
{
    int64_t value;
    static const char *const ninety_minutes[] = {"5400s", "90m", "1.5H", "1h 30m", "90 minutes"};
    for (size_t i = 0; i < COUNT_OF(ninety_minutes); i++) {
        assert_true(units_parse_duration(span_of(ninety_minutes[i]), &value));
        assert_int_equal(value, 90 * MINUTE);
    }
    assert_true(units_parse_duration(span_of("4.1m"), &value));
    assert_int_equal(value, 246 * SECOND);
    static const char *const wrong[] = {"", "90", "m", "-5m", "1,5h", "5x", "99999999999d"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(units_parse_duration(span_of(wrong[i]), &value));
    assert_true(units_parse_size(span_of("4 GiB"), &value));
    assert_int_equal(value, INT64_C(4) << 30);
}

static void assert_escapes(void (*escape)(struct buffer *, struct span), const char *expected)
{
    struct buffer out = {0};
    escape(&out, span_of("=\"<'&\\/\x01\n\xff\u00e9"));
    assert_string_equal(buffer_text(&out), expected);
    buffer_free(&out);
}

TEST(special_characters_are_escaped_in_every_format)
{
    assert_escapes(escape_json, "=\\\"<'&\\\\/\\u0001\\n\ufffd\u00e9");
    assert_escapes(escape_markup, "=&quot;&lt;&#39;&amp;\\/\ufffd\n\ufffd\u00e9");
    assert_escapes(escape_csv, "\"'=\"\"<'&\\/\x01\n\ufffd\u00e9\"");
    assert_escapes(escape_url, "%3D%22%3C%27%26%5C%2F%01%0A%FF%C3%A9");
    assert_escapes(escape_line, "=\"<'&\\/\\x01\\x0a\ufffd\u00e9");
}

TEST(integers_are_written_as_printf_writes_them)
{
    struct buffer ours = {0};
    struct buffer theirs = {0};
    for (int64_t power = 1; power <= INT64_MAX / 10; power *= 10)
        for (int64_t number = power - 120; number < power + 120; number++) {
            buffer_add_integer(&ours, number);
            buffer_add_integer(&ours, number * 7);
            buffer_format(&theirs, "%" PRId64 "%" PRId64, number, number * 7);
        }
    buffer_add_integer(&ours, INT64_MIN);
    buffer_add_text(&theirs, "-9223372036854775808");
    assert_string_equal(buffer_text(&ours), buffer_text(&theirs));
    buffer_free(&ours);
    buffer_free(&theirs);
}

#define BYTES(literal) ((struct span){literal, sizeof literal - 1})

TEST(byte_order_mark_alone_decides_the_encoding)
{
    const struct span cases[][2] = {
        {BYTES("\xef\xbb\xbfz"), BYTES("z")},
        {BYTES("\xff\xfez\0\x8d\x9f\x3d\xd8\x09\xdc"), BYTES("z龍🐉")},
        {BYTES("\xfe\xff\0z\x9f\x8d\xd8\x3d\xdc\x09"), BYTES("z龍🐉")},
        {BYTES("\xff\xfe"), BYTES("")},
        {BYTES("y\0z\0"), BYTES("y\0z\0")},
        /* Half a character, and half a surrogate pair, both end the text as invalid UTF-8. */
        {BYTES("\xff\xfe\x8d\x9fz"), BYTES("龍\xff")},
        {BYTES("\xff\xfey\0\x3d\xd8z\0"), BYTES("y\xff")},
    };
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct span text = utf8_from_saved(&arena, cases[i][0]);
        assert_int_equal(text.length, cases[i][1].length);
        assert_memory_equal(text.data, cases[i][1].data, text.length + 1);
    }
    arena_free(&arena);
}

RUN_TESTS(cmocka_unit_test(byte_order_mark_alone_decides_the_encoding),
          cmocka_unit_test(integers_are_written_as_printf_writes_them),
          cmocka_unit_test(versions_compare_by_number_with_a_prerelease_first),
          cmocka_unit_test(names_are_trimmed_and_folded),
          cmocka_unit_test(name_that_folds_into_thousands_of_bytes_gets_a_short_key),
          cmocka_unit_test(times_are_read_with_offsets_and_written_in_utc),
          cmocka_unit_test(times_are_written_as_the_c_library_writes_them),
          cmocka_unit_test(ranges_hold_exactly_their_addresses),
          cmocka_unit_test(durations_and_sizes_take_their_usual_spellings),
          cmocka_unit_test(special_characters_are_escaped_in_every_format))
