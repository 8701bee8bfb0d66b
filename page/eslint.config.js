import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: ["error", "smart"], "no-var": "error", "prefer-const": "error" } },
  { files: ["src/**"], languageOptions: { globals: globals.browser } },
  { files: ["benches/**", "tests/**"], languageOptions: { globals: globals.node } },
  // Tests also pass functions to the page.
  { files: ["tests/**"], languageOptions: { globals: globals.browser } },
];
