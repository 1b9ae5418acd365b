/* The releases, by version: how many run each, how often it crashes, and who is offered it. */
#include "handlers/api/releases.h"
#include "handlers/console/pages/pages.h"
#include "server/feedback/feedback.h"

enum {
    VERSIONS_ON_A_PAGE = 10,
};

struct release_figures {
    struct headcounts headcounts;
    int64_t peers;
    struct crash_counts crashes;
};

static void show_platform(struct view view, const struct release *release)
{
    const char *version = release->id.version.text;
    const char *platform = release->id.platform.text;
    view_text(view, "platform", platform);
    view_text(view, "size", console_bytes(view.arena, release->size));
    view_flag(view, "is_critical", release->critical);
    view_flag(view, "is_withdrawn", release->withdrawn);
    view_flag(view, "is_recalled", release->recalled);
    view_text(view, "fallback", release->fallback.text);
    view_flag(view, "is_pruned", release->pruned);
    view_text(view, "withdraw_link",
              CONSOLE_LINK(view.arena, "/do/withdraw", "version", version, "platform", platform));
    const struct view offers = view_list(view, "offers");
    for (size_t i = 0; i < release->offers.count && !release->withdrawn; i++) {
        const struct offer *offer = &release->offers.items[i];
        const struct view item = view_item(offers);
        view_text(item, "track", offer->track.text);
        view_count(item, "percent", offer->percent);
        view_text(item, "link",
                  CONSOLE_LINK(view.arena, "/do/roll-out", "version", version, "platform", platform,
                               "track", offer->track.text));
    }
}

/* Games spell a version as they like, so 1.5 and v1.5.0 both count. */
static void show_crashes(struct view view, const struct release *release,
                         const struct crash_counts *crashes)
{
    int64_t total = 0;
    const struct view spellings = view_list(view, "spellings");
    for (size_t i = 0; i < crashes->count; i++) {
        const struct crash_count *count = &crashes->items[i];
        struct version version;
        if (!count->version || !version_parse(span_trim(span_of(count->version)), &version) ||
            version_compare(&version, &release->id.version.parsed) != 0)
            continue;
        total += count->count;
        const struct view item = view_item(spellings);
        view_text(item, "spelling", count->version);
        view_amount(item, "count", count->count, "report", "reports");
        view_text(item, "link",
                  CONSOLE_LINK(view.arena, "/crash-reports", "version", count->version));
    }
    view_flag(view, "has_spellings", spellings.node->count > 1);
    view_count(view, "crashes", total);
}

/* `releases` are those of one version. */
static void show_version(struct view view, struct release_list releases,
                         const struct release_figures *figures)
{
    const struct release *first = &releases.items[0];
    const int64_t peers = release_uptake(&figures->headcounts, first);
    view_text(view, "version", first->id.version.text);
    view_time(view, "time", first->published_at);
    view_amount(view, "peers", peers, "peer", "peers");
    view_format(view, "share", "%.0f", 100 * (double)peers / (double)MAX(figures->peers, 1));
    show_crashes(view, first, &figures->crashes);
    size_t offered = 0;
    const struct view platforms = view_list(view, "platforms");
    for (size_t i = 0; i < releases.count; i++) {
        show_platform(view_item(platforms), &releases.items[i]);
        offered += !releases.items[i].withdrawn;
    }
    view_text(view, "withdraw_all_link",
              offered > 1
                  ? CONSOLE_LINK(view.arena, "/do/withdraw", "version", first->id.version.text)
                  : NULL);
}

static struct problem show_uptake_chart(struct call *call, struct view view)
{
    const struct console_range *range = console_show_ranges(call, view);
    struct timeline timeline;
    TRY(console_open_timeline(call, SERIES_PEERS, call->caller->now.wall - range->length,
                              &timeline));
    struct chart chart = {"uptake_chart", "Peers on each version", &timeline, SCALE_AMOUNT};
    const struct series_list versions = timeline_read_largest(&timeline, CHART_COLOURS - 1);
    for (size_t i = 0; i < versions.count; i++)
        *ARENA_PUSH(call->arena, chart.series) = (struct chart_series){
            versions.items[i].name, CHART_COLUMN(call->arena, &versions.items[i], population),
            .stacked = true};
    chart_show(view, &chart);
    return NO_PROBLEM;
}

CONSOLE_HANDLER(releases_page)
{
    const struct view view = console_start(call, "releases", "Releases");
    const struct release_groups versions = call_releases_by_version(call);
    const struct slice everyone = {.country = 0};
    const struct release_figures figures = {
        peers_by_version(call->app->peers, &everyone, call->caller->now, call->arena),
        peers_count(call->app->peers, &everyone, call->caller->now),
        feedback_crashes_by_version(call->reader, call->arena)};
    const size_t first = console_add_pager(call, view, versions.count, VERSIONS_ON_A_PAGE);
    const struct view list = view_list(view, "versions");
    for (size_t i = first; i < MIN(versions.count, first + VERSIONS_ON_A_PAGE); i++)
        show_version(view_item(list), versions.items[i], &figures);
    view_flag(view, "has_versions", versions.count);
    TRY(show_uptake_chart(call, view));
    return page_render(call, "console/releases", view);
}
