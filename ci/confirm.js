// Runs a finding's standalone files, in which nothing of loopcheck is left, and looks for the fault.
const { spawn, spawnSync } = require("node:child_process");
const { once } = require("node:events");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");

/**
 * @typedef {object} Finding As `conform --json` gives it.
 * @property {string} rule
 * @property {string} level
 * @property {string} program
 * @property {boolean} [partly_shrunk]
 * @property {string} symptom
 * @property {string} explanation
 * @property {string[]} expected
 * @property {string[]} actual
 * @property {string} markdown
 * @property {{ files: Record<string, string>, command: string }} standalone
 */

/** @typedef {{ lines: string[], status: number | null }} Output */

/**
 * @param {string} folder
 * @param {string} command
 * @param {NodeJS.ProcessEnv} env
 * @returns {Output}
 */
function runCommand(folder, command, env) {
  const quiet = { DO_NOT_TRACK: "1", DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" };
  const { stdout, status } = spawnSync("timeout", ["10", "sh", "-ec", command], {
    cwd: folder,
    encoding: "utf8",
    env: { ...env, ...quiet },
  });
  return { lines: stdout.split("\n").slice(0, -1), status };
}

/**
 * @param {string} folder
 * @param {string} browser
 * @returns {Promise<Output>}
 */
async function runInFirefox(folder, browser) {
  const page = `<!doctype html><body><script>const lines = []; console.log = (line) => lines.push(String(line));
    setTimeout(() => fetch("/", { method: "POST", body: JSON.stringify(lines) }), 1000);</script>
    <script src="program.cjs"></script>`;
  const server = http.createServer(async (request, response) => {
    if (request.method === "POST")
      server.emit("lines", JSON.parse((await request.toArray()).join("")));
    response.end(request.url === "/program.cjs" ? fs.readFileSync(folder + request.url) : page);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  const profile = fs.mkdtempSync(path.join(folder, "profile-"));
  fs.copyFileSync(path.join(__dirname, "../engines/firefox.prefs"), path.join(profile, "user.js"));
  const options = ["--headless", "--no-remote", "--profile", profile, `http://127.0.0.1:${port}/`];
  const child = spawn(browser, options, {
    stdio: "ignore",
    env: { ...process.env, HOME: profile },
  });
  try {
    const [lines] = await once(server, "lines", { signal: AbortSignal.timeout(60_000) });
    return { lines, status: 0 };
  } finally {
    child.kill();
    server.close().closeAllConnections();
  }
}

/**
 * @param {Finding} finding
 * @param {Output} output
 * @returns {boolean}
 */
function shows({ symptom, rule, explanation, expected, actual }, { lines, status }) {
  const waits = lines.flatMap((line) => {
    const match = /^(.*) ms asked, (.*) waited$/.exec(line);
    return match ? [{ asked: Number(match[1]), waited: Number(match[2]) }] : [];
  });
  if (symptom === "late-timer")
    return waits.some(({ asked, waited }) => waited > Math.max(asked, 1));
  if (symptom === "early-timer") {
    const owed = Number(/had to wait ([\d.]+) ms/.exec(explanation)?.[1]);
    // A timer that is refreshed has to wait for longer than it asked, and the clamp comes last.
    if (rule === "refresh")
      return waits.some(({ asked, waited }) => asked === owed && waited <= owed);
    return waits.slice(rule === "nesting-clamp" ? 6 : 0).some(({ waited }) => waited < owed - 1);
  }
  if (symptom === "hang") return status === 124;
  if (symptom === "crash") return status === null || status > 128;
  if (symptom === "exit-code") return explanation.includes(`exit code ${status},`);
  let parting = 0;
  while (parting < actual.length && actual[parting] === expected[parting]) parting++;
  return lines.slice(0, parting + 1).join("\n") === actual.slice(0, parting + 1).join("\n");
}

/**
 * @param {Finding} finding
 * @param {string} folder Where the target's packages are installed.
 * @param {NodeJS.ProcessEnv} env With its engine on the path.
 * @returns {Promise<boolean>}
 */
async function confirm(finding, folder, env) {
  const { files, command } = finding.standalone;
  for (const [name, text] of Object.entries(files)) fs.writeFileSync(path.join(folder, name), text);
  // A race need not show each time.
  for (let tries = 0; tries < 10; tries++) {
    const output = command.startsWith("firefox")
      ? await runInFirefox(folder, command.split(" ")[0])
      : runCommand(folder, command, env);
    if (shows(finding, output)) return true;
  }
  return false;
}

module.exports = { confirm };
