/* The registry against a plain model, through seeded joins, renewals, moves, leavings and expiries.
 */
#include "base/random.h"
#include "server/peers/lease_journal.h"
#include "tests/support/unit.h"

#include <stdlib.h>

enum {
    IDS = 400, /* an id is its own handle */
    CHANNELS = 2,
};

static const struct name channels[CHANNELS] = {{"Moss", "moss"}, {"Fern", "fern"}};

struct model {
    struct registry registry;
    struct lease_journal journal;
    struct random random;
    int64_t now;
    struct {
        size_t channel;
        struct registry_entry families[2]; /* listed while `expires` is after now */
    } ids[IDS];
};

static bool is_listed(const struct model *model, size_t id, bool ipv4)
{
    return model->ids[id].families[ipv4].expires > model->now;
}

static void register_one(struct model *model, size_t id, int64_t lease)
{
    struct random *random = &model->random;
    const bool ipv4 = random_below(random, 4) != 0;
    struct registry_entry entry = model->ids[id].families[ipv4];
    if (!entry.port || random_below(random, 3) == 0) {
        const uint8_t mapped = ipv4 ? 0xff : 0;
        const uint8_t host = (uint8_t)random_next(random);
        entry.address = (struct address){{0x20, [10] = mapped, mapped, 198, 18, host % 8, host}};
        entry.address.bytes[0] *= !ipv4;
        entry.port = (uint16_t)(1 + random_below(random, 4));
        entry.place.cell = (uint32_t)random_below(random, 12); /* with PLACE_NOWHERE among them */
        model->ids[id].channel = random_below(random, 5) == 0;
    }
    const struct version version = {{1, 4, (int64_t)random_below(random, 2)}, 3};
    entry.handle = id;
    struct groups *groups = &model->registry.groups;
    entry.version_group = groups_hold(groups, &channels[model->ids[id].channel], &version, NULL);
    entry.expires = model->now + lease;
    registry_put(&model->registry, registry_find(&model->registry, id, ipv4), &entry);
    lease_journal_add_registration(&model->journal, &entry, model->now);
    groups_release(groups, entry.version_group);

    for (size_t other = 0; other < IDS; other++) {
        struct registry_entry *old = &model->ids[other].families[ipv4];
        if (old->port == entry.port && address_equal(&old->address, &entry.address))
            old->expires = 0;
    }
    entry.version_group = NULL;
    model->ids[id].families[ipv4] = entry;
}

struct graph {
    size_t members;
    size_t counts[IDS];
    size_t lists[IDS][MAX_CONTACTS];
};

static void read_graph(struct model *model, size_t channel, bool ipv4, struct graph *graph)
{
    for (size_t id = 0; id < IDS; id++) {
        const uint32_t peer = registry_find(&model->registry, id, ipv4);
        assert_int_equal(peer != 0, is_listed(model, id, ipv4));
        if (!peer || model->ids[id].channel != channel)
            continue;
        graph->members++;
        uint32_t contacts[MAX_CONTACTS];
        graph->counts[id] = registry_contacts(&model->registry, peer, contacts);
        for (size_t i = 0; i < graph->counts[id]; i++) {
            const struct peer *contact = registry_peer(&model->registry, contacts[i]);
            const size_t other = graph->lists[id][i] = contact->handle;
            assert_true(other != id && is_listed(model, other, ipv4));
            assert_int_equal(model->ids[other].channel, channel);
            assert_true(
                address_equal(&contact->address, &model->ids[other].families[ipv4].address));
        }
    }
}

static size_t times_listed(const struct graph *graph, size_t by, size_t id)
{
    size_t times = 0;
    for (size_t i = 0; i < graph->counts[by]; i++)
        times += graph->lists[by][i] == id;
    return times;
}

static void assert_symmetric_and_connected(const struct graph *graph)
{
    size_t queue[IDS] = {0};
    while (!graph->counts[queue[0]])
        assert_true(++queue[0] < IDS);
    bool seen[IDS] = {false};
    seen[queue[0]] = true;
    size_t reached = 1;
    for (size_t next = 0; next < reached; next++) {
        const size_t id = queue[next];
        if (graph->members <= MAX_CONTACTS + 1)
            assert_int_equal(graph->counts[id], graph->members - 1);
        else
            assert_in_range(graph->counts[id], 20, 30);
        for (size_t i = 0; i < graph->counts[id]; i++) {
            const size_t other = graph->lists[id][i];
            assert_int_equal(times_listed(graph, other, id), 1);
            if (!seen[other])
                queue[reached++] = other;
            seen[other] = true;
        }
    }
    assert_int_equal(reached, graph->members);
}

