import js from "@eslint/js";
import globals from "globals";

// Paths start at the root of the checkout, where ESLint is run.
export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error" } },
  {
    files: ["tests/clients/*.js", "examples/three/serve.js"],
    languageOptions: { globals: globals.node },
  },
  {
    files: ["examples/**/*.js", "tests/clients/scenes/*.js", "tests/clients/viewer*.js"],
    languageOptions: { globals: globals.browser },
  },
];
