/**
 * A seeded source of numbers from 0 up to 1, with `below(n)` for whole ones.
 * @param {number} seed
 */
export function seeded(seed) {
    let state = seed;
    const next = () => {
        state = (state * 48271) % 2147483647;
        return state / 2147483647;
    };
    return Object.assign(next, { below: (/** @type {number} */ bound) => Math.floor(next() * bound) });
}
