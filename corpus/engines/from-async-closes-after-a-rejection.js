// Node 26.10 and Chromium 156 call `return`, which also makes the rejection late.
// @profile ecmascript
// @rule for-await
Array.fromAsync({
  [Symbol.asyncIterator]: () => ({
    next: () => Promise.reject("e"),
    return: async () => (console.log("closed"), {}),
  }),
}).catch(() => console.log("rejected"));
// @expect rejected
