// loopcheck conform --preload zone.cjs
require("zone.js/node");

// zone.js reports errors in its own way.
module.exports = { without: ["unhandled-rejections", "throws"] };
