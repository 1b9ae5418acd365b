/* `muster release recall`: signs that installs must leave a release, and where they go. */
#include "cli/release/listing.h"
#include "cli/release/subcommands.h"
#include "server/releases/repository.h"

#include <stdio.h>

struct recall {
    struct publisher *publisher;
    struct release_id id;            /* an empty platform selects all */
    struct spelled_version fallback; /* as given, or empty */
    struct release_listing listing;
};

/* The listing is not signed, so a release counts only if the signed targets agree with it. */
static const struct release *newest_full_rollout(const struct recall *recall,
                                                 const struct tuf_target *recalled,
                                                 const struct label *track)
{
    for (size_t i = 0; i < recall->listing.entries.count; i++) {
        const struct release *release = &recall->listing.entries.items[i].release;
        const struct tuf_target *target =
            tuf_find_target(&recall->publisher->targets, &release->id);
        if (release_is_fully_rolled_out(release, track) && target && !target->recalled &&
            tuf_on_track(target, track) &&
            label_equal(&release->id.platform, &recalled->id.platform) &&
            spelled_version_compare(&release->id.version, &recalled->id.version) < 0)
            return release;
    }
    return NULL;
}

/* There is one fallback for all of a release's tracks. So if the default track is among them, it
 * decides, and its players are not sent to a beta. It is also the last resort for other tracks. */
static const struct release *default_fallback(const struct recall *recall,
                                              const struct tuf_target *target)
{
    const struct label default_track = {DEFAULT_TRACK};
    const struct release *found = NULL;
    for (size_t i = 0; i < target->tracks.count && !found && !tuf_on_track(target, &default_track);
         i++)
        found = newest_full_rollout(recall, target, &target->tracks.items[i]);
    return found ? found : newest_full_rollout(recall, target, &default_track);
}

static struct problem choose_fallback(const struct recall *recall, struct tuf_target *target)
{
    if (!recall->fallback.text[0]) {
        const struct release *release =
            target->fallback.text[0] ? NULL : default_fallback(recall, target);
        if (release)
            target->fallback = release->id.version;
        return NO_PROBLEM;
    }
    const struct release_id id = {recall->fallback, target->id.platform};
    const struct tuf_target *chosen = tuf_find_target(&recall->publisher->targets, &id);
    const struct release *release = release_listing_find(&recall->listing, &id);
    const char *fault = !chosen || !release ? "there is no such release"
                        : spelled_version_compare(&id.version, &target->id.version) >= 0
                            ? "it is not older than the recalled version"
                        : chosen->recalled ? "it was recalled too"
                        : release->pruned  ? "it was pruned"
                                           : NULL;
    if (fault)
        return problem_of(PROBLEM_INVALID_FIELD, "%s for %s cannot be the fallback: %s",
                          RELEASE_ID_ARGUMENTS(id), fault);
    target->fallback = chosen->id.version;
    return NO_PROBLEM;
}

/* An install that has fallen back takes any newer release that it is offered, as usual. */
static void warn_of_release_between(const struct recall *recall, const struct tuf_target *target)
{
    for (size_t i = 0; i < target->tracks.count; i++) {
        const struct release *release =
            newest_full_rollout(recall, target, &target->tracks.items[i]);
        if (release && spelled_version_compare(&release->id.version, &target->fallback) > 0)
            fprintf(stderr,
                    "warning: %s for %s is still offered on %s, so those installs will move on to "
                    "it, unless you withdraw it\n",
                    RELEASE_ID_ARGUMENTS(release->id), target->tracks.items[i].text);
    }
}

static void report(const struct recall *recall, const struct tuf_target *target)
{
    if (!target->fallback.text[0]) {
        printf("Recalled %s for %s. There is no release to fall back to, so installs keep it until "
               "you publish another.\n",
               RELEASE_ID_ARGUMENTS(target->id));
        return;
    }
    printf("Recalled %s for %s. Installs that have it move to a newer release, or else to %s.\n",
           RELEASE_ID_ARGUMENTS(target->id), target->fallback.text);
    warn_of_release_between(recall, target);
}

static struct problem recall_release(struct publisher *publisher)
{
    const struct publisher_options *options = publisher->options;
    struct recall recall = {publisher};
    struct tuf_signer signer;
    TRY(spelled_version_read("--version", options->version, &recall.id.version));
    TRY(label_read("--platform", options->platform, &recall.id.platform));
    TRY(spelled_version_read("--fallback", options->fallback, &recall.fallback));
    TRY(publisher_load_for_signing(publisher, &signer));
    TRY(release_listing_fetch(publisher, &recall.listing));
    struct tuf_target *targets = publisher->targets.targets.items;
    bool found = false;
    for (size_t i = 0; i < publisher->targets.targets.count; i++)
        if (release_is_selected(&recall.id, &targets[i].id)) {
            TRY(choose_fallback(&recall, &targets[i]));
            targets[i].recalled = found = true;
        }
    if (!found)
        return problem_of(PROBLEM_NOT_FOUND, "there is no release %s%s%s", recall.id.version.text,
                          options->platform ? " for " : "", recall.id.platform.text);
    publisher_sign_targets(publisher, &signer);
    TRY(publisher_send_metadata(publisher, -1, false));
    for (size_t i = 0; i < publisher->targets.targets.count; i++)
        if (release_is_selected(&recall.id, &targets[i].id))
            report(&recall, &targets[i]);
    return NO_PROBLEM;
}

static int run(const void *options)
{
    return publisher_run(options, recall_release);
}

const struct command release_recall_command = {
    .name = "recall",
    .summary = "Take a bad version back from the installs that have it, for good",
    .options =
        (const struct option_row[]){
            {VERSION_OPTION},
            {KEYS_OPTION},
            {SERVER_OPTION},
            {PLATFORM_FILTER_OPTION},
            {"--fallback", "V", PUBLISHER_AT(fallback), 0,
             "The older version that they go to (default: the last that was fully rolled out)"},
            {0},
        },
    .size = sizeof(struct publisher_options),
    .examples =
        "  muster release recall --version 1.5.0 --keys keys --server https://game.example\n",
    .run = run,
};
