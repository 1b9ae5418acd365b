/* Retracting a sender's reports, and banning its addresses in the same step. */
#include "base/types/address_text.h"
#include "handlers/api/moderation.h"
#include "handlers/console/charts.h"
#include "handlers/console/forms/rule_review.h"
#include "server/moderation/forecast.h"

enum {
    MAX_SPECIES_SHOWN = 5,
};

static const struct form_input inputs[] = {
    {"address", "Address or range", INPUT_TEXT, NULL, "203.0.113.9"},
    {"peer", "Peer", INPUT_TEXT, "Its handle. Give an address, a peer or both."},
    {"since", "Only reports since", INPUT_TIME, "Optional.", "2026-01-05 12:00"},
    {"reason", "Reason for the ban", INPUT_TEXT, "Whoever is refused reads it."},
    {"species", "Species to chart", INPUT_HIDDEN},
    {0},
};

struct retract_input {
    struct retraction retraction;
    struct name species;
    const char *reason;
};

static const struct field fields[] = {
    FIELD_AS("address", struct retract_input, retraction.range, &type_address_range, BY_POINTER),
    FIELD_AS("peer", struct retract_input, retraction.peer, &type_handle, BY_POINTER),
    FIELD_AS("since", struct retract_input, retraction.since, &type_time, BY_POINTER),
    FIELD(struct retract_input, species, &type_name, OPTIONAL),
    FIELD(struct retract_input, reason, &type_text, OPTIONAL),
    FIELDS_END,
};

struct retract_findings {
    struct retracted retracted;
    ARRAY_OF(struct address_range) to_ban;
};

static void prepare(struct form *form)
{
    if (!node_find(form->values, "reason"))
        form_set(form, "reason", "False reports");
}

static bool is_banned(const struct rule_set *rule_set, const struct address_range *range)
{
    const struct rule *ban =
        rule_set_find(rule_set, RULE_DENY_ADDRESS, &(struct rule_target){.address = &range->first});
    return ban && ban->range.bits <= range->bits;
}

/* Finds the addresses that are not banned yet, and returns them in words. */
static const char *review_ban(struct form *form, const struct retraction *retraction,
                              struct retract_findings *findings)
{
    const struct call *call = form->call;
    const struct rule_set *rule_set = call_rules(form->call);
    const bool by_range = retraction->range && !retraction->peer;
    const struct address_range *ranges =
        by_range ? retraction->range : findings->retracted.addresses.items;
    const size_t count = by_range ? 1 : findings->retracted.addresses.count;
    const char *names = "";
    int64_t registered = 0;
    int64_t others = 0; /* of those, all but the peer that is retracted */
    for (size_t i = 0; i < count; i++) {
        if (is_banned(rule_set, &ranges[i]))
            continue;
        *ARENA_PUSH(form->arena, findings->to_ban) = ranges[i];
        names = arena_format(form->arena, "%s%s%s", names, names[0] ? ", " : "",
                             address_range_text(form->arena, &ranges[i]));
        rule_review_own_address(form, &ranges[i]);
        struct peer_search search = {.range = &ranges[i]};
        const int64_t there =
            peers_search(call->app->peers, &search, call->caller->now, form->arena).total;
        registered += there;
        search.handle = retraction->peer;
        others +=
            there - peers_search(call->app->peers, &search, call->caller->now, form->arena).total;
    }
    form->extra_is_main = names[0] && !others;
    if (others)
        form_warn(
            form,
            "A ban would also shut out %s at that address. To spare them, press “Retract only”.",
            console_plural(form->arena, others, "other peer"));
    console_add_fact(form->facts, "A ban would hit",
                     names[0]
                         ? arena_format(form->arena, "%s, with %s now", names,
                                        console_plural(form->arena, registered, "registered peer"))
                         : "Nobody new: the sender is already banned");
    return names;
}

static void add_facts(struct form *form, const struct retraction *retraction,
                      const struct retracted *retracted)
{
    struct arena *arena = form->arena;
    console_add_fact(form->facts, "Reports to delete",
                     arena_format(arena, "%s, from %s", view_grouped(arena, retracted->reports),
                                  console_plural(arena, retracted->peers, "peer")));
    console_add_time_fact(form->facts, "The first came", *retracted->first_at);
    console_add_time_fact(form->facts, "The last came", *retracted->last_at);
    console_add_fact(form->facts, "Samples to recompute", view_grouped(arena, retracted->samples));
    if (retracted->effective_since > *retracted->first_at)
        console_add_time_fact(form->facts, "History stays as it is before",
                              retracted->effective_since);
    /* A cheat who keeps making new peers would outdate every preview that counted them exactly. */
    form->circumstances = arena_format(arena, "%s %d", form->circumstances,
                                       __builtin_clzll((uint64_t)retracted->peers | 1));
    if (retraction->range && !retraction->peer && retracted->addresses.count > 1)
        form_warn(form,
                  "This deletes the reports of %s%s addresses, which is everyone in that range.",
                  retracted->addresses.count < RETRACTED_MAX_ADDRESSES ? "" : "at least ",
                  view_grouped(arena, (int64_t)retracted->addresses.count));
    else if (retracted->peers > 1)
        form_warn(form,
                  "These reports come from %s. If players share this address, retract only the "
                  "peer that cheated.",
                  console_plural(arena, retracted->peers, "peer"));
}

