// The GitHub Action. Its inputs are in action.yml.
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");

/** @param {string} name */
const input = (name) => process.env["INPUT_" + name.toUpperCase()]?.trim() ?? "";

/**
 * @param {string} level
 * @param {string} title
 * @param {string} message
 * @param {string} file
 */
function annotate(level, title, message, file) {
  /** @type {(text: string, special: RegExp) => string} */
  const escaped = (text, special) => text.replace(special, encodeURIComponent);
  const property = (/** @type {string} */ text) => escaped(text, /[%\r\n:,]/g);
  const place = file === "" ? "" : `file=${property(file)},`;
  console.log(`::${level} ${place}title=${property(title)}::${escaped(message, /[%\r\n]/g)}`);
}

const installed = "node_modules/.bin/loopcheck";
const command = input("loopcheck") || (fs.existsSync(installed) ? installed : "loopcheck");
const options = ["engine", "preload", "baseline"]
  .filter(input)
  .map((name) => `--${name}=${input(name)}`);
const more = input("arguments")
  .split("\n")
  .map((line) => line.trim())
  .filter(Boolean);
const { status, stdout, stderr, error } = spawnSync(
  command,
  ["conform", "--json", ...options, ...more],
  {
    encoding: "utf8",
    maxBuffer: 1 << 30,
  },
);
process.exitCode = status ?? 2;

if (!stdout) {
  annotate("error", "loopcheck did not run", error?.message ?? stderr, "");
} else {
  const report = JSON.parse(stdout);
  const file = input("preload");
  for (const { rule, explanation, program } of report.failures)
    annotate("error", `${rule} is broken`, `${explanation}\n\n${program}`, file);
  for (const reason of [
    ...report.no_pass,
    ...report.undecided.map((/** @type {any} */ entry) => entry.explanation),
  ])
    annotate("warning", "Inconclusive", reason, file);
  for (const { rule } of report.gone)
    annotate(
      "notice",
      `${rule} no longer fails`,
      "The baseline can be updated.",
      input("baseline"),
    );
  const line = `${report.verdict}: ${report.programs} programs, ${report.failures.length} new findings, ${report.accepted.length} in the baseline`;
  console.log(line);
  const summary = [line, ...report.failures.map((/** @type {any} */ finding) => finding.markdown)];
  if (process.env.GITHUB_STEP_SUMMARY)
    fs.appendFileSync(process.env.GITHUB_STEP_SUMMARY, summary.join("\n\n") + "\n");
}
