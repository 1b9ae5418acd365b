/* Changing a release's rollout, and withdrawing it. */
#include "handlers/api/releases.h"
#include "handlers/console/form.h"
#include "server/releases/describe.h"

#include <inttypes.h>

struct offer_input {
    struct release_selection selection;
    int64_t percent;
};

#define RELEASE_INPUTS \
    {"version", "Version"}, \
    { \
        "platform", "Platform", INPUT_TEXT, "Optional." \
    }
#define RELEASE_FIELDS \
    FIELD_AS("version", struct offer_input, selection.id.version, &type_spelled_version, \
             REQUIRED), \
        FIELD_AS("platform", struct offer_input, selection.id.platform, &type_label, OPTIONAL)

/* Returns the selected releases that have not been withdrawn. They last as long as the request. */
static struct release_list offered(struct form *form, const struct release_selection *selection)
{
    const struct release_list *all = &call_repository(form->call)->releases;
    struct release_list found = {0};
    for (size_t i = 0; i < all->count; i++)
        if (!all->items[i].withdrawn && selection_has(selection, &all->items[i]))
            *ARENA_PUSH(form->arena, found) = all->items[i];
    return found;
}

static const char *describe_offers(struct arena *arena, const struct release *release)
{
    const char *text = "";
    for (size_t i = 0; i < release->offers.count; i++)
        text = arena_format(arena, "%s%s%" PRId64 "%% of %s", text, i ? ", " : "",
                            release->offers.items[i].percent, release->offers.items[i].track.text);
    return text;
}

/* If the version and the platform name releases, fixes those inputs and notes their rollouts. */
static struct release_list fix_release(struct form *form)
{
    struct release_selection selection = {0};
    if (!form_value(form, "version") ||
        spelled_version_read("version", form_value(form, "version"), &selection.id.version).code ||
        label_read("platform", form_value(form, "platform"), &selection.id.platform).code)
        return (struct release_list){0};
    const struct release_list releases = offered(form, &selection);
    form->state = releases.count ? "" : NULL;
    for (size_t i = 0; i < releases.count; i++)
        form->state =
            arena_format(form->arena, "%s%s: %s; ", form->state, releases.items[i].id.platform.text,
                         describe_offers(form->arena, &releases.items[i]));
    if (releases.count)
        form_input(form, "version")->control = form_input(form, "platform")->control = INPUT_HIDDEN;
    return releases;
}

static struct problem none_offered(struct form *form, const struct release_selection *selection)
{
    return problem_in("version", PROBLEM_NOT_FOUND, "%s has been withdrawn, or was never published",
                      selection_describe(form->arena, selection));
}

static void add_uptake(struct form *form, const struct release *release)
{
    const struct call *call = form->call;
    const struct slice all = {.country = 0};
    const struct headcounts counts =
        peers_by_version(call->app->peers, &all, call->caller->now, form->arena);
    console_add_fact(
        form->facts, "Peers on this version",
        arena_format(
            form->arena, "%s of %s", view_grouped(form->arena, release_uptake(&counts, release)),
            view_grouped(form->arena, peers_count(call->app->peers, &all, call->caller->now))));
}

/* Whether a new install on the track would still be offered another version. */
static bool has_other_release(struct form *form, const struct release *release,
                              const struct label *track)
{
    const struct release_list *all = &call_repository(form->call)->releases;
    for (const struct release *each = all->items; each < all->items + all->count; each++) {
        const struct offer *offer = release_offer(each, track);
        if (each->row != release->row && !each->withdrawn && offer && offer->percent == 100 &&
            label_equal(&each->id.platform, &release->id.platform))
            return true;
    }
    return false;
}

static void warn_if_last(struct form *form, const struct release *release,
                         const struct label *track)
{
    if (!has_other_release(form, release, track))
        form_warn(form,
                  "No other version is fully rolled out for %s on %s, so new players there may "
                  "have nothing to install.",
                  release->id.platform.text, track->text);
}

static const struct form_input rollout_inputs[] = {
    RELEASE_INPUTS,
    {"track", "Track"},
    {"percent", "Percent of installs", INPUT_NUMBER,
     "From 0 to 100. Installs that already have the version keep it."},
    {0},
};

static const struct field rollout_fields[] = {
    RELEASE_FIELDS,
    FIELD_AS("track", struct offer_input, selection.track, &type_label, REQUIRED),
    FIELD(struct offer_input, percent, TYPE(INTEGER_FROM(0, 100)), REQUIRED),
    FIELDS_END,
};

