// The console without a browser.
import assert from "node:assert/strict";

export const postForm = (server, path, fields, headers = {}) =>
    server.post(path, new URLSearchParams(fields).toString(), { headers: { "Content-Type": "application/x-www-form-urlencoded", ...headers } });

export async function signIn(server, token) {
    const reply = await postForm(server, "/admin", { token: ` ${token}\r\n` });
    assert.equal(reply.status, 303);
    const [cookie] = reply.headers["set-cookie"];
    const headers = { Cookie: `other=1; ${cookie.split(";")[0]}` };
    const form_key = (await server.get("/admin", { headers })).text.match(/name="form_key" value="(\w+)"/)[1];
    return { cookie, headers, form_key };
}
