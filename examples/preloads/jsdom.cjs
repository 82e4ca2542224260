// loopcheck conform --preload jsdom.cjs
const { JSDOM, VirtualConsole } = require("jsdom");

const options = { runScripts: "dangerously", pretendToBeVisual: true, url: "http://localhost/" };

module.exports = {
  window: () => new JSDOM("<body>", { ...options, virtualConsole: new VirtualConsole() }).window,
};