/* Offers only the tracks that the release is on, and starts from its present rollout. */
static void prepare_rollout(struct form *form)
{
    const struct release_list releases = fix_release(form);
    ARRAY_OF(const char *) tracks = {0};
    for (const struct release *each = releases.items; each < releases.items + releases.count;
         each++)
        for (size_t i = 0; i < each->offers.count; i++) {
            const struct offer *offer = &each->offers.items[i];
            size_t known = 0;
            while (known < tracks.count && strcmp(tracks.items[known], offer->track.text) != 0)
                known++;
            if (known == tracks.count)
                *ARENA_PUSH(form->arena, tracks) = offer->track.text;
            if (!form_value(form, "track"))
                form_set(form, "track", offer->track.text);
            if (!node_find(form->values, "percent") &&
                span_is(span_of(form_value(form, "track")), offer->track.text))
                form_set(form, "percent", arena_format(form->arena, "%" PRId64, offer->percent));
        }
    if (!tracks.count) {
        if (!form_value(form, "percent")) /* so that the review can say that the release is gone */
            form_set(form, "percent", "0");
        return;
    }
    *ARENA_PUSH(form->arena, tracks) = NULL;
    form_input(form, "track")->control = INPUT_CHOICE;
    form_input(form, "track")->choices = tracks.items;
}

static struct problem review_rollout(struct form *form, const void *input)
{
    struct arena *arena = form->arena;
    const struct offer_input *wanted = input;
    const struct release_list releases = offered(form, &wanted->selection);
    if (!releases.count)
        return none_offered(form, &wanted->selection);
    for (size_t i = 0; i < releases.count; i++) {
        const struct release *release = &releases.items[i];
        console_add_fact(form->facts, arena_format(arena, "Now, on %s", release->id.platform.text),
                         describe_offers(arena, release));
        const int64_t percent = release_offer(release, &wanted->selection.track)->percent;
        if (percent != wanted->percent)
            form->confirm = "Set the rollout";
        if (percent == 100 && wanted->percent < 100)
            warn_if_last(form, release, &wanted->selection.track);
    }
    add_uptake(form, &releases.items[0]);
    form->effect = arena_format(arena,
                                form->confirm ? "Offers %s to %" PRId64 "%% of installs."
                                              : "%s is offered to %" PRId64 "%% of installs now.",
                                selection_describe(arena, &wanted->selection), wanted->percent);
    return NO_PROBLEM;
}

static struct problem roll_out(struct form *form, const void *input UNUSED)
{
    return FORM_RUN(form, "roll_out", NULL, "version", form_value(form, "version"), "platform",
                    form_value(form, "platform"), "track", form_value(form, "track"), "percent",
                    form_value(form, "percent"));
}

const struct form_kind roll_out_form = {
    "roll-out",
    "releases",
    "Change a rollout",
    "A rollout is the share of a track's installs that are offered a version.",
    rollout_inputs,
    TYPE(OBJECT_OF(struct offer_input, "rollout", rollout_fields)),
    .prepare = prepare_rollout,
    review_rollout,
    roll_out,
};

static const struct form_input withdrawal_inputs[] = {RELEASE_INPUTS, {0}};
static const struct field withdrawal_fields[] = {RELEASE_FIELDS, FIELDS_END};

static void prepare_withdrawal(struct form *form)
{
    fix_release(form);
}

static struct problem review_withdrawal(struct form *form, const void *input)
{
    const struct release_selection *selection = &((const struct offer_input *)input)->selection;
    const struct release_list releases = offered(form, selection);
    if (!releases.count)
        return none_offered(form, selection);
    for (const struct release *each = releases.items; each < releases.items + releases.count;
         each++) {
        console_add_fact(form->facts,
                         arena_format(form->arena, "Now, on %s", each->id.platform.text),
                         describe_offers(form->arena, each));
        for (size_t i = 0; i < each->offers.count; i++)
            warn_if_last(form, each, &each->offers.items[i].track);
    }
    add_uptake(form, &releases.items[0]);
    form->effect = arena_format(form->arena, "Stops offering %s, for good.",
                                selection_describe(form->arena, selection));
    form->confirm = "Withdraw";
    return NO_PROBLEM;
}

static struct problem withdraw(struct form *form, const void *input UNUSED)
{
    return FORM_RUN(form, "withdraw", NULL, "version", form_value(form, "version"), "platform",
                    form_value(form, "platform"));
}

const struct form_kind withdraw_form = {
    "withdraw",
    "releases",
    "Withdraw a release",
    "Installs that already have it keep it. To only pause it, set its rollout to 0.",
    withdrawal_inputs,
    TYPE(OBJECT_OF(struct offer_input, "withdrawal", withdrawal_fields)),
    .prepare = prepare_withdrawal,
    review_withdrawal,
    withdraw,
};
