// Waiting for what happens in the real time of another process.
import { setTimeout as pause } from "node:timers/promises";

/** Tries until `attempt` no longer throws, for what another process does in its own time. */
export async function eventually(attempt) {
    for (const deadline = Date.now() + 60_000; ; await pause(25))
        try {
            return await attempt();
        } catch (error) {
            if (Date.now() > deadline) throw error;
        }
}
