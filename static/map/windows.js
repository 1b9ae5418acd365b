// Windows that float over a map. Each is an element like this, inside the area that it may not leave:
//
//     <section class="window" id="census" hidden><header><h2>Census</h2></header> ... </section>
//
// A button with aria-controls="census" opens and closes it. A window is dragged by its header, or moved
// with the arrow keys while that has the focus. Escape closes it. It gets the events "open" and "close".
// One that is as wide as the area, as on a phone, closes the others when it opens.

const KEY_STEP = 24;

/** @type {Record<string, number[]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

let topmost = 0;

export class FloatingWindow {
    /** @type {Element | null} */
    #opener = null;

    /** @param {HTMLElement} element */
    constructor(element) {
        this.element = element;
        this.area = /** @type {HTMLElement} */ (element.parentElement);
        this.header = /** @type {HTMLElement} */ (element.querySelector("header"));
        this.buttons = document.querySelectorAll(`[aria-controls="${element.id}"]`);
        const title = /** @type {HTMLElement} */ (this.header.firstElementChild);
        title.id = `${element.id}-title`;
        element.setAttribute("role", "dialog");
        element.setAttribute("aria-labelledby", title.id);
        Object.assign(this.header, { tabIndex: 0, title: "Drag, or use the arrow keys, to move" });
        const close = Object.assign(document.createElement("button"), { type: "button", className: "close", textContent: "×", ariaLabel: "Close" });
        this.header.append(close);

        close.addEventListener("click", () => this.close());
        for (const button of this.buttons) button.addEventListener("click", () => (this.#isInFront() ? this.close() : this.open()));
        for (const type of ["pointerdown", "focusin"]) element.addEventListener(type, () => this.#raise());
        element.addEventListener("keydown", (event) => this.#pressKey(event));
        this.header.addEventListener("pointerdown", (event) => event.target !== close && this.#startDrag(event));
        this.area.addEventListener("cover", (event) => /** @type {CustomEvent} */ (event).detail !== this && this.isOpen && this.close());
        const observer = new ResizeObserver(() => this.#keepInside());
        for (const each of [this.area, element]) observer.observe(each);
        this.#showState();
    }

    get isOpen() {
        return !this.element.hidden;
    }

    open({ focus = true } = {}) {
        const wasOpen = this.isOpen;
        if (!wasOpen) this.#opener = document.activeElement;
        this.element.hidden = false;
        this.#showState();
        this.#raise();
        if (this.element.offsetWidth >= this.area.clientWidth) this.area.dispatchEvent(new CustomEvent("cover", { detail: this }));
        if (focus) this.header.focus();
        if (!wasOpen) this.element.dispatchEvent(new Event("open"));
    }

    close() {
        const hadFocus = this.element.contains(document.activeElement);
        this.element.hidden = true;
        this.#showState();
        if (hadFocus) /** @type {HTMLElement | null} */ (this.buttons[0] ?? this.#opener)?.focus();
        this.element.dispatchEvent(new Event("close"));
    }

    #showState() {
        for (const button of this.buttons) button.setAttribute("aria-expanded", String(this.isOpen));
    }

    /** Whether it is open, and no other window covers a part of it. */
    #isInFront() {
        const own = this.element.getBoundingClientRect();
        const covers = (/** @type {HTMLElement} */ other) => {
            const { left, right, top, bottom } = other.getBoundingClientRect();
            return Number(other.style.zIndex) > Number(this.element.style.zIndex) && left < own.right && right > own.left && top < own.bottom && bottom > own.top;
        };
        return this.isOpen && ![.../** @type {NodeListOf<HTMLElement>} */ (this.area.querySelectorAll(".window"))].some(covers);
    }

    #raise() {
        this.element.style.zIndex = String(++topmost);
    }

    /** @param {number} left @param {number} top */
    #place(left, top) {
        const { element, area } = this;
        const [x, y] = [Math.min(left, area.clientWidth - element.offsetWidth), Math.min(top, area.clientHeight - element.offsetHeight)];
        element.style.inset = `${Math.max(y, 0)}px auto auto ${Math.max(x, 0)}px`;
    }

    /** A window that has never been out of place keeps the place that its CSS gives it. */
    #keepInside() {
        const { offsetLeft: left, offsetTop: top, offsetWidth: width, offsetHeight: height } = this.element;
        if (this.isOpen && (left < 0 || top < 0 || left + width > this.area.clientWidth || top + height > this.area.clientHeight)) this.#place(left, top);
    }

    /** @param {PointerEvent} press */
    #startDrag(press) {
        const [left, top] = [this.element.offsetLeft - press.clientX, this.element.offsetTop - press.clientY];
        const follow = (/** @type {PointerEvent} */ event) => this.#place(left + event.clientX, top + event.clientY);
        this.header.setPointerCapture(press.pointerId);
        this.header.addEventListener("pointermove", follow);
        this.header.addEventListener("lostpointercapture", () => this.header.removeEventListener("pointermove", follow), { once: true });
    }

    /** @param {KeyboardEvent} event */
    #pressKey(event) {
        const arrow = event.target === this.header && ARROWS[event.key];
        if (event.defaultPrevented || (!arrow && event.key !== "Escape")) return;
        event.preventDefault();
        if (arrow) this.#place(this.element.offsetLeft + arrow[0] * KEY_STEP, this.element.offsetTop + arrow[1] * KEY_STEP);
        else this.close();
    }
}