static void assert_counts(const struct model *model)
{
    int64_t counts[CHANNELS] = {0};
    for (size_t id = 0; id < IDS; id++)
        counts[model->ids[id].channel] += is_listed(model, id, true) || is_listed(model, id, false);
    for (size_t id = 0; id < IDS; id++) {
        const struct peer *peer =
            registry_peer(&model->registry, registry_find(&model->registry, id, true));
        if (!peer)
            continue;
        assert_int_equal(peer->version_group->group->peers, counts[model->ids[id].channel]);
        int64_t on_network = 0;
        for (size_t other = 0; other < IDS; other++)
            on_network += is_listed(model, other, true) &&
                          address_equal(&model->ids[other].families[true].address, &peer->address);
        assert_int_equal(endpoints_on_network(&model->registry.endpoints, &peer->address),
                         on_network);
    }
    const struct groups *groups = &model->registry.groups;
    assert_int_equal(groups->peers, counts[0] + counts[1]);
    assert_int_equal(groups->channels.count, !!counts[0] + !!counts[1]);
    if (groups->peers)
        assert_int_equal(groups->ranked_channels[0]->peers, MAX(counts[0], counts[1]));
}

static void assert_sound(struct model *model)
{
    for (size_t i = 0; i < 2 * CHANNELS; i++) {
        struct graph *graph = memory_alloc(1, sizeof *graph);
        read_graph(model, i / 2, i % 2, graph);
        if (graph->members > 1)
            assert_symmetric_and_connected(graph);
        free(graph);
    }
    assert_counts(model);
}

/* Puts a registry that is rebuilt from the journal in place of the model's. */
static void restart(struct model *model, const struct secret *secret, int64_t lease)
{
    registry_free(&model->registry);
    registry_init(&model->registry, secret, 2);
    const struct span batch = {model->journal.bytes.data, model->journal.bytes.length};
    assert_true(lease_journal_replay(&model->registry, &(struct stamps){0}, batch, lease,
                                     (struct instant){model->now, model->now}));
    registry_make_rings(&model->registry);
}

static void live_through(uint64_t seed)
{
    const struct secret secret = {{(uint8_t)seed}};
    struct model *model = memory_alloc(1, sizeof *model);
    model->random.state = seed;
    registry_init(&model->registry, &secret, 2);
    /* The lease sets how many there are: from a handful, across 31, to most of the ids. */
    const int64_t lease = 40 << seed % 5;
    const size_t rings_from = seed % 3 * 600;
    for (size_t step = 0; step < 2500; step++) {
        if (step == rings_from)
            registry_make_rings(&model->registry);
        if (step > rings_from && step % 500 == 0)
            restart(model, &secret, lease);
        const size_t id = random_below(&model->random, IDS);
        if (random_below(&model->random, 10) == 0) {
            assert_int_equal(registry_remove(&model->registry, id),
                             is_listed(model, id, true) || is_listed(model, id, false));
            lease_journal_add_leaving(&model->journal, id, 0);
            model->ids[id].families[0].expires = model->ids[id].families[1].expires = 0;
        } else {
            register_one(model, id, lease);
        }
        model->now += random_below(&model->random, 500) ? 1 : lease / 2;
        while (registry_expire(&model->registry, model->now, 3))
            continue;
        if (step % 20 == 0 && step >= rings_from)
            assert_sound(model);
    }
    registry_free(&model->registry);
    lease_journal_free(&model->journal);
    free(model);
}

TEST(lists_stay_symmetric_and_connected_through_joins_moves_expiries_and_restarts)
{
    for (uint64_t seed = 0; seed < (getenv("SOAK") ? 200 : 5); seed++)
        live_through(seed);
}

RUN_TESTS(
    cmocka_unit_test(lists_stay_symmetric_and_connected_through_joins_moves_expiries_and_restarts))
