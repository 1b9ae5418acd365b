// What the game sends (view/snapshot.c). Positions are in hundredths of a cell.

/** @typedef {[id: number, species: number, x: number, y: number, growth: number, energy: number, doing: string, isHurt: number]} CreatureRow */

/**
 * @typedef {{ number: number, name: string, kind: string, author: string, color: string, traits: Record<string, number>, sight: number,
 *   population: number, counters: Record<string, number>, history: number[], listing: string, barred: boolean, takes_turns: boolean,
 *   last_failure: string }} Species
 * @typedef {{ id: number, species: number, dead: boolean, energy: number, max_energy: number, health: number, max_health: number,
 *   growth: number, age: number, generation: number, refused: string | null, memory: string, log: [number, string][] }} Chosen
 * @typedef {{ handle: string, path: string, round_trip: number, sent: number, received: number }} Contact
 * @typedef {{ server: string, handle: string, trouble: string, message: string, update: string, contacts: Contact[] }} Network
 * @typedef {{ number: number, species: string, text: string }} Notice
 * @typedef {{ seed: number, tick: number, speed: number, creatures: CreatureRow[], species: Species[], teleporters: number[][],
 *   notices: Notice[], chosen: Chosen | null, network: Network | null }} State
 * @typedef {{ columns: number, rows: number, terrains: string[], cells: string }} Terrain
 */

export {};
