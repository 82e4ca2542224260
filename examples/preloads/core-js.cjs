// loopcheck conform --preload core-js.cjs
// core-js leaves a working Promise alone, so the engine's own has to go first.
Reflect.deleteProperty(globalThis, "Promise");
require("core-js/es/promise");

// A polyfill cannot see the end of Node's drain, which is when rejections have to be reported.
module.exports = { without: ["unhandled-rejections"] };
