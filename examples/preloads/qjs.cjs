// loopcheck conform --engine qjs --flag=--std --preload qjs.cjs
/* global os */
globalThis.setTimeout = (callback, delay) => os.setTimeout(callback, delay ?? 0);
globalThis.clearTimeout = (timer) => timer && os.clearTimeout(timer);
