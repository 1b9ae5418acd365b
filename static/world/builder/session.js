// Calls with the console's session. When that has ended, the designer signs in again without leaving the page.
import { find, findInput, setText } from "../../map/dom.js";
import { Api, BASE, Problem } from "../api.js";

export class Session extends Api {
    /** @type {Promise<void> | undefined} */
    #signingIn;

    constructor() {
        super("/admin");
    }

    /** @override @param {string} method @param {string} path @param {object} [body] @returns {Promise<any>} */
    async call(method, path, body) {
        for (;;)
            try {
                await this.#signingIn;
                return await super.call(method, path, body);
            } catch (error) {
                if (!(error instanceof Problem && error.status === 401)) throw error;
                this.#signingIn ??= signIn().then(() => void (this.#signingIn = undefined));
            }
    }
}

/** @returns {Promise<void>} */
function signIn() {
    const [dialog, token] = [/** @type {HTMLDialogElement} */ (find("#sign-in")), findInput("#sign-in input")];
    dialog.onclose = () => dialog.showModal();
    dialog.showModal();
    return new Promise((resolve) => {
        dialog.onsubmit = async (event) => {
            event.preventDefault();
            const reply = await fetch(`${BASE}/admin`, { method: "POST", body: new URLSearchParams({ token: token.value }), redirect: "manual" }).catch(() => undefined);
            const isIn = reply?.type === "opaqueredirect";
            const page = new DOMParser().parseFromString((await reply?.text()) ?? "", "text/html");
            setText(find("#sign-in .fault"), isIn ? "" : (page.querySelector(".fault")?.textContent ?? "The server does not answer."));
            if (!isIn) return;
            [token.value, dialog.onclose] = ["", null];
            dialog.close();
            resolve();
        };
    });
}
