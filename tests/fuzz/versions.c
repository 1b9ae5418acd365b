/* The input is three versions, one on each line. Each must parse the same after it is formatted,
 * and their comparison must be a consistent order. */
#include "base/types/version.h"
#include "tests/fuzz/support/fuzz.h"

static void check_spelling(const struct version *version)
{
    char text[VERSION_TEXT_SIZE];
    struct version again;
    EXPECT(version_parse(span_of(version_format(version, text)), &again));
    EXPECT(again.count == version->count && version_compare(version, &again) == 0);
    EXPECT(version_parse(span_of(version_key(version, text)), &again));
    EXPECT(version_compare(version, &again) == 0);

    const struct version release = version_line(version, VERSION_PARTS);
    EXPECT(version_compare(version, &release) == (version->prerelease[0] ? -1 : 0));
}

static void check_order(const struct version *a, const struct version *b, const struct version *c)
{
    char a_key[VERSION_TEXT_SIZE];
    char b_key[VERSION_TEXT_SIZE];
    const int order = version_compare(a, b);
    EXPECT(order == -version_compare(b, a));
    EXPECT((order == 0) == (strcmp(version_key(a, a_key), version_key(b, b_key)) == 0));
    if (order == version_compare(b, c))
        EXPECT(order == version_compare(a, c));
}

void fuzz(struct arena *arena, struct span input)
{
    struct version *versions = arena_alloc(arena, 3, sizeof *versions);
    for (size_t i = 0; i < 3; i++) {
        if (!version_parse(fuzz_take(&input, '\n'), &versions[i]))
            return;
        check_spelling(&versions[i]);
    }
    for (size_t i = 0; i < 3; i++)
        check_order(&versions[i], &versions[(i + 1) % 3], &versions[(i + 2) % 3]);
}
