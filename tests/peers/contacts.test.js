import assert from "node:assert/strict";
import test from "node:test";
import { pickCities } from "../support/cities.js";
import { ok } from "../support/http.js";
import { SOAK } from "../support/places.js";
import { seeded } from "../support/random.js";
import { addressOf, startServer } from "../support/server.js";

const PEERS = 2000;

function kilometres(a, b) {
    const radians = Math.PI / 180;
    const haversine = (degrees) => Math.sin((degrees * radians) / 2) ** 2;
    const across = Math.cos(a.lat * radians) * Math.cos(b.lat * radians) * haversine(a.lon - b.lon);
    return 12742 * Math.asin(Math.sqrt(haversine(a.lat - b.lat) + across));
}

const median = (numbers) => Float64Array.from(numbers).sort()[numbers.length >> 1];

/** The hops to the farthest peer, which must all be reached. */
function farthest(lists, start) {
    const hops = new Int32Array(lists.length).fill(-1);
    hops[start] = 0;
    const queue = [start];
    for (const peer of queue)
        for (const next of lists[peer])
            if (hops[next] < 0) {
                hops[next] = hops[peer] + 1;
                queue.push(next);
            }
    assert.equal(queue.length, lists.length);
    return hops[queue.at(-1)];
}

async function contactLists(server, places) {
    const numbers = new Map(places.map((_, n) => [addressOf(n), n]));
    const lists = [];
    for (let round = 0; round < 2; round++)
        for (const [n, location] of places.entries()) {
            const { contacts } = await ok(server.register(n, { location }));
            lists[n] = contacts.map(({ address }) => numbers.get(address));
        }
    return lists;
}

for (let seed = 1; seed <= (SOAK ? 10 : 1); seed++)
    test(`lists_of_2000_peers_in_real_cities_are_near_symmetric_and_close_knit_${seed}`, async (t) => {
        const places = pickCities(PEERS, seeded(seed * 7919));
        const lists = await contactLists(await startServer(t), places);
        const given = [];
        const best = [];
        for (const [n, list] of lists.entries()) {
            assert.ok(list.length >= 20 && list.length <= 30, `${list.length} contacts`);
            assert.equal(new Set([n, ...list]).size, list.length + 1);
            assert.ok(list.every((other) => lists[other].includes(n)));
            const distances = Float64Array.from(places, (place) => kilometres(places[n], place));
            given.push(...list.map((other) => distances[other]));
            best.push(...distances.sort().subarray(1, list.length + 1));
        }
        const hops = Math.max(...lists.map((_, n) => farthest(lists, n)));
        const stretch = median(given) / median(best);
        t.diagnostic(`figure: at most ${hops} hops, and contacts ${stretch.toFixed(2)} times as far as the nearest`);
        assert.ok(hops <= 6, `${hops} hops`);
        assert.ok(stretch <= 1.65, `${stretch} times as far`);
    });
