/* The front page. */
#include "handlers/portal/operations.h"
#include "handlers/portal/statistics/authors.h"
#include "handlers/portal/statistics/species_view.h"
#include "handlers/render/chart.h"

enum {
    LEADERS = 10,
    SHORT_LIST = 5,
};

struct scored {
    const struct contender *species;
    int64_t score;
    struct change change;
};

static int highest_first(const void *first, const void *second)
{
    const struct scored *a = first;
    const struct scored *b = second;
    return a->score != b->score ? ORDER(b->score, a->score) : ORDER(a->species, b->species);
}

/* Each gives a species' score on one short list. Only those above 0 are on it. */
typedef int64_t scoring(const struct contest *contest, const struct scored *one);

static int64_t rise(const struct contest *contest UNUSED, const struct scored *one)
{
    return one->change.after - one->change.before;
}

static int64_t fall(const struct contest *contest, const struct scored *one)
{
    return -rise(contest, one);
}

static int64_t if_in_range(const struct contest *contest, int64_t time)
{
    const bool before_end =
        filter_is_live(contest->call, contest->filter) || time < *contest->filter->to;
    return time >= contest->timeline.buckets.from && before_end ? time : 0;
}

static int64_t arrival(const struct contest *contest, const struct scored *one)
{
    return if_in_range(contest, one->species->first_seen);
}

static int64_t extinction(const struct contest *contest, const struct scored *one)
{
    return one->species->everywhere ? 0 : if_in_range(contest, one->species->last_seen);
}

static int64_t peak(const struct contest *contest UNUSED, const struct scored *one)
{
    return one->species->peak;
}

static void show_short_lists(const struct contest *contest, struct view view)
{
    static const struct {
        const char *name;
        scoring *score;
    } lists[] = {{"risers", rise},
                 {"fallers", fall},
                 {"newcomers", arrival},
                 {"extinctions", extinction},
                 {"records", peak}};
    const size_t count = contest->ranking.species.count;
    struct scored *all = arena_alloc(view.arena, count, sizeof *all);
    for (size_t i = 0; i < count; i++) {
        all[i].species = &contest->ranking.species.items[i];
        all[i].change = contenders_change(contest, all[i].species);
    }
    for (size_t l = 0; l < COUNT_OF(lists); l++) {
        for (size_t i = 0; i < count; i++)
            all[i].score = lists[l].score(contest, &all[i]);
        memory_sort(all, count, sizeof *all, highest_first);
        const struct view list = view_list(view, lists[l].name);
        for (size_t i = 0; i < MIN(count, SHORT_LIST) && all[i].score > 0; i++) {
            const struct view item = view_item(list);
            contenders_show(contest, item, all[i].species);
            contenders_show_change(item, all[i].change);
        }
    }
}

static void show_totals(const struct contest *contest, struct view view)
{
    struct call *call = contest->call;
    const struct slice *slice = &contest->filter->slice;
    const struct instant now = call->caller->now;
    const int64_t peers = peers_count(call->app->peers, slice, now);
    view_count(view, "peers_online", peers);
    view_amount(view, "reporting", contest->ranking.peers, "world", "worlds");
    view_count(view, "creatures", contest->ranking.total);
    view_count(view, "species_alive", contest->ranking.living);
    view_count(view, "species_ever", (int64_t)contest->ranking.species.count);
    view_flag(view, "is_empty",
              !peers && !contest->ranking.species.count && !filter_query(call)[0]);

    const struct series_row total = history_find(&contest->timeline, NULL);
    const struct contender whole = {.everywhere = contest->ranking.total_everywhere,
                                    .series = total};
    contenders_show_change(view, contenders_change(contest, &whole));
    contenders_show_record(view, "creatures_record", &total, whole.everywhere, now.wall);
    contenders_show_peers_record(call, view, &contest->timeline, slice);

    const struct series series = history_read(&contest->timeline, &total);
    struct chart chart = {"population_chart", "Population", &contest->timeline, SCALE_AMOUNT,
                          filter_data_link(call, contest->filter, &contest->timeline, NULL, 0)};
    chart_add_population(&chart, "All creatures", &series);
    chart_show(view, &chart);
}

static struct problem get_overview(struct call *call, const void *input, void *output UNUSED)
{
    struct contest contest;
    TRY(contenders_read(call, input, &contest));
    const struct view view = page_start(call, "overview", "Overview");
    filter_show(call, view, contest.filter);
    show_totals(&contest, view);
    show_short_lists(&contest, view);
    const struct view leaders = view_list(view, "leaders");
    for (int64_t i = 0; i < MIN(contest.ranking.living, LEADERS); i++)
        contenders_show_trend(&contest, view_item(leaders), &contest.ranking.species.items[i]);
    view_flag(view, "has_leaders", contest.ranking.living);
    const struct slice *slice = &contest.filter->slice;
    if (!slice->channel.key && !slice->version.count && !slice->country)
        authors_show_champions(call, view);
    return page_render(call, "overview", view);
}

const struct operation overview_operations[] = {
    {PAGE("/", "overview"), .input = &filter_type, .run = get_overview},
    OPERATIONS_END,
};
