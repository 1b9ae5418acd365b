#include "handlers/console/forms/rule_review.h"

#include "base/types/address_text.h"
#include "handlers/console/species_names.h"
#include "server/rules/describe.h"
#include "server/rules/limit_factor.h"
#include "server/species/catalog.h"

static const char *part_of(struct arena *arena, int64_t part, int64_t all)
{
    return arena_format(arena, "%s of %s", view_grouped(arena, part), view_grouped(arena, all));
}

struct rule_reach rule_review_reach(struct form *form, const struct rule *rule)
{
    const struct call *call = form->call;
    struct arena *arena = form->arena;
    const struct rule_reach reach = moderation_reach(call->app->peers, call->app->report_log,
                                                     call->reader, rule, call->caller->now, arena);
    if (rule->kind == RULE_DENY_WORDS || rule->kind == RULE_MAX_GROWTH ||
        rule->kind == RULE_MAX_PEERS)
        console_add_fact(form->facts, "Refuses",
                         "Only what comes later and breaks it. It is tested on these peers");
    if (!rule->species)
        console_add_fact(form->facts, "Registered peers",
                         part_of(arena, reach.registered, reach.all_registered));
    console_add_fact(form->facts, rule->species ? "Peers that report it" : "Reporting peers",
                     part_of(arena, reach.reporting, reach.all_reporting));
    console_add_fact(form->facts, "Their creatures", view_grouped(arena, reach.creatures));
    if (rule->kind == RULE_MAX_POPULATION)
        console_add_fact(form->facts, "Over the limit now",
                         console_plural(arena, reach.over_limit, "peer"));
    const int64_t factor =
        rule->kind == RULE_MAX_PEERS ? limit_factor_of_rule(rule, app_settings(call->app)) : 1;
    if (factor > 1)
        console_add_fact(form->facts, "Its other limits",
                         arena_format(arena,
                                      "%s times the usual requests, downloads and connections",
                                      view_grouped(arena, factor)));
    else if (rule->kind == RULE_MAX_PEERS)
        console_add_fact(form->facts, "Its other limits",
                         "Unchanged. A higher limit for one address range raises those too");
    return reach;
}

void rule_review_own_address(struct form *form, const struct address_range *range)
{
    const struct address *own = &form->call->caller->address;
    if (address_in_range(own, range))
        form_warn(form,
                  "This bans your own address, %s. The game and the portal will refuse you. You "
                  "can still sign in here to end the ban.",
                  address_text(form->arena, own));
}

static bool warn_of_unknown_species(struct form *form, const struct rule *rule)
{
    struct call *call = form->call;
    const struct name name = {rule_species_shown(form->arena, rule), rule->species};
    if (console_species_is_known(call, &name))
        return false;
    const char *similar = console_similar_species(call, &name);
    form_warn(form, "No species called “%s” has been reported or introduced.%s", name.shown,
              similar ? arena_format(form->arena, " Did you mean “%s”?", similar) : "");
    form->confirm = arena_format(form->arena, "%s anyway", form->confirm);
    return true;
}

/* Whether the rule shuts out or hides all that it covers, and does not merely set a limit. */
static bool is_sweeping(const struct rule *rule)
{
    return !rule->species &&
           (rule->kind == RULE_DENY_ADDRESS || rule->kind == RULE_DENY_VERSION ||
            ((rule->kind == RULE_QUARANTINE || rule->kind == RULE_REQUIRE_REACHABLE) && rule->on));
}

bool rule_review_warn(struct form *form, const struct rule *rule, const struct rule_reach *reach)
{
    const int64_t covered = MAX(reach->registered, reach->reporting);
    const int64_t all = MAX(reach->all_registered, reach->all_reporting);
    if (rule->kind == RULE_DENY_ADDRESS)
        rule_review_own_address(form, &rule->range);
    if (is_sweeping(rule) && rule->kind != RULE_DENY_VERSION && rule_is_for_everyone(rule))
        form_warn(form, "This hits everyone: %s now, and all who come later.",
                  console_plural(form->arena, all, "peer"));
    else if (is_sweeping(rule) && covered > 1 && covered > all / 2)
        form_warn(form, "This hits most of the players: %s peers.",
                  part_of(form->arena, covered, all));

    if (reach->over_limit > 1 && reach->over_limit > reach->all_reporting / 2)
        form_warn(form, "This would refuse the reports of most players: %s peers.",
                  part_of(form->arena, reach->over_limit, reach->all_reporting));
    if (rule->channel && !reach->registered &&
        report_log_name_id(form->call->reader, NAME_CHANNEL, rule->channel) < 0) {
        form_warn(form, "No peer has used that channel.");
        return true;
    }
    return rule->species && warn_of_unknown_species(form, rule);
}
