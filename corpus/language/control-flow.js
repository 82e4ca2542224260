// Every way out of a try statement passes through its finally block.
// @profile ecmascript
// @rule run-to-completion
function leave(how) {
  for (let round = 0; round < 2; round++) {
    try {
      try {
        switch (how) {
          case "break": break;
          case "continue": continue;
          case "throw": throw how;
          default: return "returned";
        }
      } finally {
        console.log("inner", how, round);
      }
      break;
    } catch {
      return "caught";
    } finally {
      if (how === "override") return "overridden";
    }
  }
  return "fell out";
}
for (const how of ["break", "continue", "throw", "return", "override"]) console.log(leave(how));
let n = 0
do n++; while (n < 3)
while (true) if (++n > 5) break
console.log(n);
(async () => {
  try { await Promise.reject("no"); } catch (reason) { console.log(reason); } finally { console.log(await "last"); }
})();
// @expect inner break 0
// @expect fell out
// @expect inner continue 0
// @expect inner continue 1
// @expect fell out
// @expect inner throw 0
// @expect caught
// @expect inner return 0
// @expect returned
// @expect inner override 0
// @expect overridden
// @expect 6
// @expect no
// @expect last
