// The engines and libraries of docs/targets.md.

/**
 * @typedef {object} Target
 * @property {string} name
 * @property {string[]} options For `loopcheck conform`.
 * @property {string} [packages] From npm, separated by spaces.
 * @property {string} [family] Targets that share their code share their faults.
 * @property {string} [preload] The text of one that is no shipped example.
 * @property {string} [engines] Where ci/targets has put its engine, if not with the others.
 * @property {string} [debian] The package that has its version, if it does not tell.
 */

/** @type {(name: string, more?: Partial<Target>) => Target} */
const engine = (name, more) => ({ name, options: ["--engine", name], ...more });

/** @type {(name: string, example: string, packages: string, family?: string) => Target} */
const library = (name, example, packages, family) => ({
  name,
  options: ["--preload", example],
  packages,
  family,
});

/** @type {(name: string, command: string, packages: string) => Target} */
const transpiler = (name, command, packages) => ({
  name,
  options: ["--transform", command],
  packages,
});

/** @type {(name: string, promise: string) => Target} */
const promises = (name, promise) => ({
  ...library(name, `${name}.cjs`, name),
  preload: require("node:fs")
    .readFileSync(`${__dirname}/../examples/preloads/es6-promise.cjs`, "utf8")
    .replace('require("es6-promise").Promise', promise)
    .replace("es6-promise.cjs", `${name}.cjs`),
});

/** @type {Target[]} */
module.exports = [
  engine("node"),
  engine("bun", { packages: "bun" }),
  engine("deno", { packages: "deno" }),
  engine("chromium"),
  engine("firefox", { family: "spidermonkey" }),
  { name: "qjs", options: ["--engine", "qjs", "--flag=--std", "--preload", "qjs.cjs"] },
  engine("jsc", { debian: "libjavascriptcoregtk-4.0-bin" }),
  engine("spidermonkey"),
  engine("gjs", { family: "spidermonkey" }),
  engine("workerd", { packages: "workerd" }),

  library("fake-timers", "fake-timers.cjs", "@sinonjs/fake-timers"),
  library("sinon", "sinon.cjs", "sinon", "fake-timers"),
  {
    name: "sinon-in-a-page",
    options: ["--profile", "browser", "--preload", "sinon-page.cjs"],
    family: "fake-timers",
  },
  library("jest", "jest.cjs", "@jest/fake-timers", "fake-timers"),
  library("vitest", "vitest.mjs", "vitest vite", "fake-timers"),
  library("jasmine", "jasmine.cjs", "jasmine-core"),
  library("node-test", "node-test.cjs", ""),
  { ...library("node-test-before", "node-test.cjs", "", "node-test"), engines: "node20/bin" },
  library("zone", "zone.cjs", "zone.js"),
  library("zone-fake-async", "zone-fake-async.cjs", "zone.js", "zone"),

  library("jsdom", "jsdom.cjs", "jsdom"),
  library("happy-dom", "happy-dom.mjs", "happy-dom"),

  library("core-js", "core-js.cjs", "core-js"),
  library("es6-promise", "es6-promise.cjs", "es6-promise"),
  // Its `any` and `allSettled` are older than the standard's, and documented otherwise.
  {
    ...promises("bluebird", 'require("bluebird")'),
    options: ["--preload", "bluebird.cjs", "--without", "combinators"],
  },
  promises("promise", 'require("promise")'),
  promises("promise-polyfill", 'require("promise-polyfill")'),
  promises("lie", 'require("lie")'),
  promises("rsvp", 'require("rsvp").Promise'),

  transpiler(
    "babel",
    "node_modules/.bin/babel --plugins @babel/transform-async-generator-functions,@babel/transform-async-to-generator {}",
    "@babel/cli @babel/core @babel/plugin-transform-async-generator-functions @babel/plugin-transform-async-to-generator",
  ),
  transpiler("esbuild", "node_modules/.bin/esbuild --target=es2016 {}", "esbuild"),
  transpiler("swc", "node_modules/.bin/swc --quiet -C jsc.target=es2016 {}", "@swc/cli @swc/core"),
  transpiler("typescript", "node typescript.cjs {}", "typescript"),
];
