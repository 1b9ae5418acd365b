#include "cli/release/listing.h"

#include "base/text/timestamp.h"
#include "server/releases/repository.h"

#include <inttypes.h>
#include <stdio.h>

struct release_listing_reader {
    struct arena *arena;
    struct release_listing *listing;
    const char *cursor; /* of the next page, or empty */
};

static bool read_entry(struct arena *arena, const json_t *json, struct release_listing_entry *entry)
{
    struct release *release = &entry->release;
    entry->peers = document_count(json, "peers");
    release->size = document_count(json, "size");
    release->critical = json_is_true(json_object_get(json, "critical"));
    release->withdrawn = json_is_true(json_object_get(json, "withdrawn"));
    release->recalled = json_is_true(json_object_get(json, "recalled"));
    release->pruned = json_is_true(json_object_get(json, "pruned"));
    const struct span fallback = document_text(json, "fallback");
    const json_t *tracks = json_object_get(json, "tracks");
    for (size_t i = 0; i < json_array_size(tracks); i++) {
        struct offer *offer = ARENA_PUSH(arena, release->offers);
        offer->percent = document_count(json_array_get(tracks, i), "percent");
        if (!label_parse(document_text(json_array_get(tracks, i), "name"), &offer->track))
            return false;
    }
    return spelled_version_parse(document_text(json, "version"), &release->id.version) &&
           label_parse(document_text(json, "platform"), &release->id.platform) &&
           timestamp_parse(document_text(json, "published_at"), &release->published_at) &&
           digest_parse(document_text(json, "sha256"), &release->manifest.digest) &&
           (!fallback.length || spelled_version_parse(fallback, &release->fallback));
}

static void read_expiry(const json_t *page, const char *member, struct release_listing *listing)
{
    int64_t expires;
    if (timestamp_parse(document_text(page, member), &expires))
        listing->earliest_expiry = MIN(listing->earliest_expiry, expires);
}

static const char *read_page(json_t *page, void *context)
{
    struct release_listing_reader *reader = context;
    const json_t *releases = json_object_get(page, "releases");
    for (size_t i = 0; i < json_array_size(releases); i++)
        if (!read_entry(reader->arena, json_array_get(releases, i),
                        ARENA_PUSH(reader->arena, reader->listing->entries)))
            return "lists a release that is malformed";
    read_expiry(page, "root_expires", reader->listing);
    read_expiry(page, "targets_expires", reader->listing);
    reader->cursor = arena_text(reader->arena, document_text(page, "next").data);
    return NULL;
}

struct problem release_listing_fetch(struct publisher *publisher, struct release_listing *listing)
{
    *listing = (struct release_listing){.earliest_expiry = INT64_MAX};
    struct release_listing_reader reader = {&publisher->arena, listing, ""};
    do {
        const char *path = arena_format(reader.arena, "/api/v1/releases?cursor=%s", reader.cursor);
        TRY(publisher_call(publisher, NULL, path, NULL, read_page, &reader));
    } while (reader.cursor[0]);
    return NO_PROBLEM;
}

const struct release *release_listing_find(const struct release_listing *listing,
                                           const struct release_id *id)
{
    for (size_t i = 0; i < listing->entries.count; i++)
        if (release_id_equal(&listing->entries.items[i].release.id, id))
            return &listing->entries.items[i].release;
    return NULL;
}

static void print_entry(const struct release_listing_entry *entry, bool shows_peers)
{
    const struct release *release = &entry->release;
    char published[TIMESTAMP_SIZE];
    char size[SIZE_TEXT_SIZE];
    printf("%-14s %-16s %-11.10s %10s ", RELEASE_ID_ARGUMENTS(release->id),
           timestamp_format(release->published_at, published), size_format(release->size, size));
    if (shows_peers)
        printf("%7" PRId64 "  ", entry->peers);
    else
        printf("%7s  ", "-");
    for (size_t i = 0; i < release->offers.count; i++)
        printf("%s%s %" PRId64 "%%", i ? ", " : "", release->offers.items[i].track.text,
               release->offers.items[i].percent);
    printf("%s%s%s%s%s\n", release->critical ? ", critical" : "",
           release->recalled                        ? ", recalled"
           : release->withdrawn && !release->pruned ? ", withdrawn"
                                                    : "",
           release->fallback.text[0] ? " to " : "", release->fallback.text,
           release->pruned ? ", pruned" : "");
}

/* Peers do not report their platform, so only a version's first row has their count. */
void release_listing_print(const struct release_listing *listing)
{
    printf("%-14s %-16s %-11s %10s %7s  %s\n", "VERSION", "PLATFORM", "PUBLISHED", "SIZE", "PEERS",
           "TRACKS");
    const struct release_listing_entry *entries = listing->entries.items;
    for (size_t i = 0; i < listing->entries.count; i++)
        print_entry(&entries[i], !i || spelled_version_compare(&entries[i - 1].release.id.version,
                                                               &entries[i].release.id.version));
}

void release_listing_warn_of_higher(const struct release_listing *listing,
                                    const struct release_id *id, const struct label *track)
{
    const struct release *higher = NULL;
    for (size_t i = 0; i < listing->entries.count; i++) {
        const struct release *release = &listing->entries.items[i].release;
        /* One that is still offered matters more than a withdrawn one. */
        if (label_equal(&release->id.platform, &id->platform) && release_offer(release, track) &&
            spelled_version_compare(&release->id.version, &id->version) > 0 &&
            (!higher || (higher->withdrawn && !release->withdrawn)))
            higher = release;
    }
    if (!higher)
        return;
    const char *ahead = higher->id.version.text;
    fprintf(stderr,
            "warning: %s is ahead of %s on %s for %s. Installs that %s %s will not get %s%s\n",
            ahead, id->version.text, track->text, id->platform.text,
            higher->withdrawn ? "have" : "have or are offered", ahead, id->version.text,
            higher->recalled ? ", unless their launcher follows the recall" : "");
}

void release_listing_warn_if_first(const struct release_listing *listing,
                                   const struct release_id *id, const struct label *track)
{
    for (size_t i = 0; i < listing->entries.count; i++) {
        const struct release *release = &listing->entries.items[i].release;
        if (label_equal(&release->id.platform, &id->platform) &&
            release_is_fully_rolled_out(release, track))
            return;
    }
    fprintf(stderr,
            "warning: no release for %s is at 100%% on %s, so the downloads page does not offer "
            "one yet\n",
            id->platform.text, track->text);
}
