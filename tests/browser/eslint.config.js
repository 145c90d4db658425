// Run from the repository's root, as `npm run lint` does.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" },
  },
  { files: ["tests/browser/**"], languageOptions: { globals: globals.node } },
];
