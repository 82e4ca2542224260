// Posted tasks go by priority, then by age. What follows a yield goes first among its priority.
// @profile browser
// @rule task-priority
const post = (name, options) => scheduler.postTask(() => console.log(name), options);
const promoted = new TaskController({ priority: "background" });
const aborted = new AbortController();
post("background", { priority: "background" });
scheduler.postTask(async () => {
  console.log("before the yield");
  post("urgent, from a task", { priority: "user-blocking" });
  await scheduler.yield();
  console.log("after the yield");
});
post("visible").then(() => console.log("visible is done"));
post("promoted", { signal: promoted.signal });
post("never", { signal: aborted.signal }).catch((reason) => console.log(reason));
post("urgent", { priority: "user-blocking" });
promoted.setPriority("user-blocking");
aborted.abort("aborted");
// @expect aborted
// @expect promoted
// @expect urgent
// @expect before the yield
// @expect urgent, from a task
// @expect after the yield
// @expect visible
// @expect visible is done
// @expect background
