// The console's fields for a time. Without scripts, they and every time on the page are in UTC. With
// scripts the page shows the reader's own zone, so the fields take that zone too.

const TYPED = /^(\d{4}-\d\d-\d\d)(?:[T ]+(\d\d?:\d\d(?::\d\d)?))?$/;
/** As the page shows a time, such as "29 Dec 2026, 20:55 GMT-5". */
const SHOWN = /^(\d\d? [A-Z][a-z]+ \d{4}), (\d\d:\d\d) \S+$/;

/** Returns a time such as "2026-01-05 12:00", in the reader's zone. @param {Date} time */
function localText(time) {
    const shifted = new Date(time.getTime() - time.getTimezoneOffset() * 60_000);
    return shifted.toISOString().replace("T", " ").replace(/(:00)?\.\d+Z$/, "");
}

/**
 * Returns the time that a text means in the reader's zone. Returns null for any other text, such as
 * one with a zone of its own, which the server then reads or refuses.
 * @param {string} text
 * @param {boolean} isEnd whether a bare date means the end of that day
 */
function readLocal(text, isEnd) {
    const [, day, clock] = text.match(SHOWN) ?? [];
    if (day) return new Date(`${day} ${clock}`);
    const [, date, time] = text.match(TYPED) ?? [];
    const parsed = new Date(`${date}T${(time ?? "00:00").replace(/^\d:/, "0$&")}`);
    // Date reads 30 February as a day in March.
    if (!parsed.toJSON() || !localText(parsed).startsWith(date)) return null;
    if (isEnd && !time) parsed.setDate(parsed.getDate() + 1);
    return parsed;
}

/**
 * Returns a field's value from the server, where a time without a zone is in UTC, in the reader's zone.
 * @param {string} given
 * @param {boolean} isEnd
 */
function shownText(given, isEnd) {
    const [, date, time] = given.match(TYPED) ?? [];
    if (!date && !/^\d{4}-.*(Z|[+-]\d\d:\d\d)$/.test(given)) return given;
    const parsed = new Date(date ? `${date}T${time ?? (isEnd ? "24:00" : "00:00")}Z` : given);
    return parsed.toJSON() && (!date || new Date(date).toJSON().startsWith(date)) ? localText(parsed) : given;
}

for (const label of document.querySelectorAll("[data-input-zone]")) label.textContent = "your time";

for (const input of document.querySelectorAll("input")) {
    if (!input.dataset.time) continue;
    // A value from the server is sent back as it came, since an hour repeats when clocks go back.
    const given = input.defaultValue;
    const shown = shownText(given, input.dataset.time === "end");
    if (input.value === given) input.value = shown;
    input.form?.addEventListener("formdata", ({ formData }) => {
        const typed = readLocal(input.value.trim(), input.dataset.time === "end")?.toJSON()?.replace(".000", "");
        formData.set(input.name, input.value === shown ? given : (typed ?? input.value));
    });
}
