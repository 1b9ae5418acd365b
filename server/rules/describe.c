#include "server/rules/describe.h"

#include "base/text/timestamp.h"
#include "base/types/address_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_WORDS_SHOWN = 8,
};

const char *rule_kind_label(enum rule_kind kind)
{
    return rule_behaviours[kind]->wording.label;
}

static bool has_part(const struct rule *rule, enum scope part)
{
    return rule->scopes >> part & 1;
}

/* Returns a name that the rule has as its scope, or else as its value. */
static const char *shown_name(struct arena *arena, const struct rule *rule, const char *scope_word)
{
    struct span rest = span_of(rule->row.scope);
    struct span word;
    span_split(&rest, ':', &word);
    const struct span name =
        span_trim(span_is(span_trim(word), scope_word) ? rest : span_of(rule->row.value));
    return arena_copy(arena, name.data, name.length);
}

const char *rule_species_shown(struct arena *arena, const struct rule *rule)
{
    return rule->species ? shown_name(arena, rule, "species") : NULL;
}

bool rule_is_for_everyone(const struct rule *rule)
{
    return !has_part(rule, SCOPE_PEER) && !has_part(rule, SCOPE_ADDRESS) && !rule->channel;
}

static const char *describe_callers(struct arena *arena, const struct rule *rule)
{
    const char *who = "everyone";
    if (has_part(rule, SCOPE_ADDRESS))
        who = address_range_text(arena, &rule->range);
    if (has_part(rule, SCOPE_PEER))
        who = has_part(rule, SCOPE_ADDRESS)
                  ? arena_format(arena, "peer %016" PRIx64 " at %s", rule->peer, who)
                  : arena_format(arena, "peer %016" PRIx64, rule->peer);
    if (rule->channel)
        who =
            arena_format(arena, "%s in the channel “%s”", who, shown_name(arena, rule, "channel"));
    return who;
}

static const char *describe_words(struct arena *arena, const struct rule *rule)
{
    const char *list = "";
    for (size_t i = 0; i < MIN(rule->words.count, MAX_WORDS_SHOWN); i++)
        list = arena_format(arena, "%s%s“%s”", list, i ? ", " : "", rule->words.items[i]);
    if (rule->words.count > MAX_WORDS_SHOWN)
        list = arena_format(arena, "%s and %zu more", list, rule->words.count - MAX_WORDS_SHOWN);
    return list;
}

static const char *describe_limit(struct arena *arena, const struct rule *rule, const char *what,
                                  const char *suffix)
{
    return rule->limit
               ? arena_format(arena, "Limits %s to %" PRId64 "%s", what, rule->limit, suffix)
               : arena_format(arena, "Lifts the limit on %s%s", what, suffix);
}

const char *rule_describe(struct arena *arena, const struct rule *rule)
{
    const char *who = describe_callers(arena, rule);
    const char *for_whom = rule_is_for_everyone(rule) ? "" : arena_format(arena, " for %s", who);
    const char *species = rule->species
                              ? arena_format(arena, "“%s”", rule_species_shown(arena, rule))
                              : "each species";
    char version[VERSION_TEXT_SIZE];
    switch (rule->kind) {
    case RULE_DENY_ADDRESS:
        return arena_format(arena, "Bans %s", who);
    case RULE_DENY_VERSION:
        version_format(&rule->version, version);
        return rule->version.prerelease[0] || rule->version.count >= 3
                   ? arena_format(arena, "Disables version %s%s", version, for_whom)
                   : arena_format(arena, "Disables version %s and every %s.x%s", version, version,
                                  for_whom);
    case RULE_DENY_SPECIES:
        return arena_format(arena, "Blacklists %s%s", species, for_whom);
    case RULE_DENY_WORDS:
        return arena_format(arena, "Forbids %s in new names%s", describe_words(arena, rule),
                            for_whom);
    case RULE_MAX_POPULATION:
        return describe_limit(arena, rule,
                              arena_format(arena, "the population of %s in a report", species),
                              for_whom);
    case RULE_MAX_GROWTH:
        return describe_limit(arena, rule,
                              arena_format(arena, "the growth of %s between reports", species),
                              for_whom);
    case RULE_MAX_PEERS:
        return describe_limit(arena, rule, "the peers at one address", for_whom);
    case RULE_QUARANTINE:
        return arena_format(
            arena, rule->on ? "Quarantines %s of %s" : "Exempts %s of %s from quarantine",
            rule->species ? arena_format(arena, "%s in the reports", species) : "the reports", who);
    case RULE_REQUIRE_REACHABLE:
        return arena_format(arena, "%s an open port of %s",
                            rule->on ? "Requires" : "Does not require", who);
    case RULE_KINDS:
        break;
    }
    abort();
}

const char *rule_describe_end(struct arena *arena, const struct rule *rule)
{
    char text[TIMESTAMP_SIZE];
    timestamp_format(rule->row.expires_at, text);
    return rule->row.expires_at
               ? arena_format(arena, ", until %.10s %.5s UTC", text, text + strlen("2026-01-05T"))
               : "";
}
