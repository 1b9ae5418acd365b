#include "base/text/match.h"
#include "tests/support/unit.h"

static bool finds_with(bool short_words_at_start, const char *typed, const char *text)
{
    struct arena arena = {0};
    struct match_query query = match_parse(&arena, typed);
    query.short_words_at_start = short_words_at_start;
    const bool found = match_text(&query, text);
    assert_int_equal(found, match_folded(&query, match_fold(&arena, text)));
    arena_free(&arena);
    return found;
}

TEST(any_word_or_part_matches_however_it_is_typed)
{
    static const char *const pairs[][2] = {
        {"Galahad", "Sir Galahad"}, {"laha", "Sir Galahad"}, {"galahad  SIR ", "Sir Galahad"},
        {"r G", "Sir Galahad"},     {"eowyn", "Éowyn"},      {"E\u0301owyn", "Eowyn"},
        {"D’Arc", "D'Arc"},         {"d'arc", "DʼArc"},      {"d´arc", "D`Arc"},
        {"obrien", "O’Brien"},      {"Arana", "Araña Roja"}, {"lukasz", "Łukasz"},
        {"soren", "SØREN"},         {"aelfric", "Ælfric"},   {"strasse", "Straße"},
        {"isik", "İŞIK"},           {"isik", "Işık"},        {"ярос", "ЯРОСЛАВА"},
        {"οδυσσευς", "ΟΔΥΣΣΕΎΣ"},   {"之", "龙之影"},        {"길동", "홍길동"},
        {"abc", "ＡＢＣ"},          {"n-l", "Jean–Luc"},     {"🦊", "Pip 🦊"},
        {"pip", "P\u200dip"},       {"", "Anyone"},          {NULL, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (!finds_with(false, pairs[i][0], pairs[i][1]) ||
            !finds_with(true, pairs[i][0], pairs[i][1]))
            fail_msg("%s misses %s", pairs[i][0], pairs[i][1]);
}

TEST(a_word_that_is_absent_does_not_match)
{
    assert_false(finds_with(false, "Sir Gawain", "Sir Galahad"));
    assert_false(finds_with(false, "%", "Sir Galahad"));
    assert_false(finds_with(false, "影之", "龙之影"));
    assert_false(finds_with(false, "arcd", "D'Arc"));
    assert_false(finds_with(false, "a", NULL));
}

TEST(short_words_can_be_held_to_the_start_of_a_word)
{
    assert_true(finds_with(false, "al", "Sir Galahad"));
    assert_false(finds_with(true, "al", "Sir Galahad"));
    assert_true(finds_with(true, "ga", "Sir Galahad"));
    assert_true(finds_with(true, "l", "Jill-Lee"));
    assert_false(finds_with(true, "knight 2", "Knight 12"));
}

RUN_TESTS(cmocka_unit_test(any_word_or_part_matches_however_it_is_typed),
          cmocka_unit_test(a_word_that_is_absent_does_not_match),
          cmocka_unit_test(short_words_can_be_held_to_the_start_of_a_word))
