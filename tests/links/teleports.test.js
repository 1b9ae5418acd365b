// Many teleports between real games behind NAT, while packets are lost and games are killed.
import assert from "node:assert/strict";
import { test } from "node:test";
import { SOAK } from "../support/places.js";
import { seeded } from "../support/random.js";
import { idOf } from "../support/server.js";
import { startGame } from "./game.js";
import { SERVER_URL, addPlayer, startInternet, withNamespaces } from "./network.js";

const TELEPORTS = SOAK ? 10_000 : 2000;
const AT_ONCE = 48; // for each game
const SPECIES = 5;

/** Gives a record of each creature, and how often code has travelled. */
async function teleportMany(t, kills) {
    const internet = await startInternet(t, { "limits.requests_per_minute": 0 });
    const random = seeded(kills + 1);
    const hosts = [];
    for (const kind of ["open", "home", "home", "home", "symmetric", "symmetric"]) hosts.push(await addPlayer(internet, kind));
    for (const host of hosts) host.lose(5);

    const [creatures, games, restarts] = [[], [], []];
    const run = { creatures, codes: 0, kills: 0 };
    let finish;
    const finished = new Promise((resolve) => (finish = resolve));
    const fill = (game) => {
        while (!game.isKilled && game.open < AT_ONCE && creatures.length < TELEPORTS) {
            const others = games.filter((each) => each !== game);
            game.open++;
            game.say("teleport", random() < 0.5 ? "any" : others[random.below(others.length)].handle, `species${random.below(SPECIES)}`, creatures.length);
            creatures.push({ arrivals: 0 });
            if (creatures.length % Math.ceil(TELEPORTS / (kills + 1)) === 0 && run.kills < kills) restarts.push(restart(run.kills++ % games.length));
        }
        if (creatures.length === TELEPORTS && games.every((each) => each.isKilled || !each.open)) finish();
    };
    const start = async (n) => {
        const game = await startGame(t, SERVER_URL, { host: hosts[n], id: idOf(n) });
        const codes = new Set();
        const take = (line) => {
            const [verb, subject, delivery, state] = line.split(" ");
            const creature = creatures[subject];
            if (verb === "code") run.codes++, (run.repeated ||= codes.has(subject)), codes.add(subject);
            if (verb === "departed") creature.hasDeparted = true;
            if (verb === "arrived") creature.arrivals++;
            if (verb === "refused") run.refused = line;
            if (verb === "outcome") Object.assign(creature, { delivery, isBack: state === subject, line });
            if (verb === "outcome" || verb === "refused") game.open--, fill(game);
        };
        game.open = 0;
        game.lines.forEach(take);
        games[n] = game.on("line", take);
    };
    const restart = async (n) => {
        await games[n].kill();
        await start(n);
        fill(games[n]);
    };
    for (const n of hosts.keys()) await start(n);
    for (const game of games) await game.until(new RegExp(`^contacts ${hosts.length - 1}`));
    games.forEach(fill);
    await finished;
    await Promise.all(restarts);
    await Promise.all(games.map((game) => game.stop()));
    return run;
}

function assertSafe({ creatures, repeated, refused }) {
    assert.deepEqual([creatures.length, repeated, refused], [TELEPORTS, false, undefined]);
    for (const creature of creatures) {
        const { arrivals, delivery, hasDeparted = false, isBack = false } = creature;
        const allowed = { delivered: [1], not_delivered: [0] }[delivery] ?? (hasDeparted ? [0, 1] : [0]);
        assert.ok(allowed.includes(arrivals) && isBack === (hasDeparted && delivery === "not_delivered"), JSON.stringify(creature));
    }
}

const countOf = ({ creatures }, wanted) => creatures.filter(({ delivery }) => delivery === wanted).length;
const summary = (run) =>
    `of ${TELEPORTS} teleports with ${run.kills} kills, ${countOf(run, "delivered")} were delivered, ${countOf(run, "not_delivered")} not delivered, ` +
    `${countOf(run, "unknown")} unknown and ${countOf(run, undefined)} lost their sender. Code travelled ${run.codes} times`;

test("with_five_percent_loss_nearly_all_creatures_are_delivered", withNamespaces, async (t) => {
    const run = await teleportMany(t, 0);
    assertSafe(run);
    t.diagnostic(`figure: ${summary(run)}`);
    assert.ok(countOf(run, "delivered") >= 0.99 * TELEPORTS, summary(run));
});

test("with_games_killed_no_creature_exists_twice", withNamespaces, async (t) => {
    const run = await teleportMany(t, SOAK ? 30 : 6);
    assertSafe(run);
    t.diagnostic(`figure: ${summary(run)}`);
    assert.ok(countOf(run, "delivered") > TELEPORTS / 2 && countOf(run, "delivered") < TELEPORTS, summary(run));
});
