// loopcheck conform --preload es6-promise.cjs
globalThis.Promise = require("es6-promise").Promise;

// Promises/A+ leaves it to a library when its callbacks run, and how many steps an adoption takes.
module.exports = {
  waive: ["job-fifo", "drain", "resolve-thenable"],
  // It knows no subclasses, and has no part in a host's errors, events or messages.
  without: [
    "subclasses",
    "unhandled-rejections",
    "throws",
    "fatal-errors",
    "exit-events",
    "events",
    "ports",
  ],
};
