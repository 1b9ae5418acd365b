// The window of the chosen creature.
import { find, plural, setText } from "../../../static/map/dom.js";

/** @type {Record<string, string>} */
const DOINGS = { eat: "Eating", attack: "Attacking", defend: "Defending", reproduce: "Giving birth", sick: "Sick from crowding" };

/** @type {(name: string, value: number, max: number) => void} */
function setMeter(name, value, max) {
    Object.assign(find(`#${name}`), { max, value });
    setText(find(`#${name}-text`), `${value} of ${max}`);
}

/** Keeps what it last showed of a creature that is gone. @param {import("./types.js").State} state */
export function showCreature({ chosen, species, creatures }) {
    const own = species.find(({ number }) => number === chosen?.species);
    find("#creature-body").hidden = !chosen || chosen.dead;
    if (!chosen || !own) return setText(find("#creature-about"), "It is no longer in this world.");
    setText(find("#creature h2"), `${own.name} ${chosen.id}`);
    Object.assign(find("#show-code").dataset, { name: own.name, listing: own.listing });
    setText(find("#creature-about"), chosen.dead ? `A carcass, with ${chosen.energy} of meat left.` : `A ${own.kind} by ${own.author}.`);
    setMeter("energy", chosen.energy, chosen.max_energy);
    setMeter("health", chosen.health, chosen.max_health);
    setText(find("#life"), `${plural(chosen.age, "tick")} old, ${chosen.growth < 100 ? `${chosen.growth}% grown, ` : ""}generation ${chosen.generation}`);
    const doing = DOINGS[creatures.find(([id]) => id === chosen.id)?.[6] ?? ""] ?? (own.kind === "plant" ? "Taking in light" : "Moving or resting");
    setText(find("#doing"), chosen.refused ? `Its request was refused: ${chosen.refused}` : doing);
    const traits = Object.entries(own.traits).filter(([, points]) => points);
    setText(find("#traits"), traits.map(([name, points]) => `${name.replace("_", " ")} ${points}`).join(", ") || "None");
    setText(find("#memory"), chosen.memory);
    setText(find("#log"), chosen.log.map(([tick, line]) => `${tick}  ${line}`).join("\n"));
}
