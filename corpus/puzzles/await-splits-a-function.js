// An async function runs up to its first await inside the call.
// @profile ecmascript
// @rule sync-start
// @rule await-cost
async function inner() {
  console.log("inner");
}
async function outer() {
  console.log("before await");
  await inner();
  console.log("after await");
}
outer();
new Promise((resolve) => { console.log("executor"); resolve(); }).then(() => console.log("then"));
console.log("script");
// @expect before await
// @expect inner
// @expect executor
// @expect script
// @expect after await
// @expect then
