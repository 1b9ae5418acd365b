// Simulated players who walk, take and drop, and the check that no item is lost or doubled.
import assert from "node:assert/strict";
import { seeded } from "../support/random.js";
import { ground, put, template } from "../support/world.js";

export const [WIDTH, HEIGHT, ITEMS] = [18, 6, 60];

/** Counts each taking and dropping on both sides, so a command that took effect twice or by half shows. */
const TALLY = `local function count(self, command)
  self.moves = (self.moves or 0) + 1
  command.actor.moves = (command.actor.moves or 0) + 1
end
return { take = count, drop = count }`;

export async function prepareCrowd(world, count) {
    const at = (i) => [i % WIDTH, Math.floor(i / WIDTH) % HEIGHT];
    await world.behaviour("tally", TALLY);
    await world.edit(
        template("Grass"), template("Pebble", { behaviours: "tally" }), ground(0, 0, WIDTH, HEIGHT),
        Array.from({ length: ITEMS }, (_, i) => put("item", `pebble-${i}`, at(i * 7), { template: "Pebble" })),
        Array.from({ length: count }, (_, i) => put("character", `walker-${i}`, at(i))),
    );
}

/** Plays until `isOver`, and returns how many takes and drops the player saw succeed. */
export async function wander(player, seed, isOver) {
    const random = seeded(7919 * (seed + 1));
    let moves = 0;
    while (!isOver()) {
        const items = [...player.known].filter(([, { type }]) => type === "ITEM");
        const [here] = items.find(([, { X, Y }]) => X === player.self.X && Y === player.self.Y) ?? [];
        const [carried] = items.find(([, { owner }]) => owner) ?? [];
        const command = carried && random() < 0.4 ? ["DROP", carried] : here && random() < 0.7 ? ["TAKE", here] : ["MOVE", "nsew"[Math.floor(random() * 4)]];
        await player.command(...command);
        const refusals = await player.settle();
        for (const text of refusals) assert.match(text, /cannot go that way|no such thing|out of reach/);
        if (command[0] !== "MOVE" && !refusals.length) moves++;
        player.forgetText();
    }
    return moves;
}

export async function assertItemsAddUp(world, players, moves) {
    const { items } = await world.game.get("items?limit=1000");
    assert.equal(items.length, ITEMS);
    for (const { id, properties } of items) assert.deepEqual([Boolean(properties.owner), "x" in properties], properties.moves % 2 ? [true, false] : [false, true], id);
    assert.equal(items.reduce((sum, { properties }) => sum + (properties.moves ?? 0), 0), moves.reduce((a, b) => a + b));
    for (const [index, player] of players.entries()) {
        await player.settle();
        assert.deepEqual([player.isClosed, player.self.moves ?? 0], [false, moves[index]]);
        assert.deepEqual([...player.known].filter(([, { owner }]) => owner).map(([id]) => id).sort(), items.filter(({ properties }) => properties.owner === player.id).map(({ id }) => id).sort());
    }
}
