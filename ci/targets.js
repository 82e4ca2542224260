// See ci/targets.
const { execFileSync, spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { confirm } = require("./confirm");
const targets = require("./target_list");

/** @typedef {import("./confirm").Finding} Finding */
/** @typedef {import("./target_list").Target} Target */
/** @typedef {{ target: Target, version: string, programs: number, confirmed: Finding[], unconfirmed: Finding[] }} Row */

const root = path.join(__dirname, "..");
const folder = path.join(root, "build/targets");
const loopcheck = process.env.LOOPCHECK ?? path.join(root, "build/release/bin/loopcheck");

/** @param {Target} target */
function environmentOf({ engines = "engines/bin" }) {
  const folders = [engines, "node_modules/.bin"].map((name) => path.join(folder, name));
  return { ...process.env, PATH: [...folders, process.env.PATH].join(":") };
}

function install() {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, "package.json"), "{}\n");
  const names = targets.flatMap(({ packages }) => (packages ? packages.split(" ") : []));
  const options = [
    "--silent",
    "--no-audit",
    "--no-fund",
    "--no-update-notifier",
    "--legacy-peer-deps",
  ];
  execFileSync("npm", ["install", ...options, ...names.map((name) => name + "@latest")], {
    cwd: folder,
    stdio: "inherit",
  });
  for (const kind of ["preloads", "transforms"])
    fs.cpSync(path.join(root, "examples", kind), folder, { recursive: true });
  for (const { name, preload } of targets)
    if (preload) fs.writeFileSync(path.join(folder, `${name}.cjs`), preload);
}

/** @param {string} name */
const reportOf = (name) => path.join(folder, `${name}.json`);

/** @param {Target} target */
function run(target) {
  const { name, options } = target;
  const { stdout, stderr } = spawnSync(
    loopcheck,
    ["conform", ...options, "--seed", "1", "--json", "--out", `found/${name}`],
    {
      cwd: folder,
      env: environmentOf(target),
      encoding: "utf8",
      maxBuffer: 1 << 28,
    },
  );
  if (stdout === "") throw new Error(`${name}: ${stderr}`);
  fs.writeFileSync(reportOf(name), stdout);
}

/**
 * Confirms the findings of its last run.
 * @param {Target} target
 * @returns {Promise<Row>}
 */
async function rowOf(target) {
  const { name, debian } = target;
  const report = JSON.parse(fs.readFileSync(reportOf(name), "utf8"));
  const version = debian
    ? execFileSync("dpkg-query", ["-W", "-f", "${Version}", debian], { encoding: "utf8" })
    : report.packages.join(", ") || report.version;
  /** @type {Row} */
  const row = { target, version, programs: report.programs, confirmed: [], unconfirmed: [] };
  // One that is still large is most likely another's fault over again.
  const shrunk = report.failures.filter(
    (/** @type {Finding} */ { program, partly_shrunk }) =>
      program.split("\n").length <= (partly_shrunk ? 8 : 25),
  );
  for (const finding of shrunk) {
    const isConfirmed = await confirm(finding, folder, environmentOf(target));
    row[isConfirmed ? "confirmed" : "unconfirmed"].push(finding);
  }
  const rules = (/** @type {Finding[]} */ findings) =>
    findings.map(({ rule }) => rule).join(" ") || "none";
  console.log(
    `${name}: ${row.programs} programs, ${report.inconclusive} inconclusive, ${Math.round(report.seconds)} s; confirmed: ${rules(row.confirmed)}; not confirmed: ${rules(row.unconfirmed)}`,
  );
  return row;
}

/** @param {Row[]} rows */
function writeTable(rows) {
  const findings = path.join(root, "docs/findings");
  fs.rmSync(findings, { recursive: true, force: true });
  fs.mkdirSync(findings);
  let table =
    "| Target | Version | Programs | Against a standard | Against Node's docs |\n|---|---|---|---|---|\n";
  /** @type {Map<string, number>} The most findings of each rule that one target of a family has. */
  const faults = new Map();
  for (const { target, version, programs, confirmed } of rows) {
    /** @type {Record<string, string[]>} */
    const links = { standard: [], documented: [] };
    confirmed.forEach(({ rule, level, markdown }, index) => {
      const number = confirmed.slice(0, index + 1).filter((other) => other.rule === rule).length;
      const name = `${target.name}-${rule}${number > 1 ? "-" + number : ""}.md`;
      // A stack trace has the paths of this run in it.
      const text = markdown.replace(/\. Its stderr ends:\n[^]*?\n```/, "\n```");
      fs.writeFileSync(path.join(findings, name), text);
      links[level].push(`[${rule}](findings/${name})`);
      const fault = `${target.family ?? target.name} ${rule}`;
      faults.set(fault, Math.max(faults.get(fault) ?? 0, number));
    });
    table += `| ${target.name} | ${version} | ${programs.toLocaleString("en")} | ${links.standard.join(", ")} | ${links.documented.join(", ")} |\n`;
  }
  const sum = (/** @type {number[]} */ counts) => counts.reduce((total, count) => total + count, 0);
  const total = `That is ${sum(rows.map(({ confirmed }) => confirmed.length))} findings on ${rows.length} targets, or ${sum([...faults.values()])} when targets that share their code count once.`;
  const page = path.join(root, "docs/targets.md");
  const text = fs.readFileSync(page, "utf8");
  fs.writeFileSync(
    page,
    text.replace(/\| Target \|[^]*?count once\./, () => `${table}\n${total}`),
  );
}

async function main() {
  const names = process.argv.slice(2);
  install();
  /** @type {Row[]} */
  const rows = [];
  for (const target of targets) {
    if (names.length === 0 || names.includes(target.name)) run(target);
    if (fs.existsSync(reportOf(target.name))) rows.push(await rowOf(target));
  }
  if (rows.length === targets.length) writeTable(rows);
}

main();
