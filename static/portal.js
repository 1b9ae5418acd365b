// What scripts add to pages that already work without them: local times, copy buttons, values on
// hover, and fresh figures.

const REFRESH_EVERY = 30_000;
const ANSWER_WITHIN = 10_000;
const FOCUSABLE = "a, button, summary, [tabindex]";

const dayAndTime = new Intl.DateTimeFormat("en-GB", {
    day: "numeric", month: "short", year: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short",
});
const timeOfDay = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });
const timeToTheSecond = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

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
}

/**
 * Puts a chart's time axis in the reader's zone, and names the zone in its legend.
 * @param {HTMLElement} canvas
 * @param {Chart} chart
 */
function showLocalAxis(canvas, chart) {
    const span = chart.step * chart.series[0].values.length;
    for (const tick of canvas.querySelectorAll("[data-at]")) {
        const format = tick.textContent?.length === "12:00:00".length ? timeToTheSecond : timeOfDay;
        tick.textContent = format.format(Number(tick.getAttribute("data-at")));
    }
    // A tick at midnight or noon keeps its label, and moves to where the reader's clock shows that.
    for (const tick of canvas.querySelectorAll("[data-clock]")) {
        const inUtc = Number(tick.getAttribute("data-clock"));
        const place = (inUtc + new Date(inUtc).getTimezoneOffset() * 60_000 - chart.from) / span;
        if (place < 0 || place > 0.97) tick.remove();
        for (const name of ["x", "x1", "x2"]) tick.querySelector(`[${name}]`)?.setAttribute(name, `${100 * place}%`);
    }
    const zone = dayAndTime.formatToParts(chart.from + span).find(({ type }) => type === "timeZoneName");
    for (const label of canvas.parentElement?.querySelectorAll("[data-zone]") ?? []) label.textContent = zone?.value ?? "local time";
}

/**
 * Resolves to whether the text is on the clipboard. Either way, it is left selected.
 * @param {Element} element
 */
async function copy(element) {
    getSelection()?.selectAllChildren(element);
    // A page without HTTPS has no navigator.clipboard, but may still copy its selection.
    if (!navigator.clipboard) return document.execCommand("copy");
    return navigator.clipboard.writeText(element.textContent ?? "").then(() => true, () => document.execCommand("copy"));
}

/** @param {ParentNode} root */
function addCopyButtons(root) {
    for (const text of root.querySelectorAll(".snippet > pre")) {
        const button = make("button", "copy", "Copy");
        button.setAttribute("type", "button");
        button.addEventListener("blur", () => (button.textContent = "Copy"));
        button.addEventListener("click", async () => (button.textContent = (await copy(text)) ? "Copied" : "Selected"));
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
    return [make("p", "muted", dayAndTime.format(at)), ...rows];
}

/**
 * @param {HTMLElement} canvas
 * @param {Chart} chart
 */
function addReadout(canvas, chart) {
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
    for (const canvas of root.querySelectorAll("[data-chart]")) {
        if (!(canvas instanceof HTMLElement)) continue;
        const chart = JSON.parse(canvas.dataset.chart ?? "");
        showLocalAxis(canvas, chart);
        addReadout(canvas, chart);
    }
}

let freshAt = Date.now();
const staleNotice = make("p", "stale-notice");
staleNotice.setAttribute("role", "alert");

/**
 * Shows or removes the notice that the figures are old. An element with data-stale has a text, such
 * as "Now", that holds only while they are fresh, and the attribute has the one for when they are not.
 * @param {boolean} stale
 */
function showStale(stale) {
    if (stale === staleNotice.isConnected) return;
    staleNotice.textContent = `These figures are stale: the server has not updated them since ${dayAndTime.format(freshAt)}. Still trying.`;
    if (stale) document.body.append(staleNotice);
    else staleNotice.remove();
    for (const label of document.querySelectorAll("[data-stale]")) {
        const other = label.getAttribute("data-stale");
        label.setAttribute("data-stale", label.textContent ?? "");
        label.textContent = other;
    }
}

/**
 * Resolves to this page as the server has it now, or to null. A page without any of the live parts
 * is another page, such as the console's sign-in after a session has ended.
 */
async function fetchPage() {
    try {
        const reply = await fetch(location.href, { signal: AbortSignal.timeout(ANSWER_WITHIN) });
        const page = new DOMParser().parseFromString(await reply.text(), "text/html");
        return reply.ok && page.querySelector("[data-live]") ? page : null;
    } catch {
        return null;
    }
}

/** Replaces each [data-live] part with the server's present one, unless the reader is using it. */
async function refresh() {
    if (document.hidden) return;
    const fresh = await fetchPage();
    showStale(!fresh);
    if (!fresh) return;
    freshAt = Date.now();
    for (const part of document.querySelectorAll("[data-live]")) {
        const replacement = fresh.getElementById(part.id);
        // A click is lost if its element is replaced while the button is down.
        if (!replacement || part.matches(":active") || part.querySelector(".readout, :is(input, select, textarea):focus")) continue;
        const selection = getSelection();
        if (selection && !selection.isCollapsed && selection.containsNode(part, true)) continue;
        const focused = [...part.querySelectorAll(FOCUSABLE)].findIndex((each) => each === document.activeElement);
        const scrolled = [...part.querySelectorAll(".scroll")].map((each) => [each.scrollLeft, each.scrollTop]);
        part.replaceWith(replacement);
        enhance(replacement);
        replacement.querySelectorAll(".scroll").forEach((each, i) => each.scrollTo(scrolled[i]?.[0] ?? 0, scrolled[i]?.[1] ?? 0));
        const successor = replacement.querySelectorAll(FOCUSABLE)[focused];
        if (successor instanceof HTMLElement) successor.focus({ preventScroll: true });
    }
}

enhance(document);
if (document.querySelector("[data-live]")) {
    setInterval(refresh, REFRESH_EVERY);
    document.addEventListener("visibilitychange", refresh);
}
