// Makes the signature maker follow its form at once. It rewrites the snippets in place and asks the
// server for nothing, so on a slow line too, Copy takes what the form shows.

/** @type {Record<string, [number, number]>} */
const SIZES = { small: [250, 68], large: [400, 150] };

/** The query of a bar's address, with the width and height that may follow it in HTML. */
const BAR = /(\.(?:png|html))\?size=\w+(&(?:amp;)?)theme=[\w.~%-]*(" width="\d+" height="\d+)?/g;

const maker = document.querySelector("#signature");
const form = maker?.querySelector("form");

/** Escapes like the server, so that a ")" cannot end a Markdown link. @param {string} text */
const escapeForUrl = (text) => encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

/** The chosen theme's corner radius. `data-radii` has "small,large" for each theme. @param {HTMLFormElement} form @param {string} size */
function radiusOf(form, size) {
    const themes = [...form.querySelectorAll("select")].find(({ name }) => name === "theme");
    return themes?.dataset.radii?.split(" ")[themes.selectedIndex].split(",")[size === "large" ? 1 : 0] ?? "0";
}

/** Shows the form's choices, and returns them as a query. @param {HTMLFormElement} form */
function follow(form) {
    const choices = new FormData(form);
    const size = String(choices.get("size"));
    const theme = escapeForUrl(String(choices.get("theme")));
    const [width, height] = SIZES[size];
    const restyle = (/** @type {string} */ text) =>
        text.replace(BAR, (_, ending, and, box) => `${ending}?size=${size}${and}theme=${theme}${box ? `" width="${width}" height="${height}` : ""}`);

    for (const snippet of maker?.querySelectorAll("pre") ?? [])
        snippet.textContent = restyle(snippet.textContent ?? "").replace(/(?<=;border-radius:)[\d.]+(?=px"><\/iframe>)/, radiusOf(form, size));
    const picture = maker?.querySelector("img");
    if (picture) Object.assign(picture, { src: restyle(picture.getAttribute("src") ?? ""), width, height });
    return `?size=${size}&theme=${theme}`;
}

if (form) {
    form.querySelector("button")?.remove();
    form.addEventListener("change", () => history.replaceState(null, "", follow(form)));
    // The reader may have chosen before this script arrived, and a browser may restore old choices.
    follow(form);
    addEventListener("pageshow", () => follow(form));
}
