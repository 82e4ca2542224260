// By the standard, the observer that got a record first is called first.
// @profile browser
// @rule mutation-observer-order
const [older, newer] = ["older", "newer"].map((name) => {
  const element = document.createElement("div");
  new MutationObserver(() => console.log(name)).observe(element, { attributes: true });
  return element;
});
newer.setAttribute("title", "x");
older.setAttribute("title", "x");
// @expect newer
// @expect older
