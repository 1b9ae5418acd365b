import js from "@eslint/js";
import globals from "globals";

export default [
    { ignores: ["build/", "data/", "geo/"] },
    js.configs.recommended,
    { rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" } },
    { ignores: ["static/**", "vivarium/**"], languageOptions: { globals: globals.node } },
    { files: ["static/**", "vivarium/**", "tests/browser/**"], languageOptions: { globals: globals.browser } },
];
