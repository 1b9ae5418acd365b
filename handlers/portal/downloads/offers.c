#include "handlers/portal/downloads/offers.h"

#include "base/terminal/progress.h"
#include "handlers/api/releases.h"
#include "handlers/render/markdown.h"

struct offer_list {
    struct download_offer *items;
    size_t count;
};

struct label_list {
    struct label *items;
    size_t count;
};

struct platform_traits offers_visitor(const char *user_agent)
{
    /* The order matters: Android also says "Linux", and iOS says "like Mac OS X". */
    static const struct {
        const char *word;
        enum platform_system system;
    } words[] = {
        {"Android", SYSTEM_ANDROID}, {"iPhone", SYSTEM_IOS},      {"iPad", SYSTEM_IOS},
        {"Windows", SYSTEM_WINDOWS}, {"Macintosh", SYSTEM_MACOS}, {"Linux", SYSTEM_LINUX},
        {"CrOS", SYSTEM_LINUX},
    };
    for (size_t i = 0; user_agent && i < COUNT_OF(words); i++)
        if (strstr(user_agent, words[i].word))
            return (struct platform_traits){words[i].system,
                                            strstr(user_agent, "aarch64") ? "aarch64" : "x86_64"};
    return (struct platform_traits){SYSTEM_UNKNOWN, "x86_64"};
}

static void add_once(struct arena *arena, struct label_list *list, const struct label *label)
{
    for (size_t i = 0; i < list->count; i++)
        if (label_equal(&list->items[i], label))
            return;
    *ARENA_PUSH(arena, *list) = *label;
}

static int compare_platforms(const void *a, const void *b)
{
    const int order = ORDER(platform_traits_of(a).system, platform_traits_of(b).system);
    return order ? order : strcmp(((const struct label *)a)->text, ((const struct label *)b)->text);
}

static struct offer_list find_offers(struct call *call, const struct repository *repository,
                                     const struct label *track)
{
    struct label_list platforms = {0};
    for (size_t i = 0; i < repository->releases.count; i++)
        add_once(call->arena, &platforms, &repository->releases.items[i].id.platform);
    memory_sort(platforms.items, platforms.count, sizeof *platforms.items, compare_platforms);
    struct offer_list offers = {0};
    for (size_t i = 0; i < platforms.count; i++) {
        struct download_offer offer;
        const struct problem problem =
            downloads_find(call->app->downloads, repository, &platforms.items[i], track, &offer);
        call->is_incomplete |= problem.code == PROBLEM_UNAVAILABLE;
        if (!problem.code)
            *ARENA_PUSH(call->arena, offers) = offer;
    }
    return offers;
}

/* Returns the offer for the visitor's system, for its processor if there is a choice, or NULL. A
 * visitor whose system is unknown gets the first. */
static const struct download_offer *choose_offer(const struct offer_list *offers,
                                                 const struct platform_traits *visitor)
{
    const struct download_offer *chosen = NULL;
    for (size_t i = 0; i < offers->count; i++) {
        const struct platform_traits traits =
            platform_traits_of(&offers->items[i].release->id.platform);
        if (traits.system != visitor->system || traits.system == SYSTEM_UNKNOWN)
            continue;
        if (strcmp(traits.machine, visitor->machine) == 0)
            return &offers->items[i];
        chosen = chosen ? chosen : &offers->items[i];
    }
    return !chosen && offers->count && visitor->system == SYSTEM_UNKNOWN ? offers->items : chosen;
}

/* Returns "Windows", or the platform's own name where that alone would not be clear. */
static const char *title_of(struct arena *arena, const struct offer_list *offers,
                            const struct label *platform)
{
    const struct platform_traits traits = platform_traits_of(platform);
    size_t alike = 0;
    for (size_t i = 0; i < offers->count; i++)
        alike += platform_traits_of(&offers->items[i].release->id.platform).system == traits.system;
    const char *system = platform_system_name(traits.system);
    if (!system)
        return platform->text;
    return alike == 1 ? system
                      : arena_format(arena, "%s (%s)", system,
                                     traits.machine[0] ? traits.machine : platform->text);
}

