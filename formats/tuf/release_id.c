#include "formats/tuf/release_id.h"

#include "base/os/system.h"
#include "base/types/version_example.h"

#include <string.h>

#define ALPHANUMERIC "abcdefghijklmnopqrstuvwxyz0123456789"

bool label_parse(struct span text, struct label *label)
{
    *label = (struct label){0};
    if (!span_copy(span_trim(text), label->text, sizeof label->text))
        return false;
    for (char *letter = label->text; *letter; letter++)
        if (*letter >= 'A' && *letter <= 'Z')
            *letter += 'a' - 'A';
    return strspn(label->text, ALPHANUMERIC) > 0 &&
           !label->text[strspn(label->text, ALPHANUMERIC "._-")];
}

bool label_equal(const struct label *a, const struct label *b)
{
    return strcmp(a->text, b->text) == 0;
}

struct label label_of_this_platform(void)
{
    struct arena arena = {0};
    struct label label;
    const bool valid = label_parse(span_of(system_platform(&arena)), &label);
    arena_free(&arena);
    return valid ? label : (struct label){"unknown"};
}

bool spelled_version_parse(struct span text, struct spelled_version *version)
{
    text = span_trim(text);
    return version_parse(text, &version->parsed) &&
           span_copy(text, version->text, sizeof version->text);
}

int spelled_version_compare(const struct spelled_version *a, const struct spelled_version *b)
{
    return version_compare(&a->parsed, &b->parsed);
}

struct problem label_read(const char *what, const char *text, struct label *label)
{
    if (!text || label_parse(span_of(text), label))
        return NO_PROBLEM;
    return problem_of(PROBLEM_INVALID_FIELD, "%s must be " LABEL_EXPECTED ", not \"%.100s\"", what,
                      text);
}

struct problem spelled_version_read(const char *what, const char *text,
                                    struct spelled_version *version)
{
    if (!text || spelled_version_parse(span_of(text), version))
        return NO_PROBLEM;
    struct arena arena = {0};
    const struct problem problem =
        problem_of(PROBLEM_INVALID_FIELD, "%s must be a version such as %s, not \"%.120s\"", what,
                   version_example(&arena, span_of(text)), text);
    arena_free(&arena);
    return problem;
}

bool release_id_equal(const struct release_id *a, const struct release_id *b)
{
    return label_equal(&a->platform, &b->platform) &&
           spelled_version_compare(&a->version, &b->version) == 0;
}

const char *release_id_target(struct arena *arena, const struct release_id *id, const char *prefix)
{
    return arena_format(arena, "releases/%s/%s/%smanifest.json", RELEASE_ID_ARGUMENTS(*id), prefix);
}