static struct problem review(struct form *form, const void *input)
{
    const struct call *call = form->call;
    struct arena *arena = form->arena;
    struct retraction retraction = ((const struct retract_input *)input)->retraction;
    retraction.preview = true;
    struct retract_findings *findings = form->findings = arena_alloc(arena, 1, sizeof *findings);
    struct retracted *retracted = &findings->retracted;
    TRY(moderation_retract(call->app->report_log, call->reader, &retraction, arena, retracted));

    const char *sender = retraction_describe_sender(arena, &retraction, retracted);
    const char *since =
        retraction.since
            ? arena_format(arena, " since %s",
                           view_date(arena, *retraction.since, "%-d %b %Y, %H:%M:%S UTC"))
            : "";
    if (!retracted->reports) {
        form->effect =
            arena_format(arena, "Nothing to retract: no report from %s%s is kept.", sender, since);
        return NO_PROBLEM;
    }
    add_facts(form, &retraction, retracted);
    const char *banned = review_ban(form, &retraction, findings);
    /* It gives no count of reports, since a cheat who is still at it would outdate every preview.
     */
    form->effect = arena_format(
        arena, "Deletes every kept report from %s%s, for good.%s", sender, since,
        banned[0] ? arena_format(arena, " “Retract and ban” also bans %s.", banned) : "");
    form->confirm = banned[0] ? "Retract only" : "Retract";
    form->extra_name = banned[0] ? "ban" : NULL;
    form->extra_label = "Retract and ban";
    return NO_PROBLEM;
}

static struct problem show_forecast(struct form *form, const struct retract_input *input,
                                    const struct retracted *retracted)
{
    struct call *call = form->call;
    const int64_t wall = call->caller->now.wall;
    const int64_t age = wall - *retracted->first_at;
    const int64_t lead = MAX(age / 4, 10 * app_settings(call->app)->census.interval);
    struct timeline timeline;
    TRY(console_open_timeline(call, SERIES_POPULATION, wall - age - lead, &timeline));
    const struct retraction *retraction = &input->retraction;
    const struct forecast_question question = {
        {retraction->since, NULL, retraction->range, retraction->peer},
        input->species.key ? &input->species : NULL,
        retracted->effective_since,
        call_rules(call)};
    const struct forecast forecast =
        moderation_forecast(call->app->report_log, &timeline, &question);
    struct chart chart = {"forecast_chart",
                          arena_format(form->arena, "%s, before and after",
                                       question.species ? input->species.shown : "All creatures"),
                          &timeline, SCALE_AMOUNT};
    *ARENA_PUSH(form->arena, chart.series) =
        (struct chart_series){"Before", forecast.before, .style = "s1"};
    *ARENA_PUSH(form->arena, chart.series) =
        (struct chart_series){"After", forecast.after, .style = "s0"};
    chart_show(form->view, &chart);
    view_text(form->view, "period", "the time of these reports");
    return NO_PROBLEM;
}

static struct problem illustrate(struct form *form, const void *input)
{
    const struct retracted *retracted = &((struct retract_findings *)form->findings)->retracted;
    if (!retracted->reports)
        return NO_PROBLEM;
    const struct view rows = view_list(form->view, "retracted_species");
    for (size_t i = 0; i < MIN(retracted->species.count, MAX_SPECIES_SHOWN); i++) {
        const struct retracted_species *species = &retracted->species.items[i];
        const struct view row = view_item(rows);
        view_text(row, "name", species->name);
        view_count(row, "reports", species->reports);
        view_count(row, "peak", species->peak);
    }
    view_flag(form->view, "has_retracted_species", rows.node->count);
    return show_forecast(form, input, retracted);
}

/* The ban comes first, so that no new report arrives after the retraction. */
static struct problem act(struct form *form, const void *input UNUSED)
{
    const struct retract_findings *findings = form->findings;
    for (size_t i = 0; form_value(form, "ban") && i < findings->to_ban.count; i++)
        TRY(FORM_RUN(form, "add_rule", NULL, "kind", rule_kind_names[RULE_DENY_ADDRESS], "value",
                     address_range_text(form->arena, &findings->to_ban.items[i]), "reason",
                     form_value(form, "reason")));
    TRY(FORM_RUN(form, "retract", NULL, "address", form_value(form, "address"), "peer",
                 form_value(form, "peer"), "since", form_value(form, "since")));
    /* The sender's page still offers the ban, now that no report leads there. */
    const struct address_range *first = &findings->retracted.addresses.items[0];
    const bool by_range = form_value(form, "address") && !form_value(form, "peer");
    form->place = CONSOLE_LINK(form->arena, "/sender", "address",
                               by_range ? form_value(form, "address")
                                        : address_range_text(form->arena, first));
    return NO_PROBLEM;
}

const struct form_kind retract_form = {
    "retract",
    "moderation",
    "Retract reports",
    "The totals, the history and the records become what they would have been without them.",
    inputs,
    TYPE(OBJECT_OF(struct retract_input, "retraction", fields)),
    .prepare = prepare,
    review,
    act,
    illustrate,
};
