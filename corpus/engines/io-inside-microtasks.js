// Deno 2.9.6 often completes the request before the microtasks are done.
// @profile node
// @rule drain
require("fs").stat(__filename, () => console.log("stat"));
Promise.resolve().then().then().then().then(() => console.log("job"));
const end = Date.now() + 10;
while (Date.now() < end);
// @expect job
// @expect stat
