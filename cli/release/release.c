/* `muster release`: its table of subcommands, and those that choose who is offered a release. */
#include "base/text/timestamp.h"
#include "cli/commands.h"
#include "cli/release/listing.h"
#include "cli/release/publish.h"
#include "cli/release/subcommands.h"
#include "server/releases/repository.h"

#include <inttypes.h>
#include <stdio.h>

static struct problem list(struct publisher *publisher)
{
    struct release_listing listing;
    TRY(release_listing_fetch(publisher, &listing));
    char text[TIMESTAMP_SIZE];
    if (listing.earliest_expiry - publisher->wall < EXPIRY_WARNING)
        fprintf(stderr, "warning: updates stop on %.10s, unless you run \"muster keys renew\"\n",
                timestamp_format(listing.earliest_expiry, text));
    release_listing_print(&listing);
    return NO_PROBLEM;
}

/* The releases that the options select. A label that was not given is empty, and `percent` is -1 if
 * it was not given. */
struct release_arguments {
    struct release_id id;
    struct label track;
    int64_t percent;
};

static struct problem read_selection(const struct publisher_options *options,
                                     struct release_arguments *selection)
{
    *selection = (struct release_arguments){0};
    TRY(spelled_version_read("--version", options->version, &selection->id.version));
    TRY(label_read("--platform", options->platform, &selection->id.platform));
    TRY(label_read("--track", options->track, &selection->track));
    return release_parse_percent(options->percent, &selection->percent);
}

static struct problem post_selection(struct publisher *publisher, const char *path,
                                     struct release_arguments *selection)
{
    const struct publisher_options *options = publisher->options;
    TRY(read_selection(options, selection));
    json_t *body = json_pack("{ss ss* ss* so*}", "version", selection->id.version.text, "platform",
                             options->platform, "track", options->track, "percent",
                             options->percent ? json_integer(selection->percent) : NULL);
    return publisher_call(publisher, "POST", path, body, NULL, NULL);
}

bool release_is_selected(const struct release_id *selection, const struct release_id *id)
{
    return spelled_version_compare(&id->version, &selection->version) == 0 &&
           (!selection->platform.text[0] || label_equal(&id->platform, &selection->platform));
}

/* Warns for each selected release that is still offered, on the selected track or else on its own.
 */
static void warn_of_higher(const struct release_listing *listing,
                           const struct release_arguments *selection)
{
    for (size_t i = 0; i < listing->entries.count; i++) {
        const struct release *release = &listing->entries.items[i].release;
        if (!release_is_selected(&selection->id, &release->id) || release->withdrawn)
            continue;
        if (selection->track.text[0])
            release_listing_warn_of_higher(listing, &release->id, &selection->track);
        else
            for (size_t j = 0; j < release->offers.count; j++)
                release_listing_warn_of_higher(listing, &release->id,
                                               &release->offers.items[j].track);
    }
}

static struct problem roll_out(struct publisher *publisher)
{
    struct release_arguments selection;
    TRY(post_selection(publisher, "/api/v1/releases/rollout", &selection));
    printf("%s is now offered to %" PRId64 "%% of installs.\n", selection.id.version.text,
           selection.percent);
    struct release_listing listing;
    if (selection.percent && !release_listing_fetch(publisher, &listing).code)
        warn_of_higher(&listing, &selection);
    return NO_PROBLEM;
}

static struct problem withdraw(struct publisher *publisher)
{
    struct release_arguments selection;
    TRY(post_selection(publisher, "/api/v1/releases/withdraw", &selection));
    printf("Withdrew %s. Installs that have it keep it until a later version comes.\n",
           selection.id.version.text);
    return NO_PROBLEM;
}

struct promotion {
    struct release_arguments selection;
    struct release_listing listing;
    const char *platforms; /* those on which it is promoted, each after a space */
    bool was_on_track;     /* on at least one of them, it had the track already */
};

/* Adds the track to each selected target that is neither withdrawn nor recalled, and fills
 * `platforms` and `was_on_track`. Fails if there is none. */
static struct problem add_track(struct publisher *publisher, struct promotion *promotion)
{
    const struct release_arguments *selection = &promotion->selection;
    bool found = false;
    for (size_t i = 0; i < publisher->targets.targets.count; i++) {
        struct tuf_target *target = &publisher->targets.targets.items[i];
        if (!release_is_selected(&selection->id, &target->id))
            continue;
        found = true;
        const struct release *release = release_listing_find(&promotion->listing, &target->id);
        if (target->recalled || (release && release->withdrawn))
            continue;
        promotion->platforms = arena_format(&publisher->arena, "%s %s", promotion->platforms,
                                            target->id.platform.text);
        if (tuf_on_track(target, &selection->track))
            promotion->was_on_track = true;
        else
            *ARENA_PUSH(&publisher->arena, target->tracks) = selection->track;
    }
    if (promotion->platforms[0])
        return NO_PROBLEM;
    return problem_of(
        PROBLEM_NOT_FOUND,
        found ? "%s%s%s was withdrawn, recalled or pruned, which is final: publish a later version"
              : "there is no release %s%s%s",
        selection->id.version.text, publisher->options->platform ? " for " : "",
        selection->id.platform.text);
}

