// The outer page. It trades each result for the next programs, and runs each in a fresh iframe.
/* global record */
/* exported servePrograms */

/**
 * @param {() => void} [action]
 * @returns {Promise<unknown>}
 */
function inMessageTask(action) {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve(action?.());
    };
    port2.postMessage(0);
  });
}

/** @param {number} millis */
function pause(millis) {
  return new Promise((resolve) => setTimeout(resolve, millis));
}

/**
 * Waits until nothing is pending and a few turns of the loop have brought nothing new; the tasks
 * that report rejections cannot be counted.
 * @param {FrameHarness} harness
 * @param {number} patience Milliseconds without any activity.
 * @returns {Promise<string>} The record that ends the output.
 */
async function waitForTheEnd(harness, patience) {
  let [activity, since, quietTurns] = [-1, 0, 0];
  for (;;) {
    // Firefox starts no idle period while a timer is about to fire.
    await pause([...harness.pending.kinds.values()].includes("idle") ? 30 : 1);
    await inMessageTask();
    if (harness.activity !== activity)
      [activity, since, quietTurns] = [harness.activity, performance.now(), 0];
    const quietFor = performance.now() - since;
    const waiting = [...harness.pending.kinds.values()];
    if (waiting.length > 0) await harness.advance();
    else if (++quietTurns >= 3 && (!harness.hasClosedPorts || quietFor > 50)) return record("end");
    // A browser may put idle callbacks off for ever, so their absence proves nothing.
    if (quietFor > patience) return record(waiting.includes("idle") ? "undecided" : "end");
  }
}

/**
 * @param {{ source?: string, patience: number, waitsForLoad?: boolean }} job Without a source, it asks for a probe.
 * @returns {Promise<string[]>}
 */
async function runInFrame(job) {
  const frame = document.createElement("iframe");
  frame.width = frame.height = "10";
  const whileLoading = (/** @type {FrameHarness} */ harness) => harness.start(job.source ?? "");
  if (job.waitsForLoad) Object.assign(frame, { whileLoading });
  await new Promise((resolve) => {
    frame.onload = resolve;
    frame.src = job.source === undefined ? "frame#probe" : "frame";
    document.body.appendChild(frame);
  });
  try {
    /** @type {{ harness?: FrameHarness, failure?: string }} */
    const { harness, failure } = /** @type {any} */ (frame.contentWindow);
    if (harness === undefined) return [String(failure)];
    const { source } = job;
    const probed = await harness.ready;
    if (source === undefined) return [String(probed)];
    // Straight from a message task, so that no timer's nesting level and no checkpoint is open.
    if (!job.waitsForLoad) await inMessageTask(() => harness.start(source));
    const end = await waitForTheEnd(harness, job.patience);
    return [...harness.lines, end];
  } finally {
    frame.remove();
  }
}

/**
 * Several frames run at a time, so that their waits overlap.
 * @param {Parameters<typeof runInFrame>[0][]} jobs
 * @returns {Promise<string[]>}
 */
async function runAll(jobs) {
  const MOST_FRAMES = 12;
  /** @type {string[][]} */
  const outputs = [];
  let next = 0;
  const work = async () => {
    for (let index = next++; index < jobs.length; index = next++)
      outputs[index] = await runInFrame(jobs[index]);
  };
  await Promise.all(Array.from({ length: MOST_FRAMES }, work));
  return outputs.flat();
}

async function servePrograms() {
  /** @type {string[]} */
  let lines = [];
  for (;;) {
    const response = await fetch("exchange", {
      method: "POST",
      body: lines.map((line) => line + "\n").join(""),
    });
    if (!response.ok) return;
    lines = await runAll(await response.json());
  }
}
