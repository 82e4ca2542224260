// Keeps the manual, the catalogue and the corpus in step. UPDATE_DOCS=1 rewrites the rule tables
// and the README's report.
const assert = require("node:assert/strict");
const { spawnSync } = require("node:child_process");
const fs = require("node:fs");
const path = require("node:path");
const { test } = require("node:test");
const { root, json, loopcheck, read, write, filesIn, corpusCases, scratch } = require("./support");

const { rules } = json(["rules"]);
const pages = [
  ...filesIn(path.join(root, "docs"), /\.md$/),
  ...["README.md", "CONTRIBUTING.md"].map((name) => path.join(root, name)),
];

test("every rule has a corpus case", () => {
  const guarded = new Set(
    corpusCases.flatMap((file) =>
      [...read(file).matchAll(/^\/\/ @rule (\S+)/gm)].map((match) => match[1]),
    ),
  );
  assert.deepEqual(
    rules.map((rule) => rule.id).filter((id) => !guarded.has(id)),
    [],
  );
});

test("the tests that need a newer Node say that they were skipped", () => {
  const older = write(
    "older.cjs",
    'Object.defineProperty(process.versions, "node", { value: "18.0.0" });',
  );
  const { status } = spawnSync(process.execPath, [
    "-r",
    older,
    path.join(__dirname, "conform.test.js"),
  ]);
  assert.ok(read(root, "cli/CMakeLists.txt").includes(`SKIP_RETURN_CODE ${status} `));
});

test("docs/rules.md lists the catalogue", () => {
  const row = (rule) => {
    const others = rule.profile === "ecmascript" ? [] : rule.profiles.slice(1);
    const notes = [
      others.length > 0 && `Also in ${others.join(" and ")}.`,
      rule.waiver && `**Waiver:** ${rule.waiver}`,
      rule.corpus_only && `**Corpus only:** ${rule.corpus_only}`,
    ];
    return `| \`${rule.id}\` | ${rule.force === "free" ? "free" : rule.level} | ${[rule.summary, ...notes].filter(Boolean).join(" ")} | ${rule.source} |\n`;
  };
  const tables = Object.entries({
    ecmascript: "Every profile",
    browser: "Browser",
    node: "Node",
  }).map(
    ([profile, heading]) =>
      `## ${heading}\n\n| Rule | Level | Says | Source |\n|---|---|---|---|\n${rules
        .filter((rule) => rule.profile === profile)
        .map(row)
        .join("")}`,
  );
  const file = path.join(root, "docs/rules.md");
  const expected = read(file).split("## Every profile")[0] + tables.join("\n");
  if (process.env.UPDATE_DOCS) fs.writeFileSync(file, expected);
  assert.equal(read(file), expected);
});

test("the manual's C++ samples are files that the build compiles", () => {
  const compiled = filesIn(path.join(root, "examples"), /\.[ch]pp$/).map((file) => read(file));
  const samples = pages.flatMap((page) =>
    [...read(page).matchAll(/```cpp\n([^]*?)```/g)].map((match) => match[1]),
  );
  assert.ok(samples.length > 0);
  for (const sample of samples)
    assert.ok(
      compiled.some((source) => source.includes(sample)),
      sample,
    );
});

test("the README's failure report is a real one", () => {
  const file = path.join(root, "README.md");
  const [, command, report] = /```console\n\$ loopcheck (verify --inject .*)\n([^]*?)```/.exec(
    read(file),
  );
  const real = loopcheck(command.split(" ")).stdout.replace(/[\d.]+ s, seed/, "0.0 s, seed");
  if (process.env.UPDATE_DOCS)
    fs.writeFileSync(
      file,
      read(file).replace(report, () => real),
    );
  else assert.equal(report, real);
});

test("the manual's example of shrink works", () => {
  const [, example] = /## shrink\n\n```sh\n([^]*?)\n```/.exec(read(root, "docs/commands.md"));
  for (const command of example.split("\n"))
    assert.equal(loopcheck(command.split(" ").slice(1)).status, 0, command);
});

test("each member of a host that the language accepts is generated", () => {
  const withNoBearingOnOrder =
    "reason throwIfAborted getAttribute text json timeRemaining lack opaque engineText requireCallback Symbol.toPrimitive log info debug warn error getTime valueOf";
  const accepted = filesIn(path.join(root, "model/hosts"), /(?<!cpp)\.cpp$/).flatMap((file) =>
    [...read(file).matchAll(/\.(?:methods?|accessor)\(\s*"([^"]+)"/g)].flatMap((match) =>
      match[1].split(" "),
    ),
  );
  const out = path.join(scratch, "generated");
  loopcheck(["gen", "--seed", 1, "--count", 1500, "--out", out]);
  const generated = new Set(
    filesIn(out, /js$/).flatMap((file) =>
      read(file)
        .replace(/^\/\/.*/gm, "")
        .match(/\w+/g),
    ),
  );
  assert.ok(accepted.length > 50);
  assert.deepEqual(
    accepted.filter(
      (name) => !generated.has(name) && !withNoBearingOnOrder.split(" ").includes(name),
    ),
    [],
  );
});

test("links lead somewhere", () => {
  for (const page of pages) {
    for (const [, target] of read(page)
      .replace(/```[^]*?```/g, "")
      .matchAll(/\]\((?!https?:)([^)#]+)/g))
      assert.ok(fs.existsSync(path.resolve(page, "..", target)), `${page}: ${target}`);
  }
});

test("each folder includes only what the architecture allows", () => {
  const model = ["model", "model/syntax", "model/vm", "model/hosts"];
  const reference = [...model, "reference", "reference/search"];
  const parts = ["programs", "oracles", "subjects"].map((part) => "properties/" + part);
  const checking = [...reference, ...parts, "properties/campaign", "loopcheck"];
  const allowed = {
    model: ["model/syntax", "model/vm"],
    "model/syntax": ["model"],
    "model/vm": ["model", "model/syntax"],
    "model/hosts": model,
    loopcheck: [],
    reference: model,
    "reference/search": reference,
    "properties/programs": model,
    "properties/oracles": reference,
    "properties/subjects": [...model, "loopcheck"],
    "properties/campaign": checking,
    "properties/faults": reference,
    "properties/kit": checking,
    properties: [...checking, "properties/kit"],
    engines: checking.slice(0, -1),
  };
  const partOf = (file) =>
    Object.keys(allowed)
      .filter((part) => file.replace(/^optimized/, "loopcheck").startsWith(part + "/"))
      .sort()
      .at(-1);
  for (const folder of ["model", "optimized", "reference", "properties", "engines"]) {
    for (const file of filesIn(path.join(root, folder), /\.[ch]pp$/)) {
      if (file.includes("/tests/")) continue;
      const own = partOf(path.relative(root, file));
      for (const [, header] of read(file).matchAll(
        /#include ["<]((?:model|reference|optimized|loopcheck|properties|engines|cli)\/.*)/g,
      )) {
        const used = partOf(header);
        assert.ok(used === own || allowed[own].includes(used), `${file} includes ${header}`);
      }
    }
  }
});