static void show_size(struct view view, const char *name, int64_t bytes)
{
    view_text(view, name, size_format(bytes, arena_alloc(view.arena, SIZE_TEXT_SIZE, 1)));
}

static void show_offer(struct view view, const struct offer_list *offers,
                       const struct download_offer *offer)
{
    const struct release *release = offer->release;
    const bool has_starter = offer->starter.content.size > 0;
    const char *archive = has_starter ? strstr(offer->starter.name, ".tar.gz") : NULL;
    view_text(view, "platform", release->id.platform.text);
    view_text(view, "system", title_of(view.arena, offers, &release->id.platform));
    view_text(view, "version", release->id.version.text);
    view_flag(view, "has_starter", has_starter);
    view_text(view, "file", offer->starter.name);
    view_text(view, "program_in_archive",
              archive ? arena_copy(view.arena, offer->starter.name,
                                   (size_t)(archive - offer->starter.name))
                      : NULL);
    show_size(view, "size", has_starter ? offer->starter.content.size : offer->zip_size);
    show_size(view, "zip_size", offer->zip_size);
    show_size(view, "game_size", release->size);
}

static const char *query_of(struct arena *arena, const struct label *track)
{
    return strcmp(track->text, DEFAULT_TRACK) == 0 ? ""
                                                   : arena_format(arena, "?track=%s", track->text);
}

static void show_other_tracks(struct view view, const struct repository *repository,
                              const struct label *track)
{
    struct label_list tracks = {0};
    for (size_t i = 0; i < repository->releases.count; i++) {
        const struct release *release = &repository->releases.items[i];
        for (size_t j = 0; j < release->offers.count; j++)
            add_once(view.arena, &tracks, &release->offers.items[j].track);
    }
    const struct view list = view_list(view, "other_tracks");
    bool any = false;
    for (size_t i = 0; i < tracks.count; i++) {
        if (label_equal(&tracks.items[i], track) ||
            !repository_latest(repository, NULL, &tracks.items[i]))
            continue;
        const struct view item = view_item(list);
        view_text(item, "name", tracks.items[i].text);
        view_text(item, "query", query_of(view.arena, &tracks.items[i]));
        any = true;
    }
    view_flag(view, "has_other_tracks", any);
}

const struct release *offers_show(struct call *call, struct view view, const struct label *track)
{
    const struct repository *repository = call_repository(call);
    const struct platform_traits visitor =
        offers_visitor(request_header(call->request, "User-Agent"));
    const struct offer_list offers = find_offers(call, repository, track);
    const struct download_offer *chosen = choose_offer(&offers, &visitor);
    const char *query = query_of(call->arena, track);
    view_text(view, "track_query", query);
    view_text(view, "chosen_track", query[0] ? track->text : NULL);
    view_text(view, "visitor_system", platform_system_name(visitor.system));
    view_flag(view, "on_phone", visitor.system == SYSTEM_ANDROID || visitor.system == SYSTEM_IOS);
    view_flag(view, "has_offers", offers.count);
    view_flag(view, "has_other_offers", offers.count > (chosen != NULL));
    show_other_tracks(view, repository, track);
    if (chosen)
        show_offer(view_object(view, "offer"), &offers, chosen);
    const struct view others = view_list(view, "other_offers");
    for (size_t i = 0; i < offers.count; i++)
        if (&offers.items[i] != chosen)
            show_offer(view_item(others), &offers, &offers.items[i]);

    const struct release *featured =
        chosen ? chosen->release : repository_latest(repository, NULL, track);
    if (featured && featured->notes[0]) {
        const struct view news = view_object(view, "news");
        view_text(news, "version", featured->id.version.text);
        view_time(news, "published", featured->published_at);
        view_text(news, "html", markdown_to_html(call->arena, featured->notes));
    }
    return featured;
}
