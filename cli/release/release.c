#include "base/text/escape.h"
#include "base/text/timestamp.h"
#include "cli/commands.h"
#include "cli/release/publish.h"
#include "server/releases/repository.h"

#include <inttypes.h>
#include <stdio.h>

struct listing {
    struct publisher *publisher;
    void (*take_page)(struct listing *listing, const json_t *page);
    void *context;
    const char *cursor; /* NULL before the first page, and empty after the last */
};

static void print_release(const json_t *release)
{
    struct buffer line = {0};
    char size[SIZE_TEXT_SIZE];
    buffer_format(
        &line, "%-14s %-16s %-11.10s %10s %7" PRId64 "  ", document_text(release, "version").data,
        document_text(release, "platform").data, document_text(release, "published_at").data,
        size_format(document_count(release, "size"), size), document_count(release, "peers"));
    const json_t *tracks = json_object_get(release, "tracks");
    for (size_t i = 0; i < json_array_size(tracks); i++)
        buffer_format(&line, "%s%s %" PRId64 "%%", i ? ", " : "",
                      document_text(json_array_get(tracks, i), "name").data,
                      document_count(json_array_get(tracks, i), "percent"));
    if (json_is_true(json_object_get(release, "critical")))
        buffer_add_text(&line, ", critical");
    if (json_is_true(json_object_get(release, "withdrawn")))
        buffer_add_text(&line, ", withdrawn");
    struct buffer safe = {0};
    escape_line(&safe, (struct span){line.data, line.length});
    puts(buffer_text(&safe));
    buffer_free(&line);
    buffer_free(&safe);
}

static void warn_of_expiry(const json_t *page, const char *member, int64_t wall)
{
    int64_t expires;
    char text[TIMESTAMP_SIZE];
    if (timestamp_parse(document_text(page, member), &expires) && expires - wall < EXPIRY_WARNING)
        fprintf(stderr, "warning: updates stop on %.10s, unless you run \"muster keys renew\"\n",
                timestamp_format(expires, text));
}

static void print_page(struct listing *listing, const json_t *page)
{
    const json_t *releases = json_object_get(page, "releases");
    if (!listing->cursor) {
        warn_of_expiry(page, "root_expires", listing->publisher->wall);
        warn_of_expiry(page, "targets_expires", listing->publisher->wall);
        printf("%-14s %-16s %-11s %10s %7s  %s\n", "VERSION", "PLATFORM", "PUBLISHED", "SIZE",
               "PEERS", "TRACKS");
    }
    for (size_t i = 0; i < json_array_size(releases); i++)
        print_release(json_array_get(releases, i));
}

static const char *read_page(json_t *page, void *context)
{
    struct listing *listing = context;
    listing->take_page(listing, page);
    listing->cursor = arena_text(&listing->publisher->arena, document_text(page, "next").data);
    return NULL;
}

static struct problem read_list(struct listing listing)
{
    do {
        const char *path = arena_format(&listing.publisher->arena, "/api/v1/releases?cursor=%s",
                                        listing.cursor ? listing.cursor : "");
        TRY(publisher_call(listing.publisher, NULL, path, NULL, read_page, &listing));
    } while (listing.cursor && listing.cursor[0]);
    return NO_PROBLEM;
}

static struct problem list(struct publisher *publisher)
{
    return read_list((struct listing){publisher, print_page});
}

/* What the options select. What they leave out is empty. */
struct selected {
    struct release_id id;
    struct label track;
    int64_t percent;
};

static struct problem read_selection(const struct publisher_options *options,
                                     struct selected *selected)
{
    *selected = (struct selected){0};
    TRY(spelled_version_read("--version", options->version, &selected->id.version));
    TRY(label_read("--platform", options->platform, &selected->id.platform));
    TRY(label_read("--track", options->track, &selected->track));
    return release_read_percent(options->percent, &selected->percent);
}

static struct problem choose(struct publisher *publisher, const char *path,
                             struct selected *selected)
{
    const struct publisher_options *options = publisher->options;
    TRY(read_selection(options, selected));
    json_t *body = json_pack("{ss ss* ss* so*}", "version", selected->id.version.text, "platform",
                             options->platform, "track", options->track, "percent",
                             options->percent ? json_integer(selected->percent) : NULL);
    return publisher_call(publisher, "POST", path, body, NULL, NULL);
}

static struct problem roll_out(struct publisher *publisher)
{
    struct selected selected;
    TRY(choose(publisher, "/api/v1/releases/rollout", &selected));
    printf("%s is now offered to %" PRId64 "%% of installs.\n", selected.id.version.text,
           selected.percent);
    return NO_PROBLEM;
}

