// A seeded mix of writes, and the order in which PostgreSQL committed them.
import { psql, rowsOf } from "../support/postgres.js";
import { addressOf, idOf } from "../support/server.js";

const TABLES = ["reports", "species", "messages", "feedback", "rules", "tokens", "characters", "templates"];

/** Has triggers note each change of a row, in its own transaction and beside Muster's tables. */
export function startTrace(database) {
    psql(database, `CREATE SCHEMA test; CREATE TABLE test.trace (id serial, what text, "row" jsonb);
        CREATE FUNCTION test.note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO test.trace (what, "row") VALUES (TG_OP || ' ' || TG_TABLE_NAME, to_jsonb(coalesce(NEW, OLD))); RETURN NULL; END $$;
        ${TABLES.map((table) => `CREATE TRIGGER note AFTER INSERT OR DELETE OR UPDATE ${table === "rules" ? "OF ended_in" : ""} ON ${table} FOR EACH ROW EXECUTE FUNCTION test.note();`).join("")}`);
}

const bytesOf = (text) => Buffer.from(text.slice(2), "hex");
const sender = (row) => bytesOf(row.address).subarray(12).join(".");
const noteIn = (row) => bytesOf(row.properties).toString().match(/w\d+/)[0];
const KEYS = {
    "INSERT reports": sender,
    "DELETE reports": (row) => `retract ${sender(row)}`,
    "INSERT species": (row) => row.author,
    "DELETE species": (row) => `delete ${row.name}`,
    "UPDATE messages": (row) => row.of_the_day,
    "INSERT feedback": (row) => row.title,
    "INSERT rules": (row) => row.reason,
    "UPDATE rules": (row) => `end ${row.reason}`,
    "INSERT tokens": (row) => row.name,
    "UPDATE tokens": (row) => `revoke ${row.name}`,
    "INSERT characters": noteIn,
    "UPDATE characters": noteIn,
    "DELETE characters": (row) => `delete ${row.id}`,
    "INSERT templates": noteIn,
    "UPDATE templates": noteIn,
};

/** The keys of the committed writes, in order. */
export const committedKeys = (database) => rowsOf(database, "SELECT * FROM test.trace ORDER BY id").map(({ what, row }) => KEYS[what](row));

/**
 * Gives the nth write. `send(server, tokens)` gives a reply. `key` names its row in the trace, and
 * `once` says that a repeat must change nothing. With `mayBeIdle`, it may succeed without a row.
 */
export function writeOf(random, n) {
    const [mark, from] = [`w${n}`, addressOf(n)];
    const pick = (prefix, count) => `${prefix}${random.below(count)}`;
    const as = (role, method, path, body) => (server, tokens) => server.call(method, `/api/v1/${path}`, { body, from, token: tokens[role] });
    const earlier = Math.max(n - 1 - random.below(60), 0);
    // Ids may differ between engines, since PostgreSQL skips those of a failed transaction.
    const remove = (list, field) => async (server, tokens) => {
        const reply = await server.get(`/api/v1/admin/${list}?limit=1000`, { token: tokens.admin });
        const found = reply.json?.[list]?.find((each) => each[field] === `w${earlier}`);
        return as("admin", "DELETE", `admin/${list}/${found?.id ?? 999999}`)(server, tokens);
    };
    const peer = idOf(random.below(40));
    const species = [...new Set([1, 2, 3].map(() => pick("Fern ", 30 + (n >> 5))))].map((name) => ({ name, population: random.below(90), counters: { births: 2 } }));
    const [catalogued, character] = [pick("Fern ", 30), pick("c", 12)];
    const writes = [
        ...Array(12).fill({ key: from, once: true, send: as(null, "POST", "reports", { peer, version: "1.4.0", tick: n, species }) }),
        { key: from, mayBeIdle: true, send: as(null, "POST", "peers/leave", { id: peer }) },
        { key: mark, send: as(null, "POST", "species", { name: catalogued, kind: "Plant", author: mark, version: "1.4.0", code: "AAEC" }) },
        { key: `delete ${catalogued}`, send: as("admin", "DELETE", `admin/species/${encodeURIComponent(catalogued)}`) },
        { key: mark, send: as("admin", "PUT", "admin/messages", { message_of_the_day: mark }) },
        { key: mark, send: as(null, "POST", "bugs", { title: mark, description: "It broke" }) },
        { key: mark, send: as("admin", "POST", "admin/rules", { kind: "deny_species", value: catalogued, reason: mark }) },
        ...Array(2).fill({ key: `end w${earlier}`, once: true, send: remove("rules", "reason") }),
        { key: mark, send: as("admin", "POST", "admin/tokens", { role: "game", name: mark }) },
        { key: `revoke w${earlier}`, send: remove("tokens", "name") },
        { key: `retract ${addressOf(earlier)}`, mayBeIdle: true, send: as("admin", "POST", "admin/retractions", { address: addressOf(earlier) }) },
        ...Array(3).fill({ key: mark, send: as("game", "PUT", `characters/${character}`, { name: pick("Knight ", 8), properties: { note: mark, level: n } }) }),
        { key: `delete ${character}`, send: as("game", "DELETE", `characters/${character}`) },
        { key: mark, send: as("game", "PUT", `templates/${pick("t", 3)}`, { properties: { note: mark } }) },
    ];
    return writes[random.below(writes.length)];
}

/** What a server says of all that the mix writes, without ids and times. */
export async function stateOf(server, { admin }) {
    const state = {};
    const lists = ["population", "species", "characters", "templates", "admin/bugs", "admin/rules", "admin/tokens"];
    for (const path of ["messages", ...lists.map((list) => `${list}?limit=100`)]) {
        const { status, text } = await server.get(`/api/v1/${path}`, { token: admin });
        const isLeftOut = (name, value) => /(^|_)at$|^(as_of|next|refused|change|extinct)$/.test(name) || (name === "id" && typeof value === "number");
        state[path] = [status, JSON.parse(text, (name, value) => (isLeftOut(name, value) ? undefined : value))];
    }
    return state;
}
