// Adding rules: a rule should cost the same however many there already are.
import { callerAs } from "../admin.js";
import { BUDGET_COLUMNS, budgetColumns, formatNumber, table } from "../figures.js";
import { startMuster } from "../servers.js";

const RULES = 8571;
const PART = RULES / 3;

export async function rules() {
    const server = await startMuster();
    const admin = callerAs(server, "admin");
    const marks = [server.program.cpuSeconds()];
    for (let n = 0; n < RULES; n++) {
        await admin("POST", "/admin/rules", { kind: "deny_address", value: `10.${n >> 8}.${n & 255}.0/24` });
        if ((n + 1) % PART === 0) marks.push(server.program.cpuSeconds());
    }
    const [first, last] = [marks[1] - marks[0], marks[3] - marks[2]];
    const line = [
        `CPU per rule added in the last third of ${RULES.toLocaleString("en")}, beside the first`,
        ...[last, first].map((seconds) => `${formatNumber((seconds / PART) * 1e6)} µs`),
        ...budgetColumns([last / first], "×", { max: 1.5, aim: 1.2 }),
    ];
    return `${table([BUDGET_COLUMNS, line])}\nAll of them took ${formatNumber(marks[3] - marks[0])} s of CPU.`;
}
