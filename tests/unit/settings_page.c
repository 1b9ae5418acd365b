#include "base/os/file.h"
#include "server/settings/table.h"
#include "tests/support/unit.h"

#include <string.h>

TEST(manual_lists_exactly_the_settings_with_their_defaults)
{
    struct arena arena = {0};
    struct span page;
    assert_int_equal(file_read(&arena, "docs/settings.md", SIZE_MAX, &page).code, PROBLEM_NONE);
    size_t rows = 0;
    for (const char *row = page.data; (row = strstr(row, "\n| `")); row++)
        rows++;
    for (const struct setting *setting = setting_table; setting->name; setting++, rows--) {
        const char *quoted = arena_format(&arena, "`%s`", setting->fallback);
        const char *row = arena_format(&arena, "\n| `%s` | %s | ", setting->name,
                                       setting->fallback[0] ? quoted : "none");
        if (!strstr(page.data, row))
            fail_msg("docs/settings.md lacks the row:%s%s |", row, setting->about);
    }
    assert_int_equal(rows, 0);
    arena_free(&arena);
}

RUN_TESTS(cmocka_unit_test(manual_lists_exactly_the_settings_with_their_defaults))
