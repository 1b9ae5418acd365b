// Points out what is odd in the part of the map that has been read.
import { find, make, makeButton, setText } from "../../map/dom.js";
import { cellOf } from "../grid.js";
import { parseColor } from "../looks.js";
import { refill } from "../refill.js";
import { namesIn } from "./behaviours_window.js";
import { keyOf } from "./records.js";

/** @typedef {import("./records.js").Resolved} Resolved */
/** @typedef {{ text: string, record?: Resolved, behaviour?: string }} Warning */

const MAX_WARNINGS = 100;

export class WarningsWindow {
    /** @type {Warning[]} */
    warnings = [];
    #shown = "";

    /** @param {import("./editor.js").Editor} editor @param {import("./behaviours_window.js").BehavioursWindow} behaviours @param {(warning: Warning) => void} onChoose */
    constructor(editor, behaviours, onChoose) {
        this.editor = editor;
        this.behaviours = behaviours;
        this.onChoose = onChoose;
    }

    /** It reads every object, so it is not for every frame. */
    check() {
        this.warnings = [];
        for (const warning of this.#find()) if (this.warnings.push(warning) === MAX_WARNINGS) break;
        const key = JSON.stringify(this.warnings.map(({ text, record }) => [text, record && keyOf(record)]));
        if (key === this.#shown) return;
        this.#shown = key;
        const { length } = this.warnings;
        setText(find("#warning-count"), length ? `${length}${length === MAX_WARNINGS ? "+" : ""}` : "");
        const entries = this.warnings.map((warning) => make("li", {}, makeButton(warning.text, () => this.onChoose(warning), { className: "link", name: warning.text })));
        refill(find("#warning-list"), length ? entries : [make("li", { className: "muted" }, "Nothing is odd in the part of the map that you have seen.")]);
        this.editor.view.update();
    }

    /** @param {CanvasRenderingContext2D} context */
    draw(context) {
        const { view } = this.editor;
        for (const { record } of this.warnings) {
            const cell = record && cellOf(record);
            if (cell?.z === view.z) view.outline(context, { x: cell.x + 0.06, y: cell.y + 0.06, width: 0.88, height: 0.88 }, "#ff4d3d");
        }
    }

    /** @returns {Generator<Warning>} */
    *#find() {
        const { model, loader } = this.editor;
        const { list } = this.behaviours;
        for (const { name, failure } of list) if (failure) yield { text: `The behaviour ${name} has failed${failure.line ? ` in line ${failure.line}` : ""}: ${failure.reason}`, behaviour: name };
        for (const records of [model.templates, model.grid.things])
            for (const record of records.values()) {
                for (const name of namesIn(record.overrides.behaviours))
                    if (!list.some((behaviour) => behaviour.name === name)) yield { text: `${record.name} names the behaviour ${name}, which does not exist`, record };
                const { color } = record.overrides;
                if (color !== undefined && !parseColor(color)) yield { text: `The color of ${record.name} is no CSS colour, such as green or #7fb069`, record };
                const cell = record.kind !== "template" && cellOf(record);
                if (!cell) continue;
                const place = model.grid.placeAt(cell);
                if (record.kind === "place" && record !== place) yield { text: `Two places are on ${cell.x}, ${cell.y}, ${cell.z}: ${place?.name} and ${record.name}`, record };
                else if (!place && loader.has(cell)) yield { text: `No place is under ${record.name}, on ${cell.x}, ${cell.y}, ${cell.z}`, record };
            }
    }
}
