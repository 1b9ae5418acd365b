// Formats measurements as the lines of a table, and compares them with their budgets.

/** @typedef {{ seconds: number, rounds: number, million: number, minutes: number }} Options */
/** @typedef {{ max?: number, min?: number, aim: number }} Budget */

export const BUDGET_COLUMNS = ["Work", "Muster", "Reference", "Figure (range)", "Must reach", "Aim", ""];

/** @type {(number: number) => string} */
export const formatNumber = (number) => number.toLocaleString("en", { maximumSignificantDigits: 3 });

/** @type {(number: number) => string} */
export function formatBytes(number) {
    const power = Math.min(Math.floor(Math.log10(Math.max(number, 1)) / 3), 4);
    return `${formatNumber(number / 1000 ** power)} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}

/** @type {(numbers: ArrayLike<number>, shares: number[]) => number[]} */
export function percentiles(numbers, shares) {
    const sorted = Float64Array.from(numbers).sort();
    return shares.map((share) => sorted[Math.max(Math.ceil(sorted.length * share) - 1, 0)]);
}

/** @type {(numbers: number[]) => number} */
export const median = (numbers) => percentiles(numbers, [0.5])[0];

/**
 * Returns the last four of BUDGET_COLUMNS. The median of the figures is compared with the budget.
 * @param {number[]} figures @param {string} unit @param {Budget} budget
 */
export function budgetColumns(figures, unit, { max, min, aim }) {
    const [low, figure, high] = percentiles(figures, [0, 0.5, 1]);
    const limit = max ?? min ?? aim;
    const reaches = (/** @type {number} */ bound) => (max ? figure <= bound : figure >= bound);
    return [
        `${formatNumber(figure)}${unit}${figures.length > 1 ? ` (${formatNumber(low)} to ${formatNumber(high)})` : ""}`,
        `${max ? "≤" : "≥"} ${limit}${unit}`,
        `${aim}${unit}`,
        reaches(aim) ? "aim met" : reaches(limit) ? "holds" : "MISSED",
    ];
}

/**
 * Measures Muster and its reference in alternating order, and returns the table line for their ratio.
 * @param {{ work: string, unit: string, rounds: number, budget: Budget }} row
 * @param {() => Promise<number>} ours @param {() => Promise<number>} theirs
 */
export async function compare({ work, unit, rounds, budget }, ours, theirs) {
    /** @type {number[][]} */
    const sides = [[], []];
    for (let round = 0; round < rounds; round++)
        for (const side of round % 2 ? [1, 0] : [0, 1]) sides[side].push(await [ours, theirs][side]());
    const ratios = sides[0].map((figure, round) => figure / sides[1][round]);
    return [work, ...sides.map((figures) => `${formatNumber(median(figures))}${unit}`), ...budgetColumns(ratios, "×", budget)];
}

/** Formats a Markdown table, with the first line as its header. @param {string[][]} lines */
export function table(lines) {
    const widths = lines[0].map((_, column) => Math.max(3, ...lines.map((line) => line[column].length)));
    const withRule = [lines[0], widths.map((width) => "-".repeat(width)), ...lines.slice(1)];
    return withRule.map((line) => `| ${line.map((cell, i) => cell.padEnd(widths[i])).join(" | ")} |\n`).join("");
}
