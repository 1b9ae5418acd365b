/* Refuses every version that starts with the given parts, or with a prerelease, just that one. */
#include "base/types/version_example.h"
#include "server/rules/rules.h"

#include <string.h>

static bool parse(struct rule *rule, struct arena *arena, struct span value)
{
    (void)arena;
    return version_parse(value, &rule->version);
}

static const char *explain(struct arena *arena, struct span value)
{
    return arena_format(arena, "a version such as %s, or its first parts",
                        version_example(arena, value));
}

bool rules_version_matches(const struct rule *rule, const struct version *version)
{
    if (rule->version.prerelease[0])
        return version_compare(&rule->version, version) == 0;
    return memcmp(rule->version.parts, version->parts, rule->version.count * sizeof(int64_t)) == 0;
}

static bool applies(const struct rule *rule, const void *version)
{
    return rules_version_matches(rule, version);
}

const struct rule *rules_find_denied_version(const struct rule_set *rule_set,
                                             const struct rule_target *target,
                                             const struct version *version)
{
    return version && version->count
               ? rule_set_search(rule_set, RULE_DENY_VERSION, target, applies, version)
               : NULL;
}

static RULE_TEST(test)
{
    const struct rule *rule =
        rules_find_denied_version(rule_set, &attempt->target, attempt->version);
    if (!rule)
        return NO_PROBLEM;
    char text[VERSION_TEXT_SIZE];
    return rule_refuse(rule, NULL,
                       problem_in("version", PROBLEM_VERSION_DISABLED, "version %s is disabled",
                                  version_format(attempt->version, text)));
}

const struct rule_behaviour deny_version_rule = {
    .expected = "a version such as 1.4.0, or its first parts",
    .explain = explain,
    .parse = parse,
    .invalid_scopes = 1U << SCOPE_SPECIES,
    .actions = ACTION_REGISTER | ACTION_REPORT | ACTION_CREATE,
    .test = test,
    .wording = {.label = "Disable a version",
                .about = "That version can no longer register or report. It can still update.",
                .value_label = "Version",
                .value_hint = "1.3",
                .confirm = "Disable"},
};
