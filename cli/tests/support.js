const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const os = require("node:os");
const path = require("node:path");

const root = path.join(__dirname, "../..");
const binary = process.env.LOOPCHECK ?? path.join(root, "build/release/bin/loopcheck");
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "loopcheck-test-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true }));

function loopcheck(args, options = {}) {
  const result = spawnSync(binary, args.map(String), {
    cwd: scratch,
    encoding: "utf8",
    maxBuffer: 1 << 28,
    ...options,
  });
  if (result.error) throw result.error;
  return result;
}

function json(args, options) {
  const { status, stdout, stderr } = loopcheck([...args, "--json"], options);
  if (stdout === "") throw new Error(`exit code ${status}: ${stderr}`);
  return { status, ...JSON.parse(stdout) };
}

function write(name, text) {
  const file = path.join(scratch, name);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
  return file;
}

const read = (...parts) => fs.readFileSync(path.resolve(scratch, ...parts), "utf8");

function filesIn(folder, pattern) {
  return fs.readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return filesIn(file, pattern);
    return pattern.test(entry.name) ? [file] : [];
  });
}

const corpusCases = filesIn(path.join(root, "corpus"), /\.m?js$/);

const summary = ({ status, failures, undecided }) => ({ status, failures, undecided });
const clean = { status: 0, failures: [], undecided: [] };

module.exports = {
  summary,
  clean,
  root,
  binary,
  scratch,
  loopcheck,
  json,
  write,
  read,
  filesIn,
  corpusCases,
};