static struct problem withdraw(struct publisher *publisher)
{
    struct selected selected;
    TRY(choose(publisher, "/api/v1/releases/withdraw", &selected));
    printf("Withdrew %s. Installs that have it keep it until a later version comes.\n",
           selected.id.version.text);
    return NO_PROBLEM;
}

struct promotion {
    struct selected selected;
    ARRAY_OF(const char *) withdrawn; /* the platforms for which its version is */
};

static void note_withdrawn(struct listing *listing, const json_t *page)
{
    struct promotion *promotion = listing->context;
    struct arena *arena = &listing->publisher->arena;
    const json_t *releases = json_object_get(page, "releases");
    for (size_t i = 0; i < json_array_size(releases); i++) {
        const json_t *release = json_array_get(releases, i);
        struct spelled_version version;
        if (json_is_true(json_object_get(release, "withdrawn")) &&
            spelled_version_parse(document_text(release, "version"), &version) &&
            spelled_version_compare(&version, &promotion->selected.id.version) == 0)
            *ARENA_PUSH(arena, promotion->withdrawn) =
                arena_text(arena, document_text(release, "platform").data);
    }
}

static bool is_withdrawn(const struct promotion *promotion, const struct tuf_target *target)
{
    for (size_t i = 0; i < promotion->withdrawn.count; i++)
        if (strcmp(promotion->withdrawn.items[i], target->id.platform.text) == 0)
            return true;
    return false;
}

static struct problem promote(struct publisher *publisher)
{
    struct promotion promotion = {0};
    struct selected *selected = &promotion.selected;
    struct tuf_signer signer;
    TRY(read_selection(publisher->options, selected));
    TRY(publisher_read_to_publish(publisher, &signer));
    TRY(read_list((struct listing){publisher, note_withdrawn, &promotion}));
    const char *platforms = NULL;
    bool found = false;
    bool was_there = false;
    for (size_t i = 0; i < publisher->targets.targets.count; i++) {
        struct tuf_target *target = &publisher->targets.targets.items[i];
        if (spelled_version_compare(&target->id.version, &selected->id.version) != 0 ||
            (publisher->options->platform &&
             !label_equal(&target->id.platform, &selected->id.platform)))
            continue;
        found = true;
        if (is_withdrawn(&promotion, target))
            continue;
        platforms = arena_format(&publisher->arena, "%s %s", platforms ? platforms : "",
                                 target->id.platform.text);
        if (tuf_on_track(target, &selected->track))
            was_there = true;
        else
            *ARENA_PUSH(&publisher->arena, target->tracks) = selected->track;
    }
    if (!platforms)
        return problem_of(PROBLEM_NOT_FOUND,
                          found ? "%s%s%s was withdrawn, which is final: publish a later version"
                                : "there is no release %s%s%s",
                          selected->id.version.text, publisher->options->platform ? " for " : "",
                          selected->id.platform.text);
    publisher_sign_targets(publisher, &signer);
    TRY(publisher_hand_over(publisher, selected->percent, false));
    /* The server gives the share only to a track that is new. */
    if (was_there && publisher->options->percent)
        TRY(choose(publisher, "/api/v1/releases/rollout", selected));
    printf("%s is now on %s, for%s.\n", selected->id.version.text, selected->track.text, platforms);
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

#define VERSION_OPTION "--version", "V", PUBLISHER_AT(version), OPTION_REQUIRED, "Such as 1.4.0"
#define ONLY_PLATFORM \
    "--platform", "P", PUBLISHER_AT(platform), 0, "Only this platform (default: all)"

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
            {"--notes", "FILE", PUBLISHER_AT(notes), 0, "What is new, as plain text"},
            {"--rollout", "PERCENT", PUBLISHER_AT(percent), 0,
             "The share of installs (default: 100)"},
            {"--critical", NULL, PUBLISHER_AT(critical), 0,
             "Tell games that they should restart soon"},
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
    .options =
        (const struct option_row[]){
            {"--server", "URL", PUBLISHER_AT(server), OPTION_REQUIRED, "The server"}, {0}},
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
            {ONLY_PLATFORM},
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
    .options = (const struct option_row[]){{VERSION_OPTION}, {SERVER_OPTION}, {ONLY_PLATFORM}, {0}},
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
            {ONLY_PLATFORM},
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
                                                &withdraw_command, &promote_command, NULL},
};