static struct problem promote(struct publisher *publisher)
{
    struct promotion promotion = {.platforms = ""};
    struct release_arguments *selection = &promotion.selection;
    struct tuf_signer signer;
    TRY(read_selection(publisher->options, selection));
    TRY(publisher_load_for_signing(publisher, &signer));
    TRY(release_listing_fetch(publisher, &promotion.listing));
    TRY(add_track(publisher, &promotion));
    publisher_sign_targets(publisher, &signer);
    TRY(publisher_send_metadata(publisher, selection->percent, false));
    /* The server applies that percentage only where the track is new to a release. */
    if (promotion.was_on_track && publisher->options->percent)
        TRY(post_selection(publisher, "/api/v1/releases/rollout", selection));
    printf("%s is now on %s, for%s.\n", selection->id.version.text, selection->track.text,
           promotion.platforms);
    warn_of_higher(&promotion.listing, selection);
    return NO_PROBLEM;
}

static int run_publish(const void *options)
{
    return publisher_run(options, release_publish);
}

static int run_list(const void *options)
{
    return publisher_run(options, list);
}

static int run_rollout(const void *options)
{
    return publisher_run(options, roll_out);
}

static int run_withdraw(const void *options)
{
    return publisher_run(options, withdraw);
}

static int run_promote(const void *options)
{
    return publisher_run(options, promote);
}

static const struct command publish_command = {
    .name = "publish",
    .summary = "Sign a folder as a release, and upload the files that the server lacks",
    .options =
        (const struct option_row[]){
            {"FOLDER", NULL, PUBLISHER_AT(folder), OPTION_REQUIRED,
             "The game, as it is to be installed"},
            {VERSION_OPTION},
            {"--platform", "P", PUBLISHER_AT(platform), OPTION_REQUIRED, "Such as linux-x86_64"},
            {"--entry", "PATH", PUBLISHER_AT(entry), OPTION_REQUIRED, "What to start, from FOLDER"},
            {KEYS_OPTION},
            {SERVER_OPTION},
            {"--track", "T", PUBLISHER_AT(track), 0, "Who gets it (default: stable)"},
            {"--notes", "FILE", PUBLISHER_AT(notes), 0, "What is new, as Markdown"},
            {"--rollout", "PERCENT", PUBLISHER_AT(percent), 0,
             "The share of installs (default: 100)"},
            {"--critical", NULL, PUBLISHER_AT(critical), 0,
             "Have launchers install it before the next start, and tell running games"},
            {"--launcher", "FILE", PUBLISHER_AT(launcher), 0,
             "Make the starter from this (default: the one that came with muster)"},
            {"--name", "NAME", PUBLISHER_AT(name), 0,
             "The game's name in the starter (default: the server's game.name)"},
            {"--sign", "COMMAND", PUBLISHER_AT(sign), 0,
             "Signs the starter in place. It gets the file as its last argument"},
            {0},
        },
    .size = sizeof(struct publisher_options),
    .examples =
        "  muster release publish dist --version 1.5.0 --platform linux-x86_64 --entry game \\\n"
        "      --notes NEWS --rollout 10 --keys keys --server https://game.example\n",
    .run = run_publish,
};

static const struct command list_command = {
    .name = "list",
    .summary = "List the releases, newest first",
    .options = (const struct option_row[]){{PUBLIC_SERVER_OPTION}, {0}},
    .size = sizeof(struct publisher_options),
    .examples = "  muster release list --server https://game.example\n",
    .run = run_list,
};

static const struct command rollout_command = {
    .name = "rollout",
    .summary = "Set the share of installs that are offered a version",
    .options =
        (const struct option_row[]){
            {VERSION_OPTION},
            {"--percent", "N", PUBLISHER_AT(percent), OPTION_REQUIRED, "From 0, a pause, to 100"},
            {SERVER_OPTION},
            {PLATFORM_FILTER_OPTION},
            {"--track", "T", PUBLISHER_AT(track), 0, "Only on this track (default: all)"},
            {0},
        },
    .size = sizeof(struct publisher_options),
    .examples =
        "  muster release rollout --version 1.5.0 --percent 50 --server https://game.example\n",
    .run = run_rollout,
};

static const struct command withdraw_command = {
    .name = "withdraw",
    .summary = "Stop offering a version, for good",
    .options =
        (const struct option_row[]){
            {VERSION_OPTION}, {SERVER_OPTION}, {PLATFORM_FILTER_OPTION}, {0}},
    .size = sizeof(struct publisher_options),
    .examples = "  muster release withdraw --version 1.5.0 --server https://game.example\n",
    .run = run_withdraw,
};

static const struct command promote_command = {
    .name = "promote",
    .summary = "Put a version on another track too",
    .options =
        (const struct option_row[]){
            {VERSION_OPTION},
            {"--track", "T", PUBLISHER_AT(track), OPTION_REQUIRED, "Such as stable"},
            {KEYS_OPTION},
            {SERVER_OPTION},
            {PLATFORM_FILTER_OPTION},
            {"--rollout", "PERCENT", PUBLISHER_AT(percent), 0,
             "Its share there (default: as it is now)"},
            {0},
        },
    .size = sizeof(struct publisher_options),
    .examples = "  muster release promote --version 1.5.0 --track stable --rollout 10 \\\n"
                "      --keys keys --server https://game.example\n",
    .run = run_promote,
};

const struct command release_command = {
    .name = "release",
    .summary = "Publish releases, and choose who gets them",
    .commands = (const struct command *const[]){&publish_command, &list_command, &rollout_command,
                                                &withdraw_command, &promote_command,
                                                &release_recall_command, &release_prune_command,
                                                &release_export_command, NULL},
};
