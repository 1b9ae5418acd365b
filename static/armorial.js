// Makes the signature maker follow its form at once. The server words the snippets, as it does
// without scripts.

const maker = document.querySelector("#signature");
const form = maker?.querySelector("form");
let latest = "";

/** @param {Document} fresh */
function show(fresh) {
    const picture = fresh.querySelector("#signature .preview img");
    if (picture) maker?.querySelector(".preview")?.replaceChildren(picture);
    const snippets = fresh.querySelectorAll("#signature pre");
    maker?.querySelectorAll("pre").forEach((snippet, i) => (snippet.textContent = snippets[i].textContent));
}

/** @param {HTMLFormElement} form */
async function follow(form) {
    const choices = [...form.querySelectorAll("select")].map(({ name, value }) => [name, value]);
    const query = (latest = `?${new URLSearchParams(choices)}`);
    const reply = await fetch(query).catch(() => undefined);
    if (!reply?.ok) return form.submit();
    const page = await reply.text();
    if (query !== latest) return;
    show(new DOMParser().parseFromString(page, "text/html"));
    history.replaceState(null, "", query);
}

form?.querySelector("button")?.remove();
form?.addEventListener("change", () => follow(form));
