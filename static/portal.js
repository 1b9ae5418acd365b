// What scripts add to pages that already work without them: local times, copy buttons, values on
// hover, and fresh figures.

const REFRESH_EVERY = 30_000;

const dayAndTime = new Intl.DateTimeFormat("en-GB", {
    day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});
const dayInUtc = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeZone: "UTC" });
const timeOfDay = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });

/**
 * @param {string} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
function make(tag, className, ...children) {
    const element = Object.assign(document.createElement(tag), { className });
    element.append(...children);
    return element;
}

/** @param {ParentNode} root */
function showLocalTimes(root) {
    for (const time of root.querySelectorAll("time"))
        if (time.dateTime.includes("T")) time.textContent = dayAndTime.format(new Date(time.dateTime));
    for (const tick of root.querySelectorAll("[data-at]"))
        tick.textContent = timeOfDay.format(Number(tick.getAttribute("data-at")));
    for (const zone of root.querySelectorAll("[data-zone]")) zone.textContent = "local time";
}

/** @param {ParentNode} root */
function addCopyButtons(root) {
    for (const text of root.querySelectorAll(".snippet > pre")) {
        const button = make("button", "", "Copy");
        button.setAttribute("type", "button");
        button.addEventListener("blur", () => (button.textContent = "Copy"));
        button.addEventListener("click", async () => {
            getSelection()?.selectAllChildren(text);
            // Without HTTPS there is no clipboard, and the selection is what we can offer.
            const copied = await navigator.clipboard?.writeText(text.textContent ?? "").then(() => true, () => false);
            button.textContent = copied ? "Copied" : "Selected";
        });
        text.after(button);
    }
}

/**
 * @typedef {{name: string, style: string, values: (number | null)[], peaks?: (number | null)[]}} Series
 * @typedef {{from: number, step: number, prefix: string, suffix: string, series: Series[]}} Chart
 */

/**
 * @param {Chart} chart
 * @param {number} index
 */
function readoutAt(chart, index) {
    const at = chart.from + index * chart.step;
    const spell = (/** @type {number} */ value) =>
        chart.prefix + value.toLocaleString("en-GB", { maximumFractionDigits: 1 }) + chart.suffix;
    const rows = chart.series.map(({ name, style, values, peaks }) => {
        const [value, peak] = [values[index], peaks?.[index]];
        const figure = value === null ? "no data" : spell(value) + (peak && peak > value ? ` (peak ${spell(peak)})` : "");
        return make("p", style, make("i", ""), make("bdi", "", name), make("b", "", figure));
    });
    return [make("p", "muted", (chart.step % 86_400_000 ? dayAndTime : dayInUtc).format(at)), ...rows];
}

/** @param {HTMLElement} canvas */
function addReadout(canvas) {
    /** @type {Chart} */
    const chart = JSON.parse(canvas.dataset.chart ?? "");
    const count = chart.series[0].values.length;
    const [cursor, readout] = [make("div", "cursor"), make("div", "readout")];
    readout.setAttribute("role", "status");
    let current = count - 1;

    const show = (/** @type {number} */ index) => {
        current = Math.max(0, Math.min(count - 1, index));
        readout.replaceChildren(...readoutAt(chart, current));
        if (!cursor.isConnected) canvas.append(cursor, readout);
        const x = ((current + 0.5) / count) * canvas.clientWidth;
        const beside = x > canvas.clientWidth / 2 ? x - readout.offsetWidth - 10 : x + 10;
        cursor.style.left = `${x}px`;
        readout.style.left = `${Math.max(0, Math.min(beside, canvas.clientWidth - readout.offsetWidth))}px`;
    };
    const hide = () => [cursor, readout].forEach((element) => element.remove());
    const follow = (/** @type {PointerEvent} */ event) =>
        show(Math.floor(((event.clientX - canvas.getBoundingClientRect().left) / canvas.clientWidth) * count));

    canvas.tabIndex = 0;
    canvas.addEventListener("pointermove", follow);
    canvas.addEventListener("pointerdown", follow);
    canvas.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && hide());
    canvas.addEventListener("focus", () => show(current));
    canvas.addEventListener("blur", hide);
    canvas.addEventListener("keydown", (event) => {
        const moves = new Map([["ArrowLeft", -1], ["ArrowRight", 1], ["PageUp", -10], ["PageDown", 10], ["Home", -count], ["End", count]]);
        if (event.key === "Escape") hide();
        if (!moves.has(event.key)) return;
        event.preventDefault();
        show(current + (moves.get(event.key) ?? 0));
    });
}

/** @param {ParentNode} root */
function enhance(root) {
    showLocalTimes(root);
    addCopyButtons(root);
    for (const canvas of root.querySelectorAll("[data-chart]")) if (canvas instanceof HTMLElement) addReadout(canvas);
}

/** Replaces each [data-live] part with the server's present one, unless the reader is using it. */
async function refresh() {
    if (document.hidden) return;
    const reply = await fetch(location.href).catch(() => null);
    if (!reply?.ok) return;
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    for (const part of document.querySelectorAll("[data-live]")) {
        const replacement = fresh.getElementById(part.id);
        if (!replacement || part.matches(":focus-within") || part.querySelector(".readout, .scroll:hover")) continue;
        part.replaceWith(replacement);
        enhance(replacement);
    }
}

enhance(document);
if (document.querySelector("[data-live]")) {
    setInterval(refresh, REFRESH_EVERY);
    document.addEventListener("visibilitychange", refresh);
}
