const js = require("@eslint/js");
const globals = require("globals");

module.exports = [
  { ignores: ["build/", "corpus/", "loopcheck-failures/"] },
  js.configs.recommended,
  { languageOptions: { sourceType: "commonjs", globals: globals.node } },
  {
    files: ["engines/harness/*.js", "cli/page/*.js"],
    languageOptions: { sourceType: "script", globals: globals.browser },
  },
  {
    files: ["model/**/library/*.js"],
    languageOptions: { globals: { internal: "readonly", members: "readonly" } },
  },
  // Parts of this test run in the page.
  { files: ["cli/tests/explain.test.js"], languageOptions: { globals: globals.browser } },
];
