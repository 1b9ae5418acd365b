/* /downloads and its Atom feed. */
#include "handlers/portal/page.h"
#include "base/terminal/progress.h"
#include "handlers/api/releases.h"
#include "handlers/portal/downloads/downloads.h"
#include "handlers/portal/downloads/offers.h"
#include "handlers/render/markdown.h"

enum {
    VERSIONS_PER_PAGE = 10,
    MAX_FEED_ENTRIES = 50,
};

struct downloads_query {
    int64_t page;
    struct label track;
};

static const struct field query_fields[] = {
    PAGE_FIELD(struct downloads_query),
    FIELD(struct downloads_query, track, &type_label, OPTIONAL, NULL, DEFAULT_TRACK),
    FIELDS_END,
};

static void show_release(struct call *call, struct view view, const struct release *release)
{
    view_text(view, "version", release->id.version.text);
    view_text(view, "platform", release->id.platform.text);
    view_text(view, "target", release_id_target(view.arena, &release->id, ""));
    view_text(view, "url", call_manifest_url(call, release));
    view_text(view, "sha256", digest_text(view.arena, &release->manifest.digest));
    view_text(view, "size", size_format(release->size, arena_alloc(view.arena, SIZE_TEXT_SIZE, 1)));
    view_amount(view, "files", release->files, "file", "files");
    view_time(view, "published", release->published_at);
    view_flag(view, "critical", release->critical);
    view_flag(view, "withdrawn", release->withdrawn);
    const struct view tracks = view_list(view, "tracks");
    for (size_t i = 0; i < release->offers.count; i++) {
        const struct view track = view_item(tracks);
        view_text(track, "name", release->offers.items[i].track.text);
        view_integer(track, "percent", release->offers.items[i].percent);
        view_flag(track, "staged", release->offers.items[i].percent < 100);
    }
}

/* Platforms mostly share their notes, which are then shown once. */
static void show_notes(struct view view, const struct release_list *group,
                       const struct release *featured)
{
    bool shared = true;
    for (size_t i = 1; i < group->count; i++)
        shared &= strcmp(group->items[0].notes, group->items[i].notes) == 0;
    const struct view list = view_list(view, "notes");
    for (size_t i = 0; i < (shared ? 1 : group->count); i++) {
        if (!group->items[i].notes[0])
            continue;
        const struct view item = view_item(list);
        view_text(item, "only_for", shared ? NULL : group->items[i].id.platform.text);
        view_text(item, "text", group->items[i].notes);
        view_text(item, "html", markdown_to_html(view.arena, group->items[i].notes));
        view_flag(item, "is_shown_above",
                  featured &&
                      spelled_version_compare(&featured->id.version, &group->items->id.version) ==
                          0 &&
                      strcmp(featured->notes, group->items[i].notes) == 0);
    }
}

static void show_version(struct call *call, struct view view, const struct release_list *group,
                         const struct headcounts *headcounts, const struct release *featured)
{
    int64_t everybody = 0;
    for (size_t i = 0; i < headcounts->count; i++)
        everybody += headcounts->items[i].peers;
    const int64_t peers = release_uptake(headcounts, group->items);
    view_text(view, "version", group->items->id.version.text);
    view_amount(view, "peers", peers, "peer", "peers");
    view_format(view, "share", "%.0f", 100 * (double)peers / (double)MAX(everybody, 1));
    show_notes(view, group, featured);
    const struct view rows = view_list(view, "releases");
    for (size_t i = 0; i < group->count; i++)
        show_release(call, view_item(rows), &group->items[i]);
}

static struct problem get_downloads(struct call *call, const void *input, void *output UNUSED)
{
    const struct headcounts headcounts =
        peers_by_version(call->app->peers, &(struct slice){0}, call->caller->now, call->arena);
    const struct release_groups groups = call_releases_by_version(call);
    const struct view view = page_start(call, "downloads", "Downloads");
    const struct downloads_query *query = input;
    const struct release *featured = offers_show(call, view, &query->track);
    const size_t first = page_add_pager(call, view, query->page, groups.count, VERSIONS_PER_PAGE);
    view_flag(view, "has_releases", groups.count);
    const struct view versions = view_list(view, "versions");
    for (size_t i = first; i < MIN(groups.count, first + VERSIONS_PER_PAGE); i++)
        show_version(call, view_item(versions), &groups.items[i], &headcounts, featured);
    return page_render(call, "downloads", view);
}

static int compare_latest_first(const void *a, const void *b)
{
    return ORDER((*(const struct release *const *)b)->row,
                 (*(const struct release *const *)a)->row);
}

static struct problem get_feed(struct call *call, const void *input UNUSED, void *output UNUSED)
{
    const struct release_list *all = &call_repository(call)->releases;
    ARRAY_OF(const struct release *) offered = {0};
    int64_t updated = 1; /* a feed must have a date, even when it is empty */
    for (size_t i = 0; i < all->count; i++) {
        updated = MAX(updated, all->items[i].published_at);
        if (!all->items[i].withdrawn)
            *ARENA_PUSH(call->arena, offered) = &all->items[i];
    }
    memory_sort(offered.items, offered.count, sizeof *offered.items, compare_latest_first);
    const struct view view = page_start(call, "downloads", "Releases");
    view_time(view, "updated", updated);
    const struct view entries = view_list(view, "entries");
    for (size_t i = 0; i < MIN(offered.count, MAX_FEED_ENTRIES); i++) {
        const struct view entry = view_item(entries);
        show_release(call, entry, offered.items[i]);
        view_text(entry, "notes", offered.items[i]->notes);
    }
    return page_render(call, "downloads_feed.xml", view);
}

/* The page differs by the visitor's machine, of which there are few kinds. */
static struct problem decode_request(struct call *call)
{
    const struct platform_traits visitor =
        offers_visitor(request_header(call->request, "User-Agent"));
    TRY(page_decode(call));
    page_vary(call, "User-Agent",
              arena_format(call->arena, "%d %s", visitor.system, visitor.machine));
    return NO_PROBLEM;
}

static const struct protocol visitor_page_protocol = PAGE_PROTOCOL(decode_request);

const struct operation download_page_operations[] = {
    {.method = "GET",
     .path = "/downloads",
     .name = "downloads",
     .protocol = &visitor_page_protocol,
     .on_worker = true,
     .input = TYPE(OBJECT_OF(struct downloads_query, "query", query_fields)),
     .run = get_downloads},
    {PAGE("/downloads/feed.atom", "downloads_feed"),
     .media_type = "application/atom+xml; charset=utf-8", .run = get_feed},
    OPERATIONS_END,
};
