/* Refuses a new name that holds one of the words anywhere, compared as names are. */
#include "server/rules/rule_set.h"

#include <string.h>

static bool parse(struct rule *rule, struct arena *arena, struct span value)
{
    for (const char *next = value.data; next < value.data + value.length; next++) {
        const struct span word = {next, strcspn(next, ",; \t\r\n")};
        next += word.length;
        if (!word.length)
            continue;
        struct name name;
        if (name_parse(arena, word, &name))
            return false;
        *ARENA_PUSH(arena, rule->words) = name.key;
    }
    return rule->words.count > 0;
}

static bool applies(const struct rule *rule, const void *folded)
{
    for (size_t i = 0; i < rule->words.count; i++)
        if (strstr(folded, rule->words.items[i]))
            return true;
    return false;
}

/* A very long key ends in a hash, which would hide a word. So a name that may have such a key is
 * folded again. */
static const struct rule *find_rule(const struct rule_set *rule_set,
                                    const struct rule_target *target, const struct name *name)
{
    struct arena arena = {0};
    const bool is_long = name->shown && strlen(name->key) > NAME_MAX_CHARACTERS;
    const char *folded = is_long ? name_fold(&arena, name->shown) : name->key;
    const struct rule *rule = rule_set_search(rule_set, RULE_DENY_WORDS, target, applies, folded);
    arena_free(&arena);
    return rule;
}

static RULE_TEST(test)
{
    for (size_t i = 0; i < attempt->names.count; i++) {
        const struct new_name *given = &attempt->names.items[i];
        const struct rule *rule = find_rule(rule_set, &attempt->target, &given->name);
        if (rule)
            return rule_refuse(rule, NULL,
                               problem_in(given->field, PROBLEM_RULE_FAILED,
                                          "%s holds a word that is not allowed", given->field));
    }
    return NO_PROBLEM;
}

const struct rule_behaviour deny_words_rule = {
    .expected = "one word or more, with commas or spaces between them",
    .parse = parse,
    .invalid_scopes = 1U << SCOPE_SPECIES,
    .actions = ACTION_REGISTER | ACTION_REPORT | ACTION_CREATE,
    .test = test,
    .wording = {.label = "Forbid words in names",
                .about =
                    "A new name that contains one of the words is refused. Names that exist stay.",
                .value_label = "Words",
                .value_hint = "Separated by commas or spaces",
                .confirm = "Forbid"},
};
