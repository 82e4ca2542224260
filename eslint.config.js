const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: ["build/", "corpus/", "examples/adapters/cases/", "loopcheck-failures/"] },
  js.configs.recommended,
  { languageOptions: { sourceType: "commonjs", globals: globals.node } },
  { files: ["**/*.mjs"], languageOptions: { sourceType: "module" } },
  {
    files: ["engines/harness/*.js", "cli/page/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
  {
    files: ["model/**/library/*.js"],
    languageOptions: { globals: { internal: "readonly", members: "readonly" } },
  },
  // Parts of this test run in the page.
  { files: ["cli/tests/page.test.js"], languageOptions: { globals: globals.browser } },
];
